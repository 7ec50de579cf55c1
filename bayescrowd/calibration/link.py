"""The second stage: a small Bayesian model from what the crowd agrees on to the truth.

::

    logit[i, c] = offset[i, c] + (a + a[c]) log q[i, c] + b log p[i, c] + v log votes[i, c]
                  + d[c] + sum_k q[i, k] M[k, c] + sum_j u[j] (j said c) / sqrt(n[i])

`p` is the first stage and `q` the consensus's anchor. The logs are centred over classes. Every
coefficient is normal around 0, and one scale multiplies all their priors. At scale 0 the first
stage is simply right, and the offset is log p. At the others it is a multiple of log q. A
classifier's log likelihood is taken out of `p`, and added to the offset.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, hstack
from scipy.special import softmax

from bayescrowd.calibration.consensus import Consensus
from bayescrowd.calibration.evidence import Evidence
from bayescrowd.calibration.laplace import Gaussian, Regression, approximate
from bayescrowd.data import NO_GOLD
from bayescrowd.data.labels import Floats

Singles = NDArray[np.float32]

#: The rare large scales let gold overrule the crowd. The weights are for those above 0.
SCALES, SCALE_WEIGHTS = np.array([0.0, 0.5, 1.0, 2.0, 4.0]), np.array([0.4, 0.4, 0.16, 0.04])
#: Prior sds at scale 1: of slopes on log probabilities, which span about five nats, of class
#: offsets and mix-ups, and of annotators' weights.
ANCHOR_SD, EVIDENCE_SD, CLASS_SD, ANNOTATOR_SD = 0.15, 0.2, 0.3, 0.6
#: Noise of variance v flattens log odds by sqrt(1 + pi v / 8), and v is near 1 at scale 1. The
#: offset is steepened by as much, so that the prior's width does not move its mean.
STEEPEN = np.pi / 8
#: Features are logs of a probability plus this, so that no item has unbounded leverage.
FEATURE_FLOOR = 0.01
#: A class under this probability takes no part in an item's mix-ups, which keeps the design sparse.
LEAST_SHARE = 0.05
#: Up to so many classes, the mix-ups are quicker as a dense product.
MOST_DENSE_CLASSES = 16
#: Gold is weighted within bands of confidence.
GOLD_PER_BAND, MOST_BANDS = 25, 10
#: The link learns from about this many gold items × classes, but from no fewer items than this.
MOST_GOLD_CELLS, LEAST_GOLD = 40_000, 200


class Coefficients(NamedTuple):
    """Some draws of the link: each one's scale, and its coefficients `(coefficient, draw)`."""

    consensus: Consensus
    scale: Floats
    shared: Singles
    personal: Singles

    def take(self, draws: NDArray[np.intp] | slice) -> "Coefficients":
        shared, personal = (np.ascontiguousarray(part[:, draws]) for part in self[2:])
        return Coefficients(self.consensus, self.scale[draws], shared, personal)

    def thinned(self, about: int) -> "Coefficients":
        """Evenly spaced mirrored pairs."""
        pairs = len(self.scale) // 2
        kept = np.unique(((np.arange(about // 2) + 0.5) * pairs / (about // 2)).astype(int))
        return self.take((2 * kept[:, None] + [0, 1]).ravel())

    def probabilities(self, evidence: Evidence) -> Singles:
        """Of each item's classes `(item, class, draw)`, whatever its gold."""
        data, n_columns = evidence.data, len(self.personal)
        where = data.label.astype(np.int64) * data.n_items + data.item
        cells = _worth(evidence).astype(np.float32), (where, evidence.column[data.annotator])
        pull = coo_array(cells, (evidence.probability.size, n_columns)).tocsr() @ self.personal
        pull = pull.reshape(data.n_classes, data.n_items, -1)
        if evidence.classifier is not None:
            pull += evidence.classifier.T[..., None]
        return self.given_pull(evidence.probability, evidence.votes, pull)

    def given_pull(self, probability: Floats, votes: Floats, pull: Singles) -> Singles:
        """The same, given the annotators' and classifier's terms `(class, item, draw)`.

        This is `_design` times the coefficients, one class at a time.
        """
        p, k = np.asfortranarray(probability), probability.shape[1]
        logs, q = _features(self.consensus, p, np.asfortranarray(votes))
        a, by_class, b, v, d, mix_ups = np.split(self.shared, np.cumsum([1, k, 1, 1, k]))
        mix_ups = mix_ups.reshape(k, k, -1)
        # Each draw picks its own scale's offset out of further columns.
        picks = (SCALES[:, None] == self.scale).astype(np.float32)
        columns = [*logs, np.ones(p.shape), *_offsets(self.consensus, p, q)]
        slopes = np.stack(np.broadcast_arrays(a + by_class, b, v, d, *picks), axis=1)
        likely = np.where(q > LEAST_SHARE, q, 0).astype(np.float32)
        if k <= MOST_DENSE_CLASSES:
            columns += [np.broadcast_to(share[:, None], p.shape) for share in likely.T]
            slopes = np.concatenate([slopes, mix_ups.transpose(1, 0, 2)], axis=1)
        else:
            mixed = csr_array(likely) @ mix_ups.reshape(k, -1)
            pull += mixed.reshape(len(p), k, -1).transpose(1, 0, 2)
        features = np.stack([column.T for column in columns], axis=1, dtype=np.float32)
        pull += features.transpose(0, 2, 1) @ slopes
        pull -= pull.max(axis=0)
        odds = np.exp(pull, out=pull)
        odds /= odds.sum(axis=0)
        return odds.transpose(1, 0, 2)


@dataclass(frozen=True, eq=False)
class Link:
    """The posterior of the link, in units of the prior sds.

    Attributes
    ----------
    weights : shape (scale,)
    columns : array
        The coefficients that met some gold. The others keep their prior.
    components : tuple of Gaussian
        The posterior of those coefficients at each scale. It is empty without gold.
    """

    consensus: Consensus
    weights: Floats
    columns: NDArray[np.intp]
    components: tuple[Gaussian, ...]

    def draws(self, n_annotators: int, n_draws: int, seed: int) -> Coefficients:
        """Mirrored pairs, shared among the scales by weight, so that chance moves no label.

        Annotators come last and each pair has its own stream, so new ones change nothing else.
        """
        pairs = n_draws // 2
        which = np.cumsum(self.weights)[:-1].searchsorted((np.arange(pairs) + 0.5) / pairs)
        parts = []
        for at in np.unique(which):
            size = _n_shared(self.consensus) + n_annotators
            streams = (
                np.random.default_rng([seed, 1, n]) for n in np.flatnonzero(which == at).tolist()
            )
            z = np.stack([rng.standard_normal(size, np.float32) for rng in streams], axis=1)
            if self.components:
                z[self.columns] = self.components[at].noise(z[self.columns])
            parts.append(self._around_mean(at, np.stack([z, -z], axis=2).reshape(size, -1)))
        return self._coefficients(SCALES[which.repeat(2)], parts)

    def means(self, n_annotators: int) -> Coefficients:
        """One draw for each scale, at its mean. They count by `weights`."""
        shape = _n_shared(self.consensus) + n_annotators, 1
        parts = [self._around_mean(at, np.zeros(shape, np.float32)) for at in range(len(SCALES))]
        return self._coefficients(SCALES, parts)

    def _around_mean(self, at: int, z: Singles) -> Singles:
        if self.components:
            z[self.columns] += self.components[at].mean[:, None]
        z *= prior_sd(self.consensus, SCALES[at], len(z) - _n_shared(self.consensus))[:, None]
        return z

    def _coefficients(self, scale: Floats, parts: list[Singles]) -> Coefficients:
        shared, personal = np.split(np.hstack(parts), [_n_shared(self.consensus)])
        return Coefficients(self.consensus, scale, shared, personal)


def prior_link(consensus: Consensus) -> Link:
    weights = np.append(consensus.sound, (1 - consensus.sound) * SCALE_WEIGHTS)
    return Link(consensus, weights, np.zeros(0, np.intp), ())


def fit_link(consensus: Consensus, evidence: Evidence, seed: int) -> Link:
    """The posterior given the gold of `evidence`."""
    prior, data = prior_link(consensus), evidence.data
    if not data.n_gold:
        return prior
    rng, keep = np.random.default_rng([seed, 0]), np.zeros(data.n_items, bool)
    most = max(MOST_GOLD_CELLS // data.n_classes, LEAST_GOLD)
    keep[rng.permutation(np.flatnonzero(data.gold != NO_GOLD))[:most]] = True
    columns, problems = regressions(consensus, evidence.take_items(keep))
    components, log_evidence = zip(*(approximate(problem, rng) for problem in problems))
    return Link(
        consensus, softmax(np.log(prior.weights + 1e-300) + log_evidence), columns, components
    )


def regressions(consensus: Consensus, gold: Evidence) -> tuple[NDArray[np.intp], list[Regression]]:
    """The coefficients that these gold items bear on, and their regression at each scale."""
    design, anchor = _design(consensus, gold.probability, gold.votes)
    design = hstack([design, gold.said(_worth(gold), len(gold.voice))], format="csr")
    columns, worth = np.unique(design.indices), _gold_worth(gold.data.inclusion, anchor.max(axis=1))
    design, problems = design[:, columns], []
    for scale, offset in zip(SCALES, _offsets(consensus, gold.probability, anchor)):
        scaled = design.multiply(prior_sd(consensus, scale, len(gold.voice))[columns]).tocsr()
        offset = offset if gold.classifier is None else offset + gold.classifier
        problems.append(Regression(scaled, offset[None], gold.data.gold, worth))
    return columns.astype(np.intp), problems


def prior_sd(consensus: Consensus, scale: float, n_annotators: int) -> Floats:
    """Of `a`, `a[c]`, `b`, `v`, `d[c]`, `M[k, c]` and `u[j]`, in that order."""
    k = len(consensus.slips)
    sizes = k + 1, 2, k + k * k, n_annotators
    sd = scale * np.repeat([ANCHOR_SD, EVIDENCE_SD, CLASS_SD, ANNOTATOR_SD], sizes)
    sd[k + 3 : 2 * k + 3] = np.hypot(sd[k + 3 : 2 * k + 3], consensus.class_sd)
    return sd


def _n_shared(consensus: Consensus) -> int:
    return len(consensus.slips) * (len(consensus.slips) + 2) + 3


def _features(consensus: Consensus, p: Floats, votes: Floats) -> tuple[list[Floats], Floats]:
    """The centred logs `(item, class)` of the anchor, `p` and the votes, and the anchor itself."""
    q = np.asfortranarray(consensus.anchor(p, votes))
    logs = map(np.log, [q + FEATURE_FLOOR, p + FEATURE_FLOOR, votes + 1 / p.shape[1]])
    return [log - log.mean(axis=1, keepdims=True) for log in logs], q


def _design(consensus: Consensus, p: Floats, votes: Floats) -> tuple[csr_array, Floats]:
    """The design `(item × class, coefficient)` of all but the annotators, and the anchor."""
    (n_items, k), ((of_q, of_p, of_votes), q) = p.shape, _features(consensus, p, votes)
    c = np.arange(k)
    values = np.stack([of_q, of_q, of_p, of_votes, np.ones(p.shape)], axis=2)
    columns = np.stack(np.broadcast_arrays(0, 1 + c, k + 1, k + 2, k + 3 + c), axis=1)
    shape = p.size, _n_shared(consensus)
    starts = np.arange(p.size + 1) * values.shape[2]
    slopes = csr_array((values.ravel(), np.tile(columns.ravel(), n_items), starts), shape)
    item, likely = np.nonzero(q > LEAST_SHARE)
    where = (item[:, None] * k + c).ravel(), (2 * k + 3 + likely[:, None] * k + c).ravel()
    return slopes + csr_array((q[item, likely].repeat(k), where), shape), q


def _worth(evidence: Evidence) -> Floats:
    """What each label's annotator's coefficient is multiplied by."""
    n_votes = np.maximum(evidence.votes.sum(axis=1), 1e-9)
    return evidence.worth / np.sqrt(n_votes)[evidence.data.item]


def _offsets(consensus: Consensus, p: Floats, q: Floats) -> list[Floats]:
    """For each scale, shape `(item, class)`."""
    log_q, steepness = np.log(q + 1e-9), np.sqrt(1 + STEEPEN * SCALES[1:] ** 2)
    # A log-normal factor of mean 1, so that doubt about a rare class's share does not raise it.
    shift = consensus.class_sd**2 / 2
    return [np.log(p + 1e-9) - shift, *(times * log_q - shift for times in steepness)]


def _gold_worth(inclusion: Floats | None, confidence: Floats) -> Floats:
    """Inverse chances, over their mean among items of like confidence.

    The link conditions on the crowd's evidence, so picking by that evidence cannot bias it, and
    weighting for it would only add noise. What is left is picking by something else. The weights
    sum to their effective number, so that intervals widen to match.
    """
    worth = np.ones(len(confidence))
    if inclusion is None or not len(given := np.flatnonzero(~np.isnan(inclusion))):
        return worth
    ranked = given[np.argsort(confidence[given], kind="stable")]
    for band in np.array_split(ranked, np.clip(len(given) // GOLD_PER_BAND, 1, MOST_BANDS)):
        worth[band] = 1 / inclusion[band] / (1 / inclusion[band]).mean()
    worth[given] *= len(given) / (worth[given] ** 2).sum()
    return worth
