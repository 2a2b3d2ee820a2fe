"""A second heuristic, for a request that takes many searches: the least that each state must still pay.

It is Dijkstra's algorithm back from the goal, on lines and changes with no departure times. It has two forms:

- The *quick* one counts only penalties, and stops early, since only its first steps pay for themselves. Whatever it
  has not met must pay at least as much as the state at which it stopped.
- The *full* one also counts each hop's least time, and goes everywhere. It misses only the waits, so it is far
  tighter, but it takes as long as a search of the whole network.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.access import is_next_via, row_penalty, vias_at
from planner.kernels.transit.changes import list_changes, walking_time
from planner.kernels.transit.cost import Weights, cost_of, least_for_catching, penalty_of
from planner.kernels.transit.labels import ALIGHTED, READY, Memory
from planner.kernels.transit.network import END, TIMED, StateSpace
from planner.kernels.transit.reached import (
    boarding_point_slot_index,
    has_runs_left,
    layer_start,
    link_slot_index,
    note_services,
)
from planner.kernels.transit.rides import arrival, boardings_at, departure, is_running, may_ride


class LookBack(NamedTuple):
    """For a search from the goal, which keeps between the times `start` and `limit`."""

    weights: Weights
    start: int
    limit: int
    budget: int  # states after which it stops
    hops: np.ndarray  # per call: the least seconds from the call before. Empty for the quick form
    costs: np.ndarray  # per slot: what is found. All NEVER at first


@kernel
def fill_hops(space: StateSpace, start: int, limit: int, hops: np.ndarray) -> None:
    """Lower each call's entry to the least of the runs that are under way between two times."""
    network, days = space.network, space.rules.days
    for pattern in network.patterns:
        last_call = pattern.first_call + pattern.calls - 1
        for today in days.records[pattern.timezone]:
            if not is_running(days.service_weekdays, today, pattern.service):
                continue
            for run in range(pattern.first_run, pattern.first_run + pattern.runs):
                if today.start + departure(network, pattern, pattern.first_call, run) > limit:
                    break
                if today.start + arrival(network, pattern, last_call, run) >= start:
                    for call in range(pattern.first_call + 1, last_call + 1):
                        hop = arrival(network, pattern, call, run) - departure(network, pattern, call - 1, run)
                        hops[call] = min(hops[call], hop)


@kernel
def look_back(space: StateSpace, look: LookBack, memory: Memory) -> int:
    """Fill in the costs. Returns the least that a state could have which it did not finish."""
    counters = memory.counters[0]
    counters.generation += 1
    counters.labels = counters.frontier = 0
    counters.full = False
    note_services(space, memory, look.start, look.limit)
    offer(look, memory, layer_start(space, len(space.through) + 1) + END, 0, 0)
    paid = 0
    while counters.frontier > 0 and counters.labels < look.budget and not counters.full:
        counters.frontier -= 1
        entry = heap_pop(memory.frontier, counters.frontier)
        paid = entry >> 32
        expand(space, look, memory, entry & INDEX, paid)
    return paid


@inlined
def expand(space: StateSpace, look: LookBack, memory: Memory, index: int, paid: int) -> None:
    """The state of the slot with this index, for which so much has been `paid`."""
    network, first_link = space.network, link_slot_index(space, 0, 0)
    vias, in_layer = divmod(index, layer_start(space, 1))
    boarding_point, kind = divmod(in_layer, 2)
    if vias > len(space.through):
        leave_place(space, look, memory, index - layer_start(space, len(space.through) + 1), paid)
    elif in_layer >= first_link:
        ride_on(
            space,
            look,
            memory,
            network.link_groups[network.links[in_layer - first_link].link_group].to_call,
            vias,
            paid,
        )
    elif kind == ALIGHTED and paid == look.costs[index]:
        get_off(space, look, memory, boarding_point, vias, paid)
    elif kind == READY and paid == look.costs[index] + penalty_of(look.weights, vehicles=1):
        for boarding in network.boardings[boardings_at(network, boarding_point)]:
            if has_runs_left(memory, boarding, look.start) and may_ride(space.rules.vehicles, boarding):
                ride_on(space, look, memory, boarding.call, vias, paid)


