"""A*'s heuristic: a lower bound on the time from a berth to the goal."""

import math

import numpy as np

from planner.kernels.changes import is_near, walking_time
from planner.kernels.jit import step
from planner.kernels.labels import Memory
from planner.kernels.network import NEVER, NONE, Bounds, Space


@step
def heuristic(space: Space, memory: Memory, berth: int) -> int:
    """The larger of the straight line at the top speed, and the best of the landmarks' bounds."""
    by_line = straight_line(space.bounds, memory, berth) + memory.target[0].offset
    return max(by_landmarks(space, memory, berth, len(space.through)), int(by_line))


@step
def with_detour(space: Space, memory: Memory, berth: int, vias: int, direct: int) -> int:
    """The bound for a rider who has passed only so many of the places to go through. `direct` is the heuristic."""
    if vias == len(space.through):
        return direct
    return max(direct, by_landmarks(space, memory, berth, vias))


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
def straight_line(bounds: Bounds, memory: Memory, berth: int) -> float:
    target, positions = memory.target[0], bounds.positions
    x, y, z = positions[berth, 0] - target.x, positions[berth, 1] - target.y, positions[berth, 2] - target.z
    return math.sqrt(x * x + y * y + z * z)


@step
def aim(space: Space, memory: Memory) -> bool:
    """Shift each bound so that nowhere it exceeds the last walk to the goal. False if there is no such walk."""
    target, positions, changing = memory.target[0], space.bounds.positions, space.rules.changing
    nearest = NEVER
    for walk in space.last_walks:
        if is_near(changing, walk) and walk.radius < nearest:
            nearest = walk.radius
            target.x, target.y, target.z = positions[walk.berth, 0], positions[walk.berth, 1], positions[walk.berth, 2]
    target.offset = NEVER if space.has_goal else -NEVER
    for vias in range(len(space.through) + 1):
        for k in range(space.bounds.potentials.shape[1]):
            memory.landmark_offsets[vias, k] = target.offset
    for walk in space.last_walks:
        if not is_near(changing, walk):
            continue
        seconds = walking_time(changing, walk)
        target.offset = min(target.offset, seconds - straight_line(space.bounds, memory, walk.berth))
        aim_landmarks(space, memory, len(space.through), walk.berth, seconds)
    if nearest == NEVER:
        return not space.has_goal
    for vias in range(len(space.through) - 1, -1, -1):  # each place to go through is the goal of the way before it
        for berth in space.through[vias]:
            if berth != NONE:
                left = with_detour(space, memory, berth, vias + 1, heuristic(space, memory, berth))
                aim_landmarks(space, memory, vias, berth, left)
    return True


@step
def aim_landmarks(space: Space, memory: Memory, vias: int, berth: int, seconds: int) -> None:
    """So that at this berth none of their bounds exceeds these seconds."""
    for k in range(space.bounds.potentials.shape[1]):
        offset = seconds - potential(space, berth, k)
        memory.landmark_offsets[vias, k] = min(memory.landmark_offsets[vias, k], offset)
