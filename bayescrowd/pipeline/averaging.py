"""From the draws of a recipe's members to what they say together of each item."""

from dataclasses import replace
from typing import NamedTuple

import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.inference.sampler import Draws
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.models.redrawn import source_of
from bayescrowd.pipeline.recipe import Companion, Recipe
from bayescrowd.posterior.predictor import Member, Predictor, Treatment


class Prediction(NamedTuple):
    """The members that were kept, what they say of each item, and their samplers' draws."""

    predictor: Predictor
    items: xr.Dataset
    runs: list[tuple[str, Draws]]


def predict_items(
    recipe: Recipe,
    draws: Draws,
    companions: list[tuple[Companion, Draws]],
    data: Labels,
    treatment: Treatment,
    settings: Settings,
) -> Prediction:
    model, posterior = recipe.model, draws.posterior
    main = Member(model.name, model, posterior)
    predictor = Predictor.of((main,), data, treatment, settings.seed)
    if not isinstance(model, Model):
        assert draws.items is not None
        return Prediction(predictor, draws.items, [])

    items = recipe.outcome.item_estimates(predictor, data)
    items = items.assign(
        model.summarise_items(posterior, predictor.as_fitted(data), settings.interval)
    )
    # Draws by item would dwarf the rest of a fit, so only their means are kept.
    effects = {n: v for n, v in posterior.items() if "item" in v.dims and n not in items}
    items = items.assign({name: values.mean(SAMPLE_DIMS) for name, values in effects.items()})

    others, runs, moves = [], [(model.name, draws)], []
    for companion, theirs in companions:
        member = Member(companion.name, companion.model, _thinned(theirs, companion.draws))
        own = items["probability"].to_numpy()
        other = replace(predictor, members=(member,)).probabilities(data)
        if (other.argmax(axis=1) == own.argmax(axis=1)).mean() >= companion.least_agreement:
            others.append(member._replace(weight=companion.weight))
            runs.append((companion.model.name, theirs))
            moves.append(companion.weight * (other - own))
    if moves:
        items = items.assign(probability=items["probability"] + sum(moves))
    main = main._replace(
        posterior=posterior.drop_dims("item", errors="ignore"),
        weight=1 - sum(member.weight for member in others),
    )
    return Prediction(replace(predictor, members=(main, *others)), items, runs)


def _thinned(draws: Draws, about: int) -> xr.Dataset:
    if source_of(draws.posterior) is not None:
        return draws.posterior
    posterior = draws.posterior.drop_vars("accuracy")
    step = max(1, posterior.sizes["chain"] * posterior.sizes["draw"] // about)
    return posterior.isel(draw=slice(None, None, step)).copy(deep=True)
