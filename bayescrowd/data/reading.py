"""The entry points: from a file or a DataFrame to Labels."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from bayescrowd.data import spelling
from bayescrowd.data.answers import Answers, Questions, split
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.data.formats import read_format
from bayescrowd.data.gold import Gold, known_answers, open_gold, refuse_conflicts, usable
from bayescrowd.data.labels import Labels
from bayescrowd.data.multilabel import YES_NO, find_options, yes_or_no
from bayescrowd.data.options import Names, Options
from bayescrowd.data.source import Readable, open_source
from bayescrowd.data.table import Table, header_key
from bayescrowd.data.validation import revalidate, validate

_REMARKS = {"comment", "comments", "feedback", "note", "notes", "remarks"}


def read(
    source: Readable | Labels,
    *,
    format: str | None = None,
    item: str | None = None,
    annotator: str | None = None,
    label: str | None = None,
    question: str | None = None,
    classes: Names | None = None,
    gold: Gold | None = None,
    repeats: str = "keep",
    numeric: bool = False,
    missing: Names | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Labels:
    """Read labels from a table or from an annotation platform's export.

    Parameters
    ----------
    source : path, "-", DataFrame or Labels
        A file or folder, or "-" for standard input. To `Labels`, only `classes`, `gold`,
        `numeric` and `repeats` apply.
    format : str, optional
        One of `FORMATS`. By default the content decides.
    item, annotator, label : str, optional
        Column names, where they are not common ones. For a wide table, `annotator` lists the
        annotators' columns, separated by commas.
    question : str, optional
        Which question to read, where there are several.
    classes : sequence, or str separated by commas, optional
        Every class, in order. Give a fit's classes to read a new batch against them.
    gold : path, DataFrame, Series or dict, optional
        Known labels by item. They are added to any gold in the export.
    repeats : {"keep", "first", "last", "refuse"}
        What to do when an annotator labels an item more than once.
    numeric : bool
        Read real-valued ratings. The classes are then the distinct values, gold included.
    missing : sequence, or str separated by commas, optional
        Labels that mean no answer, such as "skip".
    decimal : {".", ","}, optional
        The decimal mark, where a number such as 1,250 leaves it open.
    sheet : str, optional
        Which sheet of a workbook holds the labels.

    Returns
    -------
    Labels
        `accounting` describes what was dropped or changed.

    Raises
    ------
    DataError
        If the input cannot be used. The message names the place, the cause and a remedy.
    """
    options = Options(
        format=format,
        item=item,
        annotator=annotator,
        label=label,
        question=question,
        classes=classes,
        repeats=repeats,
        numeric=numeric,
        missing=missing,
        decimal=decimal,
        sheet=sheet,
    )
    (labels,) = _read(source, options, gold, None, multi_label=False).values()
    return labels


def read_questions(
    source: Readable | Labels,
    *,
    by: str | None = None,
    multi_label: bool = False,
    gold: Gold | None = None,
    **options: Any,
) -> dict[str, Labels]:
    """Read several questions, each as Labels of its own.

    Parameters
    ----------
    source, **options
        As for `read`. With `multi_label`, `classes` lists the options.
    by : str, optional
        A column whose values are the questions, or "question" for an export's own.
    multi_label : bool
        Make a question with the classes "no" and "yes" of each option that answers can tick.
    gold : path, DataFrame, Series or dict, optional
        Where questions share items, it needs a column named "question", or as `by` is.

    Returns
    -------
    dict of str to Labels
        By question, by option, or by "question: option". The names are the user's text, so
        they are not safe as file names. With neither `by` nor `multi_label` there is one entry.
    """
    return _read(source, Options(**options), gold, by, multi_label)


def read_truth(
    source: Gold,
    *,
    item: str | None = None,
    label: str | None = None,
    missing: Names | None = None,
    decimal: str | None = None,
) -> pd.Series:
    """Read known labels as a gold file is read, as text indexed by item.

    `class_codes` finds them among a fit's classes. The keywords are those of `read`.
    """
    options = Options(item=item, label=label, missing=missing, decimal=decimal)
    with _whole_characters(source):
        table = open_gold(source)
    for name in filter(None, (item, label)):
        table.position(name)
    known = usable(known_answers(table, options), options)
    if known.rows.empty:
        raise DataError(f"{table.name} has no labels. Check that it is the right file.")
    refuse_conflicts(known, spelling.class_keys(known.rows["label"]).factorize()[0])
    return known.rows.drop_duplicates("item").set_index("item")["label"]


def read_table(source: Readable, *, sheet: str | None = None) -> pd.DataFrame:
    """Read any table as text, with the tolerance of `read` for how it was saved.

    Cells and names have no spaces around them, and an empty cell is "". The index holds each
    row's number as a spreadsheet shows it, for messages.
    """
    with _whole_characters(source):
        table = open_source(source, sheet).table
    table.refuse_short_rows()
    for name in table.header:
        table.position(name)
    return table.cells.set_axis(table.header, axis="columns")


def _read(
    source: Readable | Labels,
    options: Options,
    gold: Gold | None,
    by: str | None,
    multi_label: bool,
) -> dict[str, Labels]:
    with _whole_characters(gold):
        gold_table = None if gold is None else open_gold(gold)
    if isinstance(source, Labels):
        if by is not None or multi_label:
            raise DataError("Labels hold one question. Split the file or DataFrame instead.")
        known = None if gold_table is None else known_answers(gold_table, options)
        return {"label": revalidate(source, options, known)}

    with _whole_characters(source):
        questions = _questions(source, options, by)
    golds: Questions = {} if gold_table is None else _share_gold(gold_table, questions, options, by)
    found = {}
    for name, answers in questions.items():
        known = golds.get(name)
        if not multi_label:
            found[name] = _validate(name if by else None, answers, options, known)
            continue
        choices = find_options(answers, options)
        knowns = [None] * len(choices) if known is None else yes_or_no(known, choices, options)
        binary = Options(classes=YES_NO, repeats=options.repeats)
        for choice, part, truth in zip(choices, yes_or_no(answers, choices, options), knowns):
            title = f"{name}: {choice}" if by else choice
            found[title] = _validate(title, part, binary, truth)
    return found


def _validate(
    title: str | None, answers: Answers, options: Options, known: Answers | None
) -> Labels:
    if title is not None:
        answers = replace(answers, source=f"{answers.source} ({title})")
    return validate(answers, options, known)


def _questions(source: Readable, options: Options, by: str | None) -> Questions:
    """The questions that the user asked for."""
    opened = open_source(source, options.sheet)
    questions, wanted = read_format(opened, options)
    if not questions:
        raise DataError(
            f"{opened.name} has no choices or ratings. Check that the export includes the "
            "annotations. Spans, boxes and free text cannot be read."
        )
    questions = _narrow(opened.name, questions, wanted)
    tabular = all(pd.api.types.is_integer_dtype(a.rows.index) for a in questions.values())
    own = by is not None and header_key(by) == "question"
    if own and (len(questions) > 1 or not (tabular and opened.table.has("question"))):
        return questions
    if len(questions) > 1:
        raise DataError(
            f"{opened.name} has {len(questions)} questions: {listed(questions, 40)}. "
            "Pick one with --question, or fit each with --by question."
        )
    if by is None:
        return questions
    (answers,) = questions.values()
    if not tabular:
        raise DataError(f"{opened.name} is not a table, so --by can only be 'question'.")
    return split(answers, opened.table[by], by)


def _narrow(source: str, questions: Questions, wanted: str | None) -> Questions:
    """The question that is wanted, or else all but comment boxes and those no one answered."""
    if wanted is not None:
        # The user may give the whole name of a column, such as Answer.animal.
        bare = header_key(re.sub(r"(?i)^(answer\.|output:)|\.label$", "", wanted))
        found = [name for name in questions if name == wanted] or [
            name for name in questions if header_key(name) in (header_key(wanted), bare)
        ]
        if not found:
            raise DataError(
                f"{source} has no question {quoted(wanted)}. "
                f"Pick one of {listed(questions, 40)} with --question."
            )
        return {name: questions[name] for name in found}
    real = {
        name: answers
        for name, answers in questions.items()
        if header_key(name) not in _REMARKS and (answers.rows["label"] != "").any()
    }
    if not real or len(real) == len(questions):
        return questions
    note = (
        f"Left out {listed([name for name in questions if name not in real])}: comments or empty."
    )
    return {name: answers.noting(note) for name, answers in real.items()}


def _share_gold(table: Table, questions: Questions, options: Options, by: str | None) -> Questions:
    """Each question's rows of a gold table."""
    known = known_answers(table, options)
    column = by if by is not None and table.has(by) else "question"
    named = table.has(column) and table.named("item") != [column]
    if named and (by is not None or options.question is not None):
        parts = split(known, table[column], column)
        codes = spelling.class_codes(parts, list(questions))
        if (stray := codes < 0).any() and options.question is None:
            name = list(parts)[stray.argmax()]
            raise known.error(
                table[column] == name,
                f"{quoted(name)} is not one of the questions {listed(questions)}. Correct it.",
            )
        return {
            name: replace(known, rows=pd.concat(rows))
            for code, name in enumerate(questions)
            if (rows := [part.rows for part, other in zip(parts.values(), codes) if other == code])
        }
    if len(questions) == 1:
        return dict.fromkeys(questions, known)
    owns = {name: known.rows["item"].isin(part.rows["item"]) for name, part in questions.items()}
    owners = pd.DataFrame(owns).sum(axis="columns")
    if (shared := owners > 1).any():
        raise known.error(
            shared,
            f"item {quoted(known.rows['item'][shared].iloc[0])} is in several questions. "
            f"Add a column {quoted(by)} that says which one its label answers.",
        )
    # An item of no question goes to all, for the usual message about unknown items.
    return {
        name: replace(known, rows=known.rows[own | (owners == 0)]) for name, own in owns.items()
    }


@contextmanager
def _whole_characters(source: object) -> Iterator[None]:
    """JSON and Python strings can hold half of a surrogate pair, which no table can."""
    try:
        yield
    except UnicodeEncodeError as error:
        name = source if isinstance(source, str | os.PathLike) else "The input"
        raise DataError(
            f"{name} holds a broken character in {quoted(error.object)}. Correct or remove it."
        ) from None
