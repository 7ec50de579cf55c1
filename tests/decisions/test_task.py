"""How hard the task is."""

import json

import krippendorff
import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import bayescrowd as bc
from bayescrowd.diagnostics import agreement as module
from bayescrowd.diagnostics.agreement import class_agreement
from tests.crowds import crowd


def long(answers):
    """Labels from an array `(item, annotator)`, with NaN for no label."""
    wide = pd.DataFrame(answers).rename_axis("item").reset_index()
    return wide.melt("item", var_name="annotator", value_name="label").dropna()


def test_the_population_is_recovered(fit):
    task = bc.describe_task(fit)
    assert task.accuracy.mean == pytest.approx(0.75, abs=0.03)
    assert task.spread.mean == pytest.approx(np.std([0.6, 0.7, 0.8, 0.9]), abs=0.03)
    assert task.new_annotator.low < 0.62 < 0.87 < task.new_annotator.high
    assert json.loads(json.dumps(task.to_dict(), allow_nan=False))["target"] == 0.95


def test_fixed_priors_do_not_stand_for_the_population(quick):
    task = bc.describe_task(quick(crowd(300, [0.92] * 6).labels, "dawid-skene"))
    assert task.new_annotator.low > 0.85


def test_labels_needed_follow_the_binomial_for_equal_annotators(quick):
    task = bc.describe_task(quick(crowd(1500, [0.75] * 10).labels), target=0.88)
    for n in (1, 3, 5, 9):
        assert task.accuracy_by_labels[n] == pytest.approx(binom.sf(n // 2, n, 0.75), abs=0.015)
    assert task.labels_needed == 5


def test_an_unreachable_target_is_said_to_be(fit):
    task = bc.describe_task(fit, 1 - 1e-9)
    assert task.labels_needed is None
    assert "Even 25 labels" in str(task)


def test_the_most_confused_classes_come_first(quick):
    rng = np.random.default_rng(0)
    truth = rng.integers(3, size=(400, 1))
    answers = np.where((truth == 2) & (rng.random((400, 6)) < 0.3), 0, truth)
    first = bc.describe_task(quick(long(answers))).confused.iloc[0]
    assert (first["truth"], first["label"]) == ("2", "0")
    assert first["rate"] == pytest.approx(0.3, abs=0.05)


def test_agreement_by_hand():
    nan = np.nan
    found = class_agreement(bc.read(long([[0, 0, 1], [1, 1, nan], [0, 1, nan], [0, nan, nan]])))
    # Seven labels can be paired: three 0s and four 1s.
    raw, chance = (3 * (1 / 3) + 2 * 1 + 2 * 0) / 7, (3 * 2 + 4 * 3) / (7 * 6)
    assert found[:3] == pytest.approx((raw, chance, (raw - chance) / (1 - chance)))


def test_alpha_of_classes_is_the_librarys(people):
    theirs = krippendorff.alpha(value_counts=people.labels.votes, level_of_measurement="nominal")
    assert class_agreement(people.labels).alpha == pytest.approx(theirs)


def test_alpha_of_a_sample_of_ratings_is_close(people, monkeypatch):
    whole = module.rating_agreement(people.labels)
    monkeypatch.setattr(module, "MOST_CELLS", 9 * 400)
    sampled = module.rating_agreement(people.labels)
    assert (whole.alpha_items, sampled.alpha_items) == (600, 400)
    assert sampled.alpha == pytest.approx(whole.alpha, abs=0.05)


def test_single_labels_have_no_agreement():
    assert class_agreement(crowd(20, [0.8] * 3, per_item=1).labels) == (None, None, None, 0)


def test_prevalence_by_group_is_not_pulled_together(quick):
    site, shares = np.repeat(["north", "south"], 1000), np.array([0.1, 0.7])
    estimates, averages, covered = [], [], 0
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth = rng.random(2000) < shares.repeat(1000)
        labels = long((truth[:, None] ^ (rng.random((2000, 4)) < 0.25)).astype(int))
        found = quick(labels)
        groups = labels.assign(site=site[labels["item"]])
        table = bc.prevalence(found, groups, by="site").xs("1", level="class")
        estimates.append(table["mean"])
        averages.append(found.probabilities[:, 1].reshape(2, -1).mean(axis=1))
        covered += ((table["low"] < shares) & (shares < table["high"])).sum()
    np.testing.assert_allclose(np.mean(estimates, axis=0), shares, atol=0.02)
    assert (np.abs(np.mean(averages, axis=0) - shares) > 0.08).all()
    assert covered >= 11
    assert bc.prevalence(found).loc["1"].to_dict() == found.summary["prevalence"]["1"]


def test_items_without_a_group_are_counted_and_two_groups_refused(fit, vote):
    table = bc.prevalence(vote, {"i0": "x", "i1": "x"})
    assert table["n_items"].groupby("group").first().to_dict() == {"(no group)": 598, "x": 2}
    assert table["low"].isna().all()
    with pytest.raises(bc.DataError, match="item 'i0' has another group"):
        bc.prevalence(fit, pd.DataFrame({"item": ["i0", "i0"], "group": ["x", "y"]}))
