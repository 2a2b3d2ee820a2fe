"""How kernels are compiled and cached."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from llvmlite import ir
from numba.core import event

from planner.base.terminal import log

Function = TypeVar("Function", bound=Callable[..., Any])
_njit: Any = numba.njit  # its stubs lack some options

# numba's cache notices edits only in a function's own file, so entry points carry this digest in their names.
_VERSION = xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def inlined(function: Function) -> Function:
    """A part of a kernel. Kernels allocate nothing, which spares them numba's reference counting."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    compiled = _njit(function, _nrt=False, error_model="numpy", **options)
    # numba would compile it again for each width of integer that it is given, and for each constant.
    for_types = compiled.get_call_template
    compiled.get_call_template = lambda types, named: for_types(tuple(map(_widened, types)), named)
    return cast(Function, compiled)


def inlined_and_plain(function: Function) -> Function:
    """A part of a kernel that Python calls too, so that a rule is written once."""
    register: Any = numba.extending.register_jitable
    return cast(Function, register(_nrt=False, forceinline=True)(function))


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind != numba.uint64 else kind


def kernel(function: Function) -> Function:
    """An entry point: it runs without the GIL, and is compiled once per installation."""
    function.__qualname__ += f"_{_VERSION}"
    compiled = _njit(function, _nrt=False, error_model="numpy", nogil=True, no_cfunc_wrapper=True)
    try:
        compiled.enable_caching()
    except RuntimeError:
        log.warning("No folder for compiled code can be written, so each run compiles. Set NUMBA_CACHE_DIR.")
    return cast(Function, compiled)


@numba.extending.intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        call = builder.module.declare_intrinsic(
            "llvm.prefetch", [byte], ir.FunctionType(ir.VoidType(), [byte, *[word] * 3])
        )
        builder.call(call, [builder.bitcast(item, byte), word(0), word(3), word(1)])

    return numba.void(array, numba.intp), generate


# prefetch(array, flat index) starts to load an item that is needed soon; any index is safe. On a large feed a search
# spends most of its time waiting for memory, and this lets the waits overlap.
prefetch = cast(Callable[[Any, int], None], _prefetch)


@numba.extending.intrinsic
def _trailing_zeros(typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return numba.int64(numba.uint64), generate


trailing_zeros = cast(Callable[[Any], int], _trailing_zeros)


def is_compiled(entry_point: Any) -> bool:
    """Or has no cache that another process could fill."""
    folder = entry_point.stats.cache_path
    return not folder or bool(entry_point.signatures) or any(Path(folder).glob(f"*{entry_point.__qualname__}*.nbc"))


@cache
def announce() -> None:
    log.warning("Compiling a search for this machine. Each kind is compiled once, in under half a minute.")


class _Announcer(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("planner."):
            announce()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
