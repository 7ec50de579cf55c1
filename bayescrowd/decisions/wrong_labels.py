"""How many labels are wrong, with an interval."""

import hashlib
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from bayescrowd.calibration.census import by_draw
from bayescrowd.data import NO_GOLD
from bayescrowd.data.labels import Floats
from bayescrowd.decisions.label_draws import probability_draws
from bayescrowd.decisions.remembered import remembered
from bayescrowd.models.draws import interval_bounds
from bayescrowd.result.fit import Fit

#: The draw-to-draw spread of the error rate is measured on about this many labels and draws.
SAMPLED_LABELS, DRAWS = 30_000, 60
REPLICATES = 4000
#: How far probabilities may all be off together, as the sd of one shift in every item's log odds.
#: It is for a model's own probabilities: independent annotators still do not vary just as its
#: population does.
POPULATION_SD = 0.12
#: A calibrated fit's draws are followed on about this many items × classes × draws.
SAMPLED_CELLS = 2_000_000


class Estimate(NamedTuple):
    """A posterior mean and its interval."""

    mean: float
    low: float
    high: float


def count_wrong(fit: Fit, choice: np.ndarray) -> Estimate:
    """The number of wrong labels if item `i` gets class `choice[i]`, or none where that is -1.

    The mean is the sum of the items' own chances. The interval covers chance in each item, and
    whatever moves many items at once: doubt about the annotators, the model and the calibration.
    """
    question = "wrong", hashlib.sha256(choice.astype(np.int32)).digest()
    return remembered(fit, question, lambda: _count_wrong(fit, choice))


def _count_wrong(fit: Fit, choice: np.ndarray) -> Estimate:
    chosen = np.flatnonzero((choice >= 0) & (fit.data.gold == NO_GOLD))
    gold = (choice >= 0) & (fit.data.gold != NO_GOLD)
    certain = int((choice[gold] != fit.data.gold[gold]).sum())
    risk = np.clip(1 - fit.probabilities[chosen, choice[chosen]], 0, 1)
    if not risk.any():
        return Estimate(certain, certain, certain)
    rng = np.random.default_rng(fit.settings.seed)
    bounds = interval_bounds(fit.settings.interval)
    if fit.calibration:
        low, high = _from_link(fit, choice, chosen, risk.sum(), bounds, rng)
    else:
        factor, tempering = _draw_factors(fit, choice, chosen, rng), fit.tempering
        sd = np.hypot(tempering.shift_sd(held_out(fit)) if tempering else 0, POPULATION_SD)
        low, high = _interval(risk, factor, sd, bounds, rng)
        # A crowd with no shared errors would fall far below an interval that allows for them.
        if tempering and tempering.may_be_needless:
            own = 1 - fit.item_summary["uncalibrated"].to_numpy()[chosen, choice[chosen]]
            low = min(low, _interval(own.clip(0, 1), factor, POPULATION_SD, bounds, rng)[0])
    return Estimate(certain + float(risk.sum()), certain + low, certain + high)


def held_out(fit: Fit) -> Floats | None:
    """Probabilities `(gold item, class)` that the fit made without each item's gold, if it did."""
    summary = fit.item_summary
    if "held_out" not in summary:
        return None
    return summary["held_out"].to_numpy()[fit.data.gold != NO_GOLD]


def _from_link(
    fit: Fit,
    choice: np.ndarray,
    chosen: np.ndarray,
    mean: float,
    bounds: tuple[float, float],
    rng: np.random.Generator,
) -> tuple[int, int]:
    """In each draw of the link the count is a sum of chances, for which a binomial stands."""
    assert fit.calibration is not None
    most = max(500, SAMPLED_CELLS // (fit.data.n_classes * fit.calibration.n_draws))
    keep = np.zeros(fit.data.n_items, bool)
    keep[rng.permutation(chosen)[:most]] = True
    picks, sums = iter(choice[keep].tolist()), np.zeros((2, fit.calibration.n_draws))
    for _, chance in by_draw(*fit.second_stage(keep)):
        risk = (1 - chance[np.arange(len(chance)), list(islice(picks, len(chance)))]).clip(1e-9)
        sums += risk.sum(axis=0), (risk**2).sum(axis=0)
    expected = np.minimum(sums[0] * mean / sums[0].mean(), len(chosen))
    trials = np.ceil(expected * sums[0] / sums[1]).clip(1, len(chosen)).astype(int)
    counts = rng.binomial(trials, expected / trials, (REPLICATES // len(trials), len(trials)))
    low, high = np.quantile(counts, bounds, method="inverted_cdf")
    return int(low), int(high)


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
