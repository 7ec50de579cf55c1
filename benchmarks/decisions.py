"""How good are the decisions? Verdicts, the queue, the count of wrong labels, and new items.

Run `python -m benchmarks.decisions`, or name some of: verdicts, replay, wrong, new-items.
Fits use `--method approx`, so that hundreds of them take minutes.
"""

import sys
import warnings

import numpy as np
import pandas as pd

import bayescrowd as bc
from benchmarks import common

SPAMMERS, HONEST, EACH, PER_ITEM = 10, 30, 100, 5


def quick_fit(labels: bc.Labels, model: str = "auto", **options: object) -> bc.Fit:
    with warnings.catch_warnings(action="ignore", category=bc.FitWarning):
        return bc.fit(labels, model, "approx", draws=100, progress=False, **options)


def simulate(n_classes: int, seed: int) -> tuple[bc.Labels, pd.Series, np.ndarray]:
    """800 items with five labels each, their truth, and the honest annotators' accuracies.

    Annotators 0 to 4 answer at random, and 5 to 9 give one answer 95% of the time.
    """
    rng = np.random.default_rng([n_classes, seed])
    accuracy = rng.uniform(0.65, 0.95, HONEST)
    annotator = np.concatenate([rng.permutation(SPAMMERS + HONEST) for _ in range(EACH)])
    item = np.arange(len(annotator)) // PER_ITEM
    truth = rng.integers(n_classes, size=item[-1] + 1)
    slips = rng.random(len(item)) > accuracy[annotator - SPAMMERS]
    label = (truth[item] + slips * rng.integers(1, n_classes, len(item))) % n_classes
    stuck = (annotator >= SPAMMERS // 2) & (rng.random(len(item)) < 0.95)
    spam = np.where(stuck, annotator % n_classes, rng.integers(n_classes, size=len(item)))
    label = np.where(annotator < SPAMMERS, spam, label)
    frame = pd.DataFrame({"item": item, "annotator": annotator, "label": label})
    return bc.read(frame), pd.Series(truth), accuracy


def verdicts(runs: int = 15) -> None:
    rows = []
    for n_classes in (2, 4):
        spammers, good = [], []
        for seed in range(runs):
            labels, _, accuracy = simulate(n_classes, seed)
            dropped = (quick_fit(labels).annotators["verdict"] == "drop").to_numpy()
            spammers.append(dropped[:SPAMMERS].sum())
            good.append(dropped[SPAMMERS:][accuracy > 0.75].sum())
        rows.append(
            {
                "classes": n_classes,
                "runs": runs,
                "spammers dropped, mean of 10": float(np.mean(spammers)),
                "runs with 9 or 10": int((np.array(spammers) >= 9).sum()),
                "dropped above 75% accuracy, all runs": int(np.sum(good)),
            }
        )
    common.show("Verdicts on a simulated crowd of 40, with 100 labels each", rows)


def replay(runs: int = 3, rounds: int = 4, spend: float = 1.2) -> None:
    """From 2 random labels an item, buy 1.2 more from the set's other labels: 20% under 4."""
    rows = []
    for name in ("rte", "dogs", "sp"):
        labels, truth = common.labels(name), common.truth(name)
        found = [_replay(labels, truth, seed, rounds, spend) for seed in range(runs)]
        rows.append({"set": name, **pd.DataFrame(found).mean()})
    rows.append({"set": "mean", **pd.DataFrame(rows).mean(numeric_only=True)})
    common.show(f"Accuracy % in a replay, mean of {runs} runs", rows)


def _replay(
    labels: bc.Labels, truth: pd.Series, seed: int, rounds: int, spend: float
) -> dict[str, float]:
    def accuracy(fit: bc.Fit) -> float:
        return 100 * common.score(fit.items, truth)["accuracy"]

    frame = labels.to_frame()
    pairs = pd.MultiIndex.from_frame(frame[["item", "annotator"]])
    turn = frame.sample(frac=1, random_state=seed).groupby("item").cumcount().sort_index()
    have = (turn < 2).to_numpy().copy()
    fit = quick_fit(labels.take_rows(have))
    found = {
        "2 random": accuracy(fit),
        "4 random": accuracy(quick_fit(labels.take_rows((turn < 4).to_numpy()))),
    }
    for _ in range(rounds):
        budget = int(spend * labels.n_items / rounds)
        queue = bc.next_labels(fit, budget, available=frame[["item", "annotator"]])
        have |= pairs.isin(pd.MultiIndex.from_frame(queue.pairs[["item", "annotator"]]))
        fit = quick_fit(labels.take_rows(have))
        found[f"queue, {have.sum() / labels.n_items:.1f}"] = accuracy(fit)
    return found


def wrong(runs: int = 20) -> None:
    rows = []
    for model in ("hierarchical", "auto"):
        scores = []
        for n_classes in (2, 4):
            for seed in range(runs):
                labels, truth, _ = simulate(n_classes, seed)
                scores.append(bc.score(quick_fit(labels, model), truth))
        table = pd.DataFrame(scores)
        rows.append(
            {
                "model": model,
                "runs": len(table),
                "covered %": 100 * float(np.mean([_covers(score) for score in scores])),
                **table[["wrong", "expected_wrong_low", "expected_wrong_high"]].mean(),
            }
        )
    common.show("90% interval for the number of wrong labels, in simulations", rows)

    rows = []
    for name in common.CORE:
        labels, truth = common.labels(name), common.truth(name)
        row = {"set": name}
        for model in ("hierarchical", "auto"):
            score = bc.score(quick_fit(labels, model), truth)
            row[f"{model}: wrong"] = score["wrong"]
            row[f"{model}: expected"] = (
                f"{score['expected_wrong']:.0f} ({score['expected_wrong_low']} to "
                f"{score['expected_wrong_high']}){'' if _covers(score) else ', missed'}"
            )
        rows.append(row)
    common.show("The same interval on the core sets, over the items that have truth", rows)


def _covers(score: dict[str, float]) -> bool:
    return score["expected_wrong_low"] <= score["wrong"] <= score["expected_wrong_high"]


def new_items(runs: int = 3) -> None:
    labels, rows = common.labels("web"), []
    full = quick_fit(labels).items["label"]
    for seed in range(runs):
        held = np.random.default_rng(seed).permutation(labels.n_items) < labels.n_items // 5
        earlier = quick_fit(bc.read(labels.take_items(~held).to_frame()))
        batch = bc.read(labels.take_items(held).to_frame())
        new = bc.predict(earlier, batch)["label"]
        rows.append(
            {
                "split": seed,
                "new items": len(new),
                "new annotators": int((~batch.annotators.isin(earlier.data.annotators)).sum()),
                "same label as a full refit %": 100 * float((new == full[new.index]).mean()),
            }
        )
    common.show("A held-back fifth of web, scored from a saved fit", rows)


PARTS = {"verdicts": verdicts, "replay": replay, "wrong": wrong, "new-items": new_items}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
