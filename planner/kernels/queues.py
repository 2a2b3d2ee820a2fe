"""The kernels' two priority queues: a binary heap and a bucket queue.

The heap holds 64-bit integers, each with its priority in the high half and an index in the low half.

The bucket queue is Dial's. It is quicker than the heap, but all the items of a bucket count as equal, so a search must
expand an item again if it finds a cheaper path to it. Items are records with the fields `state`, `bucket`, `previous`
and `next`. Each bucket is a circular linked list, first in and first out, and record number b is the head of bucket b.
"""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.jit import inlined

INDEX = 0xFFFFFFFF  # the mask for the index in a heap entry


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


@inlined
def empty_buckets(items: np.ndarray, count: int) -> None:
    for bucket in range(count):
        items[bucket].state, items[bucket].previous, items[bucket].next = NONE, bucket, bucket


@inlined
def is_empty(items: np.ndarray, bucket: int) -> bool:
    return items[bucket].next == bucket


@inlined
def enqueue(items: np.ndarray, index: int, bucket: int) -> None:
    """Add an item to the end of a bucket. An item that is in the queue already moves only to an earlier bucket."""
    item = items[index]
    if item.bucket != NONE:
        if item.bucket <= bucket:
            return
        unlink(items, index)
    item.bucket, item.previous, item.next = bucket, items[bucket].previous, bucket
    items[item.previous].next = items[bucket].previous = index


@inlined
def dequeue(items: np.ndarray, bucket: int) -> int:
    index = items[bucket].next
    unlink(items, index)
    return index


@inlined
def unlink(items: np.ndarray, index: int) -> None:
    item = items[index]
    items[item.previous].next, items[item.next].previous, item.bucket = item.next, item.previous, NONE
