"""From a fit to an expert and back, and the trust that each step reports."""

import io
import json

import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd

QUICK = ("--method", "approx", "--draws", 30, "--no-report")
IDS = ["007", "7", "NA", "=1+1", "1e5", "a,b", "Zoë"]


def table(text):
    return pd.read_csv(io.StringIO(text), dtype="str", keep_default_na=False)


def test_an_audit_goes_back_into_the_fit(run, tmp_path):
    made = crowd(150, [0.75, 0.8, 0.9, 0.85])
    made.frame.to_csv(tmp_path / "labels.csv", index=False)
    first, second, gold = tmp_path / "first", tmp_path / "second", tmp_path / "gold.csv"

    _, before, _ = run("fit", tmp_path / "labels.csv", "--out", first, *QUICK)
    status, picks, advice = run("audit", first / "fit.nc", "--budget", 40)
    assert status == 0 and "Picked 40 items." in advice
    picks = table(picks)
    assert list(picks) == ["item", "inclusion"]
    picks.assign(label=made.truth[picks["item"].str[1:].astype(int)]).to_csv(gold, index=False)
    (tmp_path / "labels.csv").unlink()
    status, after, err = run(
        "fit", "--from", first / "fit.nc", "--gold", gold, "--out", second, *QUICK
    )

    assert status == 0 and "Gold labels for 40 items." in err
    for folder, text, level in (first, before, "unchecked"), (second, after, "checked"):
        trust = json.loads((folder / "summary.json").read_text())["trust"]
        assert trust["level"] == level and f"Trust: {level}. " in text
    fit = bc.load(second / "fit.nc")
    kept = fit.data.gold_frame().set_index("item")["inclusion"]
    assert kept[picks["item"]].tolist() == pytest.approx(picks["inclusion"].astype(float).tolist())
    assert pd.read_csv(second / "annotators.csv")["n_gold"].tolist() == [40] * 4
    again = table(run("audit", second / "fit.nc", "--budget", 500)[1])
    assert len(again) == 110 and not again["item"].isin(picks["item"]).any()


def test_ids_stay_text_there_and_back(run, tmp_path):
    frame = crowd(7, [0.8] * 3).frame.replace({f"i{n}": name for n, name in enumerate(IDS)})
    fit = bc.fit(frame, "majority", progress=False)
    fit.save(tmp_path / "fit.nc")
    assert sorted(bc.audit(fit, 7)["item"]) == sorted(IDS)

    _, out, err = run("audit", tmp_path / "fit.nc", "--budget", 9)
    assert "Picked 7 items, which is all that have no gold." in err and "'=1+1" in out
    table(out).assign(label="1").to_csv(tmp_path / "gold.csv", index=False)
    assert bc.read(frame, gold=tmp_path / "gold.csv").n_gold == 7


def test_an_audit_without_the_experts_answers_is_refused(run, saved, tmp_path):
    (tmp_path / "gold.csv").write_text(run("audit", saved, "--budget", 5)[1])
    words = "--from", saved, "--gold", tmp_path / "gold.csv", "--out", tmp_path / "out"
    status, _, err = run("fit", *words, *QUICK)
    assert status == 2 and "Add a column 'label'" in err
