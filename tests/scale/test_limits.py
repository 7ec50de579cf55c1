"""The choice of method, and the limits on size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.inference.settings import Settings
from bayescrowd.pipeline.limits import check_size, choose_method, explain_method
from bayescrowd.pipeline.run import run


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
    assert "NUTS" in explain_method(model, small, Settings())
    assert "approximate" in explain_method(model, large, Settings())


def test_a_named_method_is_kept(large):
    assert choose_method(bc.Hierarchical(), large, Settings("nuts")) == "nuts"
    assert choose_method(bc.Hierarchical(), sized(30, 3, 2), Settings("approx")) == "approx"
    assert choose_method(bc.Majority(), large, Settings("approx")) == "point"


@dataclass(frozen=True)
class Custom(bc.Hierarchical):
    pass


@pytest.mark.parametrize("model", [bc.Minimax(), Custom()])
def test_a_subclass_does_not_inherit_the_approximation(model, large):
    assert choose_method(model, large, Settings()) == "nuts"
    assert "may take long" in explain_method(model, large, Settings())
    with pytest.raises(bc.DataError, match="--method approx does not serve"):
        run(model, large, Settings("approx"))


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
        run(model, sized(*sizes), Settings())


def test_ratings_have_no_limit_on_classes():
    ratings = sized(3000, 5, 1000)
    check_size(ratings, numeric=True)
    with pytest.raises(bc.DataError):
        check_size(ratings)


def test_nuts_refuses_draws_that_would_not_fit_in_memory():
    with pytest.raises(bc.DataError, match="fewer --draws, or --method approx"):
        run(bc.Hierarchical(), sized(9000, 1000, 30), Settings("nuts"))
