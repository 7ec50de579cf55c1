"""Accuracy and calibration on the public label sets, beside the peers.

    python -m benchmarks.accuracy [auto] [constants] [gold] [models] [cost]

Fits are kept in build/accuracy, so that sections share them. Delete it after changing a model.
"""

import argparse
import time
import warnings
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import bayescrowd as bc
from bayescrowd.calibration.correction import smoothed_votes
from bayescrowd.calibration.fitting import Constants
from bayescrowd.calibration.shared_error import SharedError
from bayescrowd.data import class_codes
from bayescrowd.inference.approx import Approx
from bayescrowd.result.catalogue import ESTIMATORS
from benchmarks.common import CORE, DATA, ROOT, labels, score, show, truth

OTHERS = ("trec", "relevance", "adult", "llmbar")
KEPT = ROOT / "build" / "accuracy"
METRICS = ("accuracy", "log_loss", "ece")
#: For the table of every model. Item probabilities settle long before intervals do.
SHORT_CHAIN = {"chains": 1, "tune": 150, "draws": 100}


class Scored(NamedTuple):
    """What calibration needs of a fit, on the items with truth."""

    probability: np.ndarray
    shares: np.ndarray
    n_labels: np.ndarray
    shared_error: SharedError
    truth: pd.Series
    classes: tuple[str, ...]

    def items(self, constants: Constants | None) -> pd.DataFrame:
        p = self.probability
        if constants is not None:
            p = constants.correction(self.shared_error).of_votes(p, self.shares, self.n_labels)
        return pd.DataFrame(p, self.truth.index, [f"p_{name}" for name in self.classes])


def kept_fit(name: str, key: str, **options: Any) -> bc.Fit:
    path = KEPT / f"{name}-{key}.nc"
    if not path.exists():
        bc.fit(labels(name), progress=False, **options).save(path)
    return bc.load(path)


@cache
def auto_fit(name: str) -> tuple[Scored, dict[str, Any]]:
    fit, known = kept_fit(name, "auto"), truth(name)
    at = fit.data.items.get_indexer(known.index)
    shares, n_labels = smoothed_votes(fit.predictor.weighed(fit.data))
    raw = fit.idata["item_summary"]["uncalibrated"].to_numpy()
    found = SharedError(**fit.summary["calibration"]["shared_error"])
    return Scored(raw[at], shares[at], n_labels[at], found, known, fit.data.classes), fit.summary


def learn(names: Iterable[str]) -> Constants:
    """The constants with the least mean log loss on these sets."""
    sets = [auto_fit(name)[0] for name in names]
    codes = [class_codes(one.truth, one.classes) for one in sets]

    def loss(logs: np.ndarray) -> float:
        tables = (one.items(Constants(*np.exp(logs))).to_numpy() for one in sets)
        return np.mean([-np.log(p[np.arange(len(p)), y]).mean() for p, y in zip(tables, codes)])

    bounds = np.log([(1, 1000), (0.001, MOST_VOTE_WEIGHT)])
    return Constants(*np.exp(minimize(loss, np.log([50, 0.05]), bounds=bounds).x).tolist())


#: More would make independent annotators underconfident by over 0.05. See benchmarks.dependence.
MOST_VOTE_WEIGHT = 0.12


def with_core_mean(rows: Mapping[str, Mapping[str, Any]]) -> list[dict[str, Any]]:
    table = pd.DataFrame(rows).T.infer_objects()
    mean = table.loc[list(CORE)].select_dtypes("number").mean(skipna=False).dropna()
    listed = [{"set": name, **row} for name, row in rows.items()]
    return [*listed[: len(CORE)], {"set": "**Core mean**", **mean}, *listed[len(CORE) :]]


def _scores(items: pd.DataFrame, known: pd.Series) -> dict[str, float]:
    found = score(items, known)
    return {name: found[name] * (100 if name == "accuracy" else 1) for name in METRICS}


def auto() -> None:
    peers, rows = pd.read_csv(DATA / "peers.csv").set_index(["set", "method"]), {}
    for name in (*CORE, *OTHERS):
        (one, summary), peer = auto_fit(name), peers.loc[name]
        constants = learn(other for other in CORE if other != name)
        rows[name] = _scores(one.items(constants), one.truth) | {
            "uncalibrated log_loss": _scores(one.items(None), one.truth)["log_loss"],
            "best peer accuracy": 100 * peer["accuracy"].max(),
            "peer": peer["accuracy"].idxmax(),
            "best peer log_loss": peer["log_loss"].min(),
            "max R-hat": summary["diagnostics"]["max_r_hat"],
            "warnings": " ".join(warning["code"] for warning in summary["warnings"]),
        }
    show("auto, with constants learned without the set", with_core_mean(rows))


def constants() -> None:
    found = {"learned": learn(CORE), "shipped": Constants()}
    show("Constants", ({"constants": name, **each._asdict()} for name, each in found.items()))
    scored = {name: auto_fit(name)[0] for name in (*CORE, *OTHERS)}
    rows = {name: _scores(one.items(Constants()), one.truth) for name, one in scored.items()}
    show("auto, as shipped", with_core_mean(rows))


def gold() -> None:
    rows = {}
    for name in CORE:
        known = truth(name)
        given = known.sample(min(100, len(known) // 3), random_state=0)
        fit = kept_fit(name, "gold", gold=given)
        rows[name] = {"gold items": len(given)} | _scores(fit.items, known.drop(given.index))
    show("auto with gold, scored on the rest", with_core_mean(rows))


def models() -> None:
    scores = {
        name: {model: found for model in ESTIMATORS if (found := _model_scores(name, model))}
        for name in (*CORE, *OTHERS)
    }
    for metric in METRICS:
        rows = {
            name: {model: found[metric] for model, found in by_model.items()}
            for name, by_model in scores.items()
        }
        show(f"Every model: {metric}", with_core_mean(rows))


def _model_scores(name: str, model: str) -> dict[str, float] | None:
    estimator, known, path = ESTIMATORS[model](), truth(name), KEPT / f"{name}-{model}.csv"
    if estimator.numeric:
        return None
    given = known.sample(min(100, len(known) // 3), random_state=0)
    given = given if estimator.needs_gold else None
    if not path.exists():
        try:
            estimator.validate(labels(name, gold=given))
        except bc.DataError:
            return None
        options = {"method": "approx"} if Approx().serves(estimator) else SHORT_CHAIN
        KEPT.mkdir(parents=True, exist_ok=True)
        bc.fit(labels(name), model, gold=given, progress=False, **options).items.to_csv(path)
    items = pd.read_csv(path, dtype={"item": str}, keep_default_na=False).set_index("item")
    return _scores(items, known if given is None else known.drop(given.index))


def cost() -> None:
    rows = []
    bc.fit(labels("bird"), "hierarchical", progress=False, **SHORT_CHAIN)
    for name in ("rte", "dogs", "web"):
        seconds = {}
        for model in ("hierarchical", "auto"):
            started = time.perf_counter()
            bc.fit(labels(name), model, progress=False)
            seconds[model] = time.perf_counter() - started
        rows.append({"set": name, **seconds, "ratio": seconds["auto"] / seconds["hierarchical"]})
    show("Seconds to fit", rows)


if __name__ == "__main__":
    sections = {run.__name__: run for run in (auto, constants, gold, models, cost)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", choices=list(sections))
    warnings.simplefilter("ignore", bc.FitWarning)
    for section in parser.parse_args().sections or sections:
        sections[section]()
