"""Fit several models to the same labels, and see which predicts them best."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.data.notice import FitWarning, Notice
from bayescrowd.decisions.scoring import score
from bayescrowd.diagnostics.design import design_warnings
from bayescrowd.diagnostics.predictive import add_checks
from bayescrowd.inference.settings import Settings
from bayescrowd.io import read
from bayescrowd.io.options import names
from bayescrowd.models.base import Estimator, Model
from bayescrowd.pipeline.choose import AUTO, choose
from bayescrowd.pipeline.fit import fit_labels
from bayescrowd.pipeline.limits import check_size, choose_method
from bayescrowd.pipeline.run import run
from bayescrowd.posterior import leave_one_out as loo
from bayescrowd.result.fit import Fit

#: Estimators by the name of their row. None stands for the `auto` recipe.
type Entrants = dict[str, Estimator | None]

LOO_COLUMNS = ("elpd_loo", "se", "elpd_diff", "diff_se", "p_loo", "max_pareto_k", "n_high_k")
GOLD_COLUMNS = ("accuracy", "log_loss", "rmse", "mae", "n_scored")


def compare(
    labels: Any,
    models: str | Iterable[str | Estimator] | None = None,
    method: str = "auto",
    gold: Any = None,
    seed: int = 0,
    *,
    classes: Any = None,
    draws: int = Settings.draws,
    tune: int = Settings.tune,
    chains: int = Settings.chains,
    progress: bool = True,
) -> pd.DataFrame:
    """Rank models by how well they predict the labels of an item left out (PSIS-LOO).

    Fitting the labels better is not always finding the truth better. Where there is gold, trust
    the held-out columns first.

    Parameters
    ----------
    labels : path, DataFrame or Labels, or a list of Fit
        Fits must be of the same labels, and are not fitted again.
    models : names or models
        Baselines and "auto" have no likelihood to compare, so they need `gold`.
    gold : path, DataFrame, Series or dict, optional
        It is held back from every model, with any gold in `labels`, and used only to score.
    method, seed, classes, draws, tune, chains, progress
        As for `fit`.

    Returns
    -------
    DataFrame
        One row a model, best first. `elpd_loo` and its `se`; `elpd_diff` from the best and its
        `diff_se`; `p_loo`, the effective number of parameters; `max_pareto_k`, and `n_high_k`,
        the items whose estimate is unreliable, out of `n_items`. With gold, `accuracy` and
        `log_loss` (for ratings, `rmse` and `mae`) on `n_scored` items. Last, each fit's `warnings`.
    """
    if isinstance(labels, Sequence) and labels and all(isinstance(one, Fit) for one in labels):
        if models is not None:
            raise DataError("Fits bring their own models. Give fits, or labels and models.")
        _require_same_labels(labels)
        table, notices = _rank(
            zip(_row_names([f.model for f in labels], labels), labels), gold, seed
        )
    else:
        chosen = entrants(models)
        settings = Settings(method, seed, draws, tune, chains, progress=progress)
        data = read(labels, gold=gold, classes=classes, numeric=is_numeric(chosen))
        table, notices = compare_labels(data, chosen, settings)
    for notice in notices:
        warnings.warn(str(notice), FitWarning, stacklevel=2)
    return table


def entrants(models: str | Iterable[str | Estimator] | None) -> Entrants:
    """The estimators that `models` names, each under a name of its own."""
    listed = names(models) if isinstance(models, str) else list(models or ())
    estimators = [choose(model) for model in listed if model != ""]
    if not estimators:
        raise DataError("Name the models to compare, as in --models hierarchical,item-response.")
    _require_one_kind(estimators)
    return dict(zip(_row_names(estimators), estimators))


def is_numeric(chosen: Entrants) -> bool:
    return any(estimator and estimator.numeric for estimator in chosen.values())


def compare_labels(
    data: Labels, chosen: Entrants, settings: Settings
) -> tuple[pd.DataFrame, list[Notice]]:
    """The table of `compare`, and its warnings."""
    known = np.flatnonzero(data.gold != NO_GOLD)
    truth = pd.Series([data.classes[code] for code in data.gold[known]], data.items[known])
    data = replace(data.with_gold(None), annotator_weight=None)
    # Whatever can be refused is refused before the first model takes its minutes.
    check_size(data, numeric=is_numeric(chosen))
    for name, estimator in chosen.items():
        if isinstance(estimator, Model):
            estimator.validate(data)
            choose_method(estimator, data, settings)
            loo.require_draws(settings.chains * settings.draws)
        elif truth.empty:
            raise _needs_gold(name)
        elif estimator:
            try:
                estimator.validate(data)
            except DataError:
                raise DataError(
                    f"{name} cannot be fitted without gold, and compare holds all gold back. "
                    "Leave it out."
                ) from None

    def fits() -> Iterator[tuple[str, Fit]]:
        for name, estimator in chosen.items():
            if estimator is None:
                yield name, fit_labels(data, settings, None)
            else:
                yield name, add_checks(run(estimator, data, settings))

    table, notices = _rank(fits(), None if truth.empty else truth, settings.seed)
    return table, [*design_warnings(data), *notices]


def _rank(
    fits: Iterable[tuple[str, Fit]], truth: Any, seed: int
) -> tuple[pd.DataFrame, list[Notice]]:
    rows: dict[str, dict[str, Any]] = {}
    pointwise: dict[str, Floats] = {}
    notices = []
    for name, fit in fits:
        row = rows[name] = {"warnings": " ".join(notice.code for notice in fit.warnings)}
        notices += [notice for notice in fit.warnings if notice.code == "not_converged"]
        if fit.is_bayesian and fit.name != AUTO:
            found = loo.leave_one_out(fit, loo.items_to_score(fit.data, seed))
            pointwise[name], n_high = found.elpd, int((~(found.pareto_k <= found.good_k)).sum())
            row |= {"elpd_loo": found.elpd.sum(), "se": _se_of_sum(found.elpd)}
            row |= {"p_loo": found.p_loo, "max_pareto_k": found.pareto_k.max()}
            row |= {"n_high_k": n_high, "n_items": len(found.elpd)}
            if n_high:
                notices.append(_high_k(name, n_high, found))
        elif truth is None:
            raise _needs_gold(name)
        if truth is not None:
            row |= {column: v for column, v in score(fit, truth).items() if column in GOLD_COLUMNS}

    for name, elpd in pointwise.items():
        gap = elpd - max(pointwise.values(), key=np.sum)
        rows[name] |= {"elpd_diff": gap.sum(), "diff_se": _se_of_sum(gap)}
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
    table = table.filter([*LOO_COLUMNS, "n_items", *GOLD_COLUMNS, "warnings"])
    table = table.astype({count: "Int64" for count in table if count.startswith("n_")})
    by = list(table.filter(["elpd_loo", "accuracy"]))
    table = table.sort_values(by, ascending=False, kind="stable")
    return table, notices


def _se_of_sum(values: Floats) -> float:
    return float(np.sqrt(len(values) * values.var()))


def _row_names(estimators: Sequence[Estimator | None], fits: Sequence[Fit] = ()) -> list[str]:
    """Names, with the settings in which estimators of one name differ."""
    plain = [fit.name for fit in fits] or [e.name if e else AUTO for e in estimators]
    settings: list[Mapping[str, Any]] = [e.settings if e else {} for e in estimators]
    found: list[str] = []
    for name, own in zip(plain, settings):
        others = [other for same, other in zip(plain, settings) if same == name]
        apart = [f"{k}={v}" for k, v in own.items() if any(o.get(k) != v for o in others)]
        found.append(f"{name} ({', '.join(apart)})" if apart else name)
        if found.count(found[-1]) > 1:
            raise DataError(f"{found[-1]} is listed twice. Name each model once.")
    return found


def _require_one_kind(estimators: Sequence[Estimator | None]) -> None:
    if len({bool(estimator and estimator.numeric) for estimator in estimators}) > 1:
        raise DataError(
            "A model of ratings gives densities and a model of classes gives probabilities, so "
            "their scores cannot be compared. Compare models of one kind."
        )


def _require_same_labels(fits: Sequence[Fit]) -> None:
    _require_one_kind([fit.model for fit in fits])
    for fit in fits[1:]:
        parts = ("item", "annotator", "label", "gold", "classes")
        if not all(np.array_equal(getattr(fit.data, p), getattr(fits[0].data, p)) for p in parts):
            raise DataError(
                f"The {fits[0].name} and {fit.name} fits are of different labels or gold, so "
                "their scores cannot be compared. Fit both to the same input."
            )


def _needs_gold(name: str) -> DataError:
    return DataError(
        f"{name} is not one Bayesian model, so it has no leave-one-out score. Leave it out, or "
        "give --gold to compare it by accuracy."
    )


def _high_k(name: str, n_high: int, found: loo.LeftOut) -> Notice:
    return Notice(
        "high_pareto_k",
        f"For {name}, {n_high:,} of {len(found.elpd):,} items have a Pareto k above "
        f"{found.good_k:.2f}, so its elpd_loo may be too kind. Such items sway the fit, usually "
        "because their annotators gave few other labels. More draws may help; otherwise trust "
        "only large differences, or compare on --gold.",
    )
