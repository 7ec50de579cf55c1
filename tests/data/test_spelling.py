"""When two spellings are one class, and which number a spelling is."""

import numpy as np
import pandas as pd
import pytest

from bayescrowd.data import class_codes
from bayescrowd.data.spelling import choose_classes, parse_numbers


def texts(*values):
    return pd.Series(values, dtype="str")


def test_class_codes_follow_the_spelling_rules():
    assert class_codes(["Dog", "cat ", "bird", None], ("cat", "dog")).tolist() == [1, 0, -1, -1]
    assert class_codes([1.0, "1,50", "2"], ("1", "1.5")).tolist() == [0, 1, -1]


def test_class_codes_read_separators_as_ratings_do():
    assert class_codes(["1,000", "1,234.5"], ("1", "1000", "1234.5")).tolist() == [1, 2]
    assert class_codes(["9,000", "skip"], ("9",)).tolist() == [0, -1]


def test_numbers_come_first_by_value_and_then_words_in_natural_order():
    spellings = texts("b10", "10", "B9", "-2", "0.5")
    assert choose_classes(spellings, np.ones(5)) == ("-2", "0.5", "10", "B9", "b10")


@pytest.mark.parametrize(
    ("typed", "values", "doubtful"),
    [
        (["0,5", "1,250", "2"], [0.5, 1.25, 2], []),
        (["1,234.5", "1,000", "1e-3"], [1234.5, 1000, 0.001], []),
        (["1.234,5", "1\u00a0000", "−1"], [1234.5, 1000, -1], []),
        (["1.250", ".5", "5.", "+1"], [1.25, 0.5, 5, 1], []),
        (["0,5", "much, more", "", "inf"], [0.5, np.nan, np.nan, np.nan], []),
        (["3", "1,250"], [3, 1.25], ["1,250"]),
        (["0.5", "1,250"], [0.5, 1.25], ["1,250"]),
        (["0,5", "1.250"], [0.5, 1.25], ["1.250"]),
        ([], [], []),
    ],
)
def test_numbers_settle_their_decimal_mark_together(typed, values, doubtful):
    found, in_doubt = parse_numbers(texts(*typed))
    np.testing.assert_array_equal(found, values)
    assert texts(*typed)[in_doubt].tolist() == doubtful
