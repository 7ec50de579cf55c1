"""How far each annotator's labels follow the truth, as everyone else's labels and gold show it.

Skill is the slope of an annotator's labels on the posterior of the items' true classes, taken
without that annotator's own labels. It is 1 for someone always right, 0 for any way of guessing
and negative for a contrarian; with two classes it is sensitivity + specificity - 1. Pooling
pulls a spammer's posterior accuracy towards the crowd's. It does not pull this slope.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.kernels.without_annotator import Moments

TINY = 1e-12


class Skill(NamedTuple):
    """Each attribute has one value for each annotator.

    Attributes
    ----------
    estimate, error
        The skill and its standard error.
    z
        How many standard errors of a guesser's skill the estimate is above zero.
    related
        Whether the labels depend on the truth in any way, as when classes are renamed.
    """

    estimate: Floats
    error: Floats
    z: Floats
    related: np.ndarray


def class_skill(moments: Moments) -> Skill:
    """The skill of annotators who choose among classes."""
    counts, squares, chance_squares = moments
    n_classes = counts.shape[1]
    n = np.maximum(counts.sum(axis=(1, 2)), 1)[:, None]
    truths, shares = counts.sum(axis=2) / n, counts.sum(axis=1) / n
    covariance = counts - n[..., None] * truths[:, :, None] * shares[:, None, :]
    spread = np.maximum(squares - n * truths**2, 0)
    total = np.maximum(spread.sum(axis=1), TINY)
    hits = np.einsum("jcc->j", covariance)
    # The variance of `hits` if the annotator's own labels were shuffled over their items.
    chance_spread = chance_squares - n[:, 0] * (shares * truths).sum(axis=1) ** 2
    null = np.maximum((shares * spread).sum(axis=1) - chance_spread, 1e-6)

    # Pearson's statistic, scaled for true classes that are only probable.
    expected = n[..., None] * truths[:, :, None] * shares[:, None, :]
    pearson = (covariance**2 / (expected + 0.5)).sum(axis=(1, 2))
    sharpness = (spread / (n * truths + TINY)).sum(axis=1) / (n_classes - 1)
    statistic = pearson / np.maximum(sharpness, 1e-6)
    freedom = (n_classes - 1) * np.maximum((shares > 0).sum(axis=1) - 1, 1)
    related = (chdtrc(freedom, statistic) < 1e-4) & (statistic - freedom > 0.05 * n[:, 0])

    error = np.sqrt(0.25 / (total * (1 - 1 / n_classes)))
    return Skill(np.where(total > 1e-6, hits / total, 0), error, hits / np.sqrt(null), related)


def rating_skill(data: Labels, bias: Floats, gain: Floats, noise: Floats) -> Skill:
    """For real-valued ratings: the correlation with the others' weighted mean of each item."""
    rating = data.class_values[data.label]
    centre, gain, precision = rating.mean(), gain[data.annotator], noise[data.annotator] ** -2
    term = precision * gain * (rating - centre - bias[data.annotator])
    is_new = (np.diff(data.item, prepend=-1) != 0) | (np.diff(data.annotator, prepend=-1) != 0)
    pair = np.cumsum(is_new) - 1

    def of_others(values: Floats) -> Floats:
        return np.bincount(data.item, values)[data.item] - np.bincount(pair, values)[pair]

    gold = data.gold[data.item]
    used = (of_others(np.ones(data.n_labels)) > 0) | (gold != NO_GOLD)
    others = centre + of_others(term) / (of_others(precision * gain**2) + 1 / rating.var())
    others = np.where(gold == NO_GOLD, others, data.class_values[gold])[used]
    annotator, rating = data.annotator[used], rating[used]

    def by_annotator(values: Floats) -> Floats:
        return np.bincount(annotator, values, data.n_annotators)

    n = np.maximum(by_annotator(np.ones(len(rating))), 1)
    x, y = (values - (by_annotator(values) / n)[annotator] for values in (others, rating))
    floor = TINY * max(rating.var(), TINY) if len(rating) else TINY
    r = by_annotator(x * y) / np.sqrt((by_annotator(x * x) + floor) * (by_annotator(y * y) + floor))
    error = 1 / np.sqrt(np.maximum(n - 1, TINY))
    return Skill(r, error, r / error, np.zeros(data.n_annotators, bool))
