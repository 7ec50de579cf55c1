"""Estimators by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NoReturn

from bayescrowd.baselines.registry import BASELINES
from bayescrowd.data import DataError, Labels
from bayescrowd.models.base import Estimator, Model
from bayescrowd.models.registry import MODELS

ESTIMATORS: dict[str, type[Estimator]] = {**MODELS, **BASELINES}


@dataclass(frozen=True)
class SavedModel(Model):
    """Stands for a user's own model in a saved fit, which holds its draws but not its code."""

    recorded: Mapping[str, Any] = field(default_factory=dict)

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.recorded)

    def build(self, data: Labels) -> NoReturn:
        raise DataError("A saved fit does not hold a custom model's code. Pass the model itself.")


def describe(estimator: Estimator) -> dict[str, Any]:
    """An estimator as JSON values."""
    built_in = ESTIMATORS.get(estimator.name) is type(estimator)
    return {"name": estimator.name, "built_in": built_in, "settings": estimator.settings}


def restore(description: Mapping[str, Any]) -> Estimator:
    """The inverse of `describe`."""
    if description["built_in"]:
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
    named: type[SavedModel] = type("SavedModel", (SavedModel,), {"name": description["name"]})
    return named(description["settings"])
