"""The report on a fit of real-valued ratings."""

from bayescrowd.charts import annotators, items
from bayescrowd.data.errors import counted
from bayescrowd.data.wording import percent
from bayescrowd.report import sections as shared
from bayescrowd.report import sentences, tables
from bayescrowd.report.figures import pictures
from bayescrowd.report.rendering import section
from bayescrowd.report.sections import Card
from bayescrowd.result.fit import Fit
from bayescrowd.result.readout import ReportOptions, Section

COLUMNS = {"bias": "+.3g", "gain": ".2f"}


def sections(fit: Fit, options: ReportOptions) -> list[Section]:
    if options.has_rule:
        fit.require_classes()
    alt = "Each annotator's noise against their bias. The best are low and near zero."
    return [
        _answer(fit),
        _items(fit),
        shared.annotators(fit, COLUMNS, [(annotators.bias(fit), alt)]),
        shared.task(fit, options),
    ]


def _answer(fit: Fit) -> Section:
    margin, mean = sentences.typical_margin(fit), fit.items["value"].mean()
    cards = [
        Card(f"{mean:.4g}", "mean value", f"of {counted(fit.data.n_items, 'item')}"),
        Card(f"±{margin:.2g}", "typical margin", f"{percent(fit.settings.interval)} interval"),
    ]
    headline = f"A typical item's value is known to within {margin:.2g} either way."
    return shared.answer(fit, headline, [sentences.values(fit)], cards)


def _items(fit: Fit) -> Section:
    alt = f"Items in order of value, beside the plain mean rating. {sentences.values(fit)}"
    return section(
        "items",
        fit,
        template="values",
        figures=pictures([(items.values(fit), alt)]),
        rows=tables.values(fit),
        queue=shared.queue(fit),
    )
