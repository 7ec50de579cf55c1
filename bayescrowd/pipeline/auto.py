"""The default recipe: a hierarchical model, averaged with a simpler one where that helps."""

from typing import Any

from bayescrowd.data import Labels
from bayescrowd.data.votes import plurality_shares
from bayescrowd.inference.settings import Settings
from bayescrowd.models.hierarchical import Hierarchical
from bayescrowd.pipeline.limits import is_large
from bayescrowd.pipeline.run import Runner, run
from bayescrowd.posterior.predictor import class_probabilities
from bayescrowd.result.fit import Fit, extended, with_details, with_warnings
from bayescrowd.result.members import Member, with_member

#: Prevalence, annotators and intervals are this member's.
MAIN = Hierarchical(prevalence_count=2.0, population_sd=0.2)
SECOND_NAME, SECOND_WEIGHT = "hierarchical-ability-only", 1 / 3
#: The second member serves only item probabilities, for which this many draws are plenty.
SECOND_DRAWS = 400
#: It is left out past this many labels, where it brought no gain for its time, and if it gives the
#: same label to a smaller share of items than this: it has then found another solution altogether.
MOST_LABELS, LEAST_AGREEMENT = 50_000, 0.8


def second_member(data: Labels) -> Hierarchical:
    """One ability for each annotator, and a prevalence held near the plurality votes' shares.

    With many classes, the main member can explain agreement as annotators' habits and let the
    classes drift. This one cannot, so the two tend to be wrong on different items.
    """
    counts = 1 + plurality_shares(data).sum(axis=0)
    return Hierarchical(prevalence_count=tuple(counts.tolist()), bias_sd=0.0, residual_sd=0.0)


def run_auto(data: Labels, settings: Settings, run: Runner = run) -> Fit:
    """The averaged fit, not yet calibrated.

    With two classes an annotator's bias is half of what there is to learn, and a member without
    it does harm.
    """
    fit = with_details(run(MAIN, data, settings), members=[MAIN.name])
    if data.n_classes == 2 or data.n_labels > MOST_LABELS or is_large(data):
        return fit
    other = run(second_member(data), data, fit.settings)
    if (other.probabilities.argmax(1) == fit.probabilities.argmax(1)).mean() < LEAST_AGREEMENT:
        return fit
    step = max(1, other.posterior.sizes["chain"] * other.posterior.sizes["draw"] // SECOND_DRAWS)
    kept = other.posterior.drop_vars("accuracy").isel(draw=slice(None, None, step))
    thinned = extended(other, posterior=kept.copy(deep=True))
    average = (1 - SECOND_WEIGHT) * fit.probabilities
    average += SECOND_WEIGHT * class_probabilities(thinned, data)

    items = fit.idata["item_summary"].to_dataset().assign(probability=(("item", "truth"), average))
    fit = with_member(fit, SECOND_NAME, Member(other.model, thinned.posterior, SECOND_WEIGHT))
    fit = extended(fit, item_summary=items)
    if "diagnostics" in fit.details:
        both = [member.details["diagnostics"] for member in (fit, other)]
        worst: dict[str, Any] = {"max_r_hat": max, "min_ess_bulk": min, "divergences": sum}
        found = {name: pick(each[name] for each in both) for name, pick in worst.items()}
        fit = with_details(fit, diagnostics=found)
    codes = {notice.code for notice in fit.warnings}
    return with_warnings(fit, *(notice for notice in other.warnings if notice.code not in codes))
