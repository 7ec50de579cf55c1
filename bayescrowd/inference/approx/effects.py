"""Linear algebra for the effects of the hierarchical model, in time linear in the annotators.

An annotator has about K² effects, but their precision is never formed. A row's curvature is a
diagonal less one outer product, so its residuals are eliminated in closed form, which leaves a
system of K + 1 unknowns: the ability and the biases.

Effects are standardised, so a scale may be zero. Arrays have the annotator last. Effects over
labels keep all K coordinates, since the labels say nothing of their sum and it changes nothing.
Everything keeps the precision, single or double, of the tables that it is given.
"""

from copy import copy
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.noise import normal
from bayescrowd.kernels.tables import softmax

#: Up to this many rows, many small matrices are worked on entry by entry, and not one by one.
MOST_BY_ENTRY = 9


class Effects(NamedTuple):
    """Ability then biases `(1 + label, annotator)`, and residuals `(truth, label, annotator)`."""

    shared: Floats
    residual: Floats

    @classmethod
    def zeros(cls, n_annotators: int, n_classes: int) -> "Effects":
        return cls(
            np.zeros((1 + n_classes, n_annotators)), np.zeros((n_classes, n_classes, n_annotators))
        )

    def astype(self, dtype: DTypeLike) -> "Effects":
        return Effects(*(part.astype(dtype, copy=False) for part in self))

    def plus(self, other: "Effects", times: Floats | None = None) -> "Effects":
        more = other.astype(self.residual.dtype)
        if times is not None:
            more = Effects(times * more.shared, times * more.residual)
        return Effects(self.shared + more.shared, self.residual + more.residual)

    def rescaled(self, factor: Floats) -> "Effects":
        factor = factor.astype(self.residual.dtype)
        return Effects(self.shared * _by_row(factor, len(self.residual)), self.residual * factor[2])

    def logits(self, scale: Floats) -> Floats:
        """What the effects add to the logits `(truth, label, annotator)`."""
        scale = scale.astype(self.residual.dtype)
        logits = scale[2] * self.residual
        logits += scale[1] * self.shared[1:]
        diagonal(logits)[:] += scale[0] * self.shared[0]
        return logits

    def squares(self) -> Floats:
        """The sums of squares of abilities, biases and residuals."""
        parts = *np.split(self.shared, [1]), self.residual
        return np.array([(part**2).sum() for part in parts], float)


def diagonal(cells: Floats) -> Floats:
    """A view `(truth, annotator)` of the hits."""
    return np.einsum("ccj->cj", cells)


def row_sums(left: Floats, right: Floats) -> Floats:
    """The sums over labels of two tables' products, shape `(truth, 1, annotator)`."""
    return np.einsum("ckj,ckj->cj", left, right)[:, None]


def label_shares(logits: NDArray[Any]) -> Floats:
    """The softmax over labels. It may overwrite the logits."""
    if logits.dtype != np.float32:
        return softmax(logits)
    logits -= logits.max(axis=1, keepdims=True)
    # The floor keeps clear of subnormal numbers, which are slow.
    table = np.exp(np.maximum(logits, -60, out=logits), out=logits)
    table *= 1 / table.sum(axis=1, keepdims=True)
    return table


def _by_row(scale: Floats, n_classes: int) -> Floats:
    return np.repeat(scale[:2], [1, n_classes])[:, None]


