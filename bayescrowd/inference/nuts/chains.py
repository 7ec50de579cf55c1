"""NUTS through nutpie, with chains run again if they diverge or end the wrong way round."""

import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import nutpie
import pyarrow as pa
import pymc as pm
import xarray as xr
from nutpie.compile_pymc import CompiledPyMCModel

from bayescrowd.data import Labels
from bayescrowd.data.labels import Floats
from bayescrowd.inference.nuts.compiled import NativeModel, compile_model, keep_point
from bayescrowd.inference.nuts.memory import check_memory
from bayescrowd.inference.nuts.points import Layout
from bayescrowd.inference.progress import progress_bar
from bayescrowd.inference.sampler import Draws
from bayescrowd.inference.settings import Settings
from bayescrowd.models.base import Model
from bayescrowd.models.draws import SAMPLE_DIMS
from bayescrowd.models.graph import as_dataset
from bayescrowd.models.orientation import is_permuted

#: The acceptance rate aimed at in the first run and in each retry. Higher means smaller steps.
TARGETS = (0.8, 0.95, 0.99)
STATS = ("diverging", "energy", "logp", "depth", "n_steps", "step_size", "mean_tree_accept")
JITTER = 0.05


class Chain(NamedTuple):
    posterior: xr.Dataset
    stats: xr.Dataset


def sample(model: Model, data: Labels, settings: Settings) -> Draws:
    """The posterior and the `sample_stats` of `model` on `data`."""
    rng = np.random.default_rng(settings.seed)
    with progress_bar(f"{model.name}: compiling", show=settings.progress) as update:
        runner = _Runner.of(model, data, settings, rng)
        chains: dict[int, Chain] = {}
        pending = list(range(settings.chains))
        for attempt, target in enumerate(TARGETS):
            stage = f"{model.name}: {'retrying with smaller steps' if attempt else 'sampling'}"
            runs = runner.run(len(pending), target, rng, lambda done, s=stage: update(s, done))
            chains |= zip(pending, runs)
            pending = [
                number
                for number in pending
                if chains[number].stats["diverging"].any()
                or is_permuted(chains[number].posterior, data)
            ]
            if not pending:
                break
    posterior, stats = (
        xr.concat(parts, "chain").assign_coords(chain=range(settings.chains))
        for parts in zip(*chains.values())
    )
    stats.attrs.update(inference_library="nutpie", target_accept=target)
    return Draws(posterior, {"sample_stats": stats})


@dataclass(frozen=True)
class _Runner:
    model: Model
    data: Labels
    settings: Settings
    graph: pm.Model
    layout: Layout
    native: NativeModel

    @classmethod
    def of(
        cls, model: Model, data: Labels, settings: Settings, rng: np.random.Generator
    ) -> "_Runner":
        graph = model.build(data)
        start = model.initial_values(data, rng)
        layout = Layout(graph, start)
        # Only the graph knows the size of a user's own model.
        point = layout.point(start)
        kept = sum(values.size for values in layout.variables(point[None]).values())
        check_memory(max(len(point), kept), data, settings)
        return cls(model, data, settings, graph, layout, compile_model(graph, layout.free_shapes))

    def run(
        self, n_chains: int, target: float, rng: np.random.Generator, update: Any
    ) -> list[Chain]:
        total = n_chains * (self.settings.tune + self.settings.draws)
        # Not blocking, because a blocking nutpie answers Ctrl-C with a partial trace.
        running = nutpie.sample(
            self._for_nutpie(),
            draws=self.settings.draws,
            tune=self.settings.tune,
            chains=n_chains,
            cores=self.settings.cores,
            seed=int(rng.integers(2**62)),
            target_accept=target,
            mindepth=self.model.least_depth,
            progress_bar=False,
            progress_callback=lambda chains: update(sum(c.finished_draws for c in chains) / total),
            return_raw_trace=True,
            blocking=False,
        )
        try:
            draws, stats = running.wait().get_arrow_trace()
        except BaseException:
            running.cancel()
            raise
        return [self._chain(draws.pop(0), stats.pop(0)) for _ in range(n_chains)]

    def _chain(self, draws: Any, stats: Any) -> Chain:
        def column(batch: Any, name: str) -> Any:
            return pa.array(batch.column(name))[self.settings.tune :]

        points = column(draws, "values").flatten().to_numpy().reshape(self.settings.draws, -1)
        variables = {name: values[None] for name, values in self.layout.variables(points).items()}
        return Chain(
            self.model.complete(as_dataset(variables, self.graph), self.data),
            xr.Dataset(
                {name: (SAMPLE_DIMS, column(stats, name).to_numpy(False)[None]) for name in STATS},
                coords={"draw": range(self.settings.draws)},
            ),
        )

    def _for_nutpie(self) -> CompiledPyMCModel:
        lock = threading.Lock()

        def start(seed: int) -> Floats:
            rng = np.random.default_rng(seed)
            with lock:
                point = self.layout.point(self.model.initial_values(self.data, rng))
            # nutpie refuses a start at which any derivative is exactly zero.
            return point + rng.uniform(-JITTER, JITTER, len(point))

        n_values = self.native.size
        return CompiledPyMCModel(
            compiled_logp_func=self.native.density,
            compiled_expand_func=keep_point,
            initial_point_func=start,
            user_data=self.native.slots,
            n_expanded=n_values,
            shape_info=(["values"], [slice(0, n_values)], [(n_values,)]),
            _n_dim=self.native.size,
            _shapes={"values": (n_values,)},
            _coords={},
            dims={},
            shared_data={},
            shared_var_keys={},
            logp_func=None,
            expand_func=None,
        )
