"""NUTS, the wait for a first result, and EM, each beside its peers on the same data."""

import runpy
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import bayescrowd as bc
from bayescrowd.inference.settings import Settings
from bayescrowd.io import write_csv
from benchmarks import cmdstan
from benchmarks.baselines import against_crowdkit
from benchmarks.commands import bayescrowd, measure
from benchmarks.common import ROOT, labels, show

WATCHED = ("prevalence", "skill", "scale", "accuracy")
SCRIPTS = ROOT / "models"

Timed = tuple[float, Mapping[str, Any]]


def nuts(quick: bool) -> None:
    """Least bulk ESS a second of the hierarchical model, beside plain PyMC and CmdStan."""
    settings = Settings("nuts", chains=2, cores=2, progress=False)
    if quick:
        settings = replace(settings, tune=60, draws=40)
    sets = ["dogs"] if quick else ["dogs", "web"]
    show(
        f"hierarchical by NUTS: 2 chains of {settings.tune} + {settings.draws} steps on 2 cores",
        (row for name in sets for row in _samplers(name, settings)),
    )


def _samplers(name: str, settings: Settings) -> Iterator[dict[str, Any]]:
    from arviz_stats.base import array_stats

    data, program = labels(name), cmdstan.build()
    samplers = {
        "bayescrowd": _ours,
        "plain PyMC, nutpie": _plain,
        "CmdStan": program and partial(cmdstan.sample, program),
    }
    ours = None
    for sampler, sample in samplers.items():
        row = {"set": name, "sampler": sampler}
        if sample is None:
            yield row | {"seconds": "missing: set BAYESCROWD_CMDSTAN"}
            continue
        seconds, draws = sample(data, settings)
        shape = (settings.chains, settings.draws, -1)
        watched = np.concatenate([np.reshape(np.asarray(draws[v]), shape) for v in WATCHED], axis=2)
        ess = float(array_stats.ess(watched, chain_axis=0, draw_axis=1).min())
        ours = ours or ess / seconds
        yield row | {
            "seconds": seconds,
            "least bulk ESS": ess,
            "ESS a second": ess / seconds,
            "ours is this many times": ours / (ess / seconds),
            "mean accuracy": float(np.asarray(draws["accuracy"]).mean()),
        }


def _ours(data: bc.Labels, settings: Settings) -> Timed:
    from bayescrowd.inference.nuts.chains import sample

    sample(bc.Hierarchical(), data, replace(settings, tune=30, draws=4))  # Loads the compiled code.
    start = time.perf_counter()
    posterior = sample(bc.Hierarchical(), data, settings).posterior
    return time.perf_counter() - start, posterior


def _plain(data: bc.Labels, settings: Settings) -> Timed:
    import nutpie

    sys.path.insert(0, str(SCRIPTS))
    model = runpy.run_path(str(SCRIPTS / "hierarchical.py"))["build"](data.to_frame())
    compiled = nutpie.compile_pymc_model(model)
    steps = {name: getattr(settings, name) for name in ("draws", "tune", "chains", "cores", "seed")}
    start = time.perf_counter()
    trace = nutpie.sample(compiled, **steps, progress_bar=False, save_warmup=False)
    return time.perf_counter() - start, trace["posterior"]


def startup(quick: bool) -> None:
    """The whole command on the dentists, beside the plain script that only samples."""
    repeats = 1 if quick else 3
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "dentists.csv"
        write_csv(bc.read(bc.example("dentists")).to_frame(), file)
        fit = partial(bayescrowd, "fit", file, "--out", Path(name) / "out", "--no-report")
        commands = {
            "python models/beta_binomial.py": partial(
                measure, sys.executable, SCRIPTS / "beta_binomial.py", file
            ),
            "bayescrowd fit --no-report --model beta-binomial": partial(
                fit, "--model", "beta-binomial"
            ),
            "bayescrowd fit --no-report": fit,
            "bayescrowd fit --no-report --method approx": partial(fit, "--method", "approx"),
            "bayescrowd --help": partial(bayescrowd, "--help"),
        }
        # The first pass warms the caches.
        passes = [[run().seconds for run in commands.values()] for _ in range(1 + repeats)][1:]
    seconds = [statistics.median(times) for times in zip(*passes)]
    show(
        f"Dentists, whole command, warm caches, median of {repeats}",
        (
            {"command": f"`{command}`", "seconds": took, "times faster": seconds[0] / took}
            for command, took in zip(commands, seconds)
        ),
    )


def em(quick: bool) -> None:
    """One iteration of dawid-skene-em, beside crowd-kit's."""
    show("dawid-skene-em beside crowd-kit", [against_crowdkit("dogs" if quick else "trec")])
