"""How many labels are wrong, with an interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from bayescrowd.data import NO_GOLD
from bayescrowd.data.labels import Floats
from bayescrowd.decisions.label_draws import probability_draws
from bayescrowd.models.draws import interval_bounds
from bayescrowd.result.fit import Fit

#: The draw-to-draw spread of the error rate is measured on about this many labels and draws.
SAMPLED_LABELS, DRAWS = 30_000, 60
REPLICATES = 4000
#: How far probabilities may all be off together, as the sd of one shift in every item's log odds.
#: Independent annotators still do not vary just as a model's population does, which is the first
#: figure. The second is for a calibration without gold.
POPULATION_SD, CALIBRATION_SD = 0.12, 0.5
#: Standard errors of shared error, in the labels or on gold, that rule independence out.
CLEARLY_SHARED = 3.0


class Estimate(NamedTuple):
    """A posterior mean and its interval."""

    mean: float
    low: float
    high: float


def count_wrong(fit: Fit, choice: np.ndarray) -> Estimate:
    """The number of wrong labels if item `i` gets class `choice[i]`, or none where that is -1.

    The mean is the sum of the items' own chances. The interval covers chance in each item,
    doubt about the annotators, which moves many items at once, and doubt about the model and any
    calibration, which moves them all.
    """
    chosen = np.flatnonzero((choice >= 0) & (fit.data.gold == NO_GOLD))
    gold = (choice >= 0) & (fit.data.gold != NO_GOLD)
    certain = int((choice[gold] != fit.data.gold[gold]).sum())
    risk = np.clip(1 - fit.probabilities[chosen, choice[chosen]], 0, 1)
    if not risk.any():
        return Estimate(certain, certain, certain)
    rng = np.random.default_rng(fit.settings.seed)
    factor = _draw_factors(fit, choice, chosen, rng)
    bounds = interval_bounds(fit.settings.interval)
    low, high = _interval(risk, factor, _shift_sd(fit), bounds, rng)
    if _may_need_no_correction(fit):
        own = 1 - fit.item_summary["uncalibrated"].to_numpy()[chosen, choice[chosen]]
        low = min(low, _interval(own.clip(0, 1), factor, POPULATION_SD, bounds, rng)[0])
    return Estimate(certain + float(risk.sum()), certain + low, certain + high)


def held_out(fit: Fit) -> Floats | None:
    """Probabilities `(gold item, class)` that the fit made without each item's gold, if it did."""
    summary = fit.item_summary
    if "held_out" not in summary:
        return None
    return summary["held_out"].to_numpy()[fit.data.gold != NO_GOLD]


def _draw_factors(
    fit: Fit, choice: np.ndarray, chosen: np.ndarray, rng: np.random.Generator
) -> Floats:
    """The expected number of wrong labels given each of some draws, over its mean."""
    n_labels = max(1, int(fit.data.labels_per_item[chosen].sum()))
    size = np.clip(len(chosen) * SAMPLED_LABELS // n_labels, 1, len(chosen))
    keep = np.zeros(fit.data.n_items, bool)
    keep[rng.choice(chosen, size, replace=False)] = True
    at = np.arange(size), choice[keep]
    totals = np.array([(1 - p[at]).sum() for p in probability_draws(fit, keep, DRAWS)])
    return np.maximum(totals, 0) / totals.mean() if totals.mean() > 1e-9 else np.ones(1)


def _interval(
    risk: Floats, factor: Floats, sd: float, bounds: tuple[float, float], rng: np.random.Generator
) -> tuple[int, int]:
    # Items of like risk are counted together, so a million cost no more than a hundred.
    group = np.round(2 * logit(risk.clip(1e-9, 1 - 1e-9)) + 50).astype(np.intp)
    sizes = np.bincount(group)
    rates, sizes = np.bincount(group, risk)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    shift = rng.normal(0, sd, (REPLICATES, 1))
    rates = expit(logit(rates.clip(1e-12, 1 - 1e-12)) + shift) * rng.choice(factor, shift.shape)
    counts = rng.binomial(sizes, rates.clip(0, 1)).sum(axis=1)
    low, high = np.quantile(counts, bounds, method="inverted_cdf")
    return int(low), int(high)


def _may_need_no_correction(fit: Fit) -> bool:
    """Whether, for all that the labels and gold show, annotators may err independently.

    A calibration allows for shared errors that leave no trace. A crowd that has none would fall
    far below an interval that is centred on that allowance.
    """
    if fit.calibration is None:
        return False
    shared, reliability = fit.calibration.shared_error, fit.calibration.reliability
    if shared.correlation > CLEARLY_SHARED * shared.standard_error:
        return False
    if reliability is None:
        return True
    bins = reliability.sel(stage="uncalibrated")
    expected, wrong = (float(bins["n_items"] @ (1 - bins[v])) for v in ("confidence", "accuracy"))
    return wrong <= expected + CLEARLY_SHARED * np.sqrt(expected + 0.25)


def _shift_sd(fit: Fit) -> float:
    if fit.calibration is None:
        return POPULATION_SD
    precision = CALIBRATION_SD**-2
    if (hidden := held_out(fit)) is not None:
        top = hidden.max(axis=1)
        precision += np.nansum(top * (1 - top))
    return float(np.hypot(precision**-0.5, POPULATION_SD))
