"""The fit command, run as a user runs it."""

import json
import subprocess
import sys

import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd import cli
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
