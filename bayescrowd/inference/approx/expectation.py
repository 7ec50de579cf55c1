"""The E step. It meets the labels only as sums over items, wherever those are held."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import Family, Kept
from bayescrowd.kernels.information import missing_information
from bayescrowd.kernels.mixture import ExpectedCounts, expected_counts
from bayescrowd.kernels.patterns import Patterns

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


class Expectation:
    """The E step for items that differ only in their class.

    A family whose items have effects too inherits from this, and integrates those out.
    """

    #: How many plain sweeps over the labels one of the model's own costs.
    sweep_cost = 1
    #: So many first rounds take a cheaper E step than the model's own. EM does not stop in them.
    rough_rounds = 0

    def counts(self, items: Items, weights: Floats, table: Floats) -> ExpectedCounts:
        """Items by class, and the counts for the family's `update`."""
        return items.total(expected_counts, weights, table)

    def kept(
        self, items: Items, weights: Floats, table: Floats, hit_rate: Floats, counts: Floats
    ) -> Kept:
        """The information in the `counts` just taken, at hit rates `(annotator, truth)`."""
        missing = items.total(missing_information, weights, table, hit_rate)
        return share_kept(np.array(missing), complete_information(counts, hit_rate))


def expectation_of(family: Family) -> Expectation:
    return family if isinstance(family, Expectation) else Expectation()


def complete_information(counts: Floats, hit_rate: Floats) -> Floats:
    """About the log odds of each hit `(annotator, component)`, if components were known."""
    n_annotators, _, n_classes = counts.shape
    by_class = counts.reshape(n_annotators, n_classes, -1, n_classes)
    hits = np.einsum("jcqc->jcq", by_class).reshape(hit_rate.shape)
    return hits * (1 - hit_rate) ** 2 + (counts.sum(axis=2) - hits) * hit_rate**2


def share_kept(missing: Floats, complete: Floats) -> Kept:
    """From the two parts of a `MissingInformation`, and the information that they are taken off."""
    crowd = missing.sum(axis=1, keepdims=True) / (complete.sum(axis=0) + 1e-9)
    lost = (missing + POOLING * crowd) / (complete + POOLING)
    return Kept(*np.clip(1 - lost, LEAST_KEPT, 1))
