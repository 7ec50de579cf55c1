"""The answer in a few plain sentences, for the terminal, a notebook and the top of the report."""

from collections import Counter

from bayescrowd.data.errors import counted
from bayescrowd.decisions.acceptance import Decisions, about, against_majority, decide, percent
from bayescrowd.diagnostics.verdicts import VERDICTS, verdicts
from bayescrowd.posterior.annotators import shows_accuracy
from bayescrowd.result.fit import Fit

USUAL_CONFIDENCE = 0.9
METHODS = {"nuts": "sampled with NUTS", "approx": "approximate", "point": "a point estimate"}


def scope(fit: Fit) -> str:
    summary, noun = fit.summary, "rating" if fit.model.numeric else "label"
    return (
        f"{counted(summary['n_labels'], noun)} of {counted(summary['n_items'], 'item')} by "
        f"{counted(summary['n_annotators'], 'annotator')}"
    )


def method(fit: Fit) -> str:
    return f"{fit.name} model, {METHODS[fit.settings.method]}"


def answer(fit: Fit) -> list[str]:
    """What the labels are worth, and who to keep."""
    if fit.model.numeric:
        return [values(fit), annotators(fit)]
    lines = [all_labels(fit, decide(fit))]
    if fit.is_bayesian:
        lines.append(sure_labels(decide(fit, USUAL_CONFIDENCE), USUAL_CONFIDENCE))
    return [*lines, majority(fit), annotators(fit)]


def all_labels(fit: Fit, everything: Decisions) -> str:
    if everything.wrong is None:
        return (
            f"{everything.accepted:,} of {counted(fit.data.n_items, 'item')} get a label. "
            "A point estimate cannot say how many are wrong."
        )
    mean, low, high = everything.wrong
    text = (
        f"If you use every item's label, expect about {about(mean)} of the "
        f"{everything.accepted:,} to be wrong "
        f"({percent(everything.interval)} interval {low:,.0f} to {high:,.0f})"
    )
    if not shows_accuracy(fit):
        return f"{text}. This is a guess, since the labels cannot show who is accurate."
    if "calibration" not in fit.details:
        return f"{text}. That is a best case, for annotators who err independently."
    return f"{text}."


def sure_labels(decided: Decisions, confidence: float | None) -> str:
    """What a rule accepts: the confidence, or least cost if there is none."""
    n, total = decided.accepted, len(decided.items)
    rule = "By least expected cost"
    if confidence is not None:
        rule = f"At {percent(confidence)} confidence"
    if not n:
        return f"{rule}, no item can be accepted."
    text = f"{rule}, {counted(n, 'item')} can be accepted ({share(n, total)})"
    if decided.wrong is None:
        return f"{text}."
    mean, low, high = decided.wrong
    return f"{text}, with about {about(mean)} wrong ({low:,.0f} to {high:,.0f})."


def majority(fit: Fit) -> str:
    differs, tied = (int(mask.sum()) for mask in against_majority(fit))
    text = f"The label differs from the majority's on {counted(differs, 'item')}"
    if not differs:
        text = "The label never differs from the majority's"
    return f"{text}, and the vote is tied on {tied:,}." if tied else f"{text}."


def annotators(fit: Fit) -> str:
    counts = Counter(verdicts(fit)["verdict"])
    actions = ("to keep", "to review", "to drop", "unknown")
    parts = [f"{counts[v]:,} {action}" for v, action in zip(VERDICTS, actions) if counts[v]]
    return f"Annotators: {', '.join(parts)}."


def values(fit: Fit) -> str:
    items = fit.items
    margin = ((items["value_high"] - items["value_low"]) / 2).median()
    return (
        f"Values run from {items['value'].min():.4g} to {items['value'].max():.4g}. A typical one "
        f"is known to within {margin:.2g} either way ({percent(fit.settings.interval)} interval)."
    )


def share(part: float, whole: float) -> str:
    """A percentage that reads 0% or 100% only if it is."""
    if part in (0, whole) or 0.01 <= part / whole <= 0.99:
        return f"{part / whole if whole else 0:.0%}"
    return f"{min(max(part / whole, 0.001), 0.999):.1%}"
