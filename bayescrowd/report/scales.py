"""Where a chart's values fall along an axis, and which of them get ticks."""

import math
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from bayescrowd.charts.chart import LINEAR_DECADES, LINEAR_UP_TO, Axis, Names, Values
from bayescrowd.data.labels import Floats


class Scale(NamedTuple):
    """An axis with its limits, in decades if it is logarithmic, and the points where they lie."""

    axis: Axis
    low: float
    high: float
    start: float = 0.0
    end: float = 1.0

    @classmethod
    def of(cls, axis: Axis, values: Iterable[Values]) -> Self:
        every = np.concatenate([_spaced(axis, np.ravel(some)) for some in values])
        every = every[np.isfinite(every)]
        low, high = (every.min(), every.max()) if len(every) else (0.0, 1.0)
        span = high - low
        room = axis.margin * span if span > 1e-9 * abs(high) else 0.05 * abs(high) or 0.5
        return cls(
            axis,
            low - room if axis.low is None else float(_spaced(axis, axis.low)),
            high + room if axis.high is None else float(_spaced(axis, axis.high)),
        )

    def between(self, start: float, end: float) -> Self:
        start, end = (end, start) if self.axis.inverted else (start, end)
        return self._replace(start=start, end=end)

    def place(self, values: Values) -> Floats:
        share = (_spaced(self.axis, values) - self.low) / (self.high - self.low)
        return self.start + share * (self.end - self.start)

    def ticks(self, most: int) -> Names:
        """The axis's names, or else round values that cut it into about `most` parts at most."""
        if self.axis.names:
            return self.axis.names
        if self.axis.scale == "linear":
            values = _even(self.low, self.high, most, whole=self.axis.whole)
        elif self.axis.scale == "symlog":
            values = np.array([0, *np.logspace(0, 15, 16)])
        elif self.high - self.low < math.log10(5):
            values = _even(10**self.low, 10**self.high, most, whole=self.axis.whole)
        else:
            step = math.ceil((self.high - self.low) / most)
            decades = 10.0 ** np.arange(math.floor(self.low), self.high + 1, step)
            values = np.outer(decades, (1.0, 2.0, 5.0) if self.high - self.low < 2 else 1.0).ravel()
        spaced, slack = _spaced(self.axis, values), 1e-9 * (self.high - self.low)
        values = values[(spaced >= self.low - slack) & (spaced <= self.high + slack)]
        return Names(values, [self.axis.form(value) for value in values])


def _even(low: float, high: float, most: int, *, whole: bool) -> Floats:
    least = max((high - low) / most, 1 if whole else 0)
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(n * unit for n in (1, 2, 5, 10) if n * unit >= least)
    return step * np.arange(math.floor(low / step), math.ceil(high / step) + 1, dtype=np.float64)


def _spaced(axis: Axis, values: Values) -> Floats:
    """The values in units that are evenly spaced along the axis."""
    values = np.asarray(values, float)
    if axis.scale == "linear":
        return values
    if axis.scale == "log":
        return np.log10(np.where(values > 0, values, np.nan))
    ratio = values / LINEAR_UP_TO
    return LINEAR_DECADES * np.minimum(ratio, 1) + np.log10(np.maximum(ratio, 1))
