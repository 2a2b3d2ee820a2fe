"""A second heuristic, for a request that takes many searches: a lower bound on the cost from each state to the goal.

The heuristic of heuristic.py bounds only the time, so it is weak when vehicles and walking have penalties too. These
bounds come from Dijkstra's algorithm, run from the goal over the patterns and changes with their departure times left
out. There are two kinds:

- *Quick* bounds count only the penalties. The search stops after a few thousand states, since only the states near the
  goal repay the work. Any state that it has not finished costs at least as much as the state at which it stopped.
- *Full* bounds also count the least time of each hop, and cover the whole network. They leave out only the waiting, so
  they are far tighter, but they take as long as a search of the whole network.

This search runs the opposite way to the A* that uses its bounds, so `space` here is the mirror image of that one's.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.kernels.jit import inlined, kernel
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.access import is_next_via, row_penalty, vias_at
from planner.kernels.transit.changes import list_changes, walking_time
from planner.kernels.transit.cost import Weights, cost_of, least_cost_of_catching, penalty_of
from planner.kernels.transit.frontier import link_slot_index, part_start, place_slot_index, stop_slot_index
from planner.kernels.transit.labels import ALIGHTED, READY, Memory
from planner.kernels.transit.network import END, TIMED, StateSpace
from planner.kernels.transit.pruning import has_runs_left, note_service_days
from planner.kernels.transit.runs import arrival, boardings_at, departure, is_running, may_ride

NO_HOPS = np.empty(0, np.int32)


class BoundsSearch(NamedTuple):
    """One run of Dijkstra's algorithm. Its bounds hold for journeys between the times `start` and `limit`."""

    weights: Weights
    start: int
    limit: int
    budget: int  # the search stops once it has met this many states
    hops: np.ndarray  # for each call, the least seconds from the call before it; NO_HOPS for quick bounds
    costs: np.ndarray  # the result, for each slot of the reached table. All start as NEVER


@kernel
def fill_hops(space: StateSpace, patterns: np.ndarray, start: int, limit: int, hops: np.ndarray) -> None:
    """For these patterns, lower each call's entry to the least time from the call before it, between two times."""
    network, days = space.network, space.rules.days
    for index in patterns:
        pattern = network.patterns[index]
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
def fill_cost_bounds(space: StateSpace, search: BoundsSearch, memory: Memory) -> int:
    """Fill in `search.costs`, and return the cost at which the search stopped, which bounds every unfinished state."""
    counters = memory.counters[0]
    counters.generation += 1
    counters.labels = counters.frontier = 0
    counters.full = False
    note_service_days(space, memory, search.start, search.limit)
    relax(search, memory, place_slot_index(space, END), 0, 0)
    cost = 0
    while counters.frontier > 0 and counters.labels < search.budget and not counters.full:
        counters.frontier -= 1
        entry = heap_pop(memory.frontier, counters.frontier)
        cost = entry >> 32
        expand(space, search, memory, entry & INDEX, cost)
    return cost


@inlined
def expand(space: StateSpace, search: BoundsSearch, memory: Memory, index: int, cost: int) -> None:
    """Expand the state with this slot index, which left the heap with the priority `cost`.

    An entry of the heap is stale, and is skipped, if the state has been reached more cheaply since.
    """
    network, first_link = space.network, link_slot_index(space, 0, 0)
    vias, in_part = divmod(index, part_start(space, 1))
    boarding_point, kind = divmod(in_part, 2)
    if vias > len(space.through):
        expand_place(space, search, memory, index - place_slot_index(space, END), cost)
    elif in_part >= first_link:
        link = network.links[in_part - first_link]
        scan_pattern(space, search, memory, network.link_groups[link.link_group].to_call, vias, cost)
    elif kind == ALIGHTED and cost == search.costs[index]:
        expand_alighted(space, search, memory, boarding_point, vias, cost)
    elif kind == READY and cost == search.costs[index] + penalty_of(search.weights, vehicles=1):
        for boarding in network.boardings[boardings_at(network, boarding_point)]:
            if has_runs_left(memory, boarding, search.start) and may_ride(space.rules.vehicles, boarding):
                scan_pattern(space, search, memory, boarding.call, vias, cost)


