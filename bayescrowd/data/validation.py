"""The one path from any format's rows to Labels. Every row is kept or counted as dropped."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from bayescrowd.data import spelling
from bayescrowd.data.answers import GOLD_ROW, Answers
from bayescrowd.data.errors import DataError, counted, listed, quoted
from bayescrowd.data.gold import add_gold, recoded
from bayescrowd.data.labels import NO_GOLD, Codes, Labels
from bayescrowd.data.options import Options, names
from bayescrowd.data.ordering import sorted_codes

Mask = NDArray[np.bool_]

_MOST_IDS_TO_COMPARE = 100_000


class _Sieve:
    """The rows that are still kept, and why the others went. The first reason counts."""

    def __init__(self, n_rows: int) -> None:
        self.keep = np.ones(n_rows, bool)
        self.dropped: Counter[str] = Counter()

    def drop(self, rows: Mask | pd.Series, reason: str) -> None:
        rows = self.keep & np.asarray(rows)
        if n := int(rows.sum()):
            self.dropped[reason] += n
            self.keep &= ~rows


def validate(answers: Answers, options: Options, known: Answers | None = None) -> Labels:
    """Labels from one question's answers, with the export's gold and any that is `known`."""
    rows = answers.rows
    sieve = _Sieve(len(rows))
    if "drop" in rows:
        for reason in sorted(set(rows["drop"].unique()) - {""}):
            sieve.drop(rows["drop"] == reason, reason)
    if "id" in rows:
        _drop_copies(rows, sieve)
    notes = list(answers.notes)
    if n_gold := sieve.dropped.pop(GOLD_ROW, 0):
        notes.append(f"Took {counted(n_gold, 'more row')} as gold, not as labels.")

    spelt, distinct = rows["label"].factorize()
    spellings = pd.Series(distinct)
    absent = no_answer(spellings, answers, options, notes)
    sieve.drop(absent[spelt], "empty")
    if answers.grid:
        sieve.dropped.pop("empty", None)
    several = spellings.str.contains(answers.separator, regex=False)
    if several.any():
        several &= spelling.class_codes(spellings, names(options.classes)) < 0
        sieve.drop(several.to_numpy()[spelt], "multiple")
    if "multiple" in sieve.dropped:
        notes.append("Some answers tick several options. --multi-label keeps them.")

    kept = answers if sieve.keep.all() else replace(answers, rows=rows[sieve.keep])
    spelt = spelt[sieve.keep]
    if len(spelt) == 0:
        why = f": {_reasons(sieve.dropped)}" if sieve.dropped else ""
        remedy = (
            "Use --multi-label, or --classes if the separator is part of a name"
            if "multiple" in sieve.dropped
            else "Check the file and --label"
        )
        raise DataError(f"{answers.source} has no labels to use{why}. {remedy}.")
    item, items = _ids(kept, "item")
    annotator, annotators = _ids(kept, "annotator")
    notes += _twins(items, "items") + _twins(annotators, "annotators")
    pair = item.astype(np.int64) * len(annotators) + annotator
    if options.repeats != "keep":
        once = ~_repeats(kept, pair, options.repeats)
        if not once.all():
            sieve.dropped["repeated"] = int((~once).sum())
            kept, pair, spelt = replace(kept, rows=kept.rows[once]), pair[once], spelt[once]

    counts = np.bincount(spelt, minlength=len(spellings))

    def blame(wrong: pd.Series, problem: str) -> DataError:
        return kept.error(spelt == wrong.idxmax(), problem)

    used = counts > 0
    codes = np.zeros(len(spellings), np.int32)
    codes[used], classes = _classes(spellings[used], counts[used], options, blame, notes)
    pair, label = _sorted(pair, codes[spelt], len(classes))
    labels = Labels(
        item=(pair // len(annotators)).astype(np.int32),
        annotator=(pair % len(annotators)).astype(np.int32),
        label=label,
        items=items,
        annotators=annotators,
        classes=classes,
        gold=np.full(len(items), NO_GOLD, np.int32),
        dropped=dict(sieve.dropped),
        notes=tuple(notes),
        source=answers.source,
    )
    _refuse_one_class(labels, options)
    for gold in (_own_gold(answers), known):
        if gold is not None:
            labels = add_gold(labels, gold, options, rows["item"])
    return labels


def revalidate(labels: Labels, options: Options, known: Answers | None) -> Labels:
    """Apply the options that still make sense to labels that were read before."""
    if options.repeats != "keep":
        pair = labels.item.astype(np.int64) * labels.n_annotators + labels.annotator
        if (again := pd.Index(pair).duplicated()).any():
            item, annotator, _ = labels.to_frame().iloc[again.argmax()]
            raise DataError(
                f"{labels.source}: annotator {quoted(annotator)} labels item {quoted(item)} more "
                "than once. Labels do not record which came first, so give `repeats` when "
                "reading the file."
            )
    if options.numeric or options.classes is not None:
        counts = np.bincount(labels.label, minlength=labels.n_classes)
        used = (counts > 0) | options.numeric | (labels.item_prior is not None)
        used[labels.gold[labels.gold != NO_GOLD]] = True
        codes = np.zeros(labels.n_classes, np.int32)
        codes[used], classes = _classes(
            pd.Series(labels.classes, dtype="str")[used],
            counts[used],
            options,
            lambda _, problem: DataError(f"{labels.source}: {problem}"),
            [],
        )
        labels = recoded(labels, codes, classes)
        order = np.lexsort((labels.label, labels.annotator, labels.item))
        labels = labels.with_labels(labels.label[order])
        _refuse_one_class(labels, options)
    return labels if known is None else add_gold(labels, known, options)


def accounting(labels: Labels) -> str:
    """Say what became of every row, and what the reader changed, one sentence a line."""
    n_dropped = sum(labels.dropped.values())
    lines = [
        f"{labels.source}: {counted(labels.n_labels + n_dropped, 'row')} read = "
        f"{counted(labels.n_labels, 'label')} kept + {n_dropped:,} dropped"
        + (f" ({_reasons(labels.dropped)})." if n_dropped else ".")
    ]
    if n_gold := int((labels.gold != NO_GOLD).sum()):
        lines.append(f"Gold labels for {counted(n_gold, 'item')}.")
    return "\n".join([*lines, *labels.notes])


def no_answer(spellings: pd.Series, answers: Answers, options: Options, notes: list[str]) -> Mask:
    """Which spellings stand for no answer. NA can be a class, so the reading is noted."""
    absent = (spellings == "") | (spelling.class_codes(spellings, names(options.missing)) >= 0)
    gap = spelling.is_gap(spellings) & ~absent
    if gap.any():
        gap &= spelling.class_codes(spellings, names(options.classes)) < 0
    if gap.any():
        rest = spellings[~gap & ~absent]
        found = listed(sorted(spellings[gap]))
        numbers = len(rest) > 1 and spelling.is_number(rest).all()
        if answers.grid or options.numeric or options.classes is not None or numbers:
            absent |= gap
            notes.append(f"Read {found} as no answer. If it is a class, list it in --classes.")
        else:
            notes.append(f"Read {found} as a class. If it means no answer, give it to --missing.")
    return absent.to_numpy()


def _reasons(dropped: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {reason}" for reason, n in dropped.items())


def _drop_copies(rows: pd.DataFrame, sieve: _Sieve) -> None:
    """Drop each row that repeats an earlier one's id. An id on another label is no copy."""
    live = sieve.keep & (rows["id"] != "").to_numpy()
    copy = np.zeros(len(rows), bool)
    copy[live] = rows.loc[live, ["id", "item", "annotator", "label"]].duplicated()
    sieve.drop(copy, "duplicate")


