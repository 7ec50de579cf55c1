"""Normal effects on the distances and likings of the ordinal model."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import Kept
from bayescrowd.inference.approx.random_effects import Prior, RandomEffects
from bayescrowd.kernels.tables import annotator_last, softmax
from bayescrowd.models.draws import CONFUSION_DIMS, Params
from bayescrowd.models.nodes import normal_nodes
from bayescrowd.models.ordinal import Ordinal, height

#: The counts that EM starts from get this many steps, so that it leaves from their solution.
FIRST_STEPS = 6
#: Probabilities and gradients are averaged over this many points of each annotator's normal.
NODES = 24
#: The information is worked out for about this many numbers at a time.
RUN_VALUES = 2_000_000
#: The information moves half of the way at first, and a third after this many steps.
DAMPING_ROUNDS = 20
#: A draw changes a length linearly, down to this share of it.
LEAST_FACTOR = 0.4


class GradesFamily:
    """An annotator's parameters are a liking for each label, and their log steps and curve.

    Their effects are the log precision, the leniency and a habit for each label.
    """

    dims: ClassVar[dict[str, tuple[str, ...]]] = {
        "scale": ("effect",),
        "step": ("label",),
        "curve": (),
        "distance": ("truth", "label"),
        "popularity": ("label",),
        "leniency": ("annotator",),
        "precision": ("annotator",),
        "confusion": CONFUSION_DIMS,
    }

    def __init__(self, model: Ordinal, n_annotators: int, n_classes: int) -> None:
        self.prevalence_count, self.n_classes, k = model.prevalence_count, n_classes, n_classes
        loading = np.zeros((2 * k + 1, 2 + k))
        loading[k:, 0], loading[:k, 1], loading[:k, 2:] = 1, height(k), np.eye(k)
        prior = Prior(
            mean=np.repeat([0, *model.log_medians(k)], [k, k, 1]),
            sd=np.repeat([model.popularity_sd, model.step_sd], [k, k + 1]),
            loading=loading,
            group=np.repeat(np.arange(3), [1, 1, k]),
            scale_sd=model.effect_sd,
        )
        self.effects, self.steps = RandomEffects(prior, n_annotators), FIRST_STEPS
        self.information, self.rounds = np.zeros((n_annotators, 2 * k + 1, 2 * k + 1)), 0
        truth, label, gap = np.ogrid[:k, :k, 1:k]
        apart, between = truth - label, (truth < gap) != (label < gap)
        #: What each step, and the curve, adds to each distance: `(truth, label, 1 + step)`.
        self.lengths = np.concatenate([apart != 0, between, apart**2], axis=2).astype(float)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        counts, k = annotator_last(counts), self.n_classes
        seen = counts.sum(axis=1)
        # A liking shows in an annotator's answers whatever the truth is, so it loses less.
        shares = np.clip(2 * kept.alone - kept.together, kept.together, 1), kept.together
        each = np.column_stack([np.average(s, axis=1, weights=seen.T + 1e-9) for s in shares])
        for _ in range(self.steps):
            confusion, gradient = self._means(counts, seen, each[:, 1])
            # Information and spread feed each other, and would swing if neither were damped.
            fresh, self.rounds = self._information(seen, confusion, gradient), self.rounds + 1
            self.information += (fresh - self.information) / (2 + self.rounds / DAMPING_ROUNDS)
            # Labels that would have a length vanish curve its logarithm by as much as they push.
            self.effects.bend[k:] = np.maximum(-gradient[:, k:].sum(axis=0), 0)
            self.effects.climb(gradient, self.information)
        self.steps = 1
        root = np.sqrt(each).repeat([k, k + 1], axis=1)
        self.effects.spread(self.information * root[:, None] * root[..., None])
        return self._means(counts, seen, each[:, 1])[0].transpose(2, 0, 1)

    def _confusion(self, parameters: Floats) -> Floats:
        """`(truth, label, annotator)`, for parameters `(parameter, annotator)`."""
        k = self.n_classes
        distance = self.lengths.reshape(k * k, -1) @ np.exp(parameters[k:])
        return softmax(parameters[:k] - distance.reshape(k, k, -1))

    def _nodes(self) -> Iterator[Floats]:
        """Parameters `(parameter, annotator)` that stand for each annotator's normal."""
        centre = self.effects.parameters.T
        spread = (self.effects.prior.loading @ self.effects.root).transpose(2, 1, 0).copy()
        for node in normal_nodes(NODES, len(spread)):
            yield centre + (node @ spread.reshape(len(node), -1)).reshape(centre.shape)

    def _means(self, counts: Floats, seen: Floats, kept: Floats) -> tuple[Floats, Floats]:
        """The confusion and the log likelihood's gradient, over each annotator's normal."""
        k = self.n_classes
        terms = self.lengths.reshape(k * k, -1).T
        confusion, (lengths, pushed) = np.zeros(counts.shape), np.zeros((2, k + 1, len(kept)))
        for parameters in self._nodes():
            rates, length = self._confusion(parameters), np.exp(parameters[k:]) / NODES
            confusion += rates / NODES
            lengths += length
            pushed += length * (terms @ (seen[:, None] * rates - counts).reshape(k * k, -1))
        surplus = counts - seen[:, None] * confusion
        apart = -lengths * (terms @ surplus.reshape(k * k, -1))
        # How lengths and rates vary together counts only for the information that is kept.
        gradient = np.vstack([surplus.sum(axis=0), apart + kept * (pushed - apart)])
        return np.maximum(confusion, 1e-30), gradient.T

    def _information(self, seen: Floats, confusion: Floats, gradient: Floats) -> Floats:
        """Fisher's, `(annotator, parameter, parameter)`, if the true classes were known."""
        k, parameters = self.n_classes, self.effects.parameters
        terms = np.concatenate([np.broadcast_to(np.eye(k), (k, k, k)), -self.lengths], axis=2)
        information = np.empty((len(parameters), 2 * k + 1, 2 * k + 1))
        size = max(1, RUN_VALUES // terms.size)
        for at in (slice(n, n + size) for n in range(0, len(parameters), size)):
            rates = confusion[..., at].transpose(2, 0, 1)
            centred = terms - (rates.transpose(1, 0, 2) @ terms).transpose(1, 0, 2)[:, :, None]
            centred *= np.sqrt(seen[:, at].T[..., None] * rates)[..., None]
            centred = centred.reshape(len(rates), k * k, -1)
            information[at] = centred.transpose(0, 2, 1) @ centred
        lengths = np.exp(parameters[:, k:] + self.effects.root[:, :1, 0] ** 2 / 2)
        slope = np.hstack([np.ones((len(parameters), k)), lengths])
        information *= slope[:, None] * slope[..., None]
        # A contrarian's precision cannot fall below zero. Their gradient is then more than noise,
        # and is curvature too.
        noise = np.sqrt(np.abs(information[:, k:, k:].sum(axis=(1, 2))))
        push = np.maximum(-gradient[:, k:].sum(axis=1) - noise, 0)
        share = lengths / lengths.sum(axis=1, keepdims=True)
        information[:, k:, k:] += push[:, None, None] * share[:, None] * share[..., None]
        return information

    def state(self) -> dict[str, Floats]:
        return self.effects.state()

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.effects.resume(state)

    def doubt(self) -> Floats:
        total, squares = np.zeros(()), np.zeros(())
        for rates in (self._confusion(parameters) + 1e-30 for parameters in self._nodes()):
            total, squares = total + rates, squares + rates**2
        return np.maximum(NODES * squares / total**2 - 1, 0).transpose(2, 0, 1)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        k = self.n_classes
        for _ in prevalence:
            mean, own, scale = self.effects.draw(rng)
            # The lengths trade off against each other as sums, and with precision as products.
            centre = self.effects.mean[k:] - (own - self.effects.own)[:, 0].mean()
            mean[k:] = centre + _log_factor(mean[k:] - centre)
            confusion = self._confusion(mean[:, None] + self.effects.prior.loading @ own.T)
            yield {
                "scale": scale,
                "step": np.exp(mean[k:-1]),
                "curve": np.exp(mean[-1]),
                "distance": self.lengths @ np.exp(mean[k:]),
                "popularity": mean[:k] - mean[:k].mean(),
                "leniency": own[:, 1],
                "precision": np.exp(own[:, 0]),
                "confusion": np.maximum(confusion, 1e-30).transpose(2, 0, 1),
            }


def _log_factor(change: Floats) -> Floats:
    """`log(1 + change)`, carried on along its tangent where that factor would near zero."""
    factor = np.maximum(1 + change, LEAST_FACTOR)
    return np.log(factor) + (1 + change - factor) / LEAST_FACTOR
