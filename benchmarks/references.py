"""The Bayesian models against published values, and their steadiness over seeds.

python -m benchmarks.references
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

import bayescrowd as bc
from benchmarks.common import labels, score, show, truth

# Posterior means under Carpenter's model, by an independent implementation.
DENTISTS = {
    "prevalence": [0.196],
    "sensitivity": [0.405, 0.713, 0.599, 0.490, 0.914],
    "specificity": [0.989, 0.898, 0.986, 0.968, 0.695],
    # From 00000 to 11111 in binary order.
    "vote patterns": [
        *(0.001, 0.030, 0.037, 0.470, 0.125, 0.762, 0.791, 0.989),
        *(0.027, 0.397, 0.444, 0.950, 0.741, 0.986, 0.988, 1.000),
        *(0.077, 0.654, 0.693, 0.982, 0.889, 0.995, 0.996, 1.000),
        *(0.630, 0.976, 0.979, 0.999, 0.994, 1.000, 1.000, 1.000),
    ],
}
# Pullin, Gurrin and Vukcevic (R Journal, 2023).
ANESTHESIA = [0.375, 0.407, 0.143, 0.075]


def prevalence(fit: bc.Fit) -> list[float]:
    return [share["mean"] for share in fit.summary["prevalence"].values()]


def dentist_differences(fit: bc.Fit) -> dict[str, float]:
    """The largest difference from each reference."""
    pattern = fit.data.label.reshape(-1, 5) @ 2 ** np.arange(4, -1, -1)
    found = {
        "prevalence": prevalence(fit)[1:],
        **fit.annotators[["sensitivity", "specificity"]],
        "vote patterns": fit.probabilities[np.unique(pattern, return_index=True)[1], 1],
    }
    return {name: float(np.abs(np.subtract(found[name], DENTISTS[name])).max()) for name in found}


def published() -> Iterator[dict[str, Any]]:
    fit = bc.fit(bc.example("dentists"), "beta-binomial", progress=False)
    for name, gap in dentist_differences(fit).items():
        yield {"fit": "dentists, beta-binomial", "of": name, "gap": gap} | fit.summary[
            "diagnostics"
        ]
    fit = bc.fit(labels("anesthesia"), "dawid-skene", progress=False)
    gap = float(np.abs(np.subtract(prevalence(fit), ANESTHESIA)).max())
    row = {"fit": "anesthesia, dawid-skene", "of": "prevalence", "gap": gap}
    yield row | fit.summary["diagnostics"]


def over_seeds(name: str, model: str, n_seeds: int) -> dict[str, Any]:
    fits = [bc.fit(labels(name), model, seed=seed, progress=False) for seed in range(n_seeds)]
    found = [fit.summary["diagnostics"] for fit in fits]
    return {
        "set": name,
        "model": model,
        "seeds": n_seeds,
        "least accuracy": 100 * min(score(fit.items, truth(name))["accuracy"] for fit in fits),
        "max_r_hat": max(each["max_r_hat"] for each in found),
        "min_ess_bulk": min(each["min_ess_bulk"] for each in found),
        "divergences": sum(each["divergences"] for each in found),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", bc.FitWarning)
    show("Largest gap from the reference", published())
    runs = [("web", "hierarchical", 1), ("web", "minimax", 1)]
    runs += [("bird", "beta-binomial", 10), ("bird", "hierarchical", 10)]
    show("By NUTS, with the default settings", (over_seeds(*run) for run in runs))
