import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd

HERE = Path(__file__).parent


def log_likelihood(fit):
    return fit.idata["trace"]["log_likelihood"].to_numpy()


def test_matches_crowd_kit():
    """`crowdkit_reference.py` made the stored results."""
    peer = json.loads((HERE / "crowdkit.json").read_text())
    fit = bc.fit(HERE / "simulated.csv", model=bc.DawidSkeneEM(iterations=25, tolerance=0))
    expected = pd.DataFrame(**peer["probability"]).loc[fit.data.items, list(fit.data.classes)]
    np.testing.assert_allclose(fit.probabilities, expected, atol=1e-7)

    # crowd-kit reports the parameters of one M step after its probabilities.
    fit = bc.fit(HERE / "simulated.csv", model=bc.DawidSkeneEM(iterations=26, tolerance=0))
    point, errors = fit.posterior.squeeze(), peer["errors"]
    for name, share in peer["prevalence"].items():
        assert point["prevalence"].sel(truth=name) == pytest.approx(share, abs=1e-7)
    for (worker, label), row in zip(errors["index"], errors["data"]):
        ours = point["confusion"].sel(annotator=worker, label=label, truth=errors["columns"])
        np.testing.assert_allclose(ours, row, atol=1e-7)


def test_reaches_the_dentists_maximum_likelihood():
    fit = bc.fit(bc.example("dentists"), model="dawid-skene-em")

    assert log_likelihood(fit)[-1] == pytest.approx(-7465.385, abs=1e-3)
    assert (np.diff(log_likelihood(fit)) > 0).all()


def test_stops_at_the_tolerance_or_runs_every_iteration():
    dentists = bc.example("dentists")

    def iterations(**settings):
        return len(log_likelihood(bc.fit(dentists, model=bc.DawidSkeneEM(**settings))))

    assert iterations(tolerance=1e-3) < iterations() < 100
    assert iterations(iterations=100, tolerance=0) == 100


def test_smoothing_adds_its_count_to_every_cell():
    labels, truth, _ = crowd(12, [1.0, 1.0])
    fit = bc.fit(labels.with_gold(truth), model=bc.DawidSkeneEM(smoothing=1))

    expected = (truth.sum() + 1) / (truth.sum() + 2)
    np.testing.assert_allclose(fit.annotators["sensitivity"], expected)


def test_gold_turns_a_crowd_that_is_mostly_wrong():
    labels, truth, _ = crowd(200, [0.1, 0.15, 0.9])
    known = labels.with_gold(np.where(np.arange(200) < 150, truth, -1))

    fit = bc.fit(known, model="dawid-skene-em")

    assert (fit.probabilities.argmax(axis=1) == truth)[150:].mean() > 0.9
