"""An estimator with crowd-kit's conventions, so that its users switch by changing an import."""

from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from bayescrowd.data import DataError, class_codes
from bayescrowd.data.errors import listed
from bayescrowd.models.base import Estimator
from bayescrowd.pipeline.job import fit
from bayescrowd.result.fit import Fit

COLUMNS = {"task": "item", "worker": "annotator", "label": "label"}


@dataclass(eq=False)
class Aggregator:
    """Aggregate a frame with the columns `task`, `worker` and `label`.

    Results keep the frame's own ids and labels, so integers stay integers. The parameters are
    those of `bayescrowd.fit`, and `options` holds any further keywords of it.

    Attributes
    ----------
    labels_ : Series
        The most probable label of each task.
    probas_ : DataFrame
        Tasks by labels.
    skills_ : Series
        Each worker's accuracy.
    fit_ : Fit
        The whole result, with intervals, warnings and draws.
    """

    model: str | Estimator = "auto"
    method: str = "auto"
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)

    def fit(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> Self:
        """Fit `data`. `true_labels` holds known labels, indexed by task."""
        if absent := [name for name in COLUMNS if name not in data]:
            raise DataError(
                f"The frame needs the columns task, worker and label. Add {listed(absent)}."
            )
        frame = data[list(COLUMNS)].rename(columns=COLUMNS)
        if (unnamed := frame[["item", "annotator"]].isna().any(axis=1)).any():
            raise DataError(f"Row {unnamed.idxmax()} has no task or no worker. Fill it or drop it.")
        # The fit holds ids as text. Each one's text is the way back to the frame's own value.
        own = {name: _by_text(frame[name]) for name in ("item", "annotator")}
        frame = frame.assign(**{name: _text(frame[name]) for name in own})
        gold = None if true_labels is None else true_labels.set_axis(_text(true_labels.index))
        self.fit_: Fit = fit(frame, self.model, self.method, gold, self.seed, **self.options)

        labels = self.fit_.data
        tasks = pd.Index([own["item"].get(i, i) for i in labels.items], name="task")
        workers = pd.Index([own["annotator"].get(j, j) for j in labels.annotators], name="worker")
        values = [*frame["label"].dropna().unique(), *(() if gold is None else gold.unique())]
        spelled = dict(zip(class_codes(pd.Series(values[::-1]), labels.classes), values[::-1]))
        classes = pd.Index([spelled.get(k, name) for k, name in enumerate(labels.classes)])
        self.probas_ = pd.DataFrame(self.fit_.probabilities, tasks, classes.rename("label"))
        self.labels_ = self.probas_.idxmax(axis=1).rename("agg_label")
        self.skills_ = pd.Series(self.fit_.annotators["accuracy"].to_numpy(), workers, name="skill")
        return self

    def fit_predict(self, data: pd.DataFrame, true_labels: pd.Series | None = None) -> pd.Series:
        """Fit, and return `labels_`."""
        return self.fit(data, true_labels).labels_

    def fit_predict_proba(
        self, data: pd.DataFrame, true_labels: pd.Series | None = None
    ) -> pd.DataFrame:
        """Fit, and return `probas_`."""
        return self.fit(data, true_labels).probas_


def _text(values: pd.Series | pd.Index) -> Any:
    return values.astype(str).str.strip()


def _by_text(values: pd.Series) -> dict[str, Any]:
    distinct = pd.Index(values.drop_duplicates().to_numpy())
    found = pd.Series(distinct, _text(distinct))
    if found.index.has_duplicates:
        same = found[found.index.duplicated(keep=False)]
        raise DataError(f"The ids {same.tolist()[:2]} read alike as text. Rename one of them.")
    return found.to_dict()
