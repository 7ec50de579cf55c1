"""Numbers as they stand in a sentence."""


def about(count: float) -> str:
    """An expected count, with a decimal only where it is small."""
    return f"{count:,.0f}" if count >= 9.95 or count < 0.05 else f"{count:.1f}"


def percent(share: float) -> str:
    """A setting such as 0.9 or 0.995, with the digits that it was given."""
    return f"{100 * share:.6g}%"


def share(part: float, whole: float) -> str:
    """A percentage that reads 0% or 100% only if it is."""
    if part in (0, whole) or 0.01 <= part / whole <= 0.99:
        return f"{part / whole if whole else 0:.0%}"
    return f"{min(max(part / whole, 0.001), 0.999):.1%}"
