"""Posterior means of the crowd, which several analyses start from."""

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Model
from bayescrowd.models.draws import each_draw
from bayescrowd.result.fit import Fit

# A point estimate can give a label no chance at all, and one such label would settle an item.
SLIP = 1e-3
MOST_NEW_CELLS = 2_000_000


def mean_of(fit: Fit, name: str, draws: int = 400) -> Floats:
    """The posterior mean of one variable."""
    total, count = np.zeros(()), 0
    for params in each_draw(fit.posterior[[name]], draws):
        total, count = total + params[name], count + 1
    return total / count


def mean_confusion(fit: Fit) -> Floats:
    """Each annotator's confusion `(annotator, truth, label)`, with no label ruled out."""
    n_classes = fit.data.n_classes
    return (1 - SLIP) * np.nan_to_num(mean_of(fit, "confusion")) + SLIP / n_classes


def pooled(fit: Fit, confusion: Floats) -> Floats:
    """The confusion `(truth, label)` of a label taken at random."""
    return np.tensordot(fit.data.labels_per_annotator / fit.data.n_labels, confusion, axes=1)


def shows_accuracy(fit: Fit) -> bool:
    """Whether the design can tell how accurate annotators are."""
    return all(notice.code != "unidentified" for notice in fit.warnings)


def newcomers(fit: Fit, draws: int = 200) -> Floats:
    """The confusions `(n, truth, label)` of many annotators who might join.

    They come from the population that the model learned. Where it learned none, as with fixed
    priors or a point estimate, the known annotators stand in for it.
    """
    rng, model, n_classes = np.random.default_rng(fit.settings.seed), fit.model, fit.data.n_classes
    shared = {name for name, values in fit.posterior.items() if "annotator" not in values.dims}
    each = int(np.clip(MOST_NEW_CELLS // (draws * n_classes**2), 1, 20))
    found = []
    for params in each_draw(fit.posterior, draws):
        if not (isinstance(model, Model) and shared - {"prevalence"}):
            known = params["confusion"]
            found.append(rng.choice(known, each) if fit.is_bayesian else known)
            continue
        new = model.new_annotators(params, each, rng)
        found.append(
            new["confusion"] if "confusion" in new else model.average_confusion({**params, **new})
        )
    return (1 - SLIP) * np.nan_to_num(np.concatenate(found)) + SLIP / n_classes
