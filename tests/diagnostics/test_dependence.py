from itertools import pairwise

import numpy as np
import pytest

import bayescrowd as bc
from bayescrowd.diagnostics.dependence import find_dependence
from benchmarks.dependence import answer, as_labels, colluders, panel, sparse_crowd


def accuracy(fit, truth):
    return (fit.probabilities.argmax(axis=1) == truth).mean()


@pytest.mark.parametrize("n_classes", [2, 4])
def test_copies_are_found_and_counted_once(n_classes):
    alone, truth = panel(n_classes, 0, np.random.default_rng(0))
    copied, _ = panel(n_classes, 3, np.random.default_rng(0))
    before, after = (bc.fit(data, method="approx", draws=20) for data in (alone, copied))

    assert "dependent_annotators" not in dict(before.warnings)
    assert "counted once" in dict(after.warnings)["dependent_annotators"]
    assert after.summary["dependence"]["groups"] == [["0", "5", "6", "7"]]
    assert after.summary["dependence"]["effective_annotators"] == pytest.approx(5, abs=0.3)
    assert accuracy(after, truth) > accuracy(before, truth) - 0.02
    assert after.annotators.loc["0", "accuracy"] == pytest.approx(0.65, abs=0.06)
    np.testing.assert_allclose(bc.predict(after, copied)["confidence"], after.items["confidence"])


def test_a_named_model_warns_but_stays_itself():
    copied, truth = panel(2, 3, np.random.default_rng(0))
    fit = bc.fit(copied, "dawid-skene", "approx", draws=20)
    assert "--model auto" in dict(fit.warnings)["dependent_annotators"]
    assert accuracy(fit, truth) < 0.75


def test_two_families_in_a_larger_panel():
    rng = np.random.default_rng(1)
    truth = rng.integers(3, size=800)
    sources = [answer(truth, 0.7, 3, rng) for _ in range(2)]
    answers = [answer(source, 0.9, 3, rng) for source in sources for _ in range(3)]
    answers += [answer(truth, a, 3, rng) for a in (0.6, 0.7, 0.8, 0.9)]
    found, _ = find_dependence(as_labels(np.stack(answers), 3))
    assert found.groups == [["0", "1", "2"], ["3", "4", "5"]]


def experts(rng):
    truth = rng.integers(2, size=3000)
    return as_labels(np.stack([answer(truth, a, 2, rng) for a in (0.6, 0.7, 0.7, 0.98, 0.99)]), 2)


def hard_items(rng):
    truth, difficulty = rng.integers(3, size=2000), rng.normal(0, 2, 2000)
    rates = 1 / (1 + 2 * np.exp(difficulty - rng.normal(2, 0.8, (8, 1))))
    return as_labels(np.stack([answer(truth, rate, 3, rng) for rate in rates]), 3)


@pytest.mark.parametrize("make", [experts, hard_items, lambda rng: sparse_crowd(3, rng)[0]])
def test_agreement_without_copying_is_no_dependence(make):
    assert not any(
        find_dependence(make(np.random.default_rng(seed)))[0].groups for seed in range(5)
    )


def ring_ids(sizes):
    edges = np.cumsum([0, *sizes])
    return [[str(j) for j in range(start, end)] for start, end in pairwise(edges)]


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"k": 2},
        {"k": 10},
        {"rings": (2,)},
        {"rings": (14,), "k": 2},
        {"rings": (17,)},
        {"rings": (10, 10)},
        {"rings": (4, 9), "k": 2},
        {"rings": (14,), "loyalty": 0.8},
        {"loyalty": 0.7, "accuracy": 0.95},
        {"n_items": 150},
        {"per_item": 2},
        {"per_item": 30, "n_items": 100},
        {"n_annotators": 5, "rings": (2,), "n_items": 200},
        {"n_annotators": 100, "rings": (37,)},
        {"accuracy": np.repeat([0.8, 1 / 3], [12, 7])},
        {"accuracy": np.repeat([0.8, 0.15], [15, 4]), "k": 2},
    ],
    ids=lambda kind: ",".join(f"{k}={v}" if np.size(v) < 3 else k for k, v in kind.items()),
)
def test_each_ring_is_named_and_worth_one_annotator(kind):
    rings = kind.get("rings", (11,))
    for seed in range(3):
        data, _ = colluders(np.random.default_rng(seed), **kind)
        found, weight = find_dependence(data)
        assert found.groups == ring_ids(rings)
        assert found.effective_annotators == pytest.approx(
            data.n_annotators - sum(rings) + len(rings)
        )
        assert (weight[sum(rings) :] == 1).all()


