"""How `auto` treats simulated copies, colluders, independent annotators and hard items.

python -m benchmarks.dependence [--method nuts] [--runs 10]
"""

import argparse
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd

import bayescrowd as bc
from bayescrowd.decisions.scoring import metrics
from bayescrowd.models.draws import each_draw
from benchmarks.common import show

N_ITEMS = 1000
PANEL = (0.65, 0.75, 0.8, 0.85, 0.9)
Crowd = tuple[bc.Labels, np.ndarray]


def answer(truth: np.ndarray, accuracy: float, k: int, rng: np.random.Generator) -> np.ndarray:
    wrong = (truth + rng.integers(1, k, len(truth))) % k
    return np.where(rng.random(len(truth)) < accuracy, truth, wrong)


def as_labels(answers: np.ndarray, k: int) -> bc.Labels:
    """From `(annotator, item)`, with -1 for no answer."""
    annotator, item = np.nonzero(answers >= 0)
    columns = {"item": item, "annotator": annotator, "label": answers[annotator, item]}
    return bc.read(pd.DataFrame(columns).astype(str), classes=range(k))


def panel(k: int, copies: int, rng: np.random.Generator) -> Crowd:
    truth = rng.integers(k, size=N_ITEMS)
    answers = [answer(truth, accuracy, k, rng) for accuracy in PANEL]
    answers += [answer(answers[0], kept, k, rng) for kept in (1.0, 0.975, 0.95)[:copies]]
    return as_labels(np.stack(answers), k), truth


def sparse_crowd(k: int, rng: np.random.Generator) -> Crowd:
    truth = rng.choice(k, N_ITEMS, p=rng.dirichlet(np.full(k, 4.0)))
    answers = np.stack([answer(truth, a, k, rng) for a in rng.uniform(0.5, 0.9, 20)])
    answers[rng.random(answers.shape).argsort(axis=0) >= 5] = -1
    return as_labels(answers, k), truth


def hard_items(k: int, rng: np.random.Generator) -> Crowd:
    model, design = bc.ItemResponse(), as_labels(rng.integers(k, size=(8, N_ITEMS)), k)
    return model.simulate(next(each_draw(model.sample_prior(design, 1, rng))), design, rng)


def colluders(
    rng: np.random.Generator,
    k: int = 3,
    rings: tuple[int, ...] = (11,),
    *,
    n_items: int = 1500,
    n_annotators: int = 30,
    per_item: int = 5,
    loyalty: float = 1.0,
    accuracy: float | np.ndarray = 0.8,
) -> Crowd:
    """The first annotators form rings. Each gives its own made-up answer, `loyalty` of the time."""
    truth, *scripts = rng.integers(k, size=(1 + len(rings), n_items))
    rates = np.broadcast_to(accuracy, n_annotators - sum(rings))
    answers = [answer(s, loyalty, k, rng) for s, size in zip(scripts, rings) for _ in range(size)]
    table = np.stack(answers + [answer(truth, rate, k, rng) for rate in rates])
    table[rng.random(table.shape).argsort(axis=0) >= per_item] = -1
    return as_labels(table, k), truth


def outcomes(make: Callable[[np.random.Generator], Crowd], method: str, runs: int) -> pd.DataFrame:
    rows = []
    for seed in range(runs):
        data, truth = make(np.random.default_rng(seed))
        fit = bc.fit(data, method=method, seed=seed, progress=False)
        warned = any(notice.code == "dependent_annotators" for notice in fit.warnings)
        rows.append({"warned": warned, **metrics(fit.probabilities, truth)})
    return pd.DataFrame(rows)


def main(method: str, runs: int) -> None:
    rows = []
    for k in (2, 4):
        crowds: dict[str, Callable[[np.random.Generator], Crowd]] = {
            "five independent": lambda rng, k=k: panel(k, 0, rng),
            "the same, weakest copied three times": lambda rng, k=k: panel(k, 3, rng),
            "20 independent, five an item": lambda rng, k=k: sparse_crowd(k, rng),
            "30, five an item, of whom 11 collude": lambda rng, k=k: colluders(
                rng, k, n_items=N_ITEMS
            ),
            "item-response": lambda rng, k=k: hard_items(k, rng),
        }
        for name, make in crowds.items():
            found = outcomes(make, method, runs)
            rows.append(
                {
                    "crowd": name,
                    "classes": k,
                    "warned": f"{found['warned'].sum()} of {runs}",
                    "accuracy": 100 * found["accuracy"].mean(),
                    "mean ECE": found["ece"].mean(),
                    "worst ECE": found["ece"].max(),
                }
            )
    show(f"auto by {method}, on {N_ITEMS:,} simulated items", rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="nuts")
    parser.add_argument("--runs", type=int, default=10)
    warnings.simplefilter("ignore", bc.FitWarning)
    main(**vars(parser.parse_args()))
