"""Whole commands on one million to a hundred million simulated labels."""

import json
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pandas as pd

from benchmarks.commands import bayescrowd, simulate
from benchmarks.common import show

WORKERS, WORKER_MEMORY = 2, "4GB"


def scaling(quick: bool) -> None:
    """From 1M to 10M labels in one process, with the report."""
    sizes = (50_000, 500_000) if quick else (1_000_000, 10_000_000)
    costs = {}
    # The first size only warms the caches.
    for n_labels in (10_000, *sizes):
        with tempfile.TemporaryDirectory() as name:
            file = simulate(Path(name), n_labels)
            costs[n_labels] = bayescrowd(
                "fit", file, "--method", "approx", "--out", Path(name, "out")
            )
    show(
        "`bayescrowd fit labels.csv --method approx`, with the report",
        (
            {
                "labels": f"{n:,}",
                "seconds": costs[n].seconds,
                "times the first": costs[n].seconds / costs[sizes[0]].seconds,
                "peak GB": costs[n].peak_gb,
            }
            for n in sizes
        ),
    )


def cluster(quick: bool) -> None:
    """100M labels on a local Dask cluster whose workers are killed at 4 GB."""
    n_labels = 3_000_000 if quick else 100_000_000
    title = f"`bayescrowd fit labels --scheduler`, {WORKERS} workers of {WORKER_MEMORY}"
    if find_spec("distributed") is None:
        return show(title, [{"Dask": "missing: install bayescrowd[cluster]"}])
    from distributed import Client, LocalCluster

    with (
        tempfile.TemporaryDirectory() as name,
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            memory_limit=WORKER_MEMORY,
            host="127.0.0.1",
            dashboard_address=None,
        ) as local,
        Client(local) as client,
    ):
        source, out = simulate(Path(name), n_labels, "parquet"), Path(name, "out")
        before = client.run(_peak_gb)
        cost = bayescrowd("fit", source, "--scheduler", local.scheduler_address, "--out", out)
        peaks = client.run(_peak_gb)
        summary = json.loads((out / "summary.json").read_text())
        truth = pd.read_parquet(Path(name, "truth"))["label"].to_numpy()
        right = 0
        for part in (out / "items").iterdir():
            item, label = pd.read_parquet(part, columns=["item", "label"]).astype(int).to_numpy().T
            right += int((truth[item] == label).sum())
    row = {
        "labels": f"{summary['n_labels']:,}",
        "seconds": cost.seconds,
        "rounds": summary["approximation"]["rounds"],
        "worker peak GB": max(peaks.values()),
        "command peak GB": cost.peak_gb,
        "workers restarted": len(set(before) - set(peaks)),
        "accuracy %": 100 * right / len(truth),
    }
    return show(title, [row])


def _peak_gb() -> float:
    import resource
    import sys

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9
