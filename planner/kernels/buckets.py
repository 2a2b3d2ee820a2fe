"""A frontier of junctions that is only roughly in order, which is quicker than a heap.

A junction must then be looked at again whenever a shorter way to it is found, but that is seldom. Each bucket is a
list: it holds its first junction, whose mark has the `next`. A mark says whether its junction is `waiting` in one.
"""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.jit import step

WIDTH = 1 << 15  # of a bucket, in millimetres


def new_buckets(limit: int) -> np.ndarray:
    """For walks up to this length. A search leaves them empty."""
    return np.full(limit // WIDTH + 1, NONE, np.int32)


@step
def enqueue(buckets: np.ndarray, marks: np.ndarray, junction: int, length: int, current: int) -> None:
    """Into the bucket for this length, or if that one is past, the current one."""
    mark, bucket = marks[junction], min(max(length // WIDTH, current), len(buckets) - 1)
    if not mark.waiting:
        mark.waiting, mark.next, buckets[bucket] = True, buckets[bucket], junction


@step
def dequeue(buckets: np.ndarray, marks: np.ndarray, bucket: int) -> int:
    junction = buckets[bucket]
    buckets[bucket], marks[junction].waiting = marks[junction].next, False
    return junction
