"""The rules by which A* discards a successor. They make the search faster, and never lose an optimal journey.

- Target pruning: the successor's f exceeds the upper bound. No journey through the successor costs less than f, so
  each is worse than a journey that is already known, or costs more than the question allows.
- Local pruning: a label in the same slot of the reached table dominates the successor.
- Pattern pruning: a rider who is no worse off has already ridden past this stop, on this vehicle or one ahead of it.
- The long-distance layer: it gives a higher f for target pruning, from the timetable of the lines between towns.
- Reverse bounds: an earlier search, run backward from the goal, showed that the rider is here too late.

A successor is also discarded if it breaks a limit of the question, such as the latest arrival. The limit on walking is
the only one that can hide a journey which keeps to it, as `Question` in journey.py explains.

Pattern pruning applies during a ride. `priority_if_worth_keeping` applies the other rules to every new label at a stop.
For speed, on_board.py and successors.py also try target pruning and local pruning before they make a successor at all.
"""

from typing import NamedTuple

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined
from planner.kernels.transit.access import row_penalty, time_after
from planner.kernels.transit.cost import cost_of, latest_end, least_cost_of_catching, penalty_of
from planner.kernels.transit.frontier import opposite, stop_slot, stop_slot_index
from planner.kernels.transit.labels import (
    ALIGHTED,
    READY,
    TRANSFER_LEVELS,
    Criteria,
    Memory,
    ReverseBounds,
    add_transfers,
)
from planner.kernels.transit.layer import (
    LayerBounds,
    cell_at,
    cost_by_crossing,
    in_search_time,
    local_cost,
    may_catch,
    next_crossing,
)
from planner.kernels.transit.network import END, StateSpace
from planner.kernels.transit.runs import is_day_in_window, is_running

PRUNED = NEVER + 1  # stands in for the priority of a successor that is not worth keeping


class Successor(NamedTuple):
    """A rider who is about to get a label at a stop. The amounts are totals since the start of the journey."""

    kind: int  # READY or ALIGHTED
    boarding_point: int
    vias: int
    time: int
    transfers: int  # for READY, this includes the transfer to the next vehicle
    penalty: int
    walk: int
    timed: bool  # the next vehicle cannot be missed


@inlined
def successor(
    kind: int, boarding_point: int, vias: int, time: int, transfers: int, penalty: int, walk: int, timed: bool
) -> Successor:
    """Make a `Successor` whose integers all have 64 bits, so that the rules below are compiled for only one type."""
    return Successor(kind, boarding_point, vias, time, transfers, penalty, walk, timed)


@inlined
def priority_if_worth_keeping(space: StateSpace, criteria: Criteria, memory: Memory, new: Successor) -> int:
    """The successor's f, which is a lower bound on the cost of any journey through it; or PRUNED."""
    penalty_left = penalty_by_reverse_bounds(space, criteria.reverse_bounds, new)
    if new.penalty + penalty_left > criteria.max_penalty:
        return PRUNED  # reverse bounds
    if new.kind == READY and new.walk + memory.counters[0].least_exit_walk > criteria.max_walking:
        return PRUNED  # the rider would walk more than the question allows

    slot = stop_slot(space, memory, new.kind, new.boarding_point, new.vias)
    earliest_arrival = new.time + slot.heuristic  # g + h
    if earliest_arrival > criteria.limit:
        return PRUNED  # the rider would arrive later than the question allows

    penalty_left = max(penalty_left, least_penalty_left(space, criteria, new, slot))
    priority = cost_of(earliest_arrival, new.penalty + penalty_left)
    if criteria.uses_layer:
        priority = max(priority, new.penalty + cost_by_layer(space, criteria, new, earliest_arrival))
    if priority > upper_bound(memory, new.transfers):
        return PRUNED  # target pruning

    # A successor that cannot miss its vehicle pays no penalty for a tight change. To dominate it, a label must be
    # `comfortable` seconds earlier, and so pay none either. In a search with no penalties, `comfortable` is 0.
    time = new.time - criteria.weights.comfortable if new.timed else new.time
    if is_dominated_by_cheapest(criteria, slot, time, new.transfers, new.penalty):
        return PRUNED  # local pruning
    return priority


@inlined
def least_penalty_left(space: StateSpace, criteria: Criteria, new: Successor, slot: Record) -> int:
    """A lower bound on what the rest of the journey adds to the cost, beyond the time that the heuristic counts."""
    # Another vehicle is needed unless the rider can walk to the goal now. Only the slots of ALIGHTED states have exits.
    least = criteria.weights.boarding if slot.first_exit == NONE else 0
    bounds = criteria.cost_bounds
    if len(bounds.costs) > 0:
        index = reverse_slot_index(space, new)
        cost_left = min(bounds.costs[index], bounds.beyond)
        if bounds.is_full:
            cost_left -= cost_of(slot.heuristic, 0)  # full bounds include the time, which must not be counted twice
        least = max(least, cost_left)
    if new.kind == READY and not new.timed:
        least += least_cost_of_catching(criteria.weights)
    return least


