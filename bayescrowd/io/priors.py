"""A classifier's probabilities as each item's prior."""

from dataclasses import replace
from typing import Any

import numpy as np

from bayescrowd.data import DataError, Labels, class_codes
from bayescrowd.data.errors import counted, listed, quoted
from bayescrowd.data.votes import vote_shares
from bayescrowd.io.side_tables import Sheet, open_sheet, refuse_strangers

#: How far from 1 a row's sum may be. Rounding explains this much, and scores or logits more.
SUM_TOLERANCE = 0.05


def with_prior(data: Labels, source: Any) -> Labels:
    """`data` with a classifier's probabilities, added to any that it has.

    `source` is a file or DataFrame with a column `item` and, for each class, a column named
    `p_<class>` or `<class>`. Of two classes one column is enough.
    """
    sheet = open_sheet(source, "prior")
    ids = sheet.ids()
    sheet.refuse(ids.duplicated(), ids, "item {} is here a second time. Keep one of its rows.")
    columns = _class_columns(sheet, str(ids.name), data.classes)
    given = np.zeros((len(ids), data.n_classes))
    for code, name in columns.items():
        given[:, code] = sheet.numbers(sheet.cells[name], "a probability")
    if len(columns) == 1:
        (code,) = columns
        given[:, 1 - code] = np.maximum(1 - given[:, code], 0)
    total = given.sum(axis=1, keepdims=True)
    sheet.refuse(
        np.abs(total[:, 0] - 1) > SUM_TOLERANCE,
        ids,
        "the probabilities of item {} do not sum to 1. Give probabilities, not scores or percents.",
    )

    position = data.items.get_indexer(ids)
    refuse_strangers(sheet, position, data.items)
    known = position >= 0
    prior = np.full((data.n_items, data.n_classes), np.nan)
    if data.item_prior is not None:
        prior[:] = data.item_prior
    prior[position[known]] = (given / total)[known]
    note = f"Took a prior for {known.sum():,} of {counted(data.n_items, 'item')} from {sheet.name}."
    if not known.all():
        note += f" Left out its {counted((~known).sum(), 'row')} for items with no labels."
    return with_base_rate(replace(data, item_prior=prior, notes=(*data.notes, note)))


def with_base_rate(data: Labels) -> Labels:
    """`data` with the mean prior over all its items, for which votes stand in where there is none.

    The mean over a few similar items alone would cancel what the classifier knows of them.
    """
    if data.item_prior is None:
        return data
    shares = np.where(np.isnan(data.item_prior), vote_shares(data), data.item_prior)
    return replace(data, prior_rate=shares.mean(axis=0))


def _class_columns(sheet: Sheet, item: str, classes: tuple[str, ...]) -> dict[int, str]:
    """The column of each class, by the class's position."""
    names = [name for name in sheet.cells if name != item]
    prefixed = [name for name in names if name.startswith("p_") and name not in classes]
    codes = class_codes([name[2:] for name in prefixed] or names, classes)
    if prefixed and (codes < 0).any():
        raise DataError(
            f"{sheet.name}: the column {quoted(prefixed[codes.argmin()])} is for none of the "
            f"classes {listed(classes)}. Rename it, or list every class with --classes."
        )
    columns = {int(code): name for code, name in zip(codes, prefixed or names) if code >= 0}
    if len(columns) < (1 if len(classes) == 2 else len(classes)):
        absent = [f"p_{name}" for code, name in enumerate(classes) if code not in columns]
        raise DataError(
            f"{sheet.name} needs a column of probabilities for each class. Add {listed(absent)}."
        )
    return columns
