"""One row a pattern of labels, one column an annotator, and a count `n` of such items."""

import numpy as np

from bayescrowd.data.answers import Questions
from bayescrowd.data.errors import DataError, place, quoted
from bayescrowd.data.formats.grid import annotator_names, from_grid, numbered, sharing
from bayescrowd.data.options import Options, names
from bayescrowd.data.source import Source
from bayescrowd.data.table import Table

MAX_LABELS = 50_000_000

_COUNTS = ("n", "count", "freq", "frequency")


def matches(source: Source, options: Options) -> bool:
    table = source.table
    if options.item or options.label or table.named("item") or not any(map(table.has, _COUNTS)):
        return False
    columns = _annotator_columns(table, options)
    return len(sharing(table.cells[columns])) == len(columns) > 1


def read(source: Source, options: Options) -> Questions:
    table = source.table
    table.refuse_short_rows()
    counts = table[_count_name(table)]
    if (wrong := ~counts.str.fullmatch(r"[0-9]+(?:[.,]0{1,2})?")).any():
        raise DataError(
            f"{place(table.name, wrong.idxmax())}: the count {quoted(counts[wrong].iloc[0])} is "
            "not a whole number of items. Write it in digits alone."
        )
    n = counts.str.replace(",", ".").astype(float)
    columns = _annotator_columns(table, options)
    if n.sum() * max(1, len(columns)) > MAX_LABELS:
        raise DataError(
            f"{table.name}: the counts expand to more than {MAX_LABELS:,} labels, which is the "
            f"limit. Check the count in row {n.idxmax()}."
        )
    cells = table.cells[columns].iloc[np.repeat(np.arange(len(n)), n.astype(int))]
    note = f"Expanded the counts in {quoted(_count_name(table))} to items numbered from 0."
    return from_grid(table, cells, numbered(len(cells)), annotator_names(table, columns), note)


def _count_name(table: Table) -> str:
    return next(filter(table.has, _COUNTS), "n")


def _annotator_columns(table: Table, options: Options) -> list[int]:
    if options.annotator is not None:
        return [table.position(name) for name in names(options.annotator)]
    count = table.position(_count_name(table))
    # R and pandas write their row numbers in a first column without a name.
    return [i for i, name in enumerate(table.header) if i != count and (name or i > 0)]
