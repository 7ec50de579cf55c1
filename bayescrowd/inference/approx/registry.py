"""The models that have an approximation."""

from collections.abc import Callable
from typing import Any

from bayescrowd.inference.approx.beta import BetaFamily
from bayescrowd.inference.approx.confusability import ConfusabilityFamily
from bayescrowd.inference.approx.difficulty import DifficultyFamily
from bayescrowd.inference.approx.dirichlet import DirichletFamily
from bayescrowd.inference.approx.family import Family
from bayescrowd.inference.approx.grades import GradesFamily
from bayescrowd.inference.approx.normal import NormalFamily
from bayescrowd.models.base import Estimator
from bayescrowd.models.beta_binomial import BetaBinomial
from bayescrowd.models.dawid_skene import DawidSkene
from bayescrowd.models.hierarchical import Hierarchical
from bayescrowd.models.item_response import ItemResponse
from bayescrowd.models.minimax import Minimax
from bayescrowd.models.ordinal import Ordinal

#: Each takes the model and the numbers of annotators and classes. The key is the exact type,
#: because a subclass may build another model altogether.
FAMILIES: dict[type[Estimator], Callable[[Any, int, int], Family]] = {
    BetaBinomial: BetaFamily,
    Hierarchical: NormalFamily,
    DawidSkene: DirichletFamily,
    Minimax: ConfusabilityFamily,
    ItemResponse: DifficultyFamily,
    Ordinal: GradesFamily,
}
#: Their names, for messages.
APPROXIMATED = ", ".join(kind.name for kind in FAMILIES)
