"""A user's own model, saved and loaded."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.result import custom_models
from tests.crowds import crowd

pytestmark = pytest.mark.slow

FRAME = crowd(60, [0.6, 0.7, 0.8, 0.9], 3).frame


@dataclass(frozen=True)
class MyRatings(bc.Scalar):
    name = "my-ratings"
    blunder_rate: float = 0.2


@dataclass(frozen=True)
class MyItems(bc.ItemResponse):
    name = "my-items"
    nodes: int = 5


@dataclass(frozen=True)
class MyGrid(bc.ItemResponse):
    name = "my-grid"

    @property
    def grid(self):
        return np.array([-3.0, 0.0, 3.0])


def saved_and_loaded(model, folder):
    fit = bc.fit(FRAME, model, draws=20, tune=40, chains=1)
    fit.save(folder / "first.nc")
    bc.load(folder / "first.nc").save(folder / "again.nc")
    return fit, bc.load(folder / "again.nc")


@pytest.mark.parametrize("model", [MyRatings(), MyItems(), MyGrid()], ids=lambda m: m.name)
def test_it_predicts_and_reports_as_before(model, tmp_path):
    fit, loaded = saved_and_loaded(model, tmp_path)

    assert (loaded.model.name, loaded.model.numeric) == (model.name, model.numeric)
    assert loaded.summary == fit.summary
    pd.testing.assert_frame_equal(bc.predict(loaded, FRAME), bc.predict(fit, FRAME), atol=1e-5)
    before, after = (
        f.with_log_likelihood().idata["log_likelihood"]["labels"] for f in (fit, loaded)
    )
    np.testing.assert_allclose(after, before, atol=1e-4)
    strangers = bc.predict(loaded, FRAME.replace({"a0": "new"}))
    assert np.isfinite(strangers.select_dtypes("number")).all(axis=None)
    bc.write_report(loaded, tmp_path / "report.html")
    assert model.name in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_components_too_large_to_save_get_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(custom_models, "MOST_VALUES", 10)
    fit, loaded = saved_and_loaded(MyGrid(), tmp_path)
    assert "my-grid (grid)" in dict(loaded.warnings)["code_not_saved"]
    pd.testing.assert_frame_equal(loaded.items, fit.items)
