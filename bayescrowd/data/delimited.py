"""Tables saved as text: CSV, TSV and their kin."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from bayescrowd.data.cells import unguard
from bayescrowd.data.errors import DataError, place
from bayescrowd.data.table import HEAD_ROWS, Table, find_header, from_rows, known_names, tidy

# On a tie the earlier wins: cells often hold commas, and seldom tabs.
_DELIMITERS = "\t;,|"
_HEAD_CHARACTERS = 1 << 18

# Exports put whole documents in a cell.
csv.field_size_limit(max(csv.field_size_limit(), 1 << 30))


def read_delimited(name: str, text: str) -> Table:
    heads = {delimiter: _head(text, delimiter) for delimiter in _DELIMITERS}
    delimiter = max(heads, key=lambda delimiter: _tidiness(heads[delimiter]))
    table = _read_regular(name, text, delimiter, heads[delimiter]) or from_rows(
        name, _rows(name, text, delimiter)
    )
    if table.short and _cut_short(table, text):
        raise DataError(
            f"{place(name, max(table.short))} stops before its last cell, so the file seems cut "
            "short. Save or download it again, or complete the row."
        )
    if "'" not in text:
        return table
    header = unguard(pd.Series(table.header, dtype="str")).tolist()
    return replace(table, header=header, cells=table.cells.apply(unguard))


def _cut_short(table: Table, text: str) -> bool:
    """Whether the last row has no line ending, and fewer cells than any other."""
    others = dict(table.short)
    last = others.pop(table.cells.index[-1], None)
    shortest = last is not None and all(last < n_cells for n_cells in others.values())
    return shortest and not text.endswith(("\n", "\r"))


def _head(text: str, delimiter: str) -> list[list[str]]:
    lines = io.StringIO(text[:_HEAD_CHARACTERS], newline="")
    return list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), HEAD_ROWS))


def _tidiness(head: list[list[str]]) -> tuple[int, int]:
    """How much these rows look like a table: known names, then rows of one width."""
    rows = [row for row in head if len(row) > 1]
    widths = Counter(len(row) for row in rows)
    return max(map(known_names, rows), default=0), max(widths.values(), default=0)


def _rows(name: str, text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    number = 0
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            number += 1
            yield row
    except csv.Error as error:
        raise DataError(
            f"{place(name, number + 1)}: a cell opens with a quote that does not close at its "
            f"end ({error}). If the file was cut short, save or download it again. Otherwise "
            "put the cell in quotes and double the quotes inside it."
        ) from None


def _read_regular(name: str, text: str, delimiter: str, head: list[list[str]]) -> Table | None:
    """The table, if it has a known header and each line below is one whole row.

    Arrow reads such a file twenty times faster than `_rows`, which has the last word on the rest.
    """
    start = find_header(head) if head else 0
    if not head or known_names(head[start]) == 0:
        return None
    data = text.encode()
    if b'"' in data and (data.count(b'"') % 2 or f'{delimiter} "'.encode() in data):
        return None
    columns = [str(i) for i in range(len(head[start]))]
    with suppress(pa.ArrowInvalid):
        arrow = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=columns, skip_rows=start + 1),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(columns, pa.large_string())),
        )
        n_lines = data.count(b"\n") + (not data.endswith(b"\n"))
        multiline = any("\n" in cell for row in head for cell in row)
        if start + 1 + arrow.num_rows == n_lines and not multiline:
            cells = arrow.to_pandas().set_axis(pd.RangeIndex(start + 2, n_lines + 1))
            above = {i + 1: row for i, row in enumerate(head[:start]) if "".join(row).strip()}
            return tidy(Table(name, head[start], cells, header_row=start + 1, above=above))
    return None
