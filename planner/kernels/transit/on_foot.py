"""The successors of a rider who is off any vehicle: a change, and the ways between the stops and a place."""

from typing import NamedTuple

from planner.base.arrays import NONE, Record
from planner.kernels.jit import inlined
from planner.kernels.transit.access import row_penalty, time_after, vias_at
from planner.kernels.transit.changes import list_changes, walking_time
from planner.kernels.transit.cost import cost_of, least_for_catching, penalty_of
from planner.kernels.transit.labels import ALIGHTED, AT_VIA, GOAL, READY, Criteria, Memory
from planner.kernels.transit.network import END, TIMED, StateSpace
from planner.kernels.transit.reached import (
    boarding_point_slot,
    boarding_point_slot_index,
    draft,
    guided_penalty,
    is_covered,
    keep,
    latest_arrival,
    least_to_come,
    lower_max_costs,
    max_cost,
    place_slot,
    plus,
    prefetch_boarding_point_slot,
)


class Approach(NamedTuple):
    """How a rider gets ready to board at a boarding point."""

    boarding_point: int
    vias: int
    time: int  # when the rider is ready
    transfers: int  # so far, with the next vehicle
    walking: int  # seconds that this approach adds
    penalty: int  # that this approach adds
    timed: bool
    row: int  # of the access table, or NONE for a change


@inlined
def go_to_stops(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    """From the origin or a via place. After a via place, the next vehicle is a transfer."""
    label = memory.labels[index]
    place, transfer = (label.at, 1) if label.kind == AT_VIA else (END, 0)
    for number in range(len(space.entries)):
        row = space.entries[number]
        transfers = plus(label.transfers, transfer + row.rides)
        if row.place != place or transfers > criteria.max_transfers:
            continue
        time, penalty = time_after(space, row, label.time), row_penalty(criteria.weights, row)
        approach = Approach(
            row.boarding_point, vias_at(space, row), time, transfers, row.walking, penalty, True, number
        )
        get_ready(space, criteria, memory, index, approach)


@inlined
def go_to_places(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    """To the goal or a via place, by each row that starts where the rider has alighted."""
    before = memory.labels[index]
    number = boarding_point_slot(space, memory, ALIGHTED, before.at, before.vias).first_exit
    while number != NONE:
        row = space.exits[number]
        if may_exit(space, criteria, memory, before, row):
            time, penalty = time_after(space, row, before.time), before.penalty + row_penalty(criteria.weights, row)
            kind, bound = (GOAL, 0) if row.place == END else (AT_VIA, memory.place_bounds[row.place])
            label = draft(memory, before, kind, row.place, time, bound, cost_of(time + bound, penalty))
            label.parent, label.row, label.transfers = index, number, plus(before.transfers, row.rides)
            label.walk, label.penalty = before.walk + row.walking, penalty
            keep(criteria, memory, place_slot(space, memory, row.place))
        number = memory.next_exit[number]


@inlined
def note_journeys(space: StateSpace, criteria: Criteria, memory: Memory, alighted: Record, slot: Record) -> None:
    """A rider who alights where a row leads to the goal has a journey, which prunes others before it is popped."""
    number = slot.first_exit
    while number != NONE:
        row = space.exits[number]
        if row.place == END and may_exit(space, criteria, memory, alighted, row):
            penalty = alighted.penalty + row_penalty(criteria.weights, row)
            cost = cost_of(time_after(space, row, alighted.time), penalty)
            lower_max_costs(criteria, memory, cost, plus(alighted.transfers, row.rides))
        number = memory.next_exit[number]


@inlined
def may_exit(space: StateSpace, criteria: Criteria, memory: Memory, alighted: Record, row: Record) -> bool:
    """Whether a journey by this row can keep to the criteria."""
    transfers, penalty = plus(alighted.transfers, row.rides), alighted.penalty + row_penalty(criteria.weights, row)
    bound = 0 if row.place == END else memory.place_bounds[row.place]
    return (
        time_after(space, row, alighted.time) + bound <= latest_arrival(criteria, memory, transfers, penalty)
        and transfers <= criteria.max_transfers
        and penalty <= criteria.max_penalty
        and alighted.walk + row.walking <= criteria.max_walking
    )


@inlined
def change(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    label = memory.labels[index]
    transfers, vias = plus(label.transfers, 1), label.vias
    if transfers > criteria.max_transfers:
        return
    count = 0
    for way in memory.changes[: list_changes(space.changes, space.rules.changing, label.at, memory.changes)]:
        # Most changes lead where a better label is already. They are sifted out without a branch, which pays here.
        slot = memory.slots[boarding_point_slot_index(space, READY, way.boarding_point, vias)]
        time = label.time + way.seconds - criteria.weights.comfortable
        is_known = slot.generation == memory.counters[0].generation
        memory.changes[count] = way
        count += not (is_known & is_covered(criteria, slot, time, transfers, label.penalty))
    for way in memory.changes[:count]:
        prefetch_boarding_point_slot(space, memory, way.boarding_point, vias)
    for way in memory.changes[:count]:
        record = space.changes.items[way.change]
        walking = walking_time(space.rules.changing, record)
        time, penalty = label.time + way.seconds, penalty_of(criteria.weights, walking=walking)
        approach = Approach(way.boarding_point, vias, time, transfers, walking, penalty, record.rule == TIMED, NONE)
        get_ready(space, criteria, memory, index, approach)


@inlined
def get_ready(space: StateSpace, criteria: Criteria, memory: Memory, parent: int, approach: Approach) -> None:
    before, weights = memory.labels[parent], criteria.weights
    penalty, walk = before.penalty + approach.penalty, before.walk + approach.walking
    guided = guided_penalty(
        space, criteria.reverse_bounds, READY, approach.boarding_point, approach.time, approach.transfers, approach.vias
    )
    if penalty + guided > criteria.max_penalty or walk + memory.counters[0].last_walk > criteria.max_walking:
        return
    slot = boarding_point_slot(space, memory, READY, approach.boarding_point, approach.vias)
    if approach.time + slot.bound > criteria.limit:
        return
    to_come = least_to_come(space, criteria, READY, approach.boarding_point, approach.vias, slot)
    if not approach.timed:
        to_come += least_for_catching(weights)
    priority = cost_of(approach.time + slot.bound, penalty + max(guided, to_come))
    if priority > max_cost(memory, approach.transfers):
        return
    if is_covered(
        criteria,
        slot,
        approach.time - weights.comfortable if approach.timed else approach.time,
        approach.transfers,
        penalty,
    ):
        return
    label = draft(memory, before, READY, approach.boarding_point, approach.time, slot.bound, priority)
    label.parent, label.transfers, label.vias, label.row = parent, approach.transfers, approach.vias, approach.row
    label.walk, label.timed, label.penalty, label.change_time = (
        walk,
        approach.timed,
        penalty,
        approach.time - before.time,
    )
    keep(criteria, memory, slot)
