"""Scoring items with the models whose annotators' logits meet an item effect."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from bayescrowd.models.base import Model
from bayescrowd.models.draws import ITEM_DRAWS, Params, at_means, each_draw
from bayescrowd.models.redrawn import source_of

#: The most draws that the items' effects are averaged over.
EFFECT_DRAWS = 100
#: A gap in log probability that single precision explains.
ROUNDING = 1e-4


def matched(model: Model, params: Params) -> Params:
    """With the `expertise` that gives their `confusion`, as that of any one draw already does.

    Posterior means do not match: the mean logits give less chance to a mistake that is in doubt.
    """
    if "confusion" not in params:
        return params
    gap = np.log((params["confusion"] + 1e-30) / (model.average_confusion(params) + 1e-30))
    if np.abs(gap).max() < ROUNDING:
        return params
    return {**params, "expertise": params["expertise"] + gap}


def effect_draws(model: Model, posterior: xr.Dataset) -> Iterator[Params]:
    """The draws for the items' effects, which need fewer than the items' classes do."""
    if source_of(posterior) is not None:
        return (matched(model, params) for params in each_draw(at_means(posterior), 1))
    for_classes = posterior.attrs.get(ITEM_DRAWS, 4 * EFFECT_DRAWS)
    return each_draw(posterior, min(EFFECT_DRAWS, -(-for_classes // 4)))
