"""Labels, and the readers that make them."""

from bayescrowd.data.errors import DataError
from bayescrowd.data.labels import NO_GOLD, Labels

__all__ = ["NO_GOLD", "DataError", "Labels"]
