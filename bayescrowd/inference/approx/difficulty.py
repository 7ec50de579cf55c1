"""The item-response model, with each item's difficulty summed over the model's own nodes."""

from collections.abc import Iterator, Mapping
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import expit

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.expectation import Items, complete_information, share_kept
from bayescrowd.inference.approx.expertise import ExpertiseFamily
from bayescrowd.inference.approx.family import Kept, dirichlet_mean
from bayescrowd.inference.approx.pace import Pace
from bayescrowd.kernels.information import given_posterior, score_products
from bayescrowd.kernels.mixture import ExpectedCounts, expected_counts, posterior_in_runs
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.draws import Params
from bayescrowd.models.item_response import ItemResponse, node_weights

#: The scale's square takes at most this share of Newton's step, and its log moves at most so far.
STEP_SHARE, LONGEST_STEP = 0.6, 0.4
#: Newton's steps from a mean hit rate back to its log odds.
INVERSE_STEPS = 5
#: A row with this many labels counts by half in the scale's correction for the annotators' volume.
#: For rows with few, the mean rates already sum the annotator out.
PINNING_LABELS = 20
TINY = 1e-12


class _Information(NamedTuple):
    """A `MissingInformation`, and the `score_products` of the same items."""

    together: Floats
    alone: Floats
    products: Floats


