"""The minimax-entropy likelihood, `P(k | i, j, c) ∝ exp(tau[k, i] + sigma[c, k, j])`.

Each item has a free effect, so patterns must be laid out with `merge=False`. Exponentials are
taken once for each cell of `tau` and `sigma`; a label then costs only products and one division.
"""

import math

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.mixture import UNDERFLOW, leave_logs
from bayescrowd.kernels.patterns import Indices, Patterns
from bayescrowd.kernels.simd import (
    LANES,
    add,
    div,
    kernel,
    lane_sum,
    load,
    loop,
    mul,
    mul_add,
    splat,
    store,
)
from bayescrowd.kernels.tables import annotator_last, pack, pack_priors, softmax, unpack


def item_posterior(weights: Floats, sigma: Floats, tau: Floats, items: Patterns) -> Floats:
    """Each item's class posterior, for `sigma (annotator, truth, label)`, `tau (item, label)`."""
    return _call(weights, sigma, tau, items, np.empty((0, 0)))[0]


def weighted_loglik(
    shares: Floats, sigma: Floats, tau: Floats, items: Patterns
) -> tuple[Floats, Floats, Floats]:
    """The likelihood with each item's class held at `shares (item, truth)`, not summed out.

    Returns
    -------
    loglik : shape (item, truth)
        The log probability of each item's labels under each class.
    by_sigma, by_tau
        Gradients of `(shares * loglik).sum()`, shaped like `sigma` and `tau`.
    """
    return _call(np.ones(shares.shape[1]), sigma, tau, items, shares)


def _call(
    weights: Floats, sigma: Floats, tau: Floats, items: Patterns, shares: Floats
) -> tuple[Floats, Floats, Floats]:
    _, _, by_sigma, by_tau, by_item = _run(
        weights.astype(float),
        annotator_last(sigma),
        np.ascontiguousarray(tau.T, dtype=float),
        *items.arrays.values(),
        np.ascontiguousarray(shares, dtype=float),
    )
    return by_item[:, : len(weights)], by_sigma.transpose(2, 0, 1), by_tau.T


@kernel
def loglik_and_gradient(
    weights: Floats,
    sigma: Floats,
    tau: Floats,
    start: Indices,
    cell: Indices,
    count: Floats,
    row: Indices,
    evidence: Floats,
    weight: Floats,
) -> tuple[float, Floats, Floats, Floats]:
    """The marginal log likelihood, for `sigma (truth, label, annotator)`, `tau (label, item)`."""
    loglik, by_weight, by_sigma, by_tau, _ = _run(
        weights, sigma, tau, start, cell, count, row, evidence, weight, np.empty((0, 0))
    )
    return loglik, by_weight, by_sigma, by_tau


