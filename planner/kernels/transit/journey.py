"""The entry point of the compiled search. It takes a whole question, and gives the legs of the preferred journey.

`rank_of` in cost.py says which of two journeys is preferred, by seven figures. One A* that compared all seven would
keep many labels at each stop. It is quicker to run A* three times, since each pass can keep to the states that the pass
before it showed to be on the way:

1. forward, for the least cost and the earliest arrival;
2. backward from that arrival, for the fewest transfers and the latest departure;
3. forward from that departure, for the least walking, the safest change and the least time on board.

With `arrive_by`, every direction is reversed. So the code says *ahead* for the question's own direction and *back* for
the other, and a journey has a *start* and an *end* in place of a departure and an arrival.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Flag, Int32, Record, layout_of
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit.astar import astar
from planner.kernels.transit.cost import FASTEST, Weights, rank_of
from planner.kernels.transit.frontier import place_slot
from planner.kernels.transit.labels import (
    FINISHED,
    NO_COST_BOUNDS,
    NO_REVERSE_BOUNDS,
    OUT_OF_MEMORY,
    UNCOUNTED,
    CostBounds,
    Criteria,
    Memory,
    ReverseBounds,
)
from planner.kernels.transit.layer import NO_LAYER_BOUNDS, LayerBounds
from planner.kernels.transit.legs import write_legs
from planner.kernels.transit.network import END, StateSpace

COST_PASS, START_PASS, TIE_BREAK_PASS = 1, 2, 3
ANY_PENALTY = NEVER - 1  # just below infinity, which is the penalty of a state that the reverse bounds rule out


class Question(NamedTuple):
    """What one call of `find_journey` looks for. `first_pass` in engine.py makes the simplest."""

    starts: np.ndarray  # LABEL
    limit: int  # the latest time at which the journey may end
    max_transfers: int
    weights: Weights = FASTEST
    max_cost: int = NEVER
    # `max_walking` is not a rider's option. routing/range_search.py sets it to ask quickly whether the cheapest journey
    # of all walks no more than this. If that journey does, it is found. If not, a costlier one within the limit may be
    # missed, because the first pass does not compare walking when it drops a label.
    max_walking: int = NEVER  # seconds
    cost_bounds: CostBounds = NO_COST_BOUNDS
    layer_bounds: LayerBounds = NO_LAYER_BOUNDS
    # A caller that has run the first pass itself, with no goal, gives its labels here. The journey ends at `limit`.
    reverse_bounds: ReverseBounds = NO_REVERSE_BOUNDS
    last_pass: int = COST_PASS


class Progress(NamedTuple):
    """How far `find_journey` has got, kept between calls so that a paused search can be resumed."""

    current_pass: Int32
    expanded: Int32  # by the passes that have finished
    least_time: Int32  # the heuristic's bound on any journey's duration
    is_found: Flag


PROGRESS = layout_of(Progress)


class Workspace(NamedTuple):
    """The arrays that `find_journey` writes. Each direction has a memory, since a pass reads the one before it."""

    ahead: Memory
    back: Memory
    start: np.ndarray  # one label, from which a later pass starts
    progress: np.ndarray  # one PROGRESS record
    totals: np.ndarray  # one TOTALS record, of the journey that the last pass found
    legs: np.ndarray  # LEG_ROW


@kernel
def find_journey(
    ahead: StateSpace, back: StateSpace, question: Question, work: Workspace, resume: bool, budget: int
) -> int:
    """Run the passes, and write the journey to `work.totals` and `work.legs`. The status and `budget` are `astar`'s."""
    progress, totals = work.progress[0], work.totals[0]
    if not resume:
        progress.current_pass = COST_PASS if question.reverse_bounds.generation == NONE else START_PASS
        progress.expanded = 0
    while True:
        is_ahead = progress.current_pass != START_PASS
        space, memory = (ahead, work.ahead) if is_ahead else (back, work.back)
        status = astar(space, criteria_of_pass(question, work), memory, resume, budget)
        if status != FINISHED:
            return status
        progress.expanded += memory.counters[0].expanded
        progress.least_time = memory.place_heuristics[END]  # END is either end: here the origin
        goal = best_goal(space, question, memory, is_ahead)
        progress.is_found = goal != NONE
        if progress.is_found:
            write_legs(space, memory, goal, totals, work.legs)
        if memory.counters[0].full:
            return OUT_OF_MEMORY
        if not progress.is_found or progress.current_pass == question.last_pass:
            return FINISHED
        progress.current_pass += 1
        resume = False


