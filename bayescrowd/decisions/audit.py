"""Which items an expert should label, to check a fit and correct it."""

from numbers import Integral

import numpy as np
import pandas as pd

from bayescrowd.data import NO_GOLD, DataError
from bayescrowd.data.labels import Floats
from bayescrowd.result.fit import Fit

#: The share of the budget that is spread evenly, since sure items can be wrong too.
EVEN_SHARE = 0.2


def audit(fit: Fit, budget: int, *, seed: int = 0) -> pd.DataFrame:
    """Pick items for an expert to label, at random but with doubtful ones likelier.

    Add the expert's answers as a column `label`, and give the table to `fit` as `gold`. The fit
    uses each item's chance, so that picking hard items does not bias the result. Ratings are
    picked with equal chances.

    Parameters
    ----------
    budget : int
        How many items to pick. Items that are gold already are left out.

    Returns
    -------
    DataFrame
        The columns `item` and `inclusion`, its chance of being picked, in random order.
    """
    if not isinstance(budget, Integral) or budget < 1:
        raise DataError(f"--budget is {budget}. Give a whole number of items, 1 or more.")
    if seed < 0:
        raise DataError(f"--seed is {seed}. Give 0 or more.")
    items, rng = np.flatnonzero(fit.data.gold == NO_GOLD), np.random.default_rng([seed, 4])
    p = fit.probabilities[items] if fit.has_classes else np.full((len(items), 2), 0.5)
    if budget >= len(items):
        picked, chance = np.arange(len(items)), np.ones(len(items))
    else:
        # One systematic pass, by class and confidence, gives each kind of item its due.
        order = np.lexsort((rng.random(len(p)), p.max(axis=1), p.argmax(axis=1)))
        chance = _chances(p, budget)
        picked = order[np.cumsum(chance[order])[:-1].searchsorted(rng.random() + np.arange(budget))]
    # An expert who stops early has then still labelled a fair sample, and the order hints nothing.
    picked = rng.permutation(picked)
    return pd.DataFrame({"item": fit.data.items[items[picked]], "inclusion": chance[picked]})


def _chances(probability: Floats, budget: int) -> Floats:
    """They sum to `budget`, and rise with the sd of an item's class (Neyman's allocation)."""
    doubt = np.sqrt(np.maximum(1 - (probability**2).sum(axis=1), 1e-12))
    size = EVEN_SHARE + (1 - EVEN_SHARE) * doubt / doubt.mean()
    chance = budget * size / size.sum()
    while chance.max() > 1:
        sure = chance >= 1
        chance = np.where(sure, 1, size * (budget - sure.sum()) / size[~sure].sum())
    return chance
