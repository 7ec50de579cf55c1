from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd


def tasks(classes):
    simulated = crowd(120, [0.6, 0.8, 0.85, 0.95], len(classes))
    frame = pd.DataFrame(
        {
            "task": 1000 - simulated.frame["item"].str[1:].astype(int),
            "worker": simulated.frame["annotator"],
            "label": np.array(classes)[simulated.frame["label"].astype(int)],
        }
    )
    return frame, pd.Series(np.array(classes)[simulated.truth], 1000 - np.arange(120))


@pytest.mark.parametrize("classes", [[2, 10, -1], [False, True], [0.5, 1.0], ["cat", "dog"]])
def test_the_aggregator_keeps_crowdkits_conventions(classes):
    frame, truth = tasks(classes)
    aggregator = bc.Aggregator(method="approx", options={"draws": 20})
    labels = aggregator.fit_predict(frame)

    assert (labels.name, labels.index.name, labels.dtype) == ("agg_label", "task", truth.dtype)
    assert (labels[truth.index] == truth).mean() > 0.9
    assert sorted(aggregator.probas_.columns) == sorted(classes)
    np.testing.assert_allclose(aggregator.probas_.sum(axis=1), 1)
    skills = aggregator.skills_
    assert (skills.name, skills.index.name, skills.idxmin()) == ("skill", "worker", "a0")


def test_the_aggregator_takes_true_labels():
    frame, truth = tasks([0, 1])
    known = 1 - truth[:2]
    probas = bc.Aggregator("dawid-skene-em").fit_predict_proba(frame, known)
    assert [probas.loc[task, label] for task, label in known.items()] == [1, 1]


def test_the_aggregator_names_a_missing_column():
    with pytest.raises(bc.DataError, match="worker"):
        bc.Aggregator().fit(tasks([0, 1])[0].drop(columns="worker"))


@dataclass(frozen=True)
class OneCoin(bc.Model):
    name = "one-coin"
    hits: float = 4.0

    def build(self, data):
        import pymc as pm

        with bc.new_model(data) as model:
            k = data.n_classes
            prevalence = pm.Deterministic("prevalence", pm.math.ones(k) / k, dims="truth")
            coin = pm.Beta("coin", self.hits, 2, dims="annotator")[:, None, None]
            confusion = coin * np.eye(k) + (1 - coin) * (1 - np.eye(k)) / (k - 1)
            pm.Deterministic("confusion", confusion, dims=("annotator", "truth", "label"))
            bc.observe_confusion(data, prevalence, confusion)
        return model


@pytest.mark.slow
def test_a_users_own_model_gets_the_tables_and_the_report(small_crowd, tmp_path):
    bc.fit(small_crowd.labels, OneCoin(), draws=100, tune=150).save(tmp_path / "fit.nc")
    fit = bc.load(tmp_path / "fit.nc")
    assert (fit.summary["model"], fit.summary["model_settings"]) == ("one-coin", {"hits": 4.0})
    np.testing.assert_allclose(fit.annotators["coin"], [0.55, 0.65, 0.75, 0.9] * 3, atol=0.15)
    bc.write_report(fit, tmp_path / "report.html")
    assert "one-coin" in (tmp_path / "report.html").read_text()
