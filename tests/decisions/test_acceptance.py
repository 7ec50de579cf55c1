"""Which labels can be used: accepting, costs, the count of wrong labels, exports and scores."""

import runpy

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.decisions.label_draws import probability_draws
from bayescrowd.decisions.scoring import metrics
from tests.crowds import crowd

COSTS = {"0": {"1": 9, "2": 9}, "1": {"0": 0.5}}
MATRIX = np.array([[0, 9, 9], [0.5, 0, 1], [1, 1, 0]])


def test_a_confidence_accepts_exactly_the_items_that_reach_it(tempered):
    decided, items = bc.decide(tempered, 0.7), tempered.items
    sure = items["confidence"] >= 0.7
    assert 0 < decided.accepted == sure.sum() < len(items)
    pd.testing.assert_series_equal(decided.items["label"], items["label"].where(sure))
    assert decided.wrong.mean == pytest.approx((1 - items["confidence"][sure]).sum())
    assert decided.wrong.low < decided.wrong.mean < decided.wrong.high


def test_trade_off_agrees_with_deciding_at_each_confidence(fit):
    for confidence, row in bc.trade_off(fit, [0, 0.8, 1]).iterrows():
        decided = bc.decide(fit, confidence)
        assert (row["kept"], row["wrong"]) == (decided.accepted, pytest.approx(decided.wrong.mean))


def test_a_costly_mistake_moves_decisions_to_least_expected_cost_and_may_abstain(fit):
    decided = bc.decide(fit, costs=COSTS, abstain_cost=0.4).items
    for (_, row), p in zip(decided.iterrows(), fit.probabilities):
        options = {str(k): sum(p[c] * MATRIX[c, k] for c in range(3)) for k in range(3)}
        options["abstain"] = 0.4
        assert row.fillna("abstain")["label"] == min(options, key=options.get)
        assert row["expected_cost"] == pytest.approx(min(options.values()))
    assert decided["label"].isna().any()
    cautious = bc.decide(fit, costs=COSTS).items["label"]
    assert (cautious == "0").sum() > (fit.items["label"] == "0").sum()


def test_every_form_of_cost_table_means_the_same(fit, tmp_path):
    (tmp_path / "long.csv").write_text("truth,label,cost\n0,1,9\n0,2,9\n1,0,0.5\n")
    (tmp_path / "matrix.csv").write_text("truth;2;1;0\n1;1;0;0,5\n0;9;9;0\n2;;1;1\n")
    expected = bc.decide(fit, costs=COSTS).items
    for costs in (MATRIX, pd.DataFrame(MATRIX), tmp_path / "long.csv", tmp_path / "matrix.csv"):
        pd.testing.assert_frame_equal(bc.decide(fit, costs=costs).items, expected)
    priced = pd.DataFrame(MATRIX).assign(abstain=0.4)
    pd.testing.assert_frame_equal(
        bc.decide(fit, costs=priced).items, bc.decide(fit, costs=COSTS, abstain_cost=0.4).items
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("0,1,2\ncat,1,2", r"row 3: 'cat' is not one of the classes"),
        ("0,1,much", r"row 2: 'much' is not a number"),
        ('0,1,"1,000"', r"row 2: '1,000' could have decimals or thousands"),
        ("0,1,-1", r"row 2: '-1' is not a number of 0 or more"),
        ("0,1,2\n0,1,3", r"row 3: .* already has a cost"),
        ("0,abstain,2", r"no cost of abstaining when the truth is '1'"),
    ],
)
def test_a_bad_cost_table_is_refused(fit, tmp_path, rows, message):
    (tmp_path / "costs.csv").write_text(f"truth,label,cost\n{rows}\n")
    with pytest.raises(bc.DataError, match=message):
        bc.decide(fit, costs=tmp_path / "costs.csv")


@pytest.mark.parametrize(
    "rule", [{"confidence": 90}, {"confidence": 0.9, "costs": COSTS}, {"abstain_cost": -1}]
)
def test_a_bad_rule_is_refused(fit, rule):
    with pytest.raises(bc.DataError):
        bc.decide(fit, **rule)


def test_the_interval_for_wrong_labels_covers_the_truth_without_being_wide(quick):
    covered = 0
    for seed in range(10):
        made = crowd(400, np.linspace(0.6, 0.9, 10), per_item=3, seed=seed)
        found = quick(made.labels)
        wrong = bc.decide(found).wrong
        covered += wrong.low <= (found.probabilities.argmax(1) != made.truth).sum() <= wrong.high
        assert wrong.high - wrong.low < wrong.mean
    assert covered >= 8


