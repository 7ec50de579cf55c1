import math

import numpy as np
import pandas as pd
import pytest

import bayescrowd as bc
from tests.crowds import crowd


def table(**votes):
    """Each keyword is an item; annotator `j` gives the `j`th letter, or nothing for a dot."""
    rows = [
        (item, f"a{j}", label)
        for item, labels in votes.items()
        for j, label in enumerate(labels)
        if label != "."
    ]
    return pd.DataFrame(rows, columns=["item", "annotator", "label"])


def gold(**labels):
    return pd.DataFrame(labels.items(), columns=["item", "label"])


VOTES = table(all="xxxxx", most="xyyyy", bare="xxxyy", plural="xyzzw", tie="xxyyz")


@pytest.mark.parametrize(
    ("threshold", "expected"),
    [(0, "xyxz-"), (0.51, "xyx--"), (0.6, "xyx--"), (0.8, "xy---"), (1, "x----")],
)
def test_majority_abstains_on_a_tie_or_below_the_threshold(threshold, expected):
    items = bc.fit(VOTES, model=bc.Majority(threshold)).items
    items = items.loc[["all", "most", "bare", "plural", "tie"]]

    assert "".join(items["label"].fillna("-")) == expected
    assert list(items["confidence"]) == [1, 0.8, 0.6, 0.4, 0.4]
    assert list(items["p_x"]) == [1, 0.2, 0.6, 0.2, 0.4]
    assert "".join(items["majority"].fillna("-")) == "xyxz-"


def test_majority_accuracy_is_agreement_with_the_vote():
    fit = bc.fit(table(p="xxx", q="xxy", r="yyx", s="yyy"), model="majority")

    assert list(fit.annotators["accuracy"]) == [1, 1, 0.5]


def test_weighted_vote_follows_its_formula():
    votes = table(g1="xxy.", g2="yxx.", g3="xxy.", open="xyyx")
    fit = bc.fit(votes, model=bc.WeightedVote(prior_count=2), gold=gold(g1="x", g2="y", g3="x"))

    everyone = (5 + 1) / (9 + 2)
    accuracy = [(hits + 2 * everyone) / 5 for hits in (3, 2, 0)] + [everyone]
    a, b, c, d = accuracy
    for_x, for_y = a * (1 - b) * (1 - c) * d, (1 - a) * b * c * (1 - d)
    np.testing.assert_allclose(fit.annotators["accuracy"], accuracy)
    assert fit.items.loc["open", "p_x"] == pytest.approx(for_x / (for_x + for_y))
    assert fit.annotators.loc["a2", "vote_weight"] == pytest.approx(math.log(c / (1 - c)))


def test_weighted_vote_lets_one_expert_outvote_guessers():
    labels, truth, _ = crowd(600, [0.97, 0.35, 0.35, 0.35, 0.35], n_classes=3)
    labels = labels.with_gold(np.where(np.arange(600) < 80, truth, -1))

    def accuracy(model):
        return (bc.fit(labels, model=model).probabilities.argmax(axis=1) == truth)[80:].mean()

    assert accuracy("weighted-vote") > 0.93
    assert accuracy("majority") < 0.75


def test_weighted_vote_abstains_between_equal_annotators():
    fit = bc.fit(table(g="xx", h="yy", open="xy"), model="weighted-vote", gold=gold(g="x", h="y"))

    assert fit.items["label"].isna().to_dict() == {"g": False, "h": False, "open": True}


def test_weighted_vote_needs_gold():
    with pytest.raises(bc.DataError, match="--gold"):
        bc.fit(VOTES, model="weighted-vote")
