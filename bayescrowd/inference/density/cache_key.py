"""Name a model's compiled density by all that it depends on, or decline to name it.

A graph is described node by node, and only from parts that are known to say all about themselves:
plain values, arrays, and code from PyMC, PyTensor or this package, which a version or its source
pins down. Anything else might read state that cannot be seen from here, and gets no key.
"""

import hashlib
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from types import FunctionType
from typing import Any

import numpy as np
import pymc as pm
import pytensor
from pymc.logprob.abstract import _logprob
from pymc.logprob.transforms import Transform
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph import Constant, Op, Type
from pytensor.graph.traversal import ancestors
from pytensor.misc.frozendict import frozendict
from pytensor.scan.op import ScanInfo
from pytensor.tensor import TensorType
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.random.type import RandomType

from bayescrowd import kernels
from bayescrowd.kernels.ops import KernelOp, Tensor
from bayescrowd.kernels.versions import source_version

_LIBRARIES = ("pymc", "pytensor", "numba", "llvmlite", "numpy", "scipy")
#: The settings of PyTensor that change the graph which it builds or the way it rewrites one.
_SETTINGS = (
    "floatX",
    "cast_policy",
    "cycle_detection",
    "on_opt_error",
    "on_shape_error",
    "optdb__max_use_ratio",
    "optdb__position_cutoff",
    "optimizer",
    "optimizer_excluding",
    "optimizer_including",
    "optimizer_requiring",
    "scan__allow_output_prealloc",
    "tensor__cmp_sloppy",
)
#: Attributes that only label an object, or that it fills from its other attributes when used.
_INCIDENTAL = {"__doc__", "name", "_fn", "_lop_op_cache", "_rop_op_cache"}


@dataclass(frozen=True)
class Identity:
    """What decides whether code that was compiled earlier serves a model.

    Attributes
    ----------
    key : str or None
        Models with one key have the same density of their value variables and `shared`. It is
        None if the model has a part that cannot be described.
    shared : list of tensors
        The variables whose values the key leaves out, in the order that the code takes them.
    logp : tensor or None
        The log density, if the key needed it. It is the one to compile, because a user's code
        may build another graph, with other shared variables, when it is called again.
    """

    key: str | None
    shared: list[Tensor]
    logp: Tensor | None


class _UnknownError(Exception):
    """Something cannot be described completely."""


def identify(model: pm.Model, compiler: str) -> Identity:
    """Identify `model` as compiled by the module named `compiler`."""
    context = [
        [import_module(name).__version__ for name in _LIBRARIES],
        [getattr(pytensor.config, name) for name in _SETTINGS],
        [source_version(name) for name in (compiler, __name__)],
        model.check_bounds,
    ]
    # Deriving the density takes twenty times as long as describing what it is derived from.
    with suppress(_UnknownError):
        return _by_variables(model, context)
    logp = model.logp()
    key = None
    with suppress(_UnknownError):
        key = _digest(context, _graph([logp], model.value_vars))
    return Identity(key, shared_inputs([logp]), logp)


def shared_inputs(outputs: Sequence[Tensor]) -> list[Tensor]:
    """The shared arrays that `outputs` depend on, in an order that the graph's form fixes."""
    return [variable for variable in ancestors(outputs) if _is_shared_array(variable)]


def _by_variables(model: pm.Model, context: list[Any]) -> Identity:
    """Identify a model whose density PyMC derives from its variables by its own code alone."""
    if getattr(model.logp, "__func__", None) is not pm.Model.logp:
        raise _UnknownError
    # The logp of a symbolic variable calls those of its parts, which may be anybody's.
    if not all(_is(rv.owner.op, RandomVariable) for rv in model.basic_RVs):
        raise _UnknownError
    observed = [model.rvs_to_values[rv] for rv in model.observed_RVs]
    roots = [model.free_RVs, model.observed_RVs, model.potentials, observed, model.value_vars]
    transforms = [model.rvs_to_transforms.get(rv) for rv in model.basic_RVs]
    key = _digest(context, _graph(*roots, random=True), _describe(transforms))
    return Identity(key, shared_inputs([root for group in roots for root in group]), None)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _is(value: object, *kinds: type) -> bool:
    """As `isinstance`, whose first misses on abstract classes would triple the cost of a key."""
    return not set(kinds).isdisjoint(type(value).__mro__)


