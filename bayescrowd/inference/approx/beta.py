"""Beta rates with learned populations, for the beta-binomial model."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, expit, polygamma

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.dirichlet import dirichlet_doubt
from bayescrowd.inference.approx.family import Kept, dirichlet_mean, draw_dirichlet, widened
from bayescrowd.inference.approx.normal import WIDE_CELLS
from bayescrowd.models.beta_binomial import RATES, BetaBinomial
from bayescrowd.models.draws import Params

LONGEST_STEP = 0.5
#: In a wide crowd, a step that undoes this share of the last one halves all later ones. The scales
#: are held once every step is under this share of a standard deviation.
SWING, SETTLED = 0.7, 0.1


class BetaFamily:
    """Beta rates, and normal `logit(mean)` and `log(scale - minimum)` for each population.

    Those two climb their marginal posterior, with the rates integrated out, by Fisher scoring.
    """

    dims: ClassVar[dict[str, tuple[str, ...]]] = {
        "positive_rate": (),
        **{f"{rate}_{part}": () for rate in RATES for part in ("mean", "scale")},
        **dict.fromkeys(RATES, ("annotator",)),
    }

    def __init__(self, model: BetaBinomial, n_annotators: int, n_classes: int) -> None:
        self.model, self.prevalence_count = model, 1.0
        #: Shape (parameter, truth), as is `precision`.
        self.centre = np.array([[1.0, 1.0], [1.5, 1.5]])
        # Half a step, since the two are correlated and the curvature is only expected.
        self.step, self.step_share = np.zeros((2, 2)), np.full((2, 2), 0.5)
        self.is_wide, self.is_settled = 4 * n_annotators > WIDE_CELLS, False

    def _population(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        """Means, scales, and the prior counts `(truth, label)` that they amount to."""
        mean, scale = expit(point[0]), self.model.scale_minimum + np.exp(point[1])
        return mean, scale, np.where(np.eye(2), mean[:, None], 1 - mean[:, None]) * scale[:, None]

    def update(self, counts: Floats, kept: Kept) -> Floats:
        mean, scale, prior = self._population(self.centre)
        self.prior, self.rows = prior, widened(prior, counts, kept.together)
        excess = scale - self.model.scale_minimum
        slope = scale * mean * (1 - mean)
        # Like every other mean, the population's follows the counts as they are.
        logs = _mean_logs(prior + counts)
        by_hits, by_misses = _by_prior_counts(logs, prior)
        by_mean = slope * (by_hits - by_misses) + 1 - 2 * mean
        # Once the scales are held, neither their gradient nor a fresher curvature is needed.
        if not self.is_settled:
            each = widened(prior, counts, _marginal(prior, counts, kept))
            by_hits, by_misses = _by_prior_counts(_mean_logs(each), prior)
            self.known = 1 - scale / each.sum(axis=2)
        by_scale = mean * by_hits + (1 - mean) * by_misses - (self.model.scale_shape + 1) / scale
        gradient = [by_mean, excess * by_scale + 1]

        known = self.known
        hits, misses = polygamma(1, mean * scale), polygamma(1, (1 - mean) * scale)
        of_scale = mean**2 * hits + (1 - mean) ** 2 * misses - polygamma(1, scale)
        self.precision = np.array(
            [
                known.sum(axis=0) * slope**2 * (hits + misses) + 2 * mean * (1 - mean),
                (known**2).sum(axis=0) * excess**2 * of_scale + 0.6,
            ]
        )
        step = np.clip(self.step_share * gradient / self.precision, -LONGEST_STEP, LONGEST_STEP)
        self.centre = self.centre + (self._steadied(step) if self.is_wide else step)
        # Geometric means, because the populations climb the same bound. Plain means would pull
        # them towards chance, which decides the result where items have about one label each.
        return np.exp(np.maximum(logs, -100))

    def _steadied(self, step: Floats) -> Floats:
        """With a few labels each, the scales would swing for ever, or creep along a ridge."""
        swings = step * self.step < -SWING * self.step**2
        if not self.is_settled:
            self.step_share = np.where(swings, self.step_share / 2, self.step_share)
            self.step = step = np.where(swings, step / 2, step)
            self.is_settled = bool((step**2 * self.precision < SETTLED**2).all())
        return step * [[1], [not self.is_settled]]

    def state(self) -> dict[str, NDArray[Any]]:
        mean = dirichlet_mean(self.rows).astype(np.float32)
        return {
            "confusion": mean,
            **{rate: mean[:, c, c] for c, rate in enumerate(RATES)},
            "row_counts": self.rows.sum(axis=2).astype(np.float32),
            "prior_counts": self.prior,
            "centre": self.centre,
            "precision": self.precision,
        }

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.rows = state["confusion"] * state["row_counts"].astype(float)[..., None]
        self.prior, self.centre = state["prior_counts"], state["centre"]
        self.precision = state["precision"]

    def doubt(self) -> Floats:
        return dirichlet_doubt(self.rows)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        for shares in prevalence:
            mean, scale, prior = self._population(rng.normal(self.centre, self.precision**-0.5))
            confusion = draw_dirichlet(
                np.maximum(self.rows + prior - self.prior, self.rows / 4), rng
            )
            draw = {"positive_rate": shares[1]}
            for c, rate in enumerate(RATES):
                draw |= {
                    rate: confusion[:, c, c],
                    f"{rate}_mean": mean[c],
                    f"{rate}_scale": scale[c],
                }
            yield draw


def _marginal(prior: Floats, counts: Floats, kept: Kept) -> Floats:
    """The share of information kept about each rate, with the annotator's other rate unknown."""
    seen, assumed = counts.sum(axis=2), prior.sum(axis=1)
    precision = assumed + kept.alone * seen
    coupling = np.maximum(kept.alone - kept.together, 0)
    # The product of the two is the square of the matrix's corner, in either rate's units.
    borrowed = coupling * (coupling * seen / precision)[:, ::-1]
    return np.maximum(kept.alone - borrowed, kept.together)


def _mean_logs(counts: Floats) -> Floats:
    """Of the two shares of each beta distribution."""
    return digamma(counts) - digamma(counts[..., :1] + counts[..., 1:])


def _by_prior_counts(logs: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The log marginal likelihood's gradient for the prior counts of hits, and of misses."""
    gradient = np.einsum("jck->ck", logs - _mean_logs(prior))
    return np.diag(gradient), np.diag(gradient[:, ::-1])
