"""fit.nc: a fit's DataTree, its labels as one more group, and the rest as one JSON attribute."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
import pandas as pd
import xarray as xr

from bayescrowd.data import DataError, Labels
from bayescrowd.data.notice import Notice
from bayescrowd.inference.settings import Settings
from bayescrowd.io.staging import staged
from bayescrowd.models.base import Estimator
from bayescrowd.result.catalogue import describe, restore

FORMAT_VERSION = 1

_ARRAYS = {
    "item": ("row",),
    "annotator": ("row",),
    "label": ("row",),
    "gold": ("item_code",),
    "item_prior": ("item_code", "class_code"),
    "prior_rate": ("class_code",),
    "annotator_weight": ("annotator_code",),
}
# HDF5 checks no text, and can hang on damage. So the file ends with this mark and the SHA-256
# of all before it, which netCDF readers ignore.
_MARK = b"bayescrowd sha256 "
_SEAL_SIZE = len(_MARK) + hashlib.sha256().digest_size


class Parts(NamedTuple):
    """The fields of a `Fit`."""

    data: Labels
    model: Estimator
    settings: Settings
    idata: xr.DataTree
    warnings: tuple[Notice, ...]
    details: Mapping[str, Any]


def save(parts: Parts, path: str | os.PathLike[str]) -> None:
    data = parts.data
    arrays = {name: (dims, getattr(data, name)) for name, dims in _ARRAYS.items()}
    record = {
        "model": describe(parts.model),
        "settings": {
            f.name: getattr(parts.settings, f.name) for f in fields(Settings) if f.compare
        },
        "warnings": parts.warnings,
        "details": parts.details,
        "classes": data.classes,
        "dropped": dict(data.dropped),
        "notes": data.notes,
        "source": data.source,
    }
    tree = parts.idata.copy()
    tree["labels"] = xr.Dataset({name: a for name, a in arrays.items() if a[1] is not None})
    tree.attrs = {"format_version": FORMAT_VERSION, "bayescrowd": json.dumps(record, default=plain)}
    # In memory first, because HDF5 does not fail cleanly on a full disk.
    content = tree.to_netcdf(engine="h5netcdf")
    path = Path(path)
    with staged(path.parent) as stage, (stage / path.name).open("wb") as file:
        file.writelines([content, _MARK, hashlib.sha256(content).digest()])


def plain(value: Any) -> Any:
    """A NumPy value as a JSON one."""
    return np.asarray(value).tolist()


def load(path: str | os.PathLike[str]) -> Parts:
    _check(Path(path))
    tree = xr.load_datatree(path, engine="h5netcdf")
    record = json.loads(tree.attrs["bayescrowd"])
    groups = {name: node.to_dataset() for name, node in tree.children.items()}
    arrays = groups.pop("labels")
    data = Labels(
        **{name: arrays[name].to_numpy() for name in _ARRAYS if name in arrays},
        items=pd.Index(groups["item_summary"]["item"].to_numpy(), dtype="str"),
        annotators=pd.Index(groups["annotator_summary"]["annotator"].to_numpy(), dtype="str"),
        classes=tuple(record["classes"]),
        dropped=record["dropped"],
        notes=tuple(record["notes"]),
        source=record["source"],
    )
    return Parts(
        data,
        restore(record["model"]),
        Settings(**record["settings"]),
        xr.DataTree.from_dict(groups),
        tuple(Notice(*notice) for notice in record["warnings"]),
        record["details"],
    )


def _check(path: Path) -> None:
    if not path.is_file():
        raise DataError(f"{path} is not a file. Give the fit.nc that `bayescrowd fit` wrote.")
    # The version comes first, because a later format need not end as this one does.
    version = 0
    with suppress(OSError, KeyError, RuntimeError, TypeError, ValueError), h5py.File(path) as file:
        version = int(np.asarray(file.attrs["format_version"]).item())
    if version > FORMAT_VERSION:
        raise DataError(
            f"{path} has the newer format version {version}, and this bayescrowd reads up to "
            f"{FORMAT_VERSION}. Upgrade bayescrowd to open it."
        )
    content = memoryview(path.read_bytes())
    body, seal = content[:-_SEAL_SIZE], content[-_SEAL_SIZE:]
    if seal != _MARK + hashlib.sha256(body).digest():
        raise DataError(
            f"{path} is damaged, cut short or changed, or is not a bayescrowd fit. "
            "Copy the fit.nc again, or run the fit again."
        )
