"""Draws from the approximation, laid out as NUTS lays out its own."""

from functools import partial

import numpy as np
import xarray as xr

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.inference.approx.em import Items, LocalItems, Solution, solve
from bayescrowd.inference.approx.family import draw_dirichlet
from bayescrowd.inference.approx.registry import FAMILIES
from bayescrowd.inference.progress import progress_bar
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models import base
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS, each_draw, population_weights
from bayescrowd.models.hierarchical import EFFECTS

#: Draws × annotators × classes² are held to this, as long as that leaves `FEWEST_DRAWS`.
MOST_CELLS, FEWEST_DRAWS = 32_000_000, 48
#: The attribute of the posterior that says over how many draws, evenly spaced, the probabilities
#: of items are averaged. Draws × labels × classes are held to `MOST_ITEM_WORK` likewise.
ITEM_DRAWS = "item_draws"
MOST_ITEM_WORK, FEWEST_ITEM_DRAWS, MOST_ITEM_DRAWS = 400_000_000, 32, 400


def sample(model: Model, data: Labels, settings: Settings) -> dict[str, xr.Dataset]:
    """The `posterior` and `item_summary` of `model` on `data`."""
    patterns = Patterns.of(data)
    items = LocalItems(patterns, data.labels_per_annotator)
    posterior = approximate(model, data, items, settings)
    return {"posterior": posterior, "item_summary": item_summary(model, posterior, patterns)}


def approximate(model: Model, data: Labels, items: Items, settings: Settings) -> xr.Dataset:
    """The posterior, with the attributes `rounds`, `converged` (0 or 1) and `item_draws`.

    The labels are those of `items`. `data` may be a sample of them, with every annotator and some
    of any gold, since it serves only to name the axes and to orient the classes.
    """
    stage = f"{model.name}: approximating"
    with progress_bar(stage, show=settings.progress) as update:
        solution = solve(
            partial(FAMILIES[type(model)], model, data.n_annotators, data.n_classes),
            items,
            population_weights(data),
            data.n_classes,
            anchored=bool((data.gold != NO_GOLD).any()) or data.item_prior is not None,
            report=partial(update, stage),
        )
        update(f"{model.name}: drawing", 1.0)
        posterior = model.complete(_draws(solution, data, settings), data)
    affordable = MOST_ITEM_WORK // max(1, int(items.labels_per_annotator.sum()) * data.n_classes)
    return posterior.assign_attrs(
        {
            "rounds": solution.rounds,
            "converged": int(solution.converged),
            ITEM_DRAWS: min(max(affordable, FEWEST_ITEM_DRAWS), MOST_ITEM_DRAWS),
        }
    )


def item_summary(model: Model, posterior: xr.Dataset, patterns: Patterns) -> xr.Dataset:
    """The class probabilities of the items that `patterns` lays out."""
    total = np.zeros((len(patterns.count), patterns.evidence.shape[1]))
    for params in each_draw(posterior, posterior.attrs[ITEM_DRAWS]):
        total += model.pattern_posterior(params, patterns)[1]
    return base.item_summary(total[patterns.of_item])


def _draws(solution: Solution, data: Labels, settings: Settings) -> xr.Dataset:
    rng = np.random.default_rng(settings.seed)
    affordable = max(MOST_CELLS // solution.confusion.size, FEWEST_DRAWS)
    shape = (settings.chains, min(settings.draws, -(-affordable // settings.chains)))
    coords = {
        "chain": np.arange(shape[0]),
        "draw": np.arange(shape[1]),
        "annotator": np.asarray(data.annotators),
        "truth": np.array(data.classes, dtype=object),
        "label": np.array(data.classes, dtype=object),
        "effect": np.array(EFFECTS, dtype=object),
    }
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
