"""The kernels as PyTensor Ops. Importing this module imports PyTensor."""

from collections.abc import Callable, Sequence
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import disconnected_type
from pytensor.graph import Apply, Op
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key

from bayescrowd.kernels import hierarchy, simplex
from bayescrowd.kernels.versions import source_version

Tensor = Any

_find = cache(resolve_name)


class KernelOp(Op):
    """Call a numba kernel that returns float64 values of the given ranks."""

    __props__ = ("kernel", "ranks", "version")

    def __init__(self, kernel: Callable[..., Any], ranks: Sequence[int]) -> None:
        # By name, because an Op is pickled and hashed by its properties.
        self.kernel = f"{kernel.__module__}:{kernel.__name__}"
        self.ranks = tuple(ranks)
        # Caches of compiled code are keyed by the properties too.
        self.version = source_version(kernel.__module__)

    def make_node(self, *inputs: Tensor) -> Apply:
        outputs = [pt.tensor(dtype="float64", shape=(None,) * rank) for rank in self.ranks]
        return Apply(self, [pt.as_tensor(value) for value in inputs], outputs)

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Sequence[list[Any]]) -> None:
        results = _find(self.kernel)(*map(np.ascontiguousarray, inputs))
        for slot, result in zip(storage, results if len(storage) > 1 else [results]):
            slot[0] = np.asarray(result)


class _LogLikelihood(KernelOp):
    """Outputs are a scalar and then its gradient for each of the first inputs."""

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        n_parameters = len(self.ranks) - 1
        return [[n < n_parameters] + [False] * n_parameters for n in range(len(node.inputs))]

    def pullback(self, inputs: Tensor, outputs: Tensor, cotangents: Tensor) -> list[Tensor]:
        gradients = [
            pt.specify_shape(cotangents[0] * gradient, value.type.shape)
            for gradient, value in zip(outputs[1:], inputs)
        ]
        return gradients + [disconnected_type() for _ in inputs[len(gradients) :]]


class _AnnotatorLogits(KernelOp):
    def pullback(self, inputs: Tensor, outputs: Tensor, cotangents: Tensor) -> list[Tensor]:
        adjoint = KernelOp(hierarchy.annotator_logits_pullback, [value.ndim for value in inputs])
        return list(adjoint(*inputs, *cotangents))


class _MeanEffect(KernelOp):
    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[True]] * 4 + [[False]]

    def pullback(self, inputs: Tensor, outputs: Tensor, cotangents: Tensor) -> list[Tensor]:
        adjoint = KernelOp(hierarchy.mean_effect_pullback, [value.ndim for value in inputs[:4]])
        return [*adjoint(*inputs, *cotangents), disconnected_type()]


class _ZeroSum(KernelOp):
    def pullback(self, inputs: Tensor, outputs: Tensor, cotangents: Tensor) -> list[Tensor]:
        return [KernelOp(hierarchy.contrasts, [2])(*cotangents)]


class _LogShares(KernelOp):
    def pullback(self, inputs: Tensor, outputs: Tensor, cotangents: Tensor) -> list[Tensor]:
        return [KernelOp(simplex.log_shares_pullback, self.ranks)(*outputs, *cotangents)]


annotator_logits = _AnnotatorLogits(hierarchy.annotator_logits, [3])
mean_effect = _MeanEffect(hierarchy.mean_effect, [2])
zero_sum = _ZeroSum(hierarchy.zero_sum, [2])


def log_shares(free: Tensor) -> Tensor:
    """The logarithm of the point of the simplex that PyMC's transform gives for `free`."""
    return _LogShares(simplex.log_shares, [free.ndim])(free)


def log_likelihood(
    kernel: Callable[..., Any], parameters: Sequence[Tensor], data: Sequence[Tensor]
) -> Tensor:
    """The differentiable value of `kernel(*parameters, *data)`.

    The kernel returns the log likelihood and then its gradient for each parameter. Every
    argument is an array of rank 1 or more.
    """
    parameters = [pt.as_tensor(value).astype("float64") for value in parameters]
    op = _LogLikelihood(kernel, [0, *(value.ndim for value in parameters)])
    return op(*parameters, *data)[0]


@register_funcify_default_op_cache_key(KernelOp)
def _to_numba(op: KernelOp, node: Apply, **_: Any) -> tuple[Callable[..., Any], int]:
    inputs = [f"x{n}" for n in range(len(node.inputs))]
    outputs = [f"y{n}" for n in range(len(op.ranks))]
    source = f"""
def call({", ".join(inputs)}):
    {", ".join(outputs)} = kernel({", ".join(f"np.ascontiguousarray({x})" for x in inputs)})
    return {", ".join(f"np.asarray({y})" for y in outputs)}
"""
    scope = {"np": np, "kernel": _find(op.kernel)}
    call = compile_numba_function_src(source, "call", scope)
    return numba_njit(call), len(inputs)
