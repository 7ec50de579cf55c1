"""Whole commands, timed from outside."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

#: A checkout of an earlier version, to compare with.
EARLIER = Path(name) if (name := os.environ.get("BAYESCROWD_EARLIER")) else None
NO_EARLIER = "missing: set BAYESCROWD_EARLIER"


class Cost(NamedTuple):
    seconds: float
    peak_gb: float


def _environment(variables: Mapping[str, str] | None) -> dict[str, str]:
    # Without bytecode files every import is compiled again, which no user waits for.
    usual = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return usual | dict(variables or {})


def output_of(*arguments: object, package: Path) -> list[str]:
    """The lines that Python prints, with bayescrowd imported from the folder `package`."""
    command, environment = [sys.executable, *map(str, arguments)], _environment(None)
    return subprocess.check_output(command, cwd=package, env=environment, text=True).splitlines()


def measure(*command: object, variables: Mapping[str, str] | None = None) -> Cost:
    """Run a command quietly. Its peak is that of the one largest process."""
    environment = _environment(variables)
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


def bayescrowd(*arguments: object, variables: Mapping[str, str] | None = None) -> Cost:
    return measure(sys.executable, "-m", "bayescrowd", *arguments, variables=variables)


def simulate(folder: Path, n_labels: int, format: str = "csv") -> Path:
    """Four classes, five labels an item, and 1,000 an annotator up to 10,000 annotators."""
    annotators = min(max(n_labels // 1000, 20), 10_000)
    sizes = "--items", n_labels // 5, "--annotators", annotators, "--classes", 4
    bayescrowd("simulate", "--out", folder, *sizes, "--format", format)
    return folder / ("labels.csv" if format == "csv" else "labels")
