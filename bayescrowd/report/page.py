"""Put the report together."""

import os
from functools import cache
from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any

import jinja2

from bayescrowd.data import DataError
from bayescrowd.data.errors import counted
from bayescrowd.decisions.acceptance import about, decide, percent
from bayescrowd.io.staging import staged
from bayescrowd.report import method, sections, tables
from bayescrowd.report import sentences as answer
from bayescrowd.result.fit import Fit

NOTEBOOK_ROWS = 5


def write_report(
    fit: Fit,
    path: str | os.PathLike[str],
    *,
    confidence: float | None = None,
    costs: Any = None,
    abstain_cost: float | None = None,
    target: float = 0.95,
    groups: Any = None,
    by: str = "group",
) -> None:
    """Write the report: one HTML file that needs no network.

    Parameters
    ----------
    confidence, costs, abstain_cost
        The rule by which labels are accepted, as for `decide`. By default, 90% confidence.
    target : float
        The accuracy for which to say how many labels an item needs.
    groups, by
        Also give prevalence by group, as for `prevalence`.
    """
    from bayescrowd.report.figures import figures

    path = Path(path)
    if path.is_dir():
        raise DataError(f"{path} is a folder. Name a file, such as {path / 'report.html'}.")
    rule = {"confidence": confidence, "costs": costs, "abstain_cost": abstain_cost}
    rerun = method.report_command(**rule, target=target, groups=groups, group_by=by)
    decided = None
    if not fit.model.numeric or any(value is not None for value in rule.values()):
        if all(value is None for value in rule.values()):
            confidence = answer.USUAL_CONFIDENCE
        decided = decide(fit, confidence, costs=costs, abstain_cost=abstain_cost)
    task = sections.task(fit, target, groups, by)
    checks = sections.checks(fit)
    page = _template("report.html").render(
        **_common(fit),
        title=tables.cut(PurePath(fit.data.source).name or fit.data.source),
        top=sections.opening(fit, decided, confidence),
        items=sections.items(fit, decided, confidence),
        annotators=sections.annotators(fit),
        task=task,
        checks=checks,
        method=method.describe(fit) | {"rerun": rerun},
        figures=figures(fit, task["found"], checks["records"], confidence),
        version=version("bayescrowd"),
    )
    with staged(path.parent) as stage:
        (stage / path.name).write_text(page, encoding="utf-8", errors="replace")


def notebook_html(fit: Fit) -> str:
    """A fit in brief: the answer, any warnings, and the items that are least sure."""
    return _template("notebook.html").render(
        **_common(fit), lines=answer.answer(fit), table=tables.items(fit, None, NOTEBOOK_ROWS)
    )


def _common(fit: Fit) -> dict[str, Any]:
    return {
        "fit": fit,
        "summary": fit.summary,
        "scope": answer.scope(fit),
        "how": answer.method(fit),
        "interval": percent(fit.settings.interval),
    }


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "about": about,
        "counted": counted,
        "cut": tables.cut,
        "n": "{:,}".format,
    }
    return environment.get_template(name)
