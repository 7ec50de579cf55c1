"""Choose the correction that makes a fit's probabilities mean what they say, and apply it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from bayescrowd.calibration.correction import Correction, smoothed_votes
from bayescrowd.calibration.shared_error import SharedError, shared_error
from bayescrowd.data import NO_GOLD, DataError
from bayescrowd.data.errors import counted
from bayescrowd.data.labels import Floats
from bayescrowd.diagnostics.design import is_identified
from bayescrowd.models.base import Estimator, Model
from bayescrowd.posterior.predictor import without_own_gold
from bayescrowd.result.fit import Fit, extended, with_details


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


def check_can_calibrate(estimator: Estimator) -> None:
    if not isinstance(estimator, Model) or estimator.numeric:
        raise DataError(
            f"--calibrate corrects a posterior over classes, which {estimator.name} does not have. "
            "Leave it out, or choose a Bayesian model of classes."
        )


def calibrate(fit: Fit) -> Fit:
    """`fit` with calibrated item probabilities. The former ones stay, as `uncalibrated`."""
    check_can_calibrate(fit.model)
    data, items = fit.data, fit.idata["item_summary"].to_dataset()
    raw, known = fit.probabilities, data.gold != NO_GOLD
    found = shared_error(fit)
    correction, source, groups = Constants().correction(found), "labels", {}
    if not is_identified(data):
        correction, source = Correction(0.0, 1.0), "votes"
    elif (known & (data.labels_per_item > 0)).any():
        hidden, (shares, n_labels) = without_own_gold(fit), smoothed_votes(data.take_items(known))
        truth = data.gold[known]
        correction, source = _fit_to_gold(correction, hidden, shares, n_labels, truth), "gold"
        held_out = np.full(raw.shape, np.nan)
        held_out[known] = correction.of_votes(hidden, shares, n_labels)
        items["held_out"] = (("item", "truth"), held_out)
        groups["reliability"] = _reliability([hidden, held_out[known]], truth)

    probability = correction(raw, data)
    columns = fit.model.item_columns(probability, data)
    items = items.assign({name: ("item", values) for name, values in columns.items()})
    items = items.assign(uncalibrated=items["probability"])
    items["probability"] = (("item", "truth"), probability)
    return with_details(
        extended(fit, item_summary=items, **groups),
        calibration={
            "source": source,
            "text": _in_words(source, correction, int(known.sum())),
            "correction": correction._asdict(),
            "shared_error": found._asdict(),
        },
    )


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
