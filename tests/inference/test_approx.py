"""The approximate posterior: its algebra against dense matrices, and what it recovers."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import bayescrowd as bc
from bayescrowd.decisions.new_items import class_probabilities
from bayescrowd.inference.approx import draws as approx_draws
from bayescrowd.inference.approx import em
from bayescrowd.inference.approx.effects import Curvature, Effects
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.information import missing_information
from bayescrowd.kernels.mixture import expected_counts
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.simulation import Crowd
from benchmarks.common import fit_alone
from tests.crowds import crowd

APPROX = Settings("approx", draws=50)
MODELS = [bc.Hierarchical(), bc.DawidSkene(), bc.BetaBinomial(), bc.Minimax(), bc.ItemResponse()]
#: The models that can learn that an annotator has the classes the wrong way round.
reversible = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
every_model = pytest.mark.parametrize(
    "model", [*MODELS, bc.Ordinal()], ids=lambda model: model.name
)


def flat(effects):
    return np.concatenate([part.ravel() for part in effects])


@pytest.mark.parametrize("scale", [(0.8, 0.5, 0.3), (0.8, 0.0, 0.0)])
def test_the_structured_curvature_is_the_dense_one(scale):
    rng, k, scale = np.random.default_rng(0), 3, np.array(scale)
    seen, confusion = rng.uniform(5, 40, (k, 1)), rng.dirichlet(np.ones(k), k)
    design = np.hstack(
        [
            scale[0] * np.eye(k).reshape(-1, 1),
            scale[1] * np.tile(np.eye(k), (k, 1)),
            scale[2] * np.eye(k * k),
        ]
    )
    hessian = np.zeros((k, k, k, k))
    for c, row in enumerate(confusion):
        hessian[c, :, c] = seen[c] * (np.diag(row) - np.outer(row, row))
    hessian = hessian.reshape(k * k, k * k)
    covariance = np.linalg.inv(np.eye(design.shape[1]) + design.T @ hessian @ design)
    at = Effects(rng.normal(size=(1 + k, 1)), rng.normal(size=(k, k, 1)))
    gradient, offset = rng.normal(size=(2, k, k, 1))
    curvature = Curvature(seen, confusion[..., None], scale)
    copies = Curvature(seen.repeat(20_000, 1), confusion[..., None].repeat(20_000, 2), scale)

    draws = np.vstack([part.reshape(-1, 20_000) for part in copies.draw(offset, rng)])

    step = covariance @ (design.T @ gradient.ravel() - flat(at))
    np.testing.assert_allclose(flat(curvature.newton_step(at, gradient)), step, atol=1e-10)
    determined = [part.sum() for part in np.split(1 - covariance.diagonal(), [1, 1 + k])]
    np.testing.assert_allclose(curvature.determined(), determined, atol=1e-10)
    np.testing.assert_allclose(np.cov(draws), covariance, atol=0.04)
    shift = -covariance @ design.T @ hessian @ offset.ravel()
    np.testing.assert_allclose(draws.mean(axis=1), shift, atol=0.03)


def test_missing_information_is_what_the_likelihood_lacks_in_curvature():
    frame = crowd(60, [0.6, 0.7, 0.8, 0.9], n_classes=3, per_item=3).frame
    data = bc.read(pd.concat([frame, frame[::7]]))
    patterns = Patterns.of(replace(data, annotator_weight=np.array([0.5, 1, 1, 1])))
    logit = np.random.default_rng(0).normal(2 * np.eye(3), 0.5, (4, 3, 3))
    weights, table = np.array([0.2, 0.3, 0.5]), softmax(logit, axis=2)
    hit_rate = np.einsum("jcc->jc", table)
    complete = expected_counts(weights, table, patterns).labels.sum(2) * hit_rate * (1 - hit_rate)

    def observed(direction):
        moved = np.zeros_like(logit)
        moved[0] = 1e-3 * np.diag(direction)
        tables = (softmax(logit + sign * moved, axis=2) for sign in (-1, 0, 1))
        return np.dot([-1e6, 2e6, -1e6], [expected_counts(weights, t, patterns)[0] for t in tables])

    together, alone = missing_information(weights, table, hit_rate, patterns)

    assert (complete - together)[0].sum() == pytest.approx(observed([1, 1, 1]), abs=1e-4)
    assert (complete - alone)[0, 1] == pytest.approx(observed([0, 1, 0]), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["small_fit", "dentist_fit"])
def test_it_is_close_to_nuts_and_laid_out_alike(name, request):
    exact = request.getfixturevalue(name)

    fit = fit_alone(exact.model, exact.data, replace(APPROX, draws=200))

    def layout(draws):
        return {name: (v.dims, v.shape[2:]) for name, v in draws.items()}

    def width(fit):
        return (fit.annotators["accuracy_high"] - fit.annotators["accuracy_low"]).mean()

    assert layout(fit.posterior) == layout(exact.posterior)
    assert (fit.items["label"] == exact.items["label"]).mean() >= 0.97
    np.testing.assert_allclose(fit.annotators["accuracy"], exact.annotators["accuracy"], atol=0.02)
    assert width(fit) / width(exact) == pytest.approx(1, abs=0.15)
    spreads = [f.posterior["prevalence"].std(("chain", "draw")).mean() for f in (fit, exact)]
    assert float(spreads[0] / spreads[1]) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("model", [bc.Hierarchical(), bc.BetaBinomial()], ids=["logit", "beta"])
def test_intervals_cover_true_accuracy(model):
    inside = []
    for seed in range(3):
        simulated = Crowd(items=6000, annotators=150, per_item=3, seed=seed)
        table = fit_alone(model, bc.read(next(simulated.blocks())[0]), APPROX).annotators
        true = simulated.true_accuracy.to_numpy()[table.index.astype(int)]
        inside += list((table["accuracy_low"] < true) & (true < table["accuracy_high"]))
    assert 0.85 <= np.mean(inside) <= 0.96


@reversible
def test_it_is_marked_repeatable_and_scores_its_own_items(model):
    data = crowd(200, [0.6, 0.7, 0.8, 0.9, 0.2], per_item=4).labels

    fit = fit_alone(model, data, APPROX)

    assert fit.summary["method"] == "approx"
    assert fit.summary["approximation"]["converged"]
    assert "sample_stats" not in fit.idata
    assert fit.posterior.equals(fit_alone(model, data, APPROX).posterior)
    assert not fit.posterior.equals(fit_alone(model, data, replace(APPROX, seed=1)).posterior)
    np.testing.assert_allclose(class_probabilities(fit, data), fit.probabilities, atol=1e-6)
    assert (fit.annotators["accuracy"] < 0.5).tolist() == [False] * 4 + [True]


@reversible
def test_gold_shows_that_a_crowd_is_the_wrong_way_round(model):
    labels, truth, _ = crowd(300, [0.15, 0.2, 0.25, 0.2, 0.1])
    gold = np.where(np.arange(300) < 150, truth, -1)

    fit = fit_alone(model, labels.with_gold(gold), APPROX)

    assert (fit.probabilities[np.arange(150), truth[:150]] == 1).all()
    assert (fit.probabilities.argmax(axis=1) == truth)[150:].mean() > 0.85


@reversible
def test_one_prolific_contrarian_does_not_turn_the_crowd_round(model):
    _, truth, frame = crowd(400, [0.02] + [0.75] * 6)
    frame = pd.concat([frame, *[frame[frame["annotator"] == "a0"]] * 7])

    fit = fit_alone(model, bc.read(frame), APPROX)

    assert (fit.probabilities.argmax(axis=1) == truth).mean() > 0.9


@every_model
def test_item_priors_and_annotator_weights_count(model):
    labels, truth, _ = crowd(400, [0.7] * 3)
    prior = np.where(np.eye(2)[truth], 0.95, 0.05)
    plain = fit_alone(model, labels, APPROX)

    informed = fit_alone(model, replace(labels, item_prior=prior), APPROX)
    discounted = fit_alone(model, replace(labels, annotator_weight=np.array([1, 1, 1e-6])), APPROX)

    assert (plain.probabilities.argmax(axis=1) == truth).mean() < 0.85
    assert (informed.probabilities.argmax(axis=1) == truth).mean() > 0.95
    others = [tuple(row) for row in labels.label.reshape(-1, 3)[:, :2]]
    spread = (
        pd.Series(discounted.probabilities[:, 1]).groupby(pd.factorize(pd.Series(others))[0]).std()
    )
    assert spread.max() < 1e-4


@every_model
def test_one_label_an_item_does_not_turn_the_classes_round(model):
    rng = np.random.default_rng(0)
    truth = rng.random(1000) < 0.3
    label = (truth ^ (rng.random(1000) < 0.27)).astype(int)
    rows = {"item": range(1000), "annotator": rng.integers(73, size=1000), "label": label}

    fit = fit_alone(model, bc.read(pd.DataFrame(rows)), replace(APPROX, draws=8))

    assert (fit.probabilities.argmax(axis=1) == truth).mean() > 0.65


def test_scales_near_zero_leave_one_accuracy_for_each_annotator(small_crowd):
    model = bc.Hierarchical(bias_sd=1e-8, residual_sd=1e-8, population_sd=1e-8)

    fit = fit_alone(model, small_crowd.labels, APPROX)

    hits = np.einsum("...cc->...c", fit.posterior["confusion"].to_numpy())
    assert np.ptp(hits, axis=-1).max() < 1e-5
    np.testing.assert_allclose(fit.annotators["accuracy"], [0.55, 0.65, 0.75, 0.9] * 3, atol=0.12)


@every_model
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "rows",
    [
        [(0, 0, 0), (1, 0, 1)],
        [(i, j, i % 2) for i in range(300) for j in range(3)],
        [(i, j, 0) for i in range(300) for j in range(3)],
        [(0, j, j % 2) for j in range(2000)],
        [(i, i, i % 2) for i in range(300)],
    ],
    ids=["tiny", "unanimous", "unused class", "one item", "no overlap"],
)
def test_degenerate_labels_give_finite_results(model, rows, monkeypatch):
    if model not in MODELS[:3]:
        # Their rounds cost more, and such labels can keep EM moving to its limit.
        monkeypatch.setattr(em, "MOST_ROUNDS", 40)
    data = bc.read(pd.DataFrame(rows, columns=["item", "annotator", "label"]), classes=[0, 1])

    fit = fit_alone(model, data, replace(APPROX, draws=5))

    assert np.isfinite(fit.probabilities).all()
    assert all(np.isfinite(draws).all() for draws in fit.posterior.values())


def test_large_tables_get_fewer_draws(small_crowd, monkeypatch, tmp_path):
    monkeypatch.setattr(approx_draws, "MOST_CELLS", 12 * 9 * 80)
    monkeypatch.setattr(approx_draws, "MOST_ITEM_WORK", 1)

    fit_alone(bc.DawidSkene(), small_crowd.labels, APPROX).save(tmp_path / "fit.nc")

    fit = bc.load(tmp_path / "fit.nc")
    assert (fit.posterior.sizes["chain"], fit.posterior.sizes["draw"]) == (4, 20)
    assert fit.summary["approximation"]["item_draws"] == approx_draws.FEWEST_ITEM_DRAWS
    np.testing.assert_allclose(class_probabilities(fit, fit.data), fit.probabilities, atol=1e-6)


def test_stopping_early_is_reported(small_crowd, monkeypatch):
    monkeypatch.setattr(em, "MOST_ROUNDS", 3)

    fit = fit_alone(bc.Hierarchical(), small_crowd.labels, APPROX)

    assert [notice.code for notice in fit.warnings] == ["not_converged"]


def test_it_does_not_import_pymc():
    script = (
        "import sys, bayescrowd as bc;"
        "bc.fit(bc.example('dentists'), model='hierarchical', method='approx', draws=10);"
        "sys.exit('pymc' in sys.modules or 'pytensor' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
