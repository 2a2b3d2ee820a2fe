"""Keeping Python's garbage collector out of work that makes many objects and little garbage.

Memory during a build or a study. Only those import this, since Arrow is slow to import.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


@contextmanager
def no_collections() -> Iterator[None]:
    """Objects that live through two collections lead to a full one, which with numba loaded takes 0.1 s."""
    if not gc.isenabled():  # by the program, or by another thread, which will turn it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def plain_allocator() -> Iterator[None]:
    """Arrow's own keeps hundreds of megabytes that numpy, which does the rest of a load, cannot reuse."""
    before = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(before)


def release_memory() -> None:
    """Hand back what is free in every thread's heap."""
    with plain_allocator():  # the call goes to the default pool, whichever it is made on
        pa.system_memory_pool().release_unused()
