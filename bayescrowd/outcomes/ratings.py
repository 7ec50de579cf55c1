"""Each item has one true value on a real scale."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bayescrowd.data import Labels, spelling
from bayescrowd.data.notice import Notice
from bayescrowd.decisions import gain, scoring, task
from bayescrowd.diagnostics import predictive, verdicts
from bayescrowd.inference.settings import Settings
from bayescrowd.io.gold import recoded
from bayescrowd.models.base import Model
from bayescrowd.outcomes.base import Outcome
from bayescrowd.posterior.predictor import Predictor
from bayescrowd.report import sentences, tables
from bayescrowd.result.fit import Fit
from bayescrowd.result.readout import Crowd, Learner, Measure, ReportOptions, Section

#: The draws from which new items get their values.
VALUE_DRAWS = 400
ADVICE = predictive.Advice(
    "If ratings pile up at an end of the scale or take few values, try --model ordinal; "
    "if they are skewed, fit their logarithms."
)


class Ratings(Outcome):
    name, estimates, noun = "ratings", "values", "rating"
    measure = Measure("noise", is_share=False)

    def reading(self, like: Labels | None = None) -> dict[str, Any]:
        return super().reading(like) | {"numeric": True}

    def align(self, old: Labels, new: Labels) -> tuple[Labels, Labels]:
        values = np.union1d(old.class_values, new.class_values)
        names = spelling.number_names(values)
        return (
            recoded(old, values.searchsorted(old.class_values), names),
            recoded(new, values.searchsorted(new.class_values), names),
        )

    def check(
        self, predictor: Predictor, data: Labels, settings: Settings, *, name: str, calibrated: bool
    ) -> tuple[tuple[predictive.Check, ...], list[Notice]]:
        _, model, posterior, _ = predictor.main
        assert isinstance(model, Model)
        checks = predictive.run_checks(model, posterior, data, settings, predictive.in_bands)
        return checks, predictive.poor_fit(checks, model.name, calibrated=calibrated, advice=ADVICE)

    def judge(
        self, predictor: Predictor, data: Labels, annotators: xr.Dataset, *, identified: bool
    ) -> xr.Dataset:
        record = verdicts.rating_record(annotators, data)
        return verdicts.verdicts(record, data, identified=identified)

    def answer(self, fit: Fit) -> list[str]:
        return [sentences.values(fit), sentences.annotators(fit)]

    def least_sure(self, fit: Fit, most: int) -> tables.Table:
        return tables.values(fit, most)

    def sections(self, fit: Fit, options: ReportOptions) -> list[Section]:
        from bayescrowd.report import rating_sections

        return rating_sections.sections(fit, options)

    def score(self, fit: Fit, truth: pd.Series, at: np.ndarray, source: str) -> dict[str, Any]:
        return scoring.score_values(fit, truth, at, source)

    def predict(self, fit: Fit, data: Labels) -> xr.Dataset:
        model: Any = fit.model
        draws = fit.predictor.parameters(fit.predictor.main, data, VALUE_DRAWS)
        summary: xr.Dataset = model.new_values(draws, data, fit.settings.interval)
        return summary

    def learner(self, fit: Fit) -> Learner:
        return gain.RatingLearner(fit)

    def crowd(self, fit: Fit) -> Crowd:
        return task.rating_crowd(fit)
