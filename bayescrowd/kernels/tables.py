"""From logits to the padded table of label probabilities that the sweeps read, and back."""

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.simd import LANES, exp_in_place, kernel

#: Tables are turned round so many annotators at a time, so that both sides stay in the cache.
BLOCK = 64


@kernel
def softmax(logit: Floats) -> Floats:
    """Normalise over the middle axis of `(component, label, annotator)`."""
    n_components, n_classes, n_annotators = logit.shape
    out = np.empty(logit.shape)
    work = np.empty(n_annotators)
    for c in range(n_components):
        for j in range(n_annotators):
            work[j] = logit[c, 0, j]
        for k in range(1, n_classes):
            for j in range(n_annotators):
                work[j] = logit[c, k, j] if logit[c, k, j] > work[j] else work[j]
        for k in range(n_classes):
            for j in range(n_annotators):
                out[c, k, j] = logit[c, k, j] - work[j]
    exp_in_place(out.reshape(out.size))
    for c in range(n_components):
        for j in range(n_annotators):
            work[j] = out[c, 0, j]
        for k in range(1, n_classes):
            for j in range(n_annotators):
                work[j] += out[c, k, j]
        for j in range(n_annotators):
            work[j] = 1.0 / work[j]
        for k in range(n_classes):
            for j in range(n_annotators):
                out[c, k, j] *= work[j]
    return out


@kernel
def pack(values: Floats) -> Floats:
    """`(component, label, annotator)` as `(cell, component)`, padded with ones to whole lanes."""
    n_components, n_classes, n_annotators = values.shape
    width = -(-n_components // LANES) * LANES
    table = np.ones((n_annotators, n_classes, width))
    for low in range(0, n_annotators, BLOCK):
        for k in range(n_classes):
            for c in range(n_components):
                for j in range(np.uint64(low), np.uint64(min(low + BLOCK, n_annotators))):
                    table[j, k, c] = values[c, k, j]
    return table.reshape(n_annotators * n_classes, width)


@kernel
def unpack(table: Floats, n_components: int, n_classes: int) -> Floats:
    """The inverse of `pack`."""
    n_annotators = len(table) // n_classes
    cells = table.reshape(n_annotators, n_classes, table.shape[1])
    values = np.empty((n_components, n_classes, n_annotators))
    for low in range(0, n_annotators, BLOCK):
        for k in range(n_classes):
            for c in range(n_components):
                for j in range(np.uint64(low), np.uint64(min(low + BLOCK, n_annotators))):
                    values[c, k, j] = cells[j, k, c]
    return values


@kernel
def pack_priors(weights: Floats, evidence: Floats) -> Floats:
    """Each row of evidence times the component weights, padded with zeros to whole lanes."""
    n_nodes = len(weights) // evidence.shape[1]
    prior = np.zeros((len(evidence), -(-len(weights) // LANES) * LANES))
    for c in range(len(weights)):
        truth = c // n_nodes
        for r in range(len(evidence)):
            prior[r, c] = weights[c] * evidence[r, truth]
    return prior


def annotator_last(values: Floats) -> Floats:
    """`(annotator, component, label)` in the kernels' own order."""
    return np.ascontiguousarray(values.transpose(1, 2, 0), dtype=float)
