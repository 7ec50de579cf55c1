"""What is public has been released, and programs rely on it."""

import re
from pathlib import Path

import bayescrowd as bc
from tests.release.surface import RECORD, flags, surface

DOCS = Path(__file__).parents[2] / "docs"


def test_the_surface_is_as_recorded():
    recorded, found = set(RECORD.read_text().splitlines()), set(surface())
    assert not recorded - found, "Released, and so must keep working."
    assert not found - recorded, "New. If it is to last, run python -m tests.release.surface."


def test_the_references_name_all_of_it():
    api, cli = ((DOCS / name).read_text() for name in ("api.md", "cli.md"))
    assert [name for name in bc.__all__ if f"`{name}`" not in api] == []
    assert [
        flag for _, flag in flags() if flag.startswith("--") and not re.search(f"{flag}[ `]", cli)
    ] == []
