"""Heat maps of how annotators confuse classes, and of how items mislead annotators."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from bayescrowd.data import DataError
from bayescrowd.data.errors import counted
from bayescrowd.decisions.confusion import annotator_confusion
from bayescrowd.plots import requirements, style
from bayescrowd.result.fit import Fit

MOST_PRINTED = 10


def plot_confusion(fit: Fit, *, annotator: object = None, ax: Axes | None = None) -> Axes:
    """Draw the chance of each label given each true class, as a posterior mean.

    Parameters
    ----------
    annotator : id, optional
        By default the whole crowd, in which each annotator counts by their number of labels.
    """
    requirements.require_classes(fit)
    n_labels = fit.data.labels_per_annotator
    confusion = (
        annotator_confusion(fit)
        if fit.calibration
        else requirements.draws(fit, "confusion").mean(axis=0)
    )
    if annotator is None:
        table = np.average(confusion, axis=0, weights=n_labels)
        title = f"The crowd of {counted(fit.data.n_annotators, 'annotator')}"
    else:
        (j,) = requirements.annotator_positions(fit, [annotator])
        table = confusion[j]
        title = f"Annotator {style.short(annotator)}, {counted(n_labels[j], 'label')}"

    ax = style.axes(ax, (5.2, 4.6))
    image = ax.imshow(table, cmap=style.SEQUENTIAL, vmin=0, vmax=1, interpolation="nearest")
    if len(table) <= MOST_PRINTED:
        size = "medium" if len(table) <= 6 else "x-small"
        for (c, k), share in np.ndenumerate(table):
            colour = "white" if share > 0.55 else style.INK
            ax.text(k, c, f"{share:.0%}", ha="center", va="center", color=colour, fontsize=size)
    else:
        ax.figure.colorbar(image, ax=ax, format=PercentFormatter(1), shrink=0.8)
    style.ticks(ax, "x", fit.data.classes, most=20)
    style.ticks(ax, "y", fit.data.classes, most=20)
    style.titles(ax, title, x="Label given", y="True class")
    ax.spines[:].set_visible(False)
    return ax


def plot_confusability(fit: Fit, *, most: int = 25, ax: Axes | None = None) -> Axes:
    """Draw the items that pull annotators hardest towards a wrong label, in a minimax fit.

    A cell is the paper's tau: what the item adds to the log odds of a label, whoever the
    annotator is. A dot marks the class that the fit gives the item.

    Parameters
    ----------
    most : int
        How many items to draw.
    """
    summary = fit.item_summary
    requirements.require(
        fit, "confusability" in summary, "item confusability", "Fit minimax or minimax-descent."
    )
    if most < 1:
        raise DataError(f"most is {most}. Ask for at least one item.")
    tau, winner = summary["confusability"].to_numpy(), fit.probabilities.argmax(axis=1)
    pull = tau.max(axis=1) - tau[np.arange(len(tau)), winner]
    chosen = np.argsort(-pull, kind="stable")[:most]
    reach = max(np.abs(tau[chosen]).max(), 1e-9)

    ax = style.axes(ax, (6.0, 5.4))
    image = ax.imshow(
        tau[chosen],
        cmap=style.DIVERGING,
        vmin=-reach,
        vmax=reach,
        aspect="auto",
        interpolation="nearest",
    )
    dots: dict[str, Any] = {
        "edgecolors": "white",
        "linewidths": 0.8,
        "label": "The item's inferred class",
    }
    ax.scatter(winner[chosen], np.arange(len(chosen)), 28, style.INK, **dots)
    ax.figure.colorbar(image, ax=ax, label="Pull towards the label (log odds)")
    style.ticks(ax, "x", fit.data.classes, most=20)
    style.ticks(ax, "y", fit.data.items[chosen], fontsize="small")
    style.titles(ax, x="Label", y="Item")
    style.legend_above(ax, f"The most confusable {len(chosen):,} of {counted(len(tau), 'item')}")
    ax.spines[:].set_visible(False)
    return ax
