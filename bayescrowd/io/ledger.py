"""What became of each row: kept, or dropped for a reason."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayescrowd.data.errors import counted
from bayescrowd.data.labels import NO_GOLD, Labels

Mask = NDArray[np.bool_]


class Ledger:
    """The rows that are still kept, and why the others went. The first reason counts."""

    def __init__(self, n_rows: int) -> None:
        self.keep = np.ones(n_rows, bool)
        self.dropped: Counter[str] = Counter()

    def drop(self, rows: Mask | pd.Series, reason: str) -> None:
        rows = self.keep & np.asarray(rows)
        if n := int(rows.sum()):
            self.dropped[reason] += n
            self.keep &= ~rows

    def spread(self, kept: Mask) -> Mask:
        """A mask of the kept rows, as one of all the rows."""
        rows = np.zeros_like(self.keep)
        rows[self.keep] = kept
        return rows


def accounting(labels: Labels) -> str:
    """Say what became of every row, and what the reader changed, one sentence a line."""
    n_dropped = sum(labels.dropped.values())
    lines = [
        f"{labels.source}: {counted(labels.n_labels + n_dropped, 'row')} read = "
        f"{counted(labels.n_labels, 'label')} kept + {n_dropped:,} dropped"
        + (f" ({reasons(labels.dropped)})." if n_dropped else ".")
    ]
    if n_gold := int((labels.gold != NO_GOLD).sum()):
        lines.append(f"Gold labels for {counted(n_gold, 'item')}.")
    return "\n".join([*lines, *labels.notes])


def reasons(dropped: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {reason}" for reason, n in dropped.items())
