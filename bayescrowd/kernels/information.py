"""The information that is lost because the true classes are unknown (Louis, 1982).

It is the posterior covariance of the score that the labels would have if the classes were known.
The whole matrix is too large to keep, so this measures it where it matters most: along each
annotator's accuracy.
"""

from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.mixture import pattern_posterior
from bayescrowd.kernels.patterns import Indices, Patterns
from bayescrowd.kernels.simd import kernel


class MissingInformation(NamedTuple):
    """About the log odds of a hit `(annotator, truth)`.

    Each annotator has a matrix over pairs of true classes. These are its row sums, which bear on
    a shift in all the log odds at once, and its diagonal.
    """

    together: Floats
    alone: Floats


def missing_information(
    weights: Floats, table: Floats, hit_rate: Floats, patterns: Patterns
) -> MissingInformation:
    """For the arguments of `expected_counts`, and hit rates `(annotator, truth)`."""
    posterior = np.ascontiguousarray(pattern_posterior(weights, table, patterns)[1])
    sums = _covariances(
        posterior, np.ascontiguousarray(hit_rate), patterns.start, patterns.cell, patterns.count
    )
    return MissingInformation(*(sums * patterns.weight[:, None] ** 2))


@kernel
def _covariances(
    posterior: Floats, hit_rate: Floats, start: Indices, cell: Indices, count: Floats
) -> Floats:
    n_classes = hit_rate.shape[1]
    sums, score = np.zeros((2, len(hit_rate), n_classes)), np.zeros(n_classes)
    for p in range(len(count)):
        high = np.int64(start[p + 1])
        for n in range(np.int64(start[p]), high):
            j = cell[n] // np.uint32(n_classes)
            for c in range(n_classes):
                score[c] -= hit_rate[j, c]
            score[cell[n] - j * n_classes] += 1
            # An annotator's repeated labels of one item share its class, so they count as one.
            if n + 1 < high and cell[n + 1] // np.uint32(n_classes) == j:
                continue
            mean = 0.0
            for c in range(n_classes):
                mean += posterior[p, c] * score[c]
            for c in range(n_classes):
                expected = posterior[p, c] * score[c]
                sums[0, j, c] += count[p] * expected * (score[c] - mean)
                sums[1, j, c] += count[p] * expected * (score[c] - expected)
                score[c] = 0.0
    return sums
