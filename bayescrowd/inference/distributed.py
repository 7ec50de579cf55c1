"""Sums over items that a Dask cluster holds in parts."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.util import find_spec
from itertools import batched
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bayescrowd.data import DataError, Labels
from bayescrowd.data.labels import Floats
from bayescrowd.inference.approx import Approx
from bayescrowd.kernels.patterns import Patterns

if TYPE_CHECKING:
    from distributed import Client, Future

CONNECT_SECONDS = 10
#: How many parts' sums one task adds up.
FAN_IN = 8


@contextmanager
def connect(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`."""
    if find_spec("distributed") is None:
        raise DataError("--scheduler needs Dask. Run: pip install 'bayescrowd[cluster]'")
    from distributed import Client, KilledWorker

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from None
    with client, warnings.catch_warnings():
        # Arguments go through the scheduler on purpose: scattered data dies with its worker.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            yield client
        except KilledWorker:
            raise DataError(
                f"The same task killed several workers of {address} in turn, most likely for "
                "want of memory. Give each worker more memory or fewer threads."
            ) from None


def start(
    client: Client, function: Callable[..., Any], each: Sequence[Any], *more: Any
) -> list[Future]:
    """Start `function(one, *more)` for each one."""
    return client.map(_call, each, function=function, more=more, pure=False)


def results(futures: Sequence[Future]) -> list[Any]:
    """Wait in order, so that of several errors the same one is always raised."""
    return [future.result() for future in futures]


def _call(one: Any, function: Callable[..., Any], more: tuple[Any, ...]) -> Any:
    return function(one, *more)


@dataclass(frozen=True)
class ClusterItems:
    """Items whose `Patterns` stay on the workers. Dask makes a lost part again."""

    client: Client
    parts: Sequence[Future]
    labels_per_annotator: NDArray[np.int64]
    annotator_weight: Floats | None
    uses_gold: bool

    def total[Sums: tuple[Any, ...]](self, sweep: Callable[..., Sums], *arguments: Floats) -> Sums:
        shared = self.client.submit(
            _Sweep, sweep, self.annotator_weight, self.uses_gold, *arguments, pure=False
        )
        sums = self.client.map(_sweep_part, self.parts, sweep=shared, pure=False)
        # A fixed tree, so that rounding does not depend on which worker finishes first.
        while len(sums) > 1:
            sums = self.client.map(_add, [list(some) for some in batched(sums, FAN_IN)], pure=False)
        total: Sums = sums[0].result()
        return total


@dataclass(frozen=True)
class ClusterApprox(Approx):
    """The approximation of all the labels that a cluster holds, whatever sample it is shown."""

    client: Client
    parts: Sequence[Future]
    labels_per_annotator: NDArray[np.int64]

    def items(self, data: Labels) -> ClusterItems:
        return ClusterItems(
            self.client,
            self.parts,
            self.labels_per_annotator,
            data.annotator_weight,
            data.n_gold > 0,
        )


class _Sweep:
    def __init__(
        self,
        function: Callable[..., Any],
        weight: Floats | None,
        uses_gold: bool,
        *arguments: Floats,
    ) -> None:
        self.function, self.weight, self.arguments = function, weight, arguments
        self.uses_gold = uses_gold


def _sweep_part(patterns: Patterns, sweep: _Sweep) -> Any:
    if sweep.weight is not None:
        patterns = replace(patterns, weight=sweep.weight)
    if not sweep.uses_gold:
        patterns = replace(patterns, row=np.zeros_like(patterns.row))
    return sweep.function(*sweep.arguments, patterns)


def _add(sums: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    named: Callable[..., tuple[Any, ...]] = type(sums[0])
    return named(*(sum(terms) for terms in zip(*sums)))
