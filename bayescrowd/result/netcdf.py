"""Groups of arrays as the bytes of a netCDF file, which xarray reads back as they were.

It goes straight to HDF5. xarray's own writer takes several milliseconds for each variable, looks
for Dask, and stores text as one heap object for each string.
"""

import io
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import h5py
import numpy as np
import xarray as xr
from numpy.typing import NDArray

#: Smaller arrays are stored as they are.
LEAST_COMPRESSED = 5_000
#: Text is padded to its longest string, unless that would make it so many times as long.
MOST_PADDING = 8
CHUNK_VALUES = 250_000
#: netCDF's name for the scale of an axis that has no coordinate.
_BARE_AXIS = "This is a netCDF dimension but not a netCDF variable.{:10}"


def to_bytes(groups: Mapping[str, xr.Dataset], attrs: Mapping[str, Any]) -> memoryview:
    """A variable is compressed if it is text or whole numbers, or if its encoding has `zlib`."""
    buffer, numbers = io.BytesIO(), count()
    with h5py.File(buffer, "w", track_order=True) as file:
        file.attrs.update(attrs)
        for name, dataset in groups.items():
            _write(file.create_group(name, track_order=True), dataset, numbers)
    return buffer.getbuffer()


def _write(group: h5py.Group, dataset: xr.Dataset, numbers: Iterator[int]) -> None:
    group.attrs.update(dataset.attrs)
    if labels := [str(name) for name in dataset.coords if name not in dataset.dims]:
        group.attrs["coordinates"] = " ".join(labels)
    variables = {str(name): _encoded(str(name), v) for name, v in dataset.variables.items()}
    stored = {name: _store(group, name, variable) for name, variable in variables.items()}
    sizes = {str(dim): size for v in variables.values() for dim, size in v.sizes.items()}
    axes = {}
    for dim, size in sizes.items():
        scale = stored[dim] if dim in stored else group.create_dataset(dim, (size,), "f4")
        scale.make_scale(dim if dim in stored else _BARE_AXIS.format(size))
        scale.attrs["_Netcdf4Dimid"] = number = np.int32(next(numbers))
        axes[dim] = scale, number
    for name, variable in variables.items():
        if name not in axes:
            for axis, dim in zip(stored[name].dims, map(str, variable.dims)):
                axis.attach_scale(axes[dim][0])
        elif variable.ndim > 1:
            # A scale can have no scales of its own.
            stored[name].attrs["_Netcdf4Coordinates"] = [axes[str(d)][1] for d in variable.dims]


def _encoded(name: str, variable: xr.Variable) -> xr.Variable:
    """In the types that netCDF has, with the attributes by which xarray gives back its own."""
    values, dims, attrs = np.asarray(variable.values), variable.dims, dict(variable.attrs)
    if values.dtype.kind == "b":
        values, attrs["dtype"] = values.astype(np.int8), "bool"
    elif values.dtype.kind in "OU" and (characters := _characters(values)) is not None:
        values, dims, attrs["_Encoding"] = characters, (*dims, f"{name}_byte"), "utf-8"
    return xr.Variable(dims, values, attrs, variable.encoding, fastpath=True)


def _store(group: h5py.Group, name: str, variable: xr.Variable) -> h5py.Dataset:
    values, options = np.asarray(variable.data), dict[str, Any]()
    if (kind := values.dtype.kind) in "OU":
        values = values.astype(h5py.string_dtype())
    elif (kind in "iuS" or variable.encoding.get("zlib")) and values.size >= LEAST_COMPRESSED:
        rows = min(len(values), max(1, CHUNK_VALUES * len(values) // values.size))
        options = {"compression": "gzip", "compression_opts": 1, "shuffle": kind in "iu"}
        options["chunks"] = (rows, *values.shape[1:]) if len(values) > 1 else True
    stored = group.create_dataset(name, data=values, track_times=False, **options)
    stored.attrs.update(variable.attrs)
    return stored


def _characters(text: NDArray[Any]) -> NDArray[np.bytes_] | None:
    """With one more axis for the bytes of each string, if that is worth it."""
    if text.size < LEAST_COMPRESSED:
        return None
    encoded = list(map(str.encode, text.ravel().tolist()))
    lengths = np.fromiter(map(len, encoded), int, len(encoded))
    if (width := max(1, lengths.max())) > MOST_PADDING * (1 + lengths.mean()):
        return None
    return np.array(encoded, f"S{width}").view("S1").reshape(*text.shape, width)
