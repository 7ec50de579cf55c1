"""Toloka's TSV of results."""

import pandas as pd

from bayescrowd.data.errors import DataError
from bayescrowd.io.answers import Questions, from_columns, unless
from bayescrowd.io.options import Options
from bayescrowd.io.source import Source
from bayescrowd.io.table import Table


def matches(source: Source, options: Options) -> bool:
    return bool(source.table.prefixed("OUTPUT:"))


def read(source: Source, options: Options) -> Questions:
    table = source.table
    table.refuse_short_rows()
    if options.annotator is None and not table.has("ASSIGNMENT:worker_id"):
        raise DataError(
            f"{table.name} does not say who gave each answer. Download the pool's results with "
            "the performer's ID among the columns, not the aggregated results."
        )
    labels = table.prefixed("OUTPUT:")
    return from_columns(
        table,
        labels,
        {name: table.get(f"GOLDEN:{name}") for name in labels},
        item=_items(table, options),
        annotator=table[options.annotator or "ASSIGNMENT:worker_id"],
        drop=unless(table.get("ASSIGNMENT:status"), ["approved", "submitted"]),
        # This id is a page of tasks, so it marks a copy only together with the item.
        id=table.get("ASSIGNMENT:assignment_id"),
    )


def _items(table: Table, options: Options) -> pd.Series:
    inputs = [column for _, column in sorted(table.prefixed("INPUT:").items())]
    if options.item or table.has("ASSIGNMENT:task_id") or not inputs:
        return table[options.item or "ASSIGNMENT:task_id"]
    return inputs[0].str.cat(inputs[1:], sep=" | ") if len(inputs) > 1 else inputs[0]
