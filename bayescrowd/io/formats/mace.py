"""MACE's input: no header, one line an item and one column an annotator, both from 0."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayescrowd.data.errors import DataError, counted
from bayescrowd.io.answers import Questions
from bayescrowd.io.formats.grid import from_grid, holds_labels, numbered, sharing
from bayescrowd.io.options import Options
from bayescrowd.io.source import Source
from bayescrowd.io.table import Table


def matches(source: Source, options: Options) -> bool:
    table = source.table
    if not table.header_row or options.item or options.annotator or options.label:
        return False
    if not holds_labels(table.header, table.cells):
        return False
    # Annotators may be numbered as the classes are, but no one gave the label "item".
    if any(not (table.cells == name).any(axis=None) for name in table.named("item")):
        return False
    cells = _cells(table)
    if len(sharing(cells)) < len(table.header):
        return False
    counting = [str(i) for i in range(len(table.header) + 1)]
    if len(table.header) > 2 and table.header in (counting[1:], counting[:-1]):
        raise DataError(
            f"{table.name}: the first row could be annotators' numbers or labels. "
            "Say --format wide if it is a header, or --format mace if not."
        )
    if len(table.header) == 3 and not cells.duplicated([0, 1]).any() and (cells[0] != "").all():
        raise DataError(
            f"{table.name} has no header, and its columns could be item, annotator and label, or "
            "three annotators. Add the header item,annotator,label, or say --format mace."
        )
    return True


def read(source: Source, options: Options) -> Questions:
    table = source.table
    cells = _cells(table)
    titled = not set(table.above) <= set(cells.index[: len(table.above)])
    if not titled:
        notes = [note for note in table.notes if "above the header" not in note]
        table = replace(table, notes=notes)
    # A line of bare commas is an item that no one labelled, unless it sets off a title.
    start = cells.index[0] if titled else 0
    unlabelled = [number for number in table.unfilled if start < number < cells.index[-1]]
    lines = np.union1d(cells.index, unlabelled)
    items = numbered(len(lines)).iloc[lines.searchsorted(cells.index)]
    notes = ["Read a table without a header: items are lines and annotators columns, both from 0."]
    if unlabelled:
        notes.append(f"Gave an item's number to {counted(len(unlabelled), 'row')} of empty cells.")
    return from_grid(table, cells, items, numbered(len(table.header)).tolist(), *notes)


def _cells(table: Table) -> pd.DataFrame:
    """The table's cells, with the rows of labels that were taken for its header and title."""
    top = {number: row for number, row in table.above.items() if holds_labels(row, table.cells)}
    # A DataFrame has no header row, and its column names are no labels.
    if table.header_row:
        top[table.header_row] = table.header
    width = len(table.header)
    rows = [(row + [""] * width)[:width] for row in top.values()]
    first = pd.DataFrame(rows, pd.Index(list(top), np.int64), range(width), "str")
    return pd.concat([first, table.cells])
