"""What to label next."""

import itertools

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from bayescrowd.decisions import queue
from bayescrowd.posterior.annotators import mean_confusion
from tests.crowds import crowd


def pairs_of(frame):
    return set(zip(frame["item"], frame["annotator"]))


def brier_after(p, confusions):
    """The expected Brier score once these annotators have answered, by listing their answers."""
    total = 0
    for answers in itertools.product(range(len(p)), repeat=len(confusions)):
        joint = p * np.prod([c[:, k] for c, k in zip(confusions, answers)], axis=0)
        total += joint.sum() * (1 - ((joint / joint.sum()) ** 2).sum())
    return total


@pytest.mark.parametrize("budget", [1, 40, 2500])
def test_the_queue_is_ranked_new_and_spread(fit, people, budget):
    pairs = bc.next_labels(fit, budget).pairs
    assert len(pairs) == len(pairs_of(pairs)) == budget
    assert not pairs_of(pairs) & pairs_of(people.frame)
    assert pairs["gain"].is_monotonic_decreasing
    assert pairs["annotator"].value_counts().max() <= np.ceil(2 * budget / 12)
    assert pairs["item"].value_counts().max() <= 2 + budget / 100


def test_the_first_pair_has_the_greatest_gain_of_all(tempered, people):
    confusion, data, taken = (
        mean_confusion(tempered.posterior),
        tempered.data,
        pairs_of(people.frame),
    )
    gains = [
        brier_after(p, []) - brier_after(p, [c])
        for item, p in zip(data.items, tempered.probabilities)
        for annotator, c in zip(data.annotators, confusion)
        if (item, annotator) not in taken
    ]
    assert bc.next_labels(tempered, 1).pairs["gain"][0] == pytest.approx(max(gains))


def test_gains_on_one_item_add_up_to_its_whole_gain(fit):
    item = fit.items["confidence"].idxmin()
    weights = pd.Series(0, fit.items.index).mask(fit.items.index == item, 1)
    pairs = bc.next_labels(fit, 3, weights=weights).pairs
    p = fit.probabilities[fit.data.items.get_loc(item)]
    asked = mean_confusion(fit.posterior)[fit.data.annotators.get_indexer(pairs["annotator"])]
    assert set(pairs["item"]) == {item}
    assert pairs["gain"].sum() == pytest.approx(brier_after(p, []) - brier_after(p, asked))


def test_a_weight_moves_an_item_up(fit):
    item = fit.items["confidence"].sort_values().index[200]
    assert item not in set(bc.next_labels(fit, 10).pairs["item"])
    queue = bc.next_labels(fit, 10, weights={item: 100, "elsewhere": 2})
    assert queue.pairs["item"][0] == item
    assert "weight 1 to 599 items" in queue.advice
    assert "1 item not in the fit" in queue.advice


def test_only_those_available_are_asked(fit, people):
    queue = bc.next_labels(fit, 30, available=["a3", "newcomer"], per_annotator=10)
    assert queue.pairs["annotator"].value_counts().to_dict() == {"a3": 10, "newcomer": 10}
    assert "--per-annotator" in queue.advice
    offered = pd.DataFrame(
        itertools.product(["i1", "i2"], fit.data.annotators), columns=["item", "annotator"]
    )
    queue = bc.next_labels(fit, 100, available=offered)
    assert pairs_of(queue.pairs) == pairs_of(offered) - pairs_of(people.frame)
    assert "No other pair is left" in queue.advice


def test_spammers_and_gold_items_are_left_out(quick):
    made = crowd(400, [0.85] * 6 + [0.5], per_item=4)
    gold = pd.Series(made.truth, made.labels.items)[:50]
    pairs = bc.next_labels(quick(made.labels, gold=gold), 5000).pairs
    assert "a6" not in set(pairs["annotator"])
    assert set(pairs["item"]) == set(made.labels.items[50:])


@pytest.mark.parametrize("model", ["hierarchical", "auto"])
def test_it_says_when_more_labels_would_no_longer_pay(quick, fit, model):
    settled = quick(crowd(100, [0.97] * 14, per_item=11).labels, model)
    queue = bc.next_labels(settled, 20)
    assert queue.worthwhile == 0
    assert "would no longer pay" in queue.advice
    assert bc.next_labels(settled, 20, min_gain=0.01).pairs.empty
    assert "still pay" in bc.next_labels(fit, 20).advice


def test_a_complete_design_has_nothing_to_ask(quick):
    queue = bc.next_labels(quick(crowd(50, [0.8] * 4).labels), 5)
    assert list(queue.pairs) == ["item", "annotator", "gain"]
    assert queue.pairs.empty
    assert "--available" in queue.advice


def test_the_queue_beats_random_labels(quick):
    made = crowd(600, np.linspace(0.6, 0.9, 12))
    turn = made.frame.groupby("item").cumcount()
    start = made.frame[turn < 2]
    chosen = made.frame.merge(bc.next_labels(quick(start), 600).pairs[["item", "annotator"]])
    queued, random = (
        (quick(labels).probabilities.argmax(1) == made.truth).mean()
        for labels in (pd.concat([start, chosen]), made.frame[turn < 3])
    )
    assert queued > random + 0.02


@pytest.mark.parametrize(
    "options",
    [{"budget": 0}, {"per_annotator": 0}, {"weights": {"i1": -1}}, {"weights": {"nobody": 1}}],
)
def test_bad_options_are_refused(fit, options):
    with pytest.raises(bc.DataError):
        bc.next_labels(fit, **{"budget": 5} | options)


def test_the_shorter_search_among_many_classes_gains_nearly_as_much(quick, monkeypatch):
    made = crowd(500, np.linspace(0.3, 0.8, 30), n_classes=120, per_item=3)
    fit = quick(made.labels, "dawid-skene-em")
    short = bc.next_labels(fit, 20).pairs
    monkeypatch.setattr(queue, "LEAST_EFFORT", 1)
    assert short["gain"].sum() > 0.9 * bc.next_labels(fit, 20).pairs["gain"].sum()
