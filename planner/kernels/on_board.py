"""The successors of a rider who takes a vehicle: each call at which to alight, and each link to ride on by."""

from planner.kernels.changes import link_change, link_time, walking_time
from planner.kernels.heuristic import with_detour
from planner.kernels.jit import prefetch, step
from planner.kernels.labels import ALIGHTED, AT_LINK, READY, Memory, Request
from planner.kernels.network import NEVER, NONE, Record, Space
from planner.kernels.order import priority, tightness
from planner.kernels.reached import (
    berth_slot,
    draft,
    guided_penalty,
    has_runs_left,
    is_covered,
    is_passed,
    keep,
    latest_arrival,
    least_to_come,
    link_slot,
    one_more,
    prefetch_berth_slot,
    spare_counts_from,
    tighten_limits,
    time_limit,
)
from planner.kernels.restrictions import is_usable, vias_after
from planner.kernels.rides import (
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


@step
def board(space: Space, request: Request, memory: Memory, index: int) -> None:
    """Take the next run of each pattern; where the order or comfort asks, also the later ones with more to spare."""
    label, network = memory.labels[index], space.network
    boardings = network.boardings[boardings_at(network, label.at)]
    penalty = label.penalty + request.order.boarding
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
            latest = latest_arrival(request, memory, label.transfers, penalty) - label.bound
            day, run, leaves = next_run(network, space.rules.days, boarding, label.time, latest, day, run)
            if day == NONE:
                break
            rider = new_rider(memory, index, boarding.call, day, run, leaves)
            rider.spare = min(label.spare, leaves - spare_counts_from(label))
            rider.penalty = penalty + tightness(request.order, label, leaves)
            rider.waiting = rider.penalty == penalty and (not request.comfort or rider.spare == label.spare)
            ride(space, request, memory, rider)
            if rider.waiting:
                break
            run += 1


@step
def new_rider(memory: Memory, parent: int, call: int, day: int, run: int, leaves: int) -> Record:
    """The rider as the vehicle leaves, in the last label, which is kept free for this."""
    last = len(memory.labels) - 1
    memory.labels[last] = memory.labels[parent]
    rider = memory.labels[last]
    rider.parent, rider.board, rider.day, rider.run, rider.time = parent, call, day, run, leaves
    return rider


@step
def ride(space: Space, request: Request, memory: Memory, rider: Record) -> None:
    """Alight at each later call, until the ride gets too late or another has been here first."""
    network, run, transfers = space.network, rider.run, rider.transfers
    pattern = network.patterns[network.calls[rider.board].pattern]
    day_start = space.rules.days.records[pattern.timezone, rider.day].start
    order = run_order(pattern, rider.day, run)
    prefetch(network.arrivals, arrival_index(pattern, rider.board + 1, run))
    rider.vias = vias_after(space, rider.vias, network.calls[rider.board].berth)
    latest = latest_arrival(request, memory, transfers, rider.penalty)
    for call in range(rider.board + 1, pattern.first_call + pattern.calls):
        here = network.calls[call]
        rider.vias = vias_after(space, rider.vias, here.berth)
        if not request.comfort and is_passed(memory, call, order, rider):
            return
        time = day_start + arrival(network, pattern, call, run)
        prefetch_berth_slot(space.bounds, memory, network.calls[min(call + 2, len(network.calls) - 1)].berth)
        slot = berth_slot(space, memory, ALIGHTED, here.berth)
        bound = with_detour(space, memory, here.berth, rider.vias, slot.bound)
        if time + bound > min(latest, time_limit(memory, transfers)):
            return
        is_open = may_alight(space.rules.vehicles, here) and is_usable(space, here.berth)
        if is_open and not is_covered(request, slot, time, transfers, rider.penalty, rider.vias):
            alight(space, request, memory, rider, call, time, bound, slot)
        for position in range(here.first_junction, here.end_junction):
            junction = network.junctions[position]
            if not is_needless(space, request, memory, junction, time, rider):
                reach_link(space, request, memory, rider, junction, first_link(network, junction, run), bound)


@step
def alight(
    space: Space, request: Request, memory: Memory, rider: Record, call: int, time: int, bound: int, slot: Record
) -> None:
    order, berth = request.order, space.network.calls[call].berth
    guided = guided_penalty(space, request.guide, ALIGHTED, berth, time, rider.transfers, rider.vias)
    least = priority(order, time + bound, rider.penalty + max(guided, least_to_come(request, ALIGHTED, berth, slot)))
    if guided == NEVER or least > memory.tally[0].most:
        return
    label = draft(memory, rider, ALIGHTED, berth, time, bound, least)
    label.alight, label.aboard = call, rider.aboard + time - rider.time
    keep(space, request, memory, slot)
    # A journey is known from now on, and prunes before the goal is popped.
    arrives = time + slot.last_walk
    if arrives <= request.limit and rider.vias == len(space.through):
        tighten_limits(request, memory, arrives, rider.transfers, rider.penalty + order.walking * slot.last_walk)


@step
def follow_link(space: Space, request: Request, memory: Memory, index: int) -> None:
    """Ride on in the linked run, and reach the junction's next link, which no earlier run makes needless."""
    label, network = memory.labels[index], space.network
    link = network.links[label.at]
    junction = network.junctions[link.junction]
    if is_needless(space, request, memory, junction, label.time, label):
        return
    day, needs = 0, link_time(network, space.changes, space.rules.changing, junction)
    while True:
        day, leaves = next_linked_day(network, space.rules.days, link, label.day, label.time + needs, day)
        if day == NONE or leaves > time_limit(memory, label.transfers):
            break
        rider = new_rider(memory, index, junction.to_call, day, link.to_run, leaves)
        rider.waiting, rider.change_time = False, needs
        if not junction.seated:
            way = link_change(network, space.changes, junction)
            rider.transfers = one_more(label.transfers)
            walk = walking_time(space.rules.changing, space.changes.items[way])
            rider.walk += walk
            rider.penalty += request.order.boarding + request.order.walking * walk
        ride(space, request, memory, rider)
        day += 1
    reach_link(space, request, memory, label, junction, label.at + 1, label.bound)


@step
def is_needless(space: Space, request: Request, memory: Memory, junction: Record, time: int, rider: Record) -> bool:
    """Whether the junction is closed to this rider, or one as good already waits where it leads."""
    onward = space.network.calls[junction.to_call]
    transfers = rider.transfers if junction.seated else one_more(rider.transfers)
    if transfers > request.max_transfers or not may_link(space.network, space.rules.vehicles, junction):
        return True
    slot = berth_slot(space, memory, READY, onward.berth)
    time, penalty = time - request.order.comfortable, rider.penalty - request.order.boarding
    return may_board(space.rules.vehicles, onward) and is_covered(request, slot, time, transfers, penalty, rider.vias)


@step
def reach_link(
    space: Space, request: Request, memory: Memory, rider: Record, junction: Record, from_link: int, bound: int
) -> None:
    only_run = NONE if rider.waiting else rider.run
    latest = latest_arrival(request, memory, rider.transfers, rider.penalty) - bound
    link, day, time = next_link(space.network, space.rules.days, junction, from_link, rider.day, only_run, latest)
    if link != NONE:
        label = draft(memory, rider, AT_LINK, link, time, bound, priority(request.order, time + bound, rider.penalty))
        label.day, label.run, label.alight = day, space.network.links[link].run, junction.call
        label.aboard += time - rider.time
        keep(space, request, memory, link_slot(space, memory, link))
