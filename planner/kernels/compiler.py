"""How numba compiles the functions that jit.py marks, and caches them on disk."""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import cpu_target

from planner.base.terminal import log

_njit: Any = numba.njit  # numba's type stubs lack some of the options used here
_registering = threading.Lock()


class _KernelCache(FunctionCache):
    """Loads a cached kernel without first preparing the compiler, which takes as long as importing numba.

    numba prepares it in case the cached code calls numba's allocator, and no kernel does.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _kernel(function: Callable[..., Any]) -> Any:
    """`_nrt=False` turns off numba's allocator and its reference counting, which kernels do not need."""
    compiled = _njit(function, _nrt=False, error_model="numpy", nogil=True, no_cfunc_wrapper=True)
    try:
        compiled._cache = _KernelCache(function)
    except RuntimeError:
        _warn_of_no_cache()
    return compiled


def _inlined(function: Callable[..., Any]) -> Any:
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    compiled = _njit(function, _nrt=False, error_model="numpy", **options)
    # Integer arguments are widened to 64 bits, or numba would compile the function again for each width and constant.
    for_types = compiled.get_call_template

    def for_widened_types(types: Any, named: Any) -> Any:
        return for_types(tuple(map(_widened, types)), {name: _widened(kind) for name, kind in dict(named).items()})

    compiled.get_call_template = for_widened_types
    return compiled


def _widened(kind: Any) -> Any:
    return numba.int64 if isinstance(kind, numba.types.Integer) and kind != numba.uint64 else kind


BY_MARK: dict[str, Callable[..., Any]] = {
    "kernel": _kernel,
    "inlined": _inlined,
    "intrinsic": numba.extending.intrinsic,
}


def register_plain_parts(waiting: list[Callable[..., Any]]) -> None:
    """Let kernels call these plain functions, and empty the list."""
    register: Any = numba.extending.register_jitable
    with _registering:
        while waiting:
            register(_nrt=False, forceinline=True)(waiting.pop())


def type_of(compiled: Any) -> Any:
    """The type by which numba knows a compiled function or an intrinsic."""
    context = cpu_target.typing_context
    context.refresh()  # an intrinsic may be newer than the compilation that asks for it
    return context.resolve_value_type(compiled)


@cache
def _warn_of_no_cache() -> None:
    log.warning("No folder for compiled code can be written, so each run compiles. Set NUMBA_CACHE_DIR.")


@cache
def announce() -> None:
    log.warning("Compiling a search for this machine. Each kind is compiled once, in under half a minute.")


class _Announcer(event.Listener):
    """Tells the user why the first question is slow."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("planner."):
            announce()

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
