"""The command line. Commands import what they need when they run, so that --help is quick."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

COMMANDS = (
    "fit",
    "convert",
    "report",
    "compare",
    "score",
    "next",
    "decide",
    "predict",
    "task",
    "export",
    "simulate",
)

app = typer.Typer(
    help="Learn true labels, and who to trust, from noisy annotators.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name in COMMANDS:
    if find_spec(f"bayescrowd.cli.{_name}"):
        app.command(_name)(getattr(import_module(f"bayescrowd.cli.{_name}"), _name))


def main() -> None:
    """Run a command. Bad input ends in one message and exit status 2."""
    try:
        app()
    except (ValueError, OSError) as error:
        from bayescrowd.data import DataError

        if not isinstance(error, DataError | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
