"""Fixtures that several test folders share."""

import sys
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bayescrowd as bc
from bayescrowd.cli import main
from tests.crowds import crowd

ACCURACY = [0.6, 0.7, 0.8, 0.9] * 3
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


@pytest.fixture(scope="session")
def quick():
    def fit(labels, model="hierarchical", **options):
        with warnings.catch_warnings(action="ignore", category=bc.FitWarning):
            return bc.fit(labels, model, "approx", draws=50, progress=False, **options)

    return fit


@pytest.fixture(scope="session")
def people():
    """600 items in three classes, three labels each from twelve annotators."""
    return crowd(600, ACCURACY, n_classes=3, per_item=3)


@pytest.fixture(scope="session")
def fit(quick, people):
    return quick(people.labels)


@pytest.fixture(scope="session")
def vote(quick, people):
    return quick(people.labels, "majority")


@pytest.fixture(scope="session")
def auto(quick, people):
    return quick(people.labels, "auto")


@pytest.fixture(scope="session")
def auto_with_gold(quick, people):
    """The first 120 items are gold."""
    return quick(people.labels, "auto", gold={f"i{i}": people.truth[i] for i in range(120)})


@pytest.fixture(scope="session")
def fooled():
    """Five judges who follow a decoy, which is the wrong class of two on 80% of 400 items."""
    made = crowd(400, [0.85, 0.9, 0.8, 0.9, 0.85])
    return made._replace(truth=made.truth ^ (np.random.default_rng(1).random(400) < 0.8))


@pytest.fixture(scope="session")
def overruled(quick, fooled):
    """The first 100 items are gold, and show that the judges are fooled."""
    return quick(fooled.labels, "auto", gold={f"i{i}": fooled.truth[i] for i in range(100)})


@pytest.fixture(scope="session")
def tempered(fit):
    """A fit whose final probabilities are far from its model's own, as after calibration."""
    summary = fit.item_summary
    root = np.sqrt(summary["probability"])
    return replace(fit, item_summary=summary.assign(probability=root / root.sum("truth")))


@pytest.fixture(scope="session")
def saved(fit, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "fit.nc"
    fit.save(path)
    return path


@pytest.fixture
def run(monkeypatch, capsys):
    def command(*words):
        """The exit status, stdout and stderr."""
        monkeypatch.setattr(sys, "argv", ["bayescrowd", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        return (stop.value.code, *capsys.readouterr())

    return command
