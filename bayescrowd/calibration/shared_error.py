"""How much more the labels of one item resemble each other than a fitted model allows."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.kernels.mixture import pattern_posterior
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.posterior.annotators import mean_confusion, mean_of

#: Larger data are thinned to about this many labels × classes².
MOST_WORK = 20_000_000


class SharedError(NamedTuple):
    correlation: float
    standard_error: float


def shared_error(posterior: xr.Dataset, data: Labels, source: NDArray[np.intp]) -> SharedError:
    """The mean correlation of two sources' residuals within an item, given its true class.

    A residual is a label, one-hot, less its annotator's mean confusion row. Weighting by the class
    posterior under those same rows makes the mean zero if annotators are independent. Labels count
    by their annotator's weight.

    `source` is one number for annotators who are copies of each other. Neither they nor an
    annotator who labels an item again say anything about errors that the crowd shares.
    """
    step = -(-data.n_labels * data.n_classes**2 // MOST_WORK)
    data = data.take_items(np.arange(data.n_items) % step == 0).one_label_each()
    confusion, patterns = mean_confusion(posterior), Patterns.of(data)
    probability = pattern_posterior(mean_of(posterior, "prevalence"), confusion, patterns)[1]
    weight = patterns.weight[data.annotator]
    cells = data.item.astype(np.int64) * len(source) + source[data.annotator]
    cells, cell = np.unique(cells, return_inverse=True)

    def over_pairs(values: Floats) -> Floats:
        """For each item, the sum of the products of two different sources' values."""
        each, item = np.bincount(cell, weight * values), cells // len(source)
        return np.bincount(item, each, data.n_items) ** 2 - np.bincount(item, each**2, data.n_items)

    excess, scale = np.zeros(data.n_items), 0.0
    for truth in range(data.n_classes):
        share, rows = probability[patterns.of_item, truth], confusion[:, truth]
        for label in range(data.n_classes):
            excess += share * over_pairs((data.label == label) - rows[data.annotator, label])
        spread = np.sqrt(np.maximum(1 - (rows**2).sum(axis=1), 0))
        scale += share @ over_pairs(spread[data.annotator])
    if scale < 1e-9:
        return SharedError(0.0, 1.0)
    return SharedError(float(excess.sum() / scale), float(np.sqrt(excess @ excess) / scale))
