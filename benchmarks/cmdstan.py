"""The hierarchical model in CmdStan. BAYESCROWD_CMDSTAN names a conda environment that has it."""

import hashlib
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import platformdirs
from scipy.linalg import helmert
from scipy.sparse import csr_array

import bayescrowd as bc
from bayescrowd.data.labels import Floats
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.patterns import Patterns

PROGRAM = Path(__file__).parent / "stan" / "hierarchical.stan"
FLAGS = ("STANCFLAGS=--O1", "STAN_CPP_OPTIMS=true", "STAN_NO_RANGE_CHECKS=true")


def build() -> Path | None:
    """The compiled program, or None if CmdStan is missing."""
    if not (prefix := os.environ.get("BAYESCROWD_CMDSTAN")):
        return None
    tools = Path(prefix).resolve() / "bin"
    key = hashlib.sha256(PROGRAM.read_bytes() + repr((tools, FLAGS)).encode()).hexdigest()[:16]
    program = platformdirs.user_cache_path("bayescrowd") / "stan" / key / PROGRAM.stem
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        program.with_suffix(".stan").write_bytes(PROGRAM.read_bytes())
        compiler = next(tools.glob("*-c++"), "c++")
        command = ["make", "-C", tools / "cmdstan", f"CXX={compiler}", *FLAGS, program]
        path = f"{tools}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(
            command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"PATH": path}
        )
    return program


def stan_data(data: bc.Labels) -> dict[str, Any]:
    patterns = Patterns.of(data)
    annotator, label = np.divmod(patterns.cell.astype(int), data.n_classes)
    cell = label * data.n_annotators + annotator
    votes = csr_array((np.ones(len(cell)), cell, patterns.start.astype(int)))
    votes.sum_duplicates()
    return {
        "K": data.n_classes,
        "J": data.n_annotators,
        "P": len(patterns.count),
        "N": votes.nnz,
        "times": votes.data,
        "cell": votes.indices + 1,
        "start": votes.indptr + 1,
        "count": patterns.count,
        "share": data.labels_per_annotator / data.n_labels,
        "basis": helmert(data.n_classes),
    }


def sample(program: Path, data: bc.Labels, settings: Settings) -> tuple[float, dict[str, Floats]]:
    """The seconds that sampling took, and draws `(chain, draw, ...)` by variable."""
    k, n = data.n_classes, data.n_annotators
    rng = np.random.default_rng(settings.seed)
    # Stan's own starts are spread so widely that chains end with the classes swapped.
    start = {
        "prevalence": np.full(k, 1 / k),
        "skill": 2.0,
        "scale_z": [0.6, 0.3, 0.1],
        "crowd": 2 * helmert(k).T,
        "ability": rng.normal(0, 0.3, n),
        "bias": rng.normal(0, 0.3, (n, k - 1)),
        "residual": rng.normal(0, 0.3, (k, n, k - 1)),
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, content in ("data.json", stan_data(data)), ("init.json", start):
            (folder / file).write_text(json.dumps(content, default=np.ndarray.tolist))
        commands = [
            [
                *(
                    program,
                    "sample",
                    f"num_samples={settings.draws}",
                    f"num_warmup={settings.tune}",
                ),
                *(f"id={chain + 1}", "random", f"seed={settings.seed + 1}", "init=init.json"),
                *("data", "file=data.json", "output", f"file={chain}.csv"),
            ]
            for chain in range(settings.chains)
        ]
        began = time.perf_counter()
        with ThreadPoolExecutor(settings.cores) as pool:
            list(
                pool.map(
                    partial(subprocess.run, cwd=folder, check=True, capture_output=True), commands
                )
            )
        seconds = time.perf_counter() - began
        chains = [pd.read_csv(folder / f"{n}.csv", comment="#") for n in range(settings.chains)]
    return seconds, {
        name: np.stack([chain.filter(regex=rf"^{name}(\.|$)") for chain in chains])
        for name in ("prevalence", "skill", "scale", "accuracy")
    }
