"""Figures. Each takes a fit, draws on `ax` or on a new figure, and returns the Axes."""

from bayescrowd.plots.annotators import plot_sensitivity_specificity, plot_shrinkage
from bayescrowd.plots.checks import plot_check
from bayescrowd.plots.densities import plot_densities
from bayescrowd.plots.heatmaps import plot_confusability, plot_confusion
from bayescrowd.plots.objective import plot_objective
from bayescrowd.plots.population import plot_population
from bayescrowd.plots.votes import plot_vote_patterns

__all__ = [
    "plot_check",
    "plot_confusability",
    "plot_confusion",
    "plot_densities",
    "plot_objective",
    "plot_population",
    "plot_sensitivity_specificity",
    "plot_shrinkage",
    "plot_vote_patterns",
]
