"""Each item has one true class."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from bayescrowd.calibration import fitting
from bayescrowd.data import Labels, class_codes, limits
from bayescrowd.data.labels import Floats
from bayescrowd.data.notice import Notice
from bayescrowd.decisions import gain, new_items, scoring, task
from bayescrowd.decisions.acceptance import decide
from bayescrowd.diagnostics import dependence, predictive, verdicts
from bayescrowd.inference.settings import Settings
from bayescrowd.io.gold import recoded
from bayescrowd.models.base import Model, item_summary
from bayescrowd.models.draws import CONFUSION_DIMS, SAMPLE_DIMS
from bayescrowd.outcomes.base import Outcome
from bayescrowd.posterior.predictor import Predictor
from bayescrowd.report import sentences, tables
from bayescrowd.result.fit import Fit
from bayescrowd.result.readout import Crowd, Learner, Measure, ReportOptions, Section
from bayescrowd.result.tables import class_table, summarise

#: What a user is told to try when items agree more unevenly than the model allows.
FOR_UNEVEN_ITEMS = ("item-response", "minimax")


class Classes(Outcome):
    name = estimates = "classes"
    measure = Measure("accuracy", is_share=True)
    flags: ClassVar = frozenset({"--calibrate", "--prior", "--multi-label"})

    def check_size(self, data: Labels) -> None:
        limits.check_size(data)

    def align(self, old: Labels, new: Labels) -> tuple[Labels, Labels]:
        """The classes are the batch's if it has them all, or else the earlier ones come first."""
        codes = class_codes(new.classes, old.classes)
        unseen = codes < 0
        if unseen.any() and ((back := class_codes(old.classes, new.classes)) >= 0).all():
            return recoded(old, back, new.classes), new
        codes[unseen] = old.n_classes + np.arange(unseen.sum())
        classes = (*old.classes, *(name for name, add in zip(new.classes, unseen) if add))
        return recoded(old, np.arange(old.n_classes), classes), recoded(new, codes, classes)

    def find_dependence(self, data: Labels) -> tuple[dependence.Dependence, Floats | None]:
        return dependence.find_dependence(data)

    def item_estimates(self, predictor: Predictor, data: Labels) -> xr.Dataset:
        return item_summary(predictor.probabilities(data))

    def calibrate(
        self, predictor: Predictor, data: Labels, items: xr.Dataset, *, identified: bool
    ) -> tuple[fitting.Calibration, xr.Dataset]:
        return fitting.calibrate(predictor, data, items, identified=identified)

    def check(
        self, predictor: Predictor, data: Labels, settings: Settings, *, name: str, calibrated: bool
    ) -> tuple[tuple[predictive.Check, ...], list[Notice]]:
        _, model, posterior, _ = predictor.main
        assert isinstance(model, Model)
        checks = predictive.run_checks(model, posterior, data, settings, predictive.as_given)
        others = " or ".join(f"--model {each}" for each in FOR_UNEVEN_ITEMS if each != model.name)
        advice = predictive.Advice(
            f"Items may differ in how hard or how misleading they are: try {others}, and weigh "
            "the models with `bayescrowd compare`."
        )
        if name == model.name:
            advice = advice._replace(copies=". --model auto counts such shared evidence once.")
        return checks, predictive.poor_fit(checks, model.name, calibrated=calibrated, advice=advice)

    def judge(
        self, predictor: Predictor, data: Labels, annotators: xr.Dataset, *, identified: bool
    ) -> xr.Dataset:
        record = verdicts.class_record(predictor, data)
        return verdicts.verdicts(record, data, identified=identified)

    def item_table(self, summary: xr.Dataset, data: Labels) -> pd.DataFrame:
        return class_table(summary, data)

    def prevalence(self, fit: Fit) -> dict[str, dict[str, float | None]]:
        parts = summarise(fit.posterior["prevalence"], fit.settings.interval)
        return {
            name: {part: None if np.isnan(v[k]) else float(v[k]) for part, v in parts.items()}
            for k, name in enumerate(fit.data.classes)
        }

    def extra_tables(self, fit: Fit) -> dict[str, pd.DataFrame]:
        """The effects of the models that have them, as posterior means, one value a row."""
        found = {}
        if "confusability" in fit.item_summary:
            effects = fit.idata["item_summary"]["confusability"]
            found["confusability"] = effects.to_dataframe(dim_order=("item", "label"))
        if "expertise" in fit.posterior:
            effects = fit.posterior["expertise"].mean(SAMPLE_DIMS)
            found["expertise"] = effects.to_dataframe(dim_order=CONFUSION_DIMS)
        if "trace" in fit.groups:
            found["trace"] = fit.groups["trace"].to_dataframe()
        return found

    def answer(self, fit: Fit) -> list[str]:
        lines, usual = [sentences.all_labels(fit, decide(fit))], sentences.USUAL_CONFIDENCE
        if fit.is_bayesian:
            lines.append(sentences.sure_labels(decide(fit, usual), usual))
        return [*lines, sentences.majority(fit), sentences.annotators(fit)]

    def least_sure(self, fit: Fit, most: int) -> tables.Table:
        return tables.items(fit, None, most)

    def sections(self, fit: Fit, options: ReportOptions) -> list[Section]:
        from bayescrowd.report import class_sections

        return class_sections.sections(fit, options)

    def score(self, fit: Fit, truth: pd.Series, at: np.ndarray, source: str) -> dict[str, Any]:
        return scoring.score_classes(fit, truth, at, source)

    def predict(self, fit: Fit, data: Labels) -> xr.Dataset:
        return item_summary(new_items.class_probabilities(fit, data))

    def learner(self, fit: Fit) -> Learner:
        return gain.ClassLearner(fit)

    def crowd(self, fit: Fit) -> Crowd:
        return task.class_crowd(fit)
