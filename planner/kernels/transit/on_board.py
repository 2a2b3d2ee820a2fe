"""The successors of a rider who takes a vehicle: a label at each later stop, and at each link into another run.

One expansion boards the next run of every pattern that calls at the stop, and follows each run to its end. A rider on
board has no label in the frontier: `rider` is a scratch label, from which the successors are copied.

The path of an ordinary ride is `board`, `ride`, `ride_from` and `alight`. A *call* is a pattern's visit to one stop.
The functions with "link" in their names are only for feeds that have links, which network.py explains.
"""

from planner.base.arrays import NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.access import is_next_via
from planner.kernels.transit.changes import link_change, link_time, walking_time
from planner.kernels.transit.cost import cost_of, penalty_of
from planner.kernels.transit.frontier import (
    add_label,
    comfortable_from,
    link_slot,
    new_label,
    prefetch_stop_slot,
    spare_counts_from,
    stop_slot,
)
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, READY, Criteria, Memory, add_transfers
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.pruning import (
    PRUNED,
    has_runs_left,
    is_already_ridden,
    is_dominated_by_cheapest,
    is_ride_too_costly,
    latest_arrival,
    priority_if_worth_keeping,
    successor,
    tighten_upper_bounds,
)
from planner.kernels.transit.runs import (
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
def board(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Ride the next run of each pattern that calls at the rider's stop.

    In a search for the earliest arrival, that is all, and the inner loop runs once. Other searches prefer a change
    with time to spare. They also ride each later run, up to the first for which the rider has enough time.
    """
    label, network = memory.labels[parent], space.network
    boardings = network.boardings[boardings_at(network, label.at)]
    penalty = label.penalty + penalty_of(criteria.weights, vehicles=1)
    for position in memory.running_patterns[: list_running_patterns(space, memory, label)]:
        boarding = boardings[position]
        if not may_ride(space.rules.vehicles, boarding):
            continue
        day = run = 0
        while True:
            latest_departure = latest_arrival(criteria, memory, label.transfers, penalty) - label.heuristic
            day, run, leaves = next_run(network, space.rules.days, boarding, label.time, latest_departure, day, run)
            if day == NONE:
                break
            rider = new_rider(memory, parent, boarding.call, day, run, leaves)
            rider.spare = min(label.spare, leaves - spare_counts_from(label))
            shortfall = max(0, comfortable_from(criteria.weights, label) - leaves)
            rider.penalty = penalty + penalty_of(criteria.weights, shortfall=shortfall)
            has_time_to_spare = shortfall == 0 and (not criteria.breaks_ties or rider.spare == label.spare)
            rider.could_wait = has_time_to_spare  # then any later run would have the same penalty as this one
            ride(space, criteria, memory, rider)
            if has_time_to_spare:
                break  # a later run would only arrive later
            run += 1


@inlined
def ride(space: StateSpace, criteria: Criteria, memory: Memory, rider: Record) -> None:
    """Follow the rider's run. If it calls at the next via place, follow it again from there with that place passed."""
    call = rider.board
    while call != NONE:
        call = ride_from(space, criteria, memory, rider, call)
        rider.vias += 1


@inlined
def ride_from(space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, from_call: int) -> int:
    """Add the successors at each call from this one on, until the rest of the ride is pruned.

    If the ride passes the next via place, the result is the call there. Otherwise it is NONE.
    """
    network, run, vias = space.network, rider.run, rider.vias
    pattern = network.patterns[network.calls[rider.board].pattern]
    day_start = space.rules.days.records[pattern.timezone, rider.day].start
    order = run_order(pattern, rider.day, run)
    prefetch(network.arrivals, arrival_index(pattern, from_call + 1, run))
    via_call = from_call if is_next_via(space, vias, network.calls[from_call].boarding_point) else NONE
    latest_at_goal = latest_arrival(criteria, memory, rider.transfers, rider.penalty)
    for call in range(max(from_call, rider.board + 1), pattern.first_call + pattern.calls):
        here = network.calls[call]
        if not criteria.breaks_ties and is_already_ridden(space, memory, call, order, rider):
            break  # pattern pruning
        time = day_start + arrival(network, pattern, call, run)
        prefetch_stop_slot(space, memory, network.calls[min(call + 2, len(network.calls) - 1)].boarding_point, vias)
        slot = stop_slot(space, memory, ALIGHTED, here.boarding_point, vias)
        if time + slot.heuristic > latest_at_goal:
            # Target pruning. h holds for anyone at this stop, even a rider who stays on board. So no later stop of
            # this ride can lead to the goal in time either.
            break
        if is_ride_too_costly(criteria, memory, here.boarding_point, time + slot.heuristic, rider):
            break
        if via_call == NONE and is_next_via(space, vias, here.boarding_point):
            via_call = call
        # Local pruning rules out most stops of a ride, so it is tried before `alight` makes a successor.
        is_pruned = is_dominated_by_cheapest(criteria, slot, time, rider.transfers, rider.penalty)
        if may_alight(space.rules.vehicles, here) and not is_pruned:
            alight(space, criteria, memory, rider, call, time, slot)
        for position in range(here.first_link_group, here.end_link_group):
            links = network.link_groups[position]
            if are_links_worth_taking(space, criteria, memory, links, time, rider):
                reach_link(space, criteria, memory, rider, links, first_link(network, links, run), slot.heuristic)
    return via_call


@inlined
def alight(
    space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, call: int, time: int, slot: Record
) -> None:
    """Add an ALIGHTED label, if it is worth keeping."""
    alighted = successor(
        kind=ALIGHTED,
        boarding_point=space.network.calls[call].boarding_point,
        vias=rider.vias,
        time=time,
        transfers=rider.transfers,
        penalty=rider.penalty,
        walk=rider.walk,
        timed=False,
    )
    priority = priority_if_worth_keeping(space, criteria, memory, alighted)
    if priority == PRUNED:
        return
    label = new_label(memory, rider, ALIGHTED, alighted.boarding_point, time, slot.heuristic, priority)
    label.alight, label.aboard = call, rider.aboard + time - rider.time
    add_label(criteria, memory, slot)
    tighten_upper_bounds(space, criteria, memory, label, slot)


@inlined
def reach_link(
    space: StateSpace, criteria: Criteria, memory: Memory, rider: Record, links: Record, from_link: int, heuristic: int
) -> None:
    """Add an AT_LINK label for the first link of a link group that the rider can take, from `from_link` on.

    A rider who could have waited for a later run can also take that run's link.
    """
    only_run = NONE if rider.could_wait else rider.run
    latest_at_link = latest_arrival(criteria, memory, rider.transfers, rider.penalty) - heuristic
    link, day, time = next_link(space.network, space.rules.days, links, from_link, rider.day, only_run, latest_at_link)
    if link != NONE:
        label = new_label(memory, rider, AT_LINK, link, time, heuristic, cost_of(time + heuristic, rider.penalty))
        label.day, label.run, label.alight = day, space.network.links[link].run, links.call
        label.aboard += time - rider.time
        add_label(criteria, memory, link_slot(space, memory, link, rider.vias))


@inlined
def follow_link(space: StateSpace, criteria: Criteria, memory: Memory, parent: int) -> None:
    """Ride the run that the label's link leads to, and add a label for the next link of the same group.

    Each link leads to a run of its own, so an earlier link does not dominate a later one. Adding the links one at a
    time lets the search end before it gets to most of them.
    """
    label, network = memory.labels[parent], space.network
    link = network.links[label.at]
    links = network.link_groups[link.link_group]
    if not are_links_worth_taking(space, criteria, memory, links, label.time, label):
        return
    day, change_time = 0, link_time(network, space.changes, space.rules.changing, links)
    while True:
        day, leaves = next_linked_day(network, space.rules.days, link, label.day, label.time + change_time, day)
        if day == NONE or leaves > latest_arrival(criteria, memory, label.transfers, label.penalty):
            break
        rider = new_rider(memory, parent, links.to_call, day, link.to_run, leaves)
        rider.could_wait, rider.change_time = False, change_time
        if not links.seated:
            walk = walking_time(space.rules.changing, space.changes.items[link_change(network, space.changes, links)])
            rider.transfers = add_transfers(label.transfers, 1)
            rider.walk += walk
            rider.penalty += penalty_of(criteria.weights, walking=walk, vehicles=1)
        ride(space, criteria, memory, rider)
        day += 1
    reach_link(space, criteria, memory, label, links, label.at + 1, label.heuristic)


@inlined
def are_links_worth_taking(
    space: StateSpace, criteria: Criteria, memory: Memory, links: Record, time: int, rider: Record
) -> bool:
    """False if the rider may not use these links, or a rider who is no worse off can board the onward run anyway."""
    onward = space.network.calls[links.to_call]
    transfers = rider.transfers if links.seated else add_transfers(rider.transfers, 1)
    if transfers > criteria.max_transfers or not may_link(space.network, space.rules.vehicles, links):
        return False
    slot = stop_slot(space, memory, READY, onward.boarding_point, rider.vias)
    # A rider who takes the link cannot miss the run, and may avoid the penalty for boarding. So the other rider must
    # be `comfortable` seconds earlier, and have one boarding's penalty less.
    time, penalty = time - criteria.weights.comfortable, rider.penalty - penalty_of(criteria.weights, vehicles=1)
    return not (
        may_board(space.rules.vehicles, onward) and is_dominated_by_cheapest(criteria, slot, time, transfers, penalty)
    )


@inlined
def new_rider(memory: Memory, parent: int, call: int, day: int, run: int, leaves: int) -> Record:
    """The rider at the moment when the vehicle leaves. The last element of `memory.labels` is kept free for this."""
    last = len(memory.labels) - 1
    memory.labels[last] = memory.labels[parent]
    rider = memory.labels[last]
    rider.parent, rider.board, rider.day, rider.run, rider.time = parent, call, day, run, leaves
    return rider


@inlined
def list_running_patterns(space: StateSpace, memory: Memory, label: Record) -> int:
    """List the stop's patterns that may still have a run in `memory.running_patterns`, and return their number.

    Most patterns run only on other days. Dropping them here, in a loop with no branch, is much quicker than skipping
    them one by one.
    """
    network = space.network
    boardings = network.boardings[boardings_at(network, label.at)]
    count = 0
    for position in range(len(boardings)):
        memory.running_patterns[count] = position
        count += has_runs_left(memory, boardings[position], label.time)
    for position in memory.running_patterns[:count]:
        boarding = boardings[position]
        prefetch_departures(network, network.patterns[boarding.pattern], boarding.call)
        prefetch(memory.call_visits, boarding.call + 1)
        prefetch(network.calls, boarding.call + 1)
    return count