@inlined
def cost_by_layer(space: StateSpace, criteria: Criteria, new: Successor, estimate: int) -> int:
    """The long-distance layer's bound on the cost of a journey through the successor, less its penalty so far."""
    bounds = criteria.layer_bounds
    cell = cell_at(bounds, new.boarding_point, new.vias)
    vehicles = vehicles_to_crossing(bounds, new.kind, new.boarding_point)
    cost = cost_by_crossing(bounds, cell, estimate) + penalty_of(criteria.weights, vehicles=vehicles)
    if cell.has_exit:
        catching = least_cost_of_catching(criteria.weights) if new.kind == READY and not new.timed else 0
        cost = min(cost, cost_of(new.time, local_cost(bounds, reverse_slot_index(space, new)) + catching))
    return cost


@inlined
def vehicles_to_crossing(bounds: LayerBounds, kind: int, boarding_point: int) -> int:
    """How many vehicles a rider must still board at least, to leave the cell."""
    return 2 if kind == READY and not bounds.has_way_out[boarding_point] else 1


@inlined
def is_ride_too_costly(criteria: Criteria, memory: Memory, boarding_point: int, estimate: int, rider: Record) -> bool:
    """Target pruning by the long-distance layer, for a rider who is on board at this stop."""
    if not criteria.uses_layer:
        return False
    cell = cell_at(criteria.layer_bounds, boarding_point, rider.vias)
    cost = rider.penalty + cost_by_crossing(criteria.layer_bounds, cell, estimate)
    return not cell.has_exit and cost > upper_bound(memory, rider.transfers)


@inlined
def revised_priority(space: StateSpace, criteria: Criteria, memory: Memory, label: Record) -> int:
    """The label's f by a closer look at the long-distance layer, now that its turn has come.

    A crossing is of no use to this rider if its stop is too far to get to in time, or if a better rider has made it
    already. Once the search has boarded a town's useful trains and coaches, that rules out the town's local lines.
    """
    if not criteria.uses_layer or label.kind not in (READY, ALIGHTED):
        return label.priority
    bounds = criteria.layer_bounds
    cell = cell_at(bounds, label.at, label.vias)
    if cell.has_exit:
        return label.priority
    vehicles = vehicles_to_crossing(bounds, label.kind, label.at)
    more_transfers = vehicles - 1 if label.kind == READY else vehicles  # a READY label has counted its next vehicle
    transfers = add_transfers(label.transfers, more_transfers)
    penalty = label.penalty + penalty_of(criteria.weights, vehicles=vehicles)
    position, least = next_crossing(bounds, cell, label.time + label.heuristic), NEVER
    while bounds.costs[position].least < least:
        crossing, cost = bounds.crossings[position], bounds.costs[position].own
        if (
            cost < least
            and may_catch(space, cell, label.at, label.time + bounds.seconds_later, crossing)
            and not is_crossing_made(space, criteria, memory, crossing, transfers, penalty)
        ):
            least = cost
        position += 1
    return max(label.priority, penalty + in_search_time(bounds, least))


@inlined
def is_crossing_made(
    space: StateSpace, criteria: Criteria, memory: Memory, crossing: Record, transfers: int, penalty: int
) -> bool:
    """Whether pattern pruning would end the ride of a rider who made this crossing with these amounts.

    If ties are to be kept, the earlier rider must also be better, so that this one's journey cannot be preferred. With
    several starts, the transfers do not count from 0, so they cannot show that.
    """
    network, visit = space.network, memory.call_visits[crossing.visit]
    pattern = network.patterns[network.calls[crossing.visit % len(network.calls)].pattern]
    order = crossing.run_order - criteria.layer_bounds.days_later * pattern.runs
    if not is_visited(memory, visit, order, transfers, penalty):
        return False
    has_fewer_transfers = len(criteria.starts) == 1 and visit.transfers < transfers
    return not criteria.keeps_ties or visit.penalty < penalty or has_fewer_transfers


@inlined
def upper_bound(memory: Memory, transfers: int) -> int:
    """The highest cost that is still of interest, for a journey with this many transfers.

    In most searches it is the same for every number of transfers. With `by_transfers`, a costlier journey is wanted if
    it has fewer transfers, so the fewer the transfers, the higher the bound. The bound for 0 is always the highest.
    """
    return memory.upper_bounds[min(max(transfers, 0), TRANSFER_LEVELS - 1)]


@inlined
def latest_arrival(criteria: Criteria, memory: Memory, transfers: int, penalty: int) -> int:
    """The upper bound as a time of arrival, for a journey that already has these transfers and this penalty."""
    return min(criteria.limit, latest_end(upper_bound(memory, transfers), penalty))


