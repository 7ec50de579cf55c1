"""Choose the correction that makes a fit's probabilities mean what they say, and apply it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from bayescrowd.calibration.correction import Correction, smoothed_votes
from bayescrowd.calibration.shared_error import SharedError, shared_error
from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.errors import counted
from bayescrowd.data.labels import Floats
from bayescrowd.posterior.predictor import Predictor


class Constants(NamedTuple):
    """What is learned from the public label sets, by `python -m benchmarks.accuracy constants`."""

    #: The overlap is this times the square of the shared error's correlation.
    overlap_gain: float = 77.0
    vote_weight: float = 0.12

    def correction(self, found: SharedError) -> Correction:
        # Less its sampling variance, so that noise alone does not correct a small data set.
        square = max(max(found.correlation, 0) ** 2 - found.standard_error**2, 0)
        return Correction(min(self.overlap_gain * square, 1.0), self.vote_weight)


#: The prior's spread around the labels' own correction: of log slope, and of logit vote weight.
GOLD_PRIOR_SD = np.array([0.7, 1.2])
GOLD_PER_BIN, MOST_BINS = 20, 10
#: So many gold items show how good the crowd is, even where they cannot tell annotators apart.
ENOUGH_GOLD = 20


@dataclass(frozen=True, eq=False)
class Calibration:
    """The correction of a fit's probabilities, and where it came from.

    Attributes
    ----------
    source : {"labels", "gold", "votes"}
    text : str
    correction : Correction
    shared_error : SharedError
    reliability : Dataset, optional
        With gold, confidence against accuracy before and after the correction.
    """

    source: str
    text: str
    correction: Correction
    shared_error: SharedError
    reliability: xr.Dataset | None = None

    def summary(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "text": self.text,
            "correction": self.correction._asdict(),
            "shared_error": self.shared_error._asdict(),
        }

    def groups(self) -> dict[str, xr.Dataset]:
        return {} if self.reliability is None else {"reliability": self.reliability}

    @classmethod
    def restore(cls, summary: dict[str, Any], groups: dict[str, xr.Dataset]) -> Self:
        """From its `summary` and its `groups`, which are taken out of those given."""
        return cls(
            summary["source"],
            summary["text"],
            Correction(**summary["correction"]),
            SharedError(**summary["shared_error"]),
            groups.pop("reliability", None),
        )


def calibrate(
    predictor: Predictor, data: Labels, items: xr.Dataset, *, identified: bool
) -> tuple[Calibration, xr.Dataset]:
    """The calibration, and `items` with it applied. Their former probabilities stay."""
    raw, known, weighed = items["probability"], data.gold != NO_GOLD, predictor.weighed(data)
    found = shared_error(predictor.main.posterior, weighed)
    correction, source, reliability = Constants().correction(found), "labels", None
    if not identified and data.n_gold < ENOUGH_GOLD:
        correction, source = Correction(0.0, 1.0), "votes"
    elif (known & (data.labels_per_item > 0)).any():
        hidden, truth = predictor.without_own_gold(data), data.gold[known]
        shares, n_labels = smoothed_votes(weighed.take_items(known))
        correction, source = _fit_to_gold(correction, hidden, shares, n_labels, truth), "gold"
        held_out = np.full(raw.shape, np.nan)
        held_out[known] = correction.of_votes(hidden, shares, n_labels)
        items = items.assign(held_out=(raw.dims, held_out))
        reliability = _reliability([hidden, held_out[known]], truth)
    text = _in_words(source, correction, data.n_gold)
    probability = (raw.dims, correction(raw.to_numpy(), weighed))
    calibration = Calibration(source, text, correction, found, reliability)
    return calibration, items.assign(uncalibrated=raw, probability=probability)


def _fit_to_gold(
    prior: Correction,
    probability: Floats,
    shares: Floats,
    n_labels: Floats,
    truth: NDArray[np.int32],
) -> Correction:
    """The most probable slope and vote weight, so that a few gold items move them only a little."""

    def correction(z: Floats) -> Correction:
        log_slope, shift = GOLD_PRIOR_SD * z
        vote_weight = expit(logit(prior.vote_weight) + shift)
        return Correction(prior.overlap, float(vote_weight), float(np.exp(log_slope)))

    def cost(z: Floats) -> float:
        calibrated = correction(z).of_votes(probability, shares, n_labels)
        return z @ z / 2 - np.log(calibrated[np.arange(len(truth)), truth] + 1e-12).sum()

    return correction(minimize(cost, np.zeros(2), bounds=[(-8, 8)] * 2).x)


def _reliability(versions: Iterable[Floats], truth: NDArray[np.int32]) -> xr.Dataset:
    """Confidence against accuracy before and after, in bins with equally many gold items."""
    n_bins = int(np.clip(len(truth) // GOLD_PER_BIN, 1, MOST_BINS))
    rows = []
    for probability in versions:
        confidence, right = probability.max(axis=1), probability.argmax(axis=1) == truth
        bins = np.array_split(np.argsort(confidence, kind="stable"), n_bins)
        rows.append([(confidence[at].mean(), right[at].mean(), len(at)) for at in bins])
    columns = zip(("confidence", "accuracy", "n_items"), np.moveaxis(np.array(rows), 2, 0))
    return xr.Dataset(
        {name: (("stage", "bin"), values) for name, values in columns},
        {"stage": np.array(["uncalibrated", "calibrated"], dtype=object)},
    )


def _in_words(source: str, correction: Correction, n_gold: int) -> str:
    if source == "votes":
        return "These labels cannot show who is accurate, so the probabilities are vote shares."
    worth = correction.slope * 5 / (1 + 4 * correction.overlap)
    effect = (
        f"Five labels of an item count as {worth:.1f} independent ones, and "
        f"{correction.vote_weight:.0%} of each probability comes from the plain votes."
    )
    if source == "gold":
        return (
            f"The correction was fitted to {counted(n_gold, 'gold item')}, each predicted without "
            f"its gold. {effect}"
        )
    return f"The correction rests on how much annotators err together in these labels. {effect}"
