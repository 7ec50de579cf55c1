"""Posterior predictive checks: what was observed against what the model expects."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from bayescrowd.data import DataError
from bayescrowd.diagnostics.predictive import Check
from bayescrowd.plots import style
from bayescrowd.result.fit import Fit

#: Cases further out than this many standard deviations are marked.
FAR = 3.0
MOST_CASES = 32

_AXES = {
    "patterns": ("Votes on an item", "Items"),
    "agreement": ("Share of an item's pairs of labels that agree", "Items"),
    "pairs": ("Pair of annotators", "Shared items on which they agree"),
}


def plot_check(check: Check | Fit, name: str = "patterns", *, ax: Axes | None = None) -> Axes:
    """Draw each case's observed count on the interval that the model expects.

    Parameters
    ----------
    check : Check or Fit
        One of `checks(fit)`, or a fit.
    name : {"patterns", "agreement", "pairs"}
        Which check to draw, for a fit.
    ax : Axes, optional
        Of many cases, those furthest from what the model expects are drawn.
    """
    if isinstance(check, Fit):
        found = {each.name: each for each in check.checks}
        if name not in found:
            raise DataError(
                f"A {check.name} fit has no check {name!r}. "
                f"A Bayesian model's checks are {', '.join(_AXES)}."
            )
        check = found[name]
    ax = style.axes(ax)
    title = f"{check.title}: {check.verdict}"
    if check.table.empty:
        style.titles(ax, title)
        ax.text(0.5, 0.5, check.text, ha="center", transform=ax.transAxes, parse_math=False)
        ax.set_axis_off()
        return ax

    furthest = np.argsort(-check.table["z"].abs().to_numpy(), kind="stable")[:MOST_CASES]
    table = check.table.iloc[np.sort(furthest)]
    x, y = _AXES[check.name]
    if len(table) < len(check.table):
        x += f" (the {len(table)} of {len(check.table)} that fit worst)"
    # Pairs share different numbers of items, so only their shares can stand side by side.
    if check.name == "pairs":
        table = table.assign(**{c: table[c] / table["out_of"] for c in table.columns[:4]})
        table = table.sort_values("expected")
        style.percent(ax, "y")
    elif table["high"].max() > 30 * max(1, table["expected"].quantile(0.25)):
        ax.set_yscale("symlog", linthresh=2, linscale=0.3)
        ax.yaxis.set_major_formatter("{x:,.0f}")
        y += " (log scale)"
    _draw(ax, table)
    if check.name != "pairs":
        ax.set_ylim(bottom=0)
    style.titles(ax, x=x, y=y)
    style.legend_above(ax, title)
    return ax


def _draw(ax: Axes, table: pd.DataFrame) -> None:
    at, far = np.arange(len(table)), table["z"].abs().to_numpy() > FAR
    spread = table["high"] - table["low"]
    ax.bar(at, spread, 0.7, table["low"], color=style.SKY, alpha=0.6, label="Model's interval")
    ax.hlines(table["expected"], at - 0.35, at + 0.35, color=style.BLUE, linewidth=1)
    for chosen, marker, color, label in (
        (~far, "o", style.INK, "Observed"),
        (far, "D", style.RED, "Observed, far out"),
    ):
        if chosen.any():
            observed = table["observed"][chosen]
            ax.plot(at[chosen], observed, marker, color=color, ms=4, clip_on=False, label=label)
    ax.use_sticky_edges = False
    ax.margins(x=0.02, y=0.05)
    upright: dict[str, Any] = {"rotation": 90, "va": "center", "fontsize": "x-small"}
    style.ticks(ax, "x", table.index, width=34, **(upright if len(at) > 12 else {}))
