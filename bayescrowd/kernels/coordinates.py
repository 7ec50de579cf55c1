"""From the sampler's coordinates, which are nearly standard normal, to a model's point and back.

The map is one to one whatever its constants are, and its Jacobian is counted. So poor constants
make the sampler slow, and never wrong.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.addresses import call
from bayescrowd.kernels.simd import dot, inner

Singles = NDArray[np.float32]
#: The rows of the room that `log_density` works in.
ROOM = 8
_LINEAR, _POINT, _GRADIENT, _PULL, _ROOT, _EFFECT, _BY_EFFECT, _SPARE = range(ROOM)


class Linear(NamedTuple):
    """Stretch along a few directions, then along each axis, mix the dense axes, and shift.

    Attributes
    ----------
    directions : shape (rank, size)
    stretch : shape (rank,)
        What is added along each direction, as a share of what is there.
    width, shift : shape (size,)
    dense : shape (n_dense,)
        The axes that `mixing (n_dense, n_dense)` applies to.
    """

    directions: Floats
    stretch: Floats
    width: Floats
    dense: NDArray[np.int64]
    mixing: Floats
    shift: Floats


class Centring(NamedTuple):
    """Annotators' standardised effects as their labels pin them down, given the effects' scales.

    Where labels give the effects `z` of scale `t` the information `I` and the pull `h`, those are
    normal with the variance `v = 1 / (1 + t² I)` and the mean `t h v`. Measured from that mean in
    that spread, they do not depend on `t`. Groups of effects are taken in turn, each along the axes
    of its own information, and each given the groups before it.

    Attributes
    ----------
    groups : shape (n_groups, 6)
        Where the group starts in the point, its rows of one value an annotator, and the rows of
        the earlier groups, which follow it. Then where its matrices start, and the places of the
        scale `t` and of a second scale.
    second : shape (n_groups,)
        If above zero, `t²` takes in this much of the second scale's square.
    softness : shape (n_groups,)
        A scale's sign changes nothing, so it is kept positive, by a softplus that bends over this
        range. With a second scale it is the square that is kept so, since squares trade off evenly.
        With 0, the group has only the second scale.
    information, pull : shape (size,)
    matrices : shape (n_rows, n_annotators)
        For each group its axes `(row, row)`, then its coupling `(row, earlier row)`.
    directions, stretch
        As in `Linear`, and applied before the groups. Labels fix only how annotators differ from
        the crowd, so all of them together are much freer than any one alone.
    """

    groups: NDArray[np.int64]
    second: Floats
    softness: Floats
    information: Floats
    pull: Floats
    matrices: Singles
    directions: Floats
    stretch: Floats


@inner
def _add_product(
    matrices: Singles, first: int, steps: tuple[int, int], vector: Floats, out: Floats
) -> None:
    """For each annotator, add a matrix times a vector. `steps` lead down and along the matrix."""
    n, (down, along) = matrices.shape[1], steps
    n_columns = len(vector) // n
    for row in range(len(out) // n):
        total, at = out[row * n :], first + row * down
        for column in range(0, n_columns - 1, 2):
            a, b = matrices[at + column * along], matrices[at + (column + 1) * along]
            x, y = vector[column * n :], vector[(column + 1) * n :]
            for j in range(n):
                total[j] += a[j] * x[j] + b[j] * y[j]
        if n_columns % 2:
            a, x = matrices[at + (n_columns - 1) * along], vector[(n_columns - 1) * n :]
            for j in range(n):
                total[j] += a[j] * x[j]


@inner
def _stretch(directions: Floats, stretch: Floats, values: Floats) -> None:
    """In place. The directions are orthonormal, so this is its own transpose."""
    for r in range(len(stretch)):
        direction = directions[r]
        times = stretch[r] * dot(direction, values)
        for i in range(len(values)):
            values[i] += times * direction[i]


@inner
def _scale(centring: Centring, group: int, values: Floats) -> float:
    own, other = values[centring.groups[group, 4]], values[centring.groups[group, 5]]
    if centring.second[group] > 0:
        own *= centring.softness[group] > 0
        return math.sqrt(own * own + centring.second[group] * other * other)
    return own


@inner
def _sum_of_logs(values: Floats) -> float:
    """Of numbers up to 1. Multiplying first saves most of the logarithms."""
    total, product, i = 0.0, 1.0, 0
    while i < len(values):
        if i + 4 <= len(values):
            product *= (values[i] * values[i + 1]) * (values[i + 2] * values[i + 3])
            i += 4
        else:
            product, i = product * values[i], i + 1
        if product < 1e-150:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@inner
def log_density(
    target: tuple[int, int],
    linear: Linear,
    centring: Centring,
    position: Floats,
    gradient: Floats,
    room: Floats,
) -> float:
    """The log density at `position`, of the C function and slots at `target`.

    It fills `gradient`, and leaves the model's point in `room[1]`.
    """
    plain, point, by_point, spare = room[_LINEAR], room[_POINT], room[_GRADIENT], room[_SPARE]
    width, shift, dense, mixing = linear.width, linear.shift, linear.dense, linear.mixing
    for i in range(len(plain)):
        spare[i] = position[i]
    _stretch(linear.directions, linear.stretch, spare)
    for i in range(len(plain)):
        spare[i] *= width[i]
        plain[i] = shift[i] + spare[i]
    for a in range(len(dense)):
        total = shift[dense[a]]
        for b in range(len(dense)):
            total += mixing[a, b] * spare[dense[b]]
        plain[dense[a]] = total
    _stretch(centring.directions, centring.stretch, plain)
    volume = 0.0
    for group in range(len(centring.groups)):
        volume += _make_positive(centring, group, room)
    for i in range(len(plain)):
        point[i] = plain[i]

    for group in range(len(centring.groups)):
        volume += _centre(centring, group, room)
    if call(target[0], point.ctypes.data, by_point.ctypes.data, spare.ctypes.data, target[1]):
        return -math.inf
    density = spare[0] + volume
    for group in range(len(centring.groups) - 1, -1, -1):
        _centre_pullback(centring, group, room)
    for group in range(len(centring.groups)):
        at = centring.groups[group, 4]
        by_point[at] = by_point[at] * room[_ROOT, at] + room[_PULL, at]

    _stretch(centring.directions, centring.stretch, by_point)
    for i in range(len(plain)):
        gradient[i] = width[i] * by_point[i]
    for b in range(len(dense)):
        total = 0.0
        for a in range(len(dense)):
            total += mixing[a, b] * by_point[dense[a]]
        gradient[dense[b]] = width[dense[b]] * total
    _stretch(linear.directions, linear.stretch, gradient)
    return density


@inner
def _make_positive(centring: Centring, group: int, room: Floats) -> float:
    """Returns the logarithm of the slope, and leaves the slope and that one's derivative."""
    at, softness = centring.groups[group, 4], centring.softness[group]
    if softness == 0:
        room[_ROOT, at], room[_PULL, at] = 1.0, 0.0
        return 0.0
    x = room[_LINEAR, at] / softness
    value = softness * (max(x, 0.0) + math.log1p(math.exp(-abs(x))))
    slope = 1 / (1 + math.exp(-x))
    bend = (1 - slope) / softness
    if centring.second[group] > 0:
        bend -= slope / (2 * value)
        value = math.sqrt(value)
        slope /= 2 * value
    room[_LINEAR, at], room[_ROOT, at], room[_PULL, at] = value, slope, bend
    return math.log(slope)


