"""Learn true labels, and who to trust, from noisy annotators."""

from importlib import import_module
from typing import Any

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
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
