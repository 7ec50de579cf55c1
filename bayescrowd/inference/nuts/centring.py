"""Centre each annotator's effects as far as their labels allow. See `kernels.coordinates`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.coordinates import Centring

#: A move of all the annotators together is stretched if its variance is this many times theirs.
SLACK = 8.0

_NONE = np.zeros(0)
NO_CENTRING = Centring(
    groups=np.zeros((0, 6), np.int64),
    second=_NONE,
    softness=_NONE,
    information=_NONE,
    pull=_NONE,
    matrices=np.zeros((0, 1), np.float32),
    directions=np.zeros((0, 0)),
    stretch=_NONE,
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
    point: Floats, groups: Sequence[Group], information: Floats, of_mean: Floats
) -> tuple[Centring, Floats]:
    """The centring, and the origin from which it leads to `point`.

    `information (annotator, row, row)` is about the effects times their scales, and so is
    `of_mean (row, row)`, which the population's prior holds about their mean. The last group goes
    first, with the others integrated out.
    """
    n, origin = len(information), point.copy()
    rows = [group.places.size // n for group in groups]
    by_row = np.repeat([group.scale for group in groups], rows)
    mean = np.vstack([point[group.places].reshape(-1, n) for group in groups]).T[..., None]
    table, softness = [], []
    matrices: list[Floats] = []
    together = np.zeros((len(by_row), n, len(by_row)))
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
        root = np.sqrt(1 + t**2 * own)[..., None]
        moves = np.dstack([root * axes.mT, -t * coupling * by_row[high:] / root])
        together[low:high, :, low:] = moves.transpose(1, 0, 2)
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
    precision = n * np.eye(len(by_row)) + by_row[:, None] * of_mean * by_row
    slack, stretch = _slack(together.reshape(-1, len(by_row)), precision)
    directions = np.zeros((len(stretch), len(point)))
    directions[:, np.concatenate([group.places.ravel() for group in groups])] = slack
    return Centring(*parts, directions, stretch), origin


def _slack(moves: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """The directions to stretch and by how much, given the true `precision` of some `moves`."""
    basis, lengths = np.linalg.qr(moves)
    variance, axes = np.linalg.eigh(lengths @ np.linalg.solve(precision, lengths.T))
    return (basis @ axes[:, variance > SLACK]).T, np.sqrt(variance[variance > SLACK]) - 1
