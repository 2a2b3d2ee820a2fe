"""A* over (stop, time) states. For the fastest journey a label's cost is its time, and its `bound` is the heuristic.
Any other `Order` adds penalties to that.

The other parts of the textbook's algorithm are in frontier.py, successors.py, heuristic.py and reached.py.
"""

from planner.kernels.changes import is_near, walking_time
from planner.kernels.frontier import peek, pop, push
from planner.kernels.heuristic import aim
from planner.kernels.jit import kernel, step
from planner.kernels.labels import ALIGHTED, FINISHED, GOAL, GOAL_SLOT, OUT_OF_MEMORY, PAUSED, Memory, Request
from planner.kernels.network import NEVER, Record, Space
from planner.kernels.order import is_fastest
from planner.kernels.reached import berth_slot, blank_if_stale, note_services, time_limit
from planner.kernels.successors import add_successors, prefetch_successors


@kernel
def astar(space: Space, request: Request, memory: Memory, resume: bool, budget: int) -> int:
    """The goal's slot holds the answers. Once `budget` labels are expanded it pauses, and can be resumed."""
    if not resume:
        begin(space, request, memory)
    tally = memory.tally[0]
    while tally.frontier > 0:
        if tally.expanded >= budget:
            return PAUSED
        index = pop(memory)
        label = memory.labels[index]
        if label.priority > tally.most:
            break
        if is_outdone(memory, label):
            continue
        if label.kind == GOAL:
            if is_fastest(request.order) and (request.earliest_only or label.transfers == 0):
                return FINISHED
            continue  # a later arrival may have fewer transfers, or lie within the slack
        tally.expanded += 1
        prefetch_successors(space, memory.labels[peek(memory)])
        add_successors(space, request, memory, index)
        if tally.full:
            return OUT_OF_MEMORY
    return FINISHED


@step
def is_outdone(memory: Memory, label: Record) -> bool:
    """Whether a better way to its state, or to the goal, was found while it waited."""
    return label.beaten or label.time + label.bound > time_limit(memory, label.transfers)


@step
def begin(space: Space, request: Request, memory: Memory) -> None:
    """Forget the last search, aim the heuristic at the goal, and put the starts in the frontier."""
    tally = memory.tally[0]
    tally.generation += 1
    tally.labels = tally.frontier = tally.expanded = 0
    tally.full, tally.most = False, request.most
    blank_if_stale(memory, memory.slots[GOAL_SLOT])
    for level in range(len(memory.limits)):
        memory.limits[level] = request.limit
    if not aim(space, memory):
        return
    note_last_walks(space, memory)
    earliest = request.limit
    for start in request.starts:
        earliest = min(earliest, start.time)
        memory.labels[tally.labels] = start
        memory.labels[tally.labels].priority = -NEVER
        push(memory)
    note_services(space, memory, earliest, request.limit)


@step
def note_last_walks(space: Space, memory: Memory) -> None:
    for walk in space.last_walks:
        if not is_near(space.rules.changing, walk):
            continue
        for berth in range(walk.berth, walk.berth + walk.berths):
            slot = berth_slot(space, memory, ALIGHTED, berth)
            slot.last_walk = min(slot.last_walk, walking_time(space.rules.changing, walk))
