"""Values as the text of a cell, and the guard that stops a spreadsheet from running one."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Between the options that one answer ticks, in a table.
PIPE = "|"

_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"'*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def cell_text(value: object) -> str:
    """What a person would type for `value`: 3 for 3.0, and nothing for a missing value."""
    match value:
        case str():
            return value
        case bytes():
            return value.decode(errors="backslashreplace")
        case list() | tuple() | np.ndarray():
            return PIPE.join(map(cell_text, value))
        case _ if pd.isna(value):
            return ""
        case float() | np.floating():
            return str(value).removesuffix(".0")
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
    return str(value)


def column_text(column: pd.Series) -> pd.Series:
    """`cell_text` for a whole column."""
    if isinstance(column.dtype, pd.StringDtype):
        return column.astype("str").fillna("")
    if pd.api.types.is_integer_dtype(column):
        digits = pa.array(column).cast(pa.large_string()).fill_null("")
        return pd.Series(pd.array(digits, dtype="str"), index=column.index)
    if column.dtype == object or isinstance(column.dtype, pd.ArrowDtype):
        return pd.Series([cell_text(value) for value in column], column.index, dtype="str")
    codes, distinct = column.array.factorize(use_na_sentinel=False)
    texts = pd.array([cell_text(value) for value in distinct], dtype="str")
    return pd.Series(texts.take(codes), index=column.index)


def stripped(texts: pd.Series) -> tuple[pd.Series, int]:
    """The texts without spaces around them, and how many had any. A clean column is not copied."""
    chunks, n_changed = [], 0
    for chunk in pa.chunked_array(pa.array(texts, pa.large_string())).chunks:
        trimmed = chunk if _is_graphic(chunk) else pc.utf8_trim_whitespace(chunk)
        n = 0 if trimmed is chunk else pc.not_equal(trimmed, chunk).true_count
        chunks.append(trimmed if n else chunk)
        n_changed += n
    if not n_changed:
        return texts, 0
    return pd.Series(pd.array(pa.chunked_array(chunks), dtype="str"), texts.index), n_changed


def _is_graphic(texts: pa.Array) -> bool:
    """Whether the array's bytes are all visible ASCII, which is far quicker to see than to trim."""
    signed = np.frombuffer(texts.buffers()[2] or b"", np.int8)
    return bool(signed.min(initial=127) > ord(" "))


def guard(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    risky = _formula_like(texts)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def unguard(texts: pd.Series) -> pd.Series:
    """Undo `guard`, so that the files we write read back with the same ids."""
    guarded = texts.str.startswith("'")
    return texts.mask(guarded & _formula_like(texts), texts.str[1:]) if guarded.any() else texts


def _formula_like(texts: pd.Series) -> pd.Series:
    # Trimming finds the few candidates far sooner than a regular expression does.
    risky = texts.str.lstrip("'=+-@ \t\r\n") != texts
    some = texts[risky]
    risky[risky] = (some.str.match(_FORMULA) & ~some.str.fullmatch(_NUMBER)).to_numpy()
    return risky
