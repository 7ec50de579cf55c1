"""Compile a PyMC model to C functions, and keep them on disk.

The compiled code takes every size and all data at run time, so one compilation serves all data
sets, and a later run skips differentiation, rewriting and compilation. Chains call it without
the GIL.
"""

import gc
import hashlib
import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
import pymc as pm
import pytensor
from numba.extending import intrinsic
from numpy.typing import NDArray
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph import Constant, graph_replace, rewrite_graph
from pytensor.graph.traversal import ancestors
from pytensor.tensor import TensorType

from bayescrowd.data.labels import Floats
from bayescrowd.kernels.ops import Tensor, source_version
from bayescrowd.kernels.simd import kernel
from bayescrowd.models.graph import kept_variables

# Both functions have nutpie's signatures, with addresses passed as integers. `slots` holds, for
# each argument of the graph, an address (or an offset into the point) and a shape.
_TEMPLATE = """
def {name}({signature}, slots_address):
    try:
        slots = carray(pointer(slots_address), {n_slots}, np.int64)
        results = graph({arguments})
        {body}
    except Exception:
        return 1
"""
_DENSITY = "size, point, gradient, density"
_EXPAND = "size, n_values, point, values"


@dataclass(frozen=True)
class NativeModel:
    """A model's compiled functions of the unconstrained point, and the data they read."""

    density: Any
    expand: Any
    data: tuple[NDArray[Any], ...]
    slots: NDArray[np.int64]
    size: int

    def logp_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        """Call the density as the sampler does."""
        point, logp, gradient = np.ascontiguousarray(point), np.empty(1), np.empty(self.size)
        addresses = (array.ctypes.data for array in (point, gradient, logp, self.slots))
        failed = self.density.ctypes(self.size, *addresses)
        return -np.inf if failed else float(logp[0]), gradient


def compile_model(model: pm.Model, shapes: Sequence[tuple[int, ...]]) -> NativeModel:
    """Compile `model`, whose value variables have these shapes, or fetch it from the cache."""
    roots = [*model.basic_RVs, *model.potentials, *model.deterministics]
    graph = list(ancestors([*roots, *(model.rvs_to_values[rv] for rv in model.observed_RVs)]))
    shared = [v for v in graph if isinstance(v, SharedVariable) and isinstance(v.type, TensorType)]
    data = tuple(np.asarray(variable.get_value(borrow=True), order="C") for variable in shared)

    slots, size = [], 0
    for shape in shapes:
        slots += [8 * size, *shape]
        size += int(np.prod(shape))
    for array in data:
        slots += [array.ctypes.data, *array.shape]

    def density() -> list[Tensor]:
        logp = rewrite_graph(model.logp(), include=["canonicalize", "stabilize"])
        return [logp, *pytensor.grad(logp, model.value_vars)]

    def expand() -> list[Tensor]:
        return list(model.replace_rvs_by_values(kept_variables(model)))

    key = _fingerprint(model, graph)
    outputs = [f"np.ravel(results[{n}])" for n in range(1 + len(shapes) + len(roots))]
    density_body = [
        "at, finite = write(density, 0, np.ravel(results[0]), True)",
        "at = 0",
        *(f"at, finite = write(gradient, at, {y}, finite)" for y in outputs[1 : 1 + len(shapes)]),
        "return 0 if finite else 3",
    ]
    expand_body = [
        "at, finite = 0, True",
        *(
            f"at, finite = write(values, at, {y}, finite)"
            for y in outputs[: len(kept_variables(model))]
        ),
        "return 0",
    ]
    return NativeModel(
        _c_function(f"density_{key}", _DENSITY, density_body, density, model, shared),
        _c_function(f"expand_{key}", _EXPAND, expand_body, expand, model, shared),
        data,
        np.array(slots, dtype=np.int64),
        size,
    )


def _c_function(
    name: str,
    signature: str,
    body: Sequence[str],
    outputs: Callable[[], list[Tensor]],
    model: pm.Model,
    shared: Sequence[Tensor],
) -> Any:
    arguments, slot = [], 0
    for variable in (*model.value_vars, *shared):
        base = "" if variable in shared else "point + "
        shape = "".join(f"slots[{slot + 1 + axis}], " for axis in range(variable.ndim))
        arguments.append(f"carray(pointer({base}slots[{slot}]), ({shape}), np.{variable.dtype})")
        slot += 1 + variable.ndim
    source = _TEMPLATE.format(
        name=name,
        signature=signature,
        n_slots=slot,
        arguments=", ".join(arguments),
        body="\n        ".join(body),
    )
    scope = {"__name__": __name__, "np": np, "carray": numba.carray}
    scope |= {"pointer": _pointer, "write": _write}
    exec(compile(source, _source_file(name, source), "exec"), scope)
    to_c = numba.cfunc(numba.int64(*[numba.int64] * 5), cache=True)
    try:
        # numba reads a function's globals only if it has no cached code for this processor.
        return to_c(scope[name])
    except numba.TypingError:
        pass

    gc.disable()  # Compiling makes millions of objects, nearly all of which stay alive.
    try:
        inputs = [variable.type() for variable in shared]
        graph = graph_replace(outputs(), dict(zip(shared, inputs)), strict=False)
        # Fast-math lets results depend on what was inlined, and so on the state of the caches.
        with pytensor.config.change_flags(numba__fastmath=False, numba__cache=False), model:
            function = pm.compile(
                [*model.value_vars, *inputs], graph, mode="NUMBA", on_unused_input="ignore"
            )
            scope["graph"] = function.vm.jit_fn
            return to_c(scope[name])
    finally:
        gc.enable()


def _fingerprint(model: pm.Model, graph: Sequence[Tensor]) -> str:
    """A key for all that the compiled code depends on."""
    position = {variable: n for n, variable in enumerate(graph)}
    digest = hashlib.sha256(Path(__file__).read_bytes())
    parts: list[object] = [source_version(), *map(version, ("pymc", "pytensor", "numba"))]
    parts += [model.check_bounds, [type(model.rvs_to_transforms[rv]) for rv in model.free_RVs]]
    parts.append([position[v] for v in (*model.basic_RVs, *model.potentials)])
    parts.append([position[v] for v in kept_variables(model)])
    for variable in graph:
        parts.append(variable.type)
        if isinstance(variable, Constant) and isinstance(variable.data, np.ndarray | np.generic):
            digest.update(variable.data.tobytes())
        elif node := variable.owner:
            parts += [node.op, variable.index, [position[parent] for parent in node.inputs]]
            if hasattr(node.op, "fgraph"):
                parts.append(pytensor.dprint(list(node.op.fgraph.outputs), file="str"))
    digest.update(" ".join(map(str, parts)).encode())
    return digest.hexdigest()[:24]


def _source_file(name: str, source: str) -> str:
    """Write `source` once. numba keeps its compiled code beside it for as long as it stands."""
    folder = Path(os.environ.get("BAYESCROWD_CACHE") or platformdirs.user_cache_dir("bayescrowd"))
    path = folder / "compiled" / f"{name}.py"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as file:
            file.write(source)
        Path(file.name).replace(path)
    return str(path)


@intrinsic
def _pointer(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(numba.types.voidptr))

    return numba.types.voidptr(numba.int64), emit


@kernel
def _write(address: int, at: int, values: Floats, finite: bool) -> tuple[int, bool]:
    out = numba.carray(_pointer(address + 8 * at), len(values), np.float64)
    for n in range(len(values)):
        out[n] = values[n]
        finite &= abs(values[n]) < np.inf
    return at + len(values), finite
