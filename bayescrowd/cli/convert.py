"""The convert command."""

import sys

from bayescrowd.cli import reading


def convert(
    source: reading.Source,
    format: reading.Format = None,
    item: reading.Item = None,
    annotator: reading.Annotator = None,
    label: reading.Label = None,
    question: reading.Question = None,
    classes: reading.Classes = None,
    gold: reading.Gold = None,
    repeats: reading.Repeats = "keep",
    by: reading.By = None,
    multi_label: reading.MultiLabel = False,
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    sheet: reading.Sheet = None,
) -> None:
    """Write labels as item,annotator,label CSV on stdout, and what was dropped on stderr.

    With --by or --multi-label, a fourth column names the question.
    """
    import pandas as pd

    from bayescrowd.data import accounting, read_questions, write_csv

    questions = read_questions(
        source,
        format=format,
        item=item,
        annotator=annotator,
        label=label,
        question=question,
        classes=classes,
        gold=gold,
        repeats=repeats,
        by=by,
        multi_label=multi_label,
        missing=missing,
        decimal=decimal,
        sheet=sheet,
    )
    frames = []
    for name, labels in questions.items():
        print(accounting(labels), file=sys.stderr)
        frame = labels.to_frame()
        frames.append(frame.assign(question=name) if by or multi_label else frame)
    write_csv(pd.concat(frames, ignore_index=True), sys.stdout)
