"""The choice of method, and the limits on size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pymc as pm
import pytest

import bayescrowd as bc
from bayescrowd.inference.density import compiled
from bayescrowd.inference.nuts import chains, memory
from bayescrowd.inference.registry import choose_sampler, explain_choice
from bayescrowd.inference.settings import Settings
from bayescrowd.pipeline.registry import choose_recipe
from benchmarks.common import fit_alone


def choose_method(model, data, settings):
    return choose_sampler(model, data, settings.method).name


def sized(n_labels, n_annotators, n_classes):
    rows = np.arange(n_labels)
    columns = {"item": rows // 3, "annotator": rows % n_annotators, "label": rows % n_classes}
    return bc.read(pd.DataFrame(columns))


@pytest.fixture(scope="module")
def large():
    return sized(400_000, 50, 2)


def test_auto_decides_by_size_and_says_so(large):
    small, model = sized(90_000, 800, 4), bc.Hierarchical()

    assert choose_method(model, small, Settings()) == "nuts"
    assert choose_method(model, small, Settings(cores=1, draws=2000)) == "nuts"
    assert choose_method(model, large, Settings(cores=64)) == "approx"
    assert choose_method(model, sized(3000, 500, 20), Settings()) == "approx"
    assert "NUTS" in explain_choice(model, small, "auto")
    assert "approximate" in explain_choice(model, large, "auto")


def test_a_named_method_is_kept(large):
    assert choose_method(bc.Hierarchical(), large, Settings("nuts")) == "nuts"
    assert choose_method(bc.Hierarchical(), sized(30, 3, 2), Settings("approx")) == "approx"
    assert choose_method(bc.Majority(), large, Settings("approx")) == "point"


@dataclass(frozen=True)
class Custom(bc.Hierarchical):
    pass


@pytest.mark.parametrize("model", [bc.Minimax(), bc.ItemResponse()], ids=lambda model: model.name)
def test_item_effects_make_nuts_slow_sooner(model):
    like_web, larger = sized(15_600, 177, 5), sized(90_000, 100, 4)

    assert choose_method(model, like_web, Settings()) == "nuts"
    assert choose_method(bc.Hierarchical(), larger, Settings()) == "nuts"
    assert choose_method(model, larger, Settings()) == "approx"


def test_a_subclass_does_not_inherit_the_approximation(large):
    model = Custom()
    assert choose_method(model, large, Settings()) == "nuts"
    assert "may take long" in explain_choice(model, large, "auto")
    with pytest.raises(bc.DataError, match="--method approx does not serve"):
        fit_alone(model, large, Settings("approx"))


@pytest.mark.parametrize("model", [bc.Hierarchical(), bc.Majority(), bc.DawidSkeneEM()])
@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ((3000, 5, 501), r"501 classes.*free text"),
        ((9000, 100, 400), r"16,000,000 confusion cells.*free text"),
        ((30_000, 30_000, 20), r"12,000,000 confusion cells.*read as the annotator"),
    ],
)
def test_past_a_limit_the_likely_cause_is_named(model, sizes, message):
    with pytest.raises(bc.DataError, match=message):
        fit_alone(model, sized(*sizes), Settings())


def test_ratings_have_no_limit_on_classes():
    ratings = sized(3000, 5, 1000)
    choose_recipe("scalar").check(ratings)
    with pytest.raises(bc.DataError):
        choose_recipe("hierarchical").check(ratings)


def test_nuts_refuses_draws_that_would_not_fit_in_memory():
    with pytest.raises(bc.DataError, match="fewer --draws, or --method approx"):
        fit_alone(bc.Hierarchical(), sized(9000, 1000, 30), Settings("nuts"))


@pytest.mark.parametrize(
    ("model", "n_labels", "settings"),
    [
        (bc.Minimax(), 400_000, Settings("nuts")),
        (bc.Scalar(), 400_000, Settings("nuts", draws=1000)),
        (bc.Minimax(), 30_000, Settings("nuts", draws=30_000)),
    ],
)
def test_effects_for_each_item_and_a_long_run_count_too(model, n_labels, settings, monkeypatch):
    monkeypatch.setattr(chains, "sample", lambda *_: pytest.fail("sampled"))
    with pytest.raises(bc.DataError, match="NUTS would keep"):
        fit_alone(model, sized(n_labels, 5, 2), settings)


class EffectForEachItem(bc.DawidSkene):
    def build(self, data):
        with super().build(data) as model:
            pm.Normal("effect_z", shape=data.n_items)
        return model

    def initial_values(self, data, rng):
        return {**super().initial_values(data, rng), "effect_z": np.zeros(data.n_items)}


def test_a_users_own_model_is_measured_by_its_graph(monkeypatch):
    monkeypatch.setattr(memory, "MOST_VALUES", 1_000_000)
    monkeypatch.setattr(compiled, "compile_model", lambda *_: pytest.fail("compiled"))
    with pytest.raises(bc.DataError, match="NUTS would keep"):
        fit_alone(EffectForEachItem(), sized(3000, 5, 2), Settings("nuts"))
