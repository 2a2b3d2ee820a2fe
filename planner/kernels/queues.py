"""A binary heap of integers. An entry has its priority in the high half, and an index in the low.

A frontier of junctions that is only roughly in order, which is quicker than a heap.

A junction must then be looked at again whenever a shorter way to it is found, but that is seldom. Each bucket is a
list: it holds its first junction, whose mark has the `next`. A mark says whether its junction is `waiting` in one.
"""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.jit import inlined

INDEX = 0xFFFFFFFF


@inlined
def heap_push(heap: np.ndarray, size: int, entry: int) -> None:
    child = size
    while child > 0 and heap[(child - 1) >> 1] > entry:
        heap[child] = heap[(child - 1) >> 1]
        child = (child - 1) >> 1
    heap[child] = entry


@inlined
def heap_pop(heap: np.ndarray, size: int) -> int:
    """`size` is that which it has afterwards. The gap sinks to a leaf, from where the last entry seldom rises far."""
    first, entry = heap[0], heap[size]
    gap, child = np.uint32(0), np.uint32(1)  # numba checks a signed index for being negative
    while child < size:
        child = np.uint32(child + (heap[child + 1] < heap[child]))
        heap[gap], gap, child = heap[child], child, np.uint32(2 * child + 1)
    heap_push(heap, int(gap), entry)
    return first


WIDTH = 1 << 15  # of a bucket, in millimetres


def new_buckets(limit: int) -> np.ndarray:
    """For walks up to this length. A search leaves them empty."""
    return np.full(limit // WIDTH + 1, NONE, np.int32)


@inlined
def enqueue(buckets: np.ndarray, marks: np.ndarray, junction: int, length: int, current: int) -> None:
    """Into the bucket for this length, or if that one is past, the current one."""
    mark, bucket = marks[junction], min(max(length // WIDTH, current), len(buckets) - 1)
    if not mark.waiting:
        mark.waiting, mark.next, buckets[bucket] = True, buckets[bucket], junction


@inlined
def dequeue(buckets: np.ndarray, marks: np.ndarray, bucket: int) -> int:
    junction = buckets[bucket]
    buckets[bucket], marks[junction].waiting = marks[junction].next, False
    return junction
