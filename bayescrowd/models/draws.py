"""Working with a posterior: single draws, intervals and the accuracies that follow from it."""

from collections.abc import Iterator, Mapping

import numpy as np
import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats

#: One draw of a model's variables, by name.
Params = Mapping[str, Floats]

SAMPLE_DIMS = ("chain", "draw")
CONFUSION_DIMS = ("annotator", "truth", "label")
#: The attribute by which a posterior says that so many of its draws are enough to score items.
ITEM_DRAWS = "item_draws"


def each_draw(posterior: xr.Dataset, at_most: int | None = None) -> Iterator[Params]:
    """The draws in order, chain by chain, or `at_most` of them evenly spaced."""
    n_draws = posterior.sizes["draw"]
    total = posterior.sizes["chain"] * n_draws
    arrays = {str(name): variable.to_numpy() for name, variable in posterior.data_vars.items()}
    for index in np.linspace(0, total, min(total, at_most or total), endpoint=False):
        at = divmod(int(index), n_draws)
        yield {name: np.array(array[at], dtype=float) for name, array in arrays.items()}


def interval_bounds(interval: float) -> tuple[float, float]:
    """The quantiles of an equal-tailed interval."""
    return (1 - interval) / 2, (1 + interval) / 2


def with_accuracy(posterior: xr.Dataset) -> xr.Dataset:
    """Add `accuracy` and, for two classes, `sensitivity` and `specificity`."""
    hits = np.einsum("...cc->...c", posterior["confusion"].to_numpy())
    dims = (*SAMPLE_DIMS, "annotator")
    accuracy = np.einsum("...c,...jc->...j", posterior["prevalence"].to_numpy(), hits)
    posterior = posterior.assign(accuracy=(dims, accuracy))
    if hits.shape[-1] == 2:
        return posterior.assign(sensitivity=(dims, hits[..., 1]), specificity=(dims, hits[..., 0]))
    return posterior


def population_weights(data: Labels) -> Floats:
    """Each annotator's share in "the crowd as a whole".

    Weights level off, so that one prolific contrarian cannot turn everyone else round, while
    annotators of whom little is known add little noise.
    """
    weights = data.labels_per_annotator / (data.labels_per_annotator + 20)
    return weights / weights.sum()
