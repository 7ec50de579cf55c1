"""How well a fit predicts the labels of an item that it has not seen."""

import warnings
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.special import logsumexp

from bayescrowd.data import DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.result.fit import Fit

#: ArviZ holds several arrays of draws × items, so larger data are scored on a sample.
MOST_ITEMS = 10_000
LEAST_DRAWS = 40
EFFICIENCY_ITEMS = 50


class LeftOut(NamedTuple):
    """Each item's expected log predictive density and Pareto k, with the k that is still good."""

    elpd: Floats
    pareto_k: Floats
    good_k: float
    p_loo: float


def items_to_score(data: Labels, seed: int) -> NDArray[np.bool_]:
    """The items that have labels, or `MOST_ITEMS` of them at random."""
    chosen = np.random.default_rng(seed).permutation(np.flatnonzero(data.labels_per_item))
    keep = np.zeros(data.n_items, dtype=bool)
    keep[chosen[:MOST_ITEMS]] = True
    return keep


def require_draws(n_draws: int) -> None:
    if n_draws < LEAST_DRAWS:
        raise DataError(
            f"Leaving items out needs {LEAST_DRAWS} draws in all, and there are {n_draws}. "
            "Raise --draws."
        )


def leave_one_out(fit: Fit, keep: NDArray[np.bool_]) -> LeftOut:
    """PSIS-LOO for the items where `keep` holds, with every item effect integrated out."""
    import arviz_stats
    from arviz_stats.base import array_stats

    assert isinstance(fit.model, Model)
    n_draws = fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"]
    require_draws(n_draws)
    values = np.array(list(fit.model.item_loglik(fit.posterior, fit.data.take_items(keep))))
    # Items with the same votes are smoothed once.
    _, first, same = np.unique(values[[0, -1]], return_index=True, return_inverse=True, axis=1)
    values = values[:, first].reshape(fit.posterior.sizes["chain"], -1, len(first))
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
    elpd, pareto_k = found.elpd_i.to_numpy()[same], found.pareto_k.to_numpy()[same]
    in_sample = logsumexp(values, axis=(0, 1), b=1 / n_draws)[same]
    return LeftOut(elpd, pareto_k, found.good_k, float((in_sample - elpd).sum()))
