"""Beta rates with learned populations, for the beta-binomial model."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from scipy.special import digamma, expit, polygamma

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import Kept, draw_dirichlet, widened
from bayescrowd.models.beta_binomial import RATES, BetaBinomial
from bayescrowd.models.draws import Params

LONGEST_STEP = 0.5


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

    def _population(self, point: Floats) -> tuple[Floats, Floats, Floats]:
        """Means, scales, and the prior counts `(truth, label)` that they amount to."""
        mean, scale = expit(point[0]), self.model.scale_minimum + np.exp(point[1])
        return mean, scale, np.where(np.eye(2), mean[:, None], 1 - mean[:, None]) * scale[:, None]

    def update(self, counts: Floats, kept: Kept) -> Floats:
        mean, scale, prior = self._population(self.centre)
        self.prior, self.rows = prior, widened(prior, counts, kept.together)
        each = widened(prior, counts, _marginal(prior, counts, kept))
        total, excess = each.sum(axis=2), scale - self.model.scale_minimum
        slope = scale * mean * (1 - mean)
        # Like every other mean, the population's follows the counts as they are.
        by_hits, by_misses = _by_prior_counts(prior + counts, prior)
        by_mean = slope * (by_hits - by_misses) + 1 - 2 * mean
        by_hits, by_misses = _by_prior_counts(each, prior)
        by_scale = mean * by_hits + (1 - mean) * by_misses - (self.model.scale_shape + 1) / scale
        gradient = [by_mean, excess * by_scale + 1]

        known = 1 - scale / total
        hits, misses = polygamma(1, mean * scale), polygamma(1, (1 - mean) * scale)
        of_scale = mean**2 * hits + (1 - mean) ** 2 * misses - polygamma(1, scale)
        self.precision = np.array(
            [
                known.sum(axis=0) * slope**2 * (hits + misses) + 2 * mean * (1 - mean),
                (known**2).sum(axis=0) * excess**2 * of_scale + 0.6,
            ]
        )
        # Half a step, since the two are correlated and the curvature is only expected.
        step = 0.5 * np.array(gradient) / self.precision
        self.centre = self.centre + step.clip(-LONGEST_STEP, LONGEST_STEP)
        # Geometric means, because the populations climb the same bound. Plain means would pull
        # them towards chance, which decides the result where items have about one label each.
        rows = prior + counts
        return np.exp(np.maximum(digamma(rows) - digamma(rows.sum(axis=2, keepdims=True)), -100))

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


def _by_prior_counts(rows: Floats, prior: Floats) -> tuple[Floats, Floats]:
    """The log marginal likelihood's gradient for the prior counts of hits, and of misses."""
    after, before = (digamma(x) - digamma(x.sum(axis=-1, keepdims=True)) for x in (rows, prior))
    gradient = (after - before).sum(axis=0)
    return np.diag(gradient), np.diag(gradient[:, ::-1])
