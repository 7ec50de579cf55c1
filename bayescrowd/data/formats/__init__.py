"""The layouts and exports that can be read. A new one is one module and one line here.

A module has `matches(source, options)`, which recognises its content, and
`read(source, options)`, which returns the answers to each question and validates nothing
that `validation` can.
"""

from types import ModuleType

from bayescrowd.data.answers import Questions
from bayescrowd.data.errors import DataError, listed, quoted
from bayescrowd.data.formats import grouped, long, mace, wide
from bayescrowd.data.options import Options
from bayescrowd.data.source import Source
from bayescrowd.data.table import header_key

# The first that matches is used, so the most particular come first.
_MODULES: dict[str, ModuleType] = {
    "long": long,
    "grouped": grouped,
    "mace": mace,
    "wide": wide,
}

FORMATS = tuple(_MODULES)


def read_format(source: Source, options: Options) -> Questions:
    if options.format is None:
        # What nothing recognises is most likely a long table with unusual names.
        matching = (module for module in _MODULES.values() if module.matches(source, options))
        return next(matching, long).read(source, options)
    for name, module in _MODULES.items():
        if header_key(name) == header_key(options.format):
            return module.read(source, options)
    raise DataError(f"--format is {quoted(options.format)}. Use one of {listed(FORMATS, 40)}.")
