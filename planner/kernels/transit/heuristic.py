"""A*'s heuristic: a lower bound on the time from a berth to the goal, by way of the via places that are left."""

import math

import numpy as np

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import step
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.labels import Memory
from planner.kernels.transit.network import END, Bounds, Space


@step
def heuristic(space: Space, memory: Memory, berth: int, vias: int) -> int:
    """The larger of the straight line at the top speed, and the best of the landmarks' bounds."""
    target = memory.targets[vias]
    by_line = straight_line(space.bounds, target, berth) + target.offset
    return min(max(by_landmarks(space, memory, berth, vias), int(by_line)), NEVER)


@step
def by_landmarks(space: Space, memory: Memory, berth: int, vias: int) -> int:
    best = np.int32(0)  # in 32 bits the loop becomes a few vector instructions
    for k in range(space.bounds.potentials.shape[1]):
        best = max(best, np.int32(potential(space, berth, k) + memory.landmark_offsets[vias, k]))
    return int(best)


@step
def potential(space: Space, berth: int, k: int) -> np.int32:
    value = space.bounds.potentials[berth, k]
    return np.int32(value if space.is_forward else -value)


@step
def straight_line(bounds: Bounds, target: Record, berth: int) -> float:
    positions = bounds.positions
    x, y, z = positions[berth, 0] - target.x, positions[berth, 1] - target.y, positions[berth, 2] - target.z
    return math.sqrt(x * x + y * y + z * z)


@step
def aim(space: Space, memory: Memory) -> None:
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
                limit_bounds(space, memory, vias, row.berth, row.seconds + left)
        if vias < len(space.through):
            for berth in space.through[vias]:
                if berth != NONE:
                    limit_bounds(space, memory, vias, berth, heuristic(space, memory, berth, vias + 1))
        for row in space.entries:
            if vias_at(space, row) == vias:
                left = row.seconds + heuristic(space, memory, row.berth, vias)
                memory.place_bounds[row.place] = min(memory.place_bounds[row.place], left)


@step
def choose_target(space: Space, memory: Memory, vias: int) -> None:
    """The straight line leads to the layer's quickest exit. Until an exit limits them, the bounds say "never"."""
    target, positions, quickest = memory.targets[vias], space.bounds.positions, NEVER
    for row in space.exits:
        if vias_at(space, row) == vias and row.seconds < quickest:
            quickest = row.seconds
            target.x, target.y, target.z = positions[row.berth, 0], positions[row.berth, 1], positions[row.berth, 2]
    target.offset = NEVER if space.has_goal else -NEVER
    for k in range(space.bounds.potentials.shape[1]):
        memory.landmark_offsets[vias, k] = target.offset


@step
def limit_bounds(space: Space, memory: Memory, vias: int, berth: int, seconds: int) -> None:
    """So that at this berth no bound of the layer exceeds these seconds."""
    target = memory.targets[vias]
    target.offset = min(target.offset, seconds - straight_line(space.bounds, target, berth))
    for k in range(space.bounds.potentials.shape[1]):
        offset = seconds - potential(space, berth, k)
        memory.landmark_offsets[vias, k] = min(memory.landmark_offsets[vias, k], offset)
