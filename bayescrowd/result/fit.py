"""The result of fitting."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.data.notice import Notice
from bayescrowd.inference.settings import POINT, Settings
from bayescrowd.models.base import Estimator, Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.result import storage, tables

NO_DIAGNOSTICS = {"max_r_hat": None, "min_ess_bulk": None, "divergences": None}


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Labels, the model fitted to them, and everything learned. Get one from `fit` or `load`.

    Attributes
    ----------
    data : Labels
    model : Model or Baseline
        What `idata.posterior` is the posterior of.
    settings : Settings
        With the method that was used: `nuts`, `approx` or `point`.
    idata : xarray.DataTree
        For ArviZ. Besides its usual groups there are `item_summary` and `annotator_summary`,
        from which the tables are made. A point estimate has a `posterior` of one draw.
    warnings : tuple of Notice
    details : mapping
        Further entries of `summary`, as JSON values.
    """

    data: Labels
    model: Estimator
    settings: Settings
    idata: xr.DataTree
    warnings: tuple[Notice, ...] = ()
    details: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<Fit: {self.name} by {self.settings.method}, {self.data.n_items:,} items, "
            f"{self.data.n_annotators:,} annotators, {len(self.warnings)} warnings>"
        )

    def _repr_html_(self) -> str:
        from bayescrowd.report import notebook_html

        return notebook_html(self)

    @property
    def name(self) -> str:
        """What was asked for: the model's name, or `auto`."""
        return str(self.details.get("model", self.model.name))

    @property
    def is_bayesian(self) -> bool:
        return self.settings.method != POINT

    @cached_property
    def posterior(self) -> xr.Dataset:
        return self.idata["posterior"].to_dataset()

    @property
    def probabilities(self) -> Floats:
        """The `p_` columns of `items`, shape `(item, class)`."""
        if self.model.numeric:
            raise DataError(
                f"The {self.name} model estimates values, not classes, so this does not apply. "
                "Use the value and its interval in the item table."
            )
        return self.idata["item_summary"]["probability"].to_numpy()

    @cached_property
    def items(self) -> pd.DataFrame:
        """items.csv, indexed by the user's ids."""
        return tables.item_table(self.idata["item_summary"].to_dataset(), self.data)

    @cached_property
    def annotators(self) -> pd.DataFrame:
        """annotators.csv, indexed by the user's ids."""
        return tables.annotator_table(self.idata["annotator_summary"].to_dataset(), self.data)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """summary.json."""
        classes = [] if self.model.numeric else list(self.data.classes)
        prevalence = {}
        if classes:
            parts = tables.summarise(self.posterior["prevalence"], self.settings.interval)
            for k, name in enumerate(classes):
                prevalence[name] = {p: _number(values[k]) for p, values in parts.items()}
        return {
            "model": self.model.name,
            "method": self.settings.method,
            "model_settings": self.model.settings,
            "seed": self.settings.seed,
            "interval": self.settings.interval,
            "classes": classes,
            "n_items": self.data.n_items,
            "n_annotators": self.data.n_annotators,
            "n_labels": self.data.n_labels,
            "n_gold": int((self.data.gold != NO_GOLD).sum()),
            "rows_read": self.data.n_labels + sum(self.data.dropped.values()),
            "dropped": dict(self.data.dropped),
            "notes": list(self.data.notes),
            "prevalence": prevalence,
            "diagnostics": dict(NO_DIAGNOSTICS),
            "warnings": [notice._asdict() for notice in self.warnings],
            **self.details,
        }

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole fit as netCDF. If this fails, an earlier file at `path` stays."""
        parts = (self.data, self.model, self.settings, self.idata, self.warnings, self.details)
        storage.save(storage.Parts(*parts), path)

    def with_log_likelihood(self) -> Self:
        """This fit with `idata.log_likelihood`, one value for each draw and item, for `az.loo`.

        Item effects are integrated out, so leaving one item out is valid for every model.
        """
        if not isinstance(self.model, Model):
            raise DataError(f"{self.name} is a point estimate. Fit a Bayesian model for this.")
        shape = (*(self.posterior.sizes[dim] for dim in SAMPLE_DIMS), self.data.n_items)
        values = np.empty(shape)
        rows = self.model.item_loglik(self.posterior, self.data)
        for slot, row in zip(values.reshape(-1, shape[2]), rows):
            slot[:] = row
        coords = {dim: self.posterior[dim] for dim in SAMPLE_DIMS}
        group = xr.Dataset({"labels": ((*SAMPLE_DIMS, "item"), values)}, coords)
        return extended(self, log_likelihood=group)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def load(path: str | os.PathLike[str]) -> Fit:
    """Open a fit that `Fit.save` or the command line wrote."""
    return Fit(*storage.load(path))


def assemble(
    data: Labels, model: Estimator, settings: Settings, groups: Mapping[str, xr.Dataset]
) -> Fit:
    """A fit from a `posterior`, an `item_summary` and any other groups."""
    annotators = tables.annotator_summary(groups["posterior"], settings.interval)
    empty = Fit(data, model, settings, xr.DataTree())
    return extended(empty, **{"annotator_summary": annotators, **groups})


def extended[F: Fit](fit: F, **groups: xr.Dataset) -> F:
    """`fit` with these groups of `idata` added or replaced, and their axes named by the data."""
    data = fit.data
    ids = {"item": data.items, "annotator": data.annotators}
    ids |= {"truth": pd.Index(data.classes), "label": pd.Index(data.classes)}
    named = {
        name: group.assign_coords(
            {dim: ids[dim].to_numpy(dtype=object) for dim in ids if dim in group.dims}
        )
        for name, group in groups.items()
    }
    kept = {name: node.to_dataset() for name, node in fit.idata.children.items()}
    return replace(fit, idata=xr.DataTree.from_dict(kept | named))


def with_annotator_columns(fit: Fit, **columns: ArrayLike) -> Fit:
    """`fit` with more columns in its annotator table."""
    added = {name: ("annotator", np.asarray(values)) for name, values in columns.items()}
    return extended(
        fit, annotator_summary=fit.idata["annotator_summary"].to_dataset().assign(added)
    )


def with_details(fit: Fit, **details: Any) -> Fit:
    """`fit` with more entries in its summary."""
    return replace(fit, details={**fit.details, **details})


def with_warnings(fit: Fit, *notices: Notice) -> Fit:
    return replace(fit, warnings=(*fit.warnings, *notices))
