"""Verdicts, the queue, scores and the report for real-valued ratings."""

import warnings

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.pipeline.batches import merge

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rated():
    rng = np.random.default_rng(0)
    truth = rng.normal(50, 10, 120)
    ratings = {f"a{j}": truth + rng.normal(0, 3, 120) for j in range(6)}
    ratings |= {
        "generous": truth + rng.normal(12, 3, 120),
        "random": rng.normal(50, 10, 120),
        "constant": np.full(120, 50.0),
    }
    wide = pd.DataFrame(ratings).round(1).rename_axis("item").reset_index()
    frame = wide.melt("item", var_name="annotator", value_name="label")
    frame = frame.sample(frac=0.8, random_state=0)
    with warnings.catch_warnings(action="ignore", category=bc.FitWarning):
        fit = bc.fit(frame, "scalar", draws=400, tune=150, chains=2, progress=False)
    return fit, frame, pd.Series(truth)


def test_verdicts(rated):
    expected = {"generous": "review", "random": "drop", "constant": "drop"}
    assert rated[0].annotators["verdict"].to_dict() == expected | {
        f"a{j}": "keep" for j in range(6)
    }


def test_the_queue_asks_about_the_least_known_items(rated):
    fit, frame, _ = rated
    pairs = bc.next_labels(fit, 10).pairs
    width = fit.items["value_high"] - fit.items["value_low"]
    assert len(pairs) == 10
    assert pairs.merge(frame.astype({"item": "str"})).empty
    assert width[pairs["item"]].min() > width.median()


def test_score(rated):
    fit, _, truth = rated
    found = bc.score(fit, truth)
    assert found["rmse"] == pytest.approx(((fit.items["value"].values - truth) ** 2).mean() ** 0.5)
    assert found["rmse"] < found["mean_rmse"]


def test_the_report_speaks_of_values_and_deciding_is_refused(rated, tmp_path):
    fit = rated[0]
    bc.write_report(fit, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "value is known to within" in page
    assert "can be accepted" not in page
    with pytest.raises(bc.DataError, match="values, not classes"):
        bc.decide(fit, 0.9)


def test_batches_merge_by_value(rated):
    batch = pd.DataFrame({"item": "new", "annotator": ["a0", "a1"], "label": [-3.25, 50]})
    merged = merge(rated[0], bc.read(batch, numeric=True))
    assert (np.diff(merged.class_values) > 0).all()
    assert list(merged.to_frame()["label"][-2:]) == ["-3.25", "50"]


def test_new_items_get_values(rated):
    batch = pd.DataFrame({"item": ["x", "y", "z"], "annotator": ["a0", "generous", "new"]})
    new = bc.predict(rated[0], batch.assign(label=55))
    width = new["value_high"] - new["value_low"]
    assert new["value"]["x"] - new["value"]["y"] == pytest.approx(11, abs=3)
    assert width["z"] > width["x"]
