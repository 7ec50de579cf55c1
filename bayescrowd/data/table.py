"""A table of text cells, whatever it was saved as, and how its columns are found."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import batched, chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from bayescrowd.data.cells import cell_text, column_text
from bayescrowd.data.errors import DataError, counted, listed, place, quoted

HEAD_ROWS = 60
MAX_CELLS = 200_000_000


def _with_ids(words: str) -> list[str]:
    return [word + suffix for word in words.split() for suffix in ("", "id")]


# For each role, groups of names from the surest to the least sure.
ROLES = {
    "item": (
        ["item"],
        ["itemid", *_with_ids("task subject unit example instance sample object doc document")],
        _with_ids("image patient case record stimulus question"),
        ["id"],
        ["file", "filename", "url", "imageurl", "text", "sentence"],
    ),
    "annotator": (
        ["annotator"],
        ["annotatorid", *_with_ids("worker performer rater coder judge labeler labeller")],
        _with_ids("reviewer observer assessor grader user"),
        ["username", "annotatorname", "workername", "ratername"],
    ),
    "label": (
        ["label"],
        ["rating", "answer", "response", "annotation", "vote", "judgment", "judgement"],
        ["class", "category", "choice", "code", "score", "grade", "value"],
    ),
    "gold": (["gold", "goldlabel", "truth", "truelabel", "groundtruth", "true", "correctlabel"],),
}
_TOTALS = ("total", "totals", "grandtotal")
_KNOWN = {name for groups in ROLES.values() for group in groups for name in group}


def header_key(name: str) -> str:
    """A column's name without the case, spaces and joiners that people vary."""
    return re.sub(r"[\s_\-]+", "", name).casefold()


@dataclass(frozen=True)
class Table:
    """Text cells under a header, without empty rows or spaces around cells.

    Attributes
    ----------
    cells : DataFrame
        Indexed by row number as a spreadsheet shows it. Columns are numbered as in `header`.
    above : dict
        The rows above the header, by number: usually a title.
    short : dict
        How many cells there are in each row that has fewer than the header.
    unfilled : list of int
        The rows that had several cells, all empty.
    """

    name: str
    header: list[str]
    cells: pd.DataFrame
    notes: list[str] = field(default_factory=list)
    header_row: int = 0
    above: dict[int, list[str]] = field(default_factory=dict)
    short: dict[int, int] = field(default_factory=dict)
    unfilled: list[int] = field(default_factory=list)

    def has(self, *names: str) -> bool:
        return {header_key(name) for name in names} <= {header_key(name) for name in self.header}

    def position(self, name: str) -> int:
        """Which column has this name: exactly, or else but for case and spaces."""
        found = [i for i, other in enumerate(self.header) if other == name] or [
            i for i, other in enumerate(self.header) if header_key(other) == header_key(str(name))
        ]
        if not found:
            raise DataError(
                f"{self.name} has no column {quoted(name)}. Its columns are "
                f"{listed(self.header, 40)}. Check the name, and that this is the right file."
            )
        if len(found) > 1:
            raise DataError(
                f"{self.name} has {len(found)} columns named {quoted(name)}. Rename all but one."
            )
        return found[0]

    def __getitem__(self, name: str) -> pd.Series:
        return self.cells[self.position(name)]

    def get(self, name: str) -> pd.Series:
        """The column, or empty cells if there is none."""
        return self[name] if self.has(name) else pd.Series("", self.cells.index, dtype="str")

    def flag(self, name: str) -> pd.Series:
        """A column of true and false, however it was saved."""
        return self.get(name).str.lower().isin(["true", "t", "1", "1.0", "yes"])

    def prefixed(self, prefix: str) -> dict[str, pd.Series]:
        """The columns whose names start with `prefix`, by the rest of the name."""
        return {
            name[len(prefix) :]: self[name]
            for name in self.header
            if name.lower().startswith(prefix.lower())
        }

    def named(self, role: str) -> list[str]:
        """The columns with the surest of the common names for `role`."""
        for group in ROLES[role]:
            if found := [name for name in self.header if header_key(name) in group]:
                return found
        return []

    def find(self, role: str, given: str | None = None) -> str | None:
        """The one column for `role`: the one the user gave, or one with a common name."""
        if given is not None:
            return self.header[self.position(given)]
        found = self.named(role)
        if len(set(found)) > 1:
            raise DataError(
                f"{self.name}: the columns {listed(found)} could each hold the {role}. "
                f"Name one with --{role}, or call it {role!r}."
            )
        return found[0] if found else None

    def refuse_short_rows(self, needed: int | None = None) -> None:
        """Refuse a row with fewer cells than are `needed`, by default those of the header."""
        for row, n_cells in self.short.items():
            if needed is None or n_cells < needed:
                raise DataError(
                    f"{place(self.name, row)} has {counted(n_cells, 'cell')}, but the header has "
                    f"{len(self.header)}. Add the missing cells, even if empty, or remove the row."
                )


def known_names(row: Sequence[str]) -> int:
    return len({header_key(cell) for cell in row} & _KNOWN)


def _extent(row: Sequence[str]) -> int:
    """How many cells there are up to the last one that is filled."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def find_header(head: Sequence[Sequence[str]]) -> int:
    """Which of a file's first rows is the header, below any title."""
    extents = [_extent(row) for row in head]
    usual = Counter(filter(None, extents)).most_common(1)[0][0] if any(extents) else 0
    full = [i for i, extent in enumerate(extents) if extent >= usual]
    if usual > 1:
        full = [i for i in full if sum(bool(cell.strip()) for cell in head[i]) > 1] or full
    first = full[0] if full else 0
    if _groups_names(head[first : first + 2]):
        first += 1
    # A header above rows that are too long is still the header, and a subtitle can be as
    # wide as a narrow table.
    named = (i for i, row in enumerate(head[: first + 6]) if known_names(row) > 1)
    return first if known_names(head[first]) > 1 else next(named, first)


