"""The commands that work on a saved fit."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.cli.terminal import print_summary


def table(text):
    return pd.read_csv(io.StringIO(text), dtype={"label": "str"}, index_col=0)


def test_decide(run, saved, fit):
    status, out, err = run("decide", saved, "--confidence", 0.9)
    decided = bc.decide(fit, 0.9)
    assert status == 0
    pd.testing.assert_frame_equal(table(out), decided.items)
    assert f"Accepted {decided.accepted} of 600 items" in err


def test_next(run, saved):
    _, out, err = run("next", saved, "--budget", 7)
    assert out.splitlines()[0] == "item,annotator,gain"
    assert len(out.splitlines()) == 8
    assert "still pay" in err


def test_score(run, saved, fit, people, tmp_path):
    truth = pd.Series(people.truth, people.labels.items.rename("item"), name="label")
    truth.to_csv(tmp_path / "truth.csv")
    expected = bc.score(fit, truth)
    words = ("score", saved, "--truth", tmp_path / "truth.csv")
    assert run(*words)[1].startswith(f"accuracy {expected['accuracy']:.4f}\nlog_loss ")
    assert json.loads(run(*words, "--json")[1]) == expected


@pytest.mark.parametrize(
    ("what", "shape"),
    [("soft", (600, 3)), ("draws", (600, 20)), ("trade-off", (8, 4)), ("suspect-gold", (0, 4))],
)
def test_export(run, saved, what, shape):
    assert table(run("export", saved, what)[1]).shape == shape


def test_task(run, saved, people, tmp_path):
    people.frame.assign(site=["[red]x"] * 900 + ["y"] * 900).to_csv(tmp_path / "l.csv", index=False)
    _, out, _ = run("task", saved, "--groups", tmp_path / "l.csv", "--group-by", "site")
    assert "Krippendorff's alpha" in out
    assert out.count("[red]x") == 3
    assert len(json.loads(run("task", saved, "--json")[1])["prevalence"]) == 3


def test_predict(run, saved, tmp_path):
    (tmp_path / "new.csv").write_text("id,who,label\n=1+1,a3,2\n=1+1,stranger,2\nb,a3,\n")
    _, out, err = run("predict", saved, tmp_path / "new.csv", "--annotator", "who")
    assert table(out)["label"].to_dict() == {"'=1+1": "2"}
    assert "1 dropped" in err
    assert "knows 1 of these 2 annotators" in err


@pytest.mark.parametrize(
    "words",
    [
        ("decide", "--confidence", 90),
        ("decide", "--costs", "absent.csv"),
        ("next", "--budget", -3),
        ("audit", "--budget", 0),
        ("task", "--target", 95),
        ("task", "--group-by", "site"),
        ("score", "--truth", "absent.csv"),
        ("export", "draws", "--draws", 0),
        ("report", "--out", "."),
    ],
)
def test_bad_input_gets_one_message(run, saved, words):
    status, out, err = run(words[0], saved, *words[1:])
    assert (status, out) == (2, "")
    assert err.splitlines()[-1].startswith("error: ")


def test_the_report_never_replaces_its_fit(run, saved):
    assert run("report", saved, "--out", saved)[0] == 2
    assert bc.load(saved).data.n_items == 600


def test_the_report_command_needs_no_pymc(saved, tmp_path):
    words = ["report", str(saved), "--out", str(tmp_path / "r.html"), "--confidence", "0.8"]
    code = (
        "import sys; from bayescrowd.cli import app; "
        f"app({words!r}, standalone_mode=False); "
        "assert not {'pymc', 'pytensor'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "at 80% confidence" in page
    assert "--confidence 0.8" in page


def test_the_terminal_summary_is_short(fit, tmp_path, capsys):
    print_summary(fit, tmp_path)
    out = capsys.readouterr().out
    assert len(out.splitlines()) <= 8
    assert "1,800 labels of 600 items by 12 annotators" in out
    assert "approximate" in out
