"""Centre each annotator's effects as far as their labels allow. See `kernels.coordinates`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.coordinates import Centring

_NONE = np.zeros(0)
NO_CENTRING = Centring(
    np.zeros((0, 6), np.int64), _NONE, _NONE, _NONE, _NONE, np.zeros((0, 1), np.float32)
)


class Group(NamedTuple):
    """Standard normal effects, which one scale multiplies.

    Attributes
    ----------
    places : shape (..., annotator)
        In the point. Each group follows the one before it.
    scale_place : int
    scale, scale_sd : float
        About the posterior's mean and standard deviation of what multiplies the effects.
    has_scale : bool
        If not, the value at `scale_place` changes nothing.
    second : tuple
        The place of another scale, and how much of its square adds to this one's.
    """

    places: NDArray[np.int64]
    scale_place: int
    scale: float
    scale_sd: float
    has_scale: bool = True
    second: tuple[int, float] = (0, 0.0)


def centring_of(
    point: Floats, groups: Sequence[Group], information: Floats
) -> tuple[Centring, Floats]:
    """The centring, and the origin from which it leads to `point`.

    `information (annotator, row, row)` is about the effects times their scales. The last group
    goes first, with the others integrated out.
    """
    n, origin = len(information), point.copy()
    rows = [group.places.size // n for group in groups]
    by_row = np.repeat([group.scale for group in groups], rows)
    mean = np.vstack([point[group.places].reshape(-1, n) for group in groups]).T[..., None]
    table, softness = [], []
    matrices: list[Floats] = []
    known, pull = np.zeros((2, len(point)))
    for group, size, high in reversed(list(zip(groups, rows, np.cumsum(rows)))):
        low, t, at = high - size, group.scale, group.places.ravel()
        later = information[:, :low, :low] + np.diag(by_row[:low] ** -2.0)
        cross = information[:, :low, low:]
        left = information[:, low:, low:] - cross.mT @ np.linalg.solve(later, cross)
        own, axes = np.linalg.eigh(left[:, :size, :size])
        own, coupling = np.maximum(own, 0), -axes.mT @ left[:, :size, size:]
        needed = (axes.mT @ mean[:, low:high]) * (1 / t + t * own[..., None])
        needed -= coupling @ (by_row[high:, None] * mean[:, high:])
        known[at], pull[at], origin[at] = own.T.ravel(), needed[..., 0].T.ravel(), 0
        first = sum(map(len, matrices))
        table.append([at[0], size, sum(rows) - high, first, group.scale_place, group.second[0]])
        matrices += [part.reshape(n, -1).T for part in (axes, coupling)]

        value, soft = point[group.scale_place], group.scale_sd
        if group.second[1]:
            # A square has twice the tail, which a sharper bend makes up for.
            value, soft = value**2, t * soft / 2
        softness.append(soft * group.has_scale)
        if group.has_scale:
            origin[group.scale_place] = value + soft * np.log(-np.expm1(-value / soft))
    second = np.array([group.second[1] for group in reversed(groups)], dtype=float)
    stacked = np.ascontiguousarray(np.vstack(matrices), np.float32)
    parts = np.array(table, np.int64), second, np.array(softness), known, pull, stacked
    return Centring(*parts), origin
