"""Time and peak memory of `read` on long CSV files, beside `pandas.read_csv` with text columns.

    python -m benchmarks.reading [--rows 10000000]

The target is twice the time of pandas at most. `read` does more: it also checks the rows, codes
the ids, puts them in natural order and sorts the rows.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bayescrowd.io import read, write_csv
from benchmarks.common import show

SHAPES = ("numbers, by item", "names, shuffled")


def make_file(shape: str, n_rows: int, path: Path) -> None:
    """Five labels an item and a thousand an annotator, in five classes."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "item": np.arange(n_rows) // 5,
            "annotator": rng.integers(max(2, n_rows // 1000), size=n_rows),
            "label": rng.integers(5, size=n_rows),
        }
    )
    if shape == "names, shuffled":
        frame["item"] = rng.permutation(frame["item"])
        frame = frame.apply(lambda column: f"{column.name}-" + column.astype("str"))
    write_csv(frame, path)


def read_with_pandas(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str)


def measure(reader: Callable[[Path], object], path: Path) -> tuple[float, float, float]:
    """Seconds on the clock and on the processor, and the process's peak memory in MB."""
    wall, cpu = time.perf_counter(), time.process_time()
    reader(path)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    return wall, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def alone(work: Callable[..., Any], *arguments: object) -> Any:
    """Run in a new process, so that the peak memory is that of this work."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(work, arguments)


def compare(shape: str, n_rows: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.csv")
        alone(make_file, shape, n_rows, path)
        theirs, ours = (alone(measure, reader, path) for reader in (read_with_pandas, read))
        return {
            "ids": shape,
            "file, MB": round(path.stat().st_size / 1e6),
            "pandas, s": round(theirs[0], 1),
            "read, s": round(ours[0], 1),
            "ratio": round(ours[0] / theirs[0], 2),
            "CPU ratio": round(ours[1] / theirs[1], 2),
            "pandas peak, MB": round(theirs[2]),
            "read peak, MB": round(ours[2]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time reading against pandas.")
    parser.add_argument("--rows", type=int, default=10_000_000)
    n_rows = parser.parse_args().rows
    show(f"Reading {n_rows:,} long rows", [compare(shape, n_rows) for shape in SHAPES])


if __name__ == "__main__":
    main()
