"""The main job: from labels to a finished fit."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bayescrowd.calibration import fitting as calibration
from bayescrowd.data import DataError, Labels
from bayescrowd.data.errors import counted
from bayescrowd.data.notice import FitWarning, Notice
from bayescrowd.diagnostics.dependence import Dependence, find_dependence
from bayescrowd.diagnostics.design import design_warnings
from bayescrowd.diagnostics.predictive import add_checks
from bayescrowd.diagnostics.verdicts import add_verdicts
from bayescrowd.inference.settings import Settings
from bayescrowd.io import read
from bayescrowd.io.priors import with_prior
from bayescrowd.models.base import Estimator, Model
from bayescrowd.pipeline.auto import run_auto
from bayescrowd.pipeline.batches import merge
from bayescrowd.pipeline.choose import AUTO, choose
from bayescrowd.pipeline.limits import check_size
from bayescrowd.pipeline.run import Runner, run
from bayescrowd.result.fit import Fit, load, with_details, with_warnings


def fit(
    labels: Any,
    model: str | Estimator = AUTO,
    method: str = "auto",
    gold: Any = None,
    seed: int = 0,
    *,
    classes: Sequence[Any] | str | None = None,
    calibrate: bool = False,
    prior: Any = None,
    start: Any = None,
    draws: int = Settings.draws,
    tune: int = Settings.tune,
    chains: int = Settings.chains,
    interval: float = Settings.interval,
    progress: bool = True,
) -> Fit:
    """Learn the true labels, how sure they are, and how accurate each annotator is.

    Parameters
    ----------
    labels : path, DataFrame or Labels
        Anything that `read` takes. Call that first for its further options.
    model : str or model
        A name, or an instance such as `Hierarchical(skill_mean=3)` to set its fields.
    method : {"auto", "nuts", "approx"}
        `auto` samples with NUTS unless the data are large.
    gold : path, DataFrame, Series or dict, optional
        Known labels of some items.
    seed : int
        The same input and seed give the same result.
    classes : sequence, optional
        Every class, in order. Of two, the second is the positive one.
    calibrate : bool
        Correct a named model's probabilities for shared errors, as `auto` always does.
    prior : path or DataFrame, optional
        A classifier's probabilities, in the columns `item` and `p_<class>`.
    start : Fit or path, optional
        An earlier fit. The result covers its labels and these.
    draws, tune, chains : int
        Kept and warm-up steps of each chain, and the number of chains.
    interval : float
        The probability inside every interval.
    progress : bool
        Show a bar in a terminal or notebook.

    Returns
    -------
    Fit
        Its `warnings` are also raised as `FitWarning`.

    Raises
    ------
    DataError
        For bad input, with the cause and a remedy.
    """
    estimator = choose(model)
    settings = Settings(method, seed, draws, tune, chains, interval, progress=progress)
    earlier = start if start is None or isinstance(start, Fit) else load(start)
    numeric = bool(estimator and estimator.numeric)
    data = read(labels, numeric=numeric, **batch_options(earlier, classes=classes, gold=gold))
    data = prepare(data, estimator, earlier, prior, gold=gold)
    result = fit_labels(data, settings, estimator, calibrate=calibrate)
    for notice in result.warnings:
        warnings.warn(str(notice), FitWarning, stacklevel=2)
    return result


def batch_options(earlier: Fit | None, **options: Any) -> dict[str, Any]:
    """The keywords of `read` for a batch that continues `earlier`.

    It has the earlier classes unless others are given. Gold waits for `prepare`, since it may
    name earlier items.
    """
    if earlier is None:
        return options
    if options["classes"] is None and not earlier.model.numeric:
        options["classes"] = earlier.data.classes
    return options | {"gold": None}


def prepare(
    data: Labels,
    estimator: Estimator | None,
    earlier: Fit | None,
    prior: Any,
    *,
    gold: Any,
    repeats: str = "keep",
) -> Labels:
    """`data` with the labels of an earlier fit and a classifier's probabilities, if given."""
    numeric = bool(estimator and estimator.numeric)
    if earlier is not None:
        if earlier.model.numeric != numeric:
            kind = "ratings" if earlier.model.numeric else "classes"
            raise DataError(
                f"The earlier fit is of {kind}. Continue it with --model {earlier.name}."
            )
        data = merge(earlier, data, repeats)
        if gold is not None:
            data = read(data, gold=gold, numeric=numeric, classes=None if numeric else data.classes)
    if prior is None:
        return data
    if estimator is not None and (numeric or not isinstance(estimator, Model)):
        raise DataError(f"{estimator.name} takes no --prior. Choose a Bayesian model of classes.")
    return with_prior(data, prior)


def fit_labels(
    data: Labels,
    settings: Settings,
    estimator: Estimator | None,
    *,
    calibrate: bool = False,
    run: Runner = run,
) -> Fit:
    """A finished fit of `estimator`, or of the `auto` recipe if that is None."""
    numeric = bool(estimator and estimator.numeric)
    check_size(data, numeric=numeric)
    if calibrate and estimator is not None:
        calibration.check_can_calibrate(estimator)
    dependence = None if numeric else find_dependence(data)
    discount = estimator is None and dependence is not None and dependence.groups
    data = replace(data, annotator_weight=dependence.weight if dependence and discount else None)
    bare = run_auto(data, settings, run) if estimator is None else run(estimator, data, settings)
    return finish(bare, dependence, auto=estimator is None, calibrate=calibrate)


def finish(bare: Fit, dependence: Dependence | None, *, auto: bool, calibrate: bool) -> Fit:
    """Add warnings, calibration, checks and verdicts to what `run` or `run_auto` returned."""
    data = bare.data
    result = with_details(bare, model=AUTO) if auto else bare
    notices = [*design_warnings(data), *map(Notice._make, bare.model.cautions(data))]
    if data.n_repeats:
        message = (
            f"An annotator labelled an item again in {counted(data.n_repeats, 'row')}. Each counts "
            "as a fresh look. If they are corrections or copies, use --repeats first or last."
        )
        notices.append(Notice("repeated_labels", message))
    if dependence is not None:
        result = with_details(result, dependence=dependence.summary(data))
        notices += dependence.notices(data, discounted=data.annotator_weight is not None)
    result = with_warnings(result, *notices)
    if auto or calibrate:
        result = calibration.calibrate(result)
    return add_verdicts(add_checks(result))
