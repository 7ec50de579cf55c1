"""Posterior means of the known annotators, and draws of new ones."""

import numpy as np
import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Estimator, Model
from bayescrowd.models.draws import each_draw, with_mean_tables
from bayescrowd.models.redrawn import source_of

# A point estimate can give a label no chance at all, and one such label would settle an item.
SLIP = 1e-3
MOST_NEW_CELLS = 2_000_000


def mean_of(posterior: xr.Dataset, name: str, draws: int = 400) -> Floats:
    """The posterior mean of one variable."""
    if (source := source_of(one := posterior[[name]])) is not None:
        return source.mean(name)
    total, count = np.zeros(()), 0
    for params in each_draw(one, draws):
        total, count = total + params[name], count + 1
    return total / count


def mean_confusion(posterior: xr.Dataset) -> Floats:
    """Each annotator's confusion `(annotator, truth, label)`, with no label ruled out."""
    return _with_slips(mean_of(posterior, "confusion"))


def pooled(confusion: Floats, data: Labels) -> Floats:
    """The confusion `(truth, label)` of a label taken at random."""
    return np.tensordot(data.labels_per_annotator / data.n_labels, confusion, axes=1)


def newcomers(model: Estimator, posterior: xr.Dataset, seed: int, draws: int = 200) -> Floats:
    """The confusions `(n, truth, label)` of many annotators who might join.

    They come from the population that the model learned. Where it learned none, as with fixed
    priors or a point estimate, the known annotators stand in for it.
    """
    rng = np.random.default_rng(seed)
    shared = {name for name, values in posterior.items() if "annotator" not in values.dims}
    each = int(np.clip(MOST_NEW_CELLS // (draws * posterior.sizes["truth"] ** 2), 1, 20))
    found = []
    for params in each_draw(with_mean_tables(posterior), draws):
        if not isinstance(model, Model):
            found.append(params["confusion"])
        elif shared == {"prevalence"}:
            found.append(rng.choice(params["confusion"], each))
        elif "confusion" in (new := model.new_annotators(params, each, rng)):
            found.append(new["confusion"])
        else:
            found.append(model.average_confusion({**params, **new}))
    return _with_slips(np.concatenate(found))


def _with_slips(confusion: Floats) -> Floats:
    return (1 - SLIP) * np.nan_to_num(confusion) + SLIP / confusion.shape[-1]
