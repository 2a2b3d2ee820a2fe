"""Splits many travel times from one source into walking, waiting and riding.

The parts are those of the journey that `route` gives, so they come from the same passes of A* (see
kernels/transit/journey.py). But a sweep stands in for the first pass. It has logged the earliest time at which the
rider can be at each stop with each number of transfers, and so it knows each journey's arrival and transfers already.
With those as reverse bounds, the two later passes expand little more than the stops of the journey itself.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numba
import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit.changes import Moves
from planner.kernels.transit.frontier import stop_slot_index
from planner.kernels.transit.journey import Question, Workspace, find_journey
from planner.kernels.transit.labels import ALIGHTED, FINISHED, ReverseBounds
from planner.kernels.transit.legs import CHANGE, FROM_STOP, RIDE, TIMED_CHANGE, TO_STOP
from planner.kernels.transit.network import StateSpace

_MOST_EXPANSIONS = 50_000  # a longer search is left to Python, which checks the time limit

# A MOVE between a place and a boarding point, with the seconds of it that are on foot.
ACCESS_MOVE = layout(boarding_point="i4", seconds="i4", walking="i4")
# One journey of a matrix. The caller fills in the first two fields.
CELL = layout(target="i4", arrival="i4", walking="i4", riding="i4", transfers="i4", is_found="?")


class Searches(NamedTuple):
    """What the searches from one source share."""

    ahead: StateSpace  # its exits are a read-only view of `exits`
    back: StateSpace
    question: Question  # its reverse bounds are the rider's visits
    top_level: int  # in the visits, this number of transfers stands for any higher number too
    last_moves: Moves  # per target: ACCESS_MOVE records
    exits: np.ndarray  # ACCESS_ROW: scratch space for the rows to one target


@numba.extending.intrinsic(prefer_literal=True)
def _replaced(typing: Any, whole: Any, field: Any, value: Any) -> Any:
    index = whole.fields.index(field.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.insert_value(arguments[0], context.cast(builder, arguments[2], value, whole[index]), index)

    return whole(whole, field, value), generate


# replaced(whole, field, value) is a named tuple's `_replace`, which numba lacks. The tuple keeps its exact type, so
# `find_journey` is not compiled a second time.
replaced = cast(Callable[[Any, str, Any], Any], _replaced)


@kernel
def fill_reverse_bounds(space: StateSpace, visits: np.ndarray, reached: ReverseBounds) -> None:
    """Write one rider's VISIT records as a reached table, with a label for each."""
    for index in range(len(visits)):
        visit, label = visits[index], reached.labels[index]
        slot = reached.slots[stop_slot_index(space, visit.kind, visit.boarding_point, 0)]
        label.time, label.transfers, label.penalty = visit.time, visit.transfers, 0
        label.next = slot.first if slot.generation == reached.generation else NONE
        slot.first, slot.generation = index, reached.generation


@kernel
def break_down(searches: Searches, work: Workspace, cells: np.ndarray) -> None:
    """Fill in each cell for which a journey with a ride arrives in time, unless its search is too large."""
    reached = searches.question.reverse_bounds
    # A constant has a type of its own in numba, for which `find_journey` would be compiled again.
    resume: Any = np.bool_(False)
    budget: Any = np.int64(_MOST_EXPANSIONS)
    for cell in cells:
        count, transfers = list_exits(searches, cell)
        if count == 0:
            continue
        if transfers == searches.top_level:
            transfers = searches.question.max_transfers
        exits = searches.ahead.exits[:count]
        ahead, back = replaced(searches.ahead, "exits", exits), replaced(searches.back, "entries", exits)
        question = replaced(searches.question, "limit", cell.arrival)
        question = replaced(question, "max_transfers", transfers)
        question = replaced(question, "reverse_bounds", replaced(reached, "max_transfers", transfers))
        status = find_journey(ahead, back, question, work, resume, budget)
        if status == FINISHED and work.progress[0].is_found:
            add_up(ahead, work, cell)


@inlined
def list_exits(searches: Searches, cell: Record) -> tuple[int, int]:
    """Write the exits by which the rider gets to the cell's target in time. Return their count and fewest transfers."""
    moves, reached = searches.last_moves, searches.question.reverse_bounds
    count, fewest = 0, NEVER
    for move in moves.items[moves.first[cell.target] : moves.first[cell.target + 1]]:
        slot = reached.slots[stop_slot_index(searches.ahead, ALIGHTED, move.boarding_point, 0)]
        index = slot.first if slot.generation == reached.generation else NONE
        while index != NONE and reached.labels[index].time + move.seconds > cell.arrival:
            index = reached.labels[index].next  # each visit in the list is earlier, and has more transfers
        if index != NONE:
            row = searches.exits[count]
            row.boarding_point, row.seconds, row.walking = move.boarding_point, move.seconds, move.walking
            count, fewest = count + 1, min(fewest, reached.labels[index].transfers)
    return count, fewest


@inlined
def add_up(space: StateSpace, work: Workspace, cell: Record) -> None:
    """Sum the legs of the journey that was found. A street ride counts as riding."""
    totals, legs = work.totals[0], work.legs
    cell.is_found, cell.transfers, cell.walking, cell.riding = True, totals.vehicles - 1, 0, 0
    for index in range(totals.legs):
        leg = legs[index]
        if leg.kind == RIDE:
            cell.riding += leg.arrival - leg.departure
        elif leg.kind in (TO_STOP, FROM_STOP):
            cell.walking += leg.walking
            cell.riding += leg.arrival - leg.departure - leg.walking
        elif leg.kind in (CHANGE, TIMED_CHANGE):
            # transfers.txt may allow less time than the walk takes. The legs are listed from the goal to the start.
            before, after = (index + 1, index - 1) if space.is_forward else (index - 1, index + 1)
            cell.walking += min(leg.walking, legs[after].departure - legs[before].arrival)
