"""NUTS as a method: what it serves, and what it costs."""

from bayescrowd.data import Labels
from bayescrowd.inference.nuts.memory import check_memory
from bayescrowd.inference.sampler import Draws, Sampler
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Estimator, Model

#: Up to this `gradient_work`, two cores take a few minutes.
MOST_QUICK_WORK = 300_000


class Nuts(Sampler):
    name = "nuts"
    title = "NUTS"
    epithet = "sampled with NUTS"

    def serves(self, model: Estimator) -> bool:
        return isinstance(model, Model)

    def sample(self, model: Estimator, data: Labels, settings: Settings) -> Draws:
        from bayescrowd.inference.nuts import chains

        assert isinstance(model, Model)
        return chains.sample(model, data, settings)

    def is_quick(self, model: Estimator, data: Labels) -> bool:
        assert isinstance(model, Model)
        return model.gradient_work(data) <= MOST_QUICK_WORK

    def check(self, model: Estimator, data: Labels, settings: Settings) -> None:
        assert isinstance(model, Model)
        check_memory(model.n_values(data), data, settings)

    def describe(self, settings: Settings) -> str:
        return (
            f"NUTS, {settings.chains} chains of {settings.draws:,} draws after up to "
            f"{settings.tune:,} warm-up steps"
        )
