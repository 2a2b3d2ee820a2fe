"""The compiled loops of the timetable's build, which numpy cannot express.

They group runs into patterns and copy their times, place stops on shapes, and find the shortest paths behind the ALT
landmarks (see timetable/hops.py). A SOURCE_RUN's time at its call i is `times[first + i] + shift`.
"""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import dequeue, empty_buckets, enqueue, is_empty
from planner.kernels.transit.network import SHORTEST_DAY, Hops, Network, Times
from planner.kernels.transit.runs import arrival, departure
from planner.kernels.vectors import lower

_DAY = 24 * 3600
_CLOCK_CHANGE = _DAY - SHORTEST_DAY  # the most by which a change of the clocks shifts a service day
# A cost per metre of the ride. If a shape passes a stop twice, equally near, the pass with the shorter ride wins.
_RIDE_COST = 0.01
BUCKETS, _BUCKET_SECONDS = 8192, 32  # of the queue for the times to landmarks. The last bucket holds all later times
QUEUE_ITEM = layout(state="i4", bucket="i4", previous="i4", next="i4")


@kernel
def split_overtaking(runs: np.ndarray, arrivals: np.ndarray, departures: np.ndarray, ends: np.ndarray) -> None:
    """Put each run in the first pattern of its group in which no run would overtake another, or else in a new one.

    `runs` are sorted by group, then by time, and their `pattern` field is set. `ends` is scratch space for each
    pattern's first and last run.
    """
    first_pattern = patterns = 0
    for index in range(len(runs)):
        run = runs[index]
        if index and run.group != runs[index - 1].group:
            first_pattern = patterns
        pattern = first_pattern = max(first_pattern, patterns - 256)  # trying only the newest limits the work
        while pattern < patterns and not can_follow(
            run, runs[ends[pattern, 0]], runs[ends[pattern, 1]], arrivals, departures
        ):
            pattern += 1
        if pattern == patterns:
            ends[pattern, 0] = index
            patterns += 1
        ends[pattern, 1], run.pattern = index, pattern


@inlined
def can_follow(run: Record, first: Record, last: Record, arrivals: np.ndarray, departures: np.ndarray) -> bool:
    """Whether a run can be appended to the pattern whose first and last runs are given.

    At every call it must be no earlier than the last run, and no later than the next day's first run can be.
    """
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

    `hops` is filled with the fastest time from each call to the next, and with NEVER at a last call.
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
    """Fill `hops` with each call's fastest time to the next, among the runs that may leave in a window of a weekday.

    The window is from `first` to `last`, in seconds of the service day. `is_weekday` is per service. A call from which
    no run leaves in the window gets NEVER.
    """
    for pattern in network.patterns:
        hops[pattern.first_call + pattern.calls - 1] = NEVER
        for call in range(pattern.first_call, pattern.first_call + pattern.calls - 1):
            fastest = NEVER
            for run in range(pattern.first_run, pattern.first_run + pattern.runs):
                leaves = departure(network, pattern, call, run)
                if leaves < _DAY - _CLOCK_CHANGE:
                    is_in_window = first <= leaves <= last and is_weekday[network.run_service[run]]
                else:  # so late a run may reach into a later day's window, whatever its own service
                    is_in_window = (leaves - first + _CLOCK_CHANGE) % _DAY <= last - first + 2 * _CLOCK_CHANGE
                if is_in_window:
                    fastest = min(fastest, arrival(network, pattern, call + 1, run) - leaves)
            hops[call] = fastest


@kernel
def place_stops(
    stops: np.ndarray, points: np.ndarray, along: np.ndarray, work: np.ndarray, metres: np.ndarray
) -> float:
    """Set `metres` to each stop's distance along the shape, and return the stops' total distance from the shape.

    Taking the nearest point for each stop fails on loops, so dynamic programming (as in the Viterbi algorithm) finds
    the best placing that keeps the stops in order. `stops` and `points` are x and y in metres, and `along` is each
    point's distance along the shape. `work` is scratch space of [3, stop, segment].
    """
    # For a stop placed on a segment: the least cost so far, how far along the segment it lies (0 to 1), and the
    # segment of the previous stop.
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
                best -= _RIDE_COST * along[segment]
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
        if cost[last, segment] + _RIDE_COST * along[segment] < cost[last, end] + _RIDE_COST * along[end]:
            end = segment
    total = cost[last, end]
    for stop in range(last, -1, -1):
        metres[stop] = along[end] + share[stop, end] * (along[end + 1] - along[end])
        end = int(before[stop, end]) if stop else end
    return total + _RIDE_COST * along[end]


@kernel
def time_to_landmarks(times: np.ndarray, hops: Hops, landmarks: np.ndarray, queue: np.ndarray) -> None:
    """Set `times` to each stop group's shortest time to the nearest landmark, by multi-source Dijkstra.

    The search follows hops backward from the landmarks. `times` must start as UNREACHABLE. `queue` is scratch space for
    a bucket queue: a QUEUE_ITEM for each of the BUCKETS, and then one for each stop group.
    """
    empty_buckets(queue, BUCKETS)
    for item in queue[BUCKETS:]:
        item.bucket = NONE
    for stop_group in landmarks:
        times[stop_group] = 0
        enqueue(queue, BUCKETS + stop_group, 0)
    for bucket in range(BUCKETS):
        while not is_empty(queue, bucket):
            stop_group = dequeue(queue, bucket) - BUCKETS
            time = times[stop_group]
            # The indices are unsigned, to spare numba's check for a negative index.
            for hop in range(np.uint32(hops.first[stop_group]), np.uint32(hops.first[stop_group + 1])):
                source, new_time = np.uint32(hops.source[hop]), time + hops.seconds[hop]
                if new_time < times[source]:
                    times[source] = new_time
                    enqueue(queue, BUCKETS + int(source), min(new_time // _BUCKET_SECONDS, BUCKETS - 1))


@kernel
def lower_potentials(potentials: np.ndarray, hops: Hops, extra_hops: Hops, is_pending: np.ndarray) -> None:
    """Lower each of LANES columns until it is a feasible potential on both graphs, by the Bellman-Ford algorithm.

    Feasible means p[a] <= p[b] + seconds for every hop from a to b. Bellman-Ford relaxes a hop more often than Dijkstra
    would, but it can relax all the columns at once. `is_pending` marks the stop groups whose incoming hops are still to
    be relaxed. At the start, that must include the end of every hop on which the potentials may not be feasible.
    """
    stop_groups, is_upward, is_done = len(potentials), True, False
    while not is_done:
        is_done = True
        for position in range(stop_groups):
            # Sweeps go up and down in turn. A line's stops often have consecutive numbers, so one sweep covers it.
            stop_group = position if is_upward else stop_groups - 1 - position
            if is_pending[stop_group]:
                is_pending[stop_group] = is_done = False
                for graph in (hops, extra_hops):
                    for hop in range(graph.first[stop_group], graph.first[stop_group + 1]):
                        source = graph.source[hop]
                        # `lower` gives NEVER if it changed no column.
                        is_pending[source] |= (
                            lower(potentials[source], potentials[stop_group], graph.seconds[hop]) < NEVER
                        )
        is_upward = not is_upward
