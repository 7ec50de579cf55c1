"""C functions: their common signature, and the files beside which numba keeps their code."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numpy.typing import NDArray

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.addresses import pointer, put, write

#: The addresses of a point, of room for a vector and for a number, and of the function's own
#: slots. The result is 0 if all went well.
SIGNATURE = numba.int64(*[numba.int64] * 4)


@dataclass(frozen=True)
class Native:
    """A C function of a point, and the arrays that its slots lead to. It serves one thread."""

    function: Any
    slots: NDArray[np.int64]
    held: tuple[Any, ...]
    n_results: int

    @property
    def addresses(self) -> tuple[int, int]:
        return self.function.address, self.slots.ctypes.data

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """The number, which is -inf where the function fails, and the vector."""
        point = np.ascontiguousarray(point, dtype=float)
        vector, number = np.empty(self.n_results), np.empty(1)
        failed = self.function.ctypes(*(a.ctypes.data for a in (point, vector, number, self.slots)))
        return -np.inf if failed else float(number[0]), vector

    def vectors(self, points: Floats) -> Floats:
        """The vector at each of `points (n, size)`."""
        points = np.ascontiguousarray(points, dtype=float)
        out, number = np.full((len(points), self.n_results), np.nan), np.empty(1)
        point, vector, *rest = (a.ctypes.data for a in (points, out, number, self.slots))
        for n in range(len(points)):
            self.function.ctypes(point + n * points.strides[0], vector + n * out.strides[0], *rest)
        return out


def cache_file(name: str) -> Path:
    folder = Path(os.environ.get("BAYESCROWD_CACHE") or platformdirs.user_cache_dir("bayescrowd"))
    return folder / "compiled" / name


def keep(path: Path, text: str) -> None:
    """Write a file of the cache, which another process may be reading or writing too."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent, delete=False) as file:
        file.write(text)
    Path(file.name).replace(path)


def define(name: str, source: str, *, cached: bool) -> Any:
    """The Python function in `source`. numba caches code only for one that is in a file."""
    origin = f"<{name}>"
    if cached:
        if not (path := cache_file(f"{name}.py")).exists():
            keep(path, source)
        origin = str(path)
    scope = {"__name__": __name__, "np": np, "carray": numba.carray}
    scope |= {"pointer": pointer, "put": put, "write": write}
    exec(compile(source, origin, "exec"), scope)
    return scope[name]
