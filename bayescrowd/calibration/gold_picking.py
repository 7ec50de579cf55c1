"""Whether gold was picked for its answers, in which case it says nothing of the other items.

Picking by what the crowd said cannot mislead the link, which conditions on that. Picking by the
truth can: corrections of the crowd's mistakes would show it to be always wrong. That leaves two
marks at once. The gold items look more like some kind of item than the others do, and turn out to
be of that kind even more often than they look. A crowd that is really off leaves only the second.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit, ndtr, ndtri

from bayescrowd.data.labels import Floats

#: Standard errors for each of the two marks. Random gold rarely shows both.
LOOKS_Z, TURNS_OUT_Z = 2.5, 2.0
#: Picking must change a kind's odds this many times. Less does little harm.
LEAST_ODDS = 3.0
#: Gold of one class was picked for that, if random gold would be so with less than this chance.
ONE_CLASS_CHANCE = 0.001

BY_CLASS, BY_MISTAKES, BY_AGREEMENT = "class", "mistakes", "agreement"


class Picking(NamedTuple):
    """How the gold items that have no `inclusion` seem to have been picked.

    Attributes
    ----------
    set_aside : int
        How many of them give their own item's label, and are kept out of the link.
    by : {"", "class", "mistakes", "agreement"}
        For their class, or because the crowd got them wrong, or right.
    harder : bool
        Whether the crowd is clearly less sure of them than of other items.
    """

    set_aside: int = 0
    by: str = ""
    harder: bool = False


def judge_picking(everywhere: Floats, on_gold: Floats, gold: NDArray[np.int32]) -> Picking:
    """From the probabilities without gold of typical items, and of the gold items."""
    n, k = on_gold.shape
    if not n:
        return Picking()
    # The kinds of item are the classes, and the items that the crowd gets wrong.
    usual, chance = (np.column_stack([p, 1 - p.max(axis=1)]) for p in (everywhere, on_gold))
    is_kind = np.column_stack([gold[:, None] == np.arange(k), gold != on_gold.argmax(axis=1)])
    share, found = usual.mean(axis=0).clip(1e-6, 1 - 1e-6), is_kind.sum(axis=0)
    # A little more variance keeps one odd item from counting as a mark.
    looks = (chance.sum(axis=0) - n * share) / np.sqrt(n * usual.var(axis=0) + 0.05)
    excess, variance = found - chance.sum(axis=0), (chance * (1 - chance)).sum(axis=0) + 0.25
    turns_out = excess / np.sqrt(variance)
    # Two estimates of the picking's log odds ratio: given the items' looks, and over all.
    log_odds = excess / variance, logit((found + 0.5) / (n + 1)) - logit(share)
    # With more classes, one of them stands out by chance more often.
    needed = np.append(np.full(k, -ndtri(ndtr(-LOOKS_Z) * 2 / k)), LOOKS_Z)
    more, fewer = (
        (side * looks > needed)
        & (side * turns_out > TURNS_OUT_Z)
        & (side * np.array(log_odds) > np.log(LEAST_ODDS)).all(axis=0)
        for side in (1, -1)
    )
    one_class = (found == n) & (share**n < ONE_CLASS_CHANCE) & (looks > 1)
    marks = {
        BY_MISTAKES: (more | one_class)[k] and found[k] > n / 2,
        BY_CLASS: (more | one_class)[:k].any(),
        BY_AGREEMENT: fewer[k],
    }
    by = next((name for name, marked in marks.items() if marked), BY_MISTAKES * int(more[k]))
    return Picking(n if by else 0, by, bool(looks[k] > LOOKS_Z))
