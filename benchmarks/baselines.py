"""The point estimates beside the paper's Table 1, and EM beside crowd-kit's.

    BAYESCROWD_CROWDKIT=path/to/python python -m benchmarks.baselines

That variable names a Python that has crowd-kit. Without it the peer is reported as missing.
"""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import bayescrowd as bc
from benchmarks.common import DATA, ROOT, labels, score, show, truth

PAPER = {
    "minimax-descent": {"dogs52": 84.63, "web": 88.05},
    "dawid-skene-em": {"dogs52": 84.14, "web": 83.98},
    "majority": {"dogs52": 82.09, "web": 73.07},
}
REGULARIZATION = {"dogs52": 100.0, "web": 200.0}
PEER_ITERATIONS = 30


def accuracy(fit: bc.Fit, name: str) -> str:
    return f"{100 * score(fit.items, truth(name))['accuracy']:.2f}"


def table_1() -> Iterator[dict[str, Any]]:
    for name, regularization in REGULARIZATION.items():
        data = labels(name)
        for model in (bc.MinimaxDescent(regularization), bc.DawidSkeneEM(), bc.Majority()):
            start = time.process_time()
            fit = bc.fit(data, model=model)
            yield {
                "set": name,
                "model": model.name,
                "CPU seconds": round(time.process_time() - start, 2),
                "paper": PAPER[model.name][name],
                "ours": accuracy(fit, name),
            }


def em_variants() -> Iterator[dict[str, Any]]:
    sets = {name: labels(name) for name in REGULARIZATION}
    stopped = [{"iterations": n} for n in (1, 3, 5, 10, 30, 100)]
    for settings in [*stopped, {}, *({"smoothing": s} for s in (0.1, 0.3, 1.0))]:
        row = {"settings": " ".join(f"{k}={v}" for k, v in settings.items()) or "default"}
        for name, data in sets.items():
            fit = bc.fit(data, model=bc.DawidSkeneEM(**settings))
            row[name] = accuracy(fit, name)
            row[f"{name} log likelihood"] = f"{fit.idata['trace']['log_likelihood'][-1]:,.1f}"
        yield row


def against_crowdkit(name: str) -> dict[str, Any]:
    """Each side's time includes its set-up, and leaves out reading the file."""
    data, model = labels(name), bc.DawidSkeneEM(iterations=PEER_ITERATIONS, tolerance=0)
    model.estimate(data)  # Loads the compiled kernels.
    start = time.process_time()
    ours = model.estimate(data)["item_summary"]["probability"].to_numpy()
    seconds = time.process_time() - start
    row = {"set": name, "ours, ms an iteration": 1000 * seconds / PEER_ITERATIONS}
    python = os.environ.get("BAYESCROWD_CROWDKIT")
    if not python:
        return row | {"crowd-kit": "missing: set BAYESCROWD_CROWDKIT"}
    script = ROOT / "tests" / "baselines" / "crowdkit_reference.py"
    command = [python, "-W", "ignore", script, DATA / name / "labels.csv", str(PEER_ITERATIONS)]
    peer = json.loads(subprocess.check_output(command))
    theirs = pd.DataFrame(**peer["probability"]).loc[data.items, list(data.classes)]
    return row | {
        "crowd-kit": 1000 * peer["seconds"] / PEER_ITERATIONS,
        "times faster": peer["seconds"] / seconds,
        "largest difference in probability": f"{np.abs(ours - theirs.to_numpy()).max():.0e}",
    }


if __name__ == "__main__":
    show("Accuracy % beside the paper's Table 1", table_1())
    show("EM's accuracy % by where it stops and how it is smoothed", em_variants())
    peers = map(against_crowdkit, ("dogs52", "web", "trec"))
    show(f"EM beside crowd-kit, {PEER_ITERATIONS} iterations", peers)
