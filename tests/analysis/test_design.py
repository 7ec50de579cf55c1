"""Warnings about who labelled what."""

import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.diagnostics.design import design_warnings, is_identified


def design(teams, gold=None):
    """Item `i` is labelled by the annotators in `teams[i]`, one letter each."""
    rows = [
        (f"i{i}", who, (i + n) % 2) for i, team in enumerate(teams) for n, who in enumerate(team)
    ]
    return bc.read(pd.DataFrame(rows, columns=["item", "annotator", "label"]), gold=gold)


@pytest.mark.parametrize(
    ("teams", "gold", "expected"),
    [
        ("abc abc", None, []),
        ("ab bc ca", None, []),
        ("a b c d", None, ["unidentified"]),
        ("aaa bbb ccc", None, ["unidentified"]),
        ("ab ab aab", None, ["unidentified"]),
        ("ra rb rc", None, ["unidentified"]),
        ("ab ab", {"i0": 1}, []),
        ("a b", {"i0": 1, "i1": 0}, []),
        ("a b", {"i0": 1}, ["disconnected"]),
        ("ab cd", None, ["unidentified", "disconnected"]),
        ("abc def", None, ["disconnected"]),
        ("abc def", {"i0": 1}, ["disconnected"]),
        ("abc def", {"i0": 1, "i1": 0}, []),
        ("abc def cd", None, []),
    ],
)
def test_warnings(teams, gold, expected):
    data = design(teams.split(), gold)
    assert [notice.code for notice in design_warnings(data)] == expected
    assert is_identified(data) == ("unidentified" not in expected)


def test_names_those_outside_the_largest_group():
    (notice,) = design_warnings(design(["abcd", "xyz"]))
    assert "2 groups" in notice.message and "'x', 'y', 'z'" in notice.message
    assert "'a'" not in notice.message


def test_an_annotator_without_labels_is_no_group():
    data = design(["abc", "abcd"])
    assert design_warnings(data.take_rows(data.annotator != 3)) == []
