"""Groups of arrays as the bytes of a netCDF file, which xarray reads back as they were.

xarray's own writer looks for Dask, and stores text as one heap object for each string.
"""

import io
from collections.abc import Mapping
from typing import Any

import h5netcdf
import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

#: Smaller arrays are stored as they are.
LEAST_COMPRESSED = 5_000
#: Text is padded to its longest string, unless that would make it so many times as long.
MOST_PADDING = 8
CHUNK_VALUES = 250_000


def to_bytes(groups: Mapping[str, xr.Dataset], attrs: Mapping[str, Any]) -> memoryview:
    """A variable is compressed if it is text or whole numbers, or if its encoding has `zlib`."""
    buffer = io.BytesIO()
    with h5netcdf.File(buffer, "w") as file:
        file.attrs.update(attrs)
        for name, dataset in groups.items():
            group = file.create_group(name)
            group.attrs.update(dataset.attrs)
            if labels := [str(n) for n in dataset.coords if n not in dataset.dims]:
                group.attrs["coordinates"] = " ".join(labels)
            group.dimensions.update(dataset.sizes)
            for key, variable in dataset.variables.items():
                _write(group, str(key), variable)
    return buffer.getbuffer()


def _write(group: Any, name: str, variable: xr.Variable) -> None:
    values, dims, attrs = np.asarray(variable.values), variable.dims, dict(variable.attrs)
    kind, dtype = values.dtype.kind, values.dtype
    if kind == "b":
        values, dtype, attrs["dtype"] = values.astype(np.int8), np.dtype(np.int8), "bool"
    elif kind in "OU" and (characters := _characters(values)) is not None:
        values, dtype, attrs["_Encoding"] = characters, characters.dtype, "utf-8"
        dims = (*dims, f"{name}_string{values.shape[-1]}")
        group.dimensions[dims[-1]] = values.shape[-1]
    elif kind in "OU":
        values, dtype = values.astype(object), h5py.string_dtype()
    options = {}
    packs = values.dtype.kind in "iuS" or variable.encoding.get("zlib")
    if packs and values.size >= LEAST_COMPRESSED:
        rows = min(len(values), max(1, CHUNK_VALUES * len(values) // values.size))
        options = {"compression": "gzip", "compression_opts": 1, "shuffle": kind in "iu"}
        options["chunks"] = (rows, *values.shape[1:]) if len(values) > 1 else True
    group.create_variable(name, dims, dtype, data=values, **options).attrs.update(attrs)


def _characters(text: NDArray[Any]) -> NDArray[np.bytes_] | None:
    """With one more axis for the bytes of each string, if that is worth it."""
    if text.size < LEAST_COMPRESSED:
        return None
    encoded = list(map(str.encode, text.ravel().tolist()))
    lengths = np.fromiter(map(len, encoded), int, len(encoded))
    if (width := max(1, lengths.max())) > MOST_PADDING * (1 + lengths.mean()):
        return None
    return np.array(encoded, f"S{width}").view("S1").reshape(*text.shape, width)
