"""The loops of the build that numpy cannot express. A run's times are `times[first + i] + shift`.

Placing a trip's stops on its shape.

Shortest paths on the graph behind the bounds. A *true* potential falls along no hop by more than its time.
"""

import math

import numpy as np

from planner.base.arrays import NEVER, Record
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.network import SHORTEST_DAY, Hops, Network, Times
from planner.kernels.transit.rides import arrival, departure
from planner.kernels.vectors import lower

_DAY = 24 * 3600
_CLOCK_CHANGE = _DAY - SHORTEST_DAY


@kernel
def split_overtaking(runs: np.ndarray, arrivals: np.ndarray, departures: np.ndarray, ends: np.ndarray) -> None:
    """Set each run's `pattern`: the first of its group that it can join. Runs come by group, then by time.

    `ends` is room for each pattern's first and last run.
    """
    first_pattern = patterns = 0
    for index in range(len(runs)):
        run = runs[index]
        if index and run.group != runs[index - 1].group:
            first_pattern = patterns
        pattern = first_pattern = max(first_pattern, patterns - 256)  # bounds the work on chaotic times
        while pattern < patterns and not follows(
            run, runs[ends[pattern, 0]], runs[ends[pattern, 1]], arrivals, departures
        ):
            pattern += 1
        if pattern == patterns:
            ends[pattern, 0] = index
            patterns += 1
        ends[pattern, 1], run.pattern = index, pattern


@inlined
def follows(run: Record, first: Record, last: Record, arrivals: np.ndarray, departures: np.ndarray) -> bool:
    for times in (departures, arrivals):
        for call in range(run.calls):
            time = times[run.first + call] + run.shift
            if (
                not times[last.first + call] + last.shift
                <= time
                <= times[first.first + call] + first.shift + SHORTEST_DAY
            ):
                return False
    return True


@kernel
def lay_out(
    patterns: np.ndarray, runs: np.ndarray, source: Times, forward: Times, backward: Times, hops: np.ndarray
) -> None:
    """Copy the times of each pattern's runs into a network's blocks, and into those of its mirror image.

    `hops` get the fastest time from each call to the next, and NEVER at a last call.
    """
    last = len(backward.departures) - 1
    for pattern in patterns:
        for call in range(pattern.calls):
            hops[pattern.first_call + call] = NEVER
        for index in range(pattern.runs):
            run = runs[pattern.first_run + index]
            for call in range(pattern.calls):
                arrives, leaves = source.arrivals[run.first + call], source.departures[run.first + call]
                by_call = pattern.first_time + call * pattern.runs + index
                by_run = pattern.first_time + index * pattern.calls + call
                forward.departures[by_call], forward.arrivals[by_run] = leaves + run.shift, arrives + run.shift
                backward.departures[last - by_call] = -(arrives + run.shift)
                backward.arrivals[last - by_run] = -(leaves + run.shift)
                if call + 1 < pattern.calls:
                    seconds = source.arrivals[run.first + call + 1] - leaves
                    hops[pattern.first_call + call] = min(hops[pattern.first_call + call], seconds)


@kernel
def time_daytime_hops(network: Network, is_weekday: np.ndarray, first: int, last: int, hops: np.ndarray) -> None:
    """Those of the runs that may leave between two times of a weekday. `is_weekday` is per service."""
    for pattern in network.patterns:
        hops[pattern.first_call + pattern.calls - 1] = NEVER
        for call in range(pattern.first_call, pattern.first_call + pattern.calls - 1):
            fastest = NEVER
            for run in range(pattern.first_run, pattern.first_run + pattern.runs):
                leaves = departure(network, pattern, call, run)
                if leaves < _DAY - _CLOCK_CHANGE:
                    is_due = first <= leaves <= last and is_weekday[network.run_service[run]]
                else:  # it may be an earlier day's
                    is_due = (leaves - first + _CLOCK_CHANGE) % _DAY <= last - first + 2 * _CLOCK_CHANGE
                if is_due:
                    fastest = min(fastest, arrival(network, pattern, call + 1, run) - leaves)
            hops[call] = fastest


