"""The latent-class likelihood: sum out each item's component.

A component is a true class or, for models that integrate an item effect by quadrature, a class
and a node, numbered `class * n_nodes + node`. With table `T` and weights `w`, an item has the
likelihood `sum_c w[c] * prod_labels T[annotator, c, label]`. The gradient with respect to
`log T` is the expected count of each cell, so one sweep serves NUTS, EM and the approximation.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Indices, Patterns
from bayescrowd.kernels.simd import LANES, add, kernel, lane_sum, load, loop, mul, splat, store
from bayescrowd.kernels.tables import annotator_last, pack, pack_priors, softmax, unpack

# Every factor is at most 1, so a sum above this has lost nothing that matters to underflow.
UNDERFLOW = 1e-140
#: A run of patterns has a posterior of about this many numbers, or as many as the table has.
RUN_VALUES = 2_000_000


class ExpectedCounts(NamedTuple):
    """The log likelihood, items by component, and labels by (annotator, component, label)."""

    loglik: float
    components: Floats
    labels: Floats


def expected_counts(weights: Floats, table: Floats, patterns: Patterns) -> ExpectedCounts:
    """The E step, for weights `(component,)` and a table `(annotator, component, label)`.

    Entries must be at most 1 but need not be normalised. Label counts carry the annotators'
    weights.
    """
    loglik, components, labels, _, _ = _run(
        weights.astype(float), annotator_last(table), *patterns.arrays.values(), False
    )
    return ExpectedCounts(loglik, components, labels.transpose(2, 0, 1))


def pattern_posterior(weights: Floats, table: Floats, patterns: Patterns) -> tuple[Floats, Floats]:
    """Each pattern's log likelihood, and its posterior of shape `(pattern, component)`."""
    _, _, _, loglik, posterior = _run(
        weights.astype(float), annotator_last(table), *patterns.arrays.values(), True
    )
    return loglik, posterior[:, : len(weights)]


def posterior_in_runs(
    weights: Floats, table: Floats, patterns: Patterns
) -> Iterator[tuple[Patterns, Floats, Floats]]:
    """Some patterns at a time, each with its `pattern_posterior`, for when components are many."""
    table = annotator_last(table).transpose(2, 0, 1)
    # Each run lays out the evidence and the table anew.
    size = max(RUN_VALUES // len(weights), len(patterns.evidence), table.size // len(weights))
    for low in range(0, max(1, len(patterns.count)), size):
        at = slice(low, low + size)
        start = patterns.start[low : low + size + 1]
        run = replace(patterns, start=start, count=patterns.count[at], row=patterns.row[at])
        yield run, *pattern_posterior(weights, table, run)


@kernel
def loglik_and_gradient(
    weights: Floats,
    logit: Floats,
    start: Indices,
    cell: Indices,
    count: Floats,
    row: Indices,
    evidence: Floats,
    weight: Floats,
) -> tuple[float, Floats, Floats]:
    """The log likelihood and its gradients, for logits `(component, label, annotator)`."""
    table = softmax(logit)
    loglik, by_weight, by_logit, _, _ = _run(
        weights, table, start, cell, count, row, evidence, weight, np.bool_(False)
    )
    n_components, n_classes, n_annotators = logit.shape
    seen = np.empty(n_annotators)
    for c in range(n_components):
        by_weight[c] /= weights[c]
        for j in range(n_annotators):
            seen[j] = by_logit[c, 0, j]
        for k in range(1, n_classes):
            for j in range(n_annotators):
                seen[j] += by_logit[c, k, j]
        for k in range(n_classes):
            for j in range(n_annotators):
                by_logit[c, k, j] -= seen[j] * table[c, k, j]
    return loglik, by_weight, by_logit


@kernel
def _run(
    weights: Floats,
    values: Floats,
    start: Indices,
    cell: Indices,
    count: Floats,
    row: Indices,
    evidence: Floats,
    weight: Floats,
    by_pattern: bool,
) -> tuple[float, Floats, Floats, Floats, Floats]:
    n_components, n_classes, n_annotators = values.shape
    table = pack(values)
    width = table.shape[1]
    for j in range(n_annotators):
        if weight[j] != 1.0:
            for n in range(j * n_classes, (j + 1) * n_classes):
                for c in range(n_components):
                    table[n, c] = math.pow(table[n, c], weight[j])
    n_kept = len(count) if by_pattern else 0
    logliks, posterior = np.empty(n_kept), np.empty((n_kept, width))
    components, labels = np.zeros(width), np.zeros(table.shape)
    prior, joint = pack_priors(weights, evidence), np.empty(width)
    loglik = _sweep(
        prior, table, start, cell, count, row, joint, components, labels, logliks, posterior
    )
    for j in range(n_annotators):
        if weight[j] != 1.0:
            for n in range(j * n_classes, (j + 1) * n_classes):
                for c in range(n_components):
                    labels[n, c] *= weight[j]
    counts = unpack(labels, n_components, n_classes)
    return loglik, components[:n_components], counts, logliks, posterior


@loop
def _sweep(
    prior: Floats,
    table: Floats,
    start: Indices,
    cell: Indices,
    count: Floats,
    row: Indices,
    joint: Floats,
    components: Floats,
    labels: Floats,
    logliks: Floats,
    posterior: Floats,
) -> float:
    """Fill `logliks` and `posterior` if they have room, or else the expected counts."""
    width = table.shape[1]
    loglik, pending = 0.0, 1.0
    for p in range(len(count)):
        low, high = start[p], start[p + 1]
        sums = splat(0.0)
        for block in range(0, width, LANES):
            product = load(prior, row[p] * width + block)
            for n in range(low, high):
                product = mul(product, load(table, cell[n] * width + block))
            store(joint, block, product)
            sums = add(sums, product)
        total, shift = lane_sum(sums), 0.0
        if total < UNDERFLOW:
            for c in range(width):
                joint[c] = math.log(prior[row[p], c])
                for n in range(low, high):
                    joint[c] += math.log(table[cell[n], c])
            total, shift = leave_logs(joint)

        if len(logliks):
            logliks[p] = math.log(total) + shift
            for block in range(0, width, LANES):
                store(posterior, p * width + block, mul(load(joint, block), splat(1.0 / total)))
            continue

        # Multiplying the likelihoods of single items saves most of the logarithms.
        if count[p] == 1.0 and shift == 0.0:
            pending *= total
            if pending < UNDERFLOW:
                loglik += math.log(pending)
                pending = 1.0
        else:
            loglik += count[p] * (math.log(total) + shift)
        scale = splat(count[p] / total)
        for block in range(0, width, LANES):
            share = mul(load(joint, block), scale)
            store(components, block, add(load(components, block), share))
            for n in range(low, high):
                at = cell[n] * width + block
                store(labels, at, add(load(labels, at), share))
    return loglik + math.log(pending)


@loop
def leave_logs(values: Floats) -> tuple[float, float]:
    """Exponentiate in place, less the largest. Returns the sum and what was taken off."""
    shift = -math.inf
    for c in range(len(values)):
        shift = max(shift, values[c])
    total = 0.0
    for c in range(len(values)):
        values[c] = math.exp(values[c] - shift)
        total += values[c]
    return total, shift
