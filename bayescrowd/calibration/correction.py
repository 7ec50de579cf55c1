"""The map from a posterior's class probabilities to calibrated ones."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.labels import Floats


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
        calibrated = self.of_votes(probability, *smoothed_votes(data))
        known = data.gold != NO_GOLD
        calibrated[known] = probability[known]
        return calibrated

    def of_votes(self, probability: Floats, shares: Floats, n_labels: Floats) -> Floats:
        """The map itself, given what `smoothed_votes` returns."""
        if self.vote_weight == 1:
            return shares.copy()
        power = self.slope / (1 + self.overlap * np.maximum(n_labels - 1, 0))
        # Far in the tail, a mean over draws rests on one draw.
        tempered = softmax(power[:, None] * np.log(np.maximum(probability, 1e-30)), axis=1)
        mixed = (1 - self.vote_weight) * tempered + self.vote_weight * shares
        np.put_along_axis(mixed, probability.argsort(axis=1), np.sort(mixed, axis=1), axis=1)
        return mixed


def smoothed_votes(data: Labels) -> tuple[Floats, Floats]:
    """Each item's vote shares with one vote spread by its prior, and its number of labels.

    Labels count by their annotator's weight.
    """
    votes: Floats = data.votes.astype(float)
    if data.annotator_weight is not None:
        cells = data.item.astype(np.int64) * data.n_classes + data.label
        weighted = np.bincount(cells, data.annotator_weight[data.annotator], votes.size)
        votes = weighted.reshape(votes.shape).astype(float)
    n_labels, even = votes.sum(axis=1), 1 / data.n_classes
    votes += even if data.item_prior is None else np.nan_to_num(data.item_prior, nan=even)
    return votes / (n_labels[:, None] + 1), n_labels
