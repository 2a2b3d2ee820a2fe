"""The compiled side's entry point: it takes a whole question, and gives the legs of the journey of the lowest rank.

One run of A* under the whole order of cost.py would keep many labels at each stop. Three plain passes are quicker,
since each keeps to the states that the pass before it found useful:

1. ahead, for the least cost and the earliest end;
2. back from that end, for the fewest transfers and the latest start;
3. ahead from that start, for the least walking, the safest change and the least time on board.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Flag, Int32, Record, layout_of
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit.astar import astar
from planner.kernels.transit.cost import FASTEST, Weights, rank_of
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
from planner.kernels.transit.legs import write_legs
from planner.kernels.transit.network import END, StateSpace
from planner.kernels.transit.reached import place_slot

COST_PASS, START_PASS, COMFORT_PASS = 1, 2, 3
ANY_PENALTY = NEVER - 1  # as a limit. A state that the guide rules out has the penalty NEVER


class Question(NamedTuple):
    starts: np.ndarray  # labels. One that allows fewer transfers than the most starts as if it had made the rest
    limit: int  # the latest end
    max_transfers: int
    weights: Weights = FASTEST
    max_cost: int = NEVER
    max_walking: int = NEVER  # seconds. It only prunes, so a journey within it may be missed unless it costs least
    cost_bounds: CostBounds = NO_COST_BOUNDS
    reverse_bounds: ReverseBounds = (
        NO_REVERSE_BOUNDS  # if given, a first pass that went everywhere. The journey then ends at `limit`
    )
    last_pass: int = COST_PASS


class Progress(NamedTuple):
    current_pass: Int32
    expanded: Int32  # by the passes that have finished
    least_time: Int32  # the heuristic's bound on any journey's duration
    is_found: Flag


PROGRESS = layout_of(Progress)


class Workspace(NamedTuple):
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
    """A pass pauses after `budget` expansions, and can be resumed."""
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
        progress.least_time = memory.place_bounds[END]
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
    """A later pass runs from the end of the journey that the pass before it found, and allows nothing worse."""
    current_pass, found = work.progress[0].current_pass, work.totals[0]
    is_first = current_pass == COST_PASS
    if is_first:
        limit, max_transfers, max_penalty, reverse_bounds = (
            question.limit,
            question.max_transfers,
            ANY_PENALTY,
            question.reverse_bounds,
        )
    elif current_pass == COMFORT_PASS:
        work.start[0].time, limit = -found.end, -found.start
        max_transfers, max_penalty = found.vehicles - 1, found.penalty
        reverse_bounds = as_reverse_bounds(work.back, max_transfers)
    elif question.reverse_bounds.generation == NONE:
        work.start[0].time, limit = -found.end, -earliest_start(question)
        max_transfers, max_penalty, reverse_bounds = (
            found.vehicles - 1,
            found.penalty,
            as_reverse_bounds(work.ahead, NEVER),
        )
    else:  # the caller has made the first pass
        work.start[0].time, limit = -question.limit, -earliest_start(question)
        max_transfers, max_penalty, reverse_bounds = question.max_transfers, ANY_PENALTY, question.reverse_bounds
    return Criteria(
        starts=question.starts if is_first else work.start,
        weights=question.weights,
        limit=limit,
        max_transfers=max_transfers,
        max_cost=question.max_cost if is_first else NEVER,
        max_penalty=max_penalty,
        max_walking=question.max_walking if is_first else NEVER,
        by_transfers=current_pass == START_PASS,
        by_comfort=current_pass == COMFORT_PASS,
        reverse_bounds=reverse_bounds,
        cost_bounds=question.cost_bounds
        if is_first
        else CostBounds(question.cost_bounds.costs[:0], 0, question.cost_bounds.is_full),
    )


@inlined
def as_reverse_bounds(memory: Memory, max_transfers: int) -> ReverseBounds:
    generation: Any = np.int64(memory.counters[0].generation)  # as in a guide that Python passes, so the types agree
    return ReverseBounds(memory.labels, memory.slots, generation, max_transfers)


@inlined
def earliest_start(question: Question) -> int:
    earliest = NEVER
    for start in question.starts:
        earliest = min(earliest, start.time)
    return earliest


@inlined
def best_goal(space: StateSpace, question: Question, memory: Memory, is_ahead: bool) -> int:
    """The goal's label of the lowest rank, or NONE."""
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
    """The goals of the pass back all have the same cost and end, and those of a pass ahead the same start."""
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
