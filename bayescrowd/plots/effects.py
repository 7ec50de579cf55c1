"""What the item-response, ordinal and scalar models learn of items and annotators."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayescrowd.models.ordinal import grades
from bayescrowd.plots import style
from bayescrowd.plots.requirements import require
from bayescrowd.result.fit import Fit

MOST_NAMED, MOST_INTERVALS, MOST_ITEMS = 8, 60, 400


def plot_difficulty(fit: Fit, *, most: int = 20, ax: Axes | None = None) -> Axes:
    """Draw the `most` hardest items of an item-response fit. Those voted alike share a row."""
    require(fit, "difficulty" in fit.items, "item difficulty", "Fit --model item-response.")
    hardest = fit.items.drop_duplicates("difficulty").nlargest(max(1, most), "difficulty")[::-1]
    alike = hardest["difficulty"].map(fit.items["difficulty"].value_counts())
    ax = style.axes(ax, (6.4, 1.2 + 0.2 * len(hardest)))
    at = np.arange(len(hardest))
    ax.hlines(at, hardest["difficulty_low"], hardest["difficulty_high"], color=style.SKY)
    ax.plot(hardest["difficulty"], at, "o", color=style.BLUE, ms=4)
    ax.axvline(0, **style.GUIDE)
    labels = hardest["label"].fillna("no label")
    names = [
        f"{style.short(item, 16)}{f' +{n - 1:,} alike' if n > 1 else ''} ({style.short(label, 12)})"
        for item, n, label in zip(hardest.index, alike, labels)
    ]
    style.ticks(ax, "y", names, width=50, fontsize="small")
    style.titles(
        ax,
        f"The hardest {alike.sum():,} of {len(fit.items):,} items",
        x=f"Difficulty, in standard deviations ({fit.settings.interval:.0%} interval)",
        y="Item (label)",
    )
    return ax


def plot_leniency(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw each annotator's precision against their leniency, for an ordinal fit."""
    require(fit, "leniency" in fit.annotators, "leniency", "Fit --model ordinal.")
    ax = _annotators(fit, "leniency", "precision", ax)
    ax.axhline(1, **style.GUIDE)
    style.titles(
        ax,
        x="Leniency (above 0 gives higher grades than most)",
        y="Precision (1 is typical; log scale)",
    )
    return ax


def plot_bias(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw each annotator's noise against their bias, for a scalar fit."""
    require(fit, "noise" in fit.annotators, "bias and noise", "Fit --model scalar.")
    ax = _annotators(fit, "bias", "noise", ax)
    style.titles(ax, x="Bias (above 0 rates too high)", y="Noise (log scale)")
    return ax


def _annotators(fit: Fit, x: str, y: str, ax: Axes | None) -> Axes:
    table, ax = fit.annotators, style.axes(ax)
    busy = table.nlargest(MOST_INTERVALS, "n_labels")
    ax.hlines(busy[y], busy[f"{x}_low"], busy[f"{x}_high"], color=style.SKY, lw=0.8, alpha=0.7)
    ax.vlines(busy[x], busy[f"{y}_low"], busy[f"{y}_high"], color=style.SKY, lw=0.8, alpha=0.7)
    area = 6 + 50 * np.sqrt(table["n_labels"] / table["n_labels"].max())
    ax.scatter(
        table[x], table[y], area, style.BLUE, alpha=0.75, edgecolors="white", lw=0.4, zorder=3
    )
    ax.axvline(0, **style.GUIDE)
    ax.set_yscale("log")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter(lambda v, _: f"{v:g}" if f"{v:e}"[0] in "235" else "")

    # Names go to those furthest out, unless one would sit on another.
    place = np.column_stack([table[x], np.log(table[y])])
    place = (place - np.median(place, axis=0)) / np.maximum(np.ptp(place, axis=0), 1e-12)
    named: list[int] = []
    for n in np.argsort(-(place**2).sum(axis=1), kind="stable")[: 3 * MOST_NAMED]:
        if len(named) < MOST_NAMED and (abs(place[named] - place[n]) > (0.12, 0.05)).any(1).all():
            named.append(n)
            style.note(ax, table.index[n], (table[x].iloc[n], table[y].iloc[n]))
    whose = "" if len(busy) == len(table) else f" for the {len(busy)} busiest"
    style.titles(ax, f"Annotators, sized by labels ({fit.settings.interval:.0%} intervals{whose})")
    return ax


def plot_values(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw items in order of estimated value or expected grade, beside the plain mean.

    Of many items, an evenly spaced 400 are drawn.
    """
    items, data = fit.items, fit.data
    column = "value" if "value" in items else "expected_grade"
    require(fit, column in items, "values or grades", "Fit --model scalar or --model ordinal.")
    numbers = data.class_values if column == "value" else grades(data)
    plain = pd.Series(numbers[data.label]).groupby(data.item).mean().reindex(range(data.n_items))
    ranks = np.unique(np.linspace(0, len(items) - 1, MOST_ITEMS).round().astype(int))
    shown = np.argsort(items[column].to_numpy(), kind="stable")[ranks]
    items, ax = items.iloc[shown], style.axes(ax)
    name = column.replace("_", " ").capitalize()
    ax.plot(ranks + 1, items[column], color=style.BLUE, label=name, zorder=3)
    if column == "value":
        label = f"{fit.settings.interval:.0%} interval"
        ax.vlines(ranks + 1, items["value_low"], items["value_high"], color=style.SKY, label=label)
    else:
        style.ticks(ax, "y", data.classes, numbers)
    # One blunder can put a plain mean far off the scale, so the estimates set the limits.
    ax.margins(y=0.15)
    ax.set_ylim(ax.get_ylim())
    ax.plot(ranks + 1, plain.iloc[shown], ".", color=style.RED, ms=3, label="Plain mean")
    style.titles(ax, x=f"Items, by {name.lower()}", y=name)
    style.legend_above(ax, "The model's estimate against the plain mean of the labels")
    return ax
