"""Labels as a value: its counts, its parts and its tables."""

import numpy as np
import pandas as pd
import pytest

from bayescrowd.data import NO_GOLD, Labels


@pytest.fixture
def labels():
    """Ann labels p twice, no one labels q, and r has gold."""
    item, annotator, label = np.array([[0, 0, 0, 2], [0, 0, 1, 1], [0, 1, 1, 0]], np.int32)
    return Labels(
        item=item,
        annotator=annotator,
        label=label,
        items=pd.Index(["p", "q", "r"]),
        annotators=pd.Index(["ann", "bob"]),
        classes=("cat", "dog"),
        gold=np.array([NO_GOLD, NO_GOLD, 1], np.int32),
        item_prior=np.array([[0.5, 0.5], [0.9, 0.1], [0.2, 0.8]]),
    )


def test_counts(labels):
    assert labels.votes.tolist() == [[1, 2], [0, 0], [1, 0]]
    assert labels.labels_per_item.tolist() == [3, 0, 1]
    assert labels.labels_per_annotator.tolist() == [2, 2]
    assert labels.n_repeats == 1


@pytest.mark.parametrize("name", ["item", "annotator", "label", "gold"])
def test_codes_cannot_be_changed(labels, name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(labels, name)[0] = 1


def test_taking_items_keeps_each_with_its_gold_and_prior(labels):
    some = labels.take_items(np.array([False, True, True]))
    assert some.to_frame().to_numpy().tolist() == [["r", "bob", "cat"]]
    assert some.gold_frame().to_numpy().tolist() == [["r", "dog"]]
    assert some.item_prior.tolist() == [[0.9, 0.1], [0.2, 0.8]]


def test_a_changed_copy_counts_its_own_votes(labels):
    before = labels.votes.copy()
    assert labels.take_rows(labels.annotator == 0).votes.tolist() == [[1, 1], [0, 0], [0, 0]]
    assert labels.with_labels(np.zeros(4, int)).votes.tolist() == [[3, 0], [0, 0], [1, 0]]
    np.testing.assert_array_equal(labels.votes, before)
