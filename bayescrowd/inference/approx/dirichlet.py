"""Dirichlet confusion rows, for Dawid and Skene's model."""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import Kept, dirichlet_mean, draw_dirichlet, widened
from bayescrowd.models.dawid_skene import DawidSkene
from bayescrowd.models.draws import CONFUSION_DIMS, Params


class DirichletFamily:
    """The priors are conjugate, so the update adds the counts to them."""

    dims: ClassVar[dict[str, tuple[str, ...]]] = {"confusion": CONFUSION_DIMS}

    def __init__(self, model: DawidSkene, n_annotators: int, n_classes: int) -> None:
        self.prevalence_count = model.prevalence_count
        self.prior = model.prior_counts(n_classes)

    def update(self, counts: Floats, kept: Kept) -> Floats:
        self.rows = widened(self.prior, counts, kept.together)
        return dirichlet_mean(self.prior + counts)

    def state(self) -> dict[str, Floats]:
        mean = dirichlet_mean(self.rows).astype(np.float32)
        return {"confusion": mean, "row_counts": self.rows.sum(axis=2).astype(np.float32)}

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.rows = state["confusion"] * state["row_counts"].astype(float)[..., None]

    def doubt(self) -> Floats:
        return dirichlet_doubt(self.rows)

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        for _ in prevalence:
            yield {"confusion": draw_dirichlet(self.rows, rng)}


def dirichlet_doubt(counts: Floats) -> Floats:
    """Each share's variance over its mean's square."""
    total = counts.sum(axis=-1, keepdims=True)
    return (total - counts) / (counts * (total + 1))
