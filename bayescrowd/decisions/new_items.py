"""Label a new batch from a saved fit, without sampling again."""

from dataclasses import replace
from typing import Any

import pandas as pd

from bayescrowd.data import DataError, Labels
from bayescrowd.decisions.label_draws import bayesian_model
from bayescrowd.io import read
from bayescrowd.io.priors import with_prior
from bayescrowd.models.base import item_summary
from bayescrowd.posterior.annotators import mean_of
from bayescrowd.posterior.predictor import class_probabilities, matched_draws
from bayescrowd.result.fit import Fit
from bayescrowd.result.tables import item_table

VALUE_DRAWS = 400


def predict(fit: Fit, labels: Any, *, prior: Any = None) -> pd.DataFrame:
    """The item table of new labels, on the same footing as `fit.items`.

    Annotators are matched by id, and new ones are drawn from the population. The new labels
    teach nothing about the annotators; for that, fit them with `start=fit`.

    Parameters
    ----------
    labels : path, DataFrame or Labels
        Labels in the fit's classes. An item is judged on these labels alone, even if the fit has
        others for it.
    prior : path or DataFrame, optional
        A classifier's probabilities for the new items, as for `fit`.
    """
    if fit.model.numeric:
        if prior is not None:
            raise DataError(f"{fit.name} takes no --prior, which is for classes.")
        return _values(fit, fit.model, read(labels, classes=fit.data.classes, numeric=True))
    bayesian_model(fit, "probabilities for new items")
    data = read(labels, classes=fit.data.classes)
    if prior is not None:
        data = with_prior(data, prior)
    if data.item_prior is not None:
        # A small or lopsided batch would misstate the classifier's base rate.
        rate = fit.data.prior_rate
        data = replace(data, prior_rate=mean_of(fit, "prevalence") if rate is None else rate)
    probability = class_probabilities(fit, data)
    columns = fit.model.item_columns(probability, data)
    summary = item_summary(probability).assign({n: ("item", v) for n, v in columns.items()})
    return item_table(summary, data)


def _values(fit: Fit, model: Any, data: Labels) -> pd.DataFrame:
    draws = matched_draws(fit, model, fit.posterior, data, VALUE_DRAWS)
    return item_table(model.new_values(draws, data, fit.settings.interval), data)
