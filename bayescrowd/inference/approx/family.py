"""What EM needs from a model: a distribution over annotators that it can update from counts."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.models.draws import Params


class Kept(NamedTuple):
    """The share of information about each `(annotator, truth)` left when classes are unknown.

    `together` is for an annotator's hit rates moving as one, which is what accuracy depends on.
    `alone` is for one of them with the others fixed.
    """

    together: Floats
    alone: Floats


class Family(Protocol):
    """The approximate posterior of everything but the prevalence and the true classes."""

    #: The axes of each variable of a draw.
    dims: ClassVar[dict[str, tuple[str, ...]]]

    @property
    def prevalence_count(self) -> float | tuple[float, ...]:
        """The prevalence's Dirichlet prior: one count, or one for each class."""

    def update(self, counts: Floats, kept: Kept) -> Floats:
        """The M step. Returns the confusion table for the next E step.

        Parameters
        ----------
        counts : shape (annotator, truth, label)
            Expected labels. They set the means.
        kept
            It widens the distribution, and so bears on the population's scales too.
        """

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        """The other variables of the model, once for each row of `prevalence`."""


def dirichlet_mean(counts: Floats) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def widened(prior: Floats, counts: Floats, kept: Floats) -> Floats:
    """The Dirichlet with the mean of `prior + counts`, but only the share `kept` of the data."""
    seen, assumed = counts.sum(axis=-1), prior.sum(axis=-1)
    return (prior + counts) * ((assumed + kept * seen) / (assumed + seen))[..., None]


def draw_dirichlet(counts: Floats, rng: np.random.Generator) -> Floats:
    """One draw along the last axis, with no share so small that single precision loses it."""
    shares = np.maximum(rng.standard_gamma(counts), 1e-300)
    return np.maximum(shares / shares.sum(axis=-1, keepdims=True), 1e-30)
