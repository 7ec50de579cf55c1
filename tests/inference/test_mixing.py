"""R-hat and the effective sample size are ArviZ's."""

import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from bayescrowd.diagnostics.convergence import measure
from bayescrowd.inference import mixing


def varied(n_chains, n_draws):
    """Antithetic, independent and sticky chains; some apart, some wider, and some with ties."""
    rng = np.random.default_rng(n_draws)
    noise = rng.normal(size=(6, 8, n_chains, n_draws))
    memory = (-0.9, -0.4, 0, 0.5, 0.9, 0.999)
    draws = np.concatenate([lfilter([1], [1, -r], z) for r, z in zip(memory, noise)])
    draws[::4, 0] += 2
    draws[1::4, 0] *= 4
    draws[2::4] = draws[2::4].round(1)
    return draws


@pytest.mark.parametrize("shape", [(4, 500), (2, 101), (3, 20), (2, 14), (4, 9), (4, 4), (2, 3)])
def test_both_figures_match_arviz(shape):
    draws, axes = varied(*shape), {"chain_axis": 1, "draw_axis": 2}
    np.testing.assert_allclose(mixing.r_hat(draws), array_stats.rhat(draws, **axes), 1e-9)
    np.testing.assert_allclose(mixing.bulk_ess(draws), array_stats.ess(draws, **axes), 1e-9)


def test_the_worst_of_many_annotators_is_found():
    draws = np.random.default_rng(0).normal(size=(2, 200, 700))
    draws[0, :, -1] += 1
    posterior = xr.Dataset({"accuracy": (("chain", "draw", "annotator"), draws)})
    found = measure(posterior, xr.Dataset({"diverging": ("draw", [True, False])}))
    worst = [float(figure(draws[..., -1])) for figure in (array_stats.rhat, array_stats.ess)]
    assert found == pytest.approx((*worst, 1))
