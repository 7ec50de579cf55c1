import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import bayescrowd as bc
from bayescrowd import plots
from bayescrowd.decisions.scoring import metrics
from benchmarks.dependence import answer, as_labels, sparse_crowd
from tests.crowds import crowd

APPROX = {"method": "approx", "draws": 50}


def raw(fit):
    return fit.idata["item_summary"]["uncalibrated"].to_numpy()


def misled(share, seed=0):
    """A crowd that is shown the wrong class on some items, which leaves no trace in its labels."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=1500)
    seen = answer(truth, 1 - share, 2, rng)
    return as_labels(np.stack([answer(seen, 0.9, 2, rng) for _ in range(7)]), 2), truth


def gold_of(truth, n):
    return {str(item): str(label) for item, label in enumerate(truth[:n])}


@pytest.mark.parametrize("n_classes", [2, 4])
def test_independent_annotators_stay_calibrated(n_classes):
    data, truth = sparse_crowd(n_classes, np.random.default_rng(0))
    fit = bc.fit(data, **APPROX)
    assert fit.summary["calibration"]["correction"]["overlap"] < 0.02
    assert metrics(fit.probabilities, truth)["ece"] < 0.05
    assert len(fit.summary["members"]) == (1 if n_classes == 2 else 2)


def test_errors_that_gather_on_items_are_seen_and_corrected():
    rng = np.random.default_rng(0)
    truth, ease = rng.integers(2, size=1500), rng.beta(3, 1.2, 1500)
    data = as_labels(np.stack([answer(truth, ease, 2, rng) for _ in range(12)]), 2)
    fit = bc.fit(data, "hierarchical", calibrate=True, **APPROX)
    before, after = metrics(raw(fit), truth), metrics(fit.probabilities, truth)
    assert after["log_loss"] < 0.75 * before["log_loss"]
    assert after["ece"] < before["ece"] / 2
    assert after["accuracy"] >= before["accuracy"] - 0.005
    np.testing.assert_array_equal(raw(fit), bc.fit(data, "hierarchical", **APPROX).probabilities)


def test_gold_shows_an_error_that_the_whole_crowd_shares(tmp_path):
    data, truth = misled(0.25)
    blind, fit = bc.fit(data, **APPROX), bc.fit(data, gold=gold_of(truth, 100), **APPROX)
    assert metrics(blind.probabilities, truth)["ece"] > 0.15
    assert "gold_disagrees" in dict(fit.warnings)
    assert metrics(fit.probabilities[100:], truth[100:])["ece"] < 0.07
    assert (fit.items["confidence"][:100] == 1).all()

    fit.save(tmp_path / "fit.nc")
    loaded = bc.load(tmp_path / "fit.nc")
    np.testing.assert_allclose(bc.predict(loaded, data)["p_1"][100:], fit.items["p_1"][100:])
    assert "100 gold items" in plots.plot_reliability(loaded).get_title("left")


@pytest.mark.slow
def test_held_out_predictions_match_a_fit_without_that_gold():
    simulated = crowd(25, [0.7, 0.75, 0.8])
    gold = {f"i{i}": str(c) for i, c in enumerate(simulated.truth[:6])}
    gold["i0"] = str(1 - simulated.labels.votes[0].argmax())

    def fit(known):
        return bc.fit(simulated.labels, "dawid-skene", gold=known, draws=1000)

    whole = fit(gold)
    held_out = whole.predictor.without_own_gold(whole.data)[0]
    refitted = fit({item: label for item, label in gold.items() if item != "i0"})
    np.testing.assert_allclose(held_out, refitted.probabilities[0], atol=0.025)


@pytest.mark.parametrize(("n_annotators", "per_item"), [(5, 1), (2, 2)])
def test_an_unidentified_design_gets_smoothed_votes(n_annotators, per_item):
    data = crowd(100, [0.9] * n_annotators, 3, per_item).labels
    fit = bc.fit(data, **APPROX)
    assert "unidentified" in dict(fit.warnings)
    votes = (data.votes + 1 / 3) / (per_item + 1)
    # The link's prior gives the intervals their width, and is centred on the votes.
    np.testing.assert_allclose(fit.probabilities, votes, atol=0.025)


def test_a_declared_class_that_no_one_chose_keeps_a_small_probability():
    fit = bc.fit(crowd(200, [0.8] * 5).frame, classes=["0", "1", "2"], **APPROX)
    assert fit.items["p_2"].between(1e-9, 0.1).all()


def test_a_baseline_cannot_be_calibrated():
    with pytest.raises(bc.DataError, match="--calibrate"):
        bc.fit(crowd(10, [0.8] * 3).labels, "majority", calibrate=True)


@pytest.mark.slow
def test_auto_by_nuts_reports_its_worst_member(small_crowd):
    from bayescrowd.pipeline import auto

    quick = {"draws": 100, "tune": 150, "chains": 2}
    fit = bc.fit(small_crowd.labels, **quick)
    (second,) = auto.ability_only(fit.data)
    alone = [bc.fit(fit.data, model, **quick) for model in (auto.MAIN, second.model)]
    assert (fit.summary["model"], fit.summary["method"]) == ("auto", "nuts")
    worst = max(each.summary["diagnostics"]["max_r_hat"] for each in alone)
    assert fit.summary["diagnostics"]["max_r_hat"] == worst
    average = np.average(
        [each.probabilities for each in alone], 0, [1 - second.weight, second.weight]
    )
    np.testing.assert_allclose(raw(fit), average)


def test_a_prior_on_a_few_similar_items_counts():
    data = crowd(60, [0.7] * 3).labels
    prior = pd.DataFrame({"item": data.items[:3], "p_1": 0.98})
    plain, informed = (raw(bc.fit(data, prior=given, **APPROX)) for given in (None, prior))
    assert (logit(informed[:3, 1]) - logit(plain[:3, 1]) > 2).all()
