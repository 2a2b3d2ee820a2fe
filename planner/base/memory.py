"""Controls memory use in heavy work: pauses Python's garbage collector, and hands back what Arrow has freed.

Arrow is imported inside the functions, since it is slow to import and every result imports this module.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def gc_paused() -> Iterator[None]:
    """Pauses the garbage collector, for work that makes many objects and little garbage.

    Objects that survive two collections lead to a full collection, which takes 0.1 s with numba loaded.
    """
    if not gc.isenabled():  # the program or another thread turned it off, and is the one to turn it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def plain_allocator() -> Iterator[None]:
    """Makes Arrow use the system allocator. Arrow's own keeps hundreds of megabytes that numpy cannot reuse."""
    import pyarrow as pa

    before = pa.default_memory_pool()
    pa.set_memory_pool(pa.system_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(before)


def release_memory() -> None:
    """Hands the free memory in every thread's heap back to the operating system."""
    import pyarrow as pa

    with plain_allocator():  # release_unused acts on the default pool, whichever pool it is called on
        pa.system_memory_pool().release_unused()
