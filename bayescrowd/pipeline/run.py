"""Run one estimator by one method."""

from collections.abc import Callable
from dataclasses import replace

import xarray as xr

from bayescrowd.baselines.base import Baseline
from bayescrowd.data import Labels
from bayescrowd.data.notice import Notice
from bayescrowd.diagnostics.convergence import add_diagnostics
from bayescrowd.inference import approx
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Estimator, Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.pipeline.limits import check_size, choose_method
from bayescrowd.result.fit import Fit, assemble, with_details, with_warnings

#: `run`, or what stands in for it where the labels are on a cluster.
Runner = Callable[[Estimator, Labels, Settings], Fit]


def run(estimator: Estimator, data: Labels, settings: Settings) -> Fit:
    """The bare result, with diagnostics but without calibration, checks or verdicts."""
    check_size(data, numeric=estimator.numeric)
    estimator.validate(data)
    settings = replace(settings, method=choose_method(estimator, data, settings))
    if isinstance(estimator, Baseline):
        return assemble(data, estimator, settings, estimator.estimate(data))
    assert isinstance(estimator, Model)
    if settings.method == "approx":
        groups = approx.sample(estimator, data, settings)
        return mark_approximate(assemble(data, estimator, settings, groups))
    return add_diagnostics(assemble(data, estimator, settings, _nuts(estimator, data, settings)))


def mark_approximate(fit: Fit) -> Fit:
    """Add `approximation` to the summary, and `not_converged` to the warnings if EM was cut off."""
    found = fit.posterior.attrs
    fit = with_details(
        fit,
        approximation={
            "rounds": int(found["rounds"]),
            "converged": bool(found["converged"]),
            "draws": fit.posterior.sizes["chain"] * fit.posterior.sizes["draw"],
            "item_draws": int(found[approx.ITEM_DRAWS]),
        },
    )
    if found["converged"]:
        return fit
    message = (
        f"The approximation of {fit.model.name} was still moving after {found['rounds']:,} rounds, "
        "so the labels say little about some of it. Treat the result as rough. Try gold items, "
        "more labels for each item, or --method nuts."
    )
    return with_warnings(fit, Notice("not_converged", message))


def _nuts(model: Model, data: Labels, settings: Settings) -> dict[str, xr.Dataset]:
    from bayescrowd.inference.nuts import chains as nuts

    groups = nuts.sample(model, data, settings)
    posterior = groups["posterior"]
    effects = posterior[[name for name, draws in posterior.items() if "item" in draws.dims]]
    items = model.summarise_items(posterior, data, settings.interval)
    means = {name: draws.mean(SAMPLE_DIMS) for name, draws in effects.items() if name not in items}
    return groups | {
        "posterior": posterior.drop_dims("item", errors="ignore"),
        "item_summary": items.assign(means),
    }
