"""The chance that each gold item had of being picked."""

import numpy as np
import pytest

from bayescrowd.data import DataError
from bayescrowd.io import read, read_truth
from tests.crowds import crowd

FRAME = crowd(4, [0.8] * 3).frame


@pytest.mark.parametrize(
    "text",
    [
        "item,inclusion,label\ni2,1,0\ni0,0.25,1\ni1,,1\n",
        "label,item,inclusion\n1,i0,2.5e-1\n1,i1,NA\n0,i2,1.0\n",
        "Item;Inclusion;Label\r\ni0;0,25;1\r\ni1;;1\r\ni2;1;0\r\n",
        # The expert has not reached the last item.
        "item,inclusion,label\ni0,0.25,1\ni1,,1\ni2,1,0\ni3,0.5,\n",
    ],
)
def test_chances_go_with_their_items(save, text):
    path = save(text, "gold.csv")
    labels = read(FRAME, gold=path)
    assert labels.gold.tolist() == [1, 1, 0, -1]
    np.testing.assert_array_equal(labels.inclusion, [0.25, np.nan, 1, np.nan])
    assert read_truth(path).to_dict() == {"i0": "1", "i1": "1", "i2": "0"}


def test_chances_survive_reading_again():
    gold = FRAME[:1].assign(inclusion=0.5)[["item", "label", "inclusion"]]
    again = read(read(FRAME, gold=gold), classes="1,0,2", gold={"i3": "2"})
    np.testing.assert_array_equal(again.inclusion, [0.5, np.nan, np.nan, np.nan])


def test_gold_without_chances_has_none():
    labels = read(FRAME, gold={"i0": "1"})
    assert labels.inclusion is None and list(labels.gold_frame()) == ["item", "label"]


@pytest.mark.parametrize("cell", ["0", "-0.2", "1.5", "25", "inf", "often"])
def test_a_chance_that_is_none_is_refused(save, cell):
    path = save(f"item,inclusion,label\ni0,0.5,1\ni1,{cell},0\n", "gold.csv")
    with pytest.raises(DataError, match=f"gold.csv, row 3: the inclusion '{cell}' is not a chance"):
        read(FRAME, gold=path)


def test_chances_are_not_taken_for_labels(save):
    with pytest.raises(DataError, match="Add a column 'label'"):
        read(FRAME, gold=save("item,inclusion\ni0,1\n", "gold.csv"))
