"""Agreement between annotators, with no model: raw, and Krippendorff's alpha."""

from typing import NamedTuple

import krippendorff
import numpy as np

from bayescrowd.data import Labels

#: The library holds items x steps x steps numbers, so past this it gets a sample of items.
MOST_CELLS = 8_000_000
#: Ratings with more distinct values than this are rounded to so many even steps.
RATING_STEPS = 50


class Agreement(NamedTuple):
    """Both figures are None if no item has two labels.

    Attributes
    ----------
    raw : float or None
        How often two labels of an item are the same, with items weighted by their labels as in
        alpha. None for real-valued ratings.
    chance : float or None
        How often two labels of any items are the same.
    alpha : float or None
        Krippendorff's alpha: nominal for classes, where it is `(raw - chance) / (1 - chance)`,
        and interval for ratings.
    alpha_items : int
        How many items alpha was taken from. Of very many rated items it takes a sample.
    """

    raw: float | None
    chance: float | None
    alpha: float | None
    alpha_items: int


def rating_agreement(data: Labels) -> Agreement:
    paired = np.flatnonzero(data.labels_per_item > 1)
    steps = values = data.class_values
    if len(values) > RATING_STEPS:
        steps = np.linspace(values.min(), values.max(), RATING_STEPS)
    code = ((steps[1:] + steps[:-1]) / 2).searchsorted(values)[data.label]
    return Agreement(None, None, *_interval_alpha(data, paired, code, steps))


def class_agreement(data: Labels) -> Agreement:
    paired = np.flatnonzero(data.labels_per_item > 1)
    if not len(paired):
        return Agreement(None, None, None, 0)
    sizes, votes = data.labels_per_item[paired], data.votes
    matches = np.einsum("ic,ic->i", votes, votes)[paired] - sizes
    totals, n = (data.labels_per_item > 1) @ votes, float(sizes.sum())
    raw = float((matches / (sizes - 1)).sum() / n)
    chance = float((totals * (totals - 1.0)).sum() / (n * (n - 1)))
    if np.count_nonzero(totals) < 2:
        return Agreement(raw, chance, None, 0)
    return Agreement(raw, chance, (raw - chance) / (1 - chance), len(paired))


def _interval_alpha(
    data: Labels, paired: np.ndarray, code: np.ndarray, values: np.ndarray
) -> tuple[float | None, int]:
    most = MOST_CELLS // len(values) ** 2
    if len(paired) > most:
        paired = np.random.default_rng(0).choice(paired, most, replace=False)
    row = np.full(data.n_items, -1, np.int32)
    row[paired] = np.arange(len(paired))
    used = (row >= 0)[data.item]
    cells = row[data.item[used]] * len(values) + code[used]
    counts = np.bincount(cells, minlength=len(paired) * len(values)).reshape(-1, len(values))
    if np.count_nonzero(counts.sum(axis=0)) < 2:
        return None, 0
    alpha = krippendorff.alpha(
        value_counts=counts, value_domain=values, level_of_measurement="interval"
    )
    return float(alpha), len(paired)
