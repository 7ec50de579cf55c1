"""What each pair of annotators said on the items that it shares."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Codes = NDArray[np.integer]

#: Up to this many pairs of labels for each label, listing them is quicker than a sparse product.
MOST_LISTED = 5


class Meetings(NamedTuple):
    """Counts of shared items.

    Attributes
    ----------
    said : shape (annotator, label, other annotator)
        Those on which the first gives each label. With oneself, all one's items count.
    agreeing : shape (annotator, other annotator)
        Those on which the two give the same label.
    """

    said: NDArray[np.number]
    agreeing: NDArray[np.number]


def meetings(item: Codes, who: Codes, label: Codes, size: int, n_classes: int) -> Meetings:
    """From labels sorted by item, of which no annotator has two on one item."""
    per_item = np.bincount(item)
    is_thin = per_item @ (per_item - 1) <= 2 * MOST_LISTED * len(item)
    return (by_listing if is_thin else by_products)(item, who, label, size, n_classes)


def by_listing(item: Codes, who: Codes, label: Codes, size: int, n_classes: int) -> Meetings:
    said, agreeing = np.zeros(size * n_classes * size, np.int32), np.zeros(size * size, np.int32)
    row, once = (who * n_classes + label) * size, np.int32(1)
    # Each label is paired with itself, then with the next of its item, and so on.
    one = other = np.arange(len(item))
    while len(one):
        same = label[one] == label[other]
        for a, b in ((one, other), (other, one))[: 1 if other is one else 2]:
            np.add.at(said, row[a] + who[b], once)
            np.add.at(agreeing, who[a[same]] * size + who[b[same]], once)
        goes_on = item.take(other + 1, mode="clip") == item[one]
        goes_on &= other + 1 < len(item)
        one, other = one[goes_on], other[goes_on] + 1
    return Meetings(said.reshape(size, n_classes, size), agreeing.reshape(size, size))


def by_products(item: Codes, who: Codes, label: Codes, size: int, n_classes: int) -> Meetings:
    n_items = int(item.max(initial=0)) + 1

    def marks(rows: Codes, columns: Codes, shape: tuple[int, int]) -> csr_array:
        return csr_array((np.ones(len(rows), "f4"), (rows, columns)), shape)

    said = marks(who * n_classes + label, item, (size * n_classes, n_items))
    counts = (said @ marks(item, who, (n_items, size))).toarray().reshape(size, n_classes, size)
    answers = marks(who, item * n_classes + label, (size, n_items * n_classes))
    return Meetings(counts, (answers @ answers.T).toarray())
