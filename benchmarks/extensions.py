"""The item-response, ordinal and scalar models, the checks, and leave-one-out.

Run: python -m benchmarks.extensions [dentists anesthesia web alarms quadrature]
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import bayescrowd as bc
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models import minimax
from bayescrowd.models.draws import each_draw
from benchmarks.common import fit_alone, labels, show, truth

Rows = Iterator[dict[str, Any]]

ALARM_RUNS, ALARM_ITEMS = 10, 200


def checked(model: bc.Model, data: bc.Labels, method: str = "nuts", **settings: int) -> bc.Fit:
    return fit_alone(model, data, Settings(method, progress=False, **settings))


def dentists() -> Rows:
    """Dentists: 100 teeth are all-positive"""
    fits = [checked(m, bc.example("dentists")) for m in (bc.BetaBinomial(), bc.ItemResponse())]
    table = bc.compare(fits)
    for fit in fits:
        yield {
            "model": fit.name,
            "prevalence": fit.summary["prevalence"]["1"]["mean"],
            "all-positive expected": bc.checks(fit)[0].table.loc["11111", "expected"],
            **table.loc[fit.name, ["elpd_loo", "elpd_diff", "diff_se", "max_pareto_k", "warnings"]],
        }


def anesthesia() -> Rows:
    """anesthesia: rater's published elpd_loo is -233.7"""
    table = bc.compare([checked(bc.DawidSkene(), labels("anesthesia"))])
    yield from table.reset_index().drop(columns=["elpd_diff", "diff_se"]).to_dict("records")


def web() -> Rows:
    """web: five ordered grades"""
    data, known = labels("web"), truth("web").astype(float)
    for model in bc.Hierarchical(), bc.Ordinal():
        fit = checked(model, data)
        expected = pd.Series(fit.probabilities @ data.class_values, data.items)
        miss = (fit.items["label"].astype(float) - known).dropna()
        yield {
            "model": fit.name,
            "accuracy %": 100 * (miss == 0).mean(),
            "MAE of label": miss.abs().mean(),
            "MAE of expected grade": (expected - known).abs().mean(),
            "max R-hat": fit.summary["diagnostics"]["max_r_hat"],
        }


def alarms() -> Rows:
    """poor_fit on labels simulated from the fitted model, which is then fitted to them"""

    def some(name: str, **options: Any) -> bc.Labels:
        data = labels(name, **options)
        return bc.read(data.to_frame()[data.item < ALARM_ITEMS], **options)

    for model, name, data, method in (
        (bc.BetaBinomial(), "dentists", bc.example("dentists"), "nuts"),
        (bc.DawidSkene(), "anesthesia", labels("anesthesia"), "nuts"),
        (bc.Hierarchical(), "web", labels("web"), "approx"),
        (bc.Minimax(), "carcinoma", labels("carcinoma"), "nuts"),
        (bc.ItemResponse(), "carcinoma", labels("carcinoma"), "nuts"),
        (bc.Ordinal(), "anesthesia", labels("anesthesia"), "nuts"),
        (bc.Scalar(), "movie_reviews, part", some("movie_reviews", numeric=True), "nuts"),
    ):
        quick, rng = {"chains": 1, "draws": 200, "tune": 200}, np.random.default_rng(0)
        draws = each_draw(checked(model, data, method, **quick).posterior, ALARM_RUNS)
        fits = (
            checked(model, model.simulate(params, data, rng).labels, method, seed=seed, **quick)
            for seed, params in enumerate(draws)
        )
        warned = sum(any(notice.code == "poor_fit" for notice in fit.warnings) for fit in fits)
        yield {
            "model": model.name,
            "design": name,
            "method": method,
            "runs": ALARM_RUNS,
            "warned": warned,
        }


def quadrature() -> Rows:
    """minimax: error of an item's log likelihood, against 4,096 nodes"""
    for name in "web", "dogs", "bird", "masc_add":
        data = labels(name)
        fit = fit_alone(bc.Hierarchical(), data, Settings("approx", draws=12, progress=False))
        draw = next(each_draw(fit.posterior))
        params = {"prevalence": draw["prevalence"], "expertise": np.log(draw["confusion"])}
        items = Patterns.of(data.take_items(np.arange(data.n_items) < 300), merge=False)
        used = bc.Minimax().pattern_posterior(params, items)[0]
        with mock.patch.object(minimax, "POSTERIOR_NODES", 4096):
            error = used - bc.Minimax().pattern_posterior(params, items)[0]
        yield {
            "set": name,
            "classes": data.n_classes,
            "labels an item": data.n_labels / data.n_items,
            "mean error": error.mean(),
            "sd": error.std(),
        }


PARTS: dict[str, Callable[[], Rows]] = {
    part.__name__: part for part in (dentists, anesthesia, web, alarms, quadrature)
}

if __name__ == "__main__":
    # The tables show them.
    warnings.simplefilter("ignore", bc.FitWarning)
    for chosen in sys.argv[1:] or PARTS:
        show(str(PARTS[chosen].__doc__), PARTS[chosen]())
