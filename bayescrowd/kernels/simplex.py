"""PyMC's simplex transform as one kernel, which compiles in a fraction of its graph's time."""

import math

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.simd import kernel


@kernel
def log_shares(free: Floats) -> Floats:
    """The log softmax, over the last axis, of `free` with minus its sum appended."""
    size = free.shape[-1]
    out = np.empty((*free.shape[:-1], size + 1))
    rows, logs = free.reshape(-1, size), out.reshape(-1, size + 1)
    for n in range(len(rows)):
        last, top, total = 0.0, 0.0, 0.0
        for k in range(size):
            logs[n, k] = rows[n, k]
            last -= rows[n, k]
        logs[n, size] = last
        for k in range(size + 1):
            top = max(top, logs[n, k])
        for k in range(size + 1):
            total += math.exp(logs[n, k] - top)
        top += math.log(total)
        for k in range(size + 1):
            logs[n, k] -= top
    return out


@kernel
def log_shares_pullback(result: Floats, by_result: Floats) -> Floats:
    """The gradient for the argument of `log_shares`, given its result and that one's gradient."""
    size = result.shape[-1] - 1
    out = np.empty((*result.shape[:-1], size))
    logs, by_logs = result.reshape(-1, size + 1), by_result.reshape(-1, size + 1)
    rows = out.reshape(-1, size)
    for n in range(len(rows)):
        total = 0.0
        for k in range(size + 1):
            total += by_logs[n, k]
        last = by_logs[n, size] - total * math.exp(logs[n, size])
        for k in range(size):
            rows[n, k] = by_logs[n, k] - total * math.exp(logs[n, k]) - last
    return out
