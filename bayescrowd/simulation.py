"""Simulated crowds of any size, made block by block and by none of the package's models."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit, logit

from bayescrowd.data import DataError
from bayescrowd.data.labels import Floats
from bayescrowd.data.limits import MOST_CELLS, MOST_CLASSES
from bayescrowd.io import write_csv
from bayescrowd.io.staging import staged
from bayescrowd.models.base import draw_rows

FORMATS = ("csv", "parquet")
BLOCK_LABELS = 1_000_000


class Annotators(NamedTuple):
    prevalence: Floats
    confusion: Floats
    activity: Floats


@dataclass(frozen=True)
class Crowd:
    """Annotators who differ in skill, in the mistakes that they favour and in how much they do.

    Attributes
    ----------
    per_item
        How many different annotators label each item.
    accuracy
        The mean accuracy of those who are not spammers.
    spammers
        The share of annotators whose labels say nothing of the item.
    """

    items: int = 1000
    annotators: int = 50
    classes: int = 2
    per_item: int = 5
    accuracy: float = 0.75
    spammers: float = 0.1
    seed: int = 0

    def __post_init__(self) -> None:
        for name, least in {
            "items": 1,
            "annotators": 1,
            "classes": 2,
            "per_item": 1,
            "seed": 0,
        }.items():
            if (value := getattr(self, name)) < least:
                raise DataError(f"--{name.replace('_', '-')} is {value}. Give {least} or more.")
        if self.per_item > self.annotators:
            raise DataError(
                f"--per-item is {self.per_item}, but there are {self.annotators} annotators. "
                "Lower it, or raise --annotators."
            )
        if not 0 < self.accuracy < 1:
            raise DataError(f"--accuracy is {self.accuracy}. Give a share such as 0.75.")
        if not 0 <= self.spammers <= 1:
            raise DataError(f"--spammers is {self.spammers}. Give a share such as 0.1.")
        if self.classes > MOST_CLASSES or self.annotators * self.classes**2 > MOST_CELLS:
            raise DataError(
                f"No fit takes more than {MOST_CLASSES} classes, or annotators × classes² above "
                f"{MOST_CELLS:,}. Lower --classes or --annotators."
            )

    @cached_property
    def parameters(self) -> Annotators:
        rng = np.random.default_rng([self.seed, 0])
        n, k = self.annotators, self.classes
        overall = rng.beta(15 * self.accuracy, 15 * (1 - self.accuracy), (n, 1))
        hit = expit(logit(overall) + rng.normal(0, 0.3, (n, k)))[..., None]
        slips = rng.gamma(4, size=(n, 1, k)) * rng.gamma(8, size=(k, k)) * (1 - np.eye(k))
        confusion = hit * np.eye(k) + (1 - hit) * slips / slips.sum(axis=2, keepdims=True)
        spammers = rng.permutation(n)[: round(self.spammers * n)]
        confusion[spammers] = rng.dirichlet(np.full(k, 3.0), (len(spammers), 1))
        activity = rng.lognormal(0, 1, n)
        return Annotators(rng.dirichlet(np.full(k, 10.0)), confusion, activity / activity.sum())

    @property
    def true_accuracy(self) -> pd.Series:
        prevalence, confusion, _ = self.parameters
        index = pd.RangeIndex(self.annotators, name="annotator")
        return pd.Series(np.einsum("c,jcc->j", prevalence, confusion), index, name="accuracy")

    def blocks(self) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The labels and the truth, for about a million labels at a time."""
        prevalence, confusion, _ = self.parameters
        step = max(1, BLOCK_LABELS // self.per_item)
        for start in range(0, self.items, step):
            rng = np.random.default_rng([self.seed, 1, start])
            item = np.arange(start, min(start + step, self.items))
            truth = rng.choice(self.classes, len(item), p=prevalence)
            annotator = self._assign(len(item), rng).ravel()
            label = draw_rows(confusion, (annotator, truth.repeat(self.per_item)), rng)
            labels = {"item": item.repeat(self.per_item), "annotator": annotator, "label": label}
            yield pd.DataFrame(labels), pd.DataFrame({"item": item, "label": truth})

    def _assign(self, n_items: int, rng: np.random.Generator) -> NDArray[np.int64]:
        """Different annotators for each item, the busy ones more often."""
        activity = self.parameters.activity
        if self.annotators <= 8 * self.per_item:
            arrival = rng.exponential(1 / activity, (n_items, self.annotators))
            return np.sort(arrival.argsort(axis=1)[:, : self.per_item], axis=1)
        chosen = np.empty((n_items, self.per_item), np.int64)
        again = np.ones(chosen.shape, bool)
        while n_again := again.sum():
            chosen[again] = rng.choice(self.annotators, n_again, p=activity)
            chosen.sort(axis=1)
            again = np.diff(chosen, axis=1, prepend=-1) == 0
        return chosen


def write_crowd(crowd: Crowd, folder: Path, format: str = "csv") -> Path:
    """Write the labels, the truth and each annotator's true accuracy. Returns the labels' path."""
    if format not in FORMATS:
        raise DataError(f"--format is {format!r}. Use {' or '.join(FORMATS)}.")
    names = ("labels", "truth")
    with staged(folder) as stage:
        write_csv(crowd.true_accuracy.to_frame(), stage / "true_accuracy.csv")
        for number, frames in enumerate(crowd.blocks()):
            for name, frame in zip(names, frames):
                if format == "csv":
                    _append(frame, stage / f"{name}.csv")
                else:
                    (stage / name).mkdir(exist_ok=True)
                    frame.to_parquet(stage / name / f"part-{number:05}.parquet", index=False)
        written = {path.relative_to(stage) for path in stage.glob("*/part-*.parquet")}
    if format == "csv":
        return folder / "labels.csv"
    # Parts of an earlier, larger crowd would be read as more of this one.
    for name in names:
        for path in (folder / name).glob("part-*.parquet"):
            if path.relative_to(folder) not in written:
                path.unlink()
    return folder / "labels"


def _append(frame: pd.DataFrame, path: Path) -> None:
    text = io.BytesIO()
    write_csv(frame, text)
    with path.open("ab") as file:
        file.write(text.getvalue().split(b"\n", 1)[1] if file.tell() else text.getvalue())
