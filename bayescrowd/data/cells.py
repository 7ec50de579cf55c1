"""Python values as text: what a person would type for each."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa

# Between the options that one answer ticks, in a table.
PIPE = "|"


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
