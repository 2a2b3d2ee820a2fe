"""The graph behind the bounds, and potentials on it. A *hop* is the least time from one stop group to a neighbour."""

import numpy as np

from planner.base.arrays import NEVER, group_offsets, read_only
from planner.kernels.transit.build import lower_potentials, time_to_landmarks
from planner.kernels.transit.network import Hops
from planner.kernels.vectors import LANES, new_rows

FAR_AWAY = NEVER // 8  # for no way at all: beyond any search, and safe to add up


def make_hops(source: np.ndarray, target: np.ndarray, seconds: np.ndarray, stop_groups: int) -> Hops:
    """Of several hops between two stop groups, the fastest is kept."""
    pair = target.astype(np.int64) * stop_groups + source
    order = np.argsort(pair, kind="stable")  # the input is mostly in order, which a stable sort exploits
    pair, seconds = pair[order], seconds[order].astype(np.int32)
    first_of_pair = np.flatnonzero(np.diff(pair, prepend=-1))
    fastest = np.minimum.reduceat(seconds, first_of_pair)
    target, source = np.divmod(pair[first_of_pair], stop_groups)
    return Hops(read_only(group_offsets(target, stop_groups)), read_only(source.astype(np.int32)), read_only(fastest))


def targets(hops: Hops) -> np.ndarray:
    """The stop group at which each hop ends."""
    return np.repeat(np.arange(len(hops.first) - 1, dtype=np.int32), np.diff(hops.first))


def seconds_of(hops: Hops, some: Hops) -> np.ndarray:
    """For each hop: its seconds in a graph that has some of them, or else NEVER."""
    pairs, own_pairs = (targets(each).astype(np.int64) << 32 | each.source for each in (hops, some))
    seconds = np.full(len(pairs), NEVER, np.int32)
    seconds[pairs.searchsorted(own_pairs)] = some.seconds
    return seconds


def no_hops(like: Hops) -> Hops:
    """Between the same stop groups."""
    return Hops(read_only(np.zeros_like(like.first)), like.source[:0], like.seconds[:0])


def reversed_hops(hops: Hops) -> Hops:
    return make_hops(targets(hops), hops.source, hops.seconds, len(hops.first) - 1)


def times_to(landmarks: np.ndarray, hops: Hops) -> np.ndarray:
    """From each stop group to the nearest of these, or FAR_AWAY."""
    times = np.full(len(hops.first) - 1, FAR_AWAY, np.int32)
    time_to_landmarks(times, hops, landmarks, np.empty(len(times) + len(hops.source) + 1, np.int64))
    return times


def lowered(potentials: np.ndarray, hops: Hops, more: Hops | None = None) -> np.ndarray:
    """The highest potentials, nowhere above these, that are true bounds on the graphs. They are [stop group, k]."""
    (stop_groups, count), more = potentials.shape, more or no_hops(hops)
    result = np.empty((stop_groups, count), np.int32)
    for first in range(0, count, LANES):
        columns, lanes = potentials[:, first : first + LANES], new_rows(stop_groups, LANES, np.int32)
        lanes[:, : columns.shape[1]] = columns
        lower_potentials(lanes, hops, more, np.ones(stop_groups, bool))
        result[:, first : first + LANES] = lanes[:, : columns.shape[1]]
    return result
