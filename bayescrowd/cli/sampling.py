"""The flags that say how to fit, for every command that fits."""

from typing import Annotated, Any

import typer


def _flag(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Fitting")


Method = Annotated[
    str, _flag("--method", "NAME", "nuts, approx, or auto to choose by the size of the data.")
]
Seed = Annotated[int, _flag("--seed", "N", "The same input and seed give the same output.")]
Draws = Annotated[int, _flag("--draws", "N", "Draws to keep from each chain.")]
Tune = Annotated[int, _flag("--tune", "N", "The most warm-up steps of each chain.")]
Chains = Annotated[int, _flag("--chains", "N", "How many chains to run.")]
Interval = Annotated[float, _flag("--interval", "P", "The probability inside each interval.")]
Scheduler = Annotated[
    str | None,
    _flag(
        "--scheduler",
        "ADDRESS",
        "A Dask scheduler, to fit a folder of Parquet files or the questions of --by.",
    ),
]
