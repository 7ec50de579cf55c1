"""How far a crowd's consensus can be taken for the truth, from its labels alone."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, softmax

from bayescrowd.calibration.evidence import Evidence
from bayescrowd.calibration.shared_error import SharedError
from bayescrowd.data.labels import Floats


class Constants(NamedTuple):
    """What is chosen on the public label sets, with `python -m benchmarks.calibration`."""

    #: The shared-error correlation at which an item's labels are worth one, and only votes count.
    saturation: float = 0.115
    #: How fast the votes gain weight when a model with shared error overrules them.
    overruling: float = 4.0
    #: The share of items that mislead the whole crowd, times the labels on a typical item. The
    #: fewer the labels, the more shared error passes for the true class, unseen by the correlation.
    slip: float = 0.25


CONSTANTS = Constants()
#: Log odds grow only logarithmically past this many nats: they then rest on independence alone.
MOST_NATS = 32.0
#: Labels that never differ come from flawless annotators, or are copies of one label. Each
#: annotator multiplies the chance of the former by this.
FLAWLESS = 0.95
#: Prior odds that the first stage is simply right, and the mean correlation where it is not.
SOUND_ODDS, USUAL_CORRELATION = 0.12, 0.05


class Consensus(NamedTuple):
    """All that the link takes from the data set as a whole.

    Attributes
    ----------
    overlap : float
        0 where each of an item's labels is fresh evidence. At 1 they are together worth one.
    vote_weight : float
        The share of the plain votes in the crowd's reading.
    slips : shape (crowd's class, true class)
        Where the truth lies, given that the whole crowd is sometimes misled.
    sound : float
        The chance, before any gold, that the first stage is simply right.
    class_sd : shape (class,)
        The first stage's own doubt about each class's share, as the sd of a shift in its logit.
    unanimous : bool
        Whether items have several labels, and these never differ.
    per_item, prevalence
        The votes on a typical item, and each class's share of items.
    """

    overlap: float
    vote_weight: float
    slips: Floats
    sound: float
    class_sd: Floats
    unanimous: bool
    per_item: float
    prevalence: Floats

    def reading(self, probability: Floats, votes: Floats) -> Floats:
        """What the crowd holds: the first stage tempered, then mixed with the votes."""
        n = votes.sum(axis=1, keepdims=True)
        behind = np.log(probability.max(axis=1, keepdims=True) / (probability + 1e-30))
        nats = MOST_NATS * np.log1p(behind / MOST_NATS)
        tempered = softmax(-nats / (1 + self.overlap * np.maximum(n - 1, 0)), axis=1)
        # The slips allow for typical items. One with under half their votes gets up to one more,
        # spread over the classes, or a single label would pass for a unanimous crowd.
        more = np.maximum(1 - 2 * n / self.per_item, 0)
        shares = (votes + more * self.prevalence) / np.maximum(n + more, 1e-9)
        shares = np.where(n > 1e-9, shares, tempered)
        return (1 - self.vote_weight) * tempered + self.vote_weight * shares

    def anchor(self, probability: Floats, votes: Floats) -> Floats:
        """The reading, with the chance that the whole crowd is misled."""
        return self.reading(probability, votes) @ self.slips


def weigh_consensus(
    evidence: Evidence, shared: SharedError, share_sd: Floats, constants: Constants
) -> Consensus:
    """`share_sd` is the sd, over first-stage draws, of each class's mean item probability."""
    labelled = evidence.votes.any(axis=1)
    p, votes = evidence.probability[labelled], evidence.votes[labelled]
    shares = votes / votes.sum(axis=1, keepdims=True)
    n_disputed, per_item = int((shares.max(axis=1) < 1).sum()), max(votes.sum() / len(p), 1.0)
    # Errors that never happen have no correlation to measure.
    error = np.hypot(shared.standard_error, 0.1 / n_disputed) if n_disputed else 1.0
    # Less its sampling variance, so that noise alone does not correct a small data set.
    r = np.sqrt(max(max(shared.correlation, 0) ** 2 - error**2, 0))
    overruled = (shares.max(axis=1) - shares[np.arange(len(p)), p.argmax(axis=1)]).mean()
    overlap = float(r / constants.saturation) ** 2
    vote_weight = min(overlap + constants.overruling * r * (per_item - 1) * overruled, 1.0)

    prevalence = (1 - vote_weight) * p.mean(axis=0) + vote_weight * shares.mean(axis=0) + 1e-12
    slips = _slips(shares, prevalence, constants.slip / (per_item if n_disputed else 1.0))
    sound = _chance_of_none(shared.correlation, error)
    if unanimous := not n_disputed and per_item > 1:
        sound = max(sound, FLAWLESS ** len(evidence.voice), SOUND_ODDS)
    # Of two classes, each carries half of the variance of the one shift that there is.
    slope = np.maximum((p * (1 - p)).mean(axis=0), 1e-3) * np.sqrt(2 if p.shape[1] == 2 else 1)
    class_sd = np.minimum(share_sd / slope, 1)
    return Consensus(
        overlap, float(vote_weight), slips, sound, class_sd, bool(unanimous), per_item, prevalence
    )


def of_votes_alone(n_classes: int) -> Consensus:
    """For labels that cannot show who is accurate, whose evidence is the smoothed votes."""
    even = np.full(n_classes, 1 / n_classes)
    return Consensus(0.0, 0.0, np.eye(n_classes), 0.0, np.zeros(n_classes), False, 1.0, even)


def _slips(shares: Floats, prevalence: Floats, rate: float) -> Floats:
    """Slips go to the classes that share items' votes.

    The harmonic mean makes the flow between two classes equal both ways, so that no class gains
    and a rare one stays rare.
    """
    together = shares.T @ shares + 0.01
    np.fill_diagonal(together, 0)
    flow = prevalence[:, None] * together / together.sum(axis=1, keepdims=True)
    slips = 2 * flow * flow.T / (flow + flow.T + 1e-300) / prevalence[:, None]
    slips *= rate
    np.fill_diagonal(slips, 1 - slips.sum(axis=1))
    return slips


def _chance_of_none(correlation: float, error: float) -> float:
    """The posterior chance of no correlation, against an exponentially distributed one."""
    z = correlation / error - error / USUAL_CORRELATION
    log_factor = np.log(np.sqrt(2 * np.pi) * error / USUAL_CORRELATION) + log_ndtr(z) + z * z / 2
    return float(expit(np.log(SOUND_ODDS) - log_factor))