@inlined
def expand_place(space: StateSpace, search: BoundsSearch, memory: Memory, place: int, cost: int) -> None:
    for row in space.entries:
        if row.place == place:
            new_cost = cost + step_cost(search, row.seconds, row_penalty(search.weights, row))
            relax_ready(space, search, memory, row.boarding_point, vias_at(space, row), new_cost)


@inlined
def expand_alighted(
    space: StateSpace, search: BoundsSearch, memory: Memory, boarding_point: int, vias: int, cost: int
) -> None:
    for move in memory.changes[: list_changes(space.changes, space.rules.changing, boarding_point, memory.changes)]:
        change = space.changes.items[move.change]
        penalty = penalty_of(search.weights, walking=walking_time(space.rules.changing, change))
        if change.rule != TIMED:
            penalty += least_cost_of_catching(search.weights)
        relax_ready(space, search, memory, move.boarding_point, vias, cost + step_cost(search, move.seconds, penalty))
    if vias < len(space.through):
        for row in space.exits:
            if row.boarding_point == boarding_point and row.place != END and vias_at(space, row) == vias:
                new_cost = cost + step_cost(search, row.seconds, row_penalty(search.weights, row))
                relax(search, memory, place_slot_index(space, row.place), new_cost, new_cost)


@inlined
def scan_pattern(space: StateSpace, search: BoundsSearch, memory: Memory, board: int, vias: int, cost: int) -> None:
    """Relax the states along a pattern, from the call `board` on.

    As in on_board.py, a pattern that calls at the next via place is scanned again from there with that place passed.
    """
    network, generation = space.network, memory.counters[0].generation
    pattern = network.patterns[network.calls[board].pattern]
    from_call = board
    while from_call != NONE:
        via_call, cost_at_via = NONE, cost
        for call in range(from_call, pattern.first_call + pattern.calls):
            here = network.calls[call]
            if call > from_call and len(search.hops) > 0:
                if search.hops[call] == NEVER:
                    break  # no run makes this hop within the search's time
                cost += cost_of(search.hops[call], 0)
            if call > board:
                visit = memory.call_visits[vias * len(network.calls) + call]
                if visit.generation == generation and visit.penalty <= cost:
                    break  # the rest of the pattern has been scanned at a cost no higher
                visit.generation, visit.penalty = generation, cost
                relax(search, memory, stop_slot_index(space, ALIGHTED, here.boarding_point, vias), cost, cost)
                for link_group in network.link_groups[here.first_link_group : here.end_link_group]:
                    onward = cost if link_group.seated else cost + penalty_of(search.weights, vehicles=1)
                    relax(search, memory, link_slot_index(space, link_group.first_link, vias), onward, onward)
            if via_call == NONE and is_next_via(space, vias, here.boarding_point):
                via_call, cost_at_via = call, cost
        from_call, vias, cost = via_call, vias + 1, cost_at_via


@inlined
def step_cost(search: BoundsSearch, seconds: int, penalty: int) -> int:
    return cost_of(seconds, penalty) if len(search.hops) > 0 else penalty


@inlined
def relax_ready(
    space: StateSpace, search: BoundsSearch, memory: Memory, boarding_point: int, vias: int, new_cost: int
) -> None:
    """A READY state's priority includes boarding the next vehicle, since every journey from that state boards one."""
    priority = new_cost + penalty_of(search.weights, vehicles=1)
    relax(search, memory, stop_slot_index(space, READY, boarding_point, vias), new_cost, priority)


@inlined
def relax(search: BoundsSearch, memory: Memory, index: int, new_cost: int, priority: int) -> None:
    counters = memory.counters[0]
    if new_cost >= search.costs[index]:
        return
    if search.costs[index] == NEVER:
        counters.labels += 1  # this search makes no labels, so the counter holds the number of states met
    search.costs[index] = new_cost
    if counters.frontier + 1 < len(memory.frontier):
        heap_push(memory.frontier, counters.frontier, priority << 32 | index)
        counters.frontier += 1
    else:
        counters.full = True
