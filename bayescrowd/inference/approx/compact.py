"""A large posterior, kept as its family's state and the draws of its small variables."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import batched
from typing import Any, Protocol, runtime_checkable

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.family import draw_dirichlet
from bayescrowd.inference.approx.registry import FAMILIES
from bayescrowd.kernels import doubt
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.models.redrawn import DOUBT, Draw, Source, cheap_draws

#: A variable is large if it is by annotator, or if one draw has more numbers than this.
MOST_SMALL = 500
#: The model completes about this many cells of the tables at a time.
BATCH_CELLS = 1_000_000


@runtime_checkable
class Resumable(Protocol):
    """A family that can draw from a few arrays. Saved fits hold them, so their meaning stays."""

    def state(self) -> Mapping[str, NDArray[Any]]:
        """An array that is named after a variable of the posterior must be that variable's mean."""

    def doubt(self) -> Floats:
        """The variance of each cell of `confusion`, over its mean's square."""

    def resume(self, state: Mapping[str, Floats]) -> None:
        """Make a new family ready for `draws`."""


def compact(
    model: Model,
    family: Resumable,
    prevalence: Floats,
    data: Labels,
    shape: tuple[int, int],
    seed: int,
) -> xr.Dataset:
    """A posterior of `(chains, draws)`, given the prevalence's Dirichlet parameters.

    One pass over the draws keeps the small variables, and those with one number for each annotator.
    """
    arrays = {**family.state(), "prevalence_counts": prevalence}
    kept: dict[str, list[NDArray[Any]]] = {}
    sums: dict[str, Floats] = {}
    first: list[Draw] = []
    for batch in _batches(model, arrays, data, shape, seed):
        dims = {str(name): variable.dims[2:] for name, variable in batch.items()}
        large = [n for n in dims if "annotator" in dims[n] or batch[n][0, 0].size > MOST_SMALL]
        if len(first) < cheap_draws(data):
            first += _apart(batch)
        for name in dims:
            values = batch.variables[name].to_numpy()[0]
            if name not in large or len(dims[name]) == 1:
                kept.setdefault(name, []).append(values.astype("f4") if name in large else values)
            if name in large and name not in arrays:
                sums[name] = sums.get(name, 0) + values.sum(axis=0, dtype=float)
    arrays |= {name: (total / np.prod(shape)).astype(np.float32) for name, total in sums.items()}
    arrays[DOUBT] = doubt.coded(family.doubt())
    state = xr.Dataset(
        {
            name: (dims.get(name, [f"{name}_{n}" for n in range(values.ndim)]), values.copy("C"))
            for name, values in arrays.items()
        },
        attrs={"variables": " ".join(dims)},
    )
    held = {name: np.concatenate(parts) for name, parts in kept.items()}
    small = {
        name: (
            (*SAMPLE_DIMS, *dims[name]),
            held.pop(name).reshape(*shape, *kept[name][0].shape[1:]),
        )
        for name in dims
        if name not in large
    }
    return with_large(model, xr.Dataset(small), state, data, seed, held, first)


def with_large(
    model: Model,
    small: xr.Dataset,
    state: xr.Dataset,
    data: Labels,
    seed: int,
    held: Mapping[str, NDArray[np.float32]] | None = None,
    first: Sequence[Draw] = (),
) -> xr.Dataset:
    """The whole posterior, from its small variables and its `Source`'s state."""
    shape = small.sizes["chain"], small.sizes["draw"]
    arrays = {str(name): values.to_numpy() for name, values in state.items()}
    draws = partial(_one_by_one, model, arrays, data, shape, seed)
    source = Source(draws, shape, state, dict(held or {}), first)
    variables = {
        name: small.variables[name] if name in small else source.variable(name)
        for name in state.attrs["variables"].split()
    }
    return xr.Dataset(variables, small.coords, small.attrs)


def _batches(
    model: Model, state: Mapping[str, Floats], data: Labels, shape: tuple[int, int], seed: int
) -> Iterator[xr.Dataset]:
    """The draws in order, some at a time, each laid out as a posterior of one chain."""
    family = FAMILIES[type(model)](model, data.n_annotators, data.n_classes)
    assert isinstance(family, Resumable)
    family.resume(state)
    rng = np.random.default_rng(seed)
    prevalence = draw_dirichlet(np.tile(state["prevalence_counts"], (shape[0] * shape[1], 1)), rng)
    draws = ({"prevalence": p, **d} for p, d in zip(prevalence, family.draws(prevalence, rng)))
    dims = {"prevalence": ("truth",), **family.dims}
    for some in batched(draws, max(1, BATCH_CELLS // (data.n_annotators * data.n_classes**2))):
        variables = {}
        for name, axes in dims.items():
            kind = np.float32 if "annotator" in axes else float
            parts = [np.asarray(draw[name], kind)[None, None] for draw in some]
            values = np.concatenate(parts, axis=1) if len(parts) > 1 else parts[0]
            variables[name] = (*SAMPLE_DIMS, *axes), values
        yield model.complete(xr.Dataset(variables), data)


def _one_by_one(
    model: Model, state: Mapping[str, Floats], data: Labels, shape: tuple[int, int], seed: int
) -> Iterator[Draw]:
    for batch in _batches(model, state, data, shape, seed):
        yield from _apart(batch)


def _apart(batch: xr.Dataset) -> list[Draw]:
    arrays = {str(name): np.asarray(v, np.float32)[0] for name, v in batch.items()}
    return [dict(zip(arrays, values)) for values in zip(*arrays.values())]
