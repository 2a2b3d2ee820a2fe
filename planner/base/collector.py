"""Keeping Python's garbage collector out of work that makes many objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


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
