"""`scalar` against the plain mean, on public ratings and on simulated ones that could mislead it.

python -m benchmarks.ratings [public held-out simulated] [--runs 2] [--draws 500] [--chains 4]
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
import pandas as pd

import bayescrowd as bc
from bayescrowd.inference.nuts.sampler import Nuts
from bayescrowd.inference.settings import Settings
from bayescrowd.models import rating_link
from bayescrowd.result.tables import plain_item_table
from benchmarks.common import fit_alone, labels, show, truth

#: The last four have ordered classes, which are read as ratings here.
PUBLIC = ("emotion", "movie_reviews", "hanna", "web", "adult", "cebab_stars", "llmjudge")
#: Larger sets are cut to half this many ratings, by leaving out items, first those with no truth.
MOST_RATINGS = 25_000
N_ITEMS = 300
Rng = np.random.Generator


class Rated(NamedTuple):
    """Ratings with the columns item, annotator and label, and the true values by item."""

    frame: pd.DataFrame
    truth: pd.Series

    def read(self, gold: bool) -> bc.Labels:
        """With gold, 100 random items are known, or a third of the truth if that is fewer."""
        known = self.truth.sample(min(100, len(self.truth) // 3), random_state=0)
        return bc.read(self.frame, numeric=True, gold=known.to_dict() if gold else None)


def public(name: str) -> Rated:
    frame, known = labels(name, numeric=True).to_frame(), truth(name).astype(float)
    known = known[known.index.isin(frame["item"])]
    if len(frame) > MOST_RATINGS:
        counts = frame["item"].value_counts().sort_index().sample(frac=1, random_state=0)
        counts = counts.iloc[np.argsort(~counts.index.isin(known.index), kind="stable")]
        frame = frame[frame["item"].isin(counts.index[counts.cumsum() <= MOST_RATINGS / 2])]
    return Rated(frame, known[known.index.isin(frame["item"])])


def as_rated(table: np.ndarray, value: np.ndarray, rng: Rng, per_item: int | None = None) -> Rated:
    """From `(item, annotator)`, keeping `per_item` ratings of each item."""
    rank = rng.random(table.shape).argsort(axis=1)
    item, annotator = np.nonzero(rank < (per_item or table.shape[1]))
    columns = {"item": item, "annotator": annotator, "label": table[item, annotator].round(3)}
    return Rated(pd.DataFrame(columns), pd.Series(value.round(3)).rename(index=str))


def linear(
    rng: Rng,
    noise: Any,
    *,
    gain: Any = 1.0,
    bias_sd: float = 0.2,
    per_item: int | None = None,
    n_items: int = N_ITEMS,
    family: int = 0,
    shared: float = 0.0,
) -> Rated:
    """Normal raters, of whom the first `family` share an error with standard deviation `shared`."""
    value, n = rng.normal(size=n_items), len(noise)
    seen = value[:, None] + rng.normal(0, shared, (n_items, 1)) * (np.arange(n) < family)
    table = rng.normal(rng.normal(0, bias_sd, n) + gain * seen, noise)
    return as_rated(table, value, rng, per_item)


def stars(rng: Rng) -> Rated:
    value = 5 - 4 * rng.beta(0.7, 1.6, N_ITEMS)
    table = rng.normal(value[:, None] + rng.normal(0, 0.3, 20), rng.uniform(0.5, 1.1, 20))
    return as_rated(table.round().clip(1, 5), value, rng, 4)


def zeros(rng: Rng) -> Rated:
    """Most items have none of the quality, and quiet raters often miss it where it is there."""
    value = rng.gamma(2, 18, N_ITEMS).clip(0, 100) * (rng.random(N_ITEMS) < 0.45)
    seen = value[:, None] * rng.lognormal(0, 0.5, (N_ITEMS, 20))
    seen += rng.exponential(20, seen.shape) * (rng.random(seen.shape) < 0.1)
    table = seen * (rng.random(seen.shape) < rng.uniform(0.3, 1, 20))
    return as_rated(5 * (table.clip(0, 100) / 5).round(), value, rng, 8)


def skewed(rng: Rng) -> Rated:
    value = rng.lognormal(0, 1, N_ITEMS)
    table = value[:, None] * rng.lognormal(rng.normal(0, 0.1, 15), 0.35, (N_ITEMS, 15))
    return as_rated(table, value, rng, 5)


def extremes(rng: Rng) -> Rated:
    """A few items are far out, and their ratings are that much noisier."""
    value = rng.normal(size=N_ITEMS) * np.where(rng.random(N_ITEMS) < 0.04, 12, 1)
    table = rng.normal(value[:, None], np.hypot(0.4, 0.2 * value[:, None]), (N_ITEMS, 10))
    return as_rated(table, value, rng, 4)


def hard_items(rng: Rng) -> Rated:
    value = rng.normal(size=N_ITEMS)
    table = rng.normal(value[:, None], rng.lognormal(-0.7, 0.7, (N_ITEMS, 1)), (N_ITEMS, 12))
    return as_rated(table, value, rng, 5)


SIMULATED: dict[str, Callable[[Rng], Rated]] = {
    "alike": lambda rng: linear(rng, [0.7] * 8, bias_sd=0),
    "30 items": lambda rng: linear(rng, rng.uniform(0.4, 0.6, 10), n_items=30),
    "two raters": lambda rng: linear(rng, [0.5, 0.6]),
    "five ratings a rater": lambda rng: linear(rng, [0.7] * 180, per_item=3),
    "one rating an item": lambda rng: linear(rng, [0.5] * 6, per_item=1),
    "five stars": stars,
    "mostly zero": zeros,
    "skewed": skewed,
    "true extremes": extremes,
    "hard items": hard_items,
    "all compress": lambda rng: linear(rng, [0.5] * 20, gain=0.6, bias_sd=0.1, per_item=3),
    "the quiet compress": lambda rng: linear(
        rng, [0.12] * 3 + [0.7] * 4, gain=np.repeat([0.35, 1], [3, 4])
    ),
    "two of three share errors": lambda rng: linear(rng, [0.3, 0.3, 0.7], family=2, shared=0.6),
    "three of eight share errors": lambda rng: linear(
        rng, [0.2] * 3 + [0.7] * 5, family=3, shared=0.65
    ),
    "six of ten share errors": lambda rng: linear(rng, [0.3] * 6 + [0.7] * 4, family=6, shared=0.6),
    "all share errors": lambda rng: linear(rng, rng.uniform(0.2, 0.6, 6), family=6, shared=0.6),
    "biased": lambda rng: linear(rng, [0.4] * 20, bias_sd=0.7, per_item=3),
    "noise differs": lambda rng: linear(rng, np.geomspace(0.2, 2, 20), per_item=5),
    "noise differs, panel of five": lambda rng: linear(rng, [0.2, 0.3, 0.5, 1, 2]),
    "a third guess": lambda rng: linear(
        rng, [1] * 7 + [0.4] * 14, gain=np.repeat([0, 1], [7, 14]), per_item=5
    ),
}


def figures(items: pd.DataFrame, data: bc.Labels, known: pd.Series) -> dict[str, float]:
    """On the items that are not gold. Interval scores are in standard deviations of the ratings."""
    rating = data.class_values[data.label]
    items = items.assign(mean=np.bincount(data.item, rating) / data.labels_per_item, truth=known)
    items = items[data.gold < 0].dropna()
    error, plain = (((items[name] - items["truth"]) ** 2).mean() for name in ("value", "mean"))
    low, high = items["value_low"], items["value_high"]
    miss = np.maximum(low - items["truth"], items["truth"] - high).clip(lower=0)
    return {
        "RMSE / mean's": float(np.sqrt(error / plain)),
        "coverage": float((miss == 0).mean()),
        "interval score": float((high - low + 20 * miss).mean() / rating.std()),
    }


def rows(cases: dict[str, list[Rated]], settings: Settings) -> Iterator[dict[str, Any]]:
    for name, runs in cases.items():
        row: dict[str, Any] = {"ratings": name}
        for gold in False, True:
            fits = (fit_alone(bc.Scalar(), run.read(gold), settings) for run in runs)
            found = pd.DataFrame(figures(f.items, f.data, run.truth) for f, run in zip(fits, runs))
            row |= found.mean().add_prefix("with gold: " * gold).to_dict()
        yield row


def held_out(settings: Settings) -> Iterator[dict[str, Any]]:
    """Each public set without gold, at the `UNSEEN_SHARE` that scores best on the others."""
    found, model = {}, bc.Scalar()
    for name in PUBLIC:
        rated = public(name)
        data = rated.read(gold=False)
        posterior = Nuts().sample(model, data, settings).posterior
        for share in np.arange(10, 23) / 20:
            with mock.patch.object(rating_link, "UNSEEN_SHARE", share):
                items = plain_item_table(model.summarise_items(posterior, data, 0.9), data)
            found[name, share] = figures(items, data, rated.truth)
    scores = pd.Series({key: one["interval score"] for key, one in found.items()}).unstack()
    for name in PUBLIC:
        share = scores.drop(name).mean().idxmin()
        yield {"ratings": name, "share": share, **found[name, share]}


def main(parts: list[str], runs: int, draws: int, chains: int) -> None:
    settings = Settings("nuts", draws=draws, tune=min(draws, 400), chains=chains, progress=False)
    if "public" in parts:
        show("Public ratings", rows({name: [public(name)] for name in PUBLIC}, settings))
    if "held-out" in parts:
        show("Public ratings, with the allowance learned from the other sets", held_out(settings))
    if "simulated" in parts:
        cases = {
            name: [make(np.random.default_rng(seed)) for seed in range(runs)]
            for name, make in SIMULATED.items()
        }
        show("Simulated ratings", rows(cases, settings))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["public", "simulated"])
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--chains", type=int, default=4)
    warnings.simplefilter("ignore", bc.FitWarning)
    main(**vars(parser.parse_args()))
