"""Normal effects on the logit scale, for the hierarchical model."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.effects import (
    Curvature,
    Effects,
    RoughCurvature,
    diagonal,
    label_shares,
    row_sums,
)
from bayescrowd.inference.approx.family import Kept
from bayescrowd.models.draws import CONFUSION_DIMS, Params
from bayescrowd.models.hierarchical import Hierarchical

#: The most that one Newton step may change a logit.
LONGEST_STEP = 1.5
#: The counts that EM starts from get this many steps, so that it leaves from their solution.
FIRST_STEPS = 6
#: Past this many cells in the tables, the crowd is wide and rounds are worth saving.
WIDE_CELLS = 10_000
#: A wide crowd has single precision up to so many labels of one annotator, and exact curvatures
#: up to so many classes.
MOST_SINGLE_LABELS, MOST_EXACT_CLASSES = 50_000, 16
#: Its scales and curvatures are held once a round moves no scale and no probability by so much,
#: and until a probability has drifted so far.
SETTLED_SCALE, SETTLED_TABLE, MOST_DRIFT = 0.002, 0.003, 0.05
#: Until then, a scale that keeps its direction lengthens its stride so fast, to so many steps.
GROWTH, LONGEST_STRIDE = 1.5, 6.0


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
        #: The logits of a family that was resumed, which has no `effects`.
        self.mode: Floats | None = None
        self.steps = FIRST_STEPS
        self.is_wide = n_annotators * n_classes**2 > WIDE_CELLS
        is_rough = self.is_wide and n_classes > MOST_EXACT_CLASSES
        self.curve = RoughCurvature if is_rough else Curvature
        self.stride, self.direction = np.ones(3), np.zeros(3)
        #: The table at which a wide crowd settled, and the curvature for its steps from there.
        self.settled: tuple[Floats, Curvature] | None = None

    def _logits(self) -> Floats:
        logits = self.effects.logits(self.scale)
        logits += (self.base + self.crowd.logits(self.crowd_scale)).astype(logits.dtype)
        return logits

    def _table(self) -> Floats:
        logits = self._logits()
        logits += self.lift
        return label_shares(logits)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        counts = counts.transpose(1, 2, 0)
        if self.steps > 1:
            if self.is_wide and counts.sum(axis=(0, 1)).max() <= MOST_SINGLE_LABELS:
                self.effects = self.effects.astype(np.float32)
            self.confusion = self._table()
        counts = np.ascontiguousarray(counts, self.effects.residual.dtype)
        # The floor keeps single precision clear of subnormal numbers, which are slow.
        self.seen = seen = counts.sum(axis=1) + 1e-10 * self.is_wide
        before = self.confusion
        for _ in range(self.steps):
            self._climb(counts, seen)
        self.steps, self.informative = 1, seen * kept.together.T
        if self.settled and _distance(self.confusion, self.settled[0]) > MOST_DRIFT:
            self.settled = None
        if not self.settled:
            moved = self._spread(kept)
            is_still = self.is_wide and moved < SETTLED_SCALE
            if is_still and _distance(self.confusion, before) < SETTLED_TABLE:
                self.settled = self.confusion, self.curve(seen, self.confusion, self.scale)
        return self.confusion.transpose(2, 0, 1)

    def _spread(self, kept: Kept) -> float:
        """Learn how far the effects are in doubt, and their scales. Returns how far those moved."""
        self.curvature = self.curve(self.informative, self.confusion, self.scale)
        self.lift = self._lift()
        determined = self.curvature.determined()
        # A bias shows in an annotator's answers whatever the truth is, so it loses less. With two
        # classes this is the share for one hit rate rising as the other falls.
        for_bias = np.clip(2 * kept.alone - kept.together, kept.together, 1)
        determined[1] = self.curve(self.seen * for_bias.T, self.confusion, self.scale).biases()
        return self._learn_scales(determined)

    def _climb(self, counts: Floats, seen: Floats) -> None:
        """One Newton step for the population, then one for each annotator."""
        confusion = self.confusion if self.is_wide else self._table()
        gradient = (counts - seen[:, None] * confusion).sum(axis=2, keepdims=True).astype(float)
        step = self._crowd_curvature(seen, confusion).newton_step(self.crowd, gradient)
        self.crowd = self.crowd.plus(step, _allowed(step.logits(self.crowd_scale)))

        confusion = self._table()
        curvature = self.settled[1] if self.settled else self.curve(seen, confusion, self.scale)
        step = curvature.newton_step(self.effects, counts - seen[:, None] * confusion)
        self.effects = self.effects.plus(step, _allowed(step.logits(self.scale)))

        nothing = Effects.zeros(1, self.n_classes)
        self.crowd, shift = self._divide(self.crowd, self.effects, self.scale, nothing, nothing)
        self.effects = self.effects.plus(shift)
        self.confusion = self._table()

    def _crowd_curvature(self, seen: Floats, confusion: Floats) -> Curvature:
        seen = (seen + 1e-9 / self.n_annotators).astype(confusion.dtype)
        total = seen.sum(axis=1, keepdims=True).astype(float)
        pooled = np.einsum("cj,ckj->ck", seen, confusion) / total
        return Curvature(total, pooled[..., None], self.crowd_scale)

    def _divide(
        self, crowd: Effects, effects: Effects, scale: Floats, *guesses: Effects
    ) -> tuple[Effects, Effects]:
        """Share anew, between the population and the mean annotator, what they add up to.

        The labels cannot tell the two apart, so steps that move one at a time would crawl.
        `guesses` for the two are corrected as little as the priors allow: zeros give the mode,
        and standard normals a draw. Returns the population, and a shift for every annotator.
        """
        n, k = self.n_annotators, self.n_classes
        mean = Effects(*(part.mean(axis=-1, keepdims=True) for part in effects)).astype(float)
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

    def _lift(self) -> Floats:
        """From roughly the variance of each log probability, to first order in the effects."""
        rate, curvature = self.confusion, self.curvature
        shared = curvature.variance * curvature.row_scale**2
        own, rest = shared[1:] + curvature.scale[2] ** 2, 1 - rate
        common = np.einsum("kj,ckj,ckj->cj", own, rate, rate) + shared[0] * diagonal(rate) ** 2
        variance = rest - rate
        variance *= own
        variance += common[:, None]
        diagonal(variance)[:] += shared[0] * (1 - 2 * diagonal(rate))
        np.maximum(variance, 0, out=variance)
        # That ignores how the effects offset each other. The row's own labels bound the sum.
        rest += 1e-12
        bound = rate / rest
        bound *= 2 * self.seen[:, None]
        # Half the variance is right only while that is small. Unchecked, it feeds the scales.
        bound += 1
        bound *= variance
        bound += 2
        variance /= bound
        return variance

    def _learn_scales(self, determined: Floats) -> float:
        """MacKay's fixed point for the mode of each log scale, with the effects integrated out."""
        k = self.n_classes
        each = np.array([1, k - 1, k * (k - 1)])
        # The population takes up the annotators' mean, as far as its prior lets it.
        room = self.model.population_sd**2 / np.array([k - 1, k, 1])
        room[0] += self.model.skill_sd**2
        absorbed = room * determined / (room * determined + each * self.scale**2 + 1 - self.in_use)
        determined = determined * (1 - absorbed / self.n_annotators)
        prior = np.divide(self.scale, self.model.effect_sd, np.ones(3), where=self.in_use > 0) ** 2
        factor = np.sqrt((self.effects.squares() + 1) / (determined + prior))
        moved = float(np.abs(self.scale * (factor - 1)).max())
        if self.is_wide:
            # The less the labels say of each effect, the smaller a share of the way a step goes.
            longest = np.clip(each * self.n_annotators / (2 * determined + 1), 1, LONGEST_STRIDE)
            is_steady, self.direction = np.sign(factor - 1) == self.direction, np.sign(factor - 1)
            self.stride = np.where(is_steady, np.minimum(GROWTH * self.stride, longest), 1)
        factor = (factor**self.stride).clip(0.7, 1.4)
        self.scale, self.effects = self.scale * factor, self.effects.rescaled(1 / factor)
        self.log_scale_sd = (2 * determined**2 / (each * self.n_annotators) + 2 * prior) ** -0.5
        return moved

    def state(self) -> dict[str, Floats]:
        return {
            "confusion": self.confusion.transpose(2, 0, 1).astype(np.float32),
            "seen": self.seen.astype(np.float32),
            "informative": self.informative.astype(np.float32),
            "scale_mode": self.scale,
            "log_scale_sd": self.log_scale_sd,
            "crowd_shared": self.crowd.shared,
            "crowd_residual": self.crowd.residual,
        }

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.confusion = np.ascontiguousarray(state["confusion"].transpose(1, 2, 0)).clip(1e-30)
        self.seen, self.informative = state["seen"], state["informative"]
        self.scale, self.log_scale_sd = state["scale_mode"], state["log_scale_sd"]
        self.crowd = Effects(state["crowd_shared"], state["crowd_residual"])
        self.curvature = Curvature(self.informative, self.confusion.astype(float), self.scale)
        self.curvature = self.curvature.in_single_precision()
        self.lift = self._lift().astype(np.float32)
        self.mode = np.log(self.confusion) - self.lift

    def doubt(self) -> Floats:
        lift = np.asarray(self.lift).transpose(2, 0, 1)
        return 2 * lift / (1 - lift)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        """Gibbs steps in the normal approximation, interwoven so that they barely correlate."""
        curvature = self.curvature
        if self.mode is None and self.is_wide:
            curvature = Curvature(self.informative, self.confusion.astype(float), curvature.scale)
        mode, scale = self._logits() if self.mode is None else self.mode, curvature.scale
        pooled = self._crowd_curvature(self.informative, self.confusion)
        weight = self.informative[:, None] * self.confusion
        share = weight / (weight.sum(axis=(1, 2), keepdims=True) + 1e-9)
        rate = share.sum(axis=2, keepdims=True).astype(float) + 1e-300
        crowd = Effects.zeros(1, self.n_classes)
        for _ in prevalence:
            effects = curvature.draw(crowd.logits(self.crowd_scale), rng)
            own = effects.logits(scale)
            own -= row_sums(self.confusion, own)
            crowd = pooled.draw(np.einsum("ckj,ckj->ck", share, own)[..., None] / rate, rng)
            own += mode
            own += crowd.logits(self.crowd_scale).astype(own.dtype)
            confusion = label_shares(own)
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
                "confusion": np.maximum(confusion, 1e-30, out=confusion).transpose(2, 0, 1),
            }


def _distance(table: Floats, other: Floats) -> float:
    gap = table - other
    return float(np.abs(gap, out=gap).max())


def _allowed(change: Floats) -> Floats:
    """The share of a step that each annotator may take."""
    return LONGEST_STEP / np.maximum(np.abs(change, out=change).max(axis=(0, 1)), LONGEST_STEP)
