"""Labels as values: validated, integer-coded and immutable. Nothing here knows a file."""

from bayescrowd.data.errors import DataError
from bayescrowd.data.labels import NO_GOLD, Labels
from bayescrowd.data.spelling import class_codes

__all__ = ["NO_GOLD", "DataError", "Labels", "class_codes"]
