"""What every point estimate provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.models.base import Estimator, item_summary
from bayescrowd.models.draws import CONFUSION_DIMS, SAMPLE_DIMS, with_accuracy


@dataclass(frozen=True)
class Baseline(Estimator, ABC):
    """A point estimate, to compare the posteriors with."""

    @abstractmethod
    def estimate(self, data: Labels) -> dict[str, xr.Dataset]:
        """The groups of the result: those of `point_estimate`, and any of its own."""


def point_estimate(
    probability: Floats, prevalence: Floats, confusion: Floats
) -> dict[str, xr.Dataset]:
    """An `item_summary`, and a `posterior` of one draw so that tables and plots need no branch."""
    posterior = xr.Dataset(
        {
            "prevalence": ((*SAMPLE_DIMS, "truth"), prevalence[None, None]),
            "confusion": ((*SAMPLE_DIMS, *CONFUSION_DIMS), confusion[None, None]),
        },
        coords={"chain": [0], "draw": [0]},
    )
    return {"posterior": with_accuracy(posterior), "item_summary": item_summary(probability)}


def trace(name: str, values: Sequence[float]) -> dict[str, xr.Dataset]:
    """The `trace` group: what an optimiser had reached after each of its iterations."""
    steps = np.arange(1, len(values) + 1)
    return {"trace": xr.Dataset({name: ("iteration", np.array(values))}, {"iteration": steps})}
