"""The simulate command."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import bayescrowd as bc
from bayescrowd import simulation
from bayescrowd.cli import app


def simulate(out, flags=""):
    return CliRunner().invoke(app, ["simulate", "--out", str(out), *flags.split()])


@pytest.mark.parametrize("annotators", [6, 60])
def test_labels_have_the_stated_design_and_accuracy(tmp_path, annotators):
    simulate(tmp_path, f"--items 20000 --annotators {annotators} --classes 3 --per-item 4")

    labels = pd.read_csv(tmp_path / "labels.csv")
    truth = pd.read_csv(tmp_path / "truth.csv").set_index("item")["label"]
    stated = pd.read_csv(tmp_path / "true_accuracy.csv")["accuracy"]
    right = (labels["label"] == labels["item"].map(truth)).groupby(labels["annotator"])

    assert len(labels) == 80_000
    assert (labels.groupby("item")["annotator"].nunique() == 4).all()
    assert (np.abs(right.mean() - stated) < 2 / np.sqrt(right.size())).all()
    assert stated.min() < 0.45 < 0.7 < stated.max()


def test_both_formats_hold_the_same_labels_and_no_stale_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(simulation, "BLOCK_LABELS", 200)
    simulate(tmp_path, "--items 300 --format parquet")
    simulate(tmp_path, "--items 100 --format parquet")
    simulate(tmp_path, "--items 100")
    simulate(tmp_path / "other", "--items 100 --seed 1")

    assert len(list((tmp_path / "labels").iterdir())) == 3
    for name in ("labels", "truth"):
        assert (
            pd.read_parquet(tmp_path / name)
            .astype(int)
            .equals(pd.read_csv(tmp_path / f"{name}.csv"))
        )
    labels = bc.read(tmp_path / "labels").to_frame()
    assert labels.equals(bc.read(tmp_path / "labels.csv").to_frame())
    assert not labels.equals(bc.read(tmp_path / "other" / "labels.csv").to_frame())


@pytest.mark.parametrize(
    "flags",
    [
        "--items 0",
        "--classes 1",
        "--classes 900",
        "--per-item 51",
        "--accuracy 75",
        "--spammers -1",
        "--format xml",
    ],
)
def test_bad_flags_are_named_and_nothing_is_written(tmp_path, flags):
    error = simulate(tmp_path / "out", flags).exception

    assert isinstance(error, bc.DataError)
    assert flags.split()[0] in str(error)
    assert not (tmp_path / "out").exists()
