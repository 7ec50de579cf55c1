"""A new model, sampler or outcome is one class and one registry entry.

The same for a format is in `tests/io`.
"""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import bayescrowd as bc
from bayescrowd.baselines.base import Baseline
from bayescrowd.baselines.registry import BASELINES
from bayescrowd.inference.registry import SAMPLERS
from bayescrowd.inference.sampler import Draws, Sampler
from bayescrowd.models.draws import CONFUSION_DIMS, SAMPLE_DIMS
from bayescrowd.models.registry import MODELS
from bayescrowd.models.start import rough_solution
from bayescrowd.outcomes.base import Outcome
from bayescrowd.outcomes.registry import OUTCOMES
from bayescrowd.result.readout import Measure
from tests.crowds import crowd

MADE = crowd(80, [0.7, 0.8, 0.9, 0.9])


@pytest.fixture
def fit_command(run, tmp_path):
    def fit(*flags):
        """The saved fit, the terminal's text and the report."""
        MADE.frame.to_csv(tmp_path / "labels.csv", index=False)
        status, out, err = run("fit", tmp_path / "labels.csv", "--out", tmp_path, *flags)
        assert status == 0, err
        loaded = bc.load(tmp_path / "fit.nc")
        assert json.loads((tmp_path / "summary.json").read_text()) == loaded.summary
        return loaded, out + err, (tmp_path / "report.html").read_text(encoding="utf-8")

    return fit


@dataclass(frozen=True)
class Trusting(bc.DawidSkene):
    name = "trusting"
    hit_count: float = 20.0


@pytest.mark.slow
def test_a_new_model(fit_command, monkeypatch):
    monkeypatch.setitem(MODELS, Trusting.name, Trusting)

    fit, _, page = fit_command("--model", "trusting", "--set", "miss_count=2", "--draws", 50)

    assert fit.model == Trusting(miss_count=2.0)
    assert (fit.probabilities.argmax(axis=1) == MADE.truth).mean() > 0.9
    assert "trusting model, sampled with NUTS" in page


class NearTheVotes(Sampler):
    name = "rough"
    title = epithet = "a rough guess"

    def serves(self, model):
        return isinstance(model, bc.DawidSkene)

    def sample(self, model, data, settings):
        rng = np.random.default_rng(settings.seed)
        prevalence, confusion = zip(*(rough_solution(data, rng) for _ in range(settings.draws)))
        variables = {
            "prevalence": ((*SAMPLE_DIMS, "truth"), [prevalence]),
            "confusion": ((*SAMPLE_DIMS, *CONFUSION_DIMS), [confusion]),
        }
        return Draws(model.complete(xr.Dataset(variables), data))


def test_a_new_sampler(fit_command, monkeypatch):
    monkeypatch.setitem(SAMPLERS, NearTheVotes.name, NearTheVotes())

    fit, text, page = fit_command("--model", "dawid-skene", "--method", "rough", "--draws", 30)

    assert fit.summary["method"] == "rough"
    assert (bc.predict(fit, MADE.frame)["label"].astype(int) == MADE.truth).mean() > 0.9
    assert "Fitting by a rough guess." in text and "dawid-skene model, a rough guess" in page
    with pytest.raises(bc.DataError, match="rough does not serve ordinal"):
        bc.fit(MADE.frame, "ordinal", "rough")


class Maxima(Outcome):
    name = estimates = "maxima"
    measure = Measure("mean", is_share=False)

    def answer(self, fit):
        return [f"The top is <{fit.items['top'].max():g}>."]


@dataclass(frozen=True)
class Highest(Baseline):
    name, outcome = "highest", Maxima.name

    def estimate(self, data):
        given = pd.Series(data.class_values[data.label])
        top, mean = given.groupby(data.item).max(), given.groupby(data.annotator).mean()
        return {
            "posterior": xr.Dataset({"mean": ((*SAMPLE_DIMS, "annotator"), [[mean]])}),
            "item_summary": xr.Dataset({"top": ("item", top.to_numpy())}),
        }


def test_a_new_outcome(fit_command, monkeypatch):
    monkeypatch.setitem(OUTCOMES, Maxima.name, Maxima())
    monkeypatch.setitem(BASELINES, Highest.name, Highest)

    fit, text, page = fit_command("--model", "highest")

    assert fit.items["top"].tolist() == MADE.labels.label.reshape(80, 4).max(axis=1).tolist()
    assert "mean" in fit.annotators and "The top is <1>." in text
    assert "The top is &lt;1&gt;." in page and "The top is &lt;1&gt;." in fit._repr_html_()
    for question in (bc.decide, bc.describe_task, lambda fit: bc.next_labels(fit, 1)):
        with pytest.raises(bc.DataError, match="maxima"):
            question(fit)
