"""Every registered model finds parameters drawn from its own prior, with none picked out."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.inference.settings import Settings
from bayescrowd.models.draws import SAMPLE_DIMS, each_draw
from bayescrowd.models.registry import MODELS
from bayescrowd.result.tables import summarise
from benchmarks.common import fit_alone
from tests.crowds import crowd

pytestmark = pytest.mark.slow

N_CLASSES = {"beta-binomial": 2}
#: Within one crowd the intervals miss together, as when a class happens to be rare.
CROWDS = 6


def design(model, rng):
    """400 items, each with eight of 16 annotators. Only the kind of label matters."""
    labels, _, frame = crowd(400, [0.7] * 16, n_classes=N_CLASSES.get(model.name, 3), per_item=8)
    if model.numeric:
        return bc.read(frame.assign(label=rng.normal(size=len(frame))), numeric=True)
    return labels


def recovery(model, layout, prior, params, rng):
    """How well one fit finds `params` and the items."""
    labels, truth = model.simulate(params, layout, rng)
    fit = fit_alone(model, labels, Settings("nuts", draws=200, tune=200, chains=1, progress=False))

    covered = []
    for variable, draws in fit.posterior.items():
        _, low, high = summarise(draws, 0.9).values()
        # Constants, such as the units of ratings, are not estimated.
        covered += [*((low <= params[variable]) & (params[variable] <= high))[low < high]]
    result = {"covered": np.mean(covered)}

    for variable in ("bias", "noise") if model.numeric else ("accuracy", "confusion"):
        error, prior_error = (
            np.abs(source[variable].mean(SAMPLE_DIMS).to_numpy() - params[variable]).mean()
            for source in (fit.posterior, prior)
        )
        result[f"{variable} error"] = error / prior_error

    if model.numeric:
        inside = fit.items["value_low"].le(truth) & fit.items["value_high"].ge(truth)
        return result | {"items covered": inside.mean()}
    return result | {
        "items": (fit.probabilities.argmax(axis=1) == truth).mean(),
        "claimed": fit.items["confidence"].mean(),
        "vote": (labels.votes.argmax(axis=1) == truth).mean(),
    }


@pytest.mark.parametrize("name", MODELS)
def test_recovers_its_own_simulations(name):
    model, rng = MODELS[name](), np.random.default_rng(0)
    layout = design(model, rng)
    prior = model.sample_prior(layout, 60, rng)
    crowds = list(islice(each_draw(prior), CROWDS))

    found = pd.DataFrame([recovery(model, layout, prior, params, rng) for params in crowds])

    mean = found.mean()
    assert 0.8 <= mean["covered"] <= 0.97
    # Wide intervals would cover too, so the estimates must also beat the prior's.
    assert mean.filter(like="error").max() < 0.6
    if model.numeric:
        assert 0.8 <= mean["items covered"] <= 0.97
    else:
        assert mean["items"] == pytest.approx(mean["claimed"], abs=0.04)
        assert mean["items"] > mean["vote"]
