"""What a sweep writes down: each rider's earliest arrivals, and on request a log of all the rider's visits."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, layout
from planner.kernels.jit import inlined, kernel, trailing_zeros
from planner.kernels.matrices.riders import LEVEL_BITS, Levels, group_bits
from planner.kernels.transit.changes import Moves
from planner.kernels.vectors import BITS, WORDS

# The first time that a rider is in a state with so few transfers. The `kind` of the state is READY or ALIGHTED.
VISIT = layout(boarding_point="i4", time="i4", kind="i1", transfers="i1")


class Arrivals(NamedTuple):
    """When each rider first gets off at the wanted boarding points. A point gets a row once someone gets off there."""

    packed: np.ndarray  # [row, rider]. Row 0 is all NEVER
    rows: np.ndarray  # per boarding point: its row, or 0
    last_row: np.ndarray  # one number: the last row that is in use


def new_arrivals(is_wanted: np.ndarray, riders: int) -> Arrivals:
    packed = np.empty((np.count_nonzero(is_wanted) + 1, riders), np.int32)
    packed[0] = NEVER
    return Arrivals(packed, np.zeros(len(is_wanted), np.int32), np.zeros(1, np.int64))


@inlined
def own_row(arrivals: Arrivals, boarding_point: int) -> int:
    """The boarding point's own row, which it gets now if it has none."""
    if arrivals.rows[boarding_point] == 0:
        arrivals.last_row[0] += 1
        arrivals.rows[boarding_point] = arrivals.last_row[0]
        for rider in range(arrivals.packed.shape[1]):
            arrivals.packed[arrivals.last_row[0], rider] = NEVER
    return arrivals.rows[boarding_point]


@kernel
def read_arrivals(arrivals: Arrivals, last_walks: Moves, final_until: np.ndarray, found: np.ndarray) -> bool:
    """Fill `found`, as [target, rider], with the earliest arrival at each target, including the last walk.

    Return False as soon as an arrival is later than the rider's `final_until`, since more sweeping may still improve
    it.
    """
    for target in range(len(found)):
        best = found[target]
        for rider in range(len(best)):
            best[rider] = NEVER
        walks = last_walks.items[last_walks.first[target] : last_walks.first[target + 1]]
        for walk in walks:
            there, walking = arrivals.packed[arrivals.rows[walk.boarding_point]], np.int32(walk.seconds << LEVEL_BITS)
            for rider in range(len(best)):
                best[rider] = min(best[rider], np.int32(there[rider] + walking))
        is_late = False
        for rider in range(len(best)):
            is_late |= best[rider] > final_until[rider]
        if is_late and len(walks) > 0:
            return False
    return True


class VisitLog(NamedTuple):
    """Each rider's visits in order of time. A log with no room at all is not written."""

    visits: np.ndarray  # [rider, index]: VISIT
    counts: np.ndarray  # per rider: how many visits there were, even if some did not fit

    @property
    def has_overflowed(self) -> bool:
        return bool(self.counts.max() > self.visits.shape[1])


def new_visit_log(riders: int, room: int) -> VisitLog:
    return VisitLog(np.empty((riders, room), VISIT), np.zeros(riders, np.int64))


@inlined
def log_visits(
    log: VisitLog, levels: Levels, riders: np.ndarray, before: np.ndarray, kind: int, boarding_point: int, time: int
) -> None:
    """Log a visit for each of the `riders` who is new here, or has fewer transfers than in the set `before`."""
    room = log.visits.shape[1]
    if room == 0:
        return
    for word in range(WORDS):
        bits = riders[word] & ~before[word]
        while bits:
            group, transfers = divmod(trailing_zeros(bits), levels.per_rider)
            rider = word * (BITS // levels.per_rider) + group
            if log.counts[rider] < room:
                visit = log.visits[rider, log.counts[rider]]
                visit.boarding_point, visit.time, visit.kind, visit.transfers = boarding_point, time, kind, transfers
            log.counts[rider] += 1
            bits &= ~group_bits(levels, group)
