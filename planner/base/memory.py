"""Memory during a build or a study. Only those import this, since Arrow is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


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