class DifficultyFamily(ExpertiseFamily):
    """Its table is the confusion averaged over difficulty.

    The labels fix that average. A larger difficulty scale needs more expertise to give it, so
    the two would crawl along a ridge if either were moved with the other held.
    """

    dims: ClassVar[dict[str, tuple[str, ...]]] = ExpertiseFamily.dims | {"difficulty_scale": ()}

    def __init__(self, model: ItemResponse, n_annotators: int, n_classes: int) -> None:
        super().__init__(model, n_annotators, n_classes)
        self.sweep_cost = int(model.nodes)
        self.grid, self.weights = model.grid, node_weights(model.grid)
        self.prior_sd, self.scale = model.difficulty_sd, min(0.6 * model.difficulty_sd, 1.0)
        self.hits, self.pace = np.eye(n_classes, dtype=bool), Pace()
        #: About the scale's square: with the table held, and with the crowd's rates unknown too.
        self.information: tuple[float, float] | None = None
        self.curved = np.ones((n_annotators, n_classes))
        #: The nodes as each row's mean rate feels them. Doubt about a row flattens its response.
        self.felt = np.tile(self.grid, (n_annotators, n_classes, 1))

    def counts(self, items: Items, weights: Floats, table: Floats) -> ExpectedCounts:
        table = table.astype(float)
        errors = dirichlet_mean(np.where(self.hits, 0, table + TINY))
        odds = self._log_odds(np.einsum("jcc->jc", dirichlet_mean(table)))
        self.rate, usual = self._rates(odds), self._rows(expit(odds), errors)
        #: By how much each log odds must rise with the scale, for the table to stay as it is.
        slope = self.weights * self.rate * (1 - self.rate) + 1e-300
        self.ridge = (slope * self.felt).sum(axis=2) / slope.sum(axis=2)

        by_node = self._rows(self.rate.transpose(2, 0, 1), errors).transpose(1, 2, 0, 3)
        flat = by_node.reshape(len(table), -1, len(weights))
        self.components = np.outer(weights, self.weights).ravel(), flat
        sums = items.total(expected_counts, *self.components)
        self.labels = sums.labels
        labels = sums.labels.reshape(by_node.shape)
        seen = np.einsum("jcqk->jcq", labels)
        self.seen = seen.sum(axis=2)
        self.by_scale = np.vdot(seen * self.rate - np.einsum("jcqc->jcq", labels), self.felt)

        # The working rows are as long as it takes to be curved no less than the real ones.
        self.usual_hit = hit = expit(odds)
        hits, misses = ((seen * rate).sum(axis=2) for rate in (self.rate, 1 - self.rate))
        curvature = (seen * self.rate * (1 - self.rate)).sum(axis=2)
        self.length = np.maximum(misses, curvature / (hit + TINY)) / (1 - hit + TINY)
        self.curved = (curvature + TINY) / (self.length * hit * (1 - hit) + TINY)
        expected = np.where(self.hits, hits[..., None], misses[..., None] * errors)
        working = labels.sum(axis=2) - expected + self.length[..., None] * usual
        by_class = sums.components.reshape(len(weights), -1).sum(axis=1)
        return ExpectedCounts(sums.loglik, by_class, working)

    def kept(
        self, items: Items, weights: Floats, table: Floats, hit_rate: Floats, counts: Floats
    ) -> Kept:
        rate = self.rate.reshape(len(table), -1)
        along = (self.ridge[..., None] - self.felt).reshape(rate.shape)
        found = items.total(_information, *self.components, rate, along)
        # Weak priors on the crowd's rates and shares keep the inverse finite.
        others = found.products[1:, 1:] + np.eye(len(found.products) - 1)
        held, follow = found.products[0, 0], -np.linalg.solve(others, found.products[0, 1:])
        free = held + found.products[0, 1:] @ follow
        #: How far each class's log odds follow the scale, beyond the ridge. Where items are more
        #: uneven, less of the crowd's agreement is skill.
        self.follow = follow[: len(weights)]
        self.information = held / (4 * self.scale**2), free / (4 * self.scale**2)
        complete = complete_information(self.labels, rate).reshape(self.rate.shape).sum(axis=2)
        return share_kept(np.array(found[:2]), complete)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        usual = self.annotators.update(counts, Kept(*(share * self.curved for share in kept)))
        usual = usual.astype(float)
        hit = np.einsum("jcc->jc", dirichlet_mean(usual)).clip(TINY, 1 - TINY)
        errors = dirichlet_mean(np.where(self.hits, 0, usual + TINY))
        table = self._rows(self._rates(np.log(hit / (1 - hit))) @ self.weights, errors)
        variance = np.einsum("jcc->jc", self.annotators.doubt()) / (1 - hit) ** 2
        self.felt = self.grid / np.sqrt(1 + np.pi / 8 * variance)[..., None]
        if self.information is not None:
            # What the M step has just taken up of the gradient no longer pulls on the scale.
            taken = np.vdot(self.ridge, self.length * (hit - self.usual_hit))
            # A larger scale spreads the annotators' log odds, which their prior resists. With the
            # annotators integrated out, the room that each one gains makes up for that.
            resisted = np.einsum("jcc->jc", counts) - self.length * hit
            pinned = self.seen / (self.seen + PINNING_LABELS)
            usual_rise = np.average(self.ridge, axis=0, weights=pinned + TINY)
            volume = np.vdot(pinned * (self.ridge - usual_rise), resisted)
            self._learn_scale(self.by_scale + taken + volume, self.information[0])
        return table

    def _learn_scale(self, gradient: float, information: float) -> None:
        """A step to the mode of the log scale. The likelihood is near quadratic in its square."""
        square = self.scale**2
        slope = (gradient / self.scale + 1 / square - 1 / self.prior_sd**2) / 2
        step = STEP_SHARE * slope / (information * square + 1 / (2 * square))
        step = self.pace.taken(np.clip([step], -LONGEST_STEP, LONGEST_STEP))[0]
        self.scale *= float(np.exp(step / 2))

    def _rates(self, log_odds: Floats) -> Floats:
        """Hit rates `(annotator, truth, node)`."""
        return expit(log_odds[..., None] - self.scale * self.felt)

    def _rows(self, hit: Floats, errors: Floats) -> Floats:
        """Confusions from hit rates `(..., annotator, truth)`, and how the misses are shared."""
        return np.where(self.hits, hit[..., None], (1 - hit[..., None]) * errors)

    def _log_odds(self, mean_rate: Floats) -> Floats:
        """Those of a hit on an average item, given the mean hit rates over all items."""
        mean_rate = mean_rate.clip(1e-9, 1 - 1e-9)
        odds = target = np.log(mean_rate / (1 - mean_rate))
        for _ in range(INVERSE_STEPS):
            rate = self._rates(odds)
            hit, miss = rate @ self.weights, (1 - rate) @ self.weights + 1e-300
            slope = (rate * (1 - rate)) @ self.weights / (hit * miss)
            odds = odds + (target - np.log(hit / miss)) / np.maximum(slope, 0.1)
        return odds

    def state(self) -> dict[str, Floats]:
        assert self.information is not None
        difficulty = np.array([self.scale, *self.information])
        return super().state() | {
            "scale_and_information": difficulty,
            "ridge": self.ridge + self.follow,
        }

    def resume(self, state: Mapping[str, Floats]) -> None:
        super().resume(state)
        self.scale, held, free = map(float, state["scale_and_information"])
        self.information, self.ridge = (held, free), state["ridge"]
        self.follow = np.zeros(len(self.hits))

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        """The scale's square is drawn from a gamma, and expertise follows it along the ridge."""
        assert self.information is not None
        square = self.scale**2
        shape = 0.5 + self.information[1] * square**2
        for draw in super().draws(prevalence, rng):
            scale = np.sqrt(square * rng.standard_gamma(shape) / shape)
            rise = (self.ridge + self.follow) * (scale**2 - square) / (2 * self.scale)
            np.einsum("jcc->jc", draw["expertise"])[:] += rise - rise.mean()
            common = rise.mean() * (self.hits - 1 / len(self.hits))
            yield {
                **draw,
                "difficulty_scale": scale,
                "skill": draw["skill"] + rise.mean(),
                "population": draw["population"] + common,
                "expertise": draw["expertise"] + common,
            }


def _information(
    weights: Floats, table: Floats, rate: Floats, along: Floats, patterns: Patterns
) -> _Information:
    total = _Information(*np.zeros((3, 1)))
    for run, _, posterior in posterior_in_runs(weights, table, patterns):
        products = score_products(posterior, weights, rate, along, run)
        found = *given_posterior(posterior, rate, run), products
        total = _Information(*(old + new for old, new in zip(total, found)))
    return total
