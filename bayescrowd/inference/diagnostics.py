"""Whether NUTS has converged, and to the right solution."""

import numpy as np
import xarray as xr
from scipy.optimize import linear_sum_assignment

from bayescrowd.data import Labels
from bayescrowd.models.draws import SAMPLE_DIMS, population_weights

MAX_R_HAT, MIN_ESS = 1.05, 100
#: Stands for infinity, which JSON lacks.
STUCK_R_HAT = 99.0
#: By how much renaming the classes must raise the crowd's summed hit rates to count.
PERMUTATION_GAIN = 0.05


def is_permuted(posterior: xr.Dataset, data: Labels) -> bool:
    """Whether the crowd as a whole would be more accurate if the classes swapped names."""
    if "confusion" not in posterior:
        return False
    confusion = posterior["confusion"].to_numpy().mean(axis=(0, 1))
    crowd = np.tensordot(population_weights(data), confusion, axes=1)
    best = crowd[linear_sum_assignment(crowd, maximize=True)].sum()
    return bool(best > np.trace(crowd) + PERMUTATION_GAIN)


def diagnose(posterior: xr.Dataset, stats: xr.Dataset) -> dict[str, float | int]:
    """The worst R-hat and bulk ESS, and the divergences.

    They cover the population's scalars and vectors, such as prevalence and scales, and
    everything that has one value for each annotator.
    """
    from arviz_stats.base import array_stats

    draws = np.concatenate(
        [
            variable.to_numpy().reshape(*variable.shape[:2], -1)
            for variable in posterior.data_vars.values()
            if variable.ndim <= len(SAMPLE_DIMS) + 1 and "item" not in variable.dims
        ],
        axis=2,
        dtype=float,
    )
    varying = draws[..., np.ptp(draws, axis=(0, 1)) > 0]
    divergences = int(stats["diverging"].sum())
    # A chain that never moved has no variance within it, and so no R-hat.
    if not varying.size or (np.ptp(varying, axis=1) == 0).all(axis=1).any():
        return {"max_r_hat": STUCK_R_HAT, "min_ess_bulk": 1.0, "divergences": divergences}
    # R-hat needs two chains; the halves of one serve as well.
    half = varying.shape[1] // 2
    chains = varying if len(varying) > 1 else varying[0, : 2 * half].reshape(2, half, -1)
    return {
        "max_r_hat": float(np.max(array_stats.rhat(chains, chain_axis=0, draw_axis=1))),
        "min_ess_bulk": float(np.min(array_stats.ess(varying, chain_axis=0, draw_axis=1))),
        "divergences": divergences,
    }
