import numpy as np
import pytest

from bayescrowd.diagnostics.meetings import by_listing, by_products


@pytest.mark.parametrize("count", [by_listing, by_products])
@pytest.mark.parametrize("share", [0.0, 0.2, 1.0])
def test_both_ways_count_what_a_full_table_shows(count, share):
    rng = np.random.default_rng(0)
    answers, given = rng.integers(3, size=(50, 7)), rng.random((50, 7)) < share
    item, who = np.nonzero(given)
    said, agreeing = count(item, who, answers[item, who], 7, 3)

    table = (given[..., None] & (answers[..., None] == np.arange(3))).astype(int)
    np.testing.assert_array_equal(said, np.einsum("iak,ibl->akb", table, table))
    np.testing.assert_array_equal(agreeing, np.einsum("iak,ibk->ab", table, table))
