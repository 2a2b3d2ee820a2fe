"""How the search reads the access table, whose rows lead between a question's places and the stops.

The table is written for a search forward in time. A backward search reads the same rows, which these functions mirror.
"""

import numpy as np

from planner.base.arrays import NEVER, Record
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit.changes import is_near, list_changes, walking_time
from planner.kernels.transit.cost import Weights, penalty_of
from planner.kernels.transit.network import END, Changes, Changing, StateSpace


@inlined
def vias_at(space: StateSpace, row: Record) -> int:
    """How many via places this search has passed, when it is at the row's boarding point."""
    return row.vias if space.is_forward else len(space.through) - row.vias


@inlined
def time_window(space: StateSpace, row: Record) -> tuple[int, int]:
    """The earliest time at which the row can be started and the latest at which it can end, in this search's time."""
    if space.is_forward:
        return row.opens, row.closes
    return -row.closes, -row.opens


@inlined
def time_after(space: StateSpace, row: Record, time: int) -> int:
    """When a rider who is ready at this time gets to the row's far end; or NEVER, if its time window closes first."""
    opens, closes = time_window(space, row)
    ends = max(time, opens) + row.seconds
    return ends if ends <= closes else NEVER


@inlined
def row_penalty(weights: Weights, row: Record) -> int:
    return penalty_of(weights, walking=row.walking, vehicles=row.rides, surcharge=row.surcharge)


@inlined
def is_next_via(space: StateSpace, vias: int, boarding_point: int) -> bool:
    """Whether this boarding point is at the next via place, for a rider who has passed `vias` of them."""
    found = False
    if vias < len(space.through):
        for other in space.through[vias]:
            found |= other == boarding_point
    return found


@kernel
def fill_walk_rows(walks: np.ndarray, changing: Changing, rows: np.ndarray) -> int:
    """Write an access row for each boarding point that is within the rider's walking limit. `walks` are CHANGE records.

    Returns how many rows there are, even if `rows` is too short for them, so that the caller can make room and retry.
    """
    count = 0
    for walk in walks:
        if not is_near(changing, walk):
            continue
        for boarding_point in range(walk.boarding_point, walk.boarding_point + walk.boarding_points):
            if count < len(rows):
                row = rows[count]
                row.boarding_point, row.opens, row.closes, row.place = boarding_point, -NEVER, NEVER, END
                row.seconds = row.walking = walking_time(changing, walk)
                row.surcharge = row.rides = row.vias = row.path = row.choice = 0
            count += 1
    return count


@kernel
def fill_change_rows(
    changes: Changes, changing: Changing, boarding_points: np.ndarray, found: np.ndarray, rows: np.ndarray
) -> int:
    """Write an access row for each change from these boarding points, and count them as `fill_walk_rows` does.

    A row's `choice` is the index of the point from which it starts. `found` is scratch space for `list_changes`.
    """
    count = 0
    for index in range(len(boarding_points)):
        for move in found[: list_changes(changes, changing, boarding_points[index], found)]:
            if count < len(rows):
                row = rows[count]
                row.boarding_point, row.seconds, row.choice = move.boarding_point, move.seconds, index
                row.walking = walking_time(changing, changes.items[move.change])
            count += 1
    return count
