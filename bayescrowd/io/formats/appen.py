"""The full report of Appen, formerly CrowdFlower and Figure Eight."""

from bayescrowd.data.errors import DataError, listed
from bayescrowd.io.answers import Questions, from_columns
from bayescrowd.io.options import Options
from bayescrowd.io.source import Source


def matches(source: Source, options: Options) -> bool:
    # Without its underscore, unit_id is just a name for the items of a long table.
    table = source.table
    return "_unit_id" in map(str.lower, table.header) or table.has("_unit_id", "_tainted")


def read(source: Source, options: Options) -> Questions:
    table = source.table
    table.refuse_short_rows()
    if options.annotator is None and not table.has("_worker_id"):
        raise DataError(
            f"{table.name} has no _worker_id, so it is the aggregated report. "
            "Download the full report instead, which has one row a judgment."
        )
    others = [name for name in table.header if not name.startswith("_")]
    wanted = options.question or options.label
    asked = [wanted] if wanted else [name for name in others if table.has(f"{name}_gold")]
    if not asked:
        raise DataError(
            f"{table.name}: any of the columns {listed(others, 40)} could hold the labels. "
            "Name one with --question."
        )
    golden = table.flag("_golden")
    return from_columns(
        table,
        {name: table[name] for name in asked},
        {name: table.get(f"{name}_gold").where(golden, "") for name in asked},
        separator="\n",
        item=table[options.item or "_unit_id"],
        annotator=table[options.annotator or "_worker_id"],
        drop=table.flag("_tainted").map({True: "tainted", False: ""}),
        id=table.get("_id"),
    )
