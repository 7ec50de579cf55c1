"""How each annotator did on the gold items alone."""

import numpy as np
import xarray as xr

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.diagnostics.skill import Skill, class_skill
from bayescrowd.kernels.without_annotator import label_shares, moments


def gold_columns(data: Labels) -> xr.Dataset:
    """`n_gold`, an annotator's labels on gold items, and `gold_accuracy`, the share that is right.

    Items that were likelier to be picked count less, so that the share speaks for all items.
    """
    gold = data.take_items(data.gold != NO_GOLD)
    weight, size = gold.gold_weights[gold.item], data.n_annotators
    total = np.bincount(gold.annotator, weight, size)
    right = np.bincount(gold.annotator, weight * (gold.label == gold.gold[gold.item]), size)
    accuracy = np.divide(right, total, np.full(size, np.nan), where=total > 0)
    columns = {"n_gold": gold.labels_per_annotator, "gold_accuracy": accuracy}
    return xr.Dataset({name: ("annotator", values) for name, values in columns.items()})


def gold_skill(data: Labels) -> tuple[Skill, Labels]:
    """Skill against the gold, and the labels from which it is measured."""
    gold = data.take_items(data.gold != NO_GOLD).one_label_each()
    truth = np.eye(data.n_classes)[gold.gold[gold.item]]
    return class_skill(moments(gold, truth, label_shares(gold), gold.gold_weights[gold.item])), gold
