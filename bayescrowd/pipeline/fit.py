"""The main job: from labels to a finished fit."""

import warnings
from typing import Any

from bayescrowd.data import Labels, read
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Estimator
from bayescrowd.models.beta_binomial import BetaBinomial
from bayescrowd.models.hierarchical import Hierarchical
from bayescrowd.pipeline.choose import choose
from bayescrowd.pipeline.run import run
from bayescrowd.result.fit import Fit
from bayescrowd.result.notice import FitWarning


def fit(
    labels: Any,
    model: str | Estimator = "auto",
    method: str = "auto",
    gold: Any = None,
    seed: int = 0,
    *,
    classes: Any = None,
    draws: int = Settings.draws,
    tune: int = Settings.tune,
    chains: int = Settings.chains,
    interval: float = Settings.interval,
    progress: bool = True,
) -> Fit:
    """Learn the true labels, and how accurate each annotator is."""
    estimator = choose(model)
    settings = Settings(method, seed, draws, tune, chains, interval, progress=progress)
    data = read(labels, gold=gold, classes=classes, numeric=bool(estimator and estimator.numeric))
    result = fit_labels(data, estimator, settings)
    for notice in result.warnings:
        warnings.warn(str(notice), FitWarning, stacklevel=2)
    return result


def fit_labels(data: Labels, estimator: Estimator | None, settings: Settings) -> Fit:
    """A finished fit of `estimator`, or of the `auto` recipe if that is None."""
    if estimator is None:
        estimator = BetaBinomial() if data.n_classes == 2 else Hierarchical()
    return run(estimator, data, settings)
