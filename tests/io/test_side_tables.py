"""Weights, costs and priors write their numbers as ratings do."""

import pytest

from bayescrowd.data import DataError
from bayescrowd.io.side_tables import open_sheet


@pytest.fixture
def weights(save):
    def weights(*typed):
        text = "item;weight\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(typed))
        sheet = open_sheet(save(text, "weights.csv"), "weight")
        return sheet.numbers(sheet.column("weight"), "a weight").tolist()

    return weights


def test_decimal_commas_and_thousands(weights):
    assert weights("0,5", "1,250", "1.234,5") == [0.5, 1.25, 1234.5]
    assert weights("1,000", "1,234.5", "2e3") == [1000, 1234.5, 2000]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (["2", "1,000"], "'1,000' could have decimals or thousands. Add a 0"),
        (["0,5", "1.000"], "'1.000' could have decimals or thousands"),
        (["0,5", "much"], "'much' is not a number of 0 or more, as a weight is. Correct it."),
        (["0,5", "1,2,3"], "'1,2,3' is not a number"),
        (["0,5", ""], "'' is not a number"),
        (["1", "-1"], "'-1' is not a number of 0 or more"),
        (["1", "1e999"], "'1e999' is not a number"),
    ],
)
def test_a_bad_number_is_named_with_its_file_and_row(weights, typed, message):
    with pytest.raises(DataError, match=f"weights.csv, row 3: {message}"):
        weights(*typed)
