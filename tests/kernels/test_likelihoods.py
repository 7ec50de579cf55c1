"""The kernels against plain arithmetic and finite differences."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp, softmax

import bayescrowd as bc
from bayescrowd.kernels import minimax, mixture, simd
from bayescrowd.kernels.patterns import Patterns
from tests.crowds import crowd


def awkward_labels(n_classes, weighted):
    """With a repeat, gold, identical items and an item that has no labels."""
    frame = crowd(40, [0.6, 0.7, 0.9], n_classes, per_item=2).frame
    data = bc.read(pd.concat([frame, frame[:1]]), gold={"i2": "1"}, classes=range(n_classes))
    data = data.take_rows(data.item != 7)
    return replace(data, annotator_weight=np.array([1, 0.4, 0.7])) if weighted else data


def direct(data, prevalence, chance):
    """Each item's joint probability with each class, as a product of `chance(item, j, c, k)`."""
    weight = np.ones(data.n_annotators) if data.annotator_weight is None else data.annotator_weight
    rows = list(zip(data.item, data.annotator, data.label))
    return np.array(
        [
            [
                prevalence[c]
                * (data.gold[item] in (-1, c))
                * math.prod(chance(i, j, c, k) ** weight[j] for i, j, k in rows if i == item)
                for c in range(data.n_classes)
            ]
            for item in range(data.n_items)
        ]
    )


def assert_gradients(kernel, parameters, patterns, rng):
    _, *gradients = kernel(*parameters, *patterns.arrays.values())
    for n, gradient in enumerate(gradients):
        step = 1e-6 * rng.normal(size=gradient.shape)
        up, down = (
            kernel(*parameters[:n], moved, *parameters[n + 1 :], *patterns.arrays.values())[0]
            for moved in (parameters[n] + step, parameters[n] - step)
        )
        assert (gradient * step).sum() == pytest.approx((up - down) / 2, rel=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4, 9])
def test_mixture(n_classes, weighted):
    data, rng = awkward_labels(n_classes, weighted), np.random.default_rng(1)
    prevalence = rng.dirichlet(np.full(n_classes, 5))
    logit = rng.normal(size=(n_classes, n_classes, 3))
    table, patterns = softmax(logit, axis=1).transpose(2, 0, 1), Patterns.of(data)
    joint = direct(data, prevalence, lambda i, j, c, k: table[j, c, k])

    loglik, posterior = mixture.pattern_posterior(prevalence, table, patterns)
    np.testing.assert_allclose(posterior[patterns.of_item] * joint.sum(1)[:, None], joint)
    np.testing.assert_allclose(loglik[patterns.of_item], np.log(joint.sum(1)), atol=1e-12)
    total = mixture.loglik_and_gradient(prevalence, logit, *patterns.arrays.values())[0]
    assert total == pytest.approx(np.log(joint.sum(1)).sum(), rel=1e-12)
    assert_gradients(mixture.loglik_and_gradient, (prevalence, logit), patterns, rng)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n_classes", [2, 4, 9])
def test_minimax(n_classes, weighted):
    data, rng = awkward_labels(n_classes, weighted), np.random.default_rng(2)
    prevalence = rng.dirichlet(np.full(n_classes, 5))
    sigma, tau = rng.normal(size=(n_classes, n_classes, 3)), rng.normal(size=(n_classes, 40))
    items = Patterns.of(data, merge=False)
    joint = direct(data, prevalence, lambda i, j, c, k: softmax(sigma[c, :, j] + tau[:, i])[k])

    posterior = minimax.item_posterior(prevalence, sigma.transpose(2, 0, 1), tau.T, items)
    np.testing.assert_allclose(posterior * joint.sum(1)[:, None], joint)
    total = minimax.loglik_and_gradient(prevalence, sigma, tau, *items.arrays.values())[0]
    assert total == pytest.approx(np.log(joint.sum(1)).sum(), rel=1e-12)
    assert_gradients(minimax.loglik_and_gradient, (prevalence, sigma, tau), items, rng)


def test_thousands_of_labels_on_an_item_do_not_underflow():
    data, rng = crowd(3, [0.6] * 3000, 3).labels, np.random.default_rng(3)
    prevalence, logit = np.full(3, 1 / 3), rng.normal(size=(3, 3, 3000))
    logs = np.log(softmax(logit, axis=1))[:, data.label, data.annotator].reshape(3, 3, -1)
    expected = logsumexp(logs.sum(axis=2) + np.log(1 / 3), axis=0).sum()
    arrays = Patterns.of(data, merge=False).arrays.values()

    assert mixture.loglik_and_gradient(prevalence, logit, *arrays)[0] == pytest.approx(expected)
    no_pull = np.zeros((3, 3))
    found = minimax.loglik_and_gradient(prevalence, logit, no_pull, *arrays)[0]
    assert found == pytest.approx(expected)


def test_items_with_the_same_votes_are_computed_once():
    patterns = Patterns.of(bc.example("dentists"))
    assert (len(patterns.count), patterns.count.sum(), patterns.count.max()) == (32, 3869, 1880)


def test_the_exponential_is_exact_to_rounding():
    values = -np.geomspace(1e-12, 690, 1001)
    expected = np.exp(values)
    simd.exp_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=1e-15)
