"""The calibration in saved fits of format versions 1 and 2, which keep their numbers by it."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import xarray as xr
from scipy.special import softmax

from bayescrowd.calibration.shared_error import SharedError
from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.data.votes import smoothed_votes

#: The sd of `Tempering.shift_sd` without gold.
SHIFT_SD = 0.5
#: Standard errors of shared error, in the labels or on gold, that rule independence out.
CLEARLY_SHARED = 3.0


class Correction(NamedTuple):
    """Temper the posterior, then mix in the votes.

    ::

        tempered   ∝ posterior ** (slope / (1 + overlap * (n - 1)))
        calibrated = (1 - vote_weight) * tempered + vote_weight * smoothed vote shares

    Classes keep the posterior's order, so no label changes: where mixing would swap two classes,
    they swap probabilities. A `vote_weight` of 1 gives the vote shares as they are.

    Attributes
    ----------
    overlap
        From 0, where each of an item's `n` labels is fresh evidence, to 1, where all of them
        together are worth one.
    vote_weight
        Allows for errors that the whole crowd shares, which leave no trace in the labels.
    slope
        1 unless gold items say otherwise.
    """

    overlap: float
    vote_weight: float
    slope: float = 1.0

    def __call__(self, probability: Floats, data: Labels) -> Floats:
        """Calibrate the probabilities `(item, class)` of `data`. Gold items stay certain."""
        calibrated = self._of_votes(probability, *smoothed_votes(data))
        known = data.gold != NO_GOLD
        calibrated[known] = probability[known]
        return calibrated

    def _of_votes(self, probability: Floats, shares: Floats, n_labels: Floats) -> Floats:
        if self.vote_weight == 1:
            return shares.copy()
        power = self.slope / (1 + self.overlap * np.maximum(n_labels - 1, 0))
        # Far in the tail, a mean over draws rests on one draw.
        tempered = softmax(power[:, None] * np.log(np.maximum(probability, 1e-30)), axis=1)
        mixed = (1 - self.vote_weight) * tempered + self.vote_weight * shares
        np.put_along_axis(mixed, probability.argsort(axis=1), np.sort(mixed, axis=1), axis=1)
        return mixed


@dataclass(frozen=True, eq=False)
class Tempering:
    """The correction of a saved fit, and where it came from.

    Attributes
    ----------
    source : {"labels", "gold", "votes"}
    text : str
    correction : Correction
    shared_error : SharedError
    reliability : Dataset or None
        With gold, confidence against accuracy before and after the correction.
    """

    source: str
    text: str
    correction: Correction
    shared_error: SharedError
    reliability: xr.Dataset | None

    @property
    def overlap(self) -> float:
        """How much of one label of an item the next one repeats, with errors that all share."""
        if self.source == "votes":
            return 0.0
        return 1 - (1 - self.correction.overlap) * (1 - self.correction.vote_weight)

    def shift_sd(self, held_out: Floats | None) -> float:
        """How far the correction may be off, as the sd of one shift in every item's log odds."""
        top = np.zeros(0) if held_out is None else held_out.max(axis=1)
        return float((SHIFT_SD**-2 + np.nansum(top * (1 - top))) ** -0.5)

    @property
    def may_be_needless(self) -> bool:
        """Whether, for all that the labels and gold show, annotators may err independently."""
        if self.shared_error.correlation > CLEARLY_SHARED * self.shared_error.standard_error:
            return False
        if self.reliability is None:
            return True
        bins = self.reliability.sel(stage="uncalibrated")
        expected, wrong = (
            float(bins["n_items"] @ (1 - bins[v])) for v in ("confidence", "accuracy")
        )
        return wrong <= expected + CLEARLY_SHARED * np.sqrt(expected + 0.25)

    def summary(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "text": self.text,
            "correction": self.correction._asdict(),
            "shared_error": self.shared_error._asdict(),
        }

    def groups(self) -> dict[str, xr.Dataset]:
        return {} if self.reliability is None else {"reliability": self.reliability}

    @classmethod
    def restore(cls, summary: dict[str, Any], groups: dict[str, xr.Dataset]) -> Self:
        """From its `summary` and its `groups`, which are taken out of those given."""
        return cls(
            summary["source"],
            summary["text"],
            Correction(**summary["correction"]),
            SharedError(**summary["shared_error"]),
            groups.pop("reliability", None),
        )
