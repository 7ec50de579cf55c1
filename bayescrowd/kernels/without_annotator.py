"""Each annotator's labels beside what everyone else says of the same items."""

from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats, Labels
from bayescrowd.kernels import mixture
from bayescrowd.kernels.patterns import Indices, Patterns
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


def moments(prevalence: Floats, confusion: Floats, data: Labels) -> Moments:
    """The moments under `confusion (annotator, truth, label)`, which must have no zeros."""
    patterns = Patterns.of(data, merge=False)
    _, posterior = mixture.pattern_posterior(prevalence, confusion, patterns)
    cells = (data.n_annotators, data.n_classes)
    given = np.bincount(patterns.cell, minlength=cells[0] * cells[1]).reshape(cells)
    shares = given / np.maximum(given.sum(axis=1, keepdims=True), 1)
    undo = np.ascontiguousarray((confusion ** -patterns.weight[:, None, None]).transpose(0, 2, 1))
    counts, squares, chance = _sums(
        np.ascontiguousarray(posterior), undo, shares, patterns.start, patterns.cell
    )
    return Moments(counts.transpose(0, 2, 1), squares, chance)


@kernel
def _sums(
    posterior: Floats, undo: Floats, shares: Floats, start: Indices, cell: Indices
) -> tuple[Floats, Floats, Floats]:
    n_annotators, n_classes = shares.shape
    counts, squares = np.zeros(undo.shape), np.zeros(shares.shape)
    chance_squares, q = np.zeros(n_annotators), np.empty(n_classes)
    for item in range(len(start) - 1):
        first, end = np.int64(start[item]), np.int64(start[item + 1])
        while first < end:
            j, last = cell[first] // n_classes, first
            for c in range(n_classes):
                q[c] = posterior[item, c]
            # All of an annotator's labels on the item go at once, or they would vouch for
            # each other.
            while last < end and cell[last] // n_classes == j:
                total = 0.0
                for c in range(n_classes):
                    q[c] *= undo[j, cell[last] % n_classes, c]
                    total += q[c]
                for c in range(n_classes):
                    q[c] /= total
                last += 1
            for n in range(first, last):
                chance = 0.0
                for c in range(n_classes):
                    counts[j, cell[n] % n_classes, c] += q[c]
                    squares[j, c] += q[c] * q[c]
                    chance += shares[j, c] * q[c]
                chance_squares[j] += chance * chance
            first = last
    return counts, squares, chance_squares
