"""The cluster fit, on real worker processes at 127.0.0.1."""

import json
import os
import signal
import socket
from functools import partial

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.cli.cluster import fit_folder
from bayescrowd.inference import distributed
from bayescrowd.inference.approx import em
from bayescrowd.inference.settings import Settings
from bayescrowd.io.options import Options
from bayescrowd.pipeline import cluster
from bayescrowd.pipeline.job import Job
from bayescrowd.pipeline.registry import choose_recipe
from bayescrowd.pipeline.side_by_side import fit_many
from bayescrowd.simulation import Crowd
from benchmarks.common import fit_alone
from benchmarks.dependence import panel
from tests.crowds import crowd

pytestmark = pytest.mark.slow

SETTINGS = Settings("approx", draws=20, progress=False)


@pytest.fixture(scope="module")
def workers():
    dask = pytest.importorskip("distributed")
    with (
        dask.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as local,
        dask.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def few_rounds(monkeypatch):
    """Each round waits on the scheduler, and a few show a difference as well as many."""
    monkeypatch.setattr(em, "TOLERANCE", 3e-3)
    monkeypatch.setattr(em, "MOST_TILTED_ROUNDS", 3)


@pytest.fixture
def fit_parts(workers, tmp_path):
    def fit_parts(frame, model=None, gold=None, **options):
        folder = tmp_path / "labels"
        folder.mkdir(exist_ok=True)
        for number, rows in enumerate(np.array_split(np.arange(len(frame)), 3)):
            frame.iloc[rows].to_parquet(
                folder / f"{number}.parquet", index=False, row_group_size=99
            )
        fit = cluster.fit_on_cluster(
            folder,
            tmp_path / "items",
            Job(choose_recipe(model or bc.DawidSkene()), SETTINGS),
            scheduler=workers.scheduler.address,
            options=Options(**options),
            gold=gold,
        )
        return fit, pd.read_parquet(tmp_path / "items").set_index("item")

    return fit_parts


def shuffled(classes=3, items=600):
    """Labels whose items are spread over the files, and their truth."""
    labels, truth = next(Crowd(items, 15, classes, 4).blocks())
    return labels.sample(frac=1, random_state=0, ignore_index=True), truth


def assert_same(fit, items, expected, but=()):
    close = partial(pd.testing.assert_frame_equal, atol=1e-6, rtol=0)
    assert len(items) == len(expected.items)
    close(items.loc[expected.items.index], expected.items)
    close(*(each.annotators.drop(columns=list(but)) for each in (fit, expected)))
    for key in ("classes", "n_items", "n_labels", "n_gold", "rows_read", "dropped"):
        assert fit.summary[key] == expected.summary[key]


@pytest.mark.parametrize(
    ("model", "classes"),
    [
        *((model, 3) for model in (bc.Hierarchical(), bc.DawidSkene(), bc.Minimax(), bc.Ordinal())),
        *((model, 2) for model in (bc.BetaBinomial(), bc.ItemResponse())),
    ],
)
def test_the_result_is_that_of_one_process(fit_parts, model, classes):
    frame, truth = shuffled(classes)
    expected = fit_alone(model, bc.read(frame, gold=truth[:40]), SETTINGS)

    assert_same(*fit_parts(frame, model, gold=truth[:40]), expected)


def test_a_recipe_s_weights_and_calibration_reach_the_workers(fit_parts):
    labels, _ = panel(3, 3, np.random.default_rng(0))
    expected = Job(choose_recipe("auto"), SETTINGS).run(labels)

    assert expected.predictor.treatment.discount is not None
    assert_same(*fit_parts(labels.to_frame(), "auto"), expected)


def test_gold_its_chances_and_repeats_are_calibrated_as_in_one_process(fit_parts):
    frame, truth = shuffled()
    frame = pd.concat([frame, frame[:200]], ignore_index=True)
    gold = truth[:80].assign(inclusion=np.linspace(0.05, 0.5, 80))
    expected = Job(choose_recipe("auto"), SETTINGS).run(bc.read(frame, gold=gold))

    fit, items = fit_parts(frame, "auto", gold=gold)

    assert_same(fit, items, expected)
    pd.testing.assert_frame_equal(fit.data.gold_frame(), expected.data.gold_frame())
    assert fit.trust == expected.trust and fit.trust.level == "checked"


def test_a_calibrated_sample_speaks_for_all_the_items(fit_parts, monkeypatch):
    monkeypatch.setattr(cluster, "SAMPLE_LABELS", 2000)
    frame, truth = shuffled(items=3000)

    fit, items = fit_parts(frame, "auto", gold=truth[:60])

    assert "sampled" in dict(fit.warnings) and fit.data.n_items < len(items) / 2
    pd.testing.assert_frame_equal(items.loc[fit.items.index], fit.items, atol=1e-5)
    for name, share in fit.summary["prevalence"].items():
        assert share["low"] < items[f"p_{name}"].mean() < share["high"]
    assert fit.annotators["n_gold"].sum() == 60 * 4


def test_items_sampled_for_their_rare_annotators_do_not_move_the_prevalence(fit_parts, monkeypatch):
    monkeypatch.setattr(cluster, "SAMPLE_LABELS", 3000)
    rng, frames = np.random.default_rng(0), []
    for name, n_items, n_annotators, share in ("usual", 9500, 10, 0.1), ("odd", 500, 50, 0.8):
        _, uniform, frame = crowd(n_items, [0.95] * n_annotators, per_item=3)
        flip = (uniform ^ (rng.random(n_items) < share)).repeat(3)
        frames.append((name + frame).assign(label=frame["label"].astype(int) ^ flip))

    fit, items = fit_parts(pd.concat(frames), "auto")

    assert fit.items["p_1"].mean() > 0.25
    assert fit.summary["prevalence"]["1"]["mean"] == pytest.approx(items["p_1"].mean(), abs=0.03)


def test_a_worker_killed_mid_run_changes_nothing(fit_parts, workers, monkeypatch):
    frame, _ = shuffled()
    total, rounds, killed = distributed.ClusterItems.total, [], []

    def total_with_a_death(items, *arguments):
        rounds.append(None)
        if len(rounds) == 5:
            holder = workers.who_has(items.parts[:1]).popitem()[1][0]
            killed.append(workers.run(os.getpid, workers=[holder])[holder])
            os.kill(killed[0], signal.SIGKILL)
        return total(items, *arguments)

    monkeypatch.setattr(distributed.ClusterItems, "total", total_with_a_death)
    found = fit_parts(frame, bc.Hierarchical())

    assert killed
    assert len(rounds) > 6
    assert_same(*found, fit_alone(bc.Hierarchical(), bc.read(frame), SETTINGS))


@pytest.mark.parametrize("repeats", ["keep", "first", "last"])
def test_untidy_rows_are_read_and_counted_as_in_one_process(fit_parts, repeats):
    frame, _ = shuffled()
    frame = pd.concat([frame, frame[:50].assign(label=0)], ignore_index=True)
    label = frame["label"].map({0: "cat", 1: "dog", 2: "eel"})
    label[:700] = label[:700].str.title()
    label[[3, 900, 2000]], label[[5, 1500]], label[7], label[[9, 2200]] = (
        None,
        "skip",
        "a|b",
        " eel",
    )
    frame = frame.assign(label=label).rename(columns={"annotator": "worker_id"})
    options = {"repeats": repeats, "missing": "skip"}
    expected = fit_alone(bc.DawidSkene(), bc.read(frame, **options), SETTINGS)

    fit, items = fit_parts(frame, **options)

    assert_same(fit, items, expected)
    assert sorted(fit.data.notes) == sorted(expected.data.notes)


def test_a_large_input_keeps_a_sample_and_says_so(fit_parts, monkeypatch):
    monkeypatch.setattr(cluster, "SAMPLE_LABELS", 400)
    frame, truth = shuffled()

    fit, items = fit_parts(frame, gold=truth[:5])

    assert fit.data.n_labels < len(frame) / 2
    assert [notice.code for notice in fit.warnings] == ["sampled"]
    assert fit.annotators["reason"].str.startswith("In the sample").all()
    whole = fit_alone(bc.DawidSkene(), bc.read(frame, gold=truth[:5]), SETTINGS)
    assert_same(fit, items, whole, but=["verdict", "reason"])


def changed(frame, row, **cells):
    frame = frame.astype(str)
    for column, value in cells.items():
        frame.loc[row, column] = value
    return frame


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda f: changed(f, 805, item=""), {}, r"1\.parquet, row 5: the item is empty"),
        (
            lambda f: changed(f, 1601, label="x"),
            {"classes": "0,1,2"},
            r"2\.parquet, row 1: the label",
        ),
        (lambda f: pd.concat([f, f[:1]]), {"repeats": "refuse"}, r"2\.parquet, row 799: annotator"),
        (lambda f: f.rename(columns={"label": "x"}), {}, "no column for the label"),
        (lambda f: f.assign(label=f.index), {}, "free text"),
        (lambda f: f.assign(label=""), {}, "no labels to use"),
        (lambda f: f.assign(question=f.index // 800), {}, "several questions"),
        (lambda f: f, {"gold": {"nowhere": 1}}, "item 'nowhere' is not in"),
        (lambda f: f, {"gold": {"1": 7}}, "'7' is not one of the classes"),
        (lambda f: f, {"model": bc.BetaBinomial()}, "needs two classes"),
        (lambda f: f, {"model": bc.Scalar()}, "and serves .*minimax.*without --scheduler"),
    ],
)
def test_bad_input_gets_the_usual_error(fit_parts, spoil, options, message):
    with pytest.raises(bc.DataError, match=message):
        fit_parts(spoil(shuffled()[0]), **options)


