"""The minimax model, with each item's confusability integrated out by Laplace's method."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.expectation import Items, complete_information, share_kept
from bayescrowd.inference.approx.expertise import ExpertiseFamily
from bayescrowd.inference.approx.family import Kept, dirichlet_mean
from bayescrowd.kernels import confusability
from bayescrowd.kernels.information import MissingInformation, given_posterior
from bayescrowd.kernels.mixture import ExpectedCounts
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.draws import Params
from bayescrowd.models.minimax import Minimax


class ConfusabilityFamily(ExpertiseFamily):
    """Its table is the confusion on an item that pulls nobody."""

    dims: ClassVar[dict[str, tuple[str, ...]]] = ExpertiseFamily.dims | {"item_sd": ()}
    # Plain sweeps cover most of the way.
    sweep_cost, rough_rounds = 30, 8

    def __init__(self, model: Minimax, n_annotators: int, n_classes: int) -> None:
        super().__init__(model, n_annotators, n_classes)
        self.item_sd = np.array(model.item_sd, dtype=float)
        self.rounds = 0

    def counts(self, items: Items, weights: Floats, table: Floats) -> ExpectedCounts:
        self.rounds += 1
        if self.rounds <= self.rough_rounds:
            return super().counts(items, weights, table)
        table = dirichlet_mean(table.astype(float))
        sums = items.total(confusability.sums, weights, table, self.item_sd)
        self.labels = sums.labels
        working = sums.labels - sums.expected + sums.labels.sum(axis=2, keepdims=True) * table
        return ExpectedCounts(sums.loglik, sums.components, working)

    def kept(
        self, items: Items, weights: Floats, table: Floats, hit_rate: Floats, counts: Floats
    ) -> Kept:
        if self.rounds <= self.rough_rounds:
            return super().kept(items, weights, table, hit_rate, counts)
        missing = items.total(_missing_information, weights, table, self.item_sd, hit_rate)
        kept = share_kept(np.array(missing), complete_information(self.labels, hit_rate))
        # The item's pull is noise on the log odds of a hit, beside the label's own.
        noise = 1 + 2 * self.item_sd**2 * hit_rate * (1 - hit_rate)
        return Kept(kept.together / noise, kept.alone / noise)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        return self.annotators.update(counts, kept)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        return ({**draw, "item_sd": self.item_sd} for draw in super().draws(prevalence, rng))


def _missing_information(
    weights: Floats, table: Floats, item_sd: Floats, hit_rate: Floats, patterns: Patterns
) -> MissingInformation:
    posterior = confusability.by_pattern(weights, table, item_sd, patterns).posterior
    return given_posterior(posterior, hit_rate, patterns)
