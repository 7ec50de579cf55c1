"""From an item's probabilities under the mean tables to their average over the tables' draws.

A label lifts its own cell's mean by the factor `1 + v * p`, where `v` is the cell's variance over
its mean's square and `p` is the chance of the cell's class. Averaging over draws takes that factor
out again, to first order, and so does dividing by it.
"""

import math

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Indices, Patterns
from bayescrowd.kernels.simd import kernel

#: `v / (1 + v)` is kept in one byte, in so many steps.
STEPS = 256
#: The factors depend on the result, so it is the running mean of so many passes.
PASSES = 3


def coded(doubt: Floats) -> NDArray[np.uint8]:
    """Each cell's `v`, from `(annotator, truth, label)` to a byte `(annotator, label, truth)`."""
    codes = np.clip(np.round(STEPS - STEPS / (1 + doubt)), 0, STEPS - 1)
    return np.ascontiguousarray(codes.transpose(0, 2, 1), np.uint8)


def softened(
    shares: Floats, codes: NDArray[np.uint8], places: NDArray[np.intp], patterns: Patterns
) -> Floats:
    """For `shares (pattern, class)`. An annotator whose place is past `codes` is in no doubt."""
    known = places < len(codes)
    rows = codes[places * known].reshape(-1, shares.shape[1])
    values = np.arange(STEPS) / (STEPS - np.arange(STEPS))
    return _soften(shares, rows, values, patterns.start, patterns.cell, patterns.weight * known)


@kernel
def _soften(
    shares: Floats,
    rows: NDArray[np.uint8],
    values: Floats,
    start: Indices,
    cell: Indices,
    weight: Floats,
) -> Floats:
    n_classes = shares.shape[1]
    found, fresh = shares.copy(), np.empty(n_classes)
    for p in range(len(shares)):
        for done in range(PASSES):
            for c in range(n_classes):
                fresh[c] = shares[p, c]
            total = 1.0
            for n in range(start[p], start[p + 1]):
                power, back, total = weight[cell[n] // np.uint32(n_classes)], 1 / total, 0.0
                for c in range(n_classes):
                    lift = 1 + power * values[rows[cell[n], c]] * found[p, c]
                    fresh[c] *= back / (lift if power == 1.0 else math.pow(lift, power))
                    total += fresh[c]
            for c in range(n_classes):
                found[p, c] += (fresh[c] / total - found[p, c]) / (done + 1)
    return found
