import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import bayescrowd as bc
from bayescrowd import datasets
from tests.crowds import crowd

LABELS = crowd(10, [0.5, 0.6, 0.7, 0.9], n_classes=3, per_item=3, seed=2).labels


def plain_algorithm_1(data, regularization, rounds):
    """The paper's listing on dense arrays, with numerical gradients."""
    n_items, n_workers, n_classes = data.n_items, data.n_annotators, data.n_classes
    z = np.zeros((n_items, n_workers, n_classes))
    z[data.item, data.annotator, data.label] = 1
    alpha, beta = regularization / z.sum(axis=(1, 2)), regularization / z.sum(axis=(0, 2))

    def split(x):
        tau, sigma = np.split(x, [n_items * n_classes])
        return tau.reshape(n_items, n_classes), sigma.reshape(n_workers, n_classes, n_classes)

    def loglik(tau, sigma):
        return np.einsum("ijk,ijck->ic", z, log_softmax(tau[:, None, None] + sigma, axis=3))

    def objective(x, y):
        tau, sigma = split(x)
        penalty = alpha @ (tau**2).sum(axis=1) + beta @ (sigma**2).sum(axis=(1, 2))
        return penalty / 2 - (y * loglik(tau, sigma)).sum()

    y = z.sum(axis=1) / z.sum(axis=(1, 2))[:, None]
    x, trace = np.zeros(n_classes * (n_items + n_workers * n_classes)), []
    for _ in range(rounds):
        x = minimize(objective, x, args=(y,), method="L-BFGS-B", tol=1e-12).x
        y = y * np.exp(loglik(*split(x)))
        y /= y.sum(axis=1, keepdims=True)
        trace.append(objective(x, y))
    return y, *split(x), trace


def test_matches_a_plain_reading_of_algorithm_1():
    shares, tau, sigma, trace = plain_algorithm_1(LABELS, regularization=10, rounds=3)

    fit = bc.fit(LABELS, model=bc.MinimaxDescent(regularization=10, rounds=3))

    tables = fit.outcome.extra_tables(fit)
    np.testing.assert_allclose(fit.probabilities, shares, atol=1e-3)
    np.testing.assert_allclose(tables["confusability"]["confusability"], tau.ravel(), atol=1e-3)
    np.testing.assert_allclose(tables["expertise"]["expertise"], sigma.ravel(), atol=1e-3)
    np.testing.assert_allclose(tables["trace"]["objective"], trace, rtol=1e-4)
    assert tables["expertise"].index.names == ["annotator", "truth", "label"]
    assert tables["confusability"].index[0] == ("i0", "0")


def test_the_objective_falls_and_the_labels_become_certain(small_crowd):
    fit = bc.fit(small_crowd.labels, model="minimax-descent")

    assert (np.diff(fit.idata["trace"]["objective"]) < 1e-9).all()
    assert np.median(fit.items["confidence"]) > 0.999


@pytest.mark.parametrize(("model", "paper"), [("minimax-descent", 84.63), ("majority", 82.09)])
def test_reproduces_table_1_for_dogs(public_data, model, paper):
    labels, truth = datasets.load("dogs52", folder=public_data)
    shares = bc.fit(labels, model=model).probabilities

    leaders = shares == shares.max(axis=1, keepdims=True)
    credit = leaders[np.arange(807), truth[labels.items].astype(int)] / leaders.sum(axis=1)
    assert 100 * credit.mean() == pytest.approx(paper, abs=0.3 if "minimax" in model else 0.005)