class Curvature:
    """The precision of each annotator's effects.

    Parameters
    ----------
    seen : shape (truth, annotator)
        How many labels inform each row.
    confusion : shape (truth, label, annotator)
    scale : shape (3,)
    """

    def __init__(self, seen: Floats, confusion: Floats, scale: Floats) -> None:
        self.scale = scale = scale.astype(confusion.dtype)
        self.row_scale = _by_row(scale, len(seen))
        # With its residuals integrated out, a row's curvature is diag(weight) - weight share'.
        seen = seen.astype(confusion.dtype, copy=False)[:, None]
        self.shrink = scale[2] ** 2 * seen * confusion
        self.shrink += 1
        np.reciprocal(self.shrink, out=self.shrink)
        self.share = confusion * self.shrink
        self.weight = seen * self.share
        self.share *= 1 / self.share.sum(axis=1, keepdims=True)

    @cached_property
    def covariance(self) -> Floats:
        """Of the ability and biases, shape `(annotator, 1 + label, 1 + label)`."""
        precision = self._gram(self.weight, self.weight, self.share)
        np.einsum("jkk->jk", precision)[:] += 1
        return _inverse(precision)

    @cached_property
    def variance(self) -> Floats:
        """Of the ability and biases, shape `(1 + label, annotator)`."""
        return np.einsum("jkk->kj", self.covariance)

    def _gram(self, diag: Floats, left: Floats, right: Floats) -> Floats:
        """Rows' matrices `diag(diag) - left right'`, seen from the ability and the biases."""
        k, _, n = diag.shape
        if _by_entry(n, 1 + k):
            gram = np.empty((1 + k, 1 + k, n), diag.dtype)
            np.einsum("ckj,clj->klj", left, right, out=gram[1:, 1:])
        else:
            gram = np.empty((n, 1 + k, 1 + k), diag.dtype).transpose(1, 2, 0)
            rows, columns = (np.ascontiguousarray(x.transpose(2, 0, 1)) for x in (left, right))
            gram[1:, 1:] = (rows.transpose(0, 2, 1) @ columns).transpose(1, 2, 0)
        gram[0, 0] = (diagonal(left) * diagonal(right) - diagonal(diag)).sum(axis=0)
        gram[0, 1:] = np.einsum("cj,ckj->kj", diagonal(left), right) - diagonal(diag)
        gram[1:, 0] = np.einsum("cj,ckj->kj", diagonal(right), left) - diagonal(diag)
        diagonal(gram)[1:] -= diag.sum(axis=0)
        gram *= -(self.row_scale * self.row_scale.T)[..., None]
        return gram.transpose(2, 0, 1)

    def resist(self, logits: Floats) -> Floats:
        """The rows' curvature, with residuals integrated out, times a change in the logits."""
        change = logits - row_sums(self.share, logits)
        change *= self.weight
        return change

    def _to_shared(self, cells: Floats) -> Floats:
        return self.row_scale * np.vstack([diagonal(cells).sum(axis=0), cells.sum(axis=0)])

    def _solve(self, gradient: Floats) -> Floats:
        return np.einsum("jkl,lj->kj", self.covariance, gradient)

    def newton_step(self, effects: Effects, gradient: Floats) -> Effects:
        """Towards the mode, given the log likelihood's gradient for the logits."""
        pull = self.scale[2] * gradient
        pull -= effects.residual
        taken = self.scale[2] * self._to_shared(self.resist(pull))
        shared = self._solve(self._to_shared(gradient) - taken - effects.shared)
        held = self.resist(Effects(shared, pull).logits(self.scale))
        held *= self.scale[2]
        pull -= held
        return Effects(shared, pull)

    def determined(self) -> Floats:
        """How many of the abilities, biases and residuals the labels determine, in effect."""
        weight, share = self.weight, self.share
        # The square of a row's curvature has this form too, once both sides are symmetrised.
        sums, square = row_sums(weight, share), weight**2
        shared = self._trace(square, 2 * square - weight * sums, share)
        residual = self.scale[2] ** 2 * (weight.sum() - sums.sum() - shared)
        return np.maximum([(1 - self.variance[0]).sum(), self.biases(), residual], 0).astype(float)

    def biases(self) -> float:
        """How many of the biases the labels determine."""
        return max(float((1 - self.variance[1:]).sum()), 0.0)

    def _trace(self, diag: Floats, left: Floats, right: Floats) -> float:
        """Of the covariance times a `_gram`, added up over annotators."""
        return float((self.covariance * self._gram(diag, left, right)).sum())

    @cached_property
    def _roots(self) -> tuple[Floats, Floats, Floats]:
        shared = np.linalg.cholesky(self.covariance).transpose(1, 2, 0).copy()
        return shared, np.sqrt(self.shrink), self.scale[2] * np.sqrt(self.weight * self.share)

    def in_single_precision(self) -> "Curvature":
        """For quicker draws. What is prone to rounding is worked out first."""
        single = copy(self)
        for name in ("scale", "row_scale", "share", "weight", "shrink"):
            setattr(single, name, getattr(self, name).astype(np.float32))
        single._roots = tuple(part.astype(np.float32) for part in self._roots)  # type: ignore[assignment]
        return single

    def draw(self, offset: Floats, rng: np.random.Generator) -> Effects:
        """A departure from the mode, given that something else adds `offset` to the logits."""
        root, own, common = self._roots
        offset = offset.astype(own.dtype, copy=False)
        noise = normal(root.shape[1:], own.dtype, rng)
        noise -= np.einsum("lkj,lj->kj", root, self._to_shared(self.resist(offset)))
        shared = np.einsum("klj,lj->kj", root, noise)
        residual = normal(own.shape, own.dtype, rng)
        residual *= own
        residual += common * normal((len(own), 1, own.shape[2]), own.dtype, rng)
        moved = offset + self.scale[1] * shared[1:]
        diagonal(moved)[:] += self.scale[0] * shared[0]
        held = self.resist(moved)
        held *= self.scale[2]
        residual -= held
        return Effects(shared, residual)


