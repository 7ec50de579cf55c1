"""From the spellings of one question's answers to its classes."""

import numpy as np
import pandas as pd

from bayescrowd.data import spelling
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.data.labels import Labels
from bayescrowd.io.answers import Answers
from bayescrowd.io.ledger import Mask
from bayescrowd.io.options import Options, names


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


def find_classes(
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


def refuse_one_class(labels: Labels, options: Options) -> None:
    if labels.n_classes < 2:
        remedy = "Check --label" if options.numeric else "List every class with --classes"
        raise DataError(
            f"{labels.source}: every label is {quoted(labels.classes[0])}, and one class "
            f"leaves nothing to learn. {remedy}."
        )
