"""Whole commands, timed from outside."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    peak_gb: float


def measure(*command: object) -> Cost:
    """Run a command quietly. Its peak is that of the one largest process."""
    # Without bytecode files every import is compiled again, which no user waits for.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    start = time.perf_counter()
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=environment
    ) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{output.decode()}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9)


def bayescrowd(*arguments: object) -> Cost:
    return measure(sys.executable, "-m", "bayescrowd", *arguments)


def simulate(folder: Path, n_labels: int, format: str = "csv") -> Path:
    """Four classes, five labels an item, and 1,000 an annotator up to 10,000 annotators."""
    annotators = min(max(n_labels // 1000, 20), 10_000)
    sizes = "--items", n_labels // 5, "--annotators", annotators, "--classes", 4
    bayescrowd("simulate", "--out", folder, *sizes, "--format", format)
    return folder / ("labels.csv" if format == "csv" else "labels")
