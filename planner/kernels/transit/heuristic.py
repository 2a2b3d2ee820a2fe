"""A*'s heuristic: a lower bound on the time from a boarding point to the goal, by way of the via places that are left."""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.labels import Memory
from planner.kernels.transit.network import END, Bounds, StateSpace


@inlined
def heuristic(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    """The larger of the straight line at the top speed, and the best of the landmarks' bounds."""
    target = memory.targets[vias]
    by_line = straight_line(space.bounds, target, boarding_point) + target.offset
    return min(max(by_landmarks(space, memory, boarding_point, vias), int(by_line)), NEVER)


@inlined
def by_landmarks(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> int:
    best = np.int32(0)  # in 32 bits the loop becomes a few vector instructions
    for k in range(space.bounds.potentials.shape[1]):
        best = max(best, np.int32(potential(space, boarding_point, k) + memory.landmark_offsets[vias, k]))
    return int(best)


@inlined
def potential(space: StateSpace, boarding_point: int, k: int) -> np.int32:
    value = space.bounds.potentials[boarding_point, k]
    return np.int32(value if space.is_forward else -value)


@inlined
def straight_line(bounds: Bounds, target: Record, boarding_point: int) -> float:
    positions = bounds.positions
    x, y, z = (
        positions[boarding_point, 0] - target.x,
        positions[boarding_point, 1] - target.y,
        positions[boarding_point, 2] - target.z,
    )
    return math.sqrt(x * x + y * y + z * z)


@inlined
def aim(space: StateSpace, memory: Memory) -> None:
    """Shift each layer's bounds so that at none of its exits they exceed the time that is left from there.

    The last layer comes first, since each via place is the goal of the layer before it.
    """
    for place in range(space.places):
        memory.place_bounds[place] = NEVER
    for vias in range(len(space.through), -1, -1):
        choose_target(space, memory, vias)
        for row in space.exits:
            if vias_at(space, row) == vias:
                left = 0 if row.place == END else memory.place_bounds[row.place]
                limit_bounds(space, memory, vias, row.boarding_point, row.seconds + left)
        if vias < len(space.through):
            for boarding_point in space.through[vias]:
                if boarding_point != NONE:
                    limit_bounds(
                        space, memory, vias, boarding_point, heuristic(space, memory, boarding_point, vias + 1)
                    )
        for row in space.entries:
            if vias_at(space, row) == vias:
                left = row.seconds + heuristic(space, memory, row.boarding_point, vias)
                memory.place_bounds[row.place] = min(memory.place_bounds[row.place], left)


@inlined
def choose_target(space: StateSpace, memory: Memory, vias: int) -> None:
    """The straight line leads to the layer's quickest exit. Until an exit limits them, the bounds say "never"."""
    target, positions, quickest = memory.targets[vias], space.bounds.positions, NEVER
    for row in space.exits:
        if vias_at(space, row) == vias and row.seconds < quickest:
            quickest = row.seconds
            target.x, target.y, target.z = (
                positions[row.boarding_point, 0],
                positions[row.boarding_point, 1],
                positions[row.boarding_point, 2],
            )
    target.offset = NEVER if space.has_goal else -NEVER
    for k in range(space.bounds.potentials.shape[1]):
        memory.landmark_offsets[vias, k] = target.offset


@inlined
def limit_bounds(space: StateSpace, memory: Memory, vias: int, boarding_point: int, seconds: int) -> None:
    """So that at this boarding point no bound of the layer exceeds these seconds."""
    target = memory.targets[vias]
    target.offset = min(target.offset, seconds - straight_line(space.bounds, target, boarding_point))
    for k in range(space.bounds.potentials.shape[1]):
        offset = seconds - potential(space, boarding_point, k)
        memory.landmark_offsets[vias, k] = min(memory.landmark_offsets[vias, k], offset)
