"""The item and annotator tables, and interval summaries of draws."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from bayescrowd.data import Labels
from bayescrowd.models.base import Estimator
from bayescrowd.models.draws import SAMPLE_DIMS, interval_bounds

# These lead the annotator table. Whatever else a model has for each annotator follows.
LEADING = ("accuracy", "sensitivity", "specificity")


def summarise(draws: xr.DataArray, interval: float) -> dict[str, NDArray[Any]]:
    """`mean`, `low` and `high` over chain and draw. One draw has no interval."""
    values = draws.to_numpy().reshape(-1, *draws.shape[len(SAMPLE_DIMS) :]).astype(float)
    low, high = np.quantile(values, interval_bounds(interval), axis=0)
    if len(values) == 1:
        low = high = np.full(values.shape[1:], np.nan)
    return {"mean": values.mean(axis=0), "low": low, "high": high}


def annotator_summary(posterior: xr.Dataset, interval: float) -> xr.Dataset:
    """The mean and interval of every variable that has one value for each annotator."""
    names = [str(n) for n, v in posterior.items() if v.dims == (*SAMPLE_DIMS, "annotator")]
    columns = {}
    for name in dict.fromkeys([*(name for name in LEADING if name in names), *names]):
        for part, values in summarise(posterior[name], interval).items():
            columns[name if part == "mean" else f"{name}_{part}"] = ("annotator", values)
    return xr.Dataset(columns)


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
