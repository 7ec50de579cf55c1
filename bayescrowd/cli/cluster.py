"""The fit command, for a folder of Parquet files and a Dask scheduler."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from bayescrowd.cli.outputs import ITEM_PARTS, leftovers, write_outputs
from bayescrowd.data import DataError
from bayescrowd.inference.settings import Settings
from bayescrowd.io.options import Options
from bayescrowd.io.staging import staged
from bayescrowd.models.base import Estimator
from bayescrowd.pipeline.cluster import fit_on_cluster
from bayescrowd.result.fit import Fit


def fit_folder(
    source: str,
    out: Path,
    model: Estimator,
    settings: Settings,
    *,
    scheduler: str,
    report: bool,
    recipe: Callable[..., Fit] | None = None,
    gold: str | None = None,
    **reading: Any,
) -> Fit:
    """Write the usual files, but the item table in parts. `reading` holds keywords of `read`."""
    options = Options(**reading)
    if options.format not in (None, "long") or options.question or options.sheet:
        raise DataError(
            "--scheduler reads Parquet files of one question, with one row a label. Leave out "
            "--format, --question and --sheet, or add --by to fit each question on a worker."
        )
    say = partial(print, file=sys.stderr)
    with staged(out) as stage:
        fit = fit_on_cluster(
            Path(source),
            stage / ITEM_PARTS,
            model,
            settings,
            scheduler=scheduler,
            options=options,
            gold=gold,
            recipe=recipe,
            say=say,
        )
        write_outputs({"": fit}, stage, report=report)
        (stage / "items.csv").unlink()
        stale = leftovers(out, stage)
    for path in stale:
        path.unlink()
    return fit
