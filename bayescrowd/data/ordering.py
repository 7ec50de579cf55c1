"""Natural order for classes and ids: item2 comes before item10.

Case is ignored, a run of the digits 0 to 9 compares by its value, and any other character by its
code point. The exact text breaks ties. The order decides which class is the positive one and which
random numbers each item gets, so it must not vary between releases.
"""

import re
import string

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bayescrowd.data.labels import Codes

_PARTS = r"(?s)^(?P<word>[^0-9]*)(?P<digits>[0-9]*)(?P<rest>.*)"


def natural_order(texts: pd.Index | pd.Series) -> NDArray[np.intp]:
    """The positions that sort a few texts, such as classes."""
    if len(texts) < 2:
        return np.arange(len(texts))
    # Importing natsort scans Unicode for digits, which numbered classes need not wait for.
    from natsort import natsorted

    exact = pa.array(texts, pa.large_string())
    keys = [_for_natsort(text) for text in pc.utf8_lower(exact).to_pylist()]
    return np.array(natsorted(pc.sort_indices(exact).to_pylist(), key=keys.__getitem__), np.intp)


def _for_natsort(text: str) -> str:
    """Stop natsort from splitting accents off letters, and from putting "a1" before "a-1"."""
    escaped = text.encode().decode("ascii", "surrogateescape")
    # The slash is the last character before the digits.
    return re.sub("[0-9]+", "/\uffff\\g<0>", escaped)


def sorted_codes(texts: pd.Series) -> tuple[Codes, pd.Index]:
    """The distinct texts in natural order, and the position of each text among them."""
    codes, distinct = texts.factorize()
    order = bulk_natural_order(distinct)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], distinct[order]


def bulk_natural_order(texts: pd.Index | pd.Series) -> NDArray[np.intp]:
    """`natural_order` for millions of texts, such as ids, on which natsort is ten times slower."""
    if len(texts) < 2:
        return np.arange(len(texts))
    exact = pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()
    lower = _without_common_start(pc.utf8_lower(exact))
    # Most ids are a counter, perhaps after a fixed word. 18 digits always fit an int64.
    counters = pc.and_(pc.ascii_is_decimal(lower), pc.less_equal(pc.binary_length(lower), 18))
    keys = lower.cast(pa.int64()) if counters.false_count == 0 else _keys(lower)
    table = pa.record_batch({"key": keys, "exact": exact})
    order = pc.sort_indices(table, [("key", "ascending"), ("exact", "ascending")])
    return order.to_numpy().astype(np.intp)


def _keys(texts: pa.Array) -> pa.Array:
    """Texts whose plain order is the natural order of `texts`.

    A key grows by one word and number at a time, until no other text shares it. So most of a long
    random id is never parsed.
    """
    tied = pa.record_batch(
        {"row": np.arange(len(texts)), "key": pa.repeat(_text(""), len(texts)), "rest": texts}
    )
    settled = []
    while len(tied):
        word, digits, rest = pc.extract_regex(_without_common_start(tied["rest"]), _PARTS).flatten()
        # The NUL keeps a text after those that ended earlier, even if all its rest was skipped.
        key = _joined(tied["key"], _text("\0"), word, _by_value(digits))
        tied = pa.record_batch([tied["row"], key, rest], tied.schema)
        more = pc.not_equal(rest, "").to_numpy(zero_copy_only=False)
        if more.any():
            more &= pd.array(key, dtype="str").duplicated(keep=False)
        settled.append(tied.drop_columns("rest").filter(~more))
        tied = tied.filter(more)
    return pa.concat_batches(settled).sort_by("row")["key"]


def _without_common_start(texts: pa.Array) -> pa.Array:
    """Skip what orders nothing, such as the folders of a URL, but never part of a number."""
    least, greatest = pc.min_max(texts).as_py().values()
    n_same = next((i for i, (a, b) in enumerate(zip(least, greatest)) if a != b), len(least))
    common = least[:n_same].rstrip(string.digits)
    return pc.utf8_slice_codeunits(texts, len(common)) if common else texts


def _by_value(digits: pa.Array) -> pa.Array:
    """Each number behind its length, so that the texts compare as the numbers do."""
    value = pc.ascii_ltrim(digits, "0")
    length = pc.binary_length(value)
    marks = pa.array([f"0{chr(n)}" for n in range(256)], pa.large_string())
    mark = marks.take(pc.min_element_wise(length, len(marks) - 1))
    return _joined(pc.if_else(pc.equal(digits, ""), digits, mark), value)


def _joined(*parts: pa.Array | pa.Scalar) -> pa.Array:
    return pc.binary_join_element_wise(*parts, _text(""))


def _text(text: str) -> pa.Scalar:
    return pa.scalar(text, pa.large_string())