@inlined
def criteria_of_pass(question: Question, work: Workspace) -> Criteria:
    """A later pass starts where the journey of the pass before it ended, and accepts no journey that is worse.

    It runs in the opposite direction, so that journey's times are negated.
    """
    current_pass, found = work.progress[0].current_pass, work.totals[0]
    is_first = current_pass == COST_PASS
    if is_first:
        limit = question.limit
        max_transfers, max_penalty = question.max_transfers, ANY_PENALTY
        reverse_bounds = question.reverse_bounds
    elif current_pass == TIE_BREAK_PASS:
        work.start[0].time, limit = -found.end, -found.start
        max_transfers, max_penalty = found.vehicles - 1, found.penalty
        reverse_bounds = as_reverse_bounds(work.back, max_transfers)
    elif question.reverse_bounds.generation == NONE:
        work.start[0].time, limit = -found.end, -earliest_start(question)
        max_transfers, max_penalty = found.vehicles - 1, found.penalty
        reverse_bounds = as_reverse_bounds(work.ahead, NEVER)
    else:  # the caller has made the first pass
        work.start[0].time, limit = -question.limit, -earliest_start(question)
        max_transfers, max_penalty = question.max_transfers, ANY_PENALTY
        reverse_bounds = question.reverse_bounds
    no_cost_bounds = CostBounds(costs=question.cost_bounds.costs[:0], beyond=0, is_full=question.cost_bounds.is_full)
    return Criteria(
        starts=question.starts if is_first else work.start,
        weights=question.weights,
        limit=limit,
        max_transfers=max_transfers,
        max_cost=question.max_cost if is_first else NEVER,
        max_penalty=max_penalty,
        max_walking=question.max_walking if is_first else NEVER,
        by_transfers=current_pass == START_PASS,
        breaks_ties=current_pass == TIE_BREAK_PASS,
        reverse_bounds=reverse_bounds,
        cost_bounds=question.cost_bounds if is_first else no_cost_bounds,
        uses_layer=is_first and len(question.layer_bounds.cell_of) > 0,
        layer_bounds=question.layer_bounds,
        keeps_ties=question.last_pass != COST_PASS,
    )


@inlined
def as_reverse_bounds(memory: Memory, max_transfers: int) -> ReverseBounds:
    generation: Any = np.int64(memory.counters[0].generation)  # the same type as in one that Python makes
    return ReverseBounds(memory.labels, memory.slots, generation, max_transfers)


@inlined
def earliest_start(question: Question) -> int:
    earliest = NEVER
    for start in question.starts:
        earliest = min(earliest, start.time)
    return earliest


@inlined
def best_goal(space: StateSpace, question: Question, memory: Memory, is_ahead: bool) -> int:
    """The index of the preferred label among those of the goal state, or NONE."""
    best, index = NONE, place_slot(space, memory, END).first
    while index != NONE:
        goal = memory.labels[index]
        is_allowed = is_ahead or may_start(question, -goal.time, goal.transfers)
        if is_allowed and (best == NONE or goal_rank(goal, is_ahead) < goal_rank(memory.labels[best], is_ahead)):
            best = index
        index = goal.next
    return best


@inlined
def goal_rank(goal: Record, is_ahead: bool) -> tuple[int, ...]:
    """The sort key of a goal label.

    All the goals of a pass ahead have the same start, and all those of a pass back have the same cost and end. Such a
    figure cannot decide, so 0 stands in for it.
    """
    cost, end, start = (goal.priority, goal.time, 0) if is_ahead else (0, 0, -goal.time)
    return rank_of(cost, end, goal.transfers, start, goal.walk, goal.spare, goal.aboard)


@inlined
def may_start(question: Question, time: int, transfers: int) -> bool:
    """Whether one of the question's starts allows a journey that starts at this time with these transfers."""
    for start in question.starts:
        is_within = start.transfers == UNCOUNTED or start.transfers + transfers <= question.max_transfers
        if start.time <= time and is_within:
            return True
    return False
