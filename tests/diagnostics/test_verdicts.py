"""Who to keep."""

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd


def joined(made, **others):
    """The crowd's labels, and those of more annotators on its first items."""
    extra = [
        pd.DataFrame({"item": made.labels.items[: len(v)], "annotator": k, "label": v.astype(str)})
        for k, v in others.items()
    ]
    return pd.concat([made.frame, *extra])


@pytest.mark.parametrize("model", ["hierarchical", "dawid-skene", "dawid-skene-em", "majority"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_each_kind_of_annotator_gets_its_verdict(quick, model, n_classes):
    made = crowd(300, [0.85] * 8, n_classes, per_item=5)
    rng, truth = np.random.default_rng(1), made.truth
    labels = joined(
        made,
        random=rng.integers(n_classes, size=300),
        constant=np.ones(300, int),
        contrarian=(truth + 1) % n_classes,
        biased=np.where(rng.random(300) < 0.45, 0, truth),
        new=1 - truth[:4].clip(max=1),
    )
    table = quick(labels, model).annotators
    expected = {"random": "drop", "constant": "drop", "contrarian": "review", "biased": "review"}
    expected |= {"new": "unknown"} | {f"a{j}": "keep" for j in range(8)}
    assert table["verdict"].to_dict() == expected
    assert "'1' 100%" in table["reason"]["constant"]
    assert table["reason"]["contrarian"].startswith("Contrarian")
    assert "'0'" in table["reason"]["biased"]


def test_a_constant_answer_is_dropped_despite_high_accuracy(quick):
    rng = np.random.default_rng(0)
    truth = rng.random(600) < 0.07
    answers = {f"a{j}": truth ^ (rng.random(600) < 0.1) for j in range(5)}
    wide = pd.DataFrame(answers | {"lazy": np.zeros(600, bool)}).astype(int).rename_axis("item")
    table = quick(
        wide.reset_index().melt("item", var_name="annotator", value_name="label")
    ).annotators
    assert table["accuracy"].idxmax() == "lazy"
    assert table["verdict"].to_dict() == dict.fromkeys(answers, "keep") | {"lazy": "drop"}


def test_swapping_two_of_many_classes_is_reviewed(quick):
    made = crowd(600, [0.85] * 5, 8)
    swapped = np.array([1, 0, 2, 3, 4, 5, 6, 7])[made.truth]
    assert quick(joined(made, swaps=swapped)).annotators["verdict"]["swaps"] == "review"


def test_repeating_ones_own_guess_is_no_evidence(quick):
    made = crowd(200, [0.85] * 4)
    guesses = np.random.default_rng(5).integers(2, size=200)
    own = joined(made, twice=guesses).query("annotator == 'twice'")
    table = quick(pd.concat([made.frame, own, own]), "dawid-skene-em").annotators
    assert table["verdict"]["twice"] == "drop"


def test_with_one_label_an_item_no_one_is_judged(quick):
    made = crowd(300, [0.9, 0.5, 0.9], per_item=1)
    assert set(quick(made.labels).annotators["verdict"]) == {"unknown"}


def test_gold_alone_can_judge_annotators(quick):
    made = crowd(600, [0.9, 0.5, 0.9], per_item=1)
    gold = pd.Series(made.truth, made.labels.items)[:500]
    assert list(quick(made.labels, gold=gold).annotators["verdict"]) == ["keep", "drop", "keep"]


def test_verdicts_are_saved(fit, saved):
    columns = ["verdict", "reason"]
    pd.testing.assert_frame_equal(bc.load(saved).annotators[columns], fit.annotators[columns])
