"""Compiling the search in a second process, while this one builds a large timetable. A thread would hold the GIL."""

import atexit
import os
import subprocess
import sys
from contextlib import suppress

from planner.kernels.jit import announce, is_compiled
from planner.kernels.transit.journey import find_journey

_WARM_UP = "from planner import Planner; Planner.open(streets='none').route('Kamppi', 'Kumpula')"
_compilers: list[subprocess.Popen[bytes]] = []


def start_compiling() -> None:
    if _compilers or is_compiled(find_journey) or (os.cpu_count() or 1) < 2:
        return
    with suppress(OSError):  # then the search is compiled here, when it is first needed
        silent = subprocess.DEVNULL
        compiler = subprocess.Popen([sys.executable, "-P", "-c", _WARM_UP], stdin=silent, stdout=silent, stderr=silent)
        _compilers.append(compiler)
        atexit.register(compiler.terminate)
        announce()


def is_compiling() -> bool:
    return any(compiler.poll() is None for compiler in _compilers)


def finish_compiling() -> None:
    """Its result is then in numba's cache."""
    for compiler in _compilers:
        compiler.wait()
