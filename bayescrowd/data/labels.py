"""The validated, integer-coded labels that every other layer works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Codes = NDArray[np.int32]
Floats = NDArray[np.float64]

NO_GOLD = -1


@dataclass(frozen=True, eq=False, repr=False)
class Labels:
    """Who gave which label to which item. Make one with `bayescrowd.read`.

    Attributes
    ----------
    item, annotator, label : int32 arrays, shape (n_labels,)
        Positions in `items`, `annotators` and `classes`. Rows are sorted by item, then
        annotator, so that the order of a file's rows changes no result.
    items, annotators : pandas.Index
        The user's ids, as text.
    classes : tuple of str
        For real-valued ratings, the distinct values as text.
    gold : int32 array, shape (n_items,)
        Each item's known class, or -1.
    item_prior : array, shape (n_items, n_classes), optional
        A classifier's probabilities. A row of NaN is an item without any.
    prior_rate : array, shape (n_classes,), optional
        The classifier's base rate, against which `item_prior` counts. By default, its mean.
    annotator_weight : array, shape (n_annotators,), optional
        The power to which each annotator's likelihood is raised: 1 counts their labels in
        full, and 0 not at all. A model that cannot honour weights refuses them.
    dropped : mapping
        How many rows of the source were left out, by reason.
    notes : tuple of str
        What the reader changed, such as spellings that it merged.
    source : str
        Where the labels came from, for messages.
    """

    item: Codes
    annotator: Codes
    label: Codes
    items: pd.Index
    annotators: pd.Index
    classes: tuple[str, ...]
    gold: Codes
    item_prior: Floats | None = None
    prior_rate: Floats | None = None
    annotator_weight: Floats | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    source: str = "labels"

    def __post_init__(self) -> None:
        for codes in (self.item, self.annotator, self.label, self.gold):
            codes.flags.writeable = False

    def __repr__(self) -> str:
        return (
            f"<Labels: {self.n_labels:,} labels, {self.n_items:,} items, "
            f"{self.n_annotators:,} annotators, {self.n_classes:,} classes>"
        )

    @property
    def n_labels(self) -> int:
        return len(self.label)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @property
    def n_annotators(self) -> int:
        return len(self.annotators)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def n_gold(self) -> int:
        return int((self.gold != NO_GOLD).sum())

    @property
    def n_repeats(self) -> int:
        """How many labels come from an annotator who had already labelled that item."""
        return int(np.sum((np.diff(self.item) == 0) & (np.diff(self.annotator) == 0)))

    @cached_property
    def labels_per_item(self) -> NDArray[np.int64]:
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def labels_per_annotator(self) -> NDArray[np.int64]:
        return np.bincount(self.annotator, minlength=self.n_annotators)

    @cached_property
    def votes(self) -> NDArray[np.int64]:
        """How often each item got each label, shape (n_items, n_classes)."""
        cells = self.item.astype(np.int64) * self.n_classes + self.label
        counts = np.bincount(cells, minlength=self.n_items * self.n_classes)
        return counts.reshape(self.n_items, self.n_classes)

    @property
    def class_values(self) -> Floats:
        """The classes as numbers, for ratings."""
        return np.array(self.classes, dtype=float)

    def with_labels(self, label: NDArray[np.integer]) -> Self:
        """The same design with other answers."""
        return replace(self, label=label.astype(np.int32))

    def with_gold(self, gold: NDArray[np.integer] | None) -> Self:
        """The same labels with other gold codes, or with none."""
        codes = np.full(self.n_items, NO_GOLD) if gold is None else gold
        return replace(self, gold=codes.astype(np.int32))

    def discounted(self, factor: Floats) -> Self:
        """The same labels with each annotator's weight multiplied by `factor`."""
        given = 1.0 if self.annotator_weight is None else self.annotator_weight
        return replace(self, annotator_weight=given * factor)

    def take_rows(self, keep: NDArray[np.bool_]) -> Self:
        """Only the labels where `keep` holds. Every item, annotator and class stays."""
        return replace(
            self, item=self.item[keep], annotator=self.annotator[keep], label=self.label[keep]
        )

    def take_items(self, keep: NDArray[np.bool_]) -> Self:
        """Only the items where `keep` holds. Every annotator and class stays."""
        rows = self.take_rows(keep[self.item])
        return replace(
            rows,
            item=(np.cumsum(keep) - 1).astype(np.int32)[rows.item],
            items=self.items[keep],
            gold=self.gold[keep],
            item_prior=None if self.item_prior is None else self.item_prior[keep],
        )

    def to_frame(self) -> pd.DataFrame:
        """One row a label, with the text columns item, annotator and label."""
        return pd.DataFrame(
            {
                "item": self.items[self.item],
                "annotator": self.annotators[self.annotator],
                "label": pd.Index(self.classes)[self.label],
            }
        )

    def gold_frame(self) -> pd.DataFrame:
        """One row for each item with gold, with the text columns item and label."""
        known = self.gold != NO_GOLD
        return pd.DataFrame(
            {"item": self.items[known], "label": pd.Index(self.classes)[self.gold[known]]}
        )
