"""Simulation-based calibration: do the intervals cover as often as they say?

    python -m benchmarks.sbc [SIMULATIONS]

Each simulation draws parameters from the model's prior, simulates labels and samples with NUTS.
If the posterior is right, a true value's rank among the draws is uniform (Talts et al., 2018).
No simulation is left out, however its chain behaved.
"""

import sys
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import chisquare

import bayescrowd as bc
from bayescrowd.inference.nuts.chains import sample
from bayescrowd.inference.settings import Settings
from bayescrowd.models.draws import each_draw
from bayescrowd.posterior.predictor import Member, Predictor, Treatment
from benchmarks.common import show

N_ITEMS, PER_ITEM, SCORING_DRAWS = 100, 5, 50
# Ranks are taken among a few draws far apart, because neighbouring draws are alike.
RANKS, RANK_BINS = 20, 10

POPULATION = [
    f"{rate}_{part}" for rate in ("sensitivity", "specificity") for part in ("mean", "scale")
]
HIERARCHY = ["prevalence", "skill", "scale", "population", "confusion", "accuracy"]


class Case(NamedTuple):
    model: bc.Model
    n_classes: int
    n_annotators: int
    n_draws: int
    names: list[str]
    simulations: int


CASES = [
    # Its prior allows all but perfect annotators, among whom a chain moves slowly.
    Case(
        bc.BetaBinomial(),
        *(2, 8, 1000),
        ["positive_rate", *POPULATION, "sensitivity", "specificity", "accuracy"],
        1500,
    ),
    Case(bc.Hierarchical(), 3, 8, 400, HIERARCHY, 400),
    # With so many annotators, chains take the short warm-up.
    Case(bc.Hierarchical(), 3, 20, 400, HIERARCHY, 400),
]


def design(n_classes: int, n_annotators: int, rng: np.random.Generator) -> bc.Labels:
    """Who labels what. The labels are placeholders."""
    who = rng.random((N_ITEMS, n_annotators)).argsort(axis=1)[:, :PER_ITEM].ravel()
    item = np.arange(N_ITEMS).repeat(PER_ITEM)
    return bc.read(pd.DataFrame({"item": item, "annotator": who, "label": item % n_classes}))


def calibrate(case: Case) -> None:
    model, n_classes, n_annotators, n_draws, names, simulations = case
    # Ties have a stream of their own, so that a change of sampler leaves the simulations alone.
    rng, ties = np.random.default_rng(0), np.random.default_rng(1)
    layout = design(n_classes, n_annotators, rng)
    quantiles, ranks = defaultdict(list), defaultdict(list)
    confidence, right, diverged = [], [], 0
    for seed, truth in enumerate(each_draw(model.sample_prior(layout, simulations, rng))):
        labels, classes = model.simulate(truth, layout, rng)
        found = sample(model, labels, Settings("nuts", seed, n_draws, chains=1, progress=False))
        for name in names:
            draws = found.posterior[name].to_numpy().reshape(n_draws, -1)
            true = truth[name].ravel()
            quantiles[name].append(rank(draws, true, ties) / n_draws)
            # One element, since the elements of a variable are not independent.
            ranks[name].append(rank(draws[:: n_draws // RANKS][1:], true, ties)[0])
        predictor = Predictor.of((Member("", model, found.posterior),), labels, Treatment(), seed)
        probabilities = predictor.probabilities(labels, draws=SCORING_DRAWS)
        confidence.append(probabilities.max(axis=1))
        right.append(probabilities.argmax(axis=1) == classes)
        diverged += bool(found.groups["sample_stats"]["diverging"].any())

    rows = [row(name, np.array(quantiles[name]), np.array(ranks[name])) for name in names]
    show(f"{model.name}, {n_annotators} annotators, {simulations:,} simulations", rows)
    print(
        f"\nItems: mean confidence {np.mean(confidence):.1%}, right {np.mean(right):.1%}. "
        f"Runs with a divergence: {diverged}."
    )


def rank(draws: np.ndarray, true: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How many draws lie below the true value. Ties, at a rate of 0 or 1, fall at random."""
    return rng.integers((draws < true).sum(axis=0), (draws <= true).sum(axis=0) + 1)


def row(name: str, quantiles: np.ndarray, ranks: np.ndarray) -> dict[str, Any]:
    covered = (np.abs(quantiles - 0.5) <= 0.45).mean(axis=1)
    counts = np.bincount(ranks * RANK_BINS // RANKS, minlength=RANK_BINS)
    return {
        "variable": name,
        "90% interval covers": f"{covered.mean():.1%}",
        "standard error": f"{covered.std() / len(covered) ** 0.5:.1%}",
        "50% interval covers": f"{(np.abs(quantiles - 0.5) <= 0.25).mean():.1%}",
        "uniform ranks, p": f"{chisquare(counts).pvalue:.3f}",
    }


if __name__ == "__main__":
    for case in CASES:
        calibrate(case._replace(simulations=int(sys.argv[1])) if sys.argv[1:] else case)
