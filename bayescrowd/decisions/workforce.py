"""Who may be asked to label what."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bayescrowd.data import DataError, Labels
from bayescrowd.data.errors import counted
from bayescrowd.diagnostics.verdicts import DROP
from bayescrowd.io.side_tables import Sheet, open_sheet, refuse_strangers
from bayescrowd.result.fit import Fit


@dataclass(frozen=True)
class Workforce:
    """The annotators who can be asked.

    Attributes
    ----------
    names : Index
    code : array
        Each one's position in the fit, or one past the last for someone new.
    closed, offered : sorted arrays of `item * len(names) + worker`
        The pairs that have a label, and those on offer if not every other pair is.
    notes : tuple of str
    """

    names: pd.Index
    code: np.ndarray
    closed: np.ndarray
    offered: np.ndarray | None
    notes: tuple[str, ...]

    def n_open(self, n_items: int) -> np.ndarray:
        """How many workers could still label each item."""
        size = len(self.names)
        if self.offered is not None:
            return np.bincount(self.offered // size, minlength=n_items)
        return size - np.bincount(self.closed // size, minlength=n_items)

    def open_for(self, item: int) -> np.ndarray:
        """Whether each worker could still label `item`."""
        size, pairs = len(self.names), self.closed if self.offered is None else self.offered
        low, high = pairs.searchsorted([item * size, (item + 1) * size])
        listed = np.zeros(size, bool)
        listed[pairs[low:high] - item * size] = True
        return ~listed if self.offered is None else listed


def workforce(fit: Fit, available: Any, merit: np.ndarray) -> Workforce:
    """Those of `available`, the best first. By default, all whose verdict is not `drop`."""
    data, notes = fit.data, []
    sheet = None if available is None else _open(available)
    if sheet is None:
        names = data.annotators[(fit.annotators["verdict"] != DROP).to_numpy()]
        if n_dropped := data.n_annotators - len(names):
            notes.append(f"Left out {counted(n_dropped, 'annotator')} whose verdict is drop.")
    else:
        names = pd.Index(sheet.ids("annotator").unique())
    if names.empty:
        raise DataError("There is no one to ask. Name some annotators with --available.")
    code = data.annotators.get_indexer(names)
    if n_new := (code < 0).sum():
        notes.append(f"Took {counted(n_new, 'new annotator')} to be typical of the crowd.")
    code[code < 0] = data.n_annotators
    order = np.argsort(-merit[code], kind="stable")
    names, code = names[order], code[order]

    worker = names.get_indexer(data.annotators)[data.annotator]
    closed = _distinct((data.item.astype(np.int64) * len(names) + worker)[worker >= 0])
    offered = None
    if sheet is not None and sheet.role("item") is not None:
        offered = _offered(sheet, data, names, notes)
        offered = offered[~np.isin(offered, closed, assume_unique=True)]
    return Workforce(names, code, closed, offered, tuple(notes))


def _open(available: Any) -> Sheet:
    if isinstance(available, Iterable) and not isinstance(available, str | pd.DataFrame | Mapping):
        available = pd.DataFrame({"annotator": list(available)})
    return open_sheet(available, "available")


def _offered(sheet: Sheet, data: Labels, names: pd.Index, notes: list[str]) -> np.ndarray:
    item = data.items.get_indexer(sheet.ids("item"))
    refuse_strangers(sheet, item, data.items)
    if n_unknown := (item < 0).sum():
        notes.append(f"Left out {counted(n_unknown, 'pair')} whose item is not in the fit.")
    return _distinct((item * len(names) + names.get_indexer(sheet.ids("annotator")))[item >= 0])


def _distinct(pairs: np.ndarray) -> np.ndarray:
    pairs.sort()
    return pairs[np.diff(pairs, prepend=-1) != 0]
