"""Warnings about who labelled what."""

import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.diagnostics.design import check_design
from tests.crowds import crowd


def design(teams, gold=None):
    """Item `i` is labelled by the annotators in `teams[i]`, one letter each."""
    rows = [
        (f"i{i}", who, (i + n) % 2) for i, team in enumerate(teams) for n, who in enumerate(team)
    ]
    return bc.read(pd.DataFrame(rows, columns=["item", "annotator", "label"]), gold=gold)


def gold_for(*items):
    return {f"i{i}": n % 2 for n, i in enumerate(items)}


@pytest.mark.parametrize(
    ("teams", "gold", "expected"),
    [
        ("abc abc", None, []),
        ("ab bc ca", None, []),
        ("a b c d", None, ["unidentified"]),
        ("aaa bbb ccc", None, ["unidentified", "repeated_labels"]),
        ("ab ab aab", None, ["unidentified", "repeated_labels"]),
        ("ra rb rc", None, ["unidentified"]),
        ("ab cd", None, ["unidentified", "disconnected"]),
        ("abc def", None, ["disconnected"]),
        ("abc def cd", None, []),
        # Gold counts once there is enough of it, of more than one class, for most annotators.
        ("ab " * 99, gold_for(0), ["unidentified"]),
        ("ab " * 99, gold_for(*range(19)), ["unidentified"]),
        ("ab " * 99, gold_for(*range(20)), []),
        ("ab " * 99, dict.fromkeys(gold_for(*range(50)), 1), ["unidentified"]),
        ("a b c " * 99, gold_for(*range(30)), ["unidentified"]),
        ("a b c " * 99, gold_for(*range(0, 99, 3)), ["unidentified"]),
        ("a b c " * 99, gold_for(*range(60)), []),
        ("a " * 99 + "b " * 9, gold_for(*range(20)), ["disconnected"]),
        ("abc " * 30 + "def " * 30, gold_for(0, 30), ["disconnected"]),
        ("abc " * 30 + "def " * 30, gold_for(*range(10, 50)), []),
        # So does overlap.
        ("a b c " * 99 + "abc", None, ["unidentified"]),
        ("a b c " * 99 + "abc " * 20, None, []),
        ("ab " * 99 + "abc", None, ["unidentified"]),
        ("ab bc " * 99 + "ca", None, ["unidentified"]),
        ("ab bc " * 99 + "ca " * 20, None, []),
        ("ab bc cd da " * 99, None, ["unidentified"]),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_warnings(teams, gold, expected):
    found = check_design(design(teams.split(), gold))
    assert [notice.code for notice in found.notices] == expected
    assert found.identified == ("unidentified" not in expected)


def test_one_gold_item_leaves_two_annotators_unjudged(quick):
    made = crowd(300, [0.9, 0.6])
    fit = quick(made.labels, "auto", gold={"i0": made.truth[0]})
    assert "too little gold (1 item)" in dict(fit.warnings)["unidentified"]
    assert set(fit.annotators["verdict"]) == {"unknown"}


def test_names_those_outside_the_largest_group():
    (notice,) = check_design(design(["abcd", "xyz"])).notices
    assert "2 groups" in notice.message and "'x', 'y', 'z'" in notice.message
    assert "'a'" not in notice.message


def test_an_annotator_without_labels_is_no_group():
    data = design(["abc", "abcd"])
    assert check_design(data.take_rows(data.annotator != 3)).notices == []
