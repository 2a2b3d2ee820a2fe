"""A* over (stop, time) states. A label's priority is the least cost of a journey through it: its time, its `bound` on
the time that is left, and the penalties of cost.py.

The other parts of the textbook's algorithm are in frontier.py, successors.py, heuristic.py and reached.py.
"""

from planner.base.arrays import NEVER
from planner.kernels.jit import inlined
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.frontier import peek, pop, push
from planner.kernels.transit.heuristic import aim
from planner.kernels.transit.labels import ALIGHTED, FINISHED, GOAL, OUT_OF_MEMORY, PAUSED, Criteria, Memory
from planner.kernels.transit.network import END, StateSpace
from planner.kernels.transit.reached import boarding_point_slot, max_cost, note_services, place_slot
from planner.kernels.transit.successors import add_successors, prefetch_successors


@inlined
def astar(space: StateSpace, criteria: Criteria, memory: Memory, resume: bool, budget: int) -> int:
    """The goal's slot holds the answers. After `budget` more expansions it pauses, and can be resumed."""
    if not resume:
        begin(space, criteria, memory)
    counters = memory.counters[0]
    pause_at = counters.expanded + budget
    while counters.frontier > 0:
        if counters.expanded >= pause_at:
            return PAUSED
        index = pop(memory)
        label = memory.labels[index]
        if label.priority > max_cost(memory, 0):
            break  # every label that is left costs more than a journey that has been found
        if label.beaten or label.priority > max_cost(memory, label.transfers):
            continue
        if label.kind == GOAL:
            continue  # another journey may cost the same, or cost more and have fewer transfers
        counters.expanded += 1
        prefetch_successors(space, memory.labels[peek(memory)])
        add_successors(space, criteria, memory, index)
        if counters.full:
            return OUT_OF_MEMORY
    return FINISHED


@inlined
def begin(space: StateSpace, criteria: Criteria, memory: Memory) -> None:
    """Forget the last search, aim the heuristic at the goal, and put the starts in the frontier."""
    counters = memory.counters[0]
    counters.generation += 1
    counters.labels = counters.frontier = counters.expanded = 0
    counters.full = False
    place_slot(space, memory, END)
    for level in range(len(memory.max_costs)):
        memory.max_costs[level] = criteria.max_cost
    aim(space, memory)
    note_exits(space, memory)
    earliest = criteria.limit
    for start in criteria.starts:
        earliest = min(earliest, start.time)
        memory.labels[counters.labels] = start
        memory.labels[counters.labels].priority = -NEVER
        push(memory)
    note_services(space, memory, earliest, criteria.limit)


@inlined
def note_exits(space: StateSpace, memory: Memory) -> None:
    """Give each state the list of the rows that start there, and find the least walking that any of them takes."""
    counters = memory.counters[0]
    counters.last_walk = NEVER if space.has_goal else 0
    for index in range(len(space.exits)):
        row = space.exits[index]
        slot = boarding_point_slot(space, memory, ALIGHTED, row.boarding_point, vias_at(space, row))
        memory.next_exit[index], slot.first_exit = slot.first_exit, index
        counters.last_walk = min(counters.last_walk, row.walking)
