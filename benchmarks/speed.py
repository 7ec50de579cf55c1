"""NUTS and EM, each beside its peers on the same data."""

import json
import runpy
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

import bayescrowd as bc
from bayescrowd.inference.nuts.chains import sample
from bayescrowd.inference.settings import Settings
from benchmarks import cmdstan
from benchmarks.baselines import against_crowdkit
from benchmarks.commands import EARLIER, NO_EARLIER, output_of
from benchmarks.common import DATA, ROOT, labels, seeds, show, spread

WATCHED = ("prevalence", "skill", "scale", "accuracy")
SCRIPTS = ROOT / "models"

Timed = tuple[float, Mapping[str, Any]]

# Any version of the package runs this. The first fit only warms the caches.
_WHOLE_FIT = """
import json, sys, time, warnings, bayescrowd as bc
warnings.simplefilter("ignore")
data = bc.read(sys.argv[1])
bc.fit(data, "minimax", "nuts", draws=4, tune=20, chains=1)
for seed in json.loads(sys.argv[2]):
    start = time.perf_counter()
    fit = bc.fit(data, "minimax", "nuts", seed=seed)
    print(json.dumps({"seconds": time.perf_counter() - start, **fit.summary["diagnostics"]}))
"""


def nuts(quick: bool) -> None:
    """Least bulk ESS a second of the hierarchical model, beside plain PyMC and CmdStan."""
    settings = Settings("nuts", chains=2, cores=2, progress=False)
    if quick:
        settings = replace(settings, tune=60, draws=40)
    sets = ["dogs"] if quick else ["dogs", "web"]
    show(
        f"hierarchical by NUTS: 2 chains of {settings.draws} draws on 2 cores, median (range)",
        (row for name in sets for row in _samplers(name, settings, seeds(quick))),
    )


def _samplers(name: str, settings: Settings, seeds: range) -> Iterator[dict[str, Any]]:
    data, program = labels(name), cmdstan.build()
    sample(bc.Hierarchical(), data, replace(settings, draws=4))  # Loads the compiled code.
    samplers = {
        "bayescrowd": partial(_ours, data),
        "plain PyMC, nutpie": partial(_plain, _compile_script(data)),
    }
    if program:
        samplers["CmdStan"] = partial(cmdstan.sample, program, data)
    # Taking turns shares any change in the machine's load among them.
    runs = [[_figures(*run(replace(settings, seed=s))) for run in samplers.values()] for s in seeds]
    seconds, ess, accuracy = np.transpose(runs)
    rate = ess / seconds
    for n, sampler in enumerate(samplers):
        yield {
            "set": name,
            "sampler": sampler,
            "seconds": spread(seconds[n]),
            "least bulk ESS": spread(ess[n]),
            "ESS a second": spread(rate[n]),
            "ours is this many times": float(np.median(rate[0]) / np.median(rate[n])),
            "mean accuracy": float(accuracy[n].mean()),
        }
    if not program:
        yield {"set": name, "sampler": "CmdStan", "seconds": "missing: set BAYESCROWD_CMDSTAN"}


def _figures(seconds: float, draws: Mapping[str, Any]) -> tuple[float, float, float]:
    from arviz_stats.base import array_stats

    parts = [np.asarray(draws[name]) for name in WATCHED]
    watched = np.concatenate([part.reshape(*part.shape[:2], -1) for part in parts], axis=2)
    ess = array_stats.ess(watched, chain_axis=0, draw_axis=1).min()
    return seconds, float(ess), float(parts[-1].mean())


def _ours(data: bc.Labels, settings: Settings) -> Timed:
    start = time.perf_counter()
    posterior = sample(bc.Hierarchical(), data, settings).posterior
    return time.perf_counter() - start, posterior


def _compile_script(data: bc.Labels) -> Any:
    import nutpie

    sys.path.insert(0, str(SCRIPTS))
    model = runpy.run_path(str(SCRIPTS / "hierarchical.py"))["build"](data.to_frame())
    return nutpie.compile_pymc_model(model)


def _plain(compiled: Any, settings: Settings) -> Timed:
    import nutpie

    steps = {name: getattr(settings, name) for name in ("draws", "tune", "chains", "cores", "seed")}
    start = time.perf_counter()
    trace = nutpie.sample(compiled, **steps, progress_bar=False, save_warmup=False)
    return time.perf_counter() - start, trace["posterior"]


def minimax(quick: bool) -> None:
    """A whole minimax fit at the defaults, beside one by an earlier version."""
    name, rows = "bird" if quick else "web", []
    for version, folder in ("this", ROOT), ("earlier", EARLIER):
        if folder is None:
            rows.append({"version": version, "seconds": NO_EARLIER})
            continue
        # The earlier version takes minutes, and its time hardly depends on the seed.
        some = list(seeds(quick or version == "earlier"))
        arguments = _WHOLE_FIT, DATA / name / "labels.csv", json.dumps(some)
        runs = [json.loads(line) for line in output_of("-c", *arguments, package=folder)]
        figures = {figure: spread([run[figure] for run in runs]) for figure in runs[0]}
        rows.append({"version": version, "seeds": len(some)} | figures)
    show(f"minimax on {name} by NUTS at the defaults, median (range)", rows)


def em(quick: bool) -> None:
    """One iteration of dawid-skene-em, beside crowd-kit's."""
    show("dawid-skene-em beside crowd-kit", [against_crowdkit("dogs" if quick else "trec")])
