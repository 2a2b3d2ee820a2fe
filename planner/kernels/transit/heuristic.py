"""A*'s heuristic h: a lower bound on the seconds from a stop to the goal.

It is built from *potentials*. A potential p gives each stop a number, such that getting from any stop a to any stop b
takes at least p(a) - p(b). timetable/build/bounds.py prepares two kinds:

- **The straight line.** p(a) is the distance from a to one stop near the goal, the *anchor*, divided by the top speed
  of any ride or change. Nobody can get closer to the anchor any faster.
- **Landmarks**, known as ALT (A*, landmarks and the triangle inequality). p(a) is the least time from a to a chosen
  stop L, the landmark, with no waiting. If a is 30 minutes from reaching L and b is 10, then a to b takes at least 20
  minutes, or else a could reach L by way of b in under 30. The times from L work likewise: if L is 10 minutes from
  reaching a and 30 from reaching b, then a to b takes at least 20. So p(a) = -time(L to a) is a second potential.

A journey ends with an *exit*: a walk of w(e) seconds from some stop e to the goal. From stop s, a journey by that exit
takes at least p(s) - p(e) + w(e). Whichever exit is the best, the time left is therefore at least

    p(s) + offset,  where offset is the least w(e) - p(e) over all the exits.

So each potential gives an admissible heuristic, and h is the largest of them. The offsets depend only on the goal, so
`prepare_heuristic` computes them once for each search.

Landmark times that cover only some hours of a weekday are tighter. routing/router.py passes those only to a search that
lies wholly within those hours.

`vias` is the number of via places that the rider has passed. Without via places it is always 0.
"""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.labels import Memory
from planner.kernels.transit.network import END, Bounds, StateSpace


@inlined
def heuristic(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    """h for a boarding point: the largest p(s) + offset, over the straight line and the landmarks."""
    anchor = memory.anchors[vias]
    by_straight_line = int(straight_line(space.bounds, anchor, boarding_point) + anchor.offset)
    return min(max(by_landmarks(space, memory, boarding_point, vias), by_straight_line), NEVER)


@inlined
def straight_line(bounds: Bounds, anchor: Record, boarding_point: int) -> float:
    """The seconds to the anchor at the top speed. The positions are already divided by that speed."""
    positions = bounds.positions
    x = positions[boarding_point, 0] - anchor.x
    y = positions[boarding_point, 1] - anchor.y
    z = positions[boarding_point, 2] - anchor.z
    return math.sqrt(x * x + y * y + z * z) * 0.999999  # so that no rounding error can make h inconsistent


@inlined
def by_landmarks(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    """The largest of the landmarks' bounds, and at least 0. Each column is one potential, and a landmark has two."""
    best = np.int32(0)  # in 32 bits, the loop compiles to a few vector instructions
    for column in range(space.bounds.potentials.shape[1]):
        best = max(best, np.int32(potential(space, boarding_point, column) + memory.landmark_offsets[vias, column]))
    return int(best)


@inlined
def potential(space: StateSpace, boarding_point: int, column: int) -> np.int32:
    """p(s) for one column. It is negated for a search backward in time, in which every ride goes in reverse."""
    value = space.bounds.potentials[boarding_point, column]
    return np.int32(value if space.is_forward else -value)


@inlined
def prefetch_heuristic(space: StateSpace, boarding_point: int) -> None:
    """Start loading what `heuristic` will read. This only makes the search faster."""
    bounds, columns = space.bounds, space.bounds.potentials.shape[1]
    prefetch(bounds.positions, 3 * boarding_point)
    prefetch(bounds.potentials, boarding_point * columns)
    prefetch(bounds.potentials, boarding_point * columns + columns // 2)


@inlined
def prepare_heuristic(space: StateSpace, memory: Memory) -> None:
    """Compute each potential's offset, which is the least w(e) - p(e) over the exits.

    With via places, the part of the journey before each one has offsets of its own. The parts are done last to first,
    because the time that is left at a via place is the heuristic of the part after it.
    """
    for place in range(space.places):
        memory.place_heuristics[place] = NEVER
    for vias in range(len(space.through), -1, -1):
        reset_offsets(space, memory, vias)
        for row in space.exits:
            if vias_at(space, row) == vias:
                after_exit = 0 if row.place == END else memory.place_heuristics[row.place]
                lower_offsets(space, memory, vias, row.boarding_point, row.seconds + after_exit)
        if vias < len(space.through):  # the rider may also pass the next via place on board
            for boarding_point in space.through[vias]:
                if boarding_point != NONE:
                    lower_offsets(
                        space, memory, vias, boarding_point, heuristic(space, memory, boarding_point, vias + 1)
                    )
        for row in space.entries:  # the heuristic of a place is the least over the stops that the rider can walk to
            if vias_at(space, row) == vias:
                by_this_stop = row.seconds + heuristic(space, memory, row.boarding_point, vias)
                memory.place_heuristics[row.place] = min(memory.place_heuristics[row.place], by_this_stop)


@inlined
def reset_offsets(space: StateSpace, memory: Memory, vias: int) -> None:
    """Set every offset to infinity, and choose the straight line's anchor: the stop with the shortest exit."""
    anchor, shortest = memory.anchors[vias], NEVER
    for row in space.exits:
        if vias_at(space, row) == vias and row.seconds < shortest:
            shortest = row.seconds
            position = space.bounds.positions[row.boarding_point]
            anchor.x, anchor.y, anchor.z = position[0], position[1], position[2]
    anchor.offset = NEVER
    for column in range(space.bounds.potentials.shape[1]):
        memory.landmark_offsets[vias, column] = anchor.offset


@inlined
def lower_offsets(space: StateSpace, memory: Memory, vias: int, boarding_point: int, seconds: int) -> None:
    """Take one exit into account: e is the boarding point, and w(e) is `seconds`."""
    anchor = memory.anchors[vias]
    anchor.offset = min(anchor.offset, seconds - straight_line(space.bounds, anchor, boarding_point))
    for column in range(space.bounds.potentials.shape[1]):
        offset = seconds - potential(space, boarding_point, column)
        memory.landmark_offsets[vias, column] = min(memory.landmark_offsets[vias, column], offset)
