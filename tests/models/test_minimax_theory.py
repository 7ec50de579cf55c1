"""The claims of Zhou, Platt, Basu and Mao (2012), checked on the package's own likelihood."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import bayescrowd as bc
from bayescrowd.kernels import minimax, mixture
from bayescrowd.kernels.patterns import Patterns
from tests.crowds import crowd

K = 3
LABELS = crowd(30, [0.5, 0.6, 0.7, 0.8, 0.9], n_classes=K, per_item=4).labels
ITEMS = Patterns.of(LABELS, merge=False)
seeds = pytest.mark.parametrize("seed", range(3))


def effects(rng, n_items=LABELS.n_items, n_annotators=LABELS.n_annotators):
    return rng.normal(size=(n_annotators, K, K)), rng.normal(size=(n_items, K))


def label_probabilities(sigma, tau):
    """The kernel's `P(k | item, annotator, truth)`, from one single-label item for each cell."""
    shape = (len(tau), len(sigma), K)
    item, annotator, label = np.indices(shape).reshape(3, -1)
    cells = {"item": np.arange(len(item)), "annotator": annotator, "label": label}
    patterns = Patterns.of(bc.read(pd.DataFrame(cells)), merge=False)
    loglik = minimax.weighted_loglik(np.ones((len(item), K)), sigma, tau[item], patterns)[0]
    return np.exp(loglik).reshape(*shape, K).swapaxes(2, 3)


@seeds
def test_comparisons_are_objective(seed):
    """Equation 17: two items compare alike under every annotator. Equation 20 is its mirror."""
    chance = label_probabilities(*effects(np.random.default_rng(seed), 4, 5))
    np.testing.assert_allclose(chance.sum(axis=3), 1)
    odds = chance / np.einsum("ijcc->ijc", chance)[..., None]

    between_items = odds[:, None] / odds[None, :]
    between_annotators = odds[:, :, None] / odds[:, None, :]

    np.testing.assert_allclose(between_items / between_items[:, :, :1], 1)
    np.testing.assert_allclose(between_annotators / between_annotators[:1], 1)
    # The comparisons say something, and plain ratios of probabilities would not be objective.
    assert np.ptp(between_items) > 1 and np.ptp(between_annotators) > 1
    assert np.ptp(chance[0] / chance[1], axis=0).max() > 0.1


@seeds
@pytest.mark.parametrize("size", [1, 1000])
def test_a_constant_over_labels_changes_nothing(seed, size):
    rng = np.random.default_rng(seed)
    sigma, tau = effects(rng)
    shares, prevalence = rng.dirichlet(np.ones(K), LABELS.n_items), rng.dirichlet(np.ones(K))
    shifted = [effect + size * rng.normal(size=(*effect.shape[:-1], 1)) for effect in (sigma, tau)]

    for before, after in zip(
        minimax.weighted_loglik(shares, sigma, tau, ITEMS),
        minimax.weighted_loglik(shares, *shifted, ITEMS),
    ):
        np.testing.assert_allclose(after, before, atol=1e-9)
    np.testing.assert_allclose(
        minimax.item_posterior(prevalence, *shifted, ITEMS),
        minimax.item_posterior(prevalence, sigma, tau, ITEMS),
    )


def test_the_penalty_picks_the_effects_that_sum_to_zero():
    groups = bc.MinimaxDescent(regularization=10, rounds=3).estimate(LABELS)

    for effect in (groups["item_summary"]["confusability"], groups["posterior"]["expertise"]):
        assert abs(effect.sum("label")).max() < 1e-3 < 0.1 < abs(effect).max()


@seeds
def test_without_confusability_the_likelihood_is_dawid_skenes(seed):
    rng = np.random.default_rng(seed)
    (sigma, tau), prevalence = effects(rng), rng.dirichlet(np.ones(K))
    loglik, posterior = mixture.pattern_posterior(prevalence, softmax(sigma, axis=2), ITEMS)

    by_class = minimax.weighted_loglik(posterior, sigma, 0 * tau, ITEMS)[0]

    np.testing.assert_allclose(np.log(np.exp(by_class) @ prevalence), loglik)
    np.testing.assert_allclose(minimax.item_posterior(prevalence, sigma, 0 * tau, ITEMS), posterior)


def test_dawid_skenes_estimate_is_stationary_for_the_unpenalised_expertise():
    """Section 7: with alpha infinite and beta zero, step (14a) is Dawid and Skene's M step."""
    labels = crowd(400, [0.5, 0.6, 0.7, 0.7], n_classes=K).labels
    groups = bc.DawidSkeneEM(iterations=2000, tolerance=1e-15).estimate(labels)
    shares = groups["item_summary"]["probability"].to_numpy()
    sigma = np.log(groups["posterior"]["confusion"].to_numpy()[0, 0])

    def slope(sigma):
        patterns = Patterns.of(labels, merge=False)
        return np.abs(minimax.weighted_loglik(shares, sigma, 0 * shares, patterns)[1]).max()

    assert slope(sigma) < 1e-3
    assert slope(sigma + 0.1 * np.eye(K)) > 1


def test_the_bayesian_model_reduces_to_dawid_skene_as_items_become_alike():
    rng = np.random.default_rng(0)
    sigma, prevalence = effects(rng)[0], rng.dirichlet(np.ones(K))
    params = {"prevalence": prevalence, "expertise": sigma, "confusion": softmax(sigma, axis=2)}
    expected = bc.DawidSkene().pattern_posterior(params, ITEMS)[0]

    def gap(item_sd):
        loglik = bc.Minimax(item_sd=item_sd).pattern_posterior(params, ITEMS)[0]
        return np.abs(loglik - expected).max()

    assert gap(1e-4) < 1e-6 < 0.05 < gap(1)
