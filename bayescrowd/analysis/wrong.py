"""How many labels are wrong, with an interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from bayescrowd.analysis.joint import probability_draws
from bayescrowd.data import NO_GOLD
from bayescrowd.data.labels import Floats
from bayescrowd.models.draws import interval_bounds
from bayescrowd.result.fit import Fit

#: The draw-to-draw spread of the error rate is measured on about this many labels and draws.
SAMPLED_LABELS, DRAWS = 30_000, 60
REPLICATES = 4000
#: How far probabilities may all be off together, as the sd of one shift in every item's log odds.
#: Independent annotators still do not vary just as a model's population does, which is the first
#: figure. The second is for a calibration without gold.
POPULATION_SD, CALIBRATION_SD = 0.12, 0.5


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

    share = min(1.0, SAMPLED_LABELS / max(1, fit.data.labels_per_item[chosen].sum()))
    sampled = np.sort(rng.choice(chosen, max(1, round(share * len(chosen))), replace=False))
    keep = np.zeros(fit.data.n_items, bool)
    keep[sampled] = True
    rows = np.arange(len(sampled))
    draws = probability_draws(fit, keep, DRAWS)
    totals = np.array([(1 - p[rows, choice[sampled]]).sum() for p in draws])
    factor = np.maximum(totals, 0) / totals.mean() if totals.mean() > 1e-9 else np.ones(1)

    # Items of like risk are counted together, so a million cost no more than a hundred.
    odds = logit(risk.clip(1e-9, 1 - 1e-9))
    _, group, sizes = np.unique(np.round(2 * odds), return_inverse=True, return_counts=True)
    rates = np.bincount(group, risk) / sizes
    shift = rng.normal(0, _shift_sd(fit), (REPLICATES, 1))
    rates = expit(logit(rates.clip(1e-12, 1 - 1e-12)) + shift) * rng.choice(factor, shift.shape)
    counts = rng.binomial(sizes, rates.clip(0, 1)).sum(axis=1)
    low, high = np.quantile(counts, interval_bounds(fit.settings.interval), method="inverted_cdf")
    return Estimate(certain + float(risk.sum()), certain + int(low), certain + int(high))


def held_out(fit: Fit) -> Floats | None:
    """Probabilities `(gold item, class)` that the fit made without each item's gold, if it did."""
    summary = fit.idata["item_summary"]
    if "held_out" not in summary:
        return None
    return summary["held_out"].to_numpy()[fit.data.gold != NO_GOLD]


def _shift_sd(fit: Fit) -> float:
    if "calibration" not in fit.details:
        return POPULATION_SD
    precision = CALIBRATION_SD**-2
    if (hidden := held_out(fit)) is not None:
        top = hidden.max(axis=1)
        precision += np.nansum(top * (1 - top))
    return float(np.hypot(precision**-0.5, POPULATION_SD))
