"""Large variables of a posterior, whose draws are made again from a seed when they are asked for.

To xarray and ArviZ they are like variables in a file that has not been read yet.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.backends import BackendArray
from xarray.core import indexing

from bayescrowd.data.labels import Floats, Labels

type Draw = Mapping[str, NDArray[Any]]

#: So many cells of the tables' first draws are cheap to hold and to go through, but no fewer draws.
CHEAP_CELLS, FEWEST_CHEAP = 16_000_000, 10
#: The array of a state that says how far each cell of `confusion` is in doubt.
DOUBT = "doubt"
#: The key of a variable's encoding under which it knows its `Source`.
_SOURCE = "redrawn"


@dataclass(frozen=True, eq=False)
class Source:
    """All that is kept of the large variables.

    Attributes
    ----------
    draws
        It gives every draw in order, and the same ones each time.
    shape : (chains, draws)
    state : Dataset
        What `draws` starts from. It has each large variable's mean, under that variable's name, and
        `DOUBT`.
    held : dict
        The variables that are in memory, with chain and draw as one first axis.
    first : sequence
        The first few draws, if they are at hand.
    """

    draws: Callable[[], Iterator[Draw]]
    shape: tuple[int, int]
    state: xr.Dataset
    held: dict[str, NDArray[np.float32]] = field(default_factory=dict)
    first: Sequence[Draw] = ()

    def __getstate__(self) -> dict[str, Any]:
        """What can be made again is not sent to another process."""
        return vars(self) | {"held": {}, "first": ()}

    def mean(self, name: str) -> Floats:
        return np.array(self.state[name], float, order="C")

    def some(self, n: int) -> Iterable[Draw]:
        """The first `n` draws."""
        return self.first[:n] if n <= len(self.first) else islice(self.draws(), n)

    def values(self, name: str) -> NDArray[np.float32]:
        """All the draws of one variable. They stay in memory from then on."""
        if name not in self.held:
            values = np.empty((np.prod(self.shape), *self.state[name].shape), np.float32)
            for slot, draw in zip(values, self.some(len(values))):
                slot[:] = draw[name]
            self.held[name] = values
        return self.held[name].reshape(*self.shape, *self.state[name].shape)

    def variable(self, name: str) -> xr.Variable:
        dims = "chain", "draw", *self.state[name].dims
        lazy = indexing.LazilyIndexedArray(_Array(self, name))
        return xr.Variable(dims, lazy, encoding={_SOURCE: self})


class _Array(BackendArray):
    def __init__(self, source: Source, name: str) -> None:
        self.source, self.name = source, name
        self.shape, self.dtype = source.shape + source.state[name].shape, np.dtype(np.float32)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        values, basic = self.source.values(self.name), indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, basic, values.__getitem__)


def cheap_draws(data: Labels) -> int:
    """How many draws of these labels' tables a `Source` has at hand after fitting."""
    return max(CHEAP_CELLS // (data.n_annotators * data.n_classes**2), FEWEST_CHEAP)


def redrawn(posterior: xr.Dataset) -> list[str]:
    """The names of the variables that have a `Source`."""
    return [str(name) for name, v in posterior.variables.items() if _SOURCE in v.encoding]


def source_of(posterior: xr.Dataset) -> Source | None:
    """None if all the draws are stored. `posterior` must not have been cut along any axis."""
    names = redrawn(posterior)
    return posterior.variables[names[0]].encoding[_SOURCE] if names else None
