"""A binary heap of integers. An entry has its priority in the high half, and an index in the low."""

import numpy as np

from planner.kernels.jit import step

INDEX = 0xFFFFFFFF


@step
def heap_push(heap: np.ndarray, size: int, entry: int) -> None:
    child = size
    while child > 0 and heap[(child - 1) >> 1] > entry:
        heap[child] = heap[(child - 1) >> 1]
        child = (child - 1) >> 1
    heap[child] = entry


@step
def heap_pop(heap: np.ndarray, size: int) -> int:
    """`size` is that which it has afterwards. The gap sinks to a leaf, from where the last entry seldom rises far."""
    first, entry = heap[0], heap[size]
    gap, child = np.uint32(0), np.uint32(1)  # numba checks a signed index for being negative
    while child < size:
        child = np.uint32(child + (heap[child + 1] < heap[child]))
        heap[gap], gap, child = heap[child], child, np.uint32(2 * child + 1)
    heap_push(heap, int(gap), entry)
    return first