@pytest.mark.parametrize("kind", [{}, {"rings": (14,), "k": 2}, {"rings": (8, 8)}], ids=str)
def test_a_ring_does_not_outvote_the_crowd(kind):
    data, truth = colluders(np.random.default_rng(0), **kind)
    size = sum(kind.get("rings", (11,)))
    fit = bc.fit(data, method="approx", draws=20)
    honest_vote = data.take_rows(data.annotator >= size).votes.argmax(axis=1)

    assert accuracy(fit, truth) > max(0.8, (honest_vote == truth).mean() - 0.02)
    assert (fit.annotators["verdict"][size:] == "keep").all()
    assert (fit.annotators["verdict"][:size] == "drop").mean() > 0.85
    assert all(f"'{j}'" in dict(fit.warnings)["dependent_annotators"] for j in range(size))


def test_gold_says_which_bloc_is_the_crowd():
    data, truth = colluders(np.random.default_rng(0), rings=(18,), loyalty=0.85)
    gold = np.where(np.arange(data.n_items) < 60, truth, -1)
    assert find_dependence(data)[0].groups == [[str(j) for j in range(18, 30)]]
    assert find_dependence(data.with_gold(gold))[0].groups == ring_ids([18])


def test_copies_are_found_beside_a_ring():
    rng = np.random.default_rng(0)
    truth, script = rng.integers(3, size=(2, 1000))
    judges = [answer(truth, a, 3, rng) for a in (0.65, 0.75, 0.8, 0.85, 0.9)]
    found, _ = find_dependence(as_labels(np.stack([script] * 3 + judges[:1] * 2 + judges), 3))
    assert found.groups == ring_ids([3, 3])


@pytest.mark.parametrize(("copies", "size", "per_item"), [(11, 30, 5), (6, 10, 10)])
def test_copies_of_a_weak_judge_are_named_and_not_the_rest(copies, size, per_item):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=1500)
    weak = answer(truth, 0.62, 2, rng)
    answers = [answer(weak, 0.97, 2, rng) for _ in range(copies)]
    answers = np.stack(answers + [answer(truth, 0.8, 2, rng) for _ in range(size - copies)])
    answers[rng.random(answers.shape).argsort(axis=0) >= per_item] = -1
    assert find_dependence(as_labels(answers, 2))[0].groups == ring_ids([copies])


def guessers(rng):
    accuracy = np.repeat([0.8, 0.5], 150)
    return colluders(rng, 2, (), n_annotators=300, accuracy=accuracy)[0]


def contrarians(rng):
    return colluders(rng, 2, (), accuracy=np.repeat([0.8, 0.15], [20, 10]))[0]


def one_answer(rng):
    data, _ = colluders(rng, 3, ())
    return data.with_labels(np.where(data.annotator < 10, 0, data.label))


def two_teams(rng):
    """Each team has its own items, and they share five."""
    truth = rng.integers(3, size=600)
    answers = np.stack([answer(truth, 0.8, 3, rng) for _ in range(10)])
    answers[:6, 305:] = answers[6:, :300] = -1
    return as_labels(answers, 3)


@pytest.mark.parametrize("make", [guessers, contrarians, one_answer, two_teams])
def test_disagreeing_with_the_crowd_is_no_ring(make):
    assert not any(
        find_dependence(make(np.random.default_rng(seed)))[0].groups for seed in range(5)
    )


def test_a_copy_of_a_busy_annotator_is_found_among_hundreds():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=20_000)
    answers = np.stack([answer(truth, a, 4, rng) for a in rng.uniform(0.5, 0.9, 300)])
    turn = rng.random(answers.shape) / rng.lognormal(0, 1, (300, 1))
    answers[turn > np.partition(turn, 4, axis=0)[4]] = -1
    source = np.argsort((answers >= 0).sum(axis=1))[250]
    found, _ = find_dependence(as_labels(np.vstack([answers, answers[source]]), 4))
    assert found.groups == [[str(source), "300"]]
