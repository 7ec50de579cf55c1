"""The fit command, run as a user runs it."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd import cli
from benchmarks.dependence import panel
from tests.crowds import crowd

QUICK = ("--method", "approx", "--draws", "20", "--no-report")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    crowd(60, [0.7, 0.8, 0.9, 0.8]).frame.to_csv(tmp_path / "labels.csv", index=False)
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        monkeypatch.setattr(sys, "argv", ["bayescrowd", *arguments])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return stop.value.code, capsys.readouterr().err

    return command


@pytest.mark.slow
def test_the_example_writes_the_five_files(run, tmp_path):
    assert run("fit", "--example", "dentists", "--out", "out")[0] == 0
    names = {"items.csv", "annotators.csv", "summary.json", "fit.nc", "report.html"}
    assert {path.name for path in (tmp_path / "out").iterdir()} == names
    fit = bc.load("out/fit.nc")
    assert json.loads((tmp_path / "out/summary.json").read_text()) == fit.summary
    items = pd.read_csv("out/items.csv")
    assert items["confidence"].to_numpy() == pytest.approx(fit.probabilities.max(axis=1), abs=1e-5)
    assert fit.summary["diagnostics"]["divergences"] == 0
    assert "not_converged" not in dict(fit.warnings)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["absent.csv"], "absent.csv"),
        (["labels.csv", "--model", "best"], "no model 'best'"),
        (["labels.csv", "--model", "minimax", "--set", "sd=1"], "item_sd"),
        (["labels.csv", "--model", "minimax", "--set", "item_sd=-1"], "above 0"),
        (["labels.csv", "--model", "beta-binomial", "--classes", "0,1,2"], "two classes"),
        (["labels.csv", "--interval", "90"], "such as 0.9"),
        (["labels.csv", "--model", "majority", "--prior", "labels.csv"], "takes no --prior"),
        (["labels.csv", "--out", "labels.csv/out"], "no folder"),
        ([], "--example"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(run, tmp_path, arguments, words):
    status, message = run("fit", "--out", "out", *arguments)
    assert status == 2
    assert words in message.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_every_row_is_accounted_for_and_repeats_warn(run, tmp_path):
    with (tmp_path / "labels.csv").open("a") as file:
        file.write("i0,a0,1\ni1,a1,\n")
    status, message = run("fit", "labels.csv", "--out", "out", *QUICK)
    summary = bc.load("out/fit.nc").summary
    assert (status, summary["n_labels"], sum(summary["dropped"].values())) == (0, 241, 1)
    assert "242 rows read" in message
    assert "warning: repeated_labels" in message


def test_by_gives_each_question_the_fit_it_would_get_alone(run, tmp_path):
    frames = {name: crowd(40, [0.8] * 3, seed=n).frame for n, name in enumerate(["a", "../b"])}
    pd.concat(frames, names=["topic"]).reset_index(0).to_csv("two.csv", index=False)
    assert run("fit", "two.csv", "--by", "topic", "--out", "out", *QUICK)[0] == 0
    fits = [bc.load(folder / "fit.nc") for folder in (tmp_path / "out").iterdir()]
    alone = [bc.fit(frame, method="approx", draws=20) for frame in frames.values()]
    assert {f.probabilities.tobytes() for f in fits} == {f.probabilities.tobytes() for f in alone}


def test_a_later_run_removes_what_would_pass_for_its_own(run, tmp_path):
    run("fit", "labels.csv", "--out", "out", "--model", "minimax-descent")
    assert {"expertise.csv", "report.html"} < {path.name for path in (tmp_path / "out").iterdir()}
    run("fit", "labels.csv", "--out", "out", "--model", "majority", "--no-report")
    assert len(list((tmp_path / "out").iterdir())) == 4


def test_light_commands_never_import_pymc(run):
    run("fit", "labels.csv", "--out", "out", *QUICK)
    commands = [
        "--help",
        "convert labels.csv",
        "report out/fit.nc --out page.html",
        "fit labels.csv --out out --method approx --draws 20 --no-report",
        *(
            f"fit labels.csv --out out --no-report --model {name}"
            for name in ("majority", "dawid-skene-em", "minimax-descent")
        ),
    ]
    script = (
        "import sys; from bayescrowd.cli import app\n"
        f"for command in {commands}: app(command.split(), standalone_mode=False)\n"
        "sys.exit(bool({'pymc', 'pytensor'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_one_run_gives_the_same_files_in_any_folder(run, tmp_path):
    run("fit", "labels.csv", "--out", "a", *QUICK)
    run("fit", "labels.csv", "--out=b", *QUICK)
    for name in ("items.csv", "annotators.csv", "summary.json"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_later_batch_can_correct_labels_and_bring_gold_for_earlier_items(run, tmp_path):
    run("fit", "labels.csv", "--out", "a", *QUICK)
    other = str(1 - bc.load("a/fit.nc").data.label[0])
    (tmp_path / "fix.csv").write_text(f"item,annotator,label\ni0,a0,{other}\n")
    (tmp_path / "gold.csv").write_text("item,label\ni5,1\n")
    later = ("fit", "fix.csv", "--from", "a/fit.nc", "--gold", "gold.csv", "--out", "b", *QUICK)

    assert run(*later, "--repeats", "refuse")[0] == 2
    assert run(*later, "--repeats", "last")[0] == 0
    fit = bc.load("b/fit.nc")
    assert (fit.data.n_labels, str(fit.data.label[0])) == (240, other)
    assert (fit.summary["rows_read"], fit.items.loc["i5", "p_1"]) == (241, 1)


@pytest.mark.slow
def test_auto_on_a_cluster_discounts_copies_as_one_process_does(run, tmp_path):
    from distributed import LocalCluster

    labels, _ = panel(3, 3, np.random.default_rng(0))
    (tmp_path / "parts").mkdir()
    labels.to_frame().to_parquet(tmp_path / "parts" / "0.parquet")
    with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
        address = cluster.scheduler_address
        assert run("fit", "parts", "--scheduler", address, "--out", "out", *QUICK)[0] == 0
    found = pd.read_parquet(tmp_path / "out" / "items").set_index("item")
    expected = bc.fit(labels, method="approx", draws=20).items
    np.testing.assert_allclose(found["p_0"][expected.index], expected["p_0"], atol=1e-5)


def test_a_fit_and_its_report_leave_the_slowest_imports_out(tmp_path):
    words = "-X importtime -m bayescrowd fit --example dentists --draws 20 --method approx"
    command = [sys.executable, *words.split(), "--out", tmp_path]
    log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    # A failed import is listed too, so a package shows by its submodules.
    imported = {line.split("|")[-1].strip().rpartition(".")[0] for line in log.splitlines()}
    assert "jinja2" in imported and (tmp_path / "report.html").exists()
    assert not imported & {"matplotlib", "dask", "arviz_stats", "scipy.stats"}
