"""Comparing models by leaving items out, and on gold."""

import arviz_stats
import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bayescrowd as bc
from bayescrowd.cli import app
from bayescrowd.inference.settings import Settings
from bayescrowd.posterior import leave_one_out as loo
from benchmarks.common import fit_alone
from tests.crowds import crowd

pytestmark = pytest.mark.filterwarnings("ignore::bayescrowd.FitWarning")

QUICK = {"method": "approx", "draws": 50, "progress": False}
#: A prior so strong that every annotator seems to be right 60% of the time.
STUBBORN = bc.DawidSkene(hit_count=6000, miss_count=4000)


@pytest.fixture(scope="module")
def people():
    return crowd(150, [0.55, 0.6, 0.8, 0.95], per_item=4)


@pytest.fixture(scope="module")
def gold(people):
    return {f"i{i}": label for i, label in enumerate(people.truth[:100])}


@pytest.fixture(scope="module")
def fit(people):
    return fit_alone(bc.Hierarchical(), people.labels, Settings(**QUICK))


def test_equals_arviz_on_every_item(fit):
    expected = arviz_stats.loo(fit.with_log_likelihood().idata, pointwise=True, reff=1.0)
    row = bc.compare([fit]).loc["hierarchical"]
    assert row["elpd_loo"] == pytest.approx(expected.elpd, abs=0.05)
    assert row["se"] == pytest.approx(expected.se, abs=0.05)
    assert row["p_loo"] == pytest.approx(expected.p, abs=0.05)
    assert row["max_pareto_k"] == pytest.approx(float(expected.pareto_k.max()), abs=0.15)


@pytest.mark.slow
def test_anesthesia_equals_the_published_elpd(public_data):
    labels = public_data / "anesthesia" / "labels.csv"
    table = bc.compare(labels, "dawid-skene", chains=2, progress=False)
    assert table["elpd_loo"].item() == pytest.approx(-233.7, abs=1.5)


def test_the_better_model_comes_first(people):
    table = bc.compare(people.labels, [STUBBORN, "dawid-skene"], **QUICK)
    best, worst = table.index
    assert "hit_count=4.8" in best and "hit_count=6000" in worst
    assert table.loc[best, ["elpd_diff", "diff_se"]].tolist() == [0, 0]
    assert table.loc[worst, "elpd_diff"] < -2 * table.loc[worst, "diff_se"] < 0


def test_gold_is_scored_and_never_fitted(people, gold, fit):
    table = bc.compare(people.labels, "majority,hierarchical", gold=gold, **QUICK)
    p = fit.probabilities[np.arange(100), people.truth[:100]]
    row = table.loc["hierarchical"]
    assert row["accuracy"] == pytest.approx((p > 0.5).mean()) and row["accuracy"] < 1
    assert row["log_loss"] == pytest.approx(-np.log(p).mean())
    assert row["elpd_loo"] == bc.compare([fit])["elpd_loo"].item()
    assert table.index[-1] == "majority" and table["n_scored"].tolist() == [100, 100]
    assert np.isnan(table.loc["majority", "elpd_loo"])


def test_high_pareto_k_is_a_warning():
    sparse = crowd(20, [0.8] * 20, n_classes=4, per_item=12).labels
    with pytest.warns(bc.FitWarning, match="high_pareto_k"):
        table = bc.compare(sparse, [bc.DawidSkene(hit_count=0.5, miss_count=0.3)], **QUICK)
    assert table["n_high_k"].item() > 0


def test_many_items_are_sampled(fit, monkeypatch):
    monkeypatch.setattr(loo, "MOST_ITEMS", 40)
    assert bc.compare([fit])["n_items"].item() == 40


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (None, {}, "Name the models"),
        ("hierarchical,nope", {}, "no model 'nope'"),
        ("hierarchical,hierarchical", {}, "listed twice"),
        ("hierarchical,scalar", {}, "one kind"),
        ("hierarchical,majority", {}, "give --gold"),
        ("hierarchical,auto", {}, "give --gold"),
        ("hierarchical,weighted-vote", {"gold": {"i0": 1}}, "holds all gold back"),
        ("hierarchical,minimax", {"method": "point"}, "does not serve hierarchical"),
        ("hierarchical", {"draws": 5}, "Raise --draws"),
    ],
)
def test_refuses_before_fitting(people, monkeypatch, models, options, message):
    monkeypatch.setattr("bayescrowd.pipeline.compare.fit_labels", lambda *_: pytest.fail("fitted"))
    with pytest.raises(bc.DataError, match=message):
        bc.compare(people.labels, models, **options)


def test_refuses_fits_of_other_labels(fit):
    other = fit_alone(bc.DawidSkene(), crowd(150, [0.7] * 4, seed=1).labels, Settings(**QUICK))
    with pytest.raises(bc.DataError, match="different labels"):
        bc.compare([fit, other])


def test_command(people, gold, tmp_path):
    people.frame.to_csv(tmp_path / "labels.csv", index=False)
    pd.Series(gold, name="label").rename_axis("item").to_csv(tmp_path / "gold.csv")
    arguments = ["compare", tmp_path / "labels.csv", "--gold", tmp_path / "gold.csv"]
    arguments += ["--models", "hierarchical,dawid-skene,majority", "--method", "approx"]
    arguments += ["--draws", 50, "--out", tmp_path / "table.csv"]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    table = pd.read_csv(tmp_path / "table.csv", index_col="model")
    header, first = (line.split() for line in result.stdout.splitlines()[:2])
    assert header == ["model", *table.columns]
    assert first[:2] == [table.index[0], f"{table['elpd_loo'].iloc[0]:.1f}"]
    assert "nan" not in result.stdout.lower()
