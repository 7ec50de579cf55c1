"""Class probabilities for any labels under a fit, without sampling again."""

import numpy as np

from bayescrowd.data import DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS, each_draw
from bayescrowd.result.fit import Fit


def class_probabilities(fit: Fit, data: Labels, *, draws: int | None = None) -> Floats:
    """Probabilities `(item, class)` for `data`, on the same footing as the fit's own.

    `data` has the fit's classes. Annotators are matched by id, and those that the fit has not
    seen are drawn from its population. Any averaging or calibration of the fit is applied.
    """
    model = fit.model
    if not isinstance(model, Model) or model.numeric:
        raise DataError(f"A {fit.name} fit cannot score new items. Fit a Bayesian class model.")
    rng = np.random.default_rng(fit.settings.seed)
    position = fit.data.annotators.get_indexer(data.annotators)
    unseen = position < 0
    position[unseen] = fit.data.n_annotators + np.arange(unseen.sum())
    by_annotator = {
        n for n, v in fit.posterior.items() if "annotator" in v.dims[len(SAMPLE_DIMS) :]
    }
    patterns = Patterns.of(data)
    total = np.zeros((len(patterns.count), data.n_classes))
    for params in each_draw(fit.posterior, draws or fit.posterior.attrs.get("item_draws", 400)):
        new = model.new_annotators(params, max(1, int(unseen.sum())), rng)
        matched = {name: np.concatenate([params[name], new[name]])[position] for name in new}
        shared = {name: value for name, value in params.items() if name not in by_annotator}
        total += model.pattern_posterior(shared | matched, patterns)[1]
    return (total / total.sum(axis=1, keepdims=True))[patterns.of_item]