@inlined
def leave_place(space: StateSpace, look: LookBack, memory: Memory, place: int, paid: int) -> None:
    for row in space.entries:
        if row.place == place:
            cost = paid + counted(look, row.seconds, row_penalty(look.weights, row))
            offer_ready(space, look, memory, row.boarding_point, vias_at(space, row), cost)


@inlined
def get_off(space: StateSpace, look: LookBack, memory: Memory, boarding_point: int, vias: int, paid: int) -> None:
    for way in memory.changes[: list_changes(space.changes, space.rules.changing, boarding_point, memory.changes)]:
        change = space.changes.items[way.change]
        penalty = penalty_of(look.weights, walking=walking_time(space.rules.changing, change))
        if change.rule != TIMED:
            penalty += least_for_catching(look.weights)
        offer_ready(space, look, memory, way.boarding_point, vias, paid + counted(look, way.seconds, penalty))
    if vias < len(space.through):
        for row in space.exits:
            if row.boarding_point == boarding_point and row.place != END and vias_at(space, row) == vias:
                cost = paid + counted(look, row.seconds, row_penalty(look.weights, row))
                offer(look, memory, layer_start(space, len(space.through) + 1) + row.place, cost, cost)


@inlined
def ride_on(space: StateSpace, look: LookBack, memory: Memory, board: int, vias: int, paid: int) -> None:
    """As in the search, the rest of a ride that calls at a via place is made once more with that place passed."""
    network, generation = space.network, memory.counters[0].generation
    pattern = network.patterns[network.calls[board].pattern]
    from_call = board
    while from_call != NONE:
        via_call, paid_at_via = NONE, paid
        for call in range(from_call, pattern.first_call + pattern.calls):
            here = network.calls[call]
            if call > from_call and len(look.hops) > 0:
                if look.hops[call] == NEVER:
                    break
                paid += cost_of(look.hops[call], 0)
            if call > board:
                passage = memory.passages[vias * len(network.calls) + call]
                if passage.generation == generation and passage.penalty <= paid:
                    break
                passage.generation, passage.penalty = generation, paid
                offer(look, memory, boarding_point_slot_index(space, ALIGHTED, here.boarding_point, vias), paid, paid)
                for link_group in network.link_groups[here.first_link_group : here.end_link_group]:
                    onward = paid if link_group.seated else paid + penalty_of(look.weights, vehicles=1)
                    offer(look, memory, link_slot_index(space, link_group.first_link, vias), onward, onward)
            if via_call == NONE and is_next_via(space, vias, here.boarding_point):
                via_call, paid_at_via = call, paid
        from_call, vias, paid = via_call, vias + 1, paid_at_via


@inlined
def counted(look: LookBack, seconds: int, penalty: int) -> int:
    return cost_of(seconds, penalty) if len(look.hops) > 0 else penalty


@inlined
def offer_ready(space: StateSpace, look: LookBack, memory: Memory, boarding_point: int, vias: int, cost: int) -> None:
    """The priority includes boarding the next vehicle, since every way on from this state must board one."""
    priority = cost + penalty_of(look.weights, vehicles=1)
    offer(look, memory, boarding_point_slot_index(space, READY, boarding_point, vias), cost, priority)


@inlined
def offer(look: LookBack, memory: Memory, index: int, cost: int, priority: int) -> None:
    counters = memory.counters[0]
    if cost >= look.costs[index]:
        return
    if look.costs[index] == NEVER:
        counters.labels += 1  # this search has no labels, and counts the states that it meets
    look.costs[index] = cost
    if counters.frontier + 1 < len(memory.frontier):
        heap_push(memory.frontier, counters.frontier, priority << 32 | index)
        counters.frontier += 1
    else:
        counters.full = True
