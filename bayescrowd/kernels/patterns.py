"""Labels laid out for the kernels, with identical items merged."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats, Labels
from bayescrowd.kernels.simd import kernel

Indices = NDArray[np.uint32]


@dataclass(frozen=True, eq=False)
class Patterns:
    """The distinct vote patterns of a data set.

    Attributes
    ----------
    start : shape (n_patterns + 1,)
        Pattern `p` owns `cell[start[p]:start[p + 1]]`.
    cell : shape (n_labels of all patterns,)
        `annotator * n_classes + label`.
    count : shape (n_patterns,)
        How many items have the pattern.
    row : shape (n_patterns,)
        The pattern's row of `evidence`.
    evidence : shape (n_rows, n_classes)
        What is known of an item besides its labels, as a likelihood of at most 1 for each
        class: all ones, one row for each gold class, then one for each item with a prior.
    weight : shape (n_annotators,)
        The power to which each annotator's likelihood is raised.
    of_item : shape (n_items,)
        Each item's pattern.
    """

    start: Indices
    cell: Indices
    count: Floats
    row: Indices
    evidence: Floats
    weight: Floats
    of_item: NDArray[np.int64]

    @classmethod
    def of(cls, data: Labels, *, merge: bool = True) -> Self:
        """Lay out `data`. With `merge=False`, pattern `i` is item `i`."""
        sizes = data.labels_per_item
        start = np.concatenate([[0], np.cumsum(sizes)]).astype(np.uint32)
        cell = (data.annotator * data.n_classes + data.label).astype(np.uint32)
        row, evidence = _evidence(data)
        weight = np.ones(data.n_annotators)
        if data.annotator_weight is not None:
            weight[:] = data.annotator_weight
        if not merge:
            each = np.arange(data.n_items)
            return cls(start, cell, np.ones(data.n_items), row, evidence, weight, each)

        first = _first_with_same_votes(start, cell, row)
        kept = np.flatnonzero(first == np.arange(data.n_items))
        # Patterns of one length run together, so the processor predicts the inner loop.
        kept = kept[np.argsort(sizes[kept], kind="stable")]
        position = np.empty(data.n_items, dtype=np.int64)
        position[kept] = np.arange(len(kept))
        of_item = position[first]
        ends = np.cumsum(sizes[kept])
        source = np.repeat(start[kept] - (ends - sizes[kept]), sizes[kept])
        source += np.arange(len(source))
        return cls(
            start=np.concatenate([[0], ends]).astype(np.uint32),
            cell=cell[source],
            count=np.bincount(of_item, minlength=len(kept)).astype(float),
            row=row[kept],
            evidence=evidence,
            weight=weight,
            of_item=of_item,
        )

    @property
    def arrays(self) -> dict[str, NDArray[np.number]]:
        """The data arguments of a kernel, in order."""
        names = ("start", "cell", "count", "row", "evidence", "weight")
        return {name: getattr(self, name) for name in names}


def _evidence(data: Labels) -> tuple[Indices, Floats]:
    row = (data.gold + 1).astype(np.uint32)
    evidence = np.vstack([np.ones(data.n_classes), np.eye(data.n_classes)])
    if data.item_prior is None or (ratio := data.prior_ratio) is None:
        return row, evidence
    used = ~np.isnan(data.item_prior[:, 0]) & (row == 0)
    row[used] = len(evidence) + np.arange(used.sum())
    return row, np.vstack([evidence, ratio[used]])


@kernel
def _first_with_same_votes(start: Indices, cell: Indices, row: Indices) -> NDArray[np.int64]:
    """For each item, the first item with the same cells and evidence, by open addressing."""
    n_slots = 2 * len(row) + 1
    slots = np.full(n_slots, -1, dtype=np.int64)
    first = np.empty(len(row), dtype=np.int64)
    for item in range(len(row)):
        low, size = np.int64(start[item]), np.int64(start[item + 1] - start[item])
        code = np.uint64(row[item])
        for n in range(low, low + size):
            code = (code + np.uint64(cell[n]) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
            code ^= code >> np.uint64(29)
        slot = np.int64(code % np.uint64(n_slots))
        while slots[slot] >= 0:
            other = slots[slot]
            same = row[other] == row[item] and start[other + 1] - start[other] == size
            for n in range(size):
                same = same and cell[start[other] + n] == cell[low + n]
            if same:
                break
            slot = (slot + 1) % n_slots
        if slots[slot] < 0:
            slots[slot] = item
        first[item] = slots[slot]
    return first
