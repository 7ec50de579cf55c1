"""Tick-all-that-apply answers, as one yes/no question for each option."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bayescrowd.data import spelling
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.io.answers import Answers, check_questions
from bayescrowd.io.classes import no_answer
from bayescrowd.io.options import Options, names

YES_NO = ("no", "yes")


def find_options(answers: Answers, options: Options) -> tuple[str, ...]:
    """The options that `--classes` lists, or else those that anyone ticked."""
    if options.classes is not None:
        return tuple(names(options.classes))
    rows = answers.rows
    label = rows["label"][rows["drop"] == ""] if "drop" in rows else rows["label"]
    counts = label.value_counts()
    spellings = pd.Series(counts.index)
    ticks = _ticks(spellings[~no_answer(spellings, answers, options, [])], answers.separator)
    if ticks.empty:
        raise DataError(f"{answers.source}: no answer ticks an option. Check the file and --label.")
    counts = counts.iloc[ticks.index].groupby(ticks.array).sum()
    found = spelling.choose_classes(pd.Series(counts.index), counts.to_numpy())
    check_questions(answers.source, len(found))
    return found


def yes_or_no(answers: Answers, choices: tuple[str, ...], options: Options) -> list[Answers]:
    """For each of `choices`, whether each answer ticks it. An empty answer stays empty."""
    columns: list[dict[str, pd.api.extensions.ExtensionArray]] = [{} for _ in choices]
    words = pd.array([*YES_NO, ""], dtype="str")
    notes = list(answers.notes)
    for name in answers.rows.columns.intersection(["label", "gold"]):
        spelt, distinct = answers.rows[name].factorize()
        spellings = pd.Series(distinct)
        absent = no_answer(spellings, answers, options, notes)
        ticks = _ticks(spellings[~absent], answers.separator)
        codes = spelling.class_codes(ticks, choices)
        live = (answers.rows["drop"] == "").to_numpy() if "drop" in answers.rows else True
        if (unknown := np.isin(spelt, ticks.index[codes < 0]) & live).any():
            raise answers.error(
                unknown,
                f"{quoted(spellings[spelt[unknown.argmax()]])} ticks an option that is not one of "
                f"{listed(choices)}. Correct it, or list every option with --classes.",
            )
        for code, column in enumerate(columns):
            word = np.where(absent, 2, spellings.index.isin(ticks.index[codes == code]))
            column[name] = words.take(word[spelt])
    return [
        replace(answers, rows=answers.rows.assign(**column), notes=tuple(notes))
        for column in columns
    ]


def _ticks(spellings: pd.Series, separator: str) -> pd.Series:
    """One row for each option in each spelling, under that spelling's index."""
    ticks = spellings.str.split(separator, regex=False).explode().astype("str").str.strip()
    return ticks[ticks != ""]
