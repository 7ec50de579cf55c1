"""Answers that the report and the terminal ask of one fit several times."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from bayescrowd.result.fit import Fit

_ANSWERS: WeakKeyDictionary[Fit, dict[Hashable, Any]] = WeakKeyDictionary()


def remembered[Answer](fit: Fit, question: Hashable, work_out: Callable[[], Answer]) -> Answer:
    """Work the answer out once, and keep it for as long as the fit is kept. Do not change it."""
    answers = _ANSWERS.setdefault(fit, {})
    if question not in answers:
        answers[question] = work_out()
    return answers[question]