_DETOUR = 0.01  # of two passes by a stop that fit alike, the one that makes the shorter ride wins


@kernel
def place_stops(
    stops: np.ndarray, points: np.ndarray, along: np.ndarray, work: np.ndarray, metres: np.ndarray
) -> float:
    """Set `metres` to each stop's distance along the shape, and return the stops' total distance from it.

    Taking the nearest point for each stop fails on loops, so this finds the best placing that keeps their order.
    `stops` and `points` are x and y in metres. `work` is [3, stop, segment].
    """
    cost, share, before = work[0], work[1], work[2]
    segments = len(points) - 1
    for stop in range(len(stops)):
        earlier, earlier_cost = 0, math.inf
        for segment in range(segments):
            x, y = stops[stop, 0] - points[segment, 0], stops[stop, 1] - points[segment, 1]
            dx, dy = points[segment + 1, 0] - points[segment, 0], points[segment + 1, 1] - points[segment, 1]
            t = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-9), 0.0), 1.0)
            best = math.sqrt((x - t * dx) ** 2 + (y - t * dy) ** 2)
            if stop == 0:
                best -= _DETOUR * along[segment]
            else:
                best, before[stop, segment] = best + earlier_cost, earlier
                previous = cost[stop - 1, segment]
                if previous < earlier_cost:  # on the same segment as the stop before, and not behind it
                    u = max(t, share[stop - 1, segment])
                    same = previous + math.sqrt((x - u * dx) ** 2 + (y - u * dy) ** 2)
                    if same < best:
                        best, t, before[stop, segment] = same, u, segment
                    earlier, earlier_cost = segment, previous
            cost[stop, segment], share[stop, segment] = best, t
    last, end = len(stops) - 1, 0
    for segment in range(segments):
        if cost[last, segment] + _DETOUR * along[segment] < cost[last, end] + _DETOUR * along[end]:
            end = segment
    total = cost[last, end]
    for stop in range(last, -1, -1):
        metres[stop] = along[end] + share[stop, end] * (along[end + 1] - along[end])
        end = int(before[stop, end]) if stop else end
    return total + _DETOUR * along[end]


@kernel
def time_to_landmarks(times: np.ndarray, hops: Hops, landmarks: np.ndarray, heap: np.ndarray) -> None:
    """Dijkstra's algorithm, to the nearest of them. `times` start long, and `heap` has room for each stop group and hop."""
    size = len(landmarks)
    for index, stop_group in enumerate(landmarks):
        times[stop_group] = 0
        heap_push(heap, index, stop_group)
    while size:
        size -= 1
        entry = heap_pop(heap, size)
        stop_group, time = entry & INDEX, entry >> 32
        if time > times[stop_group]:
            continue
        for hop in range(hops.first[stop_group], hops.first[stop_group + 1]):
            source, longer = hops.source[hop], time + hops.seconds[hop]
            if longer < times[source]:
                times[source] = longer
                heap_push(heap, size, longer << 32 | source)
                size += 1


@kernel
def lower_potentials(potentials: np.ndarray, hops: Hops, more: Hops, has_fallen: np.ndarray) -> None:
    """Lower each of LANES columns until it is true on both graphs. `has_fallen` starts out set for each stop group.

    This is Bellman and Ford's algorithm. It looks at a hop many times, but at all the columns at once.
    """
    stop_groups, is_upward, is_done = len(potentials), True, False
    while not is_done:
        is_done = True
        for position in range(stop_groups):
            stop_group = (
                position if is_upward else stop_groups - 1 - position
            )  # a line's stops often have consecutive numbers
            if has_fallen[stop_group]:
                has_fallen[stop_group] = is_done = False
                for graph in (hops, more):
                    for hop in range(graph.first[stop_group], graph.first[stop_group + 1]):
                        source = graph.source[hop]
                        has_fallen[source] |= (
                            lower(potentials[source], potentials[stop_group], graph.seconds[hop]) < NEVER
                        )
        is_upward = not is_upward
