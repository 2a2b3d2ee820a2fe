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
    """`size` is that which it has afterwards."""
    first, entry, parent = heap[0], heap[size], 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        child += heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[parent], parent = heap[child], child
    heap[parent] = entry
    return first
