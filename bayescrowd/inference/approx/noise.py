"""Random numbers in single precision, made several times as quickly as numpy's own."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


def normal(shape: tuple[int, ...], dtype: DTypeLike, rng: np.random.Generator) -> NDArray[Any]:
    """Standard normals. In single precision they come by Box and Muller's method."""
    if dtype != np.float32:
        return rng.standard_normal(shape)
    size = math.prod(shape)
    radius, angle = pairs = rng.random((2, -(-size // 2)), np.float32)
    length, turn = np.sqrt(-2 * np.log(1 - radius)), 2 * np.pi * angle
    np.cos(turn, out=radius)
    np.sin(turn, out=angle)
    pairs *= length
    return pairs.ravel()[:size].reshape(shape)


def log_gamma(shape: NDArray[np.float32], rng: np.random.Generator) -> NDArray[np.float32]:
    """The logs of standard gamma draws, by Marsaglia and Tsang's method (2000).

    A rejected cell is drawn by numpy, from a stream of its own. So rounding that rejects another
    cell on another processor moves nothing in the other tables.
    """
    d, spare = shape + np.float32(2 / 3), np.random.default_rng(rng.integers(2**63))
    z = normal(shape.shape, np.float32, rng)
    root = np.maximum(1 + z / np.sqrt(9 * d), np.float32(1e-10))
    logs = 3 * np.log(root)
    test, boost = np.log(1 - rng.random((2, *shape.shape), np.float32))
    rejected = np.flatnonzero(test >= z * z / 2 + d * (1 - root * root * root + logs))
    logs += np.log(d)
    logs.flat[rejected] = np.log(spare.standard_gamma(shape.flat[rejected] + 1.0))
    # That is a draw for a shape larger by 1, which a power of a uniform brings down.
    return logs + boost / shape
