"""A normal approximation for annotators who each depart from a population in a few effects.

An annotator's parameters are `mean + loading @ own`. The effects `own` are eliminated annotator by
annotator, so Newton's step for all of them and the mean together takes time linear in their number.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.pace import Pace


class Prior(NamedTuple):
    """A normal population, and effects that are normal or Student's t with half-normal scales.

    Attributes
    ----------
    mean, sd : shape (parameter,)
    loading : shape (parameter, effect)
    group : shape (effect,)
        Which scale each effect has.
    scale_sd : shape (group,)
    freedom : shape (effect,) or ()
        Infinite for a normal effect.
    """

    mean: Floats
    sd: Floats
    loading: Floats
    group: NDArray[np.intp]
    scale_sd: Floats
    freedom: Floats | float = np.inf


class Draw(NamedTuple):
    """The population `(parameter,)`, the effects `(annotator, effect)` and their scales."""

    mean: Floats
    own: Floats
    scale: Floats


class _Covariance(NamedTuple):
    """Of the effects given the mean, how far they give way as it moves, and of the mean."""

    own: Floats
    give: Floats
    mean: Floats


class RandomEffects:
    """Gradients are `(annotator, parameter)`, and information has one more such axis."""

    def __init__(self, prior: Prior, n_annotators: int) -> None:
        self.prior, self.mean, self.scale = prior, prior.mean, 0.6 * prior.scale_sd
        self.own = np.zeros((n_annotators, len(prior.group)))
        #: A t is a normal whose precision has a factor of its own. This is that factor's mean.
        self.weight = np.ones(self.own.shape)
        #: The Cholesky factor of the effects' covariance, given the mean.
        self.root = np.zeros((*self.own.shape, len(prior.group)))
        #: Curvature about each parameter of the population that the information leaves out.
        self.bend = np.zeros(len(prior.mean))
        self.pace, self.own_pace = Pace(), Pace()

    @property
    def parameters(self) -> Floats:
        return self.mean + self.own @ self.prior.loading.T

    def climb(self, gradient: Floats, information: Floats) -> None:
        """One step of Fisher's scoring towards the mode."""
        covariance = self._covariance(information)
        pull = gradient @ self.prior.loading - self._precision() * self.own
        common = gradient.sum(axis=0) - np.einsum("jep,je->p", covariance.give, pull)
        common -= (self.mean - self.prior.mean) / self.prior.sd**2
        step = self.pace.taken(covariance.mean @ common)
        own = np.einsum("jef,jf->je", covariance.own, pull) - covariance.give @ step
        self.mean, self.own = self.mean + step, self.own + self.own_pace.taken(own)

    def spread(self, information: Floats) -> None:
        """Set the covariances, and move each log scale to its mode by MacKay's fixed point."""
        self.covariance = own, give, mean = self._covariance(information)
        self.root = np.linalg.cholesky(own)
        variance = np.einsum("jee->je", own) + np.einsum("jep,jep->je", give @ mean, give)
        precision, group = self._precision(), self.prior.group
        determined = np.maximum(1 - precision * variance, 0)
        squares, counted, pinned = (
            np.bincount(group, each.sum(axis=0))
            for each in (precision * self.own**2, determined, determined**2)
        )
        prior = (self.scale / self.prior.scale_sd) ** 2
        self.scale = self.scale * np.sqrt((squares + 1) / (counted + prior)).clip(0.7, 1.4)
        self.log_scale_sd = (2 * pinned + 2 * prior) ** -0.5
        far = (self.own**2 + variance) / self.scale[group] ** 2
        self.weight = (1 + 1 / self.prior.freedom) / (1 + far / self.prior.freedom)

    def state(self) -> dict[str, NDArray[Any]]:
        """What `draw` needs."""
        by_annotator = {"own": self.own, "root": self.root, "give": self.covariance.give}
        return {f"effects_{name}": v.astype(np.float32) for name, v in by_annotator.items()} | {
            "population_mode": self.mean,
            "population_covariance": self.covariance.mean,
            "scale_mode": self.scale,
            "log_scale_sd": self.log_scale_sd,
        }

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.own, self.root, give = (
            state[f"effects_{name}"].astype(float) for name in ("own", "root", "give")
        )
        own = self.root @ self.root.transpose(0, 2, 1)
        self.covariance = _Covariance(own, give, state["population_covariance"])
        self.mean, self.scale = state["population_mode"], state["scale_mode"]
        self.log_scale_sd = state["log_scale_sd"]

    def draw(self, rng: np.random.Generator) -> Draw:
        shift = np.linalg.cholesky(self.covariance.mean) @ rng.standard_normal(len(self.mean))
        own = np.einsum("jef,jf->je", self.root, rng.standard_normal(self.own.shape))
        own -= (self.covariance.give.reshape(-1, len(shift)) @ shift).reshape(own.shape)
        # A log scale has a long tail to the left only, so its mode is above its median.
        wobble = self.log_scale_sd * (rng.standard_normal(len(self.scale)) - self.log_scale_sd / 2)
        return Draw(self.mean + shift, self.own + own, self.scale * np.exp(wobble))

    def _precision(self) -> Floats:
        return self.weight / self.scale[self.prior.group] ** 2

    def _covariance(self, information: Floats) -> _Covariance:
        cross = self.prior.loading.T @ information
        precision = cross @ self.prior.loading
        np.einsum("jee->je", precision)[:] += self._precision()
        own = np.linalg.inv(precision)
        give = own @ cross
        left = information.sum(axis=0) - np.tensordot(cross, give, ((0, 1), (0, 1)))
        mean = np.linalg.inv((left + left.T) / 2 + np.diag(self.prior.sd**-2.0 + self.bend))
        return _Covariance(own, give, mean)
