"""The minimax-entropy likelihood with each item's confusability integrated out.

Given its class, an item's confusability has a log-concave posterior, which Laplace's method
takes as normal. Its curvature is that of the item's labels pooled, scaled to the true trace: a
diagonal less one outer product, which is inverted in closed form. Means are taken to second order
about the mode. Nothing is kept from one sweep to the next, so patterns merge, new items are scored
like old ones, and a cluster can hold the items.

Items of one size are taken in batches. A column is one class of one item, and every loop over
columns is plain enough for the compiler to vectorise.
"""

import math
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Indices, Patterns
from bayescrowd.kernels.simd import (
    LANES,
    add,
    exp_in_place,
    load,
    loop,
    mul_add,
    splat,
    store,
)
from bayescrowd.kernels.tables import annotator_last, pack, pack_priors, unpack

#: Newton's steps to a mode are at most this long and this many. Their number depends only on the
#: item's size, so that the result is smooth in the table and EM can settle.
LONGEST_STEP, MOST_STEPS = 1.0, 8
#: So many factors are multiplied for each logarithm.
FACTORS_PER_LOG = 16
#: Every item has this many labels of each class, which keeps one with none from dividing by zero.
TRACE = 1e-9
#: A batch has about this many columns.
COLUMNS = 128


class Sums(NamedTuple):
    """Items by class, and labels `(annotator, truth, label)` as given and as the table expects."""

    loglik: float
    components: Floats
    labels: Floats
    expected: Floats


class ByPattern(NamedTuple):
    """Each pattern's log likelihood, its class posterior and its mean confusability."""

    loglik: Floats
    posterior: Floats
    confusability: Floats


def sums(weights: Floats, table: Floats, item_sd: Floats | float, patterns: Patterns) -> Sums:
    """The E step, for the confusion `(annotator, truth, label)` on an item without a pull.

    The gradient of `loglik` for the logits is `labels - expected`.
    """
    loglik, posterior, _, labels, expected = _call(weights, table, item_sd, patterns, True)
    by_annotator = (cells.transpose(2, 0, 1) for cells in (labels, expected))
    return Sums(float(patterns.count @ loglik), patterns.count @ posterior, *by_annotator)


def by_pattern(
    weights: Floats, table: Floats, item_sd: Floats | float, patterns: Patterns
) -> ByPattern:
    """For the arguments of `sums`."""
    return ByPattern(*_call(weights, table, item_sd, patterns, False)[:3])


