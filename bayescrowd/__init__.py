"""Learn true labels, and who to trust, from noisy annotators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayescrowd.baselines.em import DawidSkeneEM as DawidSkeneEM
    from bayescrowd.baselines.minimax import MinimaxDescent as MinimaxDescent
    from bayescrowd.baselines.votes import Majority as Majority
    from bayescrowd.baselines.votes import WeightedVote as WeightedVote
    from bayescrowd.data import DataError as DataError
    from bayescrowd.data import Labels as Labels
    from bayescrowd.data.notice import FitWarning as FitWarning
    from bayescrowd.decisions.acceptance import decide as decide
    from bayescrowd.decisions.acceptance import trade_off as trade_off
    from bayescrowd.decisions.gold_review import suspect_gold as suspect_gold
    from bayescrowd.decisions.label_draws import draw_labels as draw_labels
    from bayescrowd.decisions.label_draws import soft_labels as soft_labels
    from bayescrowd.decisions.new_items import predict as predict
    from bayescrowd.decisions.prevalence import prevalence as prevalence
    from bayescrowd.decisions.queue import next_labels as next_labels
    from bayescrowd.decisions.scoring import score as score
    from bayescrowd.decisions.task import describe_task as describe_task
    from bayescrowd.diagnostics.predictive import checks as checks
    from bayescrowd.io import example as example
    from bayescrowd.io import read as read
    from bayescrowd.io import read_questions as read_questions
    from bayescrowd.models.base import Model as Model
    from bayescrowd.models.beta_binomial import BetaBinomial as BetaBinomial
    from bayescrowd.models.dawid_skene import DawidSkene as DawidSkene
    from bayescrowd.models.graph import new_model as new_model
    from bayescrowd.models.graph import observe_confusion as observe_confusion
    from bayescrowd.models.hierarchical import Hierarchical as Hierarchical
    from bayescrowd.models.item_response import ItemResponse as ItemResponse
    from bayescrowd.models.minimax import Minimax as Minimax
    from bayescrowd.models.ordinal import Ordinal as Ordinal
    from bayescrowd.models.scalar import Scalar as Scalar
    from bayescrowd.pipeline.aggregator import Aggregator as Aggregator
    from bayescrowd.pipeline.compare import compare as compare
    from bayescrowd.pipeline.fit import fit as fit
    from bayescrowd.report import write_report as write_report
    from bayescrowd.result.fit import Fit as Fit
    from bayescrowd.result.fit import load as load

# Names load on first use, so that the command line starts quickly.
_HOMES = {
    "DataError": "data",
    "Labels": "data",
    "example": "io",
    "read": "io",
    "read_questions": "io",
    "Model": "models.base",
    "new_model": "models.graph",
    "observe_confusion": "models.graph",
    "BetaBinomial": "models.beta_binomial",
    "DawidSkene": "models.dawid_skene",
    "Hierarchical": "models.hierarchical",
    "Minimax": "models.minimax",
    "ItemResponse": "models.item_response",
    "Ordinal": "models.ordinal",
    "Scalar": "models.scalar",
    "Majority": "baselines.votes",
    "WeightedVote": "baselines.votes",
    "DawidSkeneEM": "baselines.em",
    "MinimaxDescent": "baselines.minimax",
    "Fit": "result.fit",
    "FitWarning": "data.notice",
    "load": "result.fit",
    "fit": "pipeline.fit",
    "compare": "pipeline.compare",
    "Aggregator": "pipeline.aggregator",
    "checks": "diagnostics.predictive",
    "decide": "decisions.acceptance",
    "trade_off": "decisions.acceptance",
    "soft_labels": "decisions.label_draws",
    "draw_labels": "decisions.label_draws",
    "suspect_gold": "decisions.gold_review",
    "score": "decisions.scoring",
    "next_labels": "decisions.queue",
    "describe_task": "decisions.task",
    "prevalence": "decisions.prevalence",
    "predict": "decisions.new_items",
    "write_report": "report",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("plots", "datasets"):
        return import_module(f"{__name__}.{name}")
    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "plots", "datasets", "__version__"]
