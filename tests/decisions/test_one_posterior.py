"""Under auto, every answer comes from the same posterior over labellings, and so they agree."""

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.data import NO_GOLD
from tests.crowds import crowd

N_DRAWS = 800


@pytest.fixture(scope="module", params=["auto", "auto_with_gold", "overruled"])
def found(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="module")
def labellings(found):
    """Class codes `(item, draw)`, as `export draws` gives them."""
    return np.column_stack([c.cat.codes for _, c in bc.draw_labels(found, N_DRAWS).items()])


def assert_describes(draws, mean, low, high):
    """The mean is that of the draws, and each bound is their 5% or 95% point, within chance."""
    assert np.all(np.abs(draws.mean(axis=-1) - mean) < 0.15 * draws.std(axis=-1))
    outer, inner = np.quantile(draws, [[0.015, 0.985], [0.1, 0.9]], axis=-1)
    assert np.all((outer[0] - 1e-6 <= low) & (low <= inner[0] + 1e-6))
    assert np.all((inner[1] - 1e-6 <= high) & (high <= outer[1] + 1e-6))


def test_exported_draws_come_in_the_shares_of_the_item_probabilities(found, labellings):
    p = found.probabilities
    shares = np.column_stack([(labellings == c).mean(axis=1) for c in range(p.shape[1])])
    assert (np.abs(shares - p) <= 5 * np.sqrt(p * (1 - p) / N_DRAWS) + 2 / N_DRAWS).all()
    known = found.data.gold != NO_GOLD
    assert (labellings[known] == found.data.gold[known, None]).all()


def test_prevalence_is_counted_in_those_draws(found, labellings):
    table = bc.prevalence(found)
    assert table.to_dict("index") == found.summary["prevalence"]
    np.testing.assert_allclose(table["mean"], found.probabilities.mean(axis=0))
    shares = np.array([(labellings == c).mean(axis=0) for c in range(len(table))])
    assert_describes(shares, table["mean"], table["low"], table["high"])


def test_prevalence_by_group_adds_up_to_the_whole(found):
    halves = pd.Series(np.arange(found.data.n_items) % 2, found.data.items)
    by_group = bc.prevalence(found, halves)["mean"].groupby(level=-1).mean()
    np.testing.assert_allclose(by_group, bc.prevalence(found)["mean"], atol=0.015)


def test_annotators_accuracies_are_counted_in_those_draws(found, labellings):
    data, table = found.data, found.annotators
    right = pd.DataFrame(labellings[data.item] == data.label[:, None]).groupby(data.annotator)
    expected = pd.Series(found.probabilities[data.item, data.label]).groupby(data.annotator).mean()
    np.testing.assert_allclose(table["accuracy"], expected)
    bounds = table["accuracy_low"], table["accuracy_high"]
    assert_describes(right.mean().to_numpy(), table["accuracy"], *bounds)


def test_wrong_labels_are_counted_in_those_draws(found, labellings):
    wrong = bc.decide(found).wrong
    assert wrong.mean == pytest.approx((1 - found.items["confidence"]).sum())
    counts = (labellings != found.probabilities.argmax(axis=1)[:, None]).sum(axis=0)
    assert_describes(counts, *wrong)


def test_a_saved_fit_predicts_its_own_items_as_it_did(found, tmp_path):
    found.save(tmp_path / "fit.nc")
    again = bc.predict(bc.load(tmp_path / "fit.nc"), found.data.to_frame())
    free = found.data.gold == NO_GOLD
    np.testing.assert_allclose(again.filter(like="p_")[free], found.probabilities[free], atol=1e-5)


def test_labels_needed_starts_from_the_confidence_that_the_items_have(found):
    now = found.items["confidence"][found.data.gold == NO_GOLD].mean()
    curve = bc.describe_task(found).accuracy_by_labels
    assert curve[found.data.n_labels // found.data.n_items] == pytest.approx(now, abs=0.025)


def test_one_label_is_no_better_than_its_annotator_where_plain_votes_count(quick):
    made = crowd(400, [0.9] * 9)
    rng = np.random.default_rng(1)
    # On half of the items everyone guesses, which no independent model allows.
    guessed = (rng.random(400) < 0.5).repeat(9)
    label = made.frame["label"].mask(guessed, rng.integers(2, size=3600).astype(str))
    found = quick(made.frame.assign(label=label), "auto")
    assert found.summary["calibration"]["correction"]["vote_weight"] > 0.25
    curve = bc.describe_task(found).accuracy_by_labels
    assert curve[1] == pytest.approx(found.annotators["accuracy"].mean(), abs=0.05)


def test_the_models_own_estimates_stay_beside_the_calibrated(found):
    own, table = found.posterior.mean(["chain", "draw"]), found.annotators
    np.testing.assert_allclose(table["model_accuracy"], own["accuracy"], rtol=1e-6)
    means = [share["mean"] for share in found.summary["model_prevalence"].values()]
    np.testing.assert_allclose(means, own["prevalence"], rtol=1e-6)


def test_a_named_model_has_only_its_own(fit):
    assert "model_prevalence" not in fit.summary and "model_accuracy" not in fit.annotators
    assert fit.calibration is None
