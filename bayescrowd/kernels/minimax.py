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
        longest = max(longest, np.int64(start[i + 1] - start[i]))
    by_table, by_tau = np.zeros(table.shape), np.empty(tau.shape)
    by_item, by_weight = np.empty((n_items, width)), np.zeros(n_classes)
    first = np.empty(len(table), dtype=np.uint32)
    power = np.empty(len(table))
    for j in range(len(weight)):
        for k in range(n_classes):
            first[j * n_classes + k], power[j * n_classes + k] = j * n_classes, weight[j]
    loglik = _sweep(
        (pack_priors(weights, evidence), table, pull, shares),
        (start, cell, row, first, power),
        (np.empty((longest, width)), np.zeros(width), np.empty((n_classes, LANES))),
        (by_table, by_tau, by_item, by_weight),
    )
    for c in range(n_classes):
        by_weight[c] /= weights[c]
    return loglik, by_weight, unpack(by_table, n_classes, n_classes), by_tau, by_item


@loop
def _sweep(
    parameters: tuple[Floats, Floats, Floats, Floats],
    data: tuple[Indices, Indices, Indices, Indices, Floats],
    work: tuple[Floats, Floats, Floats],
    out: tuple[Floats, Floats, Floats, Floats],
) -> float:
    prior, table, pull, shares = parameters
    # For a cell, `first` is its annotator's first cell and `power` the annotator's weight.
    start, cell, row, first, power = data
    inverse, joint, expected = work
    by_table, by_tau, by_item, by_weight = out
    (n_classes, n_items), width = pull.shape, table.shape[1]
    loglik = 0.0
    for i in range(n_items):
        low, high = np.int64(start[i]), np.int64(start[i + 1])
        sums, discounted = splat(0.0), False
        for block in range(0, width, LANES):
            product = load(prior, row[i] * width + block)
            for n in range(low, high):
                at = first[cell[n]] * width + block
                norm = splat(0.0)
                for k in range(n_classes):
                    norm = mul_add(splat(pull[k, i]), load(table, at + k * width), norm)
                scale = div(splat(1.0), norm)
                store(inverse, (n - low) * width + block, scale)
                chosen = splat(pull[cell[n] - first[cell[n]], i])
                product = mul(
                    product, mul(mul(chosen, load(table, cell[n] * width + block)), scale)
                )
                discounted |= power[cell[n]] != 1.0
            store(joint, block, product)
            sums = add(sums, product)
        total, shift = lane_sum(sums), 0.0

        if total < UNDERFLOW or discounted or len(shares):
            for c in range(width):
                joint[c], pending = 0.0 if c < n_classes else -math.inf, 1.0
                for n in range(low, high):
                    chance = pull[cell[n] - first[cell[n]], i] * table[cell[n], c]
                    chance *= inverse[n - low, c]
                    pending *= chance if power[cell[n]] == 1.0 else chance ** power[cell[n]]
                    if pending < UNDERFLOW:
                        joint[c], pending = joint[c] + math.log(pending), 1.0
                by_item[i, c] = joint[c] + math.log(pending)
                joint[c] = by_item[i, c] + math.log(prior[row[i], c])
            total, shift = leave_logs(joint)
        loglik += math.log(total) + shift
        for c in range(n_classes):
            if len(shares):
                joint[c] = shares[i, c]
            else:
                joint[c] = by_item[i, c] = joint[c] / total
            by_weight[c] += joint[c]

        for k in range(n_classes):
            store(expected, k * LANES, splat(0.0))
            by_tau[k, i] = 0.0
        for block in range(0, width, LANES):
            for n in range(low, high):
                share = mul(load(joint, block), splat(power[cell[n]]))
                scale = mul(share, load(inverse, (n - low) * width + block))
                at = first[cell[n]] * width + block
                for k in range(n_classes):
                    excess = mul(mul(scale, splat(-pull[k, i])), load(table, at + k * width))
                    store(by_table, at + k * width, add(load(by_table, at + k * width), excess))
                    store(expected, k * LANES, add(load(expected, k * LANES), excess))
                at = cell[n] * width + block
                store(by_table, at, add(load(by_table, at), share))
        for n in range(low, high):
            by_tau[cell[n] - first[cell[n]], i] += power[cell[n]]
        for k in range(n_classes):
            by_tau[k, i] += lane_sum(load(expected, k * LANES))
    return loglik
