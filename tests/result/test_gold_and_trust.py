"""What a fit says of its gold, and of how far to trust it."""

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.cli.terminal import print_summary


def test_annotators_get_their_record_on_the_gold(auto_with_gold, people):
    rows = people.frame[: 120 * 3]
    right = (rows["label"].astype(int) == people.truth[:120].repeat(3)).groupby(rows["annotator"])
    table = auto_with_gold.annotators
    assert table["n_gold"].to_dict() == right.size().to_dict()
    assert table["gold_accuracy"].to_dict() == pytest.approx(right.mean().to_dict())


def test_the_record_counts_likely_picks_less_and_is_empty_without_gold_labels(quick):
    rows = [("x", "a", "1"), ("y", "a", "0"), ("z", "b", "0")]
    gold = pd.DataFrame({"item": ["x", "y"], "label": "1", "inclusion": [0.2, 0.8]})
    frame = pd.DataFrame(rows, columns=["item", "annotator", "label"])
    table = quick(frame, "majority", gold=gold).annotators
    assert table["n_gold"].tolist() == [2, 0]
    np.testing.assert_allclose(table["gold_accuracy"], [0.8, np.nan])


def test_gold_overrules_a_fooled_crowd(overruled, fooled):
    assert (overruled.probabilities.argmax(axis=1) == fooled.truth)[100:].mean() > 0.7
    assert "gold_disagrees" in dict(overruled.warnings)
    table = overruled.annotators
    np.testing.assert_allclose(table["accuracy"], table["gold_accuracy"], atol=0.1)
    assert "keep" not in set(table["verdict"])


@pytest.mark.parametrize(
    ("kind", "level"),
    [("auto", "unchecked"), ("auto_with_gold", "checked"), ("vote", "unchecked")],
)
def test_trust_is_in_the_summary_the_terminal_and_the_saved_fit(
    request, kind, level, tmp_path, capsys
):
    fit = request.getfixturevalue(kind)
    assert fit.summary["trust"] == {"level": level, "text": fit.trust.text}
    print_summary(fit, tmp_path)
    text = fit.trust.text.replace("DIR/fit.nc", str(tmp_path / "fit.nc"))
    assert f"Trust: {level}. {text}" in capsys.readouterr().out
    fit.save(tmp_path / "fit.nc")
    assert bc.load(tmp_path / "fit.nc").trust == fit.trust
