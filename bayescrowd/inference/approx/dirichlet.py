"""Dirichlet confusion rows, for Dawid and Skene's model."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.effects import label_shares
from bayescrowd.inference.approx.family import Kept, dirichlet_mean, draw_dirichlet, widened
from bayescrowd.inference.approx.noise import log_gamma
from bayescrowd.models.dawid_skene import DawidSkene
from bayescrowd.models.draws import CONFUSION_DIMS, Params


class DirichletFamily:
    """The priors are conjugate, so the update adds the counts to them."""

    dims: ClassVar[dict[str, tuple[str, ...]]] = {"confusion": CONFUSION_DIMS}

    def __init__(self, model: DawidSkene, n_annotators: int, n_classes: int) -> None:
        self.prevalence_count = model.prevalence_count
        self.prior = model.prior_counts(n_classes)
        #: Of a family that was resumed: the rows in single precision, with the annotator last.
        self.single: NDArray[np.float32] | None = None

    def update(self, counts: Floats, kept: Kept) -> Floats:
        self.rows = widened(self.prior, counts, kept.together)
        return dirichlet_mean(self.prior + counts)

    def state(self) -> dict[str, Floats]:
        mean = dirichlet_mean(self.rows).astype(np.float32)
        return {"confusion": mean, "row_counts": self.rows.sum(axis=2).astype(np.float32)}

    def resume(self, state: Mapping[str, Floats]) -> None:
        rows = np.maximum(state["confusion"] * state["row_counts"][..., None], 1e-30)
        self.single = np.ascontiguousarray(rows.transpose(1, 2, 0), np.float32)

    def doubt(self) -> Floats:
        return dirichlet_doubt(self.rows)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        for _ in prevalence:
            if self.single is None:
                yield {"confusion": draw_dirichlet(self.rows, rng)}
            else:
                yield {"confusion": label_shares(log_gamma(self.single, rng)).transpose(2, 0, 1)}


def dirichlet_doubt(counts: Floats) -> Floats:
    """Each share's variance over its mean's square."""
    total = counts.sum(axis=-1, keepdims=True)
    return (total - counts) / (counts * (total + 1))
