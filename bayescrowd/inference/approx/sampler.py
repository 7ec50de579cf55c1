"""The approximation as a method: EM, and then draws from its solution."""

from functools import partial

from bayescrowd.data import Labels
from bayescrowd.inference.approx.draws import draw
from bayescrowd.inference.approx.em import solve
from bayescrowd.inference.approx.expectation import Items, LocalItems
from bayescrowd.inference.approx.registry import FAMILIES
from bayescrowd.inference.progress import progress_bar
from bayescrowd.inference.sampler import Draws, Sampler
from bayescrowd.inference.settings import Settings
from bayescrowd.kernels.patterns import Patterns
from bayescrowd.models.base import Estimator, Model


class Approx(Sampler):
    name = "approx"
    title = "approx, an approximate posterior by variational EM"
    epithet = "approximate"

    def serves(self, model: Estimator) -> bool:
        return type(model) in FAMILIES

    def describe(self, settings: Settings) -> str:
        return "An approximate posterior, in place of sampling"

    def items(self, data: Labels) -> Items:
        """The labels that EM sums over.

        `data` may be only a sample of them, with every annotator and some of any gold, since it
        serves otherwise only to name the axes and to orient the classes.
        """
        return LocalItems(Patterns.of(data), data.labels_per_annotator)

    def sample(self, model: Estimator, data: Labels, settings: Settings) -> Draws:
        assert isinstance(model, Model)
        stage, items = f"{model.name}: approximating", self.items(data)
        with progress_bar(stage, show=settings.progress) as update:
            family = partial(FAMILIES[type(model)], model, data.n_annotators, data.n_classes)
            solution = solve(family, items, data, report=partial(update, stage))
            update(f"{model.name}: drawing", 1.0)
            return draw(model, solution, data, settings, int(items.labels_per_annotator.sum()))
