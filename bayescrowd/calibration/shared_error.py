"""How much more the labels of one item resemble each other than a fitted model allows."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.sparse import csr_array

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
    probability, k = probability[patterns.of_item], data.n_classes
    # Each source's products with itself are taken off those of all the item's labels.
    is_copy = (np.bincount(source)[source] > 1)[data.annotator]
    copies, lone = data.take_rows(is_copy), data.take_rows(~is_copy)
    cells = copies.item.astype(np.int64) * len(source) + source[copies.annotator]
    cells, cell = np.unique(cells, return_inverse=True)
    weight, item = patterns.weight, cells // len(source)
    spread = np.maximum(1 - np.einsum("jck,jck->jc", confusion, confusion), 0)

    by_item = _squares(data, data.item, data.n_items, weight, confusion, spread)
    by_cell = _squares(copies, cell, len(cells), weight, confusion, spread)
    # For a source of one annotator, they depend only on the annotator and the label.
    own = 2 - 2 * confusion.transpose(0, 2, 1) - spread[:, None]
    where = lone.item, lone.annotator * k + lone.label
    said = csr_array((weight[lone.annotator] ** 2, where), (data.n_items, len(source) * k))
    by_item[0] -= said @ own.reshape(-1, k)
    by_item[1] -= said @ spread.repeat(k, axis=0)
    np.subtract.at(by_item.transpose(1, 0, 2), item, by_cell.transpose(1, 0, 2))

    excess, scale = np.einsum("ic,pic->pi", probability, by_item)
    scale = scale.sum()
    if scale < 1e-9:
        return SharedError(0.0, 1.0)
    return SharedError(float(excess.sum() / scale), float(np.sqrt(excess @ excess) / scale))


def _squares(
    data: Labels,
    group: NDArray[np.integer],
    n_groups: int,
    weight: Floats,
    confusion: Floats,
    spread: Floats,
) -> Floats:
    """The squares `(2, group, truth)` of each group's sums of residuals, and of their sds."""
    k, worth = data.n_classes, weight[data.annotator]
    members = csr_array((worth, (group, data.annotator)), (n_groups, data.n_annotators))
    votes = np.bincount(group.astype(np.int64) * k + data.label, worth, n_groups * k)
    squares = np.empty((2, n_groups, k))
    for truth in range(k):
        residual = votes.reshape(-1, k) - members @ confusion[:, truth]
        squares[0, :, truth] = np.einsum("gk,gk->g", residual, residual)
    squares[1] = (members @ np.sqrt(spread)) ** 2
    return squares
