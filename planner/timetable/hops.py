"""The lower-bound graph, on which the heuristic's ALT landmarks are measured, and shortest paths on it.

Its nodes are stop groups. Its edges are *hops*: the least time from one stop group to a neighbour, by any run or
change, with no waiting. So no journey is quicker than the shortest path in this graph. `Hops` lists the edges by their
target.

A *potential* p gives each stop group a number. It is *feasible* if p[a] - p[b] <= seconds for every hop from a to b.
Summed along a path, this makes p[a] - p[goal] a lower bound on the time from a to the goal, and a consistent heuristic
for A*.
"""

import numpy as np

from planner.base.arrays import NEVER, group_offsets, read_only, stable_order
from planner.kernels.transit.build import BUCKETS, QUEUE_ITEM, lower_potentials, time_to_landmarks
from planner.kernels.transit.network import Hops
from planner.kernels.vectors import LANES, new_rows

UNREACHABLE = NEVER // 8  # the time where there is no path: beyond any search, yet sums do not overflow


def make_hops(source: np.ndarray, target: np.ndarray, seconds: np.ndarray, stop_groups: int) -> Hops:
    """A graph from a list of edges. Of several edges from one stop group to another, the fastest is kept."""
    pair = target.astype(np.int64) * stop_groups + source
    order = stable_order(pair)
    pair, seconds = pair[order], seconds[order].astype(np.int32)
    first_of_pair = np.flatnonzero(np.diff(pair, prepend=-1))
    fastest = np.minimum.reduceat(seconds, first_of_pair)
    target, source = np.divmod(pair[first_of_pair], stop_groups)
    return Hops(read_only(group_offsets(target, stop_groups)), read_only(source.astype(np.int32)), read_only(fastest))


def targets(hops: Hops) -> np.ndarray:
    """The stop group at which each hop ends."""
    return np.repeat(np.arange(len(hops.first) - 1, dtype=np.int32), np.diff(hops.first))


def seconds_in_subgraph(hops: Hops, subgraph: Hops) -> np.ndarray:
    """For each hop of `hops`: its seconds in `subgraph`, or NEVER if the subgraph lacks that hop."""
    pairs, subgraph_pairs = (targets(each).astype(np.int64) << 32 | each.source for each in (hops, subgraph))
    seconds = np.full(len(pairs), NEVER, np.int32)
    seconds[pairs.searchsorted(subgraph_pairs)] = subgraph.seconds
    return seconds


def no_hops(like: Hops) -> Hops:
    """A graph with the stop groups of `like`, and no edges."""
    return Hops(read_only(np.zeros_like(like.first)), like.source[:0], like.seconds[:0])


def reversed_hops(hops: Hops) -> Hops:
    order, first = stable_order(hops.source), group_offsets(hops.source, len(hops.first) - 1)
    return Hops(read_only(first), read_only(targets(hops)[order]), read_only(hops.seconds[order]))


def times_to(landmarks: np.ndarray, hops: Hops) -> np.ndarray:
    """The shortest time from each stop group to the nearest of the landmarks, or UNREACHABLE."""
    times = np.full(len(hops.first) - 1, UNREACHABLE, np.int32)
    time_to_landmarks(times, hops, landmarks, np.empty(BUCKETS + len(times), QUEUE_ITEM))
    return times


def made_feasible(potentials: np.ndarray, hops: Hops, extra_hops: Hops | None = None) -> np.ndarray:
    """The highest potentials that nowhere exceed the given ones and are feasible on `hops` and on `extra_hops`.

    `potentials` is [stop group, k], with one potential in each column. If a hop from a to b takes 60 seconds and p[b]
    is 100, then a p[a] of 200 is lowered to 160. The kernel takes LANES columns at a time, as one SIMD vector.

    With `extra_hops`, the potentials must be feasible on `hops` already, so that the work can start from those alone.
    """
    is_pending = np.diff((extra_hops or hops).first) > 0
    (stop_groups, count), extra_hops = potentials.shape, extra_hops or no_hops(hops)
    result = np.empty((stop_groups, count), np.int32)
    for first in range(0, count, LANES):
        columns, lanes = potentials[:, first : first + LANES], new_rows(stop_groups, LANES, np.int32)
        lanes[:, : columns.shape[1]] = columns
        lower_potentials(lanes, hops, extra_hops, is_pending.copy())
        result[:, first : first + LANES] = lanes[:, : columns.shape[1]]
    return result
