"""How well a posterior predicts the labels of an item that it has not seen."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from scipy.special import logsumexp

from bayescrowd.data import DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS

#: ArviZ holds several arrays of draws × items, so larger data are scored on a sample.
MOST_ITEMS = 10_000
LEAST_DRAWS = 40
EFFICIENCY_ITEMS = 50


def log_likelihood(model: Model, posterior: xr.Dataset, data: Labels) -> Floats:
    """Of each item's labels `(chain, draw, item)`, with every item effect integrated out."""
    values = np.empty((*(posterior.sizes[dim] for dim in SAMPLE_DIMS), data.n_items))
    for slot, row in zip(values.reshape(-1, data.n_items), model.item_loglik(posterior, data)):
        slot[:] = row
    return values


def require_draws(n_draws: int) -> None:
    if n_draws < LEAST_DRAWS:
        raise DataError(
            f"Leaving items out needs {LEAST_DRAWS} draws in all, and there are {n_draws}. "
            "Raise --draws."
        )


def leave_one_out(model: Model, posterior: xr.Dataset, data: Labels, seed: int) -> Any:
    """ArviZ's pointwise PSIS-LOO for the items that have labels, or `MOST_ITEMS` of them."""
    import arviz_stats
    from arviz_stats.base import array_stats

    n_draws = posterior.sizes["chain"] * posterior.sizes["draw"]
    require_draws(n_draws)
    keep = np.zeros(data.n_items, dtype=bool)
    labelled = np.flatnonzero(data.labels_per_item)
    keep[np.random.default_rng(seed).permutation(labelled)[:MOST_ITEMS]] = True
    values = log_likelihood(model, posterior, data.take_items(keep))
    # Items with the same votes are smoothed once.
    ends = values[[0, -1], [0, -1]]
    _, first, same = np.unique(ends, return_index=True, return_inverse=True, axis=1)
    values = values[..., first]
    group = xr.Dataset({"labels": ((*SAMPLE_DIMS, "item"), values)})
    # Left to itself, ArviZ would work out the efficiency of every cell of every table.
    some = values[..., :: 1 + len(first) // EFFICIENCY_ITEMS]
    efficiency = np.mean(array_stats.ess(some, chain_axis=0, draw_axis=1)) / n_draws
    with warnings.catch_warnings():
        # The caller is handed every k.
        warnings.filterwarnings("ignore", "Estimated shape parameter of Pareto")
        found = arviz_stats.loo(
            xr.DataTree.from_dict({"log_likelihood": group}),
            pointwise=True,
            reff=min(1.0, float(efficiency)),
        )
    elpd = found.elpd_i.to_numpy()[same]
    in_sample = logsumexp(values, axis=(0, 1), b=1 / n_draws)[same]
    return replace(
        found,
        elpd=float(elpd.sum()),
        se=float(np.sqrt(len(elpd) * elpd.var())),
        p=float((in_sample - elpd).sum()),
        n_data_points=len(elpd),
        elpd_i=xr.DataArray(elpd, dims="item"),
        pareto_k=xr.DataArray(found.pareto_k.to_numpy()[same], dims="item"),
        log_weights=None,
    )