def _groups_names(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has gaps where it spans the distinct names in the second."""
    if len(rows) < 2 or known_names(rows[0]):
        return False
    upper, lower = ([cell.strip() for cell in row if cell.strip()] for row in rows)
    return len(upper) + 1 < len(set(lower)) == _extent(rows[1]) and set(upper).isdisjoint(lower)


def check_size(name: str, n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise DataError(
            f"{name} has more than {MAX_CELLS:,} cells, which is the limit. "
            "Keep only the item, annotator and label columns, or split the file."
        )


def from_rows(name: str, rows: Iterable[list[str]], *, ragged: bool = False) -> Table:
    """The table in a file's rows. With `ragged`, rows may have any number of cells."""
    numbered = enumerate(rows, 1)
    unfilled = []

    def filled_rows() -> Iterable[tuple[int, list[str]]]:
        for number, row in numbered:
            if "".join(row).strip():
                yield number, row
            elif len(row) > 1:
                unfilled.append(number)

    filled = iter(filled_rows())
    head = list(islice(filled, HEAD_ROWS))
    if not head:
        raise DataError(f"{name} is empty. Check that it was saved or exported in full.")
    start = find_header([row for _, row in head])
    header_row, header = head[start]
    if ragged:
        header = header + [""] * (max(_extent(row) for _, row in head[start:]) - len(header))
    width, needed = len(header), _extent(header)

    short, blocks, n_cells = {}, [], 0
    batches = chain([tuple(head[start + 1 :])], batched(filled, 1 + 500_000 // width))
    for batch in batches:
        n_cells += len(batch) * width
        check_size(name, n_cells)
        for number, row in batch:
            if len(row) > width and _extent(row) > width:
                raise DataError(
                    f"{place(name, number)} has {_extent(row)} cells, but the header in row "
                    f"{header_row} has {width}. Remove the extra cells, or put quotes around a "
                    "cell that holds the separator, such as a number with a decimal comma."
                )
            if len(row) < needed and not ragged:
                short[number] = len(row)
        grid = [(row + [""] * (width - len(row)))[:width] for _, row in batch]
        index = pd.Index([number for number, _ in batch], dtype=np.int64)
        blocks.append(pd.DataFrame(grid, index, range(width), dtype="str"))
    above = {number: [cell.strip() for cell in row] for number, row in head[:start]}
    return tidy(Table(name, header, pd.concat(blocks), [], header_row, above, short, unfilled))


def from_frame(name: str, frame: pd.DataFrame) -> Table:
    """A DataFrame as text. Its index becomes a column unless it only counts the rows."""
    if any(level is not None for level in frame.index.names):
        if not set(frame.index.names) <= set(frame.columns):
            frame = frame.reset_index(allow_duplicates=True)
    elif not frame.index.equals(pd.RangeIndex(len(frame))):
        frame = frame.copy(deep=False)
        frame.insert(frame.shape[1], "index", frame.index.to_flat_index(), allow_duplicates=True)
    frame = frame.reset_index(drop=True)
    cells = pd.DataFrame({i: column_text(column) for i, (_, column) in enumerate(frame.items())})
    return tidy(Table(name, [cell_text(column) for column in frame.columns], cells))


def tidy(table: Table) -> Table:
    """Take out what people and spreadsheets add: spaces, empty rows and columns, more headers."""
    notes = list(table.notes)
    if table.above:
        title = " ".join(next(iter(table.above.values()))).strip()
        notes.append(
            f"Skipped {counted(len(table.above), 'row')} above the header: {quoted(title)}."
        )
    header, columns, n_spaced = [], [], 0
    filled = np.zeros(len(table.cells), bool)
    for name, (_, raw) in zip(table.header, table.cells.items()):
        column = raw.str.strip()
        sizes, raw_sizes = (pc.binary_length(pa.array(c.array)).to_numpy() for c in (column, raw))
        if name.strip() or sizes.any():
            n_spaced += int(np.count_nonzero(sizes != raw_sizes))
            filled |= sizes > 0
            header.append(name.strip())
            columns.append(column)
    if n_spaced:
        notes.append(f"Removed the spaces around {counted(n_spaced, 'cell')}.")
    cells = pd.DataFrame(dict(enumerate(columns)), table.cells.index)
    table = replace(
        table, header=header, cells=cells if filled.all() else cells[filled], notes=notes
    )
    return _without_furniture(table) if table.header_row and filled.any() else table


def _without_furniture(table: Table) -> Table:
    """Deal with the rows of a spreadsheet that would pass for data."""
    header, cells = table.header, table.cells
    first = cells[0]
    if header_key(first.iloc[-1]).rstrip(":") in _TOTALS and (first == first.iloc[-1]).sum() == 1:
        raise DataError(
            f"{place(table.name, cells.index[-1])} starts with {quoted(first.iloc[-1])}, so it "
            "seems to sum up the others. Remove the row, or move it up if it is data."
        )
    if not known_names(header):
        return table
    # Joining files end to end repeats the header, perhaps after a byte-order mark.
    extra = cells[cells[len(header) - 1] == header[-1]]
    same = (extra.iloc[:, 1:] == header[1:]).all(axis="columns")
    rows = list(extra.index[same & (extra[0].str.strip('\ufeff"') == header[0])])
    if cells.iloc[0].str.fullmatch("-*").all():
        rows.append(cells.index[0])
    if not rows:
        return table
    note = f"Skipped {counted(len(rows), 'row')} repeating or underlining the header."
    return replace(table, cells=cells.drop(rows), notes=[*table.notes, note])
