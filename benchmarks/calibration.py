"""Whether `auto`'s probabilities and intervals hold, on 23 public label sets.

    python -m benchmarks.calibration [shipped] [held-out] [gold] [audit] [trust] [--method nuts]

Each set is fitted once, and the fit is kept in build/calibration. Delete that after changing a
model. The first stage does not see gold, so only the second is run again for other gold or other
constants. `gold` checks that shortcut, by fitting in full.
"""

import argparse
import itertools
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

import bayescrowd as bc
from bayescrowd.calibration.consensus import CONSTANTS, Constants
from bayescrowd.calibration.fitting import calibrate
from bayescrowd.data import NO_GOLD, class_codes
from bayescrowd.data.votes import smoothed_votes
from bayescrowd.decisions.wrong_labels import count_wrong
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.outcomes.classes import copies_among
from bayescrowd.result.tables import summarise
from benchmarks.common import CORE, ROOT, labels, score, show, truth

FAMILIES = {
    "Core": CORE,
    "Crowds": ("trec", "relevance", "adult", "leaves16", "aircrowd6", "income94", "hitspam"),
    "Judges": ("llmbar", "code_feedback", "llmjudge", "civilcomments", "mtbench", "cebab_stars"),
}
SETS = tuple(itertools.chain(*FAMILIES.values()))
KEPT = ROOT / "build" / "calibration"
GRID = [
    Constants(*values)
    for values in itertools.product((0.1, 0.115, 0.13), (2.0, 4.0, 8.0), (0.15, 0.25, 0.35))
]
GOLD_SEEDS, AUDIT_SEEDS = range(3), range(100, 106)
#: Intervals are scored on sets where this share of items has a truth, for annotators with this many
#: labels. The interval score is the width plus `PENALTY` times the miss.
LEAST_TRUTH, LEAST_LABELS, PENALTY = 0.9, 30, 20

Figures = dict[str, float]


