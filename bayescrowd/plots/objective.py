"""How an optimiser got to its point estimate."""

from matplotlib.axes import Axes

from bayescrowd.charts import checks
from bayescrowd.plots.drawing import draw
from bayescrowd.result.fit import Fit


def plot_objective(fit: Fit, *, ax: Axes | None = None) -> Axes:
    """Draw the objective of minimax-descent, or the log likelihood of EM, by iteration."""
    return draw(checks.objective(fit), ax)
