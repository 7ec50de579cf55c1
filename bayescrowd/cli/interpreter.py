"""Settings of the interpreter that suit one short command, and that a library must not make."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

#: Imports make hundreds of thousands of objects that all stay, so collecting among them is wasted.
OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def for_a_command() -> Iterator[None]:
    """Collect garbage seldom and not at exit, and hide Dask unless a scheduler is named.

    Where Dask is installed, xarray imports all of it to read or write any file.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    modules: dict[str, Any] = sys.modules
    # Once imported, xarray may remember that Dask is there.
    is_early = not {"dask", "xarray"} & modules.keys()
    hide = is_early and not any(word.startswith("--scheduler") for word in sys.argv)
    if hide:
        modules["dask"] = None
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        if hide:
            del modules["dask"]
