"""How an optimiser got to its point estimate."""

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from bayescrowd.plots import requirements, style
from bayescrowd.result.fit import Fit


def plot_objective(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw the objective of minimax-descent, or the log likelihood of EM, by iteration."""
    requirements.require(
        fit, "trace" in fit.groups, "objective", "Fit minimax-descent or dawid-skene-em."
    )
    ((name, values),) = fit.groups["trace"].items()
    ax = style.axes(ax)
    ax.plot(values["iteration"], values, color=style.BLUE, marker="." if len(values) <= 60 else "")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.ticklabel_format(axis="y", useOffset=False)
    words = str(name).replace("_", " ")
    title = f"{fit.name}: the {words} ends at {float(values[-1]):,.1f}"
    style.titles(ax, title, x="Iteration", y=words.capitalize())
    return ax
