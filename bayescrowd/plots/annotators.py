"""Annotators side by side: their two kinds of error, and how far the prior moves them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from bayescrowd.plots import requirements, style
from bayescrowd.result.fit import Fit

# Up to this many annotators are drawn with intervals, or on a row each.
FEW = 25
MOST_NAMES = 8


def plot_sensitivity_specificity(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw each annotator's sensitivity against their specificity, with the chance line.

    On the line, labels say nothing about the truth; below it, they say the opposite. A dot's area
    grows with the annotator's number of labels. Up to 25 annotators get intervals. Up to eight
    get names; of more, those of many labels near or below the line do.
    """
    table = fit.annotators
    requirements.require(
        fit, "sensitivity" in table, "sensitivity", "It needs labels of two classes."
    )
    x, y, n_labels = (table[name].to_numpy() for name in ("specificity", "sensitivity", "n_labels"))
    few = len(table) <= FEW

    ax = style.axes(ax, (5.2, 5.0))
    ax.fill([0, 1, 0], [0, 0, 1], color=style.GREY, alpha=0.08, linewidth=0)
    ax.plot([0, 1], [1, 0], **style.GUIDE)
    ax.text(0.4, 0.015, "worse than chance", color=style.GREY, fontsize="small")
    colours = np.where(x + y < 1, style.RED, style.BLUE).tolist()
    if few and fit.is_bayesian:
        line = {"colors": colours, "linewidth": 1, "alpha": 0.6}
        ax.hlines(y, table["specificity_low"], table["specificity_high"], **line)
        ax.vlines(x, table["sensitivity_low"], table["sensitivity_high"], **line)
    area = 6 + (24 if few else 110) * np.sqrt(n_labels / n_labels.max())
    ax.scatter(x, y, area, colours, alpha=0.9 if few else 0.45, linewidths=0, zorder=3)

    # Many labels with little information in each are what a reader most needs a name for.
    doubt = np.sqrt(n_labels) * (1.15 - x - y)
    named: list[int] = []
    for j in np.argsort(-doubt, kind="stable"):
        clear = all(abs(y[j] - y[k]) > 0.04 or abs(x[j] - x[k]) > 0.3 for k in named)
        if len(named) < MOST_NAMES and clear and (doubt[j] > 0 or len(table) <= MOST_NAMES):
            named.append(j)
            offset = (-5 if x[j] > 0.6 else 5, -8 if y[j] > 0.97 else 4)
            side = "right" if offset[0] < 0 else "left"
            style.note(ax, table.index[j], (x[j], y[j]), xytext=offset, ha=side)

    negative, positive = (style.short(name) for name in fit.data.classes)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    style.percent(ax, "x", "y")
    style.titles(
        ax,
        "Sensitivity against specificity",
        x=f"Specificity: right when the truth is “{negative}”",
        y=f"Sensitivity: right when the truth is “{positive}”",
    )
    return ax


def plot_shrinkage(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw how far each annotator's estimated accuracy lies from their raw record.

    The raw record is the mean probability that their labels are right. A hierarchical prior
    pulls a short record towards the crowd and leaves a long one alone. Up to 25 annotators get a
    row each; more are placed by their number of labels.
    """
    requirements.require_classes(fit)
    data = fit.data
    active = np.flatnonzero(data.labels_per_annotator)
    active = active[data.labels_per_annotator[active].argsort(kind="stable")]
    n_labels = data.labels_per_annotator[active]
    right = np.bincount(data.annotator, fit.probabilities[data.item, data.label])
    raw, estimate = right[active] / n_labels, fit.annotators["accuracy"].to_numpy()[active]

    ax = style.axes(ax)
    if len(active) <= FEW:
        rows = np.arange(len(active))
        ax.hlines(rows, raw, estimate, style.GREY, linewidth=1)
        _marks(ax, (raw, rows), (estimate, rows), 30)
        ax.axvline(estimate.mean(), label="Average annotator", **style.GUIDE)
        names = [f"{style.short(j, 16)} ({n:,})" for j, n in zip(data.annotators[active], n_labels)]
        style.ticks(ax, "y", names, width=30, fontsize="small")
        style.percent(ax, "x")
        style.titles(ax, x="Accuracy", y="Annotator (labels given)")
    else:
        # Equal counts are spread a little, so that each annotator keeps a line of their own.
        place = n_labels * np.exp(np.random.default_rng(0).uniform(-0.2, 0.2, len(raw)) / n_labels)
        alpha = min(0.7, 8 / len(active) ** 0.5)
        ax.vlines(place, raw, estimate, style.GREY, linewidth=0.6, alpha=alpha)
        _marks(ax, (place, raw), (place, estimate), 22 * alpha)
        ax.axhline(estimate.mean(), label="Average annotator", **style.GUIDE)
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        if n_labels.max() >= 10 * n_labels.min():
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.xaxis.set_minor_formatter(StrMethodFormatter("{x:,.4g}"))
        style.percent(ax, "y")
        style.titles(ax, x="Labels given", y="Accuracy")
    style.legend_above(ax, "Raw record against estimated accuracy")
    return ax


def _marks(
    ax: Axes, raw: tuple[ArrayLike, ArrayLike], estimate: tuple[ArrayLike, ArrayLike], area: float
) -> None:
    rim = min(1.2, area / 10)
    ax.scatter(
        *raw, 1.5 * area, "white", edgecolors=style.ORANGE, lw=rim, label="Raw record", zorder=2
    )
    ax.scatter(*estimate, area, style.BLUE, label="Estimate", zorder=3, linewidths=0)
