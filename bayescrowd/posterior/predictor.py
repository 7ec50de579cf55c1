"""Class probabilities for any labels under a fit, without sampling again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from bayescrowd.calibration.correction import Correction
from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS, Params, each_draw
from bayescrowd.result.fit import Fit
from bayescrowd.result.members import members

#: The most draws that predictions of held-out gold use.
MOST_DRAWS = 400


def class_probabilities(fit: Fit, data: Labels, *, draws: int | None = None) -> Floats:
    """Probabilities `(item, class)` for `data`, on the same footing as the fit's own.

    `data` has the fit's classes. Annotators are matched by id, and those that the fit has not
    seen are drawn from its population. Any averaging, discount or calibration is applied.
    `draws` trades precision for time.
    """
    if not isinstance(fit.model, Model) or fit.model.numeric:
        raise DataError(f"A {fit.name} fit cannot score new items. Fit a Bayesian class model.")
    data = _with_weights_of(fit, data)
    patterns = Patterns.of(data)
    average = np.zeros((len(patterns.count), data.n_classes))
    for model, posterior, weight in members(fit):
        assert isinstance(model, Model)
        n_draws = draws or posterior.attrs.get("item_draws", model.scoring_draws)
        total = np.asarray(sum(_by_draw(fit, model, posterior, data, patterns, n_draws)))
        average += weight * total / total.sum(axis=1, keepdims=True)
    probability = average[patterns.of_item]
    if "calibration" not in fit.details:
        return probability
    return Correction(**fit.details["calibration"]["correction"])(probability, data)


def without_own_gold(fit: Fit) -> Floats:
    """Uncalibrated probabilities `(gold item, class)`, each as if that item had not been gold.

    Dividing the posterior by the probability of one item's gold takes that gold out of it. This
    is done by truncated importance sampling (Ionides, 2008), so nothing is fitted again.
    """
    known = fit.data.gold != NO_GOLD
    data, truth = fit.data.take_items(known).with_gold(None), fit.data.gold[known]
    patterns = Patterns.of(data, merge=False)
    average = np.zeros((data.n_items, data.n_classes))
    for model, posterior, weight in members(fit):
        assert isinstance(model, Model)

        def weighted(model: Model = model, posterior: xr.Dataset = posterior) -> Iterator[Floats]:
            for shares in _by_draw(fit, model, posterior, data, patterns, MOST_DRAWS):
                yield shares / np.maximum(shares[np.arange(len(truth)), truth], 1e-100)[:, None]

        sizes = [shares.sum(axis=1) for shares in weighted()]
        cap = np.mean(sizes, axis=0) * np.sqrt(len(sizes))
        capped = (p * np.minimum(1, cap / size)[:, None] for p, size in zip(weighted(), sizes))
        total = np.asarray(sum(capped))
        average += weight * total / total.sum(axis=1, keepdims=True)
    return average


def _with_weights_of(fit: Fit, data: Labels) -> Labels:
    if fit.data.annotator_weight is None:
        return replace(data, annotator_weight=None)
    position = fit.data.annotators.get_indexer(data.annotators)
    return replace(data, annotator_weight=np.append(fit.data.annotator_weight, 1.0)[position])


def _by_draw(
    fit: Fit,
    model: Model,
    posterior: xr.Dataset,
    data: Labels,
    patterns: Patterns,
    draws: int | None,
) -> Iterator[Floats]:
    """Each pattern's class posterior under each draw."""
    for params in matched_draws(fit, model, posterior, data, draws):
        yield model.pattern_posterior(params, patterns)[1]


def matched_draws(
    fit: Fit, model: Model, posterior: xr.Dataset, data: Labels, draws: int | None
) -> Iterator[Params]:
    """Draws for the annotators of `data`: known ones by id, and others from the population."""
    rng = np.random.default_rng(fit.settings.seed)
    position = fit.data.annotators.get_indexer(data.annotators)
    unseen = position < 0
    position[unseen] = fit.data.n_annotators + np.arange(unseen.sum())
    by_annotator = {n for n, v in posterior.items() if "annotator" in v.dims[len(SAMPLE_DIMS) :]}
    for params in each_draw(posterior, draws):
        new = model.new_annotators(params, max(1, int(unseen.sum())), rng)
        matched = {name: np.concatenate([params[name], new[name]])[position] for name in new}
        yield {name: v for name, v in params.items() if name not in by_annotator} | matched
