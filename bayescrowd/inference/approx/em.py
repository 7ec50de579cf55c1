"""Variational EM. It meets the labels only as sums over items, wherever those are held."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import Family, dirichlet_means, widened
from bayescrowd.inference.diagnostics import PERMUTATION_GAIN
from bayescrowd.kernels.information import missing_information
from bayescrowd.kernels.mixture import ExpectedCounts, expected_counts
from bayescrowd.kernels.patterns import Patterns

#: EM stops when no prevalence or confusion probability moves by more in one round.
TOLERANCE, MOST_ROUNDS = 2e-5, 1000
#: The missing information changes slowly and costs more than a round, so it is measured seldom.
MEASURE_EVERY = 8
#: An annotator's share of information kept starts as the crowd's, with about ten labels' weight.
POOLING, LEAST_KEPT = 2.0, 0.02


class Items(Protocol):
    @property
    def labels_per_annotator(self) -> NDArray[np.int64]: ...

    def total[Sums: tuple[Any, ...]](self, sweep: Callable[..., Sums], *arguments: Floats) -> Sums:
        """`sweep(*arguments, patterns)`, added up over all items."""


@dataclass(frozen=True)
class LocalItems:
    """Items in this process."""

    patterns: Patterns
    labels_per_annotator: NDArray[np.int64]

    def total[Sums: tuple[Any, ...]](self, sweep: Callable[..., Sums], *arguments: Floats) -> Sums:
        return sweep(*arguments, self.patterns)


class Solution(NamedTuple):
    """The annotators' distribution, the prevalence's Dirichlet parameters, and how EM ended."""

    family: Family
    prevalence: Floats
    confusion: Floats
    rounds: int
    converged: bool


def solve(
    new_family: Callable[[], Family],
    items: Items,
    say: Floats,
    n_classes: int,
    *,
    anchored: bool,
    report: Callable[[float], None],
) -> Solution:
    """Run EM from a soft majority vote.

    Parameters
    ----------
    say : shape (annotator,)
        Each annotator's share in the crowd as a whole.
    anchored
        Whether gold or priors settle which class is which. If not, and the crowd would be more
        accurate with the classes renamed, EM runs again from that renaming.
    report
        Is told the share of the work done.
    """
    vote = (1 + n_classes * np.eye(n_classes)) / (2 * n_classes)
    table = np.broadcast_to(vote, (len(say), n_classes, n_classes))
    solution = _iterate(new_family(), items, np.full(n_classes, 1 / n_classes), table, report)
    crowd = np.tensordot(say, solution.confusion, axes=1)
    rows, names = linear_sum_assignment(crowd, maximize=True)
    if anchored or crowd[rows, names].sum() <= np.trace(crowd) + PERMUTATION_GAIN:
        return solution
    order = np.argsort(names)
    weights = solution.prevalence[order] / solution.prevalence.sum()
    return _iterate(new_family(), items, weights, solution.confusion[:, order], report)


def _iterate(
    family: Family, items: Items, weights: Floats, table: Floats, report: Callable[[float], None]
) -> Solution:
    prior = np.full(len(weights), family.prevalence_count)
    shares, confusion, least = weights, table, 1.0
    kept_items, kept = np.ones(()), np.ones(table.shape[:2])
    for done in range(1, MOST_ROUNDS + 1):
        counts = items.total(expected_counts, weights, table)
        if done % MEASURE_EVERY == 2:
            kept_items, kept = _information_kept(items, counts, weights, table, confusion)
        before = shares, confusion
        shares, weights = dirichlet_means(prior + counts.components)
        confusion, table = family.update(counts.labels, kept)
        change = max(np.abs(new - old).max() for new, old in zip((shares, confusion), before))
        if converged := bool(change < TOLERANCE and done > 2):
            break
        least = min(least, max(change, TOLERANCE))
        report(np.log(least) / np.log(TOLERANCE))
    prevalence = widened(prior, counts.components, kept_items)
    return Solution(family, prevalence, confusion, done, converged)


def _information_kept(
    items: Items, counts: ExpectedCounts, weights: Floats, table: Floats, confusion: Floats
) -> tuple[Floats, Floats]:
    """The shares of information left about the prevalence, and about each `(annotator, truth)`."""
    hit_rate = np.einsum("jcc->jc", confusion)
    missing = items.total(missing_information, weights, table, hit_rate)
    hits = np.einsum("jcc->jc", counts.labels)
    complete = hits * (1 - hit_rate) ** 2 + (counts.labels.sum(axis=2) - hits) * hit_rate**2
    crowd = missing.hits.sum(axis=0) / (complete.sum(axis=0) + 1e-9)
    lost = (missing.hits + POOLING * crowd) / (complete + POOLING)
    n_items = counts.components.sum()
    spread = n_items - (counts.components**2).sum() / n_items
    lost_items = missing.components.sum() / (spread + 1e-9)
    return np.clip(1 - lost_items, LEAST_KEPT, 1), np.clip(1 - lost, LEAST_KEPT, 1)
