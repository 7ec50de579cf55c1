"""From draws to item probabilities, and the weights that labels bring."""

from dataclasses import replace

import numpy as np
import pytest

import bayescrowd as bc
from bayescrowd.models.draws import each_draw
from benchmarks.dependence import panel
from tests.crowds import crowd


def by_products(params, data, weight):
    joint = np.tile(params["prevalence"], (data.n_items, 1))
    for i, j, k in zip(data.item, data.annotator, data.label):
        joint[i] *= params["confusion"][j, :, k] ** weight[j]
    return joint / joint.sum(axis=1, keepdims=True)


def test_probabilities_are_the_members_weighted_mean_over_draws(quick):
    fit = quick(crowd(30, [0.8] * 4, 3).labels, "auto")
    expected = sum(
        weight * np.mean([by_products(p, fit.data, np.ones(4)) for p in each_draw(posterior)], 0)
        for _, _, posterior, weight in fit.predictor.members
    )
    assert len(fit.predictor.members) == 2
    np.testing.assert_allclose(fit.predictor.probabilities(fit.data), expected, atol=1e-6)


@pytest.mark.parametrize("model", ["auto", "hierarchical"])
def test_a_callers_weights_are_honoured_and_saved(quick, model, tmp_path):
    data = crowd(200, [0.8] * 4).labels
    weighed = replace(data, annotator_weight=np.array([1, 1, 1, 0.0]))
    flipped = weighed.with_labels(np.where(data.annotator == 3, 1 - data.label, data.label))
    fit = quick(weighed, model)
    fit.save(tmp_path / "fit.nc")

    np.testing.assert_allclose(quick(flipped, model).probabilities, fit.probabilities, atol=0.02)
    new = bc.predict(bc.load(tmp_path / "fit.nc"), replace(flipped, annotator_weight=None))
    np.testing.assert_allclose(new["p_1"], fit.items["p_1"], atol=1e-6)
    continued = quick(data.to_frame()[:3], model, start=fit)
    np.testing.assert_array_equal(continued.data.annotator_weight, [1, 1, 1, 0])


def test_autos_discount_multiplies_them_and_is_not_passed_on(quick):
    copied, _ = panel(2, 3, np.random.default_rng(0))
    plain = quick(copied, "auto")
    halved = quick(replace(copied, annotator_weight=np.full(8, 0.5)), "auto")
    assert plain.data.annotator_weight is None
    used = halved.predictor.as_fitted(halved.data).annotator_weight
    np.testing.assert_allclose(used, plain.predictor.treatment.discount / 2)


@pytest.mark.parametrize(
    ("model", "weight", "message"),
    [
        ("majority", [1, 1, 0.5], "majority cannot honour"),
        ("scalar", [1, 1, 0.5], "scalar cannot honour"),
        ("auto", [1, 1], "must hold 3 numbers"),
        ("auto", [1, -1, np.nan], "must hold 3 numbers"),
    ],
)
def test_weights_that_cannot_be_honoured_are_refused(model, weight, message):
    data = replace(crowd(20, [0.8] * 3).labels, annotator_weight=np.array(weight))
    with pytest.raises(bc.DataError, match=message):
        bc.fit(data, model)
