"""A* over (stop, time) states: the main loop. docs/architecture.md follows a small search through it.

A *label* is the textbook's node. In a search for the fastest journey, g is the label's `time` and h is its `heuristic`,
both in seconds. Its `priority` is f, which is 10 x (g + h). Other searches add the penalties of cost.py to f, and the
factor of 10 lets those be whole numbers too.

    successors.py   what a rider can do next; on_board.py has the rides
    heuristic.py    h, a lower bound on the time that is left
    frontier.py     the frontier, and the reached table
    layer.py        a second heuristic, for long journeys
    pruning.py      which successors are not worth keeping
    network.py      the timetable's arrays, and the words for their parts

The search differs from the textbook's in two ways:

- It keeps an *upper bound*, as branch and bound does: the highest cost that is still of interest. That starts at the
  question's `max_cost`, and falls as soon as a rider alights at a stop that is within a walk of the goal.
- It does not stop at the first goal, but only when the least f in the frontier exceeds the upper bound. By then it has
  labelled every stop of every equally good journey, and journey.py uses those labels to choose among the journeys.

Most functions take the same three arguments. `space` is the timetable with this question's access table, `criteria`
says what the search looks for, and `memory` holds everything that it writes.

`@inlined` tells numba to compile a function (see kernels/jit.py), and a `prefetch` only makes the code faster.
"""

from planner.base.arrays import NEVER
from planner.kernels.jit import inlined
from planner.kernels.transit.access import vias_at
from planner.kernels.transit.frontier import peek, pop, push, push_again, stop_slot
from planner.kernels.transit.heuristic import prepare_heuristic
from planner.kernels.transit.labels import ALIGHTED, FINISHED, GOAL, OUT_OF_MEMORY, PAUSED, Criteria, Memory
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.pruning import note_service_days, revised_priority, upper_bound
from planner.kernels.transit.successors import add_successors, prefetch_successors


@inlined
def astar(space: StateSpace, criteria: Criteria, memory: Memory, resume: bool, budget: int) -> int:
    """Search, and return FINISHED, PAUSED or OUT_OF_MEMORY. The journeys that it finds are in the goal's slot.

    The search pauses after `budget` expansions so that Python can look at the clock, and `resume` continues it.
    """
    if not resume:
        begin(space, criteria, memory)
    counters = memory.counters[0]
    pause_at = counters.expanded + budget
    while counters.frontier > 0:
        if counters.expanded >= pause_at:
            return PAUSED
        index = pop(memory)
        label = memory.labels[index]
        if label.priority > upper_bound(memory, transfers=0):  # the highest of the upper bounds
            break  # no label that is left can lead to a journey within the upper bound
        if label.dominated or label.priority > upper_bound(memory, label.transfers):
            continue  # a better label or a better journey was found while this label waited in the frontier
        if label.kind == GOAL:
            continue  # a goal has no successors, and stays in the reached table as an answer
        priority = revised_priority(space, criteria, memory, label)
        if priority > label.priority:  # this happens only with the long-distance layer
            if priority <= upper_bound(memory, label.transfers):
                push_again(memory, index, priority)
            continue
        counters.expanded += 1
        prefetch_successors(space, memory.labels[peek(memory)])
        add_successors(space, criteria, memory, index)
        if counters.full:
            return OUT_OF_MEMORY
    return FINISHED


@inlined
def begin(space: StateSpace, criteria: Criteria, memory: Memory) -> None:
    """Forget the last search, prepare the heuristic for this goal, and put the start labels in the frontier."""
    counters = memory.counters[0]
    counters.generation += 1  # this empties the reached table, whose entries all carry an older generation
    counters.labels = counters.frontier = counters.expanded = 0
    counters.full = False
    for transfers in range(len(memory.upper_bounds)):
        memory.upper_bounds[transfers] = criteria.max_cost
    prepare_heuristic(space, memory)
    note_exits(space, memory)
    earliest = criteria.limit
    for start in criteria.starts:
        earliest = min(earliest, start.time)
        memory.labels[counters.labels] = start
        memory.labels[counters.labels].priority = -NEVER  # every start is expanded before any other label
        push(memory)
    note_service_days(space, memory, earliest, criteria.limit)


@inlined
def note_exits(space: StateSpace, memory: Memory) -> None:
    """Give each stop a linked list of its exits, which are the rows of the access table that lead from it to a place.

    Also note the shortest walk among the exits, since every journey must still walk at least that much.
    """
    counters = memory.counters[0]
    counters.least_exit_walk = NEVER
    for index in range(len(space.exits)):
        row = space.exits[index]
        slot = stop_slot(space, memory, ALIGHTED, row.boarding_point, vias_at(space, row))
        memory.next_exit[index] = slot.first_exit
        slot.first_exit = index
        counters.least_exit_walk = min(counters.least_exit_walk, row.walking)
