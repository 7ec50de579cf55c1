"""The figures that a team lead looks at first: labels, annotators and what more labels buy."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter

from bayescrowd.data.wording import percent
from bayescrowd.decisions.acceptance import ROUNDING, trade_off
from bayescrowd.decisions.task import Task, describe_task
from bayescrowd.diagnostics.verdicts import DROP, KEEP, REVIEW, UNKNOWN
from bayescrowd.plots import requirements, style
from bayescrowd.result.fit import Fit

MOST_CLASSES, FEW_ANNOTATORS = 15, 25
# Shape carries the verdict as well as colour does.
_MARKS = {
    KEEP: (style.BLUE, "o"),
    REVIEW: (style.ORANGE, "D"),
    DROP: (style.RED, "X"),
    UNKNOWN: (style.GREY, "."),
}


def plot_labels(fit: Fit, *, confidence: float = 0.9, ax: Axes | None = None) -> Axes:
    """Draw how many items get each label, how many of them reach `confidence`, and the vote.

    Of more than 15 classes, the commonest are drawn.
    """
    requirements.require_classes(fit)
    items, classes = fit.items, pd.Index(fit.data.classes)

    def count(labels: pd.Series) -> np.ndarray:
        return labels.value_counts().reindex(classes, fill_value=0).to_numpy()

    total = count(items["label"])
    sure = count(items["label"].where(items["confidence"] >= confidence - ROUNDING))
    shown = np.sort(np.argsort(-total, kind="stable")[:MOST_CLASSES])
    at = np.arange(len(shown))
    ax = style.axes(ax)
    ax.barh(at, sure[shown], 0.6, color=style.BLUE, label=f"{percent(confidence)} sure or more")
    ax.barh(at, (total - sure)[shown], 0.6, sure[shown], color=style.SKY, label="Less sure")
    votes = count(items["majority"])[shown]
    ax.vlines(votes, at - 0.4, at + 0.4, color=style.INK, label="Majority vote")
    ax.invert_yaxis()
    ax.use_sticky_edges = False
    ax.set_xlim(left=0)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    style.ticks(ax, "y", classes[shown])
    style.titles(ax, x="Items")
    some = f", {len(shown)} commonest" if len(shown) < len(classes) else ""
    style.legend_above(ax, f"Items by label{some}")
    return ax


def plot_trade_off(fit: Fit, *, confidence: float | None = 0.9, ax: Axes | None = None) -> Axes:
    """Draw the expected error rate against the share of items kept, surest first."""
    requirements.require_classes(fit)
    requirements.require(fit, fit.is_bayesian, "expected errors", "Fit a Bayesian model.")
    risk = np.sort(1 - fit.items["confidence"].to_numpy())
    kept = np.unique(np.linspace(1, len(risk), 300).astype(int))
    ax = style.axes(ax)
    share, rate = kept / len(risk), np.cumsum(risk)[kept - 1] / kept
    ax.fill_between(share, rate, color=style.SKY, alpha=0.25, linewidth=0)
    ax.plot(share, rate, color=style.BLUE)
    if confidence is not None and (row := trade_off(fit, confidence).iloc[0])["kept"]:
        at = row["share_kept"], row["error_rate"]
        ax.plot(*at, "o", color=style.INK, clip_on=False, zorder=3)
        side = {"ha": "right", "xytext": (-6, 6)} if at[0] > 0.4 else {}
        style.note(ax, f"{percent(confidence)} confidence", at, **side)
    ax.set(xlim=(0, 1), ylim=(0, max(1.15 * rate[-1], 1e-3)))
    style.percent(ax, "x", "y")
    style.titles(ax, "Items kept against errors", x="Items kept, surest first", y="Expected wrong")
    return ax


def plot_accuracy(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw each annotator's accuracy and verdict, or for ratings their noise.

    Up to 25 annotators get a row each, with an interval. More are placed by their number of labels.
    """
    name, is_share = fit.outcome.measure
    table = fit.annotators.sort_values(name, ascending=is_share, kind="stable")
    few = len(table) <= FEW_ANNOTATORS
    place = np.arange(len(table)) if few else table["n_labels"].clip(lower=1).to_numpy()
    ax = style.axes(ax)
    for verdict, (color, marker) in _MARKS.items():
        if not (chosen := (table["verdict"] == verdict).to_numpy()).any():
            continue
        rows, at = table[chosen], place[chosen]
        if few:
            ax.hlines(at, rows[f"{name}_low"], rows[f"{name}_high"], color=color, alpha=0.6)
        dense = len(table) > 1000
        size, alpha = (7, 1.0) if few else (3 if dense else 6, 0.8)
        x, y = (rows[name], at) if few else (at, rows[name])
        ax.plot(
            x, y, marker, ms=size, mew=0, color=color, alpha=alpha, label=verdict, rasterized=dense
        )
    if few:
        style.ticks(ax, "y", table.index, fontsize="small")
        ax.set_ylim(-0.7, len(table) - 0.3)
        span = f", with its {percent(fit.settings.interval)} interval" if fit.is_bayesian else ""
        style.titles(ax, x=name.capitalize() + span)
    else:
        if place.max() > 20 * place.min():
            ax.set_xscale("log")
            ax.xaxis.set_minor_formatter(NullFormatter())
        else:
            ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        ax.xaxis.set_major_formatter("{x:,.0f}")
        style.titles(ax, x="Labels given", y=name.capitalize())
    if is_share:
        style.percent(ax, "x" if few else "y")
    style.legend_above(ax, f"Annotators by {name} and verdict", columns=4)
    return ax


def plot_labels_needed(fit: Fit | Task, *, ax: Axes | None = None) -> Axes:
    """Draw the accuracy to expect against the number of labels an item.

    Pass `describe_task(fit, target)` for a target other than 95%.
    """
    if isinstance(fit, Fit):
        task = describe_task(fit)
        remedy = "It needs a Bayesian model of classes, and items with several labels."
        requirements.require(fit, task.accuracy_by_labels is not None, "accuracy curve", remedy)
    else:
        task = fit
    curve = pd.Series(task.accuracy_by_labels, dtype=float)
    ax = style.axes(ax)
    ax.axhline(task.target, label=f"Target, {percent(task.target)}", **style.GUIDE)
    ax.plot(curve.index, curve, "o-", color=style.BLUE, ms=4)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    style.percent(ax, "y")
    style.titles(ax, x="Labels an item", y="Expected accuracy")
    style.legend_above(ax, "What more labels buy")
    return ax
