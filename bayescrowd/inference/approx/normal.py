"""Normal effects on the logit scale, for the hierarchical model."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.effects import Curvature, Effects, diagonal
from bayescrowd.inference.approx.family import Kept
from bayescrowd.kernels.tables import annotator_last, softmax
from bayescrowd.models.draws import CONFUSION_DIMS, Params
from bayescrowd.models.hierarchical import Hierarchical

#: The most that one Newton step may change a logit.
LONGEST_STEP = 1.5
#: The counts that EM starts from get this many steps, so that it leaves from their solution.
FIRST_STEPS = 6


class NormalFamily:
    """Normal effects and population, and log-normal scales.

    The population has the form of one more annotator, whose ability is the skill, whose
    residuals are the departures from it, and who has no bias.
    """

    dims: ClassVar[dict[str, tuple[str, ...]]] = {
        "skill": (),
        "scale": ("effect",),
        "population": ("truth", "label"),
        "confusion": CONFUSION_DIMS,
    }

    def __init__(self, model: Hierarchical, n_annotators: int, n_classes: int) -> None:
        self.model, self.prevalence_count = model, model.prevalence_count
        self.n_annotators, self.n_classes = n_annotators, n_classes
        self.base = model.expected_skill(n_classes) * np.eye(n_classes)[..., None]
        self.crowd_scale = np.array([model.skill_sd, 0, model.population_sd])
        self.crowd = Effects.zeros(1, n_classes)
        self.in_use = model.effects_in_use(n_classes)
        self.scale = 0.8 * model.effect_sd * self.in_use
        self.effects = Effects.zeros(n_annotators, n_classes)
        #: By how much the log of each mean probability exceeds that of its median.
        self.lift: Floats | float = 0.0
        self.steps = FIRST_STEPS

    def _logits(self) -> Floats:
        return self.base + self.crowd.logits(self.crowd_scale) + self.effects.logits(self.scale)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        counts = annotator_last(counts)
        seen = counts.sum(axis=1)
        for _ in range(self.steps):
            self._climb(counts, seen)
        self.steps = 1
        self.informative, self.confusion = (
            seen * kept.together.T,
            softmax(self._logits() + self.lift),
        )
        self.curvature = Curvature(self.informative, self.confusion, self.scale)
        variance = self._variance(self.confusion, seen)
        # Half the variance is right only while that is small. Unchecked, it feeds the scales.
        self.lift = variance / (2 + variance)
        determined = self.curvature.determined()
        # A bias shows in an annotator's answers whatever the truth is, so it loses less. With two
        # classes this is the share for one hit rate rising as the other falls.
        for_bias = np.clip(2 * kept.alone - kept.together, kept.together, 1)
        determined[1] = Curvature(seen * for_bias.T, self.confusion, self.scale).determined()[1]
        self._learn_scales(determined)
        return self.confusion.transpose(2, 0, 1)

    def _climb(self, counts: Floats, seen: Floats) -> None:
        """One Newton step for the population, then one for each annotator."""
        confusion = softmax(self._logits() + self.lift)
        gradient = (counts - seen[:, None] * confusion).sum(axis=2, keepdims=True)
        step = self._crowd_curvature(seen, confusion).newton_step(self.crowd, gradient)
        self.crowd = self.crowd.plus(step, _allowed(step.logits(self.crowd_scale)))

        confusion = softmax(self._logits() + self.lift)
        curvature = Curvature(seen, confusion, self.scale)
        step = curvature.newton_step(self.effects, counts - seen[:, None] * confusion)
        self.effects = self.effects.plus(step, _allowed(step.logits(self.scale)))

        nothing = Effects.zeros(1, self.n_classes)
        self.crowd, shift = self._divide(self.crowd, self.effects, self.scale, nothing, nothing)
        self.effects = self.effects.plus(shift)

    def _crowd_curvature(self, seen: Floats, confusion: Floats) -> Curvature:
        total = seen.sum(axis=1, keepdims=True) + 1e-9
        pooled = ((seen + 1e-9 / self.n_annotators)[:, None] * confusion).sum(axis=2, keepdims=True)
        return Curvature(total, pooled / total[:, None], self.crowd_scale)

    def _divide(
        self, crowd: Effects, effects: Effects, scale: Floats, *guesses: Effects
    ) -> tuple[Effects, Effects]:
        """Share anew, between the population and the mean annotator, what they add up to.

        The labels cannot tell the two apart, so steps that move one at a time would crawl.
        `guesses` for the two are corrected as little as the priors allow: zeros give the mode,
        and standard normals a draw. Returns the population, and a shift for every annotator.
        """
        n, k = self.n_annotators, self.n_classes
        mean = Effects(*(part.mean(axis=-1, keepdims=True) for part in effects))
        scales = self.crowd_scale, scale / np.sqrt(n)
        gap = crowd.logits(self.crowd_scale) + mean.logits(scale)
        gap -= guesses[0].logits(scales[0]) + guesses[1].logits(scales[1])
        gap -= gap.mean(axis=1, keepdims=True)
        # Skill, bias and the rest are orthogonal, so the priors' covariance inverts by parts.
        ability, bias, residual = scales[0] ** 2 + scales[1] ** 2
        # Dividing by less would blow rounding errors up into steps.
        residual = max(residual, 1e-9)
        along = np.trace(gap) / (k - 1) * (np.eye(k) - 1 / k)[..., None]
        across = gap.mean(axis=0, keepdims=True)
        pull = along / (residual + (k - 1) * ability) + across / (residual + k * bias)
        pull += (gap - along - across) / residual
        spread = Effects(np.vstack([np.trace(pull), pull.sum(axis=0)]), pull)
        crowd, centre = (guess.plus(spread.rescaled(s)) for guess, s in zip(guesses, scales))
        return crowd, Effects(*(new / np.sqrt(n) - old for new, old in zip(centre, mean)))

    def _variance(self, rate: Floats, seen: Floats) -> Floats:
        """Roughly the variance of each log probability, to first order in the effects."""
        shared = np.einsum("jkk->kj", self.curvature.covariance) * self.curvature.row_scale**2
        own = shared[1:] + self.scale[2] ** 2
        variance = own * (1 - 2 * rate) + (own * rate**2).sum(axis=1, keepdims=True)
        variance += shared[0] * (np.eye(self.n_classes)[..., None] - diagonal(rate)[:, None]) ** 2
        # That ignores how the effects offset each other. The row's own labels bound the sum.
        return variance / (1 + variance * seen[:, None] * rate / (1 - rate + 1e-12))

    def _learn_scales(self, determined: Floats) -> None:
        """MacKay's fixed point for the mode of each log scale, with the effects integrated out."""
        k = self.n_classes
        each = np.array([1, k - 1, k * (k - 1)])
        # The population takes up the annotators' mean, as far as its prior lets it.
        room = self.model.population_sd**2 / np.array([k - 1, k, 1])
        room[0] += self.model.skill_sd**2
        absorbed = room * determined / (room * determined + each * self.scale**2 + 1 - self.in_use)
        determined = determined * (1 - absorbed / self.n_annotators)
        prior = np.divide(self.scale, self.model.effect_sd, np.ones(3), where=self.in_use > 0) ** 2
        factor = np.sqrt((self.effects.squares() + 1) / (determined + prior)).clip(0.7, 1.4)
        self.scale, self.effects = self.scale * factor, self.effects.rescaled(1 / factor)
        self.log_scale_sd = (2 * determined**2 / (each * self.n_annotators) + 2 * prior) ** -0.5

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        """Gibbs steps in the normal approximation, interwoven so that they barely correlate."""
        mode, scale = self._logits(), self.curvature.scale
        pooled = self._crowd_curvature(self.informative, self.confusion)
        weight = self.informative[:, None] * self.confusion
        share = weight / (weight.sum(axis=(1, 2), keepdims=True) + 1e-9)
        rate = share.sum(axis=2, keepdims=True) + 1e-300
        crowd = Effects.zeros(1, self.n_classes)
        for _ in prevalence:
            effects = self.curvature.draw(crowd.logits(self.crowd_scale), rng)
            own = effects.logits(scale)
            own -= np.einsum("ckj,ckj->cj", self.confusion, own)[:, None]
            crowd = pooled.draw(np.einsum("ckj,ckj->ck", share, own)[..., None] / rate, rng)
            confusion = softmax(mode + own + crowd.logits(self.crowd_scale))
            guesses = (Effects(*(rng.standard_normal(p.shape) for p in crowd)) for _ in range(2))
            crowd, _shift = self._divide(crowd, effects, scale, *guesses)
            whole = self.crowd.plus(crowd)
            skill = (
                self.model.expected_skill(self.n_classes) + self.model.skill_sd * whole.shared[0, 0]
            )
            departure = self.model.population_sd * whole.residual[..., 0]
            departure -= departure.mean(axis=1, keepdims=True)
            # A log scale has a long tail to the left only, so its mode is above its median.
            wobble = self.log_scale_sd * (rng.standard_normal(3) - self.log_scale_sd / 2)
            yield {
                "skill": skill,
                "scale": self.scale * np.exp(wobble),
                "population": skill * np.eye(self.n_classes) + departure,
                "confusion": np.maximum(confusion, 1e-30).transpose(2, 0, 1),
            }


def _allowed(change: Floats) -> Floats:
    """The share of a step that each annotator may take."""
    return LONGEST_STEP / np.maximum(np.abs(change).max(axis=(0, 1)), LONGEST_STEP)
