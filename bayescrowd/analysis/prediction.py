"""Label a new batch from a saved fit, without sampling again."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bayescrowd.analysis.crowd import mean_of
from bayescrowd.analysis.joint import bayesian_model
from bayescrowd.analysis.prior import with_prior
from bayescrowd.analysis.scoring import class_probabilities
from bayescrowd.data import NO_GOLD, DataError, Labels, read
from bayescrowd.models.base import item_summary
from bayescrowd.models.draws import Params, each_draw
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
    probability = class_probabilities(fit, _with_base_rate(fit, data))[: data.n_items]
    return item_table(item_summary(probability), data)


def _values(fit: Fit, model: Any, data: Labels) -> pd.DataFrame:
    rng = np.random.default_rng(fit.settings.seed)
    position = fit.data.annotators.get_indexer(data.annotators)
    n_new = int((position < 0).sum())
    position[position < 0] = fit.data.n_annotators + np.arange(n_new)

    def matched(params: Params) -> Params:
        new = model.new_annotators(params, n_new, rng)
        return {**params, **{name: np.append(params[name], new[name])[position] for name in new}}

    draws = map(matched, each_draw(fit.posterior, VALUE_DRAWS))
    return item_table(model.new_values(draws, data, fit.settings.interval), data)


def _with_base_rate(fit: Fit, data: Labels) -> Labels:
    """`data`, followed by items with no labels whose priors hold the classifier's base rate.

    A prior counts by how far it is from the mean prior. In a small or lopsided batch that mean
    would cancel what the classifier knows.
    """
    if data.item_prior is None:
        return data
    known = fit.data.item_prior
    rate = mean_of(fit, "prevalence") if known is None else np.nanmean(known, axis=0)
    n_more = max(2000, min(20 * data.n_items, 200_000))
    return replace(
        data,
        items=data.items.append(pd.Index([""] * n_more, dtype="str")),
        gold=np.append(data.gold, np.full(n_more, NO_GOLD, np.int32)),
        item_prior=np.vstack([data.item_prior, np.tile(rate, (n_more, 1))]),
    )