def _ids(answers: Answers, role: str) -> tuple[Codes, pd.Index]:
    codes, ids = sorted_codes(answers.rows[role])
    if ids[0] == "":
        raise answers.error(codes == 0, f"the {role} is empty. Fill it in or remove the row.")
    return codes, ids


def _twins(ids: pd.Index, role: str) -> list[str]:
    """Ids stay as typed, but two that look alike are more often a slip than not."""
    if len(ids) > _MOST_IDS_TO_COMPARE:
        return []
    twins = ids[spelling.class_keys(pd.Series(ids)).duplicated(keep=False).to_numpy()]
    if twins.empty:
        return []
    return [f"Kept apart {role} that differ only in how they are typed: {listed(twins, 6)}."]


def _repeats(answers: Answers, pair: NDArray[np.int64], rule: str) -> Mask:
    again = pd.Index(pair).duplicated("last" if rule == "last" else "first")
    if rule == "refuse" and again.any():
        item, annotator = answers.rows[["item", "annotator"]].iloc[again.argmax()]
        raise answers.error(
            again,
            f"annotator {quoted(annotator)} labels item {quoted(item)} a second time. "
            "Remove the row, or set --repeats to keep, first or last.",
        )
    return again


def _classes(
    typed: pd.Series, counts: np.ndarray, options: Options, blame: spelling.Blame, notes: list[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """The classes, and the position of each spelling among them."""
    declared = names(options.classes)
    if "" in declared or len(set(declared)) < len(declared):
        raise DataError(f"--classes is {listed(declared)}. Name each class once, with no gaps.")
    spellings = typed
    if options.numeric or not typed.isin(declared).all():
        spellings = spelling.with_decimal_points(typed, options.decimal, blame)
    if (changed := spellings != typed).any():
        old, new = typed[changed].iloc[0], spellings[changed].iloc[0]
        notes.append(f"Read numbers such as {quoted(old)} as {new}.")
    if options.numeric:
        values = spelling.real_values(spellings, blame)
        more = spelling.real_values(
            spelling.as_texts(declared), lambda _, problem: DataError(f"--classes: {problem}")
        )
        every = np.union1d(values, more)
        return every.searchsorted(values), spelling.number_names(every)

    classes = tuple(declared) or spelling.choose_classes(spellings, counts)
    codes = spelling.declared_codes(spellings, classes, blame)
    chosen = pd.Series(pd.array(classes, dtype="str").take(codes), spellings.index)
    if (merged := chosen != spellings).any():
        pairs = pd.DataFrame({"old": spellings, "new": chosen})[merged].sort_values("old")
        shown = [f"{quoted(old)} as {quoted(new)}" for old, new in pairs.head(8).to_numpy()]
        more_pairs = f" and {len(pairs) - 8:,} more" if len(pairs) > 8 else ""
        notes.append(f"Merged spellings of a class: read {', '.join(shown)}{more_pairs}.")
    return codes, classes


def _sorted(pair: NDArray[np.int64], label: Codes, n_classes: int) -> tuple[np.ndarray, Codes]:
    """Rows by item, annotator and label, so that no trace of the file's order is left."""
    if (int(pair.max()) + 1) * n_classes > np.iinfo(np.int64).max:
        order = np.lexsort((label, pair))
        return pair[order], label[order]
    # Sorting one packed number is many times faster than sorting by keys.
    pair, code = np.divmod(np.sort(pair * n_classes + label), n_classes)
    return pair, code.astype(np.int32)


def _refuse_one_class(labels: Labels, options: Options) -> None:
    if labels.n_classes < 2:
        remedy = "Check --label" if options.numeric else "List every class with --classes"
        raise DataError(
            f"{labels.source}: every label is {quoted(labels.classes[0])}, and one class "
            f"leaves nothing to learn. {remedy}."
        )


def _own_gold(answers: Answers) -> Answers | None:
    rows = answers.rows
    label = rows.get("gold")
    if label is None and "drop" in rows:
        label = rows["label"].where(rows["drop"] == GOLD_ROW, "")
    if label is None or (label == "").all():
        return None
    known = Answers(answers.source, rows.assign(label=label)[label != ""])
    several = known.rows["label"].str.contains(answers.separator, regex=False)
    if not several.any():
        return known
    note = f"Left out {counted(several.sum(), 'gold answer')} with several options."
    return replace(known, rows=known.rows[~several]).noting(note)
