"""Draws from the approximation, laid out as NUTS lays out its own."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.inference.approx.compact import Resumable, compact
from bayescrowd.inference.approx.em import Solution
from bayescrowd.inference.approx.family import draw_dirichlet
from bayescrowd.inference.sampler import Approximation, Draws
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Model
from bayescrowd.models.draws import ITEM_DRAWS, SAMPLE_DIMS

#: Draws × annotators × classes² are held to this, as long as that leaves `FEWEST_DRAWS`.
MOST_CELLS, FEWEST_DRAWS = 32_000_000, 48
#: The draws that score items are held likewise, by draws × labels × classes.
MOST_ITEM_WORK, FEWEST_ITEM_DRAWS, MOST_ITEM_DRAWS = 400_000_000, 32, 400
#: Tables of more cells than this get fewer draws, which are not stored if they can be made again.
MOST_STORED_CELLS, MOST_LARGE_DRAWS = 4_000, 400


def draw(
    model: Model, solution: Solution, data: Labels, settings: Settings, n_labels: int
) -> Draws:
    """The posterior that `solution` stands for. `data` may be a sample of the `n_labels` labels."""
    family, cells = solution.family, solution.confusion.size
    affordable = max(MOST_CELLS // cells, FEWEST_DRAWS)
    is_large = cells > MOST_STORED_CELLS
    shape = _shape(min(affordable, MOST_LARGE_DRAWS) if is_large else affordable, settings)
    if is_large and isinstance(family, Resumable):
        posterior = compact(model, family, solution.prevalence, data, shape, settings.seed)
        # The posterior means score the items.
        posterior, item_draws = _labelled(posterior, _coords(model, data, shape)), 1
    else:
        posterior = model.complete(_draws(model, solution, data, shape, settings.seed), data)
        work = max(1, n_labels * data.n_classes)
        item_draws = min(max(MOST_ITEM_WORK // work, FEWEST_ITEM_DRAWS), MOST_ITEM_DRAWS)
    n_draws = posterior.sizes["chain"] * posterior.sizes["draw"]
    return Draws(
        posterior.assign_attrs({ITEM_DRAWS: item_draws}),
        approximation=Approximation(solution.rounds, solution.converged, n_draws, item_draws),
    )


def _shape(affordable: int, settings: Settings) -> tuple[int, int]:
    return settings.chains, min(settings.draws, -(-affordable // settings.chains))


def _coords(model: Model, data: Labels, shape: tuple[int, int]) -> dict[str, NDArray[Any]]:
    return {
        "chain": np.arange(shape[0]),
        "draw": np.arange(shape[1]),
        "annotator": np.asarray(data.annotators),
        "truth": np.array(data.classes, dtype=object),
        "label": np.array(data.classes, dtype=object),
        "effect": np.array(model.graph_coords(data).get("effect", ()), dtype=object),
    }


def _labelled(posterior: xr.Dataset, coords: Mapping[str, NDArray[Any]]) -> xr.Dataset:
    return posterior.assign_coords({dim: coords[str(dim)] for dim in posterior.dims})


def _draws(
    model: Model, solution: Solution, data: Labels, shape: tuple[int, int], seed: int
) -> xr.Dataset:
    rng, coords = np.random.default_rng(seed), _coords(model, data, shape)
    prevalence = draw_dirichlet(np.tile(solution.prevalence, (*shape, 1)), rng)
    dims = solution.family.dims
    arrays = {
        # Tables by annotator make up nearly all of a fit, and need few digits.
        name: np.empty(
            [*shape, *(len(coords[a]) for a in axes)], "f4" if "annotator" in axes else "f8"
        )
        for name, axes in dims.items()
    }
    draws = solution.family.draws(prevalence.reshape(-1, data.n_classes), rng)
    for at, draw in zip(np.ndindex(shape), draws):
        for name, array in arrays.items():
            array[at] = draw[name]
    variables = {name: ((*SAMPLE_DIMS, *dims[name]), array) for name, array in arrays.items()}
    posterior = xr.Dataset({"prevalence": ((*SAMPLE_DIMS, "truth"), prevalence), **variables})
    return _labelled(posterior, coords)
