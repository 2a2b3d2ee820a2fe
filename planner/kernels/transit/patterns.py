"""The loops of the build that numpy cannot express. A run's times are `times[first + i] + shift`."""

import numpy as np

from planner.base.arrays import NEVER, Record
from planner.kernels.jit import kernel, step
from planner.kernels.transit.network import SHORTEST_DAY, Network, Times
from planner.kernels.transit.rides import arrival, departure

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


@step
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
