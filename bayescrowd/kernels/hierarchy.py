"""Annotators' logits from non-centred effects, and the gradient back to those effects.

Adding a constant to a row of logits changes no probability, so effects over labels sum to zero.
They are given as K - 1 coordinates in the orthonormal Helmert basis.
"""

import math

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.simd import dot, kernel


@kernel
def zero_sum(coordinates: Floats) -> Floats:
    """`basis.T @ coordinates`: from `(contrast, n)` to `(label, n)`, in linear time."""
    n_contrasts, size = coordinates.shape
    out = np.zeros((n_contrasts + 1, size))
    # Row 0 carries the sum of the contrasts above the current one.
    for m in range(n_contrasts, 0, -1):
        norm = 1.0 / math.sqrt(m * (m + 1.0))
        for n in range(size):
            out[m, n] = out[0, n] - m * norm * coordinates[m - 1, n]
        for n in range(size):
            out[0, n] += norm * coordinates[m - 1, n]
    return out


@kernel
def contrasts(values: Floats) -> Floats:
    """`basis @ values`: from `(label, n)` to `(contrast, n)`. The adjoint of `zero_sum`."""
    n_classes, size = values.shape
    out = np.empty((n_classes - 1, size))
    below = np.zeros(size)
    for m in range(1, n_classes):
        norm = 1.0 / math.sqrt(m * (m + 1.0))
        for n in range(size):
            below[n] += values[m - 1, n]
        for n in range(size):
            out[m - 1, n] = norm * (below[n] - m * values[m, n])
    return out


@kernel
def annotator_logits(
    population: Floats, scales: Floats, ability: Floats, bias: Floats, residual: Floats
) -> Floats:
    """Logits `(truth, label, annotator)`.

    Parameters
    ----------
    population : shape (truth, label)
    scales : shape (3,)
        Of the three effects that follow.
    ability : shape (annotator,)
    bias : shape (contrast, annotator)
    residual : shape (truth, contrast, annotator)
    """
    n_classes, n_annotators = len(population), len(ability)
    ability_scale, bias_scale, residual_scale = scales[0], scales[1], scales[2]
    logit = np.empty((n_classes, n_classes, n_annotators))
    effect = np.empty(bias.shape)
    for c in range(n_classes):
        for m in range(n_classes - 1):
            for j in range(n_annotators):
                effect[m, j] = bias_scale * bias[m, j] + residual_scale * residual[c, m, j]
        spread = zero_sum(effect)
        for k in range(n_classes):
            centre = population[c, k]
            for j in range(n_annotators):
                logit[c, k, j] = centre + spread[k, j]
        for j in range(n_annotators):
            logit[c, c, j] += ability_scale * ability[j]
    return logit


@kernel
def annotator_logits_pullback(
    population: Floats,
    scales: Floats,
    ability: Floats,
    bias: Floats,
    residual: Floats,
    by_logit: Floats,
) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """The gradient for each argument of `annotator_logits`, given that for its result."""
    n_classes, n_annotators = len(population), len(ability)
    ability_scale, bias_scale, residual_scale = scales[0], scales[1], scales[2]
    by_population, by_scales = np.empty(population.shape), np.zeros(3)
    by_ability, by_bias = np.zeros(n_annotators), np.zeros(bias.shape)
    by_residual = np.empty(residual.shape)
    ones = np.ones(n_annotators)
    for c in range(n_classes):
        for k in range(n_classes):
            by_population[c, k] = dot(by_logit[c, k], ones)
        by_effect = contrasts(by_logit[c])
        by_scales[0] += dot(by_logit[c, c], ability)
        for j in range(n_annotators):
            by_ability[j] += ability_scale * by_logit[c, c, j]
        for m in range(n_classes - 1):
            by_scales[1] += dot(by_effect[m], bias[m])
            by_scales[2] += dot(by_effect[m], residual[c, m])
            for j in range(n_annotators):
                by_bias[m, j] += bias_scale * by_effect[m, j]
            for j in range(n_annotators):
                by_residual[c, m, j] = residual_scale * by_effect[m, j]
    return by_population, by_scales, by_ability, by_bias, by_residual


@kernel
def mean_effect(
    scales: Floats, ability: Floats, bias: Floats, residual: Floats, share: Floats
) -> Floats:
    """What the effects add to the logits, averaged with weights `share`: `(contrast, truth)`."""
    out = contrasts(np.eye(len(residual)))
    mean_ability = scales[0] * dot(ability, share)
    for m in range(len(bias)):
        mean_bias = scales[1] * dot(bias[m], share)
        for c in range(len(residual)):
            mean_residual = scales[2] * dot(residual[c, m], share)
            out[m, c] = out[m, c] * mean_ability + mean_bias + mean_residual
    return out


@kernel
def mean_effect_pullback(
    scales: Floats, ability: Floats, bias: Floats, residual: Floats, share: Floats, by_mean: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """The gradient for the scales and effects of `mean_effect`, given that for its result."""
    by_scales, by_ability = np.zeros(3), np.empty(len(share))
    by_bias, by_residual = np.empty(bias.shape), np.empty(residual.shape)
    identity, along = contrasts(np.eye(len(residual))), 0.0
    for m in range(len(bias)):
        across = 0.0
        for c in range(len(residual)):
            along += by_mean[m, c] * identity[m, c]
            across += by_mean[m, c]
            by_scales[2] += by_mean[m, c] * dot(residual[c, m], share)
            factor = scales[2] * by_mean[m, c]
            for j in range(len(share)):
                by_residual[c, m, j] = factor * share[j]
        by_scales[1] += across * dot(bias[m], share)
        factor = scales[1] * across
        for j in range(len(share)):
            by_bias[m, j] = factor * share[j]
    by_scales[0] = along * dot(ability, share)
    factor = scales[0] * along
    for j in range(len(share)):
        by_ability[j] = factor * share[j]
    return by_scales, by_ability, by_bias, by_residual
