"""Kinds of crowd on which a model of agreement alone goes wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd

APPROX = {"method": "approx", "draws": 50}


def as_gold(labels, items):
    return {f"i{i}": str(labels[i]) for i in items}


def accuracy(fit, truth):
    return (fit.probabilities.argmax(axis=1) == truth).mean()


@pytest.mark.parametrize(("n_classes", "n_ring", "seed"), [(3, 11, 1), (2, 8, 2)])
def test_a_ring_of_colluders_counts_once(n_classes, n_ring, seed):
    _, truth, frame = crowd(1000, [0.8] * 30, n_classes, 5, seed)
    script = np.random.default_rng(seed + 100).integers(n_classes, size=1000).astype(str)
    ring = [f"a{j}" for j in range(n_ring)]
    frame["label"] = frame["label"].mask(frame["annotator"].isin(ring), script.repeat(5))
    fit = bc.fit(frame, **APPROX)
    assert accuracy(fit, truth) > 0.8
    assert [sorted(group) for group in fit.summary["dependence"]["groups"]] == [sorted(ring)]
    assert (fit.annotators["verdict"].drop(ring) == "drop").sum() <= 1
    assert (fit.annotators["verdict"][ring] == "keep").sum() == 0


@pytest.mark.parametrize(("n_items", "share", "n_classes"), [(6000, 0.01, 2), (3000, 0.02, 3)])
def test_a_rare_class_stays_rare(n_items, share, n_classes):
    rng = np.random.default_rng(n_items)
    _, uniform, frame = crowd(n_items, rng.uniform(0.88, 0.97, 25), n_classes, 5)
    truth = np.where(rng.random(n_items) < share, 0, rng.integers(1, n_classes, n_items))
    frame["label"] = (frame["label"].astype(int) + (truth - uniform).repeat(5)) % n_classes
    fit = bc.fit(frame, **APPROX)
    total, found = fit.items["p_0"].sum(), fit.summary["prevalence"]["0"]
    assert 0.7 < total / (truth == 0).sum() < 1.4
    assert found["mean"] == pytest.approx(total / n_items)
    assert found["low"] <= (truth == 0).mean() <= found["high"]
    assert fit.items["confidence"].max() > 0.99


@pytest.mark.parametrize(
    ("n_items", "n_annotators", "per_item", "n_classes"),
    [(1000, 5, 5, 3), (60, 3, 3, 2), (5000, 80, 4, 2)],
)
def test_a_unanimous_crowd_may_have_no_wrong_label(n_items, n_annotators, per_item, n_classes):
    fit = bc.fit(crowd(n_items, [1.0] * n_annotators, n_classes, per_item).labels, **APPROX)
    assert bc.decide(fit).wrong.low == 0
    assert "never disagree" in fit.trust.text


@pytest.mark.parametrize(("n_gold", "n_wrong", "n_classes"), [(20, 5, 2), (60, 8, 4)])
def test_wrong_gold_is_found_and_both_readings_are_given(n_gold, n_wrong, n_classes):
    data, truth, _ = crowd(600, [0.92] * 12, n_classes, 7)
    given = (truth + (np.arange(600) < n_wrong)) % n_classes
    fit = bc.fit(data, gold=as_gold(given, range(n_gold)), **APPROX)
    suspects = set(bc.suspect_gold(fit).index)
    assert len(suspects) >= n_wrong - 1
    assert suspects <= {f"i{i}" for i in range(n_wrong)}
    assert "Either the gold is wrong or the crowd is" in dict(fit.warnings)["gold_disagrees"]
    assert fit.trust.level == "doubtful"
    assert accuracy(fit, given) > 0.97


def test_gold_overrules_a_fooled_majority():
    """Six judges fall for the same half of the items, and two others do not."""
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=600)
    lure = truth ^ (rng.random(600) < 0.55)
    said = np.stack([lure] * 6 + [truth] * 2) ^ (rng.random((8, 600)) < 0.1)
    frame = pd.DataFrame(
        [(f"i{i}", f"a{j}", label) for (j, i), label in np.ndenumerate(said)],
        columns=["item", "annotator", "label"],
    )
    assert accuracy(bc.fit(frame, **APPROX), truth) < 0.7
    fit = bc.fit(frame, gold=as_gold(truth, range(100)), **APPROX)
    assert accuracy(fit, truth) > 0.85
    assert "gold_disagrees" in dict(fit.warnings)

    table = fit.annotators
    assert (table["n_gold"] == 100).all()
    np.testing.assert_allclose(table["gold_accuracy"], (said == truth)[:, :100].mean(axis=1))
    assert (table["verdict"] == "keep").tolist() == [False] * 6 + [True] * 2
    actual = (said == truth).mean(axis=1)
    assert (table["accuracy_low"].le(actual) & table["accuracy_high"].ge(actual)).sum() >= 6


def test_a_repeated_label_is_not_shared_error():
    frame = crowd(600, [0.75] * 8, 2, 4).frame
    again = frame[frame["annotator"].isin(["a0", "a1"])]
    once, often = (bc.fit(each, **APPROX) for each in (frame, pd.concat([frame, *[again] * 6])))
    assert "poor_fit" not in dict(often.warnings)
    assert often.trust.level == "unchecked"
    assert abs(often.summary["calibration"]["shared_error"]["correlation"]) < 0.02
    np.testing.assert_allclose(often.probabilities, once.probabilities, atol=0.02)


def test_gold_that_was_picked_for_being_wrong_is_weighed_by_its_chances():
    """The crowd is misled on 15% of the items, and those are picked six times as often."""
    rng = np.random.default_rng(0)
    data, seen, _ = crowd(3000, [0.9] * 5)
    misled = rng.random(3000) < 0.15
    truth, chance = seen ^ misled, np.where(misled, 0.36, 0.06)
    at = np.flatnonzero(rng.random(3000) < chance)
    gold = pd.DataFrame({"item": data.items[at], "label": truth[at], "inclusion": chance[at]})
    rest = np.setdiff1d(np.arange(3000), at)
    weighed, naive = (
        bc.fit(data, gold=each, **APPROX).probabilities[rest, seen[rest]].mean()
        for each in (gold, gold.drop(columns="inclusion"))
    )
    assert weighed == pytest.approx(0.85, abs=0.06)
    assert naive < 0.65


@pytest.fixture(scope="module")
def sound():
    data, truth, _ = crowd(1000, [0.8] * 8, per_item=3)
    return data, truth, bc.fit(data, **APPROX)


def assert_set_aside(fit, before, why):
    rest = fit.data.gold < 0
    assert why in dict(fit.warnings)["gold_not_random"]
    assert fit.trust.level == "unchecked"
    assert "not picked at random" in fit.trust.text
    assert (fit.items["confidence"][~rest] == 1).all()
    np.testing.assert_allclose(fit.probabilities[rest], before.probabilities[rest], atol=1e-5)


@pytest.mark.parametrize("n_gold", [10, 25, 60])
def test_corrections_of_the_crowd_s_mistakes_change_only_their_items(sound, n_gold):
    data, truth, before = sound
    mistakes = np.flatnonzero(before.probabilities.argmax(axis=1) != truth)[:n_gold]
    fit = bc.fit(data, gold=as_gold(truth, mistakes), **APPROX)
    assert_set_aside(fit, before, "got them wrong")
    assert (fit.annotators["verdict"] == "keep").all()


@pytest.mark.parametrize("n_gold", [15, 100])
def test_gold_of_one_class_does_not_move_the_other_items(sound, n_gold):
    data, truth, before = sound
    fit = bc.fit(data, gold=as_gold(truth, np.flatnonzero(truth)[:n_gold]), **APPROX)
    assert_set_aside(fit, before, "for their class")


def test_balanced_gold_does_not_make_a_rare_class_common():
    rng = np.random.default_rng(0)
    _, uniform, frame = crowd(2000, [0.85] * 8, per_item=3)
    truth = (rng.random(2000) < 0.055).astype(int)
    frame["label"] = frame["label"].astype(int) ^ (truth ^ uniform).repeat(3)
    picked = [*np.flatnonzero(truth)[:50], *np.flatnonzero(truth == 0)[:50]]
    fit = bc.fit(frame, gold=as_gold(truth, picked), **APPROX)
    found = fit.summary["prevalence"]["1"]
    assert found["low"] <= truth.mean() <= found["high"]
    assert "gold_not_random" in dict(fit.warnings)


def test_random_gold_overrules_a_crowd_that_has_its_classes_swapped(sound):
    data, truth, _ = sound
    fit = bc.fit(data, gold=as_gold(1 - truth, range(100)), **APPROX)
    assert accuracy(fit, 1 - truth) > 0.85
    assert fit.trust.level == "doubtful"


def test_gold_on_hard_items_is_used_and_condemns_no_one(sound):
    data, truth, before = sound
    hardest = before.probabilities.max(axis=1).argsort()[:150]
    fit = bc.fit(data, gold=as_gold(truth, hardest), **APPROX)
    assert fit.summary["calibration"]["gold"]["n_gold"] == 150
    assert (fit.annotators["verdict"] == "keep").all()


def test_gold_that_only_breaks_ties_does_not_disagree():
    data, truth, _ = crowd(500, [0.6] * 2, 5)
    fit = bc.fit(data, gold=as_gold(truth, range(5)), **APPROX)
    assert "gold_disagrees" not in dict(fit.warnings)


@pytest.mark.parametrize("per_item", [7, 1])
def test_a_classifier_counts_even_where_only_votes_can_be_trusted(per_item):
    rng = np.random.default_rng(0)
    truth, ease = rng.integers(2, size=600), rng.beta(2.2, 0.8, 600)
    said = truth ^ (rng.random((per_item, 600)) > ease)
    frame = pd.DataFrame(
        [(f"i{i}", f"a{j}", label) for (j, i), label in np.ndenumerate(said)],
        columns=["item", "annotator", "label"],
    )
    signal = 4 * truth - 2 + rng.normal(size=600)
    prior = pd.DataFrame({"item": frame["item"][:600], "p_1": 1 / (1 + np.exp(-4 * signal))})
    fit = bc.fit(frame, prior=prior, **APPROX)
    assert accuracy(fit, truth) > 0.96
    again = bc.predict(fit, frame, prior=prior)
    np.testing.assert_allclose(again["p_1"], fit.items["p_1"], atol=0.03)


def test_annotators_without_weight_identify_nothing(sound):
    data = sound[0]
    alone = bc.fit(replace(data, annotator_weight=np.eye(8)[0]), **APPROX)
    assert "unidentified" in dict(alone.warnings)
    with pytest.raises(bc.DataError, match="every annotator_weight is 0"):
        bc.fit(replace(data, annotator_weight=np.zeros(8)), **APPROX)


def test_one_label_does_not_pass_for_a_unanimous_crowd():
    rng = np.random.default_rng(0)
    truth, ease = rng.integers(2, size=600), rng.beta(1.2, 0.5, 600)
    said = truth ^ (rng.random((12, 600)) > ease)
    frame = pd.DataFrame(
        [(f"i{i}", f"a{j}", label) for (j, i), label in np.ndenumerate(said)],
        columns=["item", "annotator", "label"],
    )
    fit = bc.fit(frame, **APPROX)
    assert fit.summary["calibration"]["correction"]["vote_weight"] == 1
    alone = bc.predict(fit, frame[frame["annotator"] == "a0"])
    assert alone["confidence"].mean() == pytest.approx((said[0] == truth).mean(), abs=0.1)
