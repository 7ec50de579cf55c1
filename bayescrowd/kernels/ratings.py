"""The likelihood of real-valued ratings: normal around the item's value, or else a blunder.

A rating `y` has the density `sound * Normal(y | bias + gain * value, noise) + blunder`. The last
term does not depend on any parameter, so it is worked out once for each rating.
"""

import math
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Indices
from bayescrowd.kernels.simd import dot, exp_in_place, kernel

ROOT_TWO_PI = math.sqrt(2 * math.pi)
#: Densities are multiplied, to save logarithms, until the product leaves this range.
SMALL, LARGE = 1e-140, 1e140
#: An item's value is integrated over this many nodes, out to this many population scales.
NODES, REACH = 96, 30.0
MOST_CANDIDATES, RATINGS_PER_LOG = 16, 8


class Ratings(NamedTuple):
    """The data arguments of the kernels, in order.

    Attributes
    ----------
    start : shape (n_items + 1,)
        Item `i` owns the ratings `start[i]:start[i + 1]`.
    annotator, rating : shape (n_ratings,)
    blunder : shape (n_ratings,)
        The chance of a blunder, times the rating's density if it is one. Above 1e-30.
    sound : shape (1,)
        The chance of no blunder.
    """

    start: Indices
    annotator: Indices
    rating: Floats
    blunder: Floats
    sound: Floats


@kernel
def loglik_and_gradient(
    value: Floats,
    bias: Floats,
    gain: Floats,
    noise: Floats,
    start: Indices,
    annotator: Indices,
    rating: Floats,
    blunder: Floats,
    sound: Floats,
) -> tuple[float, Floats, Floats, Floats, Floats]:
    """The log likelihood, and its gradient for each of the first four arguments."""
    sharpness, height = np.empty(len(noise)), sound[0] / ROOT_TWO_PI
    for j in range(len(noise)):
        sharpness[j] = 1.0 / noise[j]
    residual, bell = np.empty(len(rating)), np.empty(len(rating))
    for i in range(len(value)):
        for n in range(start[i], start[i + 1]):
            j = annotator[n]
            residual[n] = (rating[n] - bias[j] - gain[j] * value[i]) * sharpness[j]
            # Far below any blunder's density, and short of the slow subnormal numbers.
            bell[n] = max(-0.5 * residual[n] * residual[n], -300.0)
    exp_in_place(bell)

    by_value, by_bias = np.empty(len(value)), np.zeros(len(bias))
    by_gain, by_noise = np.zeros(len(bias)), np.zeros(len(bias))
    loglik, pending = 0.0, 1.0
    for i in range(len(value)):
        total = 0.0
        for n in range(start[i], start[i + 1]):
            j = annotator[n]
            normal = height * sharpness[j] * bell[n]
            density = normal + blunder[n]
            pending *= density
            if not SMALL < pending < LARGE:
                loglik, pending = loglik + math.log(pending), 1.0
            trust = normal / density * sharpness[j]
            by_mean = trust * residual[n]
            total += by_mean * gain[j]
            by_bias[j] += by_mean
            by_gain[j] += by_mean * value[i]
            by_noise[j] += by_mean * residual[n] - trust
        by_value[i] = total
    return loglik + math.log(pending), by_value, by_bias, by_gain, by_noise


@kernel
def item_posterior(
    known: Floats,
    share: Floats,
    population: tuple[float, float, float],
    raters: tuple[Floats, Floats, Floats],
    data: Ratings,
) -> tuple[Floats, Floats, Floats]:
    """Each item's log likelihood, its mean value, and the quantile at its `share`.

    An item has its `known` value or, where that is NaN, is integrated over all values.
    `population` is the degrees of freedom, centre and scale of the values' Student's t, and
    `raters` the bias, gain and noise.
    """
    freedom, _, scale = population
    log_norm = math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)
    log_norm -= math.log(scale * math.sqrt(freedom * math.pi))
    loglik, mean, quantile = np.empty(len(known)), known.copy(), known.copy()
    for i in range(len(known)):
        low, high = np.int64(data.start[i]), np.int64(data.start[i + 1])
        if not math.isnan(known[i]):
            loglik[i] = _log_density(known[i : i + 1].copy(), low, high, raters, data)[0]
            continue
        nodes, spacing, mass, log_total = _grid(low, high, population, raters, data)
        loglik[i], mean[i] = log_norm + log_total, dot(mass, nodes)
        quantile[i] = _quantile(nodes, spacing, mass, share[i])
    return loglik, mean, quantile


