"""Rank-normalised split R-hat and bulk ESS (Vehtari et al., 2021) of many parameters at once.

The figures are ArviZ's. It takes one parameter at a time, and longer to import than a fit takes.
Draws have the shape `(parameter, chain, draw)`.
"""

import numpy as np
from scipy.special import ndtri

from bayescrowd.data.labels import Floats

FEWEST_DRAWS = 4


def r_hat(draws: Floats) -> Floats:
    """The worse of the bulk's and the tails' R-hat."""
    if draws.shape[2] < FEWEST_DRAWS:
        return np.full(len(draws), np.nan)
    halves = _split(draws)
    folded = np.abs(halves - np.median(halves, axis=(1, 2), keepdims=True))
    return np.fmax(_plain_r_hat(_normal_scores(halves)), _plain_r_hat(_normal_scores(folded)))


def bulk_ess(draws: Floats) -> Floats:
    if draws.shape[2] < FEWEST_DRAWS:
        return np.full(len(draws), np.nan)
    scores = _normal_scores(_split(draws))
    size, rho = scores[0].size, _autocorrelation(scores)
    # Geyer's sequence: sums of neighbouring lags, made to fall, until one is no longer positive.
    n_pairs = max(1, (rho.shape[1] - 1) // 2)
    even = rho[:, : 2 * n_pairs : 2]
    pairs = even + rho[:, 1 : 2 * n_pairs : 2]
    kept = np.logical_and.accumulate(pairs > 0, axis=1)
    kept[:, -1] = False
    at = np.arange(len(rho)), kept.sum(axis=1)
    last = np.where(pairs[at] >= 0, even[at], np.maximum(even[at], 0))
    time = 2 * (np.minimum.accumulate(pairs, axis=1) * kept).sum(axis=1) - 1 + last
    return np.where(np.ptp(scores, axis=(1, 2)), size / np.maximum(time, 1 / np.log10(size)), size)


def _split(draws: Floats) -> Floats:
    half = draws.shape[2] // 2
    return np.concatenate([draws[..., :half], draws[..., -half:]], axis=1)


def _normal_scores(draws: Floats) -> Floats:
    """Each draw as the normal quantile of its rank. Equal draws share their mean rank."""
    rows = draws.reshape(len(draws), -1)
    size = rows.shape[1]
    order = rows.argsort(axis=1) + size * np.arange(len(rows))[:, None]
    ordered, is_new = rows.take(order), np.ones(rows.shape, bool)
    is_new[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(is_new)
    lengths = np.diff(starts, append=rows.size)
    by_half_rank = ndtri((np.arange(2 * size) / 2 + 5 / 8) / (size + 1 / 4))
    scores = np.empty(rows.size)
    scores[order.ravel()] = by_half_rank[2 * (starts % size) + lengths - 1].repeat(lengths)
    return scores.reshape(draws.shape)


def _plain_r_hat(draws: Floats) -> Floats:
    between, within = draws.mean(axis=2).var(axis=1, ddof=1), draws.var(axis=2, ddof=1).mean(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.sqrt(between / within + 1 - 1 / draws.shape[2])


def _autocorrelation(draws: Floats) -> Floats:
    """Over all chains, shape `(parameter, lag)`."""
    n, means = draws.shape[2], draws.mean(axis=2, keepdims=True)
    spectrum = np.fft.rfft(draws - means, 2 * n)
    covariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1))[:, :n] / n
    variance = covariance[:, :1]
    with np.errstate(divide="ignore", invalid="ignore"):
        rho = 1 - (variance * n / (n - 1) - covariance) / (variance + means.var(axis=1, ddof=1))
    rho[:, 0] = 1
    return rho
