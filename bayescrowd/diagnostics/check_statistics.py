"""What the posterior predictive checks count, in real and simulated labels alike.

Each function takes a design without repeats and `answers (data set, label)`, and treats every data
set the same way. Cases picked for standing out in the real labels would stand out in the check too.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayescrowd.data import Labels

Counts = NDArray[np.int64]
Answers = NDArray[np.integer]

MOST_PANEL_PATTERNS, MOST_TALLIES, MOST_PATTERNS_SHOWN = 256, 130, 100
AGREEMENT_BANDS = 5
MOST_ANNOTATORS, MOST_PAIRS, MOST_SHARED, LEAST_SHARED = 200, 300, 100_000, 10


class Tally(NamedTuple):
    """Named cases, their counts `(data set, case)`, and what each is counted out of."""

    cases: list[str]
    counts: Counts
    out_of: Counts


def vote_patterns(design: Labels, answers: Answers, rng: np.random.Generator) -> Tally:
    """Items by who said what, for one small panel, or else by how many said what.

    Where an item has too many labels for its pattern ever to recur, a fixed few stand for it.
    """
    n_classes, sizes = design.n_classes, design.labels_per_item
    place = np.arange(design.n_labels) - (np.cumsum(sizes) - sizes)[design.item]
    panel = (
        (sizes == sizes[0]).all()
        and n_classes ** int(sizes[0]) <= MOST_PANEL_PATTERNS
        and (design.annotator == design.annotator[place]).all()
    )
    if panel:
        rows = np.arange(design.n_labels)
        codes = np.stack(
            [a.reshape(len(sizes), -1) @ _places(n_classes, sizes[0]) for a in answers]
        )
    else:
        most = 2
        while math.comb(most + n_classes, n_classes - 1) <= MOST_TALLIES:
            most += 1
        rows = np.lexsort((rng.random(design.n_labels), design.item))[place < most]
        # Sums of random numbers tell tallies apart whatever the number of classes.
        mark = rng.integers(2**56, size=n_classes)
        starts = np.flatnonzero(place[place < most] == 0)
        codes = np.stack([np.add.reduceat(mark[a[rows]], starts) for a in answers])

    index, distinct = pd.factorize(codes.ravel())
    example = np.empty(len(distinct), dtype=np.int64)
    example[index] = np.arange(len(index))
    counts = np.stack([np.bincount(n, minlength=len(distinct)) for n in index.reshape(codes.shape)])
    votes, item_of_row = {}, design.item[rows]
    for pattern in np.argsort(-counts.max(axis=0), kind="stable")[:MOST_PATTERNS_SHOWN]:
        data_set, item = divmod(example[pattern], design.n_items)
        said = answers[data_set, rows[slice(*item_of_row.searchsorted([item, item + 1]))]].tolist()
        votes[pattern] = said if panel else sorted(said)
    shown = sorted(votes, key=lambda pattern: (len(votes[pattern]), votes[pattern]))
    cases = [(_in_order if panel else _by_class)(votes[n], design.classes) for n in shown]
    counts = counts[:, shown]
    if len(shown) < len(distinct):
        cases.append("any other")
        counts = np.column_stack([counts, design.n_items - counts.sum(axis=1)])
    return Tally(cases, counts, np.full(len(cases), design.n_items))


def _places(base: int, n_digits: int) -> Counts:
    return base ** np.arange(n_digits - 1, -1, -1)


def _in_order(said: list[int], classes: tuple[str, ...]) -> str:
    return ("" if max(map(len, classes)) == 1 else ", ").join(classes[k] for k in said)


def _by_class(said: list[int], classes: tuple[str, ...]) -> str:
    return ", ".join(f"{classes[k]} ×{n}" for k, n in Counter(said).items())


def item_agreement(design: Labels, answers: Answers, rng: np.random.Generator) -> Tally:
    """Items with two labels or more, by the share of their pairs of labels that agree."""
    sizes = design.labels_per_item
    several = sizes > 1
    n_pairs = (sizes * (sizes - 1))[several]
    first_cell = design.item.astype(np.int64) * design.n_classes
    counts = np.zeros((len(answers), AGREEMENT_BANDS + 1), dtype=np.int64)
    for row, said in zip(counts, answers):
        cell = first_cell + said
        alike = np.bincount(design.item, np.bincount(cell)[cell] - 1, design.n_items)[several]
        row[:] = np.bincount(AGREEMENT_BANDS * alike.astype(int) // n_pairs, minlength=len(row))
    width = 100 // AGREEMENT_BANDS
    cases = [f"{low}–{low + width - 1}%" for low in range(0, 100, width)] + ["unanimous"]
    seen = np.flatnonzero(counts.any(axis=0))
    return Tally([cases[n] for n in seen], counts[:, seen], np.full(len(seen), several.sum()))


def pair_agreement(design: Labels, answers: Answers, rng: np.random.Generator) -> Tally:
    """For the pairs of annotators who share most items, on how many of them the two agree."""
    busiest = np.sort(np.argsort(-design.labels_per_annotator, kind="stable")[:MOST_ANNOTATORS])
    rows = np.flatnonzero(np.isin(design.annotator, busiest))
    row_of = np.full((len(busiest), design.n_items), -1, dtype=np.int32)
    row_of[busiest.searchsorted(design.annotator[rows]), design.item[rows]] = rows
    labelled = row_of >= 0
    shared = np.triu(labelled.astype("f4") @ labelled.T.astype("f4"), 1).astype(np.int64).ravel()

    best = np.argsort(-shared, kind="stable")[:MOST_PAIRS]
    best = np.sort(best[(shared[best] >= LEAST_SHARED) & (shared[best].cumsum() <= MOST_SHARED)])
    by_row = np.ascontiguousarray(answers.T)
    cases, counts = [], np.zeros((len(answers), len(best)), dtype=np.int64)
    for column, a, b in zip(counts.T, *np.divmod(best, len(busiest))):
        both = labelled[a] & labelled[b]
        column[:] = (by_row[row_of[a, both]] == by_row[row_of[b, both]]).sum(axis=0)
        cases.append(" & ".join(design.annotators[busiest[[a, b]]]))
    return Tally(cases, counts, shared[best])
