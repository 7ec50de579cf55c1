"""Settings of the interpreter that suit one short command, and that a library must not make."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

#: Imports make hundreds of thousands of objects that all stay, so collecting among them is wasted.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _WithoutDask(PathFinder):
    """Finds modules as if Dask were not installed."""

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if fullname == "dask" else super().find_spec(fullname, path, target)


@contextmanager
def for_a_command() -> Iterator[None]:
    """Collect garbage seldom and not at exit, and hide Dask unless a scheduler is named.

    Where Dask is installed, xarray imports all of it to read or write any file.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Once imported, xarray may remember that Dask is there.
    is_early = not {"dask", "xarray"} & sys.modules.keys()
    if is_early and not any(word.startswith("--scheduler") for word in sys.argv):
        _swap_finder(PathFinder, _WithoutDask)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        _swap_finder(_WithoutDask, PathFinder)


def _swap_finder(old: Any, new: Any) -> None:
    sys.meta_path[:] = [new if finder is old else finder for finder in sys.meta_path]
