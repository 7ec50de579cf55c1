"""The report's figures, each with alt text that says what it shows."""

import base64
import io
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

from bayescrowd import plots
from bayescrowd.data.errors import quoted
from bayescrowd.decisions.task import Task
from bayescrowd.diagnostics.predictive import Check
from bayescrowd.plots import effects, overview
from bayescrowd.plots.checks import plot_check
from bayescrowd.report import sentences as answer
from bayescrowd.result.fit import Fit

SIZE = (5.0, 3.7)
#: A larger SVG holds so many marks that pixels are smaller.
MOST_SVG_BYTES = 120_000
_LOOK: Any = {
    # Text stays text, so the browser's fonts draw every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "bayescrowd",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9.5,
    "axes.edgecolor": "#98a2ad",
    "xtick.color": "#98a2ad",
    "ytick.color": "#98a2ad",
    "xtick.labelcolor": "#39434d",
    "ytick.labelcolor": "#39434d",
}


class Picture(NamedTuple):
    uri: str
    alt: str


def figures(
    fit: Fit, task: Task, checks: list[Check], confidence: float | None
) -> dict[str, list[Picture]]:
    """The pictures for each place in the page."""
    wanted = {
        "items": _items(fit, confidence),
        "annotators": _annotators(fit),
        "task": _task(fit, task),
        "trust": _trust(fit),
    }
    for check in checks:
        alt = f"{check.title}: observed counts against the model's intervals. {check.text}"
        wanted[check.name] = [] if check.table.empty else [(partial(plot_check, check), alt)]
    with mpl.style.context(["default", _LOOK]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return {
            place: [Picture(_uri(draw), alt) for draw, alt in drawings]
            for place, drawings in wanted.items()
        }


type Drawings = list[tuple[Callable[..., Any], str]]


def _items(fit: Fit, confidence: float | None) -> Drawings:
    if fit.model.numeric:
        alt = f"Items in order of value, beside the plain mean rating. {answer.values(fit)}"
        return [(partial(effects.plot_values, fit), alt)]
    counts = Counter(fit.items["label"].value_counts().to_dict())
    commonest = ", ".join(f"{n:,} {quoted(label)}" for label, n in counts.most_common(5))
    level = answer.USUAL_CONFIDENCE if confidence is None else confidence
    found: Drawings = [
        (
            partial(overview.plot_labels, fit, confidence=level),
            f"Bar chart of items by label, split by confidence, beside the vote: {commonest}.",
        )
    ]
    if fit.is_bayesian:
        rate = 1 - fit.items["confidence"].mean()
        alt = f"Line chart of expected errors, which rise to {rate:.1%} as more items are kept."
        found.append((partial(overview.plot_trade_off, fit, confidence=confidence), alt))
    if "expected_grade" in fit.items:
        alt = "Items in order of expected grade, beside the plain mean of their grades."
        found.append((partial(effects.plot_values, fit), alt))
    if "difficulty" in fit.items:
        alt = (
            f"The hardest items, with intervals, led by {quoted(fit.items['difficulty'].idxmax())}."
        )
        found.append((partial(effects.plot_difficulty, fit, most=15), alt))
    return found


def _annotators(fit: Fit) -> Drawings:
    name = "noise" if fit.model.numeric else "accuracy"
    form, values = ".3g" if fit.model.numeric else ".0%", fit.annotators[name]
    alt = (
        f"Each annotator's {name}, from {values.min():{form}} to {values.max():{form}}, "
        f"marked by verdict. {answer.annotators(fit)}"
    )
    found: Drawings = [(partial(overview.plot_accuracy, fit), alt)]
    if fit.model.numeric:
        alt = "Each annotator's noise against their bias. The best are low and near zero."
        found.append((partial(effects.plot_bias, fit), alt))
    elif "leniency" in fit.annotators:
        alt = "Each annotator's precision against their leniency. The best are high and near zero."
        found.append((partial(effects.plot_leniency, fit), alt))
    elif "sensitivity" in fit.annotators:
        medians = fit.annotators[["sensitivity", "specificity"]].median()
        alt = (
            "Each annotator's sensitivity against specificity, with the line of guessing. "
            f"The medians are {medians.iloc[0]:.0%} and {medians.iloc[1]:.0%}."
        )
        found.append((partial(plots.plot_sensitivity_specificity, fit), alt))
    elif fit.is_bayesian:
        alt = (
            "Each annotator's raw record beside their estimate, which pooling moves if it is short."
        )
        found.append((partial(plots.plot_shrinkage, fit), alt))
    return found


def _task(fit: Fit, task: Task) -> Drawings:
    found: Drawings = []
    text = task.findings()
    if "confused" in text:
        alt = f"Heat map of the crowd's labels for each true class. {text['confused']}"
        found.append((partial(plots.plot_confusion, fit), alt))
    if "labels" in text:
        alt = f"Line chart of expected accuracy against labels an item. {text['labels']}"
        found.append((partial(overview.plot_labels_needed, task), alt))
    return found


def _trust(fit: Fit) -> Drawings:
    found: Drawings = []
    if "reliability" in fit.idata.children:
        alt = "Reliability diagram: how often hidden gold labels were met at each confidence."
        found.append((partial(plots.plot_reliability, fit), alt))
    if "trace" in fit.idata.children:
        alt = "Line chart of the objective at each iteration, which levels off once it has settled."
        found.append((partial(plots.plot_objective, fit), alt))
    return found


def _uri(draw: Callable[..., Any]) -> str:
    figure = Figure(SIZE, layout="constrained")
    draw(ax=figure.add_subplot())
    kind, file = "svg+xml", io.BytesIO()
    figure.savefig(file, format="svg", dpi=160, metadata=dict.fromkeys(_SVG_METADATA))
    if file.tell() > MOST_SVG_BYTES:
        kind, file = "png", io.BytesIO()
        figure.savefig(file, format="png", dpi=160, metadata={"Software": None})
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


_SVG_METADATA = ("Creator", "Date", "Format", "Type")
