"""The default recipe: a hierarchical model, averaged with a simpler one where that helps."""

from bayescrowd.data import Labels
from bayescrowd.data.votes import plurality_shares
from bayescrowd.inference.nuts.sampler import Nuts
from bayescrowd.models.hierarchical import Hierarchical
from bayescrowd.pipeline.recipe import Companion, Recipe

MAIN = Hierarchical(prevalence_count=2.0, population_sd=0.2)
#: Past this many labels, a second member brings no gain for its time.
MOST_LABELS = 50_000


def ability_only(data: Labels) -> list[Companion]:
    """One ability for each annotator, and a prevalence held near the plurality votes' shares.

    With many classes, the main member can explain agreement as annotators' habits and let the
    classes drift. This one cannot, so the two tend to be wrong on different items. With two
    classes an annotator's bias is half of what there is to learn, and a member without it does
    harm.
    """
    if data.n_classes == 2 or data.n_labels > MOST_LABELS or not Nuts().is_quick(MAIN, data):
        return []
    counts = tuple((1 + plurality_shares(data).sum(axis=0)).tolist())
    model = Hierarchical(prevalence_count=counts, bias_sd=0.0, residual_sd=0.0)
    return [Companion("hierarchical-ability-only", model, 1 / 3, draws=400, least_agreement=0.8)]


AUTO = Recipe("auto", MAIN, calibrates=True, discounts=True, companions=ability_only)
