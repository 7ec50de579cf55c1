import math
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.baselines.registry import BASELINES
from tests.crowds import crowd

every_baseline = pytest.mark.parametrize("name", BASELINES)
LABELS, TRUTH, FRAME = crowd(60, [0.7, 0.8, 0.9, 0.95], n_classes=3)
WITH_GOLD = LABELS.with_gold(np.where(np.arange(60) < 15, TRUTH, -1))


@every_baseline
def test_finds_the_labels_and_leaves_intervals_empty(name, tmp_path):
    bc.fit(WITH_GOLD, model=name).save(tmp_path / "fit.nc")
    fit = bc.load(tmp_path / "fit.nc")

    assert fit.model == BASELINES[name]()
    assert (fit.probabilities.argmax(axis=1) == TRUTH).mean() > 0.9
    assert fit.annotators["accuracy"].between(0.5, 1).all()
    assert fit.annotators[["accuracy_low", "accuracy_high"]].isna().all(axis=None)


@every_baseline
def test_gold_overrules_a_unanimous_vote(name):
    item = np.flatnonzero(LABELS.votes.max(axis=1) == 4)[-1]
    gold = WITH_GOLD.gold.copy()
    gold[item] = (TRUTH[item] + 1) % 3

    fit = bc.fit(LABELS.with_gold(gold), model=name)

    assert fit.probabilities[item, gold[item]] == pytest.approx(1)


@every_baseline
def test_copes_with_an_unused_class_an_idle_annotator_and_a_bare_item(name):
    gold = pd.DataFrame({"item": ["i0"], "label": [TRUTH[0]]})
    labels = bc.read(FRAME, classes=range(4), gold=gold)
    labels = labels.take_rows((labels.annotator != 0) & (labels.item != 59))

    groups = BASELINES[name]().estimate(labels)

    np.testing.assert_allclose(groups["item_summary"]["probability"].sum("truth"), 1)
    np.testing.assert_allclose(groups["posterior"]["confusion"].sum("label"), 1)
    np.testing.assert_allclose(groups["posterior"]["prevalence"].sum("truth"), 1)


@every_baseline
@pytest.mark.parametrize("value", [-1, math.nan, math.inf])
def test_refuses_impossible_settings(name, value):
    for field in BASELINES[name]().settings:
        with pytest.raises(bc.DataError, match=f"{name}: {field} is"):
            BASELINES[name](**{field: value})


def test_no_baseline_imports_pymc():
    script = f"""
import sys, bayescrowd as bc
labels = bc.example("dentists")
for name in {list(BASELINES)}:
    bc.fit(labels.with_gold(labels.votes[:, 1] // 5 * 2 - 1), model=name)
assert not {{"pymc", "pytensor"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
