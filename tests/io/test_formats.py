"""A new format is one file and one line in the registry."""

import pytest

from bayescrowd.data import DataError
from bayescrowd.io import FORMATS, read

BALLOTS = """\
{"voter": "ann", "picks": {"p": "cat", "q": "dog"}}
{"voter": "bob", "picks": {"p": "Cat", "q": null}}
"""


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setitem(FORMATS, "ballots", "tests.io.toy_format")


@pytest.mark.parametrize("options", [{}, {"format": "ballots"}, {"label": "pick"}], ids=str)
def test_a_registered_format_is_read_and_validated(registered, save, rows, options):
    labels = read(save(BALLOTS), **options)
    assert rows(labels) == [("p", "ann", "cat"), ("p", "bob", "cat"), ("q", "ann", "dog")]
    assert labels.dropped == {"empty": 1}


def test_a_registered_format_is_offered(registered, save):
    with pytest.raises(DataError, match=r"Use one of .*'ballots'"):
        read(save(BALLOTS), format="other")


def test_no_other_format_reads_the_toy(save):
    with pytest.raises(DataError, match="found no column"):
        read(save(BALLOTS))