@inner
def _centre(centring: Centring, group: int, room: Floats) -> float:
    """Put one group into the point. Returns the logarithm of its Jacobian."""
    groups, n = centring.groups, centring.matrices.shape[1]
    start, rows, earlier, first = (
        groups[group, 0],
        groups[group, 1],
        groups[group, 2],
        groups[group, 3],
    )
    end, t = start + rows * n, _scale(centring, group, room[_LINEAR])
    plain, point, pull = room[_LINEAR][start:end], room[_POINT][start:end], room[_PULL][start:end]
    root, effect = room[_ROOT][start:end], room[_EFFECT][start:end]
    information, usual = centring.information[start:end], centring.pull[start:end]
    by_effect = room[_BY_EFFECT][start:end]
    for i in range(len(pull)):
        pull[i], by_effect[i], point[i] = usual[i], 0.0, 0.0
    before = room[_EFFECT][end : end + earlier * n]
    _add_product(centring.matrices, first + rows * rows, (earlier, 1), before, pull)
    for i in range(len(pull)):
        root[i] = 1 / math.sqrt(1 + t * t * information[i])
    for i in range(len(pull)):
        effect[i] = root[i] * (t * root[i] * pull[i] + plain[i])
    _add_product(centring.matrices, first, (rows, 1), effect, point)
    for i in range(len(pull)):
        effect[i] = t * point[i]
    return _sum_of_logs(root)


@inner
def _centre_pullback(centring: Centring, group: int, room: Floats) -> None:
    """Turn one group's gradient into that for its plain values, and pass on the rest."""
    groups, n = centring.groups, centring.matrices.shape[1]
    start, rows, earlier, first = (
        groups[group, 0],
        groups[group, 1],
        groups[group, 2],
        groups[group, 3],
    )
    end, t = start + rows * n, _scale(centring, group, room[_LINEAR])
    plain, point, pull = room[_LINEAR][start:end], room[_POINT][start:end], room[_PULL][start:end]
    root, information = room[_ROOT][start:end], centring.information[start:end]
    by_point, by_effect = room[_GRADIENT][start:end], room[_BY_EFFECT][start:end]
    turned = room[_SPARE][start:end]
    by_scale = dot(by_effect, point)
    for i in range(len(pull)):
        by_point[i] += t * by_effect[i]
        turned[i] = 0.0
    _add_product(centring.matrices, first, (1, rows), by_point, turned)
    for i in range(len(pull)):
        by_point[i] = turned[i] * root[i]
    for i in range(len(pull)):
        fall = t * information[i] * root[i]
        moves = pull[i] * (1 - 2 * t * fall * root[i]) - plain[i] * fall
        by_effect[i] = by_point[i] * moves - fall
    by_scale += dot(by_effect, root)
    for i in range(len(pull)):
        turned[i] = t * by_point[i] * root[i]
    before = room[_BY_EFFECT][end : end + earlier * n]
    _add_product(centring.matrices, first + rows * rows, (1, earlier), turned, before)

    own, other, second = groups[group, 4], groups[group, 5], centring.second[group]
    if second > 0:
        room[_GRADIENT, other] += by_scale * second * room[_LINEAR, other] / t
        by_scale *= (centring.softness[group] > 0) * room[_LINEAR, own] / t
    room[_GRADIENT, own] += by_scale
