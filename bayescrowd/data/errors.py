"""The error that bad input raises."""


class DataError(ValueError):
    """Input or settings that cannot be used. The message names the cause and a remedy."""
