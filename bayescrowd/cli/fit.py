"""The fit command."""

import re
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bayescrowd.cli import reading, sampling

if TYPE_CHECKING:
    from bayescrowd.result.fit import Fit

MODEL_HELP = (
    "auto; the Bayesian beta-binomial, hierarchical, dawid-skene, minimax, item-response, ordinal "
    "or scalar; or the baselines majority, weighted-vote, dawid-skene-em or minimax-descent."
)


@reading.flags()
def fit(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the results go.")],
    source: reading.OptionalSource = None,
    example: reading.Example = None,
    model: Annotated[str, typer.Option(metavar="NAME", help=MODEL_HELP)] = "auto",
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Set a field of the model."),
    ] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Correct for shared errors, as auto always does.")
    ] = False,
    start: Annotated[
        Path | None,
        typer.Option("--from", metavar="FIT", help="Add these labels to an earlier fit.nc."),
    ] = None,
    prior: Annotated[
        str | None, typer.Option(metavar="FILE", help="A classifier's probabilities by item.")
    ] = None,
    no_report: Annotated[bool, typer.Option("--no-report", help="Leave out report.html.")] = False,
    method: sampling.Method = "auto",
    seed: sampling.Seed = 0,
    draws: sampling.Draws = 500,
    tune: sampling.Tune = 400,
    chains: sampling.Chains = 4,
    interval: sampling.Interval = 0.9,
    scheduler: sampling.Scheduler = None,
    by: reading.By = None,
    multi_label: reading.MultiLabel = False,
    **options: Any,
) -> None:
    """Learn the true labels, how sure they are, and who to trust."""
    from bayescrowd import data, io
    from bayescrowd.cli.outputs import check_folder, write_outputs
    from bayescrowd.inference.settings import Settings
    from bayescrowd.pipeline import fit as job
    from bayescrowd.pipeline.auto import MAIN
    from bayescrowd.pipeline.choose import choose
    from bayescrowd.pipeline.limits import check_size, explain_method
    from bayescrowd.pipeline.side_by_side import fit_many
    from bayescrowd.result.fit import load

    reading.require_one_source(source, example)
    several = bool(by or multi_label)
    if (start or prior) and (several or scheduler):
        raise data.DataError(
            "--from and --prior serve one question on one machine. Leave out --by, --multi-label "
            "and --scheduler, and pick the question with --question."
        )
    estimator = choose(model, assignments or ())
    numeric = bool(estimator and estimator.numeric)
    if numeric and multi_label:
        raise data.DataError(f"--multi-label makes yes/no questions, which {model} does not fit.")
    settings = Settings(method, seed, draws, tune, chains, interval)
    check_folder(out)

    if scheduler and not several:
        from bayescrowd.cli.cluster import fit_folder

        if source is None:
            raise data.DataError("--scheduler needs a folder of Parquet files, or --by.")

        def recipe(labels: data.Labels, settings: Settings, run: job.Runner) -> "Fit":
            done = job.fit_labels(labels, settings, estimator, calibrate=calibrate, run=run)
            return _with_command(done)

        where: dict[str, Any] = {"scheduler": scheduler, "report": not no_report, "recipe": recipe}
        _announce(fit_folder(source, out, estimator or MAIN, settings, **where, **options), out)
        return

    earlier = None if start is None else load(start)
    later = {name: options[name] for name in ("gold", "repeats")}
    options = job.batch_options(earlier, **options)
    labels = io.example(example) if example is not None else str(source)
    questions = io.read_questions(
        labels, by=by, multi_label=multi_label, numeric=numeric, **options
    )
    for name, question in questions.items():
        question = questions[name] = job.prepare(question, estimator, earlier, prior, **later)
        check_size(question, numeric=numeric)
        (estimator or MAIN).validate(question)
        how = explain_method(estimator or MAIN, question, settings)
        print(io.accounting(question), how, sep="\n", file=sys.stderr)

    fit_one = partial(job.fit_labels, estimator=estimator, calibrate=calibrate)
    fits = fit_many(questions, fit_one, settings, scheduler=scheduler)
    names = io.folder_names(questions) if several else dict.fromkeys(questions, "")
    results = {names[name]: _with_command(result) for name, result in fits.items()}
    write_outputs(results, out, report=not no_report)
    for name, result in results.items():
        _announce(result, out / name)


def _with_command(result: "Fit") -> "Fit":
    from bayescrowd.result.fit import with_details

    # Without the folder's own name, so that one run gives the same files wherever they go.
    words = [part for word in sys.argv[1:] for part in re.split("(?<=^--out)=", word)]
    words = ["DIR" if before == "--out" else word for before, word in zip(["", *words], words)]
    return with_details(result, command=shlex.join(["bayescrowd", *words]))


def _announce(result: "Fit", folder: Path) -> None:
    from bayescrowd.cli.terminal import print_summary

    for notice in result.warnings:
        print(f"warning: {notice}", file=sys.stderr)
    print_summary(result, folder)
