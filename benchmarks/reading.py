"""Time `read` and `write_csv` on a long CSV, as ratios to pandas in the same run.

    python benchmarks/reading.py --rows 10000000

Reading should take at most twice as long as `pandas.read_csv` with text columns, although it
also codes the ids, sorts them naturally and sorts the rows.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from bayescrowd.data import read, write_csv

MOST_READING_RATIO = 2.0


def shuffled_labels(n_rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Five labels an item and a thousand an annotator, in no order."""

    def named(prefix: str, codes: np.ndarray) -> pd.Series:
        return prefix + pd.Series(codes).astype("str")

    return pd.DataFrame(
        {
            "item": named("item-", rng.permutation(n_rows) // 5),
            "annotator": named("worker-", rng.integers(max(2, n_rows // 1000), size=n_rows)),
            "label": named("class-", rng.integers(5, size=n_rows)),
        }
    )


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> int:
    parser = argparse.ArgumentParser(description="Time reading and writing against pandas.")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=1, help="report the best of this many")
    arguments = parser.parse_args()

    frame = shuffled_labels(arguments.rows, np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "labels.csv")
        jobs = {
            "write": (lambda: frame.to_csv(path, index=False), lambda: write_csv(frame, path)),
            "read": (lambda: pd.read_csv(path, dtype=str), lambda: read(path)),
        }
        ratios = {}
        for name, pair in jobs.items():
            theirs, ours = (seconds(work, arguments.repeats) for work in pair)
            ratios[name] = ours / theirs
            print(
                f"{name:5} {arguments.rows:,} rows: pandas {theirs:.2f} s, "
                f"bayescrowd {ours:.2f} s, ratio {ratios[name]:.2f}"
            )
    return int(ratios["read"] > MOST_READING_RATIO)


if __name__ == "__main__":
    sys.exit(main())
