import numpy as np
import pytest

import bayescrowd as bc
from bayescrowd.diagnostics.dependence import find_dependence
from benchmarks.dependence import answer, as_labels, panel, sparse_crowd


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
