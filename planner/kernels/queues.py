"""The kernels' two priority queues: a binary heap and a bucket queue.

The heap holds 64-bit integers, each with its priority in the high half and an index in the low half.

The bucket queue holds junctions by their length, and is quicker than the heap but only roughly in order. A junction
must therefore be expanded again if a shorter path to it is found, which is rare. Each bucket is a linked list:
`buckets` has its first junction, and each junction's mark has the `next` one and says whether it is `waiting` in a
bucket.
"""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.jit import inlined

INDEX = 0xFFFFFFFF  # the mask for the index in a heap entry
BUCKET_WIDTH = 1 << 15  # millimetres


@inlined
def heap_push(heap: np.ndarray, size: int, entry: int) -> None:
    """Add an entry to a heap that has `size` entries before the call."""
    child = size
    while child > 0 and heap[(child - 1) >> 1] > entry:
        heap[child] = heap[(child - 1) >> 1]
        child = (child - 1) >> 1
    heap[child] = entry


@inlined
def heap_pop(heap: np.ndarray, size: int) -> int:
    """Remove and return the least entry. `size` is the number of entries after the call.

    This is bottom-up deletion: the gap sinks to a leaf, and the last entry rises from there, which is seldom far.
    """
    first, entry = heap[0], heap[size]
    gap, child = np.uint32(0), np.uint32(1)  # unsigned, to spare numba's check for a negative index
    while child < size:
        child = np.uint32(child + (heap[child + 1] < heap[child]))
        heap[gap], gap, child = heap[child], child, np.uint32(2 * child + 1)
    heap_push(heap, int(gap), entry)
    return first


def new_buckets(limit: int) -> np.ndarray:
    """An empty bucket queue for lengths up to `limit`. A search leaves it empty again."""
    return np.full(limit // BUCKET_WIDTH + 1, NONE, np.int32)


@inlined
def enqueue(buckets: np.ndarray, marks: np.ndarray, junction: int, length: int, current: int) -> None:
    """Add a junction to the bucket for its length, but to none before `current`. A waiting junction is not moved."""
    mark, bucket = marks[junction], min(max(length // BUCKET_WIDTH, current), len(buckets) - 1)
    if not mark.waiting:
        mark.waiting, mark.next, buckets[bucket] = True, buckets[bucket], junction


@inlined
def dequeue(buckets: np.ndarray, marks: np.ndarray, bucket: int) -> int:
    junction = buckets[bucket]
    buckets[bucket], marks[junction].waiting = marks[junction].next, False
    return junction
