from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples():
    """Synthetic exports of one job, each beside the labels that it should give."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="labels.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def rows():
    """The (item, annotator, label) triples of Labels, in their order."""
    return lambda labels: list(labels.to_frame().itertuples(index=False, name=None))


@pytest.fixture(scope="session")
def gold_of():
    """The gold of Labels, as a dict."""
    return lambda labels: {
        item: labels.classes[code] for item, code in zip(labels.items, labels.gold) if code >= 0
    }