def _is_shared_array(variable: Tensor) -> bool:
    return isinstance(variable, SharedVariable) and _is(variable.type, TensorType)


def _graph(*roots: Sequence[Tensor], random: bool = False, inner: bool = False) -> list[Any]:
    """Describe each variable behind these groups of roots, and then say which are the roots."""
    variables = list(ancestors([root for group in roots for root in group]))
    position = {variable: n for n, variable in enumerate(variables)}
    parts: list[Any] = []
    for variable in variables:
        # Rewrites act on hints such as `lower_triangular`.
        hints = sorted(name for name, value in vars(variable.tag).items() if value is True)
        parts += [_describe(variable.type), hints]
        if node := variable.owner:
            parents = [position[parent] for parent in node.inputs]
            parts.append((_describe(node.op), variable.index, parents))
            if random and _is(node.op, RandomVariable):
                parts.append(_describe(_logprob.dispatch(type(node.op))))
        elif isinstance(variable, Constant):
            parts.append(("constant", _describe(variable.data)))
        elif isinstance(variable, SharedVariable):
            passed = _is_shared_array(variable) and not inner
            if not (passed or (random and _is(variable.type, RandomType))):
                raise _UnknownError
            parts.append("shared")
        else:
            parts.append("input")
    return [parts, [[position[root] for root in group] for group in roots]]


def _describe(value: Any) -> Any:
    """Plain data whose `repr` differs for any two values that may act differently."""
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind in (tuple, list):
        return [_describe(part) for part in value]
    if kind in (dict, frozendict):
        return "dict", _describe(list(value.items()))
    if kind is slice:
        return "slice", _describe([value.start, value.stop, value.step])
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if isinstance(value, type):
        return _class(value)
    if kind is FunctionType:
        return _function(value)
    if _is(value, Op, Type, Transform, ScanInfo):
        return _class(kind), _state(value)
    raise _UnknownError


def _class(kind: type) -> tuple[str, str, int | None]:
    module, name = kind.__module__, kind.__qualname__
    package = module.partition(".")[0]
    # A class made at run time, as for each `CustomDist`, is not the one that its name leads to.
    if getattr(sys.modules.get(module), name, None) is not kind:
        raise _UnknownError
    if package == "bayescrowd":
        return module, name, source_version(module)
    if package in (*_LIBRARIES, "builtins"):
        return module, name, None
    raise _UnknownError


def _function(function: FunctionType) -> list[Any]:
    # `functools.wraps` changes a function's names, but not its globals or its code.
    module, code = function.__globals__.get("__name__", ""), function.__code__
    if module.partition(".")[0] not in ("pymc", "pytensor"):
        raise _UnknownError
    held = [cell.cell_contents for cell in function.__closure__ or ()]
    state = _describe([held, function.__defaults__, function.__kwdefaults__])
    return [module, code.co_qualname, code.co_firstlineno, state]


def _state(value: Any) -> list[Any]:
    """Describe the attributes of an Op, a type or a transform."""
    if _is(value, KernelOp) and not value.kernel.startswith(f"{kernels.__name__}."):
        raise _UnknownError
    fgraph = getattr(value, "fgraph", None)
    # PyTensor itself merges Ops whose properties agree. These kinds may hold more besides.
    whole = fgraph is not None or _is(value, RandomVariable, Transform)
    if hasattr(value, "__props__") and not whole:
        return [_describe(getattr(value, name)) for name in value.__props__]
    names = set(vars(value)) - _INCIDENTAL - {"fgraph"}
    state = [(name, _describe(getattr(value, name))) for name in sorted(names)]
    return [state, None if fgraph is None else _graph(fgraph.outputs, fgraph.inputs, inner=True)]
