"""How the kernels are compiled to machine code by numba, and cached on disk.

A function marked `@kernel` is called from Python. A function marked `@inlined` is a part of a kernel, and only compiled
code can call it. Kernels allocate no memory and check no index, so Python makes their arrays and validates their input.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import xxhash
from llvmlite import ir
from numba.core import event

from planner.base import arrays, geo
from planner.base.terminal import log

Function = TypeVar("Function", bound=Callable[..., Any])
_njit: Any = numba.njit  # numba's type stubs lack some of the options used here

# numba's cache notices edits only in a kernel's own file. So each kernel's name ends in a digest of all the files
# that it may take code or constants from, and an edit to any of them makes it compile again.
_SOURCES = [*sorted(Path(__file__).parent.rglob("*.py")), Path(arrays.__file__), Path(geo.__file__)]
_VERSION = xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in _SOURCES))
_background: list[subprocess.Popen[bytes]] = []  # the process that is compiling for this one, if there is any


def inlined(function: Function) -> Function:
    """Mark a part of a kernel. `_nrt=False` turns off reference counting, which kernels do not need."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    compiled = _njit(function, _nrt=False, error_model="numpy", **options)
    # Integer arguments are widened to 64 bits, or numba would compile the function again for each width and constant.
    for_types = compiled.get_call_template

    def for_widened_types(types: Any, named: Any) -> Any:
        return for_types(tuple(map(_widened, types)), {name: _widened(kind) for name, kind in dict(named).items()})

    compiled.get_call_template = for_widened_types
    return cast(Function, compiled)


def inlined_and_plain(function: Function) -> Function:
    """Mark a part of a kernel that plain Python can call too, so that a rule is written only once."""
    register: Any = numba.extending.register_jitable
    return cast(Function, register(_nrt=False, forceinline=True)(function))


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind != numba.uint64 else kind


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. It runs without the GIL, and is compiled once for each installation."""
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


# trailing_zeros(word) is the position of the lowest set bit of a 64-bit word.
trailing_zeros = cast(Callable[[Any], int], _trailing_zeros)


def compile_in_background(entry_point: Any, module: str) -> None:
    """Run a module that compiles this kernel into numba's cache. It needs a process, since compiling holds the GIL."""
    folder = entry_point.stats.cache_path
    if _background or not folder or (os.cpu_count() or 1) < 2:
        return
    if entry_point.signatures or any(Path(folder).glob(f"*{entry_point.__qualname__}*.nbc")):
        return  # the kernel is compiled already
    with suppress(OSError):  # if no process can be started, the kernel is compiled when it is first called
        silent = subprocess.DEVNULL
        compiler = subprocess.Popen([sys.executable, "-P", "-m", module], stdin=silent, stdout=silent, stderr=silent)
        _background.append(compiler)
        atexit.register(compiler.terminate)
        _announce()


def is_compiling_in_background() -> bool:
    return any(compiler.poll() is None for compiler in _background)


def wait_for_background_compiler() -> None:
    for compiler in _background:
        compiler.wait()


@cache
def _announce() -> None:
    log.warning("Compiling a search for this machine. Each kind is compiled once, in under half a minute.")


class _Announcer(event.Listener):
    """Tells the user why the first question is slow."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("planner."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
