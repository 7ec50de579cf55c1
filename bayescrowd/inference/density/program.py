"""A built-in model's graph as plain data, and its evaluation without PyMC.

What depends only on the labels and the settings is worked out at once, by NumPy. What depends on
the point goes on a tape.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bayescrowd.inference.density.tape import Tape, Varying, shape_of
from bayescrowd.kernels.playback import ELEMENTWISE

#: An operation, its options, and the numbers of the values that it takes. Values are numbered in
#: the order in which they are made.
type Node = tuple[str, Any, Sequence[int]]


class Function(NamedTuple):
    nodes: Sequence[Node]
    outputs: Sequence[int]


class Program(NamedTuple):
    """All that a run needs of a PyMC model.

    Attributes
    ----------
    free : names
        Of the free variables, in the order of the point.
    kept : mapping
        The axes of each variable that the posterior keeps.
    forward, backward, density : Function
        From the free variables to their unconstrained values, and from those to the kept
        variables, and to the log density and its gradients.
    """

    free: Sequence[str]
    kept: Mapping[str, Sequence[str]]
    forward: Function
    backward: Function
    density: Function


_ON_CONSTANTS: dict[str, Callable[..., Any]] = dict(
    zip(
        ELEMENTWISE,
        (
            *(np.add, np.multiply, np.subtract, np.divide, np.maximum, np.minimum),
            *(np.greater, np.greater_equal, np.equal, np.where, np.exp, np.log, np.log1p, np.sqrt),
            *(special.expit, lambda x: np.logaddexp(0, x), special.gammaln, special.digamma),
            *(np.abs, np.sign),
        ),
        strict=True,
    )
)


def _index(pattern: Sequence[Any], numbers: Sequence[Any]) -> tuple[Any, ...]:
    """Each entry of `pattern` is a position in `numbers`, or three for a slice."""
    return tuple(
        int(numbers[entry])
        if isinstance(entry, int)
        else slice(*(None if part is None else int(numbers[part]) for part in entry))
        for entry in pattern
    )


def _shuffle(order: Sequence[Any], x: Any) -> Any:
    kept = [axis for axis in order if axis != "x"]
    x = x.transpose([*kept, *(axis for axis in range(x.ndim) if axis not in kept)])
    sizes = iter(x.shape)
    return x.reshape([1 if axis == "x" else next(sizes) for axis in order])


def _replace(pattern: Sequence[Any], x: Any, part: Any, *numbers: Any) -> Any:
    x = np.array(x)
    x[_index(pattern, numbers)] = part
    return x


#: Operations that only move elements, and how many of their first arguments hold those.
_MOVES: dict[str, tuple[int | None, Callable[..., Any]]] = {
    "DimShuffle": (1, _shuffle),
    "Subtensor": (1, lambda pattern, x, *numbers: x[_index(pattern, numbers)]),
    "SetSubtensor": (2, _replace),
    "Reshape": (1, lambda _, x, shape: x.reshape(shape)),
    "Alloc": (1, lambda _, x, *shape: np.broadcast_to(x, shape)),
    "MakeVector": (None, lambda _, *parts: np.array(parts)),
    "Join": (None, lambda axis, *parts: np.concatenate(parts, axis)),
    "Part": (1, lambda at, x, sizes: np.split(x, np.cumsum(sizes), at[0])[at[1]]),
}


def evaluate(
    function: Function, arguments: Sequence[Any], inputs: Mapping[str, Any], tape: Tape
) -> list[Any]:
    """The outputs, each an array or, if it depends on a `Varying` argument, one of those."""
    values: list[Any] = []
    # A branch that is not taken may hold the logarithm of zero.
    with np.errstate(all="ignore"):
        for name, options, taken in function.nodes:
            if name == "Argument":
                values.append(arguments[options])
            elif name == "Input":
                values.append(np.asarray(inputs[options[0]], dtype=options[1]))
            elif name == "Constant":
                values.append(np.array(*options))
            elif name == "Kernel":
                values += tape.call(*options, *(values[n] for n in taken))
            else:
                values.append(_operate(name, options, [values[n] for n in taken], tape))
    return [values[n] for n in function.outputs]


def _operate(name: str, options: Any, given: list[Any], tape: Tape) -> Any:
    first = given[0]
    varies = any(isinstance(value, Varying) for value in given)
    if name == "Shape":
        return np.array(shape_of(first), dtype=np.int64)
    if name == "Cast":
        return first if varies else first.astype(options)
    if name in _MOVES:
        n, move = _MOVES[name]
        if not varies:
            return np.asarray(move(options, *given))
        moved = [tape.places(value) for value in given[:n]]
        return Varying(np.asarray(move(options, *moved, *given[len(moved) :])))
    if name == "Reduce":
        how, axes = options
        if varies:
            return tape.combine(how, first, axes)
        return np.asarray(_ON_CONSTANTS[how].reduce(first, axis=tuple(axes)))  # type: ignore[attr-defined]
    if name == "Accumulate":
        rows = np.moveaxis(tape.places(first), options, 0)
        sums = [Varying(np.asarray(rows[0]))]
        for row in rows[1:]:
            sums.append(tape.apply("Add", sums[-1], Varying(np.asarray(row))))
        return Varying(np.stack([each.places for each in sums], options))
    if not varies:
        return np.asarray(_ON_CONSTANTS[name](*given))
    if name == "Switch" and not isinstance(first, Varying):
        return Varying(np.where(first, *map(tape.places, given[1:])))
    if name in ("TrueDiv", "Sub") and math.prod(shape_of(given[1])) == 1 < math.prod(
        shape_of(first)
    ):
        # A tape adds one number, or multiplies by one, much faster than it does anything else.
        quick, unit = ("Mul", 1.0) if name == "TrueDiv" else ("Add", 0.0)
        return tape.apply(quick, first, _operate(name, None, [np.asarray(unit), given[1]], tape))
    return tape.apply(name, *given)
