"""Carry an earlier fit over to a new batch.

The earlier posterior times the new batch's likelihood is the posterior of both batches. A fit
holds its labels, so fitting both together carries it over exactly, with no approximate prior.
"""

from collections import Counter

import numpy as np
import pandas as pd

from bayescrowd.data import NO_GOLD, DataError, Labels
from bayescrowd.data.errors import counted, quoted
from bayescrowd.data.ordering import sorted_codes
from bayescrowd.io.priors import with_base_rate
from bayescrowd.outcomes.registry import OUTCOMES
from bayescrowd.result.fit import Fit

ALREADY_FITTED = "already in the earlier fit"
REPEATED = "repeated across batches"


def merge(earlier: Fit, batch: Labels, repeats: str = "keep") -> Labels:
    """The labels, gold, priors and weights of `earlier` and `batch` together, matched by id.

    A label that both have counts once, so a cumulative export can serve as the batch. `repeats`
    settles an annotator's different labels of one item in the two, taking the batch as later.
    """
    if earlier.totals.n_labels > earlier.data.n_labels:
        raise DataError(
            "The earlier fit ran on a cluster and holds only a sample of its labels, so --from "
            "would lose the rest. Add the batch to the Parquet folder, and fit that again."
        )
    old, new = OUTCOMES[earlier.outcome.name].align(earlier.data, batch)
    old_items, new_items, items = _union(old.items, new.items)
    old_annotators, new_annotators, annotators = _union(old.annotators, new.annotators)
    shape = (len(items), len(annotators), old.n_classes)
    old_rows, new_rows = (
        np.sort(np.ravel_multi_index((item[d.item], annotator[d.annotator], d.label), shape))
        for d, item, annotator in (
            (old, old_items, old_annotators),
            (new, new_items, new_annotators),
        )
    )
    # The nth copy of a row is new only if the earlier fit has fewer than n.
    copy = np.arange(len(new_rows)) - new_rows.searchsorted(new_rows)
    fresh = copy >= old_rows.searchsorted(new_rows, "right") - old_rows.searchsorted(new_rows)
    new_rows, n_rows = new_rows[fresh], len(old_rows) + int(fresh.sum())
    old_pairs, new_pairs = old_rows // old.n_classes, new_rows // old.n_classes
    again = np.isin(new_pairs, old_pairs)
    if repeats == "refuse" and again.any():
        i, j, _ = np.unravel_index(new_rows[again.argmax()], shape)
        raise DataError(
            f"{new.source}: annotator {quoted(annotators[j])} labelled item {quoted(items[i])} in "
            "the earlier fit too. Remove the row, or set --repeats to keep, first or last."
        )
    if repeats == "first":
        new_rows = new_rows[~again]
    elif repeats == "last":
        old_rows = old_rows[~np.isin(old_pairs, new_pairs)]
    rows = np.sort(np.concatenate([old_rows, new_rows]))
    item, annotator, label = (codes.astype(np.int32) for codes in np.unravel_index(rows, shape))

    gold = np.full(len(items), NO_GOLD, np.int32)
    gold[old_items] = old.gold
    before, given = gold[new_items], new.gold != NO_GOLD
    if (other := given & (before != NO_GOLD) & (before != new.gold)).any():
        at = other.argmax()
        raise DataError(
            f"{new.source}: item {quoted(new.items[at])} has the known label "
            f"{quoted(new.classes[new.gold[at]])}, but {quoted(old.classes[before[at]])} in the "
            "earlier fit. Correct one of them."
        )
    gold[new_items[given]] = new.gold[given]

    prior = None
    for part, position in ((old, old_items), (new, new_items)):
        if part.item_prior is not None:
            prior = np.full((len(items), old.n_classes), np.nan) if prior is None else prior
            has = ~np.isnan(part.item_prior[:, 0])
            prior[position[has]] = part.item_prior[has]

    weight = None
    for part, position in ((old, old_annotators), (new, new_annotators)):
        if part.annotator_weight is not None:
            weight = np.ones(len(annotators)) if weight is None else weight
            weight[position] = part.annotator_weight

    n_known = old.n_annotators + new.n_annotators - len(annotators)
    notes = [
        f"Started from an earlier fit of {counted(old.n_labels, 'label')}, which knows "
        f"{n_known:,} of this batch's {counted(new.n_annotators, 'annotator')}."
    ]
    if n_shared := old.n_items + new.n_items - len(items):
        notes.append(
            f"Took {counted(n_shared, 'item id')} that both batches have as the same items. "
            "If each batch numbers its own items, give them distinct ids."
        )
    dropped = Counter(old.dropped) + Counter(new.dropped)
    dropped += Counter({ALREADY_FITTED: int((~fresh).sum()), REPEATED: n_rows - len(rows)})
    merged = Labels(
        item=item,
        annotator=annotator,
        label=label,
        items=items,
        annotators=annotators,
        classes=old.classes,
        gold=gold,
        item_prior=prior,
        annotator_weight=weight,
        dropped=dict(dropped),
        notes=tuple(dict.fromkeys([*old.notes, *new.notes, *notes])),
        source=f"{old.source} + {new.source}",
    )
    return with_base_rate(merged)


def _union(old: pd.Index, new: pd.Index) -> tuple[np.ndarray, np.ndarray, pd.Index]:
    codes, ids = sorted_codes(pd.Series(old.append(new)))
    return codes[: len(old)], codes[len(old) :], ids
