"""Classes and ids have one natural order, whichever way it is computed."""

import re
import uuid

import natsort
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bayescrowd.data.ordering import bulk_natural_order, natural_order, sorted_codes

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)

# Texts made of few pieces often share a start, or differ only in case and leading zeros.
PIECES = [*"aAb019-/: \néÉ猫²٣", "00", "10", "9" * 25]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def ordered(names, order):
    return [names[i] for i in order(pd.Index(names, dtype="str"))]


def plain_key(name):
    parts = re.findall(r"([0-9]+)|([^0-9])", name.lower())
    return [("0", int(digits)) if digits else (other, 0) for digits, other in parts], name


@seeded
@given(start=texts, ends=st.lists(texts, unique=True, max_size=20))
@example(start="a", ends=["1", "01x", "001x"])
@example(start="A1", ends=["", "0", "9" * 17, "07"])
@example(start="a", ends=["7", "007", "10", "0", "00"])
@example(start="", ends=["9" * 19, "1" + "0" * 19, "2"])
def test_arrow_natsort_and_a_plain_key_agree(start, ends):
    names = [start + end for end in ends]
    expected = sorted(names, key=plain_key)
    assert ordered(names, natural_order) == expected
    assert ordered(names, bulk_natural_order) == expected


@pytest.mark.parametrize("shape", ["{n}", "item{n}", "s3://b/2024/{day}/img_{n:04}.jpg", "{hex}"])
def test_usual_ids_sort_as_natsort_does_by_default(shape):
    rng = np.random.default_rng(0)
    names = [
        shape.format(n=n, day=n % 28, hex=uuid.UUID(bytes=rng.bytes(16)).hex)
        for n in rng.permutation(3000)
    ]
    assert ordered(names, bulk_natural_order) == natsort.natsorted(names)


@pytest.mark.parametrize("order", [natural_order, bulk_natural_order])
def test_signs_and_accents_sort_by_code_point(order):
    names = ["$5", "5", "<5", "a-1", "a1", "hiver", "été"]
    assert ordered(names[::-1], order) == names


def test_codes_point_into_the_sorted_texts():
    parts = [pd.Series(["i10", "i2"], dtype="str"), pd.Series(["i10", "I2"], dtype="str")]
    codes, distinct = sorted_codes(pd.concat(parts))
    assert (codes.tolist(), list(distinct)) == ([2, 1, 2, 0], ["I2", "i2", "i10"])
