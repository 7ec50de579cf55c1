"""One row an item, and one column an annotator."""

from dataclasses import replace

from bayescrowd.data.answers import Questions
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.data.formats.grid import annotator_names, from_grid, numbered, sharing
from bayescrowd.data.options import Options, names
from bayescrowd.data.source import Source
from bayescrowd.data.table import Table


def matches(source: Source, options: Options) -> bool:
    table = source.table
    if options.annotator is not None:
        return len(names(options.annotator)) > 1 and table.has(*names(options.annotator))
    if options.label is not None or table.named("label"):
        return False
    if table.named("annotator") and not _transposed(table, options):
        return False
    item = _item_column(table, options)
    others = _other_columns(table, item)
    shared = sharing(table.cells[others])
    if item is None:
        return len(shared) == len(table.header) > 1
    return table.cells[item].is_unique and len(shared) > 1


def read(source: Source, options: Options) -> Questions:
    table = source.table
    item = _item_column(table, options)
    if options.annotator is not None:
        columns = [table.position(name) for name in names(options.annotator)]
    elif options.format is not None:
        columns = _other_columns(table, item)
    else:
        columns = sharing(table.cells[_other_columns(table, item)])
    if not columns:
        raise DataError(f"{table.name} has no columns for annotators. Check --format.")

    annotators = annotator_names(table, columns)
    flipped = _transposed(table, options)
    layout = "annotator in each row and an item" if flipped else "item in each row and an annotator"
    notes = [f"Read a wide table with an {layout} in each of {listed(annotators, 6)}."]
    if item is None:
        notes.append("No column names the items, so they are numbered from 0. See --item.")
    unused = [name for i, name in enumerate(table.header) if i != item and i not in columns]
    if unused and options.annotator is None:
        which = "column " + quoted(unused[0]) if len(unused) == 1 else "columns " + listed(unused)
        notes.append(f"Left out the {which}. --annotator a,b,c lists the columns to read.")
    items = numbered(len(table.cells)) if item is None else table.cells[item]
    questions = from_grid(table, table.cells[columns], items, annotators, *notes)
    if not flipped:
        return questions
    swap = {"item": "annotator", "annotator": "item"}
    return {name: replace(a, rows=a.rows.rename(columns=swap)) for name, a in questions.items()}


def _transposed(table: Table, options: Options) -> bool:
    named = options.item is not None or table.named("item")
    return not named and bool(table.header) and table.named("annotator") == table.header[:1]


def _item_column(table: Table, options: Options) -> int | None:
    if (name := table.find("item", options.item)) is not None:
        return table.position(name)
    if table.cells.empty:
        return None
    first = table.cells[0]
    ratings = first.str.fullmatch(r"-?[0-9]*[.,][0-9]+|").any()
    if _transposed(table, options) or (first.is_unique and not ratings):
        return 0
    if table.has("index"):
        return table.position("index")
    # Ids may repeat in a table that the user calls wide, but they are still not labels.
    return None if 0 in sharing(table.cells) else 0


def _other_columns(table: Table, item: int | None) -> list[int]:
    """The columns that could be annotators. Known labels would pass for a perfect one."""
    gold = table.named("gold")
    return [i for i, name in enumerate(table.header) if i != item and name not in gold]
