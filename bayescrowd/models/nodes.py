"""A few fixed points that stand for a standard normal of many dimensions."""

from functools import cache

import numpy as np

from bayescrowd.data.labels import Floats


@cache
def normal_nodes(n_nodes: int, size: int) -> Floats:
    """Equally likely points `(node, size)`, in opposite pairs and of unit variance.

    With at least `size` pairs they are uncorrelated too, and so average any cubic exactly.
    """
    left, _, right = np.linalg.svd(
        np.random.default_rng(0).standard_normal((n_nodes // 2, size)), full_matrices=False
    )
    half = left @ right
    half /= np.sqrt((half**2).mean(axis=0))
    return np.vstack([half, -half])
