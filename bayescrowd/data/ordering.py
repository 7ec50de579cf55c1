"""Natural order for ids: item2 comes before item10."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from bayescrowd.data.labels import Codes

_ZERO, _NINE = b"09"


def natural_order(texts: pd.Index | pd.Series) -> NDArray[np.intp]:
    """The positions that sort `texts`, ignoring case and comparing runs of digits by value."""
    if len(texts) == 0:
        return np.zeros(0, np.intp)
    exact = pa.chunked_array(pa.array(texts, pa.large_string())).combine_chunks()
    # The text itself follows its key, to break ties.
    keys = pc.binary_join_element_wise(
        _sort_key(pc.utf8_lower(exact)),
        exact.cast(pa.large_binary()),
        pa.scalar(b"\0", pa.large_binary()),
    )
    return pc.sort_indices(keys).to_numpy().astype(np.intp)


def sorted_codes(texts: pd.Series) -> tuple[Codes, pd.Index]:
    """The distinct texts in natural order, and the position of each text among them."""
    codes, distinct = texts.factorize()
    order = natural_order(distinct)
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order))
    return rank[codes], distinct[order]


def _sort_key(texts: pa.Array) -> pa.Array:
    """Put its length before each run of digits, so that bytes compare as the numbers do.

    This works on the array's buffers because a key function, or a regular expression, would
    take longer on a million ids than parsing the file does.
    """
    _, offset_buffer, byte_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1)
    data = np.frombuffer(byte_buffer, np.uint8, offsets[-1])
    digit = (data >= _ZERO) & (data <= _NINE)
    continues = np.zeros(len(data) + 1, bool)
    continues[1:-1] = digit[1:] & digit[:-1]
    continues[offsets] = False
    starts = np.flatnonzero(digit & ~continues[:-1])
    ends = np.flatnonzero(digit & ~continues[1:]) + 1

    # Leading zeros add nothing to a number's value, so they are left out of the key.
    first = starts.copy()
    keep = np.ones(len(data), bool)
    padded = np.arange(len(starts))
    while len(
        padded := padded[(data[first[padded]] == _ZERO) & (first[padded] + 1 < ends[padded])]
    ):
        keep[first[padded]] = False
        first[padded] += 1
    zeros = np.concatenate([[0], np.cumsum(first - starts)])
    marks = np.column_stack([np.full(len(starts), _ZERO), np.minimum(ends - first, 255)])
    key = np.insert(data[keep], np.repeat(starts - zeros[:-1], 2), marks.ravel().astype(np.uint8))
    runs = np.searchsorted(starts, offsets)
    buffers = [None, pa.py_buffer(offsets + 2 * runs - zeros[runs]), pa.py_buffer(key)]
    return pa.Array.from_buffers(pa.large_binary(), len(texts), buffers)
