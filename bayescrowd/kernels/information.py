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
    return given_posterior(pattern_posterior(weights, table, patterns)[1], hit_rate, patterns)


def given_posterior(posterior: Floats, hit_rate: Floats, patterns: Patterns) -> MissingInformation:
    """For a posterior `(pattern, component)` and hit rates `(annotator, component)`.

    The log odds of a class's components move as one.
    """
    posterior, hit_rate = np.ascontiguousarray(posterior), np.ascontiguousarray(hit_rate)
    n_classes = patterns.evidence.shape[1]
    sums = _covariances(
        posterior, hit_rate, n_classes, patterns.start, patterns.cell, patterns.count
    )
    return MissingInformation(*(sums * patterns.weight[:, None] ** 2))


def score_products(
    posterior: Floats, weights: Floats, hit_rate: Floats, along: Floats, patterns: Patterns
) -> Floats:
    """The sum over items of their scores' outer products, which estimates the information.

    The scores are for moving the log odds of all hits by `along (annotator, component)`, then for
    raising those of each class, and then for each class's log share.
    """
    shares = weights.reshape(patterns.evidence.shape[1], -1).sum(axis=1)
    arrays = (np.ascontiguousarray(each) for each in (posterior, hit_rate, along))
    scores = _scores(*arrays, shares, patterns.start, patterns.cell, patterns.weight)
    return (scores.T * patterns.count) @ scores


@kernel
def _covariances(
    posterior: Floats,
    hit_rate: Floats,
    n_classes: int,
    start: Indices,
    cell: Indices,
    count: Floats,
) -> Floats:
    n_nodes = hit_rate.shape[1] // n_classes
    sums, hits = np.zeros((2, len(hit_rate), n_classes)), np.zeros(n_classes)
    means, squares, repeats = np.empty(n_classes), np.empty(n_classes), 0.0
    for p in range(len(count)):
        high = np.int64(start[p + 1])
        for n in range(np.int64(start[p]), high):
            j = cell[n] // np.uint32(n_classes)
            hits[cell[n] - j * n_classes] += 1
            repeats += 1
            # An annotator's repeated labels of one item share its class, so they count as one.
            if n + 1 < high and cell[n + 1] // np.uint32(n_classes) == j:
                continue
            mean = 0.0
            for c in range(n_classes):
                first, second = 0.0, 0.0
                for m in range(np.uint64(c * n_nodes), np.uint64((c + 1) * n_nodes)):
                    score = hits[c] - repeats * hit_rate[j, m]
                    first += posterior[p, m] * score
                    second += posterior[p, m] * score * score
                means[c], squares[c], hits[c] = first, second, 0.0
                mean += first
            for c in range(n_classes):
                sums[0, j, c] += count[p] * (squares[c] - means[c] * mean)
                sums[1, j, c] += count[p] * (squares[c] - means[c] * means[c])
            repeats = 0.0
    return sums


@kernel
def _scores(
    posterior: Floats,
    hit_rate: Floats,
    along: Floats,
    shares: Floats,
    start: Indices,
    cell: Indices,
    weight: Floats,
) -> Floats:
    n_classes = len(shares)
    n_nodes, scores = hit_rate.shape[1] // n_classes, np.zeros((len(posterior), 1 + 2 * n_classes))
    for p in range(len(posterior)):
        for c in range(n_classes):
            low, high = np.uint64(c * n_nodes), np.uint64((c + 1) * n_nodes)
            moved, raised, share = 0.0, 0.0, 0.0
            for n in range(start[p], start[p + 1]):
                j = cell[n] // np.uint32(n_classes)
                hit = 1.0 if cell[n] - j * n_classes == c else 0.0
                for m in range(low, high):
                    score = weight[j] * posterior[p, m] * (hit - hit_rate[j, m])
                    moved, raised = moved + score * along[j, m], raised + score
            for m in range(low, high):
                share += posterior[p, m]
            scores[p, 0] += moved
            scores[p, 1 + c], scores[p, 1 + n_classes + c] = raised, share - shares[c]
    return scores
