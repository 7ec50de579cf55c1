"""What plain counting says of the labels, before any model."""

import numpy as np

from bayescrowd.data.labels import NO_GOLD, Floats, Labels


def vote_shares(data: Labels) -> Floats:
    """Each item's share of votes by class. Gold overrules; no votes gives equal shares."""
    votes = data.votes + (data.labels_per_item == 0)[:, None]
    shares = votes / votes.sum(axis=1, keepdims=True)
    known = data.gold != NO_GOLD
    shares[known] = np.eye(data.n_classes)[data.gold[known]]
    return shares


def plurality_shares(data: Labels) -> Floats:
    """1 for each item's commonest label or its gold, shared out in a tie."""
    shares = vote_shares(data)
    top = shares == shares.max(axis=1, keepdims=True)
    return top / top.sum(axis=1, keepdims=True)


def label_counts(data: Labels, shares: Floats) -> Floats:
    """Labels by `(annotator, truth, label)`, if items belong to classes in these shares."""
    shape = (data.n_annotators, data.n_classes)
    cell = data.annotator * data.n_classes + data.label
    by_truth = [np.bincount(cell, share[data.item], np.prod(shape)) for share in shares.T]
    return np.stack([counts.reshape(shape) for counts in by_truth], axis=1)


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
