"""How much more the labels of one item resemble each other than a fitted model allows."""

from typing import NamedTuple

import numpy as np
import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.kernels.mixture import pattern_posterior
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.draws import SAMPLE_DIMS

#: Larger data are thinned to about this many labels × classes².
MOST_WORK = 20_000_000


class SharedError(NamedTuple):
    correlation: float
    standard_error: float


def shared_error(posterior: xr.Dataset, data: Labels) -> SharedError:
    """The mean correlation of two labels' residuals within an item, given its true class.

    A residual is a label, one-hot, less its annotator's mean confusion row. Weighting by the class
    posterior under those same rows makes the mean zero if annotators are independent. Labels count
    by their annotator's weight.
    """
    step = -(-data.n_labels * data.n_classes**2 // MOST_WORK)
    data = data.take_items(np.arange(data.n_items) % step == 0)
    means = posterior[["prevalence", "confusion"]].mean(SAMPLE_DIMS)
    confusion, patterns = means["confusion"].to_numpy().astype(float), Patterns.of(data)
    probability = pattern_posterior(means["prevalence"].to_numpy(), confusion, patterns)[1]
    weight = patterns.weight[data.annotator]

    def over_pairs(values: Floats) -> Floats:
        """For each item, the sum of the products of two different labels' values."""
        total = np.bincount(data.item, weight * values, data.n_items)
        return total**2 - np.bincount(data.item, (weight * values) ** 2, data.n_items)

    excess, scale = np.zeros(data.n_items), 0.0
    for truth in range(data.n_classes):
        share, rows = probability[patterns.of_item, truth], confusion[:, truth]
        for label in range(data.n_classes):
            excess += share * over_pairs((data.label == label) - rows[data.annotator, label])
        spread = np.sqrt(np.maximum(1 - (rows**2).sum(axis=1), 0))
        scale += share @ over_pairs(spread[data.annotator])
    if scale < 1e-9:
        return SharedError(0.0, 0.0)
    return SharedError(float(excess.sum() / scale), float(np.sqrt(excess @ excess) / scale))
