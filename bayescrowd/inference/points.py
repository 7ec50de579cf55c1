"""Between a model's named variables and the flat unconstrained point that NUTS moves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pymc as pm
import pytensor
from pytensor.compile.mode import Mode
from pytensor.graph import graph_replace

from bayescrowd.data.labels import Floats
from bayescrowd.models.graph import kept_variables

# These functions run a few times each, so compiling them would cost more than it saves.
INTERPRET = Mode(linker="py", optimizer=None)


class Layout:
    """The shapes of a model's variables, and its unconstrained point for given values.

    Parameters
    ----------
    model : pymc.Model
    example : mapping
        Values for some or all of the free variables. PyMC chooses for the rest.
    """

    def __init__(self, model: pm.Model, example: Mapping[str, Any]) -> None:
        self._names = [rv.name for rv in model.free_RVs]
        self._defaults: dict[str, Any] = {}
        if set(self._names) - set(example):
            choose = pm.initial_point.make_initial_point_fn(model=model, return_transformed=False)
            self._defaults = choose(0)

        given = {rv: rv.type() for rv in model.free_RVs}
        free = [
            given[rv] if transform is None else transform.forward(given[rv], *rv.owner.inputs)
            for rv in model.free_RVs
            for transform in [model.rvs_to_transforms[rv]]
        ]
        kept = [given.get(variable, variable) for variable in kept_variables(model)]
        self._evaluate = pytensor.function(
            list(given.values()),
            graph_replace([*free, *kept], given, strict=False),
            mode=INTERPRET,
            accept_inplace=True,
        )
        shapes = [value.shape for value in self._values(example)]
        self.free_shapes: list[tuple[int, ...]] = shapes[: len(free)]
        self.kept_shapes: dict[str, tuple[int, ...]] = {
            variable.name: shape
            for variable, shape in zip(kept_variables(model), shapes[len(free) :])
        }

    def point(self, values: Mapping[str, Any]) -> Floats:
        """The flat unconstrained point at these values."""
        return np.concatenate([v.ravel() for v in self._values(values)[: len(self._names)]])

    def _values(self, values: Mapping[str, Any]) -> list[Floats]:
        merged = self._defaults | dict(values)
        return list(self._evaluate(*(np.asarray(merged[name]) for name in self._names)))
