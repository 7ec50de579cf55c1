"""Label Studio's CSV and JSON-MIN exports, which have one row an annotation."""

import pandas as pd

from bayescrowd.data.errors import DataError, listed
from bayescrowd.io.answers import Questions, from_columns
from bayescrowd.io.header import header_key
from bayescrowd.io.json_records import TICKS, looks_like_json, parse_records
from bayescrowd.io.options import Options
from bayescrowd.io.source import Source
from bayescrowd.io.table import Table

_SYSTEM = {"id", "annotationid", "annotator", "createdat", "updatedat", "leadtime", "agreement"}


def matches(source: Source, options: Options) -> bool:
    return source.table.has("annotation_id", "annotator", "lead_time")


def read(source: Source, options: Options) -> Questions:
    table = source.table
    table.refuse_short_rows()
    item = table[options.item or "id"]
    wanted = options.question or options.label
    others = [name for name in table.header if header_key(name) not in _SYSTEM]
    # Questions look like the task's data, but only they differ between a task's annotations.
    varying = [name for name in others if table[name].groupby(table["id"]).nunique().max() > 1]
    asked = [wanted] if wanted else varying
    if not asked:
        raise DataError(
            f"{table.name}: any of the columns {listed(others)} could hold the labels. "
            "Name one with --question."
        )
    return from_columns(
        table,
        {name: _answers(table, name) for name in asked},
        separator=TICKS,
        item=item,
        annotator=table[options.annotator or "annotator"],
        id=table["annotation_id"],
    )


def _answers(table: Table, name: str) -> pd.Series:
    """A column's labels. Ratings and multiple choices are JSON in the cell."""
    column = table[name]
    plain = {}
    for row, cell in column.drop_duplicates().items():
        if looks_like_json(cell):
            entries = parse_records(table.name, cell, f"row {row}")
            keys = ("choices", "rating", "number")
            plain[cell] = TICKS.join(text for e in entries for key in keys for text in e.texts(key))
    return column.map(lambda cell: plain.get(cell, cell)).astype("str")
