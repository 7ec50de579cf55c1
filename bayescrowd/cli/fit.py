"""The fit command."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from bayescrowd.cli import reading, sampling


def fit(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")],
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="LABELS", help="A table, a platform's export or its folder, or - for stdin."
        ),
    ] = None,
    example: Annotated[
        str | None, typer.Option(metavar="NAME", help="Fit a built-in data set: dentists.")
    ] = None,
    model: Annotated[str, typer.Option(metavar="NAME", help="The model.")] = "auto",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Set a field of the model."),
    ] = None,
    no_report: Annotated[bool, typer.Option("--no-report", help="Leave out report.html.")] = False,
    method: sampling.Method = "auto",
    seed: sampling.Seed = 0,
    draws: sampling.Draws = 500,
    tune: sampling.Tune = 400,
    chains: sampling.Chains = 4,
    interval: sampling.Interval = 0.9,
    format: reading.Format = None,
    item: reading.Item = None,
    annotator: reading.Annotator = None,
    label: reading.Label = None,
    question: reading.Question = None,
    classes: reading.Classes = None,
    gold: reading.Gold = None,
    repeats: reading.Repeats = "keep",
    missing: reading.Missing = None,
    decimal: reading.Decimal = None,
    sheet: reading.Sheet = None,
) -> None:
    """Learn the true labels, how sure they are, and who to trust."""
    from bayescrowd import data
    from bayescrowd.cli.outputs import write_outputs
    from bayescrowd.inference.settings import Settings
    from bayescrowd.pipeline.choose import choose
    from bayescrowd.pipeline.fit import fit_labels
    from bayescrowd.result.fit import with_details

    if (source is None) == (example is None):
        raise data.DataError("Give either a file of labels or --example dentists.")
    estimator = choose(model, assignments or ())
    settings = Settings(method, seed, draws, tune, chains, interval)
    labels = data.read(
        source or data.example(str(example)),
        format=format,
        item=item,
        annotator=annotator,
        label=label,
        question=question,
        classes=classes,
        gold=gold,
        repeats=repeats,
        numeric=bool(estimator and estimator.numeric),
        missing=missing,
        decimal=decimal,
        sheet=sheet,
    )
    print(data.accounting(labels), file=sys.stderr)
    result = fit_labels(labels, estimator, settings)
    result = with_details(result, command=shlex.join(["bayescrowd", *sys.argv[1:]]))
    for notice in result.warnings:
        print(f"warning: {notice}", file=sys.stderr)
    write_outputs(result, out, report=not no_report)
