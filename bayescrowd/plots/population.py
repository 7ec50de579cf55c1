"""How hard the task is, and how much annotators differ, as in Carpenter's slides."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from bayescrowd.charts import look, requirements
from bayescrowd.data.errors import quoted
from bayescrowd.plots import style
from bayescrowd.result.fit import Fit


def plot_population(
    fit: Fit,
    *,
    rate: str = "sensitivity",
    truth: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the posterior of a beta-binomial population's mean against its scale.

    The mean is the average annotator's rate. The higher the scale, the more alike annotators are.

    Parameters
    ----------
    rate : "sensitivity" or "specificity"
    truth : (mean, scale), optional
        Where to put cross-hairs, for labels that were simulated.
    """
    requirements.require(
        fit,
        f"{rate}_mean" in fit.posterior and f"{rate}_scale" in fit.posterior,
        f"population of {quoted(rate)}",
        "Fit beta-binomial, and set rate to sensitivity or specificity.",
    )
    mean, scale = requirements.draws(fit, f"{rate}_mean"), requirements.draws(fit, f"{rate}_scale")
    ax = style.axes(ax)
    alpha = float(np.clip(12 / len(mean) ** 0.5, 0.1, 0.8))
    ax.scatter(mean, scale, 9, look.BLUE, alpha=alpha, linewidths=0, rasterized=True)
    ax.scatter([], [], 12, look.BLUE, label="Posterior draws")
    if truth is not None:
        ax.axvline(truth[0], color=look.RED, linewidth=1, label="Truth")
        ax.axhline(truth[1], color=look.RED, linewidth=1)
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5) if high < 100 * low else (1,)))
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.locator_params(axis="x", nbins=6, steps=[1, 2, 5, 10])
    style.percent(ax, "x")
    style.titles(ax, x=f"Mean {rate}", y="Scale (higher: annotators more alike)")
    style.legend_above(ax, f"The population of annotators' {rate}")
    return ax
