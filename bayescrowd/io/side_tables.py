"""Tables that say one more thing about each item: its weight, its group, a classifier's view."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bayescrowd.data import DataError
from bayescrowd.data.errors import listed, quoted
from bayescrowd.data.labels import Floats
from bayescrowd.data.spelling import parse_numbers
from bayescrowd.io import read_table
from bayescrowd.io.table import ROLES, header_key


class Sheet(NamedTuple):
    """A user's table as text, indexed by row number, and its name for messages."""

    name: str
    cells: pd.DataFrame

    def column(self, name: str) -> pd.Series:
        found = [name] if name in self.cells else self._like([header_key(name)])
        if not found:
            raise DataError(
                f"{self.name} has no column {quoted(name)}. Its columns are "
                f"{listed(self.cells.columns)}. Check the name, and that this is the right file."
            )
        return self.cells[found[0]]

    def role(self, role: str) -> pd.Series | None:
        """The column of items or annotators, under any of the names that `read` knows."""
        found = [name for names in ROLES[role] for name in self._like(names)]
        return self.cells[found[0]] if found else None

    def ids(self, role: str = "item") -> pd.Series:
        found = self.role(role)
        if found is None:
            found = self.column("index" if "index" in self.cells else role)
        self.refuse(found == "", found, f"the {role} is empty. Fill it in or remove the row.")
        return found

    def numbers(self, column: pd.Series, what: str) -> Floats:
        """The cells as numbers of 0 or more."""
        values, doubtful = parse_numbers(column)
        self.refuse(
            doubtful,
            column,
            "{} could have decimals or thousands. Add a 0 after decimals, or drop the separator.",
        )
        wrong = ~np.isfinite(values) | (values < 0)
        self.refuse(wrong, column, f"{{}} is not a number of 0 or more, as {what} is. Correct it.")
        return values.to_numpy()

    def refuse(self, wrong: Any, column: pd.Series, problem: str) -> None:
        """Raise for the first wrong row. `{}` in `problem` stands for its cell of `column`."""
        if np.any(wrong):
            at = int(np.argmax(wrong))
            problem = problem.replace("{}", quoted(column.iloc[at]), 1)
            raise DataError(f"{self.name}, row {column.index[at]}: {problem}")

    def _like(self, keys: list[str]) -> list[str]:
        return [name for name in self.cells if header_key(name) in keys]


def open_sheet(source: Any, what: str) -> Sheet:
    """A file or DataFrame. A Series or dict by item becomes the columns `item` and `what`."""
    if isinstance(source, pd.Series | Mapping):
        values = pd.Series(source)
        source = pd.DataFrame({"item": values.index, what: values.array})
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else what
    return Sheet(name, read_table(source))


def item_column(source: Any, name: str, items: pd.Index) -> tuple[Sheet, pd.Series, np.ndarray]:
    """The sheet, its column `name` with one row for each of `items` in it, and their positions.

    An item may have several rows if they agree, so the labels' own file can serve.
    """
    sheet = open_sheet(source, name)
    ids = sheet.ids()
    others = [other for other in sheet.cells if other != ids.name]
    values = sheet.cells[others[0]] if len(others) == 1 else sheet.column(name)
    first = ~ids.duplicated()
    differs = ~first & ~pd.concat([ids, values], axis="columns").duplicated()
    sheet.refuse(differs, ids, f"item {{}} has another {name} on an earlier row. Keep one.")
    position = items.get_indexer(ids[first])
    refuse_strangers(sheet, position, items)
    return sheet, values[first][position >= 0], position[position >= 0]


def refuse_strangers(sheet: Sheet, position: np.ndarray, items: pd.Index) -> None:
    if not (position >= 0).any():
        raise DataError(
            f"{sheet.name} names none of the labelled items, such as {listed(items, 3)}. "
            "Ids must match as typed. Check that it is the right file."
        )
