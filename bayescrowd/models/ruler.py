"""Ratings as numbers: their standard units, each item's middle rating, and its gold."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.draws import Params

#: In standard units: the width of blunders, the least noise, and the furthest rating.
BLUNDER_WIDTH, LEAST_NOISE, FURTHEST = 5.0, 1e-3, 1e9


class Ruler(NamedTuple):
    """The standard units in which priors are set, and the noise that rounding alone makes."""

    centre: float
    unit: float
    noise_floor: float

    @classmethod
    def of(cls, data: Labels) -> Self:
        values = data.class_values[data.label]
        low, high = np.quantile(values, [0.1, 0.9])
        # A slip such as 1000 for 10.00 must not set the units.
        near = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
        near = near if high > low else values
        unit = float(near.std()) or 1.0
        # Rounding normal ratings to a step h adds noise of h / sqrt(12), and makes two of them tie
        # with a chance of very nearly h / (sqrt(12) * unit). Ties also reveal favourite numbers.
        counts = np.bincount(data.label)
        ties = float(counts @ (counts - 1)) / max(1, data.n_labels * (data.n_labels - 1))
        return cls(float(near.mean()), unit, unit * max(ties, LEAST_NOISE))

    @classmethod
    def within(cls, params: Params) -> Self:
        """The ruler that a draw carries."""
        return cls(*(float(params[name]) for name in cls._fields))

    def standard(self, values: Floats) -> Floats:
        return ((values - self.centre) / self.unit).clip(-FURTHEST, FURTHEST)


def middle_ratings(rating: Floats, data: Labels) -> Floats:
    """Each item's median: of two middle ratings the less extreme, as one may be a slip."""
    low, high = (
        pd.Series(rating)
        .groupby(data.item)
        .quantile(0.5, interpolation=side)
        .reindex(range(data.n_items), fill_value=0.0)
        .to_numpy()
        for side in ("lower", "higher")
    )
    return np.where(np.abs(low) < np.abs(high), low, high)


def gold_values(data: Labels) -> Floats:
    """Each item's known value, or NaN."""
    values, known = np.full(data.n_items, np.nan), np.flatnonzero(data.gold != NO_GOLD)
    values[known] = [float(data.classes[code]) for code in data.gold[known]]
    return values
