"""Draws from the approximation, laid out as NUTS lays out its own."""

import numpy as np
import xarray as xr

from bayescrowd.data import Labels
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


def draw(
    model: Model, solution: Solution, data: Labels, settings: Settings, n_labels: int
) -> Draws:
    """The posterior that `solution` stands for. `data` may be a sample of the `n_labels` labels."""
    posterior = model.complete(_draws(model, solution, data, settings), data)
    work = max(1, n_labels * data.n_classes)
    item_draws = min(max(MOST_ITEM_WORK // work, FEWEST_ITEM_DRAWS), MOST_ITEM_DRAWS)
    n_draws = posterior.sizes["chain"] * posterior.sizes["draw"]
    return Draws(
        posterior.assign_attrs({ITEM_DRAWS: item_draws}),
        approximation=Approximation(solution.rounds, solution.converged, n_draws, item_draws),
    )


def _draws(model: Model, solution: Solution, data: Labels, settings: Settings) -> xr.Dataset:
    rng = np.random.default_rng(settings.seed)
    affordable = max(MOST_CELLS // solution.confusion.size, FEWEST_DRAWS)
    shape = (settings.chains, min(settings.draws, -(-affordable // settings.chains)))
    coords = {
        "chain": np.arange(shape[0]),
        "draw": np.arange(shape[1]),
        "annotator": np.asarray(data.annotators),
        "truth": np.array(data.classes, dtype=object),
        "label": np.array(data.classes, dtype=object),
    }
    coords["effect"] = np.array(model.graph_coords(data).get("effect", ()), dtype=object)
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
    return posterior.assign_coords({dim: coords[str(dim)] for dim in posterior.dims})
