"""Settings of the interpreter that suit one short command, and that a library must not make."""

import atexit
import gc
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

#: Imports make hundreds of thousands of objects that all stay, so collecting among them is wasted.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


class _WithoutDask(PathFinder):
    """Finds modules as if Dask were not installed."""

    @classmethod
    def find_spec(cls, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if fullname == "dask" else super().find_spec(fullname, path, target)


def suit_one_command() -> None:
    """Collect garbage seldom and not at exit, and hide Dask unless a scheduler is named.

    Where Dask is installed, xarray imports all of it to read or write any file. A process that
    has imported either is some other program's, and is left as it is.
    """
    if {"dask", "xarray"} & sys.modules.keys():
        return
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    if not any(word.startswith("--scheduler") for word in sys.argv):
        sys.meta_path[:] = [_WithoutDask if one is PathFinder else one for one in sys.meta_path]
