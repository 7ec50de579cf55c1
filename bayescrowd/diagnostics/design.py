"""What the layout of the labels, before any answer is read, lets a model learn."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_array, coo_array, csr_array
from scipy.sparse.csgraph import connected_components

from bayescrowd.data import NO_GOLD, Labels
from bayescrowd.data.errors import listed
from bayescrowd.data.notice import Notice


class _Overlap(NamedTuple):
    """Links between annotators who are next to each other on an item, and the most on one."""

    links: csr_array
    most: int


def is_identified(data: Labels) -> bool:
    """Whether gold or agreement can show how accurate annotators are."""
    return _obstacle(data, _overlap(data)) is None


def design_warnings(data: Labels) -> list[Notice]:
    """`unidentified` and `disconnected`, where they apply."""
    overlap, notices = _overlap(data), []
    if obstacle := _obstacle(data, overlap):
        message = (
            f"{obstacle}, and there is no gold, so the labels cannot show who is accurate. "
            "Accuracies and confidences rest on the prior. Have three annotators label the same "
            "items, or give known labels with --gold."
        )
        notices.append(Notice("unidentified", message))
    # With no overlap at all, the first warning has said everything.
    if (overlap.most > 1 or not obstacle) and (split := _split(data, overlap)):
        notices.append(Notice("disconnected", split))
    return notices


def _overlap(data: Labels) -> _Overlap:
    # Rows are sorted by item and annotator, so a chain through each item joins its annotators.
    step = (data.item[1:] == data.item[:-1]) & (data.annotator[1:] != data.annotator[:-1])
    ends = data.annotator[:-1][step], data.annotator[1:][step]
    links = coo_array((np.ones(len(ends[0]), bool), ends), shape=(data.n_annotators,) * 2)
    return _Overlap(links.tocsr(), 1 + int(np.bincount(data.item[1:][step]).max(initial=0)))


def _obstacle(data: Labels, overlap: _Overlap) -> str | None:
    """Why accuracy is not identified, if it is not."""
    if overlap.most >= 3 or _gold_rows(data).any():
        return None
    if overlap.most == 1:
        return "No item has labels from more than one annotator"
    if np.count_nonzero(data.labels_per_annotator) == 2:
        return "There are only two annotators"
    # A pair's agreement gives the product of their skills, and only a ring of odd length fixes
    # the factors. A graph has none exactly when its double cover has twice as many parts.
    cover = block_array([[None, overlap.links], [overlap.links, None]])
    parts, cover_parts = (connected_components(g, False)[0] for g in (overlap.links, cover))
    if cover_parts == 2 * parts:
        return "Annotators only ever meet one from the other of two sides, as with fixed pairs"
    return None


def _split(data: Labels, overlap: _Overlap) -> str | None:
    """The message about groups that share no item, unless gold puts each on the same footing."""
    group = connected_components(overlap.links, directed=False)[1]
    sizes = np.bincount(group[data.labels_per_annotator > 0])
    groups = np.flatnonzero(sizes)
    if len(groups) < 2 or np.isin(groups, group[data.annotator[_gold_rows(data)]]).all():
        return None
    apart = data.annotators[(group != sizes.argmax()) & (data.labels_per_annotator > 0)]
    return (
        f"The annotators fall into {len(groups):,} groups that share no item: the largest has "
        f"{sizes.max():,}, and outside it are {listed(apart, 5)}. A group that got harder items "
        "will look worse, so compare annotators only within a group. Give the groups some items "
        "in common, or gold items in each."
    )


def _gold_rows(data: Labels) -> NDArray[np.bool_]:
    return (data.gold != NO_GOLD)[data.item]
