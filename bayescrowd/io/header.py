"""The names that people give to columns, and which row of a file holds them."""

import re
from collections import Counter
from collections.abc import Sequence

HEAD_ROWS = 60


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
_KNOWN = {name for groups in ROLES.values() for group in groups for name in group}


def header_key(name: str) -> str:
    """A column's name without the case, spaces and joiners that people vary."""
    return re.sub(r"[\s_\-]+", "", name).casefold()


def known_names(row: Sequence[str]) -> int:
    return len({header_key(cell) for cell in row} & _KNOWN)


def extent(row: Sequence[str]) -> int:
    """How many cells there are up to the last one that is filled."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1].strip()), 0)


def find_header(head: Sequence[Sequence[str]]) -> int:
    """Which of a file's first rows is the header, below any title."""
    extents = [extent(row) for row in head]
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
    return len(upper) + 1 < len(set(lower)) == extent(rows[1]) and set(upper).isdisjoint(lower)