def test_the_command_replaces_earlier_results_only_when_it_succeeds(workers, tmp_path):
    source, out = tmp_path / "labels", tmp_path / "out"
    source.mkdir()
    shuffled()[0].to_parquet(source / "all.parquet")
    (source / "_SUCCESS").touch()
    (out / "items").mkdir(parents=True)
    for stale in ("fit.nc", "items.csv", "items/part-00007.parquet"):
        (out / stale).touch()
    command = partial(
        fit_folder,
        str(source),
        out,
        Job(choose_recipe(bc.DawidSkene()), SETTINGS),
        scheduler=workers.scheduler.address,
        report=False,
    )

    command()
    files = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    (source / "notes.txt").write_text("not labels")
    with pytest.raises(bc.DataError, match=r"notes\.txt cannot be read as Parquet"):
        command()

    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == files
    assert {str(path.relative_to(out)) for path in files} == {
        "annotators.csv",
        "fit.nc",
        "items/part-00000.parquet",
        "summary.json",
    }
    assert json.loads(files[out / "summary.json"])["method"] == "approx"
    assert bc.load(out / "fit.nc").data.n_items == 600


def test_a_scheduler_that_does_not_answer_is_named(workers, monkeypatch):
    monkeypatch.setattr(distributed, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with (
            pytest.raises(bc.DataError, match="No Dask scheduler answers"),
            distributed.connect(address),
        ):
            pass


@pytest.mark.parametrize("on_cluster", [False, True])
def test_questions_side_by_side_equal_questions_one_by_one(workers, on_cluster, monkeypatch):
    monkeypatch.undo()  # Here the workers run EM, and they have the usual tolerance.
    questions = {f"q{k}": bc.read(shuffled(k, 100)[0]) for k in (4, 2, 3)}
    fit_one = partial(fit_alone, bc.Hierarchical())
    scheduler = workers.scheduler.address if on_cluster else None
    settings = Settings("approx", draws=20, cores=2)

    fits = fit_many(questions, fit_one, settings, scheduler=scheduler)

    assert list(fits) == list(questions)
    for name, labels in questions.items():
        pd.testing.assert_frame_equal(fits[name].items, fit_one(labels, settings).items)
    if on_cluster:
        with pytest.raises(bc.DataError, match="needs two classes"):
            fit_many(
                questions, partial(fit_alone, bc.BetaBinomial()), settings, scheduler=scheduler
            )
