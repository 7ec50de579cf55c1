"""Between a model's named variables and the flat unconstrained point that NUTS moves."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.compile.mode import Mode
from pytensor.graph import graph_replace, vectorize_graph
from pytensor.graph.traversal import ancestors

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.ops import Tensor
from bayescrowd.models.axes import storage_type
from bayescrowd.models.graph import kept_variables

# These functions run a few times a chain, so compiling them would cost more than it saves.
INTERPRET = Mode(linker="py", optimizer="merge")
#: Draws are mapped back in batches of about this many numbers, which stay in the cache.
BATCH_VALUES = 200_000


class Layout:
    """The shapes of a model's variables, and the way to its unconstrained point and back.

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

        self._forward = _interpret(*unconstrained(model))
        self.free_shapes: list[tuple[int, ...]] = [v.shape for v in self._values(example)]

        self._kept = [variable.name for variable in kept_variables(model)]
        kept = model.replace_rvs_by_values(kept_variables(model))
        batches = {
            v: pt.tensor(dtype=v.dtype, shape=(None, *v.type.shape)) for v in model.value_vars
        }
        self._batched = [bool(set(ancestors([v])) & set(batches)) for v in kept]
        self._backward = _interpret(list(batches.values()), vectorize_graph(kept, batches))
        self._types = [storage_type(model.named_vars_to_dims.get(name, ())) for name in self._kept]

    def point(self, values: Mapping[str, Any]) -> Floats:
        """The flat unconstrained point at these values."""
        return np.concatenate([value.ravel() for value in self._values(values)])

    def variables(self, points: Floats) -> dict[str, NDArray[Any]]:
        """The variables that the posterior keeps, each `(draw, ...)`, at points `(draw, size)`."""
        ends = np.cumsum([math.prod(shape) for shape in self.free_shapes])
        parts = np.split(points, ends[:-1], axis=1)
        parts = [part.reshape(-1, *shape) for part, shape in zip(parts, self.free_shapes)]
        draws: list[NDArray[Any]] = []
        step = max(1, BATCH_VALUES // points.shape[1])
        for at in (slice(n, n + step) for n in range(0, len(points), step)):
            values = self._backward(*(np.array(part[at]) for part in parts))
            draws = draws or [
                np.empty((len(points), *value.shape[batched:]), kind)
                for value, batched, kind in zip(values, self._batched, self._types)
            ]
            for array, value in zip(draws, values):
                array[at] = value
        return dict(zip(self._kept, draws))

    def _values(self, values: Mapping[str, Any]) -> list[Floats]:
        merged = self._defaults | dict(values)
        return list(self._forward(*(np.asarray(merged[name]) for name in self._names)))


def unconstrained(model: pm.Model) -> tuple[list[Tensor], list[Tensor]]:
    """Stand-ins for the free variables, and the unconstrained values at those."""
    given = {rv: rv.type() for rv in model.free_RVs}
    free = [
        given[rv] if transform is None else transform.forward(given[rv], *rv.owner.inputs)
        for rv in model.free_RVs
        for transform in [model.rvs_to_transforms[rv]]
    ]
    return list(given.values()), graph_replace(free, given, strict=False)


def _interpret(inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> Any:
    return pytensor.function(
        inputs, outputs, mode=INTERPRET, accept_inplace=True, on_unused_input="ignore"
    )
