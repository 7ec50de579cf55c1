"""Linear algebra for the effects of the hierarchical model, in time linear in the annotators.

An annotator has about K² effects, but their precision is never formed. A row's curvature is a
diagonal less one outer product, so its residuals are eliminated in closed form, which leaves a
system of K + 1 unknowns: the ability and the biases.

Effects are standardised, so a scale may be zero. Arrays have the annotator last. Effects over
labels keep all K coordinates, since the labels say nothing of their sum and it changes nothing.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayescrowd.data.labels import Floats


class Effects(NamedTuple):
    """Ability then biases `(1 + label, annotator)`, and residuals `(truth, label, annotator)`."""

    shared: Floats
    residual: Floats

    @classmethod
    def zeros(cls, n_annotators: int, n_classes: int) -> "Effects":
        return cls(
            np.zeros((1 + n_classes, n_annotators)), np.zeros((n_classes, n_classes, n_annotators))
        )

    def plus(self, other: "Effects", times: Floats | float = 1.0) -> "Effects":
        return Effects(self.shared + times * other.shared, self.residual + times * other.residual)

    def rescaled(self, factor: Floats) -> "Effects":
        return Effects(self.shared * _by_row(factor, len(self.residual)), self.residual * factor[2])

    def logits(self, scale: Floats) -> Floats:
        """What the effects add to the logits `(truth, label, annotator)`."""
        logits = scale[2] * self.residual + scale[1] * self.shared[1:]
        diagonal(logits)[:] += scale[0] * self.shared[0]
        return logits

    def squares(self) -> Floats:
        """The sums of squares of abilities, biases and residuals."""
        return np.array([(part**2).sum() for part in (*np.split(self.shared, [1]), self.residual)])


def diagonal(cells: Floats) -> Floats:
    """A view `(truth, annotator)` of the hits."""
    return np.einsum("ccj->cj", cells)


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
        self.scale, self.row_scale = scale, _by_row(scale, len(seen))
        expected = seen[:, None] * confusion
        self.shrink = 1 / (1 + scale[2] ** 2 * expected)
        # With its residuals integrated out, a row's curvature is diag(weight) - weight share'.
        self.weight = expected * self.shrink
        self.share = confusion * self.shrink
        self.share /= self.share.sum(axis=1, keepdims=True)
        precision = self._gram(self.weight, self.weight, self.share) + np.eye(1 + len(seen))
        #: Of the ability and biases, shape (annotator, 1 + label, 1 + label).
        self.covariance = np.linalg.inv(precision)

    def _gram(self, diag: Floats, left: Floats, right: Floats) -> Floats:
        """Rows' matrices `diag(diag) - left right'`, seen from the ability and the biases."""

        def with_hit(cells: Floats) -> Floats:
            return np.concatenate([diagonal(cells)[:, None], cells], axis=1).transpose(2, 0, 1)

        gram = -(with_hit(left).transpose(0, 2, 1) @ with_hit(right))
        np.einsum("jkk->jk", gram)[:] += with_hit(diag).sum(axis=1)
        gram[:, 0, 1:] += diagonal(diag).T
        gram[:, 1:, 0] += diagonal(diag).T
        return gram * (self.row_scale * self.row_scale.T)

    def resist(self, logits: Floats) -> Floats:
        """The rows' curvature, with residuals integrated out, times a change in the logits."""
        return self.weight * (logits - np.einsum("ckj,ckj->cj", self.share, logits)[:, None])

    def _to_shared(self, cells: Floats) -> Floats:
        return self.row_scale * np.vstack([diagonal(cells).sum(axis=0), cells.sum(axis=0)])

    def newton_step(self, effects: Effects, gradient: Floats) -> Effects:
        """Towards the mode, given the log likelihood's gradient for the logits."""
        pull = self.scale[2] * gradient - effects.residual
        shared = self._to_shared(gradient - self.scale[2] * self.resist(pull)) - effects.shared
        shared = np.einsum("jkl,lj->kj", self.covariance, shared)
        held = self.resist(Effects(shared, pull).logits(self.scale))
        return Effects(shared, pull - self.scale[2] * held)

    def determined(self) -> Floats:
        """How many of the abilities, biases and residuals the labels determine, in effect."""
        shared = (1 - np.einsum("jkk->jk", self.covariance)).sum(axis=0)
        weight, share = self.weight, self.share
        # The square of a row's curvature has this form too, once both sides are symmetrised.
        squared = self._gram(
            weight**2, weight * (2 * weight - (weight * share).sum(axis=1, keepdims=True)), share
        )
        residual = (weight * (1 - share)).sum() - np.vdot(self.covariance, squared)
        return np.maximum([shared[0], shared[1:].sum(), self.scale[2] ** 2 * residual], 0)

    @cached_property
    def _roots(self) -> tuple[Floats, Floats, Floats]:
        shared = np.linalg.cholesky(self.covariance).transpose(1, 2, 0).copy()
        return shared, np.sqrt(self.shrink), self.scale[2] * np.sqrt(self.weight * self.share)

    def draw(self, offset: Floats, rng: np.random.Generator) -> Effects:
        """A departure from the mode, given that something else adds `offset` to the logits."""
        root, own, common = self._roots
        noise = rng.standard_normal(root.shape[1:])
        noise -= np.einsum("lkj,lj->kj", root, self._to_shared(self.resist(offset)))
        shared = np.einsum("klj,lj->kj", root, noise)
        residual = own * rng.standard_normal(own.shape)
        residual += common * rng.standard_normal((len(own), 1, own.shape[2]))
        moved = offset + self.scale[1] * shared[1:]
        diagonal(moved)[:] += self.scale[0] * shared[0]
        return Effects(shared, residual - self.scale[2] * self.resist(moved))