@kernel
def item_moments(
    population: tuple[float, Floats, Floats],
    shares: tuple[float, float],
    raters: tuple[Floats, Floats, Floats],
    data: Ratings,
) -> Floats:
    """Each value's mean, its variance and two quantiles, shape `(4, item)`.

    It is `item_posterior` with a centre and a scale for each item.
    """
    freedom, centre, scale = population
    out = np.empty((4, len(centre)))
    for i in range(len(centre)):
        low, high = np.int64(data.start[i]), np.int64(data.start[i + 1])
        nodes, spacing, mass, _ = _grid(low, high, (freedom, centre[i], scale[i]), raters, data)
        mean, variance = dot(mass, nodes), 0.0
        for q in range(NODES):
            variance += mass[q] * (nodes[q] - mean) ** 2
        out[0, i], out[1, i] = mean, variance
        for side in range(2):
            out[2 + side, i] = _quantile(nodes, spacing, mass, shares[side])
    return out


@kernel
def _grid(
    low: int,
    high: int,
    population: tuple[float, float, float],
    raters: tuple[Floats, Floats, Floats],
    data: Ratings,
) -> tuple[Floats, Floats, Floats, float]:
    """For the ratings `low:high`: nodes, their spacing, their shares, and the integral's log.

    The integrand is narrow and may have several peaks, so the nodes crowd around the best of a
    few candidates and thin out with distance.
    """
    (_, centre, scale), (bias, gain, noise) = population, raters
    candidates = np.full(1 + min(int(high - low), MOST_CANDIDATES), centre)
    information = 1 / scale**2
    for n in range(low, high):
        j = data.annotator[n]
        information += (gain[j] / noise[j]) ** 2
        if n - low < MOST_CANDIDATES and gain[j] != 0.0:
            candidates[n - low] = (data.rating[n] - bias[j]) / gain[j]
    fit = _log_density(candidates, low, high, raters, data)
    _add_population(fit, candidates, population)
    best, width = candidates[np.argmax(fit)], 1 / math.sqrt(information)

    step = 2 * math.asinh((REACH * scale + abs(best - centre)) / width) / (NODES - 1)
    nodes, spacing = np.empty(NODES), np.empty(NODES)
    growth, ratio = math.exp(-step * (NODES - 1) / 2), math.exp(step)
    for q in range(NODES):
        nodes[q] = best + width * (growth - 1 / growth) / 2
        spacing[q] = step * width * (growth + 1 / growth) / 2
        growth *= ratio
    joint = _log_density(nodes, low, high, raters, data)
    _add_population(joint, nodes, population)
    peak = joint[np.argmax(joint)]
    for q in range(NODES):
        joint[q] -= peak
    exp_in_place(joint)
    total = dot(joint, spacing)
    for q in range(NODES):
        joint[q] *= spacing[q] / total
    return nodes, spacing, joint, peak + math.log(total)


@kernel
def _quantile(nodes: Floats, spacing: Floats, mass: Floats, share: float) -> float:
    q = 0
    while share >= mass[q] and q < NODES - 1:
        q, share = q + 1, share - mass[q]
    return float(nodes[q] + spacing[q] * (min(share / mass[q], 1.0) - 0.5))


@kernel
def _log_density(
    values: Floats, low: int, high: int, raters: tuple[Floats, Floats, Floats], data: Ratings
) -> Floats:
    """The log density of the ratings `low:high`, if their item had each of these values."""
    bias, gain, noise = raters
    total, pending, bell = np.zeros(len(values)), np.ones(len(values)), np.empty(len(values))
    for n in range(low, high):
        j = data.annotator[n]
        gap, slope = (data.rating[n] - bias[j]) / noise[j], gain[j] / noise[j]
        for q in range(len(values)):
            bell[q] = max(-0.5 * (gap - slope * values[q]) ** 2, -300.0)
        exp_in_place(bell)
        height, blunder = data.sound[0] / (ROOT_TWO_PI * noise[j]), data.blunder[n]
        for q in range(len(values)):
            pending[q] *= height * bell[q] + blunder
        if (high - 1 - n) % RATINGS_PER_LOG == 0:
            for q in range(len(values)):
                total[q], pending[q] = total[q] + math.log(pending[q]), 1.0
    return total


@kernel
def _add_population(total: Floats, values: Floats, population: tuple[float, float, float]) -> None:
    freedom, centre, scale = population
    for q in range(len(values)):
        total[q] -= (freedom + 1) / 2 * math.log(1 + ((values[q] - centre) / scale) ** 2 / freedom)
