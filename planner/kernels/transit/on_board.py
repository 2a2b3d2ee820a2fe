"""The successors of a rider who takes a vehicle: each call at which to alight, and each link to ride on by."""

from planner.base.arrays import NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.access import is_next_via
from planner.kernels.transit.changes import link_change, link_time, walking_time
from planner.kernels.transit.cost import cost_of, penalty_of
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, READY, Criteria, Memory
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.on_foot import note_journeys
from planner.kernels.transit.reached import (
    boarding_point_slot,
    comfortable_from,
    draft,
    guided_penalty,
    has_runs_left,
    is_covered,
    is_passed,
    keep,
    latest_arrival,
    least_to_come,
    link_slot,
    max_cost,
    plus,
    prefetch_boarding_point_slot,
    spare_counts_from,
)
from planner.kernels.transit.rides import (
    arrival,
    arrival_index,
    boardings_at,
    first_link,
    may_alight,
    may_board,
    may_link,
    may_ride,
    next_link,
    next_linked_day,
    next_run,
    prefetch_departures,
    run_order,
)


@inlined
def board(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    """Take the next run of each pattern; where the weights or comfort ask, also the later ones with more to spare."""
    label, network = memory.labels[index], space.network
    boardings = network.boardings[boardings_at(network, label.at)]
    penalty = label.penalty + penalty_of(criteria.weights, vehicles=1)
    count = 0
    for position in range(len(boardings)):  # most are of other days. Sifting them out without a branch pays here
        memory.boardings[count] = position
        count += has_runs_left(memory, boardings[position], label.time)
    for position in memory.boardings[:count]:
        boarding = boardings[position]
        prefetch_departures(network, boarding)
        prefetch(memory.passages, boarding.call + 1)
        prefetch(network.calls, boarding.call + 1)
    for position in memory.boardings[:count]:
        boarding = boardings[position]
        if not may_ride(space.rules.vehicles, boarding):
            continue
        day = run = 0
        while True:
            latest = latest_arrival(criteria, memory, label.transfers, penalty) - label.bound
            day, run, leaves = next_run(network, space.rules.days, boarding, label.time, latest, day, run)
            if day == NONE:
                break
            rider = new_rider(memory, index, boarding.call, day, run, leaves)
            rider.spare = min(label.spare, leaves - spare_counts_from(label))
            shortfall = max(0, comfortable_from(criteria.weights, label) - leaves)
            rider.penalty = penalty + penalty_of(criteria.weights, shortfall=shortfall)
            rider.waiting = shortfall == 0 and (not criteria.by_comfort or rider.spare == label.spare)
            ride(space, criteria, memory, rider)
            if rider.waiting:
                break
            run += 1


@inlined
def new_rider(memory: Memory, parent: int, call: int, day: int, run: int, leaves: int) -> Record:
    """The rider as the vehicle leaves, in the last label, which is kept free for this."""
    last = len(memory.labels) - 1
    memory.labels[last] = memory.labels[parent]
    rider = memory.labels[last]
    rider.parent, rider.board, rider.day, rider.run, rider.time = parent, call, day, run, leaves
    return rider


@inlined
def ride(space: StateSpace, criteria: Criteria, memory: Memory, rider: Record) -> None:
    """Where the vehicle calls at a via place, the rest of the ride is made once more with that place passed."""
    call = rider.board
    while call != NONE:
        call = ride_from(space, criteria, memory, rider, call)
        rider.vias += 1


@inlined
def ride_from(space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, from_call: int) -> int:
    """Alight at each call, until the ride gets too late or another rider has been here first.

    Returns the first of these calls that is at the next via place, or NONE.
    """
    network, run, vias = space.network, rider.run, rider.vias
    pattern = network.patterns[network.calls[rider.board].pattern]
    day_start = space.rules.days.records[pattern.timezone, rider.day].start
    order = run_order(pattern, rider.day, run)
    prefetch(network.arrivals, arrival_index(pattern, from_call + 1, run))
    via_call = from_call if is_next_via(space, vias, network.calls[from_call].boarding_point) else NONE
    latest = latest_arrival(criteria, memory, rider.transfers, rider.penalty)
    for call in range(max(from_call, rider.board + 1), pattern.first_call + pattern.calls):
        here = network.calls[call]
        if not criteria.by_comfort and is_passed(space, memory, call, order, rider):
            break
        time = day_start + arrival(network, pattern, call, run)
        prefetch_boarding_point_slot(
            space, memory, network.calls[min(call + 2, len(network.calls) - 1)].boarding_point, vias
        )
        slot = boarding_point_slot(space, memory, ALIGHTED, here.boarding_point, vias)
        if time + slot.bound > latest:
            break
        if via_call == NONE and is_next_via(space, vias, here.boarding_point):
            via_call = call
        is_beaten = is_covered(criteria, slot, time, rider.transfers, rider.penalty)
        if may_alight(space.rules.vehicles, here) and not is_beaten:
            alight(space, criteria, memory, rider, call, time, slot)
        for position in range(here.first_link_group, here.end_link_group):
            link_group = network.link_groups[position]
            if not is_needless(space, criteria, memory, link_group, time, rider):
                reach_link(space, criteria, memory, rider, link_group, first_link(network, link_group, run), slot.bound)
    return via_call


@inlined
def alight(
    space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, call: int, time: int, slot: Record
) -> None:
    boarding_point = space.network.calls[call].boarding_point
    guided = guided_penalty(space, criteria.reverse_bounds, ALIGHTED, boarding_point, time, rider.transfers, rider.vias)
    to_come = max(guided, least_to_come(space, criteria, ALIGHTED, boarding_point, rider.vias, slot))
    priority = cost_of(time + slot.bound, rider.penalty + to_come)
    if rider.penalty + guided > criteria.max_penalty or priority > max_cost(memory, rider.transfers):
        return
    label = draft(memory, rider, ALIGHTED, boarding_point, time, slot.bound, priority)
    label.alight, label.aboard = call, rider.aboard + time - rider.time
    keep(criteria, memory, slot)
    note_journeys(space, criteria, memory, label, slot)


@inlined
def follow_link(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    """Ride on in the linked run, and reach the link group's next link, which no earlier run makes needless."""
    label, network = memory.labels[index], space.network
    link = network.links[label.at]
    link_group = network.link_groups[link.link_group]
    if is_needless(space, criteria, memory, link_group, label.time, label):
        return
    day, needs = 0, link_time(network, space.changes, space.rules.changing, link_group)
    while True:
        day, leaves = next_linked_day(network, space.rules.days, link, label.day, label.time + needs, day)
        if day == NONE or leaves > latest_arrival(criteria, memory, label.transfers, label.penalty):
            break
        rider = new_rider(memory, index, link_group.to_call, day, link.to_run, leaves)
        rider.waiting, rider.change_time = False, needs
        if not link_group.seated:
            way = link_change(network, space.changes, link_group)
            rider.transfers = plus(label.transfers, 1)
            walk = walking_time(space.rules.changing, space.changes.items[way])
            rider.walk += walk
            rider.penalty += penalty_of(criteria.weights, walking=walk, vehicles=1)
        ride(space, criteria, memory, rider)
        day += 1
    reach_link(space, criteria, memory, label, link_group, label.at + 1, label.bound)


@inlined
def is_needless(
    space: StateSpace, criteria: Criteria, memory: Memory, link_group: Record, time: int, rider: Record
) -> bool:
    """Whether the link group is closed to this rider, or one as good already waits where it leads."""
    onward = space.network.calls[link_group.to_call]
    transfers = rider.transfers if link_group.seated else plus(rider.transfers, 1)
    if transfers > criteria.max_transfers or not may_link(space.network, space.rules.vehicles, link_group):
        return True
    slot = boarding_point_slot(space, memory, READY, onward.boarding_point, rider.vias)
    time, penalty = time - criteria.weights.comfortable, rider.penalty - penalty_of(criteria.weights, vehicles=1)
    return may_board(space.rules.vehicles, onward) and is_covered(criteria, slot, time, transfers, penalty)


@inlined
def reach_link(
    space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, link_group: Record, from_link: int, bound: int
) -> None:
    only_run = NONE if rider.waiting else rider.run
    latest = latest_arrival(criteria, memory, rider.transfers, rider.penalty) - bound
    link, day, time = next_link(space.network, space.rules.days, link_group, from_link, rider.day, only_run, latest)
    if link != NONE:
        label = draft(memory, rider, AT_LINK, link, time, bound, cost_of(time + bound, rider.penalty))
        label.day, label.run, label.alight = day, space.network.links[link].run, link_group.call
        label.aboard += time - rider.time
        keep(criteria, memory, link_slot(space, memory, link, rider.vias))