class Case:
    """One set: its fit without gold, and its truth, which is used only to score and as gold."""

    def __init__(self, name: str, method: str) -> None:
        path = KEPT / f"{name}-{method}.nc"
        if not path.exists():
            bc.fit(labels(name), method=method, progress=False).save(path)
        self.name, self.fit, self.known = name, bc.load(path), truth(name)
        data = self.fit.data
        self.truth = np.full(data.n_items, NO_GOLD, np.int32)
        self.truth[data.items.get_indexer(self.known.index)] = class_codes(self.known, data.classes)
        self.is_full = len(self.known) >= LEAST_TRUTH * data.n_items

    def random_gold(self, seed: int) -> pd.Series:
        return self.known.sample(min(100, len(self.known) // 3), random_state=seed)

    def again(
        self, constants: Constants, gold: Sequence[str] = (), inclusion: Any = None
    ) -> bc.Fit:
        """The fit with another second stage, as far as `figures` reads it."""
        fit, summary = self.fit, self.fit.item_summary
        at, codes = fit.data.items.get_indexer(gold), np.full_like(self.truth, NO_GOLD)
        codes[at], chances = self.truth[at], np.full(len(codes), np.nan)
        chances[at] = np.nan if inclusion is None else inclusion
        data = replace(fit.data, gold=codes, inclusion=None if inclusion is None else chances)
        calibration, items, _ = calibrate(
            fit.predictor,
            data,
            summary.assign(probability=summary["uncalibrated"]),
            identified=fit.identified,
            copies=copies_among(fit.dependence, data),
            constants=constants,
        )
        return replace(fit, data=data, calibration=calibration, item_summary=items)

    def item_figures(self, probability: np.ndarray, hidden: Iterable[str] = ()) -> Figures:
        data = self.fit.data
        table = pd.DataFrame(probability, data.items, [f"p_{name}" for name in data.classes])
        found = score(table, self.known.drop(list(hidden)))
        return {
            "accuracy": 100 * found["accuracy"],
            "log loss": found["log_loss"],
            "ECE": found["ece"],
        }

    def figures(self, fit: bc.Fit, hidden: Iterable[str] = (), *, wrong: bool = True) -> Figures:
        """Items are scored without those `hidden`, and intervals on the whole truth."""
        found, data = self.item_figures(fit.probabilities, hidden), fit.data
        if self.is_full:
            assert fit.calibration is not None
            draws, known = fit.calibration.draws, self.truth[data.item] != NO_GOLD
            shares = np.bincount(self.truth[self.truth != NO_GOLD], minlength=data.n_classes)
            mean = fit.probabilities.mean(axis=0)
            found |= _held("prevalence", draws["prevalence"], mean, shares / shares.sum())
            n = np.bincount(data.annotator, known)
            right = np.bincount(data.annotator, data.label == self.truth[data.item])
            if (busy := n >= LEAST_LABELS).any():
                accuracy = draws["accuracy"].isel(annotator=busy)
                mean = accuracy.mean(SAMPLE_DIMS).to_numpy()
                found |= _held("annotator", accuracy, mean, right[busy] / n[busy])
        if wrong:
            choice = np.where(self.truth == NO_GOLD, -1, fit.probabilities.argmax(axis=1))
            _, low, high = count_wrong(fit, choice)
            found["wrong count held"] = float(low <= (choice != self.truth).sum() <= high)
        return found


def _held(name: str, draws: xr.DataArray, mean: np.ndarray, actual: np.ndarray) -> Figures:
    _, low, high = summarise(draws, 0.9, mean).values()
    miss = np.maximum(np.maximum(low - actual, actual - high), 0)
    return {
        f"{name} coverage": (miss == 0).mean(),
        f"{name} score": (high - low + PENALTY * miss).mean(),
    }


def _table(cases: Sequence[Case], rows: Callable[[Case], Iterable[Figures]]) -> pd.DataFrame:
    """For each set, the mean of its rows."""
    means = [pd.DataFrame(rows(case)).mean().to_dict() for case in cases]
    return pd.DataFrame(means, [case.name for case in cases])


def _report(title: str, table: pd.DataFrame) -> None:
    means = {f"**{name}**": table.reindex(sets).mean() for name, sets in FAMILIES.items()}
    table = pd.concat([table, pd.DataFrame(means | {"**All**": table.mean()}).T])
    show(title, table.astype(object).fillna("").reset_index(names="set").to_dict("records"))


def _both_ways(cases: Sequence[Case], title: str, constants: dict[str, Constants]) -> None:
    def without(case: Case) -> Iterable[Figures]:
        found = case.figures(case.again(constants[case.name]))
        votes = case.item_figures(smoothed_votes(case.fit.data)[0])
        yield found | {
            "against voting": found["accuracy"] - votes["accuracy"],
            "votes' log loss": votes["log loss"],
        }

    def with_gold(case: Case) -> Iterable[Figures]:
        for seed in GOLD_SEEDS:
            gold = case.random_gold(seed).index
            yield case.figures(case.again(constants[case.name], gold), gold)

    _report(f"{title}, without gold", _table(cases, without))
    _report(f"{title}, with gold", _table(cases, with_gold))


def shipped(cases: Sequence[Case]) -> None:
    _both_ways(cases, "As shipped", dict.fromkeys(SETS, CONSTANTS))


def _loss(table: pd.DataFrame) -> float:
    """Log loss on all sets and on the core, and a little of the interval scores."""
    scores = table[["prevalence score", "annotator score"]].mean().sum()
    return table["log loss"].mean() + table["log loss"].reindex(CORE).mean() + scores / 4


def held_out(cases: Sequence[Case]) -> None:
    @cache
    def table(constants: Constants) -> pd.DataFrame:
        return _table(cases, lambda case: [case.figures(case.again(constants), wrong=False)])

    def learn(without: list[str]) -> Constants:
        return min(GRID, key=lambda constants: _loss(table(constants).drop(without)))

    chosen = {case.name: learn([case.name]) for case in cases}
    rows = chosen | {"**With every set**": learn([])}
    show("Constants", ({"without": name, **each._asdict()} for name, each in rows.items()))
    _both_ways(cases, "Constants learned without the set", chosen)


def gold(cases: Sequence[Case]) -> None:
    def in_full(case: Case) -> Iterable[Figures]:
        given, method = case.random_gold(0), case.fit.settings.method
        fit = bc.fit(labels(case.name), gold=given, method=method, progress=False)
        shortcut = case.again(CONSTANTS, given.index).probabilities
        yield case.figures(fit, given.index) | {
            "gap from shortcut": np.abs(fit.probabilities - shortcut).max(),
            "gold_disagrees": float("gold_disagrees" in dict(fit.warnings)),
        }

    _report("Fitted in full with one draw of gold", _table(cases, in_full))


def audit(cases: Sequence[Case]) -> None:
    def differences(case: Case) -> Iterable[Figures]:
        # The audit can pick only among items that have a truth, as random gold does.
        others = np.where(case.truth == NO_GOLD, 0, NO_GOLD).astype(np.int32)
        pool = replace(case.fit, data=replace(case.fit.data, gold=others))
        for seed in AUDIT_SEEDS:
            random = case.random_gold(seed).index
            picked = bc.audit(pool, len(random), seed=seed)
            fits = (
                case.again(CONSTANTS, random),
                case.again(CONSTANTS, picked["item"], picked["inclusion"]),
            )
            hidden = random.union(picked["item"])
            usual, audited = (case.figures(fit, hidden, wrong=False) for fit in fits)
            yield {name: audited[name] - usual[name] for name in usual}

    table = _table(cases, differences)
    _report("The audit's gold less random gold, on the items that neither took", table)
    show("Standard errors over sets", [table.sem().to_dict()])


def trust(cases: Sequence[Case]) -> None:
    rows = pd.DataFrame(
        {
            "set": case.name,
            "trust": case.fit.summary["trust"]["level"],
            "ECE": case.item_figures(case.fit.probabilities)["ECE"],
            "warnings": " ".join(dict(case.fit.warnings)),
        }
        for case in cases
    )
    show("Trust without gold", rows.to_dict("records"))
    show("ECE", rows.groupby("trust")["ECE"].agg(["size", "mean"]).reset_index().to_dict("records"))


if __name__ == "__main__":
    sections = {f.__name__.replace("_", "-"): f for f in (shipped, held_out, gold, audit, trust)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(sections))
    parser.add_argument("--method", default="approx", choices=["approx", "nuts"])
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    options = parser.parse_args()
    warnings.simplefilter("ignore", bc.FitWarning)
    every = [Case(name, options.method) for name in options.sets]
    for section in options.sections or sections:
        sections[section](every)