def _call(
    weights: Floats, table: Floats, item_sd: Floats | float, patterns: Patterns, counts: bool
) -> tuple[Floats, ...]:
    cells = pack(np.maximum(annotator_last(table), 1e-300))
    priors = pack_priors(weights.astype(float), patterns.evidence)
    with np.errstate(divide="ignore"):
        tables = cells, np.log(cells), np.log(priors)
    n_patterns, n_classes = len(patterns.count), len(weights)
    n_items, longest = max(1, COLUMNS // n_classes), int(np.diff(patterns.start).max(initial=0))
    # Rows have room for a vector to run over their end.
    columns = n_items * n_classes + LANES
    batch = _Batch(
        np.zeros((longest, n_classes, columns)),
        np.zeros((longest, columns)),
        *np.zeros((9, n_classes, columns)),
        *np.zeros((8, columns)),
    )
    total, shift = np.empty((2, n_patterns))
    posterior, mean = np.empty((n_patterns, n_classes)), np.zeros((n_patterns, n_classes))
    seen, expected = np.zeros((2, *cells.shape))
    data = patterns.start, patterns.cell, patterns.count, patterns.row, patterns.weight
    variance = max(float(item_sd), 1e-8) ** 2
    _sweep(tables, variance, data, batch, (total, shift, posterior, mean, seen, expected), counts)
    sums = (unpack(each, n_classes, n_classes) for each in (seen, expected))
    return np.log(total) + shift, posterior, mean, *sums


class _Batch(NamedTuple):
    """Room to work in. The last axis is the column."""

    #: For each of the item's labels: its annotator's chance of every label, and their weight.
    table: Floats
    power: Floats
    #: By label: the votes, the mode, its exponential, and half the variance.
    votes: Floats
    mode: Floats
    pull: Floats
    lift: Floats
    #: By label: the sums of its chance and of that chance's square, over the item's labels.
    chances: Floats
    squares: Floats
    #: By label: the covariance's diagonal part, and Newton's step with its gradient.
    spread: Floats
    gradient: Floats
    step: Floats
    #: The class's weight is `exp(joint) / sqrt(pending)`.
    joint: Floats
    pending: Floats
    n_labels: Floats
    #: The factor on the covariance's outer product, and the part of the determinant due to it.
    outer: Floats
    inner: Floats
    norm: Floats
    first: Floats
    second: Floats


type _Data = tuple[Indices, Indices, Floats, Indices, Floats]


@loop
def _sweep(
    tables: tuple[Floats, Floats, Floats],
    variance: float,
    data: _Data,
    batch: _Batch,
    out: tuple[Floats, Floats, Floats, Floats, Floats, Floats],
    counts: bool,
) -> None:
    start, _, count, _, _ = data
    total, shift, posterior, mean, seen, expected = out
    joint, n_classes, high = batch.joint, len(batch.votes), 0
    while high < len(count):
        low, size = high, np.int64(start[high + 1] - start[high])
        last = min(len(count), low + (len(joint) - LANES) // n_classes)
        while high < last and start[high + 1] - start[high] == size:
            high += 1
        columns = (high - low) * n_classes
        _gather(tables, data, low, high, size, batch)
        n_steps = min(1 + int(size * variance), MOST_STEPS)
        for turn in range(n_steps + 1):
            _add_chances(batch, size, columns, turn == n_steps)
            _curvature(batch, variance, columns)
            _solve(batch, columns)
            if turn < n_steps:
                _advance(batch, columns)
        _integrate(batch, variance, columns)

        for p in range(low, high):
            at, shift[p] = (p - low) * n_classes, -math.inf
            for c in range(n_classes):
                shift[p] = max(shift[p], joint[at + c])
            for c in range(n_classes):
                joint[at + c] -= shift[p]
        for m in range(columns):
            batch.first[m] = 1 / math.sqrt(batch.pending[m]) if joint[m] > -math.inf else 0.0
        exp_in_place(joint[:columns])
        for p in range(low, high):
            at, total[p] = (p - low) * n_classes, 0.0
            for c in range(n_classes):
                joint[at + c] *= batch.first[at + c]
                total[p] += joint[at + c]
            for c in range(n_classes):
                posterior[p, c] = joint[at + c] / total[p]
                joint[at + c] = count[p] * posterior[p, c]
                for k in range(0 if counts else n_classes):
                    mean[p, k] += posterior[p, c] * (batch.mode[k, at + c] + batch.step[k, at + c])
        if counts:
            _mean_chances(batch, size, columns)
            _scatter(data, low, high, size, batch, seen, expected)


@loop
def _gather(
    tables: tuple[Floats, Floats, Floats], data: _Data, low: int, high: int, size: int, to: _Batch
) -> None:
    """Lay out the patterns `low:high`. What runs over an item's end, the next item overwrites."""
    (table, log_table, log_prior), (start, cell, _, row, weight) = tables, data
    (n_classes, stride), width = to.votes.shape, table.shape[1]
    for k in range(n_classes):
        for m in range(stride):
            to.mode[k, m], to.pull[k, m] = 0.0, 1.0
    for m in range(stride):
        to.pending[m] = 1.0
    for p in range(low, high):
        for b in range(0, n_classes, LANES):
            at, n_labels = (p - low) * n_classes + b, n_classes * TRACE
            joint = load(log_prior, row[p] * width + b)
            for k in range(n_classes):
                store(to.votes, k * stride + at, splat(TRACE))
            for n in range(size):
                said = cell[start[p] + n]
                j = np.int64(np.uint32(said) // np.uint32(n_classes))
                power, vote = splat(weight[j]), (said - j * n_classes) * stride + at
                n_labels += weight[j]
                joint = mul_add(power, load(log_table, said * width + b), joint)
                store(to.power, n * stride + at, power)
                store(to.votes, vote, add(load(to.votes, vote), power))
                for k in range(n_classes):
                    chance = load(table, (j * n_classes + k) * width + b)
                    store(to.table, (n * n_classes + k) * stride + at, chance)
            store(to.joint, at, joint)
            store(to.n_labels, at, splat(n_labels))


@loop
def _normalise(batch: _Batch, n: int, columns: int) -> None:
    """Set `norm` to what makes the chances of an item's `n`th label sum to one, under its pull."""
    table, pull, norm = batch.table, batch.pull, batch.norm
    for m in range(columns):
        norm[m] = pull[0, m] * table[n, 0, m]
    for k in range(1, len(pull)):
        for m in range(columns):
            norm[m] += pull[k, m] * table[n, k, m]
    for m in range(columns):
        norm[m] = 1 / norm[m]


@loop
def _add_chances(batch: _Batch, size: int, columns: int, is_last: bool) -> None:
    """Sum over each item's labels at the mode. The last time, the likelihood takes their norms."""
    table, power, pull, norm = batch.table, batch.power, batch.pull, batch.norm
    chances, squares, pending = batch.chances, batch.squares, batch.pending
    for k in range(len(pull)):
        for m in range(columns):
            chances[k, m], squares[k, m] = TRACE, 0.0
    for n in range(size):
        _normalise(batch, n, columns)
        for k in range(len(pull)):
            for m in range(columns):
                chance = pull[k, m] * table[n, k, m] * norm[m]
                chances[k, m] += power[n, m] * chance
                squares[k, m] += power[n, m] * chance * chance
        if not is_last:
            continue
        weighted = 0
        for m in range(columns):
            pending[m] /= norm[m] * norm[m]
            weighted += power[n, m] != 1.0
        for m in range(columns if weighted else 0):
            if power[n, m] != 1.0:
                batch.joint[m] += (power[n, m] - 1) * math.log(norm[m])
        if (n + 1) % FACTORS_PER_LOG == 0:
            _take_logs(batch, columns)


@loop
def _take_logs(batch: _Batch, columns: int) -> None:
    for m in range(columns):
        batch.joint[m] -= 0.5 * math.log(batch.pending[m])
        batch.pending[m] = 1.0


@loop
def _curvature(batch: _Batch, variance: float, columns: int) -> None:
    """Set the gradient, and the covariance: `diag(spread)` plus a square of `spread * chances`."""
    chances, spread, outer, inner = batch.chances, batch.spread, batch.outer, batch.inner
    own, pooled, n_labels, precision = batch.first, batch.second, batch.n_labels, 1 / variance
    for m in range(columns):
        own[m], pooled[m], inner[m] = n_labels[m], n_labels[m] * n_labels[m], 0.0
    for k in range(len(chances)):
        for m in range(columns):
            own[m] -= batch.squares[k, m]
            pooled[m] -= chances[k, m] * chances[k, m]
        for m in range(columns):
            batch.gradient[k, m] = batch.votes[k, m] - chances[k, m] - precision * batch.mode[k, m]
    for m in range(columns):
        own[m] *= n_labels[m] / pooled[m]
    for k in range(len(chances)):
        for m in range(columns):
            spread[k, m] = 1 / (precision + own[m] * chances[k, m])
            inner[m] += spread[k, m] * chances[k, m]
    for m in range(columns):
        outer[m] = own[m] * variance / inner[m]


@loop
def _solve(batch: _Batch, columns: int) -> None:
    """Set `step` to the covariance times the gradient."""
    chances, spread, gradient, along = batch.chances, batch.spread, batch.gradient, batch.first
    for m in range(columns):
        along[m] = 0.0
    for k in range(len(chances)):
        for m in range(columns):
            along[m] += batch.outer[m] * chances[k, m] * spread[k, m] * gradient[k, m]
    for k in range(len(chances)):
        for m in range(columns):
            batch.step[k, m] = spread[k, m] * (gradient[k, m] + along[m] * chances[k, m])


@loop
def _advance(batch: _Batch, columns: int) -> None:
    """Take as much of the step as is allowed."""
    step, share = batch.step, batch.first
    for m in range(columns):
        share[m] = 0.0
    for k in range(len(step)):
        for m in range(columns):
            share[m] += step[k, m] * step[k, m]
    for m in range(columns):
        share[m] = LONGEST_STEP / math.sqrt(max(share[m], LONGEST_STEP**2))
    for k in range(len(step)):
        for m in range(columns):
            batch.mode[k, m] += share[m] * step[k, m]
            batch.pull[k, m] = batch.mode[k, m]
        exp_in_place(batch.pull[k, :columns])


@loop
def _integrate(batch: _Batch, variance: float, columns: int) -> None:
    """Finish each class's weight, and make `step` the one from the mode to the mean.

    The mean is where the mean chances, and not those at the mode, balance the prior.
    """
    mode, spread, gradient, lift = batch.mode, batch.spread, batch.gradient, batch.lift
    pending, chances, lifted, precision = batch.pending, batch.chances, batch.second, 1 / variance
    for m in range(columns):
        pending[m] *= precision * batch.inner[m] / batch.n_labels[m]
        lifted[m] = 0.0
    for k in range(len(mode)):
        for m in range(columns):
            # The step that is left counts to second order.
            batch.joint[m] += mode[k, m] * (batch.votes[k, m] - 0.5 * precision * mode[k, m])
            batch.joint[m] += 0.5 * gradient[k, m] * batch.step[k, m]
        for m in range(columns):
            pending[m] *= variance / spread[k, m]
            # Half the variance is right only while that is small.
            lift[k, m] = spread[k, m] / (2 + spread[k, m])
        for m in range(columns):
            rise = lift[k, m] * (chances[k, m] - 2 * batch.squares[k, m])
            gradient[k, m] -= rise
            lifted[m] += rise
        if (k + 1) % FACTORS_PER_LOG == 0:
            _take_logs(batch, columns)
    for m in range(columns):
        lifted[m] /= batch.n_labels[m]
    for k in range(len(mode)):
        for m in range(columns):
            gradient[k, m] += lifted[m] * chances[k, m]
    _solve(batch, columns)


@loop
def _mean_chances(batch: _Batch, size: int, columns: int) -> None:
    """Turn `table` into each label's mean chances, and `power` into its count in each class."""
    table, norm, rise, usual = batch.table, batch.norm, batch.gradient, batch.first
    for n in range(size):
        _normalise(batch, n, columns)
        for m in range(columns):
            batch.power[n, m] *= batch.joint[m]
            usual[m] = 0.0
        for k in range(len(rise)):
            for m in range(columns):
                chance = table[n, k, m] * batch.pull[k, m] * norm[m]
                rise[k, m] = batch.step[k, m] + batch.lift[k, m] * (1 - 2 * chance)
                usual[m] += chance * rise[k, m]
                table[n, k, m] = chance
        for k in range(len(rise)):
            for m in range(columns):
                table[n, k, m] *= batch.power[n, m] * (1 + rise[k, m] - usual[m])


@loop
def _scatter(
    data: _Data, low: int, high: int, size: int, batch: _Batch, seen: Floats, expected: Floats
) -> None:
    """Add the batch to the sums. What runs over an item's end falls in their padding."""
    start, cell, _, _, _ = data
    (n_classes, stride), width = batch.votes.shape, seen.shape[1]
    for p in range(low, high):
        for b in range(0, n_classes, LANES):
            at = (p - low) * n_classes + b
            for n in range(size):
                said = cell[start[p] + n]
                j = np.int64(np.uint32(said) // np.uint32(n_classes))
                to = said * width + b
                store(seen, to, add(load(seen, to), load(batch.power, n * stride + at)))
                for k in range(n_classes):
                    to, chance = (j * n_classes + k) * width + b, (n * n_classes + k) * stride + at
                    store(expected, to, add(load(expected, to), load(batch.table, chance)))
