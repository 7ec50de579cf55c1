"""Whether stated confidence matches accuracy on the gold items."""

import numpy as np
from matplotlib.axes import Axes
from scipy.special import betaincinv

from bayescrowd.models.draws import interval_bounds
from bayescrowd.plots import style
from bayescrowd.plots.requirements import require
from bayescrowd.result.fit import Fit


def plot_reliability(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Accuracy against confidence on the gold items, each predicted without its gold.

    Points below the diagonal are overconfident. Bars are Jeffreys intervals for the accuracy.
    """
    remedy = "Fit with gold items, and with --model auto or --calibrate."
    require(fit, "reliability" in fit.idata.children, "reliability diagram", remedy)
    ax, table = style.axes(ax, (5.2, 4.6)), fit.idata["reliability"].to_dataset()
    least = 1.0
    for stage, colour, marker in (
        ("uncalibrated", style.ORANGE, "s"),
        ("calibrated", style.BLUE, "o"),
    ):
        x, y, n = (table[name].sel(stage=stage).to_numpy() for name in table.data_vars)
        quantiles = np.array(interval_bounds(fit.settings.interval))[:, None]
        low, high = betaincinv(y * n + 0.5, (1 - y) * n + 0.5, quantiles)
        ax.vlines(x, np.minimum(low, y), np.maximum(high, y), color=colour, alpha=0.4)
        ax.plot(x, y, marker=marker, color=colour, label=stage.capitalize(), clip_on=False)
        least = min(least, x.min(), low.min())
    span = (max(least - 0.03, 0), 1.01)
    ax.plot(span, span, **style.GUIDE)
    ax.set(xlim=span, ylim=span)
    style.percent(ax, "x", "y")
    style.titles(ax, x="Stated confidence", y="Share that was right")
    style.legend_above(ax, f"Reliability on {n.sum():,.0f} gold items")
    return ax
