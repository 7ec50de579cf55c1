"""The approximation: its speed beside crowd-kit, its distance from NUTS, and its intervals."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import bayescrowd as bc
from bayescrowd.inference.approx import Approx
from bayescrowd.inference.settings import Settings
from bayescrowd.models.draws import each_draw
from bayescrowd.posterior.predictor import Member, Predictor, Treatment
from bayescrowd.simulation import Crowd
from benchmarks.commands import simulate
from benchmarks.common import CORE, ROOT, fit_alone, labels, show

APPROX = Settings("approx", progress=False)
PEER_ITERATIONS = 100
#: Items, annotators, classes and labels an item.
DESIGNS = ((2000, 50, 2, 3), (3000, 5, 2, 5), (2000, 100, 4, 5), (1000, 300, 3, 3))


def million(quick: bool) -> None:
    """The fit alone on a million simulated labels, beside crowd-kit's Dawid-Skene."""
    n_labels = 50_000 if quick else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        file = simulate(Path(name), n_labels)
        data = bc.read(file)
        truth = pd.read_csv(file.with_name("truth.csv"), dtype=str).set_index("item")["label"]
        peer_seconds, peer_labels = _crowdkit(file)

    def row(method: str, seconds: float, found: pd.Series) -> dict[str, Any]:
        return {
            "method": method,
            "CPU seconds": seconds,
            "times faster": peer_seconds / seconds if peer_seconds else "",
            "accuracy %": 100 * float((found.loc[truth.index] == truth).mean()),
        }

    peer = f"crowd-kit Dawid-Skene, {PEER_ITERATIONS} iterations"
    missing = {"method": peer, "CPU seconds": "missing: set BAYESCROWD_CROWDKIT"}
    rows = [missing if peer_labels is None else row(peer, peer_seconds, peer_labels)]
    for model in bc.Hierarchical(), bc.DawidSkene():
        _labels_alone(model, data.take_items(np.arange(data.n_items) < 100))
        start = time.process_time()
        found = _labels_alone(model, data)
        rows.append(row(f"{model.name} by approx", time.process_time() - start, found))
    show(f"{n_labels:,} simulated labels, fit alone", rows)


def _labels_alone(model: bc.Model, data: bc.Labels) -> pd.Series:
    """Sample and predict, without the checks and verdicts that the peer lacks too."""
    member = Member(model.name, model, Approx().sample(model, data, APPROX).posterior)
    predictor = Predictor.of((member,), data, Treatment(), APPROX.seed)
    best = predictor.probabilities(data).argmax(axis=1)
    return pd.Series(pd.Index(data.classes)[best], data.items)


def _crowdkit(file: Path) -> tuple[float, pd.Series | None]:
    if not (python := os.environ.get("BAYESCROWD_CROWDKIT")):
        return 0.0, None
    script = ROOT / "tests" / "baselines" / "crowdkit_reference.py"
    command = [python, "-W", "ignore", script, file, str(PEER_ITERATIONS)]
    peer = json.loads(subprocess.check_output(command))
    return peer["seconds"], pd.DataFrame(**peer["probability"]).idxmax(axis="columns")


def agreement(quick: bool) -> None:
    """The hierarchical model by approx and by NUTS, on the core sets."""
    rows = [_compare(name) for name in (["bird"] if quick else CORE)]
    mean = pd.DataFrame(rows).mean(numeric_only=True).to_dict()
    show("hierarchical: approx against NUTS", [*rows, {"set": "mean", **mean}])


def _compare(name: str) -> dict[str, Any]:
    data, fits, seconds = labels(name), [], {}
    for method in ("approx", "nuts"):
        start = time.perf_counter()
        fits.append(fit_alone(bc.Hierarchical(), data, replace(APPROX, method=method)))
        seconds[f"{method} seconds"] = time.perf_counter() - start
    ours, exact = (fit.annotators for fit in fits)
    widths = [table["accuracy_high"] - table["accuracy_low"] for table in (ours, exact)]
    return {
        "set": name,
        "same label %": 100 * float((fits[0].items["label"] == fits[1].items["label"]).mean()),
        "accuracy, mean gap": float((ours["accuracy"] - exact["accuracy"]).abs().mean()),
        "largest gap": float((ours["accuracy"] - exact["accuracy"]).abs().max()),
        "interval width ratio": float((widths[0] / widths[1]).mean()),
    } | seconds


def coverage(quick: bool) -> None:
    """How often 90% intervals hold annotators' true accuracy."""
    rows = []
    for design in DESIGNS[: 1 if quick else None]:
        crowds = [Crowd(*design, seed=seed) for seed in range(max(6, 200 // design[1]))]
        designs = [bc.read(next(crowd.blocks())[0]) for crowd in crowds]
        simulated = [
            (data, crowd.true_accuracy.to_numpy()[data.annotators.astype(int)])
            for crowd, data in zip(crowds, designs)
        ]
        for model in (bc.Hierarchical(), bc.DawidSkene(), bc.BetaBinomial())[
            : 2 + (design[2] == 2)
        ]:
            rows.append(
                {
                    "items × annotators × classes × labels an item": " × ".join(map(str, design)),
                    "model": model.name,
                    "from the model %": _covered(model, list(_from_model(model, designs))),
                    "from `simulate` %": _covered(model, simulated),
                }
            )
    show("approx: coverage of 90% intervals for annotator accuracy", rows)


def _from_model(model: bc.Model, designs: list[bc.Labels]) -> Iterator[tuple[bc.Labels, Any]]:
    """New annotators from the population that the model finds in each design, and their labels."""
    rng = np.random.default_rng(0)
    for design in designs:
        params = next(each_draw(fit_alone(model, design, replace(APPROX, draws=4)).posterior))
        params = {**params, **model.new_annotators(params, design.n_annotators, rng)}
        accuracy = np.einsum("c,jcc->j", params["prevalence"], params["confusion"])
        yield model.simulate(params, design, rng).labels, accuracy


def _covered(model: bc.Model, cases: list[tuple[bc.Labels, Any]]) -> float:
    inside = []
    for data, accuracy in cases:
        table = fit_alone(model, data, replace(APPROX, draws=100)).annotators
        inside += list((table["accuracy_low"] <= accuracy) & (accuracy <= table["accuracy_high"]))
    return round(100 * float(np.mean(inside)), 1)
