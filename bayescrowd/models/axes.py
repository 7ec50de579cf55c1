"""The named axes of a model's variables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.models.draws import SAMPLE_DIMS


def class_coords(data: Labels) -> dict[str, Any]:
    return {
        "annotator": data.annotators,
        "truth": data.classes,
        "label": data.classes,
        "contrast": range(data.n_classes - 1),
    }


def storage_type(dims: Sequence[str]) -> str:
    """Tables by annotator or item make up nearly all of a fit, and need few digits."""
    return "f4" if {"annotator", "item"} & set(dims) else "f8"


def as_dataset(
    draws: Mapping[str, NDArray[Any]], dims: Mapping[str, Sequence[str]], coords: Mapping[str, Any]
) -> xr.Dataset:
    """Arrays `(chain, draw, ...)` as a posterior. Axes without names are numbered."""
    variables = {}
    for name, values in draws.items():
        unnamed = [f"{name}_dim_{axis}" for axis in range(values.ndim - 2)]
        variables[name] = ((*SAMPLE_DIMS, *dims.get(name, unnamed)), values)
    dataset = xr.Dataset(variables)
    named = {dim: ids for dim, ids in coords.items() if ids is not None}
    return dataset.assign_coords(
        {
            dim: np.asarray(pd.Index(named.get(str(dim), range(size))))
            for dim, size in dataset.sizes.items()
        }
    )
