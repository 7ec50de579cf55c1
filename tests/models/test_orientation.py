"""The one rule for whether classes are permuted."""

from dataclasses import replace

import numpy as np

from bayescrowd.models.orientation import renaming
from tests.crowds import crowd

UPRIGHT = np.tile(0.1 + 0.7 * np.eye(3), (4, 1, 1))
LABELS, TRUTH, _ = crowd(90, [0.8] * 4, 3)


def test_it_gives_the_order_that_puts_the_classes_right():
    permuted = UPRIGHT[:, [1, 2, 0]]
    assert renaming(UPRIGHT, LABELS) is None
    np.testing.assert_array_equal(permuted[:, renaming(permuted, LABELS)], UPRIGHT)


def test_one_contrarian_is_no_permutation():
    assert renaming(np.concatenate([UPRIGHT[:3], UPRIGHT[3:, ::-1]]), LABELS) is None


def test_gold_or_a_prior_decides_only_for_the_names_that_it_supports():
    permuted, renamed = UPRIGHT[:, [1, 2, 0]], (TRUTH - 1) % 3
    assert renaming(permuted, LABELS.with_gold(renamed)) is None
    assert renaming(permuted, replace(LABELS, item_prior=np.eye(3)[renamed])) is None
    assert renaming(permuted, LABELS.with_gold(TRUTH)) is not None
