"""The report command."""

from pathlib import Path
from typing import Annotated

import typer

from bayescrowd.cli import deciding


def report(
    saved: deciding.Saved,
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where the HTML page goes.")],
    confidence: deciding.Confidence = None,
    costs: deciding.Costs = None,
    abstain_cost: deciding.AbstainCost = None,
    target: deciding.Target = 0.95,
    groups: deciding.Groups = None,
    by: deciding.By = "group",
) -> None:
    """Write a saved fit's report: one HTML file that works offline."""
    from bayescrowd.data import DataError
    from bayescrowd.outcomes.registry import load
    from bayescrowd.report.page import write_report

    fit = load(saved)
    if out.exists() and out.samefile(saved):
        raise DataError(f"--out is the fit itself, {saved}. Name an HTML file.")
    deciding.refuse_lone_by(groups, by)
    write_report(
        fit,
        out,
        confidence=confidence,
        costs=costs,
        abstain_cost=abstain_cost,
        target=target,
        groups=groups,
        by=by,
    )
