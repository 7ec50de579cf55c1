"""What the second stage sees of some items: the first stage's probabilities, and who said what."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each annotator has one vote on an item, which their repeated labels share.

    Attributes
    ----------
    probability : shape (item, class)
        From a first stage that has not seen these items' gold, and without their classifier's say.
    data : Labels
    voice : shape (annotator,)
        What each annotator's vote is worth. Copies of one another share one voice.
    column : shape (annotator,)
        Each annotator's place among those of the fit. New ones follow them.
    shares_repeats : bool
        If not, each label is a vote, as if it came from another annotator.
    """

    probability: Floats
    data: Labels
    voice: Floats
    column: NDArray[np.intp]
    shares_repeats: bool = True

    def take_items(self, keep: NDArray[np.bool_]) -> Self:
        return replace(self, probability=self.probability[keep], data=self.data.take_items(keep))

    def runs(self, size: int) -> Iterator[Self]:
        """The items in order, `size` at a time."""
        for at, part in self.data.runs(size):
            yield replace(self, probability=self.probability[at], data=part)

    @cached_property
    def worth(self) -> Floats:
        """Each label's part in the votes."""
        voice, visit = self.voice[self.data.annotator], self.data.visit
        return voice / np.bincount(visit)[visit] if self.shares_repeats else voice

    @cached_property
    def votes(self) -> Floats:
        """Shape `(item, class)`."""
        votes = np.bincount(self._cell, self.worth, self.probability.size)
        return votes.reshape(self.probability.shape).astype(float)

    @cached_property
    def classifier(self) -> Floats | None:
        """Its log likelihood `(item, class)`. It shares no error with the crowd, so it is added."""
        ratio = self.data.prior_ratio
        return None if ratio is None else np.log(ratio)

    def said(self, values: Floats, n_columns: int) -> csr_array:
        """One value for each label, laid out as `(item × class, annotator's column)`."""
        where = self._cell, self.column[self.data.annotator]
        return csr_array((values, where), shape=(self.probability.size, n_columns))

    @property
    def _cell(self) -> NDArray[np.int64]:
        return self.data.item.astype(np.int64) * self.data.n_classes + self.data.label
