"""Each annotator's labels beside what everyone else says of the same items."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats, Labels
from bayescrowd.kernels import mixture
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.kernels.simd import kernel


class Moments(NamedTuple):
    """Sums over each annotator's labels of `q`, the item's class posterior without their labels.

    Attributes
    ----------
    counts : shape (annotator, truth, label)
        The sum of `q[truth]` over the items given `label`.
    squares : shape (annotator, truth)
        The sum of `q[truth] ** 2`.
    chance_squares : shape (annotator,)
        The sum of squares of the chance that a guess is right, if guesses come in the
        annotator's own label shares.
    """

    counts: Floats
    squares: Floats
    chance_squares: Floats


def without_each_visit(prevalence: Floats, confusion: Floats, data: Labels) -> Floats:
    """For each visit, its item's class posterior `(visit, class)` without that visit's labels.

    All of an annotator's labels on the item go at once, or they would vouch for each other.
    `confusion (annotator, truth, label)` must have no zeros.
    """
    patterns = Patterns.of(data, merge=False)
    posterior = mixture.pattern_posterior(prevalence, confusion, patterns)[1]
    shares = posterior[data.item[data.is_first_visit]]
    _undo(shares, confusion, patterns.weight, data.visit, data.annotator, data.label)
    return shares


def label_shares(data: Labels) -> Floats:
    """How each annotator's labels fall among the classes, shape `(annotator, label)`."""
    cells = data.annotator.astype(np.int64) * data.n_classes + data.label
    given = np.bincount(cells, minlength=data.n_annotators * data.n_classes)
    return given.reshape(data.n_annotators, -1) / np.maximum(data.labels_per_annotator, 1)[:, None]


def moments(
    data: Labels, by_visit: Floats, shares: Floats, weight: Floats | None = None
) -> Moments:
    """The moments of `data`, given `q` for each visit, `label_shares`, and each label's weight."""
    weight = np.ones(data.n_labels) if weight is None else weight
    q = np.ascontiguousarray(by_visit, dtype=float)
    return Moments(*_sums(q, shares, weight, data.visit, data.annotator, data.label))


Codes = NDArray[np.integer]


@kernel
def _undo(
    q: Floats, confusion: Floats, weight: Floats, visit: Codes, annotator: Codes, label: Codes
) -> None:
    for n in range(len(label)):
        j, total = annotator[n], 0.0
        for c in range(q.shape[1]):
            factor = confusion[j, c, label[n]]
            q[visit[n], c] /= factor if weight[j] == 1.0 else factor ** weight[j]
            total += q[visit[n], c]
        for c in range(q.shape[1]):
            q[visit[n], c] /= total


@kernel
def _sums(
    q: Floats, shares: Floats, weight: Floats, visit: Codes, annotator: Codes, label: Codes
) -> tuple[Floats, Floats, Floats]:
    n_annotators, n_classes = shares.shape
    counts = np.zeros((n_annotators, n_classes, n_classes))
    squares, chance_squares = np.zeros(shares.shape), np.zeros(n_annotators)
    for n in range(len(label)):
        j, chance = annotator[n], 0.0
        for c in range(n_classes):
            share = q[visit[n], c]
            counts[j, c, label[n]] += weight[n] * share
            squares[j, c] += weight[n] * share * share
            chance += shares[j, c] * share
        chance_squares[j] += weight[n] * chance * chance
    return counts, squares, chance_squares
