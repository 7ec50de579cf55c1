"""Fixtures that several test folders share."""

from pathlib import Path

import pytest

import bayescrowd as bc
from tests.crowds import crowd

PUBLIC_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def public_data():
    """The folder of public label sets, which are not part of the project."""
    if not PUBLIC_DATA.is_dir():
        pytest.skip("the public label sets are not beside the checkout")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def dentist_fit():
    return bc.fit(bc.example("dentists"), model="beta-binomial")


@pytest.fixture(scope="session")
def small_crowd():
    """300 items in three classes, five labels each from twelve annotators."""
    return crowd(n_items=300, accuracy=[0.55, 0.65, 0.75, 0.9] * 3, n_classes=3, per_item=5)


@pytest.fixture(scope="session")
def small_fit(small_crowd):
    return bc.fit(small_crowd.labels, model="hierarchical")
