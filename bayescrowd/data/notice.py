"""Warnings about a result."""

from typing import NamedTuple


class Notice(NamedTuple):
    """A stable code for programs, and for people a message that says what to do."""

    code: str
    message: str

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class FitWarning(UserWarning):
    """How `bayescrowd.fit` raises each of a fit's notices."""
