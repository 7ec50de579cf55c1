"""The apostrophe that stops a spreadsheet from running a user's text as a formula."""

import pandas as pd

_FORMULA = r"'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER = r"'*[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"


def guard(texts: pd.Series) -> pd.Series:
    """Put an apostrophe before each text that a spreadsheet would run as a formula."""
    risky = _formula_like(texts)
    return texts.mask(risky, "'" + texts) if risky.any() else texts


def unguard(texts: pd.Series) -> pd.Series:
    """Undo `guard`, so that the files we write read back with the same ids."""
    guarded = texts.str.startswith("'")
    return texts.mask(guarded & _formula_like(texts), texts.str[1:]) if guarded.any() else texts


def _formula_like(texts: pd.Series) -> pd.Series:
    # Trimming finds the few candidates far sooner than a regular expression does.
    risky = texts.str.lstrip("'=+-@ \t\r\n") != texts
    some = texts[risky]
    risky[risky] = (some.str.match(_FORMULA) & ~some.str.fullmatch(_NUMBER)).to_numpy()
    return risky
