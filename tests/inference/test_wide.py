"""Crowds with many classes or many annotators, which get cheaper rounds and a compact posterior."""

import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import stats

import bayescrowd as bc
from bayescrowd.inference.approx import Approx, draws, effects, em, noise, normal
from bayescrowd.inference.approx.effects import Curvature, Effects, RoughCurvature
from bayescrowd.models.redrawn import redrawn, source_of


def wide_crowd(n_items, n_annotators, n_classes, commonest=0.0):
    """Five labels an item. The share `commonest` of the items is added to the first class."""
    rng = np.random.default_rng(0)
    truth = rng.integers(n_classes, size=n_items) * (rng.random(n_items) > commonest)
    item = np.arange(n_items).repeat(5)
    annotator = rng.integers(n_annotators, size=len(item))
    right = rng.random(len(item)) < rng.uniform(0.5, 0.9, n_annotators)[annotator]
    label = (truth[item] + ~right * rng.integers(1, n_classes, len(item))) % n_classes
    frame = pd.DataFrame({"item": item, "annotator": annotator, "label": label})
    return bc.read(frame.drop_duplicates(["item", "annotator"]))


CASES = {
    "auto": (600, 12, 24),
    "hierarchical": (900, 500, 3),
    "dawid-skene": (900, 500, 3),
    "beta-binomial": (1500, 1200, 2),
}


@pytest.fixture(scope="module", params=CASES)
def fit(request):
    return bc.fit(wide_crowd(*CASES[request.param]), request.param, method="approx")


