"""The marks on functions that numba compiles to machine code.

A function marked `@kernel` is called from Python. A function marked `@inlined` is a part of a kernel, and only compiled
code can call it. Kernels allocate no memory and check no index, so Python makes their arrays and validates their input.

numba is slow to import, and many commands run no kernel. So a mark only notes its function, and compiler.py hands the
function to numba when it is first used.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import xxhash

from planner.base import arrays, geo

Function = TypeVar("Function", bound=Callable[..., Any])

# numba's cache notices edits only in a kernel's own file. So each kernel's name ends in a digest of all the files
# that it may take code or constants from, and an edit to any of them makes it compile again.
_SOURCES = [*sorted(Path(__file__).parent.rglob("*.py")), Path(arrays.__file__), Path(geo.__file__)]
_VERSION = xxhash.xxh32_hexdigest(b"".join(path.read_bytes() for path in _SOURCES))

_plain_parts: list[Callable[..., Any]] = []  # the functions marked `inlined_and_plain` that numba does not know yet
_background: list[subprocess.Popen[bytes]] = []  # the process that is compiling for this one, if there is any


class Marked:
    """Stands for a marked function, both in Python and in the kernels that call it."""

    def __init__(self, function: Callable[..., Any], mark: str) -> None:
        update_wrapper(self, function)
        self._function, self._mark = function, mark

    @cached_property
    def compiled(self) -> Any:
        """numba's form of the function, which compiles it or loads it from the cache when it is called."""
        from planner.kernels import compiler

        compiler.register_plain_parts(_plain_parts)
        return compiler.BY_MARK[self._mark](self._function)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.compiled(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        """numba reads this attribute of an object that a kernel names, to learn what the object is."""
        from planner.kernels import compiler

        return compiler.type_of(self.compiled)


def kernel(function: Function) -> Function:
    """Mark a function that Python calls. It runs without the GIL, and is compiled once for each installation."""
    function.__qualname__ += f"_{_VERSION}"
    return cast(Function, Marked(function, "kernel"))


def inlined(function: Function) -> Function:
    """Mark a part of a kernel."""
    return cast(Function, Marked(function, "inlined"))


def inlined_and_plain(function: Function) -> Function:
    """Mark a part of a kernel that plain Python can call too, so that a rule is written only once."""
    _plain_parts.append(function)
    return function


def intrinsic(function: Callable[..., Any]) -> Any:
    """Mark a function that writes LLVM code for a part of a kernel, as `numba.extending.intrinsic` describes."""
    return Marked(function, "intrinsic")


@intrinsic
def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    import numba
    from llvmlite import ir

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


@intrinsic
def _trailing_zeros(typing: Any, word: Any) -> Any:
    import numba
    from llvmlite import ir

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return numba.int64(numba.uint64), generate


# trailing_zeros(word) is the position of the lowest set bit of a 64-bit word.
trailing_zeros = cast(Callable[[Any], int], _trailing_zeros)


def compile_in_background(entry_point: Any, module: str) -> None:
    """Run a module that compiles this kernel into numba's cache. It needs a process, since compiling holds the GIL."""
    from planner.kernels.compiler import announce

    compiled = entry_point.compiled
    folder = compiled.stats.cache_path
    if _background or not folder or (os.cpu_count() or 1) < 2:
        return
    if compiled.signatures or any(Path(folder).glob(f"*{compiled.__qualname__}*.nbc")):
        return  # the kernel is compiled already
    with suppress(OSError):  # if no process can be started, the kernel is compiled when it is first called
        silent = subprocess.DEVNULL
        compiler = subprocess.Popen([sys.executable, "-P", "-m", module], stdin=silent, stdout=silent, stderr=silent)
        _background.append(compiler)
        atexit.register(compiler.terminate)
        announce()


def is_compiling_in_background() -> bool:
    return any(compiler.poll() is None for compiler in _background)


def wait_for_background_compiler() -> None:
    for compiler in _background:
        compiler.wait()
