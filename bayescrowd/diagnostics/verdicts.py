"""Who to keep: a verdict for each annotator, with its reason."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.data.errors import counted, quoted
from bayescrowd.data.labels import Floats
from bayescrowd.diagnostics.gold_record import gold_columns, gold_skill
from bayescrowd.diagnostics.skill import Skill, class_skill, rating_skill
from bayescrowd.kernels.without_annotator import Moments, label_shares, moments
from bayescrowd.models.draws import population_weights

KEEP, REVIEW, DROP, UNKNOWN = VERDICTS = ("keep", "review", "drop", "unknown")

#: The fewest labels for any verdict, and for `drop`.
MIN_LABELS, MIN_TO_DROP = 10, 20
#: From this many gold items, an annotator's record on them outranks all else.
AMPLE_GOLD = 30
#: Standard errors from a guesser that show skill, and that show its opposite.
SKILLED_Z, CONTRARY_Z = 2.33, -3.1
#: Shares of a typical annotator's skill. Under the first, skill is worthless even if it is
#: real. Over the second, no one is dropped.
WORTHLESS, NEAR_GUESSING = 0.2, 0.4
#: To be dropped, skill must be clearly under this and under the typical annotator's.
USEFUL = 0.55
#: The share of one answer that makes answers near-constant.
CONSTANT = 0.9
#: How much more often than the crowd a biased annotator gives a label, were classes equally common.
LEAN = 0.13
#: The bias of a rater that counts, in standard deviations of all the ratings.
RATING_LEAN = 0.4


class Record(NamedTuple):
    """What is known of the annotators: their skill, and in words the biases of those with one."""

    skill: Skill
    quirks: dict[int, str]


def verdicts(record: Record, data: Labels, *, identified: bool) -> xr.Dataset:
    """The columns `verdict` and `reason` of the annotator table."""
    skill, quirks = record
    n = data.labels_per_annotator
    enough = n >= MIN_LABELS
    typical = _typical(skill, enough, data)
    real = np.abs(skill.estimate) >= WORTHLESS * typical
    skilled = (skill.z > SKILLED_Z) & real
    contrary = (skill.z < CONTRARY_Z) & real
    guessing = (
        (n >= MIN_TO_DROP)
        & (skill.estimate < NEAR_GUESSING * typical)
        & (skill.estimate + 2 * skill.error < min(typical, USEFUL))
    )
    favourite, share = _favourites(data)

    def judge(j: int) -> tuple[str, str]:
        if not enough[j]:
            return UNKNOWN, f"Only {counted(n[j], 'label')}: too few to judge."
        if not identified:
            return UNKNOWN, "These labels overlap too little to show who is right. Add gold items."
        if contrary[j]:
            return REVIEW, "Contrarian: goes against the truth, which is informative once reversed."
        if skilled[j] or skill.related[j]:
            if j in quirks:
                return REVIEW, quirks[j]
            if not skilled[j]:
                return REVIEW, "Answers depend on the truth, but seem to mix up the classes."
            weak = skill.estimate[j] < typical / 2
            return KEEP, f"{'Weakly informative' if weak else 'Informative'}, with no clear bias."
        if not guessing[j]:
            return UNKNOWN, f"{n[j]:,} labels cannot yet tell their skill from guessing."
        if share[j] >= CONSTANT:
            answer = quoted(data.classes[favourite[j]])
            return DROP, f"Near-constant: answers {answer} {share[j]:.0%} of the time."
        return DROP, f"Not clearly better than guessing over {n[j]:,} labels."

    columns = np.array([judge(j) for j in range(data.n_annotators)], dtype=object).T
    return xr.Dataset({"verdict": ("annotator", columns[0]), "reason": ("annotator", columns[1])})


def held_to_gold(judged: xr.Dataset, data: Labels, *, harder: bool) -> xr.Dataset:
    """The verdicts, changed where an annotator's own ample gold says otherwise.

    On gold that is `harder` than the other items, good annotators do badly too, so it lowers none.
    """
    skill, gold = gold_skill(data)
    alone = verdicts(Record(skill, {}), gold, identified=True)
    n, accuracy = gold.labels_per_annotator, gold_columns(data)["gold_accuracy"].to_numpy()
    verdict, reason = (judged[name].to_numpy().copy() for name in ("verdict", "reason"))
    for j in np.flatnonzero(n >= AMPLE_GOLD):
        record = f"Right on {accuracy[j]:.0%} of {n[j]:,} gold items."
        by_gold, against = alone["verdict"].item(j), str(reason[j]).startswith("Contrarian")
        is_guess = accuracy[j] <= 1 / data.n_classes or (
            skill.estimate[j] <= 0 and skill.error[j] < 0.25
        )
        if by_gold == KEEP and (verdict[j] in (DROP, UNKNOWN) or against):
            verdict[j], reason[j] = KEEP, f"{record} {alone['reason'].item(j)}"
        elif harder:
            continue
        elif verdict[j] in (KEEP, UNKNOWN) and by_gold in (DROP, REVIEW):
            verdict[j], reason[j] = by_gold, f"{record} {alone['reason'].item(j)}"
        elif verdict[j] == KEEP and is_guess:
            verdict[j], reason[j] = REVIEW, f"{record} That is no better than guessing."
    return xr.Dataset({"verdict": ("annotator", verdict), "reason": ("annotator", reason)})


def _typical(skill: Skill, enough: np.ndarray, data: Labels) -> float:
    """The mean skill of those who clearly have some, or 0 if no one has."""
    able = enough & (skill.z > SKILLED_Z)
    if not able.any():
        return 0.0
    weights = population_weights(data)[able]
    return float(np.average(np.minimum(skill.estimate[able], 1), weights=weights))


def _favourites(data: Labels) -> tuple[np.ndarray, Floats]:
    """Each annotator's commonest label, and its share."""
    cells = pd.Series(data.annotator.astype(np.int64) * data.n_classes + data.label)
    counts = cells.value_counts(sort=False).sort_index().sort_values(kind="stable")
    annotator, label = np.divmod(counts.index.to_numpy(), data.n_classes)
    top = ~pd.Index(annotator).duplicated(keep="last")
    favourite, most = np.zeros((2, data.n_annotators), np.int64)
    favourite[annotator[top]], most[annotator[top]] = label[top], counts.to_numpy()[top]
    return favourite, most / np.maximum(data.labels_per_annotator, 1)


