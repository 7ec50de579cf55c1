"""One log density and gradient, beside the plain-PyMC script's, and the memory of a whole fit.

python -m benchmarks.gradients
"""

import runpy
import sys
import tempfile
import timeit
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor
from pytensor.graph import rewrite_graph

from bayescrowd.inference.density.target import target_of
from bayescrowd.models.registry import MODELS
from benchmarks.commands import bayescrowd
from benchmarks.common import DATA, ROOT, labels, show

CASES = (("minimax", "web"), ("hierarchical", "web"), ("beta-binomial", "rte"))


def compare(name: str, set_name: str) -> dict[str, Any]:
    model, data, rng = MODELS[name](), labels(set_name), np.random.default_rng(0)
    ours = model.build(data)
    target = target_of(model, data, model.initial_values(data, rng), print)

    frame = data.to_frame()
    for column, order in ("item", data.items), ("annotator", data.annotators):
        frame[column] = pd.Categorical(frame[column], order)
    script = runpy.run_path(str(ROOT / "models" / f"{name.replace('-', '_')}.py"))["build"](frame)
    inputs = [script.rvs_to_values[script[rv.name]] for rv in ours.free_RVs]
    logp = rewrite_graph(script.logp(), include=["canonicalize", "stabilize"])
    with script:
        plain = pm.compile(inputs, [logp, *pytensor.grad(logp, inputs)], mode="NUMBA")
    shared = [slot.data for slot in plain.input_storage[len(inputs) :]]

    values = [np.asarray(rng.normal(0, 0.5, shape)) for shape in target.shapes.values()]
    point = np.concatenate([value.ravel() for value in values])
    # The bare compiled function, as nutpie would call it.
    calls = partial(target.density(), point), partial(plain.vm.jit_fn, *values, *shared)
    found, expected = (np.concatenate([np.ravel(part) for part in call()]) for call in calls)
    # Taking turns shares any change in the machine's load between the two.
    rounds = [[timeit.timeit(call, number=10) / 10 for call in calls] for _ in range(30)]
    fused, graph = np.min(rounds, axis=0)
    return {
        "model": name,
        "set": set_name,
        "bayescrowd, ms": 1000 * fused,
        "plain PyMC, ms": 1000 * graph,
        "times faster": graph / fused,
        "largest difference": f"{np.abs(found - expected).max():.0e}",
    }


def memory(model: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as out:
        run = bayescrowd("fit", DATA / "web" / "labels.csv", "--model", model, "--out", out)
    return {"model": model, **run._asdict()}


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "models"))
    show("Log density and gradient, best of 30", (compare(*case) for case in CASES))
    show("The whole command on web", map(memory, ("hierarchical", "minimax")))
