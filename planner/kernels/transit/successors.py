"""A*'s successors: what a rider can do next, in each kind of state.

    ORIGIN    --walk to a stop----->  READY
    READY     --ride--------------->  ALIGHTED at each later stop, or AT_LINK
    ALIGHTED  --change------------->  READY at the same stop or a nearby one
    ALIGHTED  --walk to a place---->  GOAL or AT_VIA
    AT_VIA    --walk to a stop----->  READY
    AT_LINK   --ride the next run-->  ALIGHTED or AT_LINK

A change takes time, and may be a walk to a nearby stop. If READY and ALIGHTED were one kind of state, a rider could
skip that time, or chain one walk after another. AT_VIA occurs only with via places, and AT_LINK only where the feed has
links (see network.py). The walks to and from places are rows of the access table. The rides are in on_board.py.
"""

from planner.base.arrays import NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.access import row_penalty, time_after, vias_at
from planner.kernels.transit.changes import list_changes, walking_time
from planner.kernels.transit.cost import cost_of, penalty_of
from planner.kernels.transit.frontier import (
    add_label,
    new_label,
    place_slot,
    prefetch_stop_slot,
    stop_slot,
    stop_slot_index,
)
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, AT_VIA, GOAL, READY, Criteria, Memory, add_transfers
from planner.kernels.transit.network import END, TIMED, StateSpace
from planner.kernels.transit.on_board import board, follow_link
from planner.kernels.transit.pruning import (
    PRUNED,
    Successor,
    is_dominated_by_cheapest,
    is_exit_worth_taking,
    priority_if_worth_keeping,
    successor,
)


@inlined
def add_successors(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Expand the label with the index `parent`: put each successor that is worth keeping in the frontier."""
    kind = memory.labels[parent].kind
    if kind == READY:
        board(space, criteria, memory, parent)
    elif kind == ALIGHTED:
        go_to_places(space, criteria, memory, parent)
        change(space, criteria, memory, parent)
    elif kind == AT_LINK:
        follow_link(space, criteria, memory, parent)
    else:
        go_to_stops(space, criteria, memory, parent)


@inlined
def go_to_stops(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Go from the origin or a via place to each stop near it. After a via place, the next vehicle is a transfer."""
    label = memory.labels[parent]
    place, transfer = (label.at, 1) if label.kind == AT_VIA else (END, 0)  # END is either end: here the origin
    for entry_row in range(len(space.entries)):
        row = space.entries[entry_row]
        transfers = add_transfers(label.transfers, transfer + row.rides)
        if row.place != place or transfers > criteria.max_transfers:
            continue
        ready = successor(
            kind=READY,
            boarding_point=row.boarding_point,
            vias=vias_at(space, row),
            time=time_after(space, row, label.time),
            transfers=transfers,
            penalty=label.penalty + row_penalty(criteria.weights, row),
            walk=label.walk + row.walking,
            timed=True,  # a rider who sets out from a place chooses when, and so cannot miss the vehicle
        )
        get_ready(space, criteria, memory, parent, ready, entry_row)


@inlined
def change(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Get ready for another vehicle, at the same stop and at each stop within a walk."""
    label = memory.labels[parent]
    transfers = add_transfers(label.transfers, 1)
    if transfers > criteria.max_transfers:
        return
    for move in memory.changes[: list_promising_changes(space, criteria, memory, label, transfers)]:
        record = space.changes.items[move.change]
        walking = walking_time(space.rules.changing, record)
        ready = successor(
            kind=READY,
            boarding_point=move.boarding_point,
            vias=label.vias,
            time=label.time + move.seconds,
            transfers=transfers,
            penalty=label.penalty + penalty_of(criteria.weights, walking=walking),
            walk=label.walk + walking,
            timed=record.rule == TIMED,
        )
        get_ready(space, criteria, memory, parent, ready, NONE)


@inlined
def get_ready(space: StateSpace, criteria: Criteria, memory: Memory, parent: int, ready: Successor, row: int) -> None:
    """Add a READY label, if it is worth keeping. `row` is the rider's access row, or NONE after a change."""
    priority = priority_if_worth_keeping(space, criteria, memory, ready)
    if priority == PRUNED:
        return
    before, slot = memory.labels[parent], stop_slot(space, memory, READY, ready.boarding_point, ready.vias)
    label = new_label(memory, before, READY, ready.boarding_point, ready.time, slot.heuristic, priority)
    label.parent, label.row = parent, row
    label.transfers, label.vias, label.timed = ready.transfers, ready.vias, ready.timed
    label.walk, label.penalty = ready.walk, ready.penalty
    label.change_time = ready.time - before.time
    add_label(criteria, memory, slot)


@inlined
def go_to_places(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Go to the goal or a via place, by each exit of the stop where the rider has alighted."""
    before = memory.labels[parent]
    exit_row = stop_slot(space, memory, ALIGHTED, before.at, before.vias).first_exit
    while exit_row != NONE:
        row = space.exits[exit_row]
        if is_exit_worth_taking(space, criteria, memory, before, row):
            time, penalty = time_after(space, row, before.time), before.penalty + row_penalty(criteria.weights, row)
            kind, heuristic = (GOAL, 0) if row.place == END else (AT_VIA, memory.place_heuristics[row.place])
            label = new_label(memory, before, kind, row.place, time, heuristic, cost_of(time + heuristic, penalty))
            label.parent, label.row, label.transfers = parent, exit_row, add_transfers(before.transfers, row.rides)
            label.walk, label.penalty = before.walk + row.walking, penalty
            add_label(criteria, memory, place_slot(space, memory, row.place))
        exit_row = memory.next_exit[exit_row]


@inlined
def list_promising_changes(space: StateSpace, criteria: Criteria, memory: Memory, label: Record, transfers: int) -> int:
    """Fill `memory.changes` with the changes from the label's stop that local pruning may let through, and count them.

    Most changes lead to a stop that has a better label already. Dropping them here, in a loop with no branch, is much
    quicker than pruning them one by one. The test assumes the best case for each change: that it adds no penalty.
    """
    count = 0
    for move in memory.changes[: list_changes(space.changes, space.rules.changing, label.at, memory.changes)]:
        slot = memory.slots[stop_slot_index(space, READY, move.boarding_point, label.vias)]
        time = label.time + move.seconds - criteria.weights.comfortable
        is_reached = slot.generation == memory.counters[0].generation
        memory.changes[count] = move
        count += not (is_reached & is_dominated_by_cheapest(criteria, slot, time, transfers, label.penalty))
    for move in memory.changes[:count]:
        prefetch_stop_slot(space, memory, move.boarding_point, label.vias)
    return count


@inlined
def prefetch_successors(space: StateSpace, label: Record) -> None:
    """Start loading the arrays that expanding this label will read. This only makes the search faster."""
    network = space.network
    if label.kind == READY:
        for position in range(network.first_boarding[label.at], network.first_boarding[label.at + 1], 2):
            prefetch(network.boardings, position)
    elif label.kind == ALIGHTED:
        for cache_line in range(6):  # the first 16 changes, at eight for every three cache lines
            prefetch(space.changes.items, space.changes.lists[label.at].first_change + cache_line * 8 // 3)
