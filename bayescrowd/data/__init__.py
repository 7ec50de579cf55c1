"""Labels, and the readers that make them."""

from bayescrowd.data.errors import DataError
from bayescrowd.data.examples import EXAMPLES, example
from bayescrowd.data.formats import FORMATS
from bayescrowd.data.labels import NO_GOLD, Labels
from bayescrowd.data.ledger import accounting
from bayescrowd.data.reading import read, read_questions, read_table, read_truth
from bayescrowd.data.spelling import class_codes
from bayescrowd.data.writing import folder_names, write_csv

__all__ = [
    "EXAMPLES",
    "FORMATS",
    "NO_GOLD",
    "DataError",
    "Labels",
    "accounting",
    "class_codes",
    "example",
    "folder_names",
    "read",
    "read_questions",
    "read_table",
    "read_truth",
    "write_csv",
]
