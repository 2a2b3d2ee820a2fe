"""A*'s heuristic h: a lower bound on the seconds from a stop to the goal. It is the larger of two bounds.

**The straight line.** No vehicle is faster than the feed's top speed, so the distance over that speed is a lower bound.

**Landmarks**, known as ALT (A*, landmarks and the triangle inequality). The build chooses a few stops as landmarks, and
stores the least time between every stop and each landmark, with no waiting. If a stop is 30 minutes from a landmark and
the goal is 10 minutes from it, the stop is at least 20 minutes from the goal. Otherwise the route by way of the goal
would reach the landmark in under 30. The stored times are called *potentials*, and timetable/build/bounds.py makes
them.

Both bounds have the form "a figure for this stop, plus an offset for this goal". `prepare_heuristic` computes the
offsets once for each search.

`vias` is the number of via places that the rider has passed. Without via places it is always 0.
"""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.labels import Memory
from planner.kernels.transit.network import END, Bounds, StateSpace


@inlined
def heuristic(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    target = memory.targets[vias]
    by_straight_line = int(straight_line(space.bounds, target, boarding_point) + target.offset)
    return min(max(by_landmarks(space, memory, boarding_point, vias), by_straight_line), NEVER)


@inlined
def straight_line(bounds: Bounds, target: Record, boarding_point: int) -> float:
    """The seconds to the target at the top speed. The positions have been divided by that speed already."""
    positions = bounds.positions
    x = positions[boarding_point, 0] - target.x
    y = positions[boarding_point, 1] - target.y
    z = positions[boarding_point, 2] - target.z
    return math.sqrt(x * x + y * y + z * z)


@inlined
def by_landmarks(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    """The largest of the landmarks' bounds. Each landmark has two columns: the times to it, and the times from it."""
    best = np.int32(0)  # in 32 bits, the loop compiles to a few vector instructions
    for column in range(space.bounds.potentials.shape[1]):
        best = max(best, np.int32(potential(space, boarding_point, column) + memory.landmark_offsets[vias, column]))
    return int(best)


@inlined
def potential(space: StateSpace, boarding_point: int, column: int) -> np.int32:
    """A search backward in time travels every hop the other way, so it uses the same potentials negated."""
    value = space.bounds.potentials[boarding_point, column]
    return np.int32(value if space.is_forward else -value)


@inlined
def prepare_heuristic(space: StateSpace, memory: Memory) -> None:
    """Compute the offsets for this search's goal.

    The goal is a place, which the rider can walk to from several stops. These walks are the *exits*. Each offset starts
    at infinity, and is lowered until the bound at every exit's stop is no more than that exit's walk. The triangle
    inequality then makes the bound admissible at every other stop too.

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
    """Aim the straight line at the stop with the shortest exit, and set every offset to infinity.

    A search with no goal gets minus infinity, which makes the heuristic 0 everywhere.
    """
    target, shortest = memory.targets[vias], NEVER
    for row in space.exits:
        if vias_at(space, row) == vias and row.seconds < shortest:
            shortest = row.seconds
            position = space.bounds.positions[row.boarding_point]
            target.x, target.y, target.z = position[0], position[1], position[2]
    target.offset = NEVER if space.has_goal else -NEVER
    for column in range(space.bounds.potentials.shape[1]):
        memory.landmark_offsets[vias, column] = target.offset


@inlined
def lower_offsets(space: StateSpace, memory: Memory, vias: int, boarding_point: int, seconds: int) -> None:
    """Lower the offsets until no bound at this boarding point exceeds `seconds`."""
    target = memory.targets[vias]
    target.offset = min(target.offset, seconds - straight_line(space.bounds, target, boarding_point))
    for column in range(space.bounds.potentials.shape[1]):
        offset = seconds - potential(space, boarding_point, column)
        memory.landmark_offsets[vias, column] = min(memory.landmark_offsets[vias, column], offset)
