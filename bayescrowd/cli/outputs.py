"""The files that a fit leaves in its folder."""

import json
from pathlib import Path

from bayescrowd.data import write_csv
from bayescrowd.result.atomic import staged
from bayescrowd.result.fit import Fit
from bayescrowd.result.storage import plain

REPORT = "report.html"


def write_outputs(fit: Fit, folder: Path, *, report: bool) -> None:
    """Write every file, or none."""
    with staged(folder) as stage:
        write_csv(fit.items, stage / "items.csv")
        write_csv(fit.annotators, stage / "annotators.csv")
        summary = json.dumps(fit.summary, indent=2, ensure_ascii=False, default=plain)
        (stage / "summary.json").write_text(summary + "\n", encoding="utf-8")
        fit.save(stage / "fit.nc")
        if report:
            from bayescrowd.report import write_report

            write_report(fit, stage / REPORT)
    if not report:
        # An earlier run's page would pass for a description of these results.
        (folder / REPORT).unlink(missing_ok=True)