def test_a_compact_fit_is_small_and_opens_with_the_same_draws(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = bc.load(tmp_path / "fit.nc")

    assert "confusion" in redrawn(loaded.posterior)
    assert (tmp_path / "fit.nc").stat().st_size < loaded.posterior["confusion"].nbytes / 4
    pd.testing.assert_frame_equal(loaded.annotators, fit.annotators)
    pd.testing.assert_frame_equal(loaded.items, fit.items)
    predicted = bc.predict(loaded, loaded.data)
    np.testing.assert_allclose(predicted["confidence"], fit.items["confidence"], atol=1e-6)
    assert not source_of(loaded.posterior).held
    xr.testing.assert_equal(loaded.idata, fit.idata)

    loaded.save(tmp_path / "again.nc")
    xr.testing.assert_equal(bc.load(tmp_path / "again.nc").posterior, fit.posterior)
    xr.testing.assert_equal(pickle.loads(pickle.dumps(fit)).posterior, fit.posterior)


def test_arviz_and_xarray_read_a_compact_fit(tmp_path):
    import arviz as az

    fit = bc.fit(wide_crowd(*CASES["hierarchical"]), "hierarchical", method="approx", draws=10)
    assert "confusion" in repr(fit.idata) and "confusion" not in source_of(fit.posterior).held

    one = {"var_names": ["confusion"], "coords": {"annotator": ["7"]}}
    spread = az.summary(fit.idata, **one, fmt="xarray")["confusion"].sel(summary="sd")
    fit.idata.to_netcdf(tmp_path / "whole.nc")

    assert spread.size == 9 and (spread > 0.01).all()
    xr.testing.assert_equal(
        xr.load_dataset(tmp_path / "whole.nc", group="posterior"), fit.posterior
    )


def test_the_draws_made_again_go_with_those_that_were_kept(fit):
    posterior = fit.idata["posterior"]
    hits = np.einsum("...cc->...c", posterior["confusion"].to_numpy())

    accuracy = np.einsum("sdc,sdjc->sdj", posterior["prevalence"].to_numpy(), hits)

    np.testing.assert_allclose(accuracy, posterior["accuracy"], atol=1e-5)
    one = posterior["confusion"].isel(annotator=[3, 1], truth=0, label=0)
    np.testing.assert_array_equal(one, hits[:, :, [3, 1], 0])


def test_a_compact_fit_says_what_stored_draws_say(fit, monkeypatch):
    monkeypatch.setattr(draws, "MOST_STORED_CELLS", 10**9)

    stored = bc.fit(fit.data, fit.name, method="approx", draws=100)

    assert not redrawn(stored.posterior)
    assert list(stored.posterior) == list(fit.posterior)
    assert np.abs(stored.probabilities - fit.probabilities).max(axis=1).mean() < 0.02
    sure = [each.items["confidence"].mean() for each in (fit, stored)]
    assert sure[0] == pytest.approx(sure[1], abs=0.008)
    for name in ("accuracy", "confusion"):
        ours, theirs = (each.posterior[name].stack(n=("chain", "draw")) for each in (fit, stored))
        assert (abs(ours.mean("n") - theirs.mean("n")) / theirs.std("n")).mean() < 0.1
        assert (ours.std("n") / theirs.std("n")).mean() == pytest.approx(1, abs=0.03)


def test_new_annotators_change_nothing_for_the_items_that_they_did_not_label(fit):
    frame = fit.data.to_frame()
    newcomer = pd.DataFrame({"item": ["new"], "annotator": "new", "label": "1"})

    found = bc.predict(fit, pd.concat([frame[frame["item"] == "7"], newcomer]))

    assert found.loc["7", "confidence"] == pytest.approx(fit.items.loc["7", "confidence"], abs=1e-6)
    assert found.loc["new", "label"] == "1" and found.loc["new", "confidence"] < 0.99


def test_a_compact_fit_has_a_log_likelihood_for_each_real_draw():
    fit = bc.fit(wide_crowd(*CASES["hierarchical"]), "hierarchical", method="approx", draws=5)
    labels, draw = fit.data.to_frame().query("item == '7'"), fit.posterior.isel(chain=2, draw=3)

    found = fit.with_log_likelihood().idata["log_likelihood"]["labels"].sel(item="7")[2, 3]

    given = draw["confusion"].sel(
        {n: xr.DataArray(list(labels[n])) for n in ("annotator", "label")}
    )
    assert float(found) == pytest.approx(np.log(draw["prevalence"] @ given.prod("dim_0")).item())


@pytest.mark.parametrize(
    "sizes",
    [(800, 12, 24), (1500, 8, 20, 0.8), (3000, 400, 4)],
    ids=["classes", "uneven", "people"],
)
def test_the_rounds_of_a_wide_crowd_end_near_the_exact_ones(sizes, monkeypatch):
    data = wide_crowd(*sizes)
    family = partial(normal.NormalFamily, bc.Hierarchical(), data.n_annotators, data.n_classes)
    exact = em.solve(family, Approx().items(data), data, report=lambda share: None)
    monkeypatch.setattr(normal, "WIDE_CELLS", 0)

    wide = em.solve(family, Approx().items(data), data, report=lambda share: None)

    assert wide.converged and wide.rounds < exact.rounds
    assert wide.confusion.dtype == np.float32
    assert np.abs(wide.confusion - exact.confusion).max(axis=2).mean() < 0.005
    np.testing.assert_allclose(wide.family.scale, exact.family.scale, atol=0.06)
    np.testing.assert_allclose(wide.prevalence.sum(), exact.prevalence.sum(), rtol=0.1)


def test_beta_rates_converge_with_a_few_labels_each():
    fit = bc.fit(wide_crowd(3000, 4000, 2), "beta-binomial", method="approx", draws=4)

    assert fit.approximation.converged


def test_rough_steps_end_where_one_exact_step_does():
    rng, k, scale = np.random.default_rng(0), 20, np.array([0.8, 0.5, 0.2])
    seen = rng.uniform(0, 30, (k, 2))
    confusion = rng.dirichlet(np.ones(k), (2, k)).transpose(1, 2, 0) * 0.3
    confusion += 0.7 * np.eye(k)[..., None]
    gradient = rng.normal(size=(k, k, 2))
    gradient -= gradient.mean(axis=1, keepdims=True)
    at, rough = Effects.zeros(2, k), RoughCurvature(seen, confusion, scale)
    exact = Curvature(seen, confusion, scale)
    end = exact.newton_step(at, gradient)

    for _ in range(30):
        logits = at.logits(scale)
        left = gradient - seen[:, None] * confusion * (logits - effects.row_sums(confusion, logits))
        at = at.plus(rough.newton_step(at, left))

    np.testing.assert_allclose(at.shared, end.shared, atol=1e-6)
    np.testing.assert_allclose(rough.determined(), exact.determined(), rtol=0.03)


@pytest.mark.parametrize("shape", [0.01, 0.5, 3.0, 4000.0])
def test_single_precision_gammas_have_their_distribution(shape):
    logs = noise.log_gamma(np.full((200, 500), shape, np.float32), np.random.default_rng(0))

    assert stats.kstest(logs.ravel(), stats.loggamma(shape).cdf).pvalue > 0.01


def test_many_small_matrices_give_what_one_does():
    rng, scale = np.random.default_rng(0), np.array([0.8, 0.5, 0.3])
    seen, confusion = rng.uniform(5, 40, (3, 1)), rng.dirichlet(np.ones(3), 3)[..., None]
    one = Curvature(seen, confusion, scale)

    many = Curvature(seen.repeat(100, 1), confusion.repeat(100, 2), scale)

    np.testing.assert_allclose(many.covariance[7], one.covariance[0])
    np.testing.assert_allclose(many.determined(), 100 * one.determined())


def test_many_ids_of_any_kind_are_saved_as_they_are(tmp_path):
    data = wide_crowd(6000, 5, 2)
    for odd in ("é \n中 ", "long" * 100):
        ids = pd.Index([odd, "007", *data.items[2:]], dtype="str")
        bc.fit(replace(data, items=ids), "majority").save(tmp_path / "fit.nc")
        pd.testing.assert_index_equal(bc.load(tmp_path / "fit.nc").data.items, ids)
