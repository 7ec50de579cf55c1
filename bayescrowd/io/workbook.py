"""Tables saved as Excel workbooks."""

import io
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from bayescrowd.data.cells import cell_text
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.io.header import HEAD_ROWS, header_key, known_names
from bayescrowd.io.table import Table
from bayescrowd.io.tidying import from_rows


def read_workbook(name: str, data: bytes, sheet: str | None) -> Table:
    import openpyxl

    try:
        with warnings.catch_warnings():
            # It warns of styles and extensions, which hold no labels.
            warnings.simplefilter("ignore", UserWarning)
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            title = _choose_sheet(name, book, sheet)
            table = from_rows(name, _rows(book[title]), ragged=True)
    except DataError:
        raise
    except Exception as error:  # openpyxl has no error class of its own for a damaged file.
        raise DataError(
            f"{name} is a damaged Excel workbook ({error}). Save it again, as .xlsx or CSV."
        ) from None
    if len(book.worksheets) == 1 or sheet is not None:
        return table
    return replace(table, notes=[f"Read the sheet {quoted(title)}.", *table.notes])


def _choose_sheet(name: str, book: Any, wanted: str | None) -> str:
    heads = {sheet.title: list(islice(_rows(sheet), HEAD_ROWS)) for sheet in book.worksheets}
    if wanted is not None:
        found = [title for title in heads if header_key(title) == header_key(wanted)]
    else:
        filled = [title for title, head in heads.items() if any(map(any, head))] or list(heads)[:1]
        found = [title for title in filled if any(map(known_names, heads[title]))] or filled
    if len(found) != 1:
        raise DataError(
            f"{name} has the sheets {listed(heads)}. Pick the one with the labels with --sheet. "
            "Any other table needs a file of its own."
        )
    return found[0]


def _rows(sheet: Any) -> Iterator[list[str]]:
    # A sheet's stated size is often wrong, either way.
    sheet.reset_dimensions()
    for row in sheet.iter_rows(values_only=True):
        yield ["" if value is None else cell_text(value) for value in row]
