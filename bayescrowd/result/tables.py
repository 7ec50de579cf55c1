"""The item and annotator tables, and interval summaries of draws."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Estimator
from bayescrowd.models.draws import SAMPLE_DIMS, interval_bounds

# These lead the annotator table. Whatever else a model has for each annotator follows.
LEADING = ("accuracy", "sensitivity", "specificity")


def summarise(
    draws: xr.DataArray, interval: float, mean: Floats | None = None
) -> dict[str, NDArray[Any]]:
    """`mean`, `low` and `high` over chain and draw. One draw has no interval.

    Draws that are counts in a few hundred labellings come with their exact `mean`.
    """
    values = draws.to_numpy().reshape(-1, *draws.shape[len(SAMPLE_DIMS) :]).astype(float)
    if mean is not None:
        # These plotting positions keep the stated coverage with few draws.
        low, high = np.quantile(values, interval_bounds(interval), axis=0, method="weibull")
        # A count that nearly never moves would leave its own mean outside.
        return {"mean": mean, "low": np.minimum(low, mean), "high": np.maximum(high, mean)}
    low, high = np.quantile(values, interval_bounds(interval), axis=0)
    if len(values) == 1:
        low = high = np.full(values.shape[1:], np.nan)
    return {"mean": values.mean(axis=0), "low": low, "high": high}


def shares(
    draws: xr.Dataset, interval: float, mean: Floats | None = None
) -> dict[str, dict[str, float | None]]:
    """The `prevalence` of summary.json."""
    parts = summarise(draws["prevalence"], interval, mean)
    return {
        name: {part: None if np.isnan(v[k]) else float(v[k]) for part, v in parts.items()}
        for k, name in enumerate(draws["truth"].to_numpy().tolist())
    }


def annotator_summary(
    draws: xr.Dataset, interval: float, means: Mapping[str, Floats] | None = None
) -> xr.Dataset:
    """The mean and interval of every variable that has one value for each annotator."""
    names = [str(n) for n, v in draws.items() if v.dims == (*SAMPLE_DIMS, "annotator")]
    columns = {}
    for name in dict.fromkeys([*(name for name in LEADING if name in names), *names]):
        for part, values in summarise(draws[name], interval, (means or {}).get(name)).items():
            columns[name if part == "mean" else f"{name}_{part}"] = ("annotator", values)
    return xr.Dataset(columns)


def calibrated_columns(own: xr.Dataset, calibrated: xr.Dataset) -> xr.Dataset:
    """The annotator summary with its calibrated columns, and the model's own accuracy beside."""
    kept = {f"model_{name}": own[name] for name in ("accuracy", "accuracy_low", "accuracy_high")}
    return own.assign(calibrated).assign(kept)


def annotator_table(summary: xr.Dataset, data: Labels) -> pd.DataFrame:
    columns = {"n_labels": data.labels_per_annotator} | _columns(summary, "annotator")
    return pd.DataFrame(columns, index=data.annotators.rename("annotator"))


def with_item_columns(summary: xr.Dataset, model: Estimator, data: Labels) -> xr.Dataset:
    """An item summary with the columns that the model derives from the final probabilities."""
    if "probability" not in summary:
        return summary
    columns = model.item_columns(summary["probability"].to_numpy(), data)
    return summary.assign({name: ("item", values) for name, values in columns.items()})


def plain_item_table(summary: xr.Dataset, data: Labels) -> pd.DataFrame:
    """Every variable that has one value for each item, and how many labels the item has."""
    columns = _columns(summary, "item") | {"n_labels": data.labels_per_item}
    return pd.DataFrame(columns, index=data.items.rename("item"))


def class_table(summary: xr.Dataset, data: Labels) -> pd.DataFrame:
    """The rows of items.csv. Where `summary` has a true `abstain`, the label is left empty."""
    index, extra = data.items.rename("item"), _columns(summary, "item")
    probability = summary["probability"].to_numpy()
    abstain = extra.pop("abstain", np.zeros(data.n_items)).astype(bool)
    classes = pd.array(data.classes, dtype="str")
    tied = (data.votes == data.votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    columns = {
        "label": classes.take(np.where(abstain, -1, probability.argmax(axis=1)), allow_fill=True),
        "confidence": probability.max(axis=1),
        "n_labels": data.labels_per_item,
        "majority": classes.take(np.where(tied, -1, data.votes.argmax(axis=1)), allow_fill=True),
    }
    shares = {f"p_{name}": share for name, share in zip(data.classes, probability.T)}
    return pd.DataFrame(columns | shares | extra, index=index)


def _columns(summary: xr.Dataset, dim: str) -> dict[str, NDArray[Any]]:
    return {str(name): v.to_numpy() for name, v in summary.items() if v.dims == (dim,)}
