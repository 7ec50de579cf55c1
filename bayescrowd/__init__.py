"""Learn true labels, and who to trust, from noisy annotators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayescrowd.analysis.checks import checks as checks
    from bayescrowd.analysis.decisions import decide as decide
    from bayescrowd.analysis.decisions import trade_off as trade_off
    from bayescrowd.analysis.joint import draw_labels as draw_labels
    from bayescrowd.analysis.joint import soft_labels as soft_labels
    from bayescrowd.analysis.metrics import score as score
    from bayescrowd.analysis.prediction import predict as predict
    from bayescrowd.analysis.prevalence import prevalence as prevalence
    from bayescrowd.analysis.queue import next_labels as next_labels
    from bayescrowd.analysis.suspects import suspect_gold as suspect_gold
    from bayescrowd.analysis.task import describe_task as describe_task
    from bayescrowd.baselines.em import DawidSkeneEM as DawidSkeneEM
    from bayescrowd.baselines.minimax import MinimaxDescent as MinimaxDescent
    from bayescrowd.baselines.votes import Majority as Majority
    from bayescrowd.baselines.votes import WeightedVote as WeightedVote
    from bayescrowd.data import DataError as DataError
    from bayescrowd.data import Labels as Labels
    from bayescrowd.data import example as example
    from bayescrowd.data import read as read
    from bayescrowd.data import read_questions as read_questions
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
    from bayescrowd.result.notice import FitWarning as FitWarning

# Names load on first use, so that the command line starts quickly.
_HOMES = {
    "DataError": "data",
    "Labels": "data",
    "example": "data",
    "read": "data",
    "read_questions": "data",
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
    "FitWarning": "result.notice",
    "load": "result.fit",
    "fit": "pipeline.fit",
    "compare": "pipeline.compare",
    "Aggregator": "pipeline.aggregator",
    "checks": "analysis.checks",
    "decide": "analysis.decisions",
    "trade_off": "analysis.decisions",
    "soft_labels": "analysis.joint",
    "draw_labels": "analysis.joint",
    "suspect_gold": "analysis.suspects",
    "score": "analysis.metrics",
    "next_labels": "analysis.queue",
    "describe_task": "analysis.task",
    "prevalence": "analysis.prevalence",
    "predict": "analysis.prediction",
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
