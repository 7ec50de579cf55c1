"""The annotators of `hierarchical`, for the models that add an item effect to their logits.

Their E step integrates the item effect out, and gives working counts: those that would give a
crowd without item effects the same gradient. `NormalFamily` then serves as it is.
"""

from collections.abc import Iterator, Mapping
from typing import ClassVar

import numpy as np

from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx.expectation import Expectation
from bayescrowd.inference.approx.normal import NormalFamily
from bayescrowd.models.draws import CONFUSION_DIMS, Params
from bayescrowd.models.hierarchical import Hierarchical


class ExpertiseFamily(Expectation):
    """A subclass supplies the E step and `update`."""

    dims: ClassVar[dict[str, tuple[str, ...]]] = {
        "skill": (),
        "scale": ("effect",),
        "population": ("truth", "label"),
        "expertise": CONFUSION_DIMS,
    }

    def __init__(self, model: Hierarchical, n_annotators: int, n_classes: int) -> None:
        self.prevalence_count = model.prevalence_count
        self.annotators = NormalFamily(model, n_annotators, n_classes)

    def state(self) -> dict[str, Floats]:
        state = self.annotators.state()
        # The posterior's own `confusion` is averaged over items.
        state["usual_confusion"] = state.pop("confusion")
        return state

    def resume(self, state: Mapping[str, Floats]) -> None:
        self.annotators.resume({**state, "confusion": state["usual_confusion"]})

    def doubt(self) -> Floats:
        return self.annotators.doubt()

    def draws(self, prevalence: Floats, rng: np.random.Generator) -> Iterator[Params]:
        for draw in self.annotators.draws(prevalence, rng):
            population = draw["population"] - draw["population"].mean(axis=1, keepdims=True)
            yield {
                "skill": draw["skill"],
                "scale": draw["scale"],
                "population": population,
                "expertise": _expertise(draw["confusion"], population, draw["scale"]),
            }


def _expertise(confusion: Floats, population: Floats, scale: Floats) -> Floats:
    """The logits, with rows that sum as in the model: to what ability adds to a hit."""
    logit, n_classes = np.log(confusion.transpose(1, 2, 0)), len(population)
    logit -= logit.mean(axis=1, keepdims=True)
    above = np.trace(logit) - np.trace(population)
    # Residuals raise the hits too, so ability is given its share of the variance.
    ability = above * scale[0] ** 2 / ((n_classes - 1) * scale[0] ** 2 + scale[2] ** 2)
    logit += ability / n_classes
    return logit.transpose(2, 0, 1)
