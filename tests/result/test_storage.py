import subprocess
import sys
import time

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import bayescrowd as bc
from bayescrowd.cli.outputs import write_outputs
from bayescrowd.result.catalogue import restore
from tests.crowds import crowd

IDS = ["007", "NA", "=1+1", "<b>ü</b>", "1e5", "a,b\n"]


@pytest.fixture(scope="module")
def fit():
    frame = crowd(60, [0.7, 0.8, 0.9, 0.8], 3).frame
    frame["item"] = frame["item"].replace({f"i{n}": name for n, name in enumerate(IDS)})
    return bc.fit(frame, method="approx", gold={"007": "1", "i9": "0"}, draws=20)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_saved_fit_opens_whole(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    loaded = bc.load(tmp_path / "fit.nc")
    pd.testing.assert_frame_equal(loaded.items, fit.items)
    pd.testing.assert_frame_equal(loaded.annotators, fit.annotators)
    pd.testing.assert_frame_equal(loaded.data.to_frame(), fit.data.to_frame())
    xr.testing.assert_equal(loaded.idata, fit.idata)
    assert (loaded.model, loaded.settings) == (fit.model, fit.settings)
    assert loaded.warnings == fit.warnings
    assert loaded.summary["calibration"] == fit.summary["calibration"]
    np.testing.assert_array_equal(loaded.data.gold, fit.data.gold)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: b"item,annotator,label\n",
        lambda content: content[: len(content) // 2],
        lambda content: content[:9000] + bytes([content[9000] ^ 1]) + content[9001:],
    ],
)
def test_a_damaged_file_is_named(fit, tmp_path, damage):
    path = tmp_path / "fit.nc"
    fit.save(path)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(bc.DataError, match=r"fit\.nc is damaged"):
        bc.load(path)


def test_a_newer_format_asks_for_an_upgrade(fit, tmp_path):
    fit.save(tmp_path / "fit.nc")
    with h5py.File(tmp_path / "fit.nc", "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(bc.DataError, match=r"newer format version 99.*Upgrade"):
        bc.load(tmp_path / "fit.nc")


def test_ctrl_c_while_writing_leaves_earlier_results_whole(fit, tmp_path, monkeypatch):
    write_outputs({"": bc.fit(fit.data, "majority")}, tmp_path, report=False)
    before = contents(tmp_path)

    def interrupt(self, path):
        raise KeyboardInterrupt

    monkeypatch.setattr(bc.Fit, "save", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_outputs({"": fit}, tmp_path, report=False)
    assert contents(tmp_path) == before
    assert len(list(tmp_path.iterdir())) == len(before)


@pytest.mark.parametrize(
    ("sabotage", "status"),
    [
        ("bc.Fit.save = lambda *_: os.kill(os.getpid(), 9)", -9),
        # To the writer, a limit on the size of files is a disk that fills up.
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))", 2),
    ],
)
def test_a_kill_or_a_full_disk_leaves_earlier_results_whole(fit, tmp_path, sabotage, status):
    write_outputs({"": fit}, tmp_path, report=False)
    before = contents(tmp_path)
    script = f"import os, resource, bayescrowd as bc, bayescrowd.cli as cli; {sabotage}; cli.main()"
    options = ["--example", "dentists", "--model", "majority", "--no-report", "--out", tmp_path]
    done = subprocess.run(
        [sys.executable, "-B", "-c", script, "fit", *options], capture_output=True
    )
    assert done.returncode == status
    assert b"Traceback" not in done.stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("model", [("newer", {}), ("hierarchical", {"newer_sd": 1})])
def test_a_model_from_a_later_release_asks_for_an_upgrade(model):
    with pytest.raises(bc.DataError, match="Upgrade"):
        restore({"name": model[0], "built_in": True, "settings": model[1]})


def test_an_id_that_could_not_be_saved_is_refused_before_fitting():
    frame = crowd(5, [0.8] * 3).frame.replace({"i2": "i\0two"})
    with pytest.raises(bc.DataError, match="NUL"):
        bc.read(frame)


def test_saving_again_gives_the_same_bytes(fit, tmp_path):
    fit.save(tmp_path / "first.nc")
    time.sleep(1.1)  # HDF5 can stamp what it writes with the second.
    fit.save(tmp_path / "second.nc")
    assert (tmp_path / "first.nc").read_bytes() == (tmp_path / "second.nc").read_bytes()
