"""Estimators by name, and as the JSON values that a saved fit holds."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any, cast

from bayescrowd.baselines.registry import BASELINES
from bayescrowd.data import DataError
from bayescrowd.models.base import Estimator
from bayescrowd.models.registry import MODELS
from bayescrowd.result import custom_models

#: A view of both registries, with the models first.
ESTIMATORS: Mapping[str, type[Estimator]] = ChainMap(cast(Any, BASELINES), cast(Any, MODELS))


def describe(estimator: Estimator) -> dict[str, Any]:
    """An estimator as JSON values."""
    built_in = ESTIMATORS.get(estimator.name) is type(estimator)
    named = {"name": estimator.name, "built_in": built_in, "settings": estimator.settings}
    return named if built_in else named | custom_models.describe(estimator)


def restore(description: Mapping[str, Any]) -> Estimator:
    """The inverse of `describe`."""
    if description["built_in"]:
        return _built_in(description)
    return custom_models.restore(
        description, description["base"] and _built_in(description["base"])
    )


def _built_in(description: Mapping[str, Any]) -> Estimator:
    # JSON has no tuples.
    values = description["settings"].items()
    settings = {name: tuple(v) if isinstance(v, list) else v for name, v in values}
    try:
        return ESTIMATORS[description["name"]](**settings)
    except (KeyError, TypeError):
        raise DataError(
            f"This fit's model, {description['name']}, or one of its settings comes from a "
            "newer bayescrowd. Upgrade bayescrowd to open it."
        ) from None