@kernel
def _run(
    weights: Floats,
    sigma: Floats,
    tau: Floats,
    start: Indices,
    cell: Indices,
    count: Floats,
    row: Indices,
    evidence: Floats,
    weight: Floats,
    shares: Floats,
) -> tuple[float, Floats, Floats, Floats, Floats]:
    n_classes, n_items = tau.shape
    table = pack(softmax(sigma))
    pull = softmax(tau.reshape(1, n_classes, n_items))[0]
    width = table.shape[1]
    longest = 0
    for i in range(n_items):
        longest = int(max(np.int64(longest), np.int64(start[i + 1] - start[i])))
    seen, expected, by_tau = np.zeros(table.shape), np.zeros(table.shape), np.empty(tau.shape)
    by_item, by_weight = np.empty((n_items, width)), np.zeros(n_classes)
    label, power = np.empty(len(table), dtype=np.uint32), np.empty(len(table))
    in_logs = len(shares) > 0
    for j in range(len(weight)):
        in_logs |= weight[j] != 1.0
        for k in range(n_classes):
            label[j * n_classes + k], power[j * n_classes + k] = k, weight[j]
    origin = np.empty(longest * width // LANES, dtype=np.uint32)
    loglik = _sweep(
        (pack_priors(weights, evidence), table, pull, shares),
        (start, cell, row, label, power),
        (np.empty((longest, width)), origin, np.zeros(width), np.empty(n_classes)),
        (seen, expected, by_tau, by_item, by_weight),
        in_logs,
    )
    for c in range(n_classes):
        by_weight[c] /= weights[c]
    for n in range(len(table)):
        for c in range(n_classes):
            seen[n, c] -= expected[n, c] * table[n, c]
    return loglik, by_weight, unpack(seen, n_classes, n_classes), by_tau, by_item


@loop
def _sweep(
    parameters: tuple[Floats, Floats, Floats, Floats],
    data: tuple[Indices, Indices, Indices, Indices, Floats],
    work: tuple[Floats, Indices, Floats, Floats],
    out: tuple[Floats, Floats, Floats, Floats, Floats],
    in_logs: bool,
) -> float:
    prior, table, pulls, shares = parameters
    # For a cell, `label` is its label and `power` its annotator's weight.
    start, cell, row, label, power = data
    # For each label of an item and each block of classes: one over the softmax's sum, and where
    # the annotator's part of the table begins.
    inverse, origin, joint, pull = work
    # `expected` still has to be multiplied by the table.
    seen, expected, by_tau, by_item, by_weight = out
    (n_classes, n_items), width = pulls.shape, table.shape[1]
    n_blocks = width // LANES
    loglik, pending = 0.0, 1.0
    for i in range(n_items):
        low, high = start[i], start[i + 1]
        for k in range(n_classes):
            pull[k], by_tau[k, i] = pulls[k, i], 0.0
        sums = splat(0.0)
        for block in range(n_blocks):
            product, m = load(prior, row[i] * width + block * LANES), block
            for n in range(low, high):
                at = cell[n] * width + block * LANES
                first = at - label[cell[n]] * width
                norm = splat(0.0)
                for k in range(n_classes):
                    norm = mul_add(splat(pull[k]), load(table, first + k * width), norm)
                scale = div(splat(1.0), norm)
                store(inverse, m * LANES, scale)
                origin[np.uint64(m)] = first
                chance = mul(mul(splat(pull[label[cell[n]]]), load(table, at)), scale)
                product = mul(product, chance)
                m += n_blocks
            store(joint, block * LANES, product)
            sums = add(sums, product)
        total = lane_sum(sums)

        if total < UNDERFLOW or in_logs:
            for c in range(n_classes):
                logged, rest = 0.0, 1.0
                for n in range(low, high):
                    chosen = pull[label[cell[n]]] * table[cell[n], c] * inverse[n - low, c]
                    rest *= chosen if power[cell[n]] == 1.0 else chosen ** power[cell[n]]
                    if rest < UNDERFLOW:
                        logged, rest = logged + math.log(rest), 1.0
                by_item[i, c] = logged + math.log(rest)
                joint[c] = by_item[i, c] + math.log(prior[row[i], c])
            total, shift = leave_logs(joint[:n_classes])
            loglik += shift
        pending *= total
        if not UNDERFLOW < pending < 1 / UNDERFLOW:
            loglik, pending = loglik + math.log(pending), 1.0
        for c in range(n_classes):
            if len(shares):
                joint[c] = shares[i, c]
            else:
                joint[c] = by_item[i, c] = joint[c] * (1.0 / total)
            by_weight[c] += joint[c]

        m = 0
        for n in range(low, high):
            by_tau[label[cell[n]], i] += power[cell[n]]
            for block in range(n_blocks):
                share = mul(load(joint, block * LANES), splat(power[cell[n]]))
                at = cell[n] * width + block * LANES
                store(seen, at, add(load(seen, at), share))
                store(inverse, m * LANES, mul(share, load(inverse, m * LANES)))
                m += 1
        for k in range(n_classes):
            towards, sums = splat(pull[k]), splat(0.0)
            for n in range(m):
                at, scale = origin[n] + k * width, load(inverse, n * LANES)
                sums = mul_add(scale, load(table, at), sums)
                store(expected, at, mul_add(scale, towards, load(expected, at)))
            by_tau[k, i] -= pull[k] * lane_sum(sums)
    return loglik + math.log(pending)
