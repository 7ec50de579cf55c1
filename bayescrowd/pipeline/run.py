"""Run one estimator by one method."""

from dataclasses import replace

import xarray as xr

from bayescrowd.analysis.convergence import add_diagnostics
from bayescrowd.baselines.base import Baseline
from bayescrowd.data import Labels
from bayescrowd.inference.settings import POINT, Settings
from bayescrowd.models.base import Estimator, Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.result.fit import Fit, assemble


def run(estimator: Estimator, data: Labels, settings: Settings) -> Fit:
    """The bare result, with diagnostics but without calibration, checks or verdicts."""
    estimator.validate(data)
    if isinstance(estimator, Baseline):
        return assemble(data, estimator, replace(settings, method=POINT), estimator.estimate(data))
    assert isinstance(estimator, Model)
    settings = replace(settings, method="nuts")
    return add_diagnostics(assemble(data, estimator, settings, _nuts(estimator, data, settings)))


def _nuts(model: Model, data: Labels, settings: Settings) -> dict[str, xr.Dataset]:
    from bayescrowd.inference import nuts

    groups = nuts.sample(model, data, settings)
    posterior = groups["posterior"]
    effects = posterior[[name for name, draws in posterior.items() if "item" in draws.dims]]
    items = model.summarise_items(posterior, data, settings.interval)
    means = {name: draws.mean(SAMPLE_DIMS) for name, draws in effects.items() if name not in items}
    return groups | {
        "posterior": posterior.drop_dims("item", errors="ignore"),
        "item_summary": items.assign(means),
    }