def class_record(
    left_out: Iterable[tuple[Labels, Floats]], confusion: Floats, data: Labels
) -> Record:
    """From runs of labels with the probabilities that the other annotators give their items."""
    shares = label_shares(data)
    sums = reduce(
        lambda total, more: Moments(*map(np.add, total, more)),
        (moments(part, by_visit, shares) for part, by_visit in left_out),
    )
    skill, weights = class_skill(sums), population_weights(data)
    names = [quoted(name) for name in data.classes]
    quirks: dict[int, str] = {}

    use = confusion.mean(axis=1)
    usual = weights @ use
    lean = use - usual
    for j in np.flatnonzero(lean.max(axis=1) > np.maximum(LEAN, skill.error)):
        k = lean[j].argmax()
        quirks[int(j)] = (
            f"Biased towards {names[k]}: {use[j, k]:.0%} of answers on balanced classes, "
            f"against the crowd's {usual[k]:.0%}."
        )

    # A pooled model smooths away one mix-up among many classes, so look in the counts too.
    seen = sums.counts.sum(axis=2, keepdims=True)
    rows = sums.counts / np.maximum(seen, 1)
    crowd = sums.counts.sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    margin = np.maximum(0.3, 1.5 / np.sqrt(np.maximum(seen, 1)))
    mixed = (rows > 0.5) & (rows - crowd > margin) & ~np.eye(data.n_classes, dtype=bool)
    for j, c, k in zip(*np.nonzero(mixed)):
        quirks.setdefault(
            int(j),
            f"Biased: answers {names[k]} for {rows[j, c, k]:.0%} of {names[c]} items, "
            f"against the crowd's {crowd[c, k]:.0%}.",
        )
    return Record(skill, quirks)


def rating_record(table: xr.Dataset, data: Labels) -> Record:
    """From the annotators' `bias`, `gain` and `noise`, with their intervals."""
    bias = table["bias"].to_numpy()
    clear = ((table["bias_low"] > 0) | (table["bias_high"] < 0)).to_numpy()
    large = np.abs(bias) > RATING_LEAN * data.class_values[data.label].std()
    quirks = {
        int(j): f"Biased: rates about {abs(bias[j]):.3g} too {'high' if bias[j] > 0 else 'low'}."
        for j in np.flatnonzero(clear & large)
    }
    skill = rating_skill(data, bias, table["gain"].to_numpy(), table["noise"].to_numpy())
    return Record(skill, quirks)
