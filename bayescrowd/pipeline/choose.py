"""From a model's name and `--set` options to an estimator."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from bayescrowd.data import DataError
from bayescrowd.models.base import Estimator
from bayescrowd.result.catalogue import ESTIMATORS

AUTO = "auto"


def choose(model: str | Estimator, assignments: Iterable[str] = ()) -> Estimator | None:
    """The estimator that `model` names, with `NAME=VALUE` settings applied. None for `auto`."""
    if isinstance(model, Estimator):
        return model
    assignments = list(assignments)
    if model == AUTO:
        if assignments:
            raise DataError("--set changes a field of one model. Name that model with --model.")
        return None
    if model not in ESTIMATORS:
        raise DataError(f"There is no model {model!r}. Use {', '.join([AUTO, *ESTIMATORS])}.")
    kinds: dict[str, Any] = {field.name: type(field.default) for field in fields(ESTIMATORS[model])}
    values = {}
    for assignment in assignments:
        name, _, text = assignment.partition("=")
        name = name.strip().replace("-", "_")
        if name not in kinds:
            raise DataError(
                f"--set {assignment}: {model} has no field {name!r}. "
                f"Its fields are: {', '.join(kinds) or 'none'}."
            )
        try:
            values[name] = kinds[name](text)
        except ValueError:
            wanted = "a whole number" if kinds[name] is int else "a number"
            raise DataError(f"--set {assignment}: write {name}=VALUE with {wanted}.") from None
    return ESTIMATORS[model](**values)
