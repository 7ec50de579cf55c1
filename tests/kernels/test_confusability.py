"""Laplace's method for an item's confusability, against brute-force integration."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from bayescrowd.kernels import confusability
from bayescrowd.kernels.patterns import Patterns
from tests.crowds import crowd


def exactly(weights, logit, item_sd, data):
    """By importance sampling from a wider prior. The results are by item."""
    k, power = data.n_classes, data.annotator_weight
    z = np.random.default_rng(0).normal(0, 1.5, (20_000, k))
    z = np.vstack([z, -z])
    z -= z.mean(axis=1, keepdims=True)
    prior = softmax(-0.5 * (z**2).sum(axis=1) * (1 - 1 / 1.5**2))
    chance = softmax(logit[:, :, None] + item_sd * z, axis=3)
    loglik, posterior, mean, expected = [], [], [], np.zeros(logit.shape)
    for i in range(data.n_items):
        who, said = data.annotator[data.item == i], data.label[data.item == i]
        joint = np.tensordot(power[who], np.log(chance[who, :, :, said]), 1) + np.log(prior)
        joint += np.log(weights)[:, None]
        if data.gold[i] >= 0:
            joint[np.arange(k) != data.gold[i]] = -np.inf
        loglik.append(logsumexp(joint))
        joint = np.exp(joint - loglik[-1])
        posterior.append(joint.sum(axis=1))
        mean.append(item_sd * joint.sum(axis=0) @ z)
        expected[who] += np.einsum("j,cq,jcqk->jck", power[who], joint, chance[who])
    return np.array(loglik), np.array(posterior), np.array(mean), expected


@pytest.mark.parametrize(
    ("n_classes", "per_item", "item_sd", "error"),
    [(2, 40, 0.4, 0.03), (3, 5, 0.4, 0.015), (5, 8, 0.4, 0.03), (3, 5, 1.0, 0.1)],
)
def test_it_is_close_to_the_integral(n_classes, per_item, item_sd, error):
    rng = np.random.default_rng(0)
    data = crowd(12, [0.6] * per_item, n_classes).labels
    data = data.take_rows(data.item != 1).with_gold(np.where(np.arange(12) == 0, 1, -1))
    data = replace(data, annotator_weight=np.where(np.arange(per_item) == 0, 0.5, 1))
    logit = rng.normal(1.5 * np.eye(n_classes), 0.5, (per_item, n_classes, n_classes))
    weights, patterns = rng.dirichlet([5] * n_classes), Patterns.of(data)
    *by_item, expected = exactly(weights, logit, item_sd, data)

    arguments = weights, softmax(logit, axis=2), item_sd, patterns
    found, sums = confusability.by_pattern(*arguments), confusability.sums(*arguments)

    for ours, exact in zip(found, by_item):
        np.testing.assert_allclose(ours[patterns.of_item], exact, atol=error)
    np.testing.assert_allclose(sums.expected, expected, atol=2 * error)
    np.testing.assert_allclose(sums.expected.sum(axis=2), sums.labels.sum(axis=2))
    np.testing.assert_allclose(sums.components, by_item[1].sum(axis=0), atol=2 * error)
