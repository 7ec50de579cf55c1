"""What each section of the report has to say. The templates only lay it out."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from bayescrowd.data import NO_GOLD
from bayescrowd.data.errors import counted, listed
from bayescrowd.decisions.acceptance import (
    Decisions,
    about,
    against_majority,
    decide,
    percent,
    trade_off,
)
from bayescrowd.decisions.gold_review import suspect_gold
from bayescrowd.decisions.prevalence import prevalence
from bayescrowd.decisions.queue import next_labels
from bayescrowd.decisions.task import describe_task
from bayescrowd.decisions.wrong_labels import held_out
from bayescrowd.diagnostics.predictive import checks as run_checks
from bayescrowd.diagnostics.verdicts import DROP, KEEP, REVIEW, UNKNOWN, verdicts
from bayescrowd.posterior.annotators import shows_accuracy
from bayescrowd.report import sentences as answer
from bayescrowd.report import tables
from bayescrowd.result.fit import Fit

MOST_GROUPS = 20
NEWCOMER = "(a new annotator)"


class Card(NamedTuple):
    figure: str
    title: str
    detail: str


def opening(fit: Fit, decided: Decisions | None, confidence: float | None) -> dict[str, Any]:
    n_items, counts = fit.data.n_items, Counter(verdicts(fit)["verdict"])
    people = Card(
        f"{counts[DROP]:,} of {fit.data.n_annotators:,}",
        "annotators to drop",
        f"{counts[KEEP]:,} to keep, {counts[REVIEW]:,} to review, {counts[UNKNOWN]:,} unknown",
    )
    if decided is None:
        margin = ((fit.items["value_high"] - fit.items["value_low"]) / 2).median()
        cards = [
            Card(
                f"{fit.items['value'].mean():.4g}", "mean value", f"of {counted(n_items, 'item')}"
            ),
            Card(f"±{margin:.2g}", "typical margin", f"{percent(fit.settings.interval)} interval"),
            people,
        ]
        headline = f"A typical item's value is known to within {margin:.2g} either way."
        return {"headline": headline, "lines": [answer.values(fit)], "cards": cards}

    rule = "least expected cost" if confidence is None else f"{percent(confidence)} confidence"
    if not fit.is_bayesian and confidence is not None:
        rule = f"a score of {percent(confidence)}"
    headline = f"{decided.accepted:,} of {counted(n_items, 'item')} can be accepted at {rule}"
    cards = [
        Card(
            answer.share(decided.accepted, n_items),
            "of items accepted",
            f"{n_items - decided.accepted:,} need another look",
        )
    ]
    if decided.wrong is not None and decided.accepted:
        mean, low, high = decided.wrong
        amount = f"about {counted(round(mean), 'wrong label')}" if mean > 0.5 else "no wrong label"
        headline += f", with {amount} expected among them{'' if decided.calibrated else ' at best'}"
        span = f"{percent(decided.interval)} interval {low:,.0f} to {high:,.0f}"
        cards.append(Card(about(mean), "expected wrong among them", span))
    differs, tied = (int(mask.sum()) for mask in against_majority(fit))
    cards.append(Card(f"{differs:,}", "differ from the majority", counted(tied, "tied vote")))
    headline += "."
    lines = [answer.all_labels(fit, decide(fit))]
    n_gold = int(decided.items["label"][fit.data.gold != NO_GOLD].notna().sum())
    if 0 < n_gold == decided.accepted < n_items:
        headline = f"Apart from the {counted(n_gold, 'gold item')}, none can be accepted at {rule}."
    elif n_gold:
        lines.insert(0, f"That includes the {counted(n_gold, 'gold item')}, taken as right.")
    if not shows_accuracy(fit):
        headline = "These labels overlap too little to show how many are right."
    return {"headline": headline, "lines": lines, "cards": [*cards, people]}


def items(fit: Fit, decided: Decisions | None, confidence: float | None) -> dict[str, Any]:
    found = {"table": tables.items(fit, decided), "next": _next(fit), "decided": decided}
    if decided is None:
        return found
    suspects = suspect_gold(fit)
    by_cost = "expected_cost" in decided.items
    return found | {
        "rule": answer.sure_labels(decided, confidence),
        "cost": decided.items["expected_cost"].sum() if by_cost else None,
        "majority": answer.majority(fit),
        "trade_off": tables.trade_off(fit, trade_off(fit)),
        "suspects": tables.suspects(suspects),
        "gold_check": _gold_check(fit),
    }


def _gold_check(fit: Fit) -> dict[str, float] | None:
    """How the fit did on gold items whose labels it was not shown."""
    hidden = held_out(fit)
    if hidden is None or not (known := ~np.isnan(hidden[:, 0])).any():
        return None
    hidden, gold = hidden[known], fit.data.gold[fit.data.gold != NO_GOLD][known]
    return {
        "n": len(gold),
        "wrong": int((hidden.argmax(axis=1) != gold).sum()),
        "expected": float((1 - hidden.max(axis=1)).sum()),
    }


def _next(fit: Fit) -> dict[str, Any] | None:
    if not fit.is_bayesian or (verdicts(fit)["verdict"] == DROP).all():
        return None
    budget = int(np.clip(round(fit.data.n_items / 8, -1), 10, 100))
    queue = next_labels(fit, budget)
    advice = queue.advice
    if queue.pairs.empty and (fit.data.gold == NO_GOLD).any():
        queue = next_labels(fit, budget, available=[NEWCOMER])
        advice = f"No one you have is left to ask, so it would take someone new. {queue.advice}"
    return {"advice": advice, "table": tables.queue(queue.pairs[: queue.worthwhile])}


def annotators(fit: Fit) -> dict[str, Any]:
    judged = verdicts(fit)
    dependence = fit.details.get("dependence") or {}
    groups = dependence.get("groups", [])
    return {
        "counts": Counter(judged["verdict"]),
        "dropped_share": answer.share(
            judged["n_labels"][judged["verdict"] == DROP].sum(), judged["n_labels"].sum()
        ),
        "table": tables.annotators(fit, judged),
        "groups": [listed(group) for group in groups[:MOST_GROUPS]],
        "n_groups": len(groups),
        "effective": dependence.get("effective_annotators"),
    }


def task(fit: Fit, target: float, groups: Any, by: str) -> dict[str, Any]:
    shares = [] if fit.model.numeric else [prevalence(fit)]
    if groups is not None:
        shares.append(prevalence(fit, groups, by=by))
    found = describe_task(fit, target)
    return {
        "found": found,
        "text": found.findings(),
        "confused": tables.confused(found.confused) if found.identified else None,
        "prevalence": [tables.prevalence(fit, table) for table in shares],
    }


def checks(fit: Fit) -> dict[str, Any]:
    records = run_checks(fit)
    return {
        "records": records,
        "tables": {check.name: tables.check(fit, check.name, check.table) for check in records},
        "converged": all(notice.code != "not_converged" for notice in fit.warnings),
        "calibration": fit.details.get("calibration"),
    }
