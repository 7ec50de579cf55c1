"""Arrays and C functions that compiled code is given as integer addresses."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.simd import inner


@intrinsic
def pointer(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(numba.int64), emit


@intrinsic
def call(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """Call the C function at `address`, which takes four 64-bit integers and returns one."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 4)
        return builder.call(builder.inttoptr(args[0], kind.as_pointer()), args[1:])

    return numba.int64(*[numba.int64] * 5), emit


@intrinsic
def put(_: Any, address: Any, array: Any) -> Any:
    """Copy a C-contiguous array of doubles to `address`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        source = context.make_array(signature.args[1])(context, builder, args[1])
        target = builder.inttoptr(args[0], source.data.type)
        cgutils.raw_memcpy(builder, target, source.data, source.nitems, 8)

    fits = array.layout == "C" and array.dtype == numba.float64
    return (numba.void(numba.int64, array), emit) if fits else None


@inner
def write(address: int, values: Floats) -> bool:
    """Copy a vector to `address`, and say whether it is finite."""
    out, finite = numba.carray(pointer(address), len(values), np.float64), True
    for n in range(len(values)):
        out[n] = values[n]
        finite &= abs(values[n]) < np.inf
    return finite
