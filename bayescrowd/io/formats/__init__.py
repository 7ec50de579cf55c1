"""The layouts and exports that can be read. A new one is one module and one line here.

A module has `matches(source, options)`, which recognises its content, and
`read(source, options)`, which returns the answers to each question and validates nothing
that `validation` can.
"""

from types import ModuleType

from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.io.answers import Questions
from bayescrowd.io.formats import (
    appen,
    argilla,
    doccano,
    grouped,
    label_studio,
    label_studio_csv,
    long,
    mace,
    mturk,
    prodigy,
    sagemaker,
    toloka,
    wide,
    zooniverse,
)
from bayescrowd.io.header import header_key
from bayescrowd.io.options import Options
from bayescrowd.io.source import Source

# The first that matches is used, so the most particular come first, and JSON before tables.
_MODULES: dict[str, ModuleType] = {
    "sagemaker": sagemaker,
    "doccano": doccano,
    "label-studio": label_studio,
    "argilla": argilla,
    "prodigy": prodigy,
    "mturk": mturk,
    "label-studio-csv": label_studio_csv,
    "toloka": toloka,
    "zooniverse": zooniverse,
    "appen": appen,
    "long": long,
    "grouped": grouped,
    "mace": mace,
    "wide": wide,
}

FORMATS = tuple(_MODULES)


def read_format(source: Source, options: Options) -> tuple[Questions, str | None]:
    """The source's questions, and the one that the user named, if any."""
    if source.parsed is not None and source.parsed.cells.empty:
        raise DataError(
            f"{source.name} has no rows below its header. Check that it was saved in full."
        )
    module = _choose(source, options)
    # In an export, the column that holds the labels is a question.
    wanted = options.question or (None if module is long else options.label)
    return module.read(source, options), wanted


def _choose(source: Source, options: Options) -> ModuleType:
    if options.format is None:
        # What nothing recognises is most likely a long table with unusual names.
        matching = (module for module in _MODULES.values() if module.matches(source, options))
        return next(matching, long)
    for name, module in _MODULES.items():
        if header_key(name) == header_key(options.format):
            return module
    raise DataError(f"--format is {quoted(options.format)}. Use one of {listed(FORMATS, 40)}.")
