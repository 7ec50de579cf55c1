"""The files that a fit leaves in its folder."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from bayescrowd.data import DataError, write_csv
from bayescrowd.result.atomic import staged
from bayescrowd.result.extras import EXTRA_TABLES, extra_tables
from bayescrowd.result.fit import Fit
from bayescrowd.result.storage import plain

REPORT = "report.html"
OPTIONAL = (REPORT, *(f"{name}.csv" for name in EXTRA_TABLES))


def check_folder(folder: Path) -> None:
    """Refuse, before any long work, a folder that could not be written."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise DataError(f"--out {folder}: {nearest} is no folder that can be written. Name one.")


def write_outputs(fits: Mapping[str, Fit], folder: Path, *, report: bool) -> None:
    """Write every file, or none. Each fit goes to the subfolder of its key, which may be ""."""
    with staged(folder) as stage:
        for name, fit in fits.items():
            (stage / name).mkdir(exist_ok=True)
            _write(fit, stage / name, report=report)
        # An earlier run's page or table would pass for part of these results.
        stale = [
            folder / name / file
            for name in fits
            for file in OPTIONAL
            if not (stage / name / file).exists() and (folder / name / "fit.nc").exists()
        ]
    for path in stale:
        path.unlink(missing_ok=True)


def _write(fit: Fit, folder: Path, *, report: bool) -> None:
    write_csv(fit.items, folder / "items.csv")
    write_csv(fit.annotators, folder / "annotators.csv")
    for name, table in extra_tables(fit).items():
        write_csv(table.reset_index(), folder / f"{name}.csv")
    summary = json.dumps(fit.summary, indent=2, ensure_ascii=False, default=plain)
    (folder / "summary.json").write_text(summary + "\n", encoding="utf-8")
    fit.save(folder / "fit.nc")
    if report:
        from bayescrowd.report import write_report

        write_report(fit, folder / REPORT)