def test_doubt_about_a_calibration_widens_the_interval_and_gold_narrows_it(
    fit, auto, auto_with_gold
):
    own, calibrated, checked = (bc.decide(each).wrong for each in (fit, auto, auto_with_gold))
    assert calibrated.low < own.mean < own.high < calibrated.high
    widths = [(high - low) / mean for mean, low, high in (own, checked, calibrated)]
    assert widths == sorted(widths)


def test_a_calibrated_interval_reaches_down_to_an_independent_crowd(quick):
    made = crowd(1500, [0.85] * 10, n_classes=3, per_item=7)
    found = quick(made.labels, "auto")
    wrong, actual = bc.decide(found).wrong, (found.probabilities.argmax(1) != made.truth).sum()
    assert wrong.low <= actual < wrong.mean / 3


def test_a_point_estimate_decides_but_counts_no_errors(vote):
    decided = bc.decide(vote, 2 / 3)
    assert decided.accepted == vote.items["majority"].notna().sum()
    assert decided.wrong is None
    assert bc.trade_off(vote)["wrong"].isna().all()
    with pytest.raises(bc.DataError, match="point estimate"):
        bc.draw_labels(vote)


def test_exports_agree_with_the_final_probabilities(tempered):
    np.testing.assert_array_equal(bc.soft_labels(tempered), tempered.items.filter(like="p_"))
    np.testing.assert_allclose(
        np.mean(list(probability_draws(tempered)), axis=0), tempered.probabilities, atol=1e-9
    )
    draws = bc.draw_labels(tempered, 600)
    shares = np.column_stack([(draws == name).mean(axis=1) for name in tempered.data.classes])
    assert np.abs(shares - tempered.probabilities).max() < 0.1


def test_draws_are_joint_and_repeatable(quick):
    found = quick(crowd(1500, [0.7, 0.7, 0.7]).labels)
    draws, p = bc.draw_labels(found, 100), found.probabilities[:, 1]
    # Items drawn one by one would give the count of a class only this variance.
    assert (draws == "1").sum().var() > 2 * (p * (1 - p)).sum()
    pd.testing.assert_frame_equal(draws, bc.draw_labels(found, 100))
    assert not draws.equals(bc.draw_labels(found, 100, seed=1))


@pytest.mark.parametrize("model", ["hierarchical", "majority"])
def test_gold_that_the_crowd_contradicts_is_listed(quick, model):
    made = crowd(200, [0.92] * 7)
    gold = pd.Series(made.truth[:40], made.labels.items[:40])
    spoilt = gold.index[(made.labels.votes[:40].max(axis=1) == 7)][:2]
    gold[spoilt] = 1 - gold[spoilt]
    found = quick(made.labels, model, gold=gold)
    assert set(bc.suspect_gold(found).index) == set(spoilt)
    assert (found.items["confidence"][gold.index] == 1).all()


def test_without_gold_nothing_is_suspect(fit):
    assert bc.suspect_gold(fit).empty


def test_metrics_by_hand():
    found = metrics(np.array([[0.85, 0.15], [0.5, 0.5], [0.25, 0.75]]), np.array([0, 1, -1]))
    assert found == pytest.approx(
        {
            "accuracy": (1 + 0.5 + 0) / 3,
            "log_loss": -np.log([0.85, 0.5, 1e-12]).mean(),
            "brier": (2 * 0.15**2 + 0.5 + 0.25**2 + 0.75**2 + 1) / 3,
            "ece": (0.15 + 0 + 0.75) / 3,
        }
    )


def test_score_matches_the_scorer_of_the_public_sets(public_data, fit, vote, people):
    reference = runpy.run_path(str(public_data.parent / "tools" / "score.py"))["score"]
    truth = pd.Series(people.truth.astype(str), people.labels.items)
    truth.iloc[:3] = "unheard of"
    for found in (fit, vote):
        expected, actual = reference(bc.soft_labels(found), truth), bc.score(found, truth)
        assert {name: actual[name] for name in expected} == pytest.approx(expected)
        assert actual["n_unknown_class"] == 3


def test_score_leaves_out_gold_and_counts_unknown_items(quick, people):
    truth = pd.Series(people.truth, people.labels.items)
    found = quick(people.labels, gold=truth[:100])
    scored = bc.score(found, pd.concat([truth, pd.Series({"elsewhere": 1})]))
    assert (scored["n_scored"], scored["n_gold"], scored["n_not_in_fit"]) == (500, 100, 1)
    assert scored["accuracy"] == (found.probabilities.argmax(1) == people.truth)[100:].mean()
    for wrong in (truth[:100], {"elsewhere": 1}, {"i200": "cat"}):
        with pytest.raises(bc.DataError):
            bc.score(found, wrong)