@inlined
def tighten_upper_bounds(space: StateSpace, criteria: Criteria, memory: Memory, alighted: Record, slot: Record) -> None:
    """A rider who alights at a stop with an exit to the goal has a whole journey, whose cost is an upper bound.

    Lowering the bound now, and not when the goal is popped, prunes more. A search that also wants journeys with fewer
    transfers keeps the higher bound for those.
    """
    exit_row = slot.first_exit
    while exit_row != NONE:
        row = space.exits[exit_row]
        if row.place == END and is_exit_worth_taking(space, criteria, memory, alighted, row):
            penalty = alighted.penalty + row_penalty(criteria.weights, row)
            cost = cost_of(time_after(space, row, alighted.time), penalty)
            fewest = add_transfers(alighted.transfers, row.rides) if criteria.by_transfers else 0
            for transfers in range(fewest, TRANSFER_LEVELS):
                memory.upper_bounds[transfers] = min(memory.upper_bounds[transfers], cost)
        exit_row = memory.next_exit[exit_row]


@inlined
def is_exit_worth_taking(space: StateSpace, criteria: Criteria, memory: Memory, alighted: Record, row: Record) -> bool:
    """Target pruning and the question's limits, for the step from a stop to the goal or to a via place."""
    transfers = add_transfers(alighted.transfers, row.rides)
    penalty = alighted.penalty + row_penalty(criteria.weights, row)
    heuristic = 0 if row.place == END else memory.place_heuristics[row.place]
    return (
        time_after(space, row, alighted.time) + heuristic <= latest_arrival(criteria, memory, transfers, penalty)
        and transfers <= criteria.max_transfers
        and penalty <= criteria.max_penalty
        and alighted.walk + row.walking <= criteria.max_walking
    )


@inlined
def is_dominated_by_cheapest(criteria: Criteria, slot: Record, time: int, transfers: int, penalty: int) -> bool:
    """Local pruning: whether the slot's cheapest label is at least as good in time, transfers and penalty.

    This quick test catches most successors, and `add_label` compares the rest with all of the slot's labels. The test
    cannot break ties, so it is off in the pass that does. `&` avoids branches, which pays here.
    """
    is_as_good = (slot.time <= time) & (slot.transfers <= transfers) & (slot.penalty <= penalty)
    return is_as_good & (not criteria.breaks_ties)


@inlined
def is_already_ridden(space: StateSpace, memory: Memory, call: int, run_order: int, rider: Record) -> bool:
    """Pattern pruning: whether a rider who was no worse off has reached this call on this run or an earlier one.

    The runs of a pattern never overtake each other, so that rider gets to every later stop no later, and this ride can
    end.

    If the ride goes on, this rider is recorded for later comparisons, provided that `could_wait` is true. The reason is
    that a later run may have a link which this run lacks. `reach_link`, in on_board.py, offers such a link only to a
    rider who could have waited. Recording any other rider would prune the later run, and lose its link.
    """
    visit = memory.call_visits[rider.vias * len(space.network.calls) + call]
    if is_visited(memory, visit, run_order, rider.transfers, rider.penalty):
        return True
    if rider.could_wait:
        visit.generation, visit.run_order = memory.counters[0].generation, run_order
        visit.transfers, visit.penalty = rider.transfers, rider.penalty
    return False


@inlined
def is_visited(memory: Memory, visit: Record, run_order: int, transfers: int, penalty: int) -> bool:
    is_as_good = visit.run_order <= run_order and visit.transfers <= transfers and visit.penalty <= penalty
    return visit.generation == memory.counters[0].generation and is_as_good


@inlined
def penalty_by_reverse_bounds(space: StateSpace, reverse: ReverseBounds, new: Successor) -> int:
    """The least penalty from here to the goal that the reverse search found; NEVER if the rider is too late for that.

    The reverse search has every time negated, so its label at -600 says "leave this stop by 600". With no reverse
    search nothing is known, and the bound is 0.
    """
    if reverse.generation == NONE:
        return 0
    slot, least = reverse.slots[reverse_slot_index(space, new)], NEVER
    index = slot.first if slot.generation == reverse.generation else NONE
    while index != NONE:
        rest = reverse.labels[index]
        if new.time + rest.time <= 0 and new.transfers + rest.transfers <= reverse.max_transfers:
            least = min(least, rest.penalty)
        index = rest.next
    return least


@inlined
def reverse_slot_index(space: StateSpace, new: Successor) -> int:
    """The same state in a reverse search, which alights where this one boards and has passed the other via places."""
    return stop_slot_index(space, opposite(new.kind), new.boarding_point, len(space.through) - new.vias)


@inlined
def note_service_days(space: StateSpace, memory: Memory, earliest: int, latest: int) -> None:
    """For `has_runs_left`: find each service's last day between these two times, and note when that day starts."""
    days = space.rules.days
    services = days.service_weekdays.shape[1]
    for service in range(services):
        memory.last_day_start[service] = -NEVER
    for timezone in range(len(days.records)):
        for today in days.records[timezone]:
            if is_day_in_window(space.network, today, earliest, latest):
                for service in range(services):
                    if is_running(days.service_weekdays, today, service):
                        memory.last_day_start[service] = max(memory.last_day_start[service], today.start)


@inlined
def has_runs_left(memory: Memory, boarding: Record, time: int) -> bool:
    """Whether a pattern may still leave the stop at or after this time. Most patterns run only on other days."""
    return memory.last_day_start[boarding.service] + boarding.latest >= time