class RoughCurvature(Curvature):
    """For many classes, where any two of an annotator's ability and biases barely correlate.

    It takes them one at a time, which costs classes² and not classes³. Its steps have the same end.
    """

    @cached_property
    def variance(self) -> Floats:
        return 1 / (1 + self._diagonal(self.weight, self.weight, self.share))

    def _diagonal(self, diag: Floats, left: Floats, right: Floats) -> Floats:
        hit = (diagonal(diag) - diagonal(left) * diagonal(right)).sum(axis=0)
        bias = diag.sum(axis=0) - np.einsum("ckj,ckj->kj", left, right)
        # The K biases' curvature lies in their K - 1 contrasts.
        bias *= len(bias) / (len(bias) - 1)
        return self.row_scale**2 * np.maximum(np.vstack([hit, bias]), 0)

    def _solve(self, gradient: Floats) -> Floats:
        # Only the prior bears on the biases' sum, so that part of the step is exact.
        common = gradient[1:].mean(axis=0)
        step = self.variance * np.vstack([gradient[0], gradient[1:] - common])
        step[1:] -= step[1:].mean(axis=0)
        # It goes no further than the top of its own line, or effects that do correlate would swing.
        logits = np.repeat(self.scale[1] * step[None, 1:], len(self.weight), axis=0)
        diagonal(logits)[:] += self.scale[0] * step[0]
        curved = row_sums(logits, self.resist(logits)).sum(axis=(0, 1)) + (step**2).sum(axis=0)
        step *= ((step * gradient).sum(axis=0) / (curved + 1e-30)).clip(0, 1)
        step[1:] += common
        return step

    def biases(self) -> float:
        return super().biases() * (1 - 1 / len(self.weight))

    def _trace(self, diag: Floats, left: Floats, right: Floats) -> float:
        parts = (self.variance * self._diagonal(diag, left, right)).sum(axis=1)
        return float(parts[0] + parts[1:].sum() * (1 - 1 / len(diag)))


def _by_entry(n_matrices: int, size: int) -> bool:
    return size <= MOST_BY_ENTRY and n_matrices > 8 * size


def _inverse(matrices: Floats) -> Floats:
    """Of positive definite matrices `(annotator, row, column)`, which it may overwrite."""
    if not _by_entry(*matrices.shape[:2]):
        return np.linalg.inv(matrices)
    cells = matrices.transpose(1, 2, 0)
    for k, row in enumerate(cells):
        pivot, row[k] = 1 / row[k], 1
        row *= pivot
        for other in (*cells[:k], *cells[k + 1 :]):
            factor, other[k] = other[k].copy(), 0
            other -= factor * row
    return matrices
