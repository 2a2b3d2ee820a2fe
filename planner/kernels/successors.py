"""A*'s successors. There is a function for each kind of state, and each puts what is worth keeping in the frontier.

ORIGIN --walk--> READY --ride--> ALIGHTED --walk--> GOAL
                 READY <-change- ALIGHTED
                 READY --ride--> AT_LINK --ride on--> ALIGHTED or AT_LINK
"""

from planner.kernels.changes import is_near, link_change, link_time, list_changes, walking_time
from planner.kernels.jit import prefetch, step
from planner.kernels.labels import ALIGHTED, AT_LINK, GOAL, GOAL_SLOT, ORIGIN, READY, UNCOUNTED, Memory, Request
from planner.kernels.network import NEVER, NONE, TIMED, Record, Space
from planner.kernels.reached import (
    berth_slot,
    draft,
    is_covered,
    is_passed,
    keep,
    link_slot,
    meets_guide,
    prefetch_berth_slot,
    spare_counts_from,
    tighten_limits,
    time_limit,
)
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
def add_successors(space: Space, request: Request, memory: Memory, index: int) -> None:
    kind = memory.labels[index].kind
    if kind == ORIGIN:
        walk_to_stops(space, request, memory, index)
    elif kind == READY:
        board(space, request, memory, index)
    elif kind == ALIGHTED:
        walk_to_goal(space, request, memory, index)
        change(space, request, memory, index)
    else:
        follow_link(space, request, memory, index)


@step
def prefetch_successors(space: Space, label: Record) -> None:
    """For the label that is likely to be expanded next."""
    network = space.network
    if label.kind == READY:
        for position in range(network.first_boarding[label.at], network.first_boarding[label.at + 1], 2):
            prefetch(network.boardings, position)
    elif label.kind == ALIGHTED:
        for cache_line in range(6):
            prefetch(space.changes.items, space.changes.lists[label.at].first_change + cache_line * 8 // 3)


@step
def walk_to_stops(space: Space, request: Request, memory: Memory, index: int) -> None:
    for walk in space.first_walks:
        if not is_near(space.rules.changing, walk):
            continue
        seconds = walking_time(space.rules.changing, walk)
        for berth in range(walk.berth, walk.berth + walk.berths):
            get_ready(space, request, memory, index, walk, berth, seconds, memory.labels[index].transfers)


@step
def walk_to_goal(space: Space, request: Request, memory: Memory, index: int) -> None:
    label = memory.labels[index]
    seconds = berth_slot(space, memory, ALIGHTED, label.at).last_walk
    if seconds < NEVER and label.time + seconds <= time_limit(memory, label.transfers):
        goal = draft(memory, label, GOAL, NONE, label.time + seconds, 0)
        goal.parent, goal.walk = index, label.walk + seconds
        keep(request, memory, memory.slots[GOAL_SLOT])


@step
def change(space: Space, request: Request, memory: Memory, index: int) -> None:
    label = memory.labels[index]
    transfers = one_more(label.transfers)
    if transfers > request.max_transfers:
        return
    ways = memory.changes[: list_changes(space.changes, space.rules.changing, label.at, memory.changes)]
    for way in ways:
        prefetch_berth_slot(space.bounds, memory, way.berth)
    for way in ways:
        get_ready(space, request, memory, index, space.changes.items[way.change], way.berth, way.seconds, transfers)


@step
def one_more(transfers: int) -> int:
    return UNCOUNTED if transfers == UNCOUNTED else transfers + 1


@step
def get_ready(
    space: Space, request: Request, memory: Memory, parent: int, way: Record, berth: int, seconds: int, transfers: int
) -> None:
    before = memory.labels[parent]
    time = before.time + seconds
    if not meets_guide(request.guide, READY, berth, time, transfers):
        return
    slot = berth_slot(space, memory, READY, berth)
    if is_covered(request, slot, time, transfers) or time + slot.bound > time_limit(memory, transfers):
        return
    label = draft(memory, before, READY, berth, time, slot.bound)
    label.parent, label.transfers, label.change_time = parent, transfers, seconds
    label.walk += walking_time(space.rules.changing, way)
    label.timed = way.rule == TIMED or before.kind == ORIGIN
    keep(request, memory, slot)


@step
def board(space: Space, request: Request, memory: Memory, index: int) -> None:
    """Take the next run of each pattern; for comfort, also the later ones that leave more time to spare."""
    label, network = memory.labels[index], space.network
    boardings = network.boardings[boardings_at(network, label.at)]
    for boarding in boardings:
        if memory.running[boarding.service]:
            prefetch_departures(network, boarding)
            prefetch(memory.passages, boarding.call + 1)
            prefetch(network.calls, boarding.call + 1)
    for boarding in boardings:
        if not (memory.running[boarding.service] and may_ride(space.rules.vehicles, boarding)):
            continue
        day = run = 0
        while True:
            latest = time_limit(memory, label.transfers) - label.bound
            day, run, leaves = next_run(network, space.rules.days, boarding, label.time, latest, day, run)
            if day == NONE:
                break
            rider = new_rider(memory, index, boarding.call, day, run, leaves)
            rider.spare = min(label.spare, leaves - spare_counts_from(label))
            rider.waiting = not request.comfort or rider.spare == label.spare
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
    for call in range(rider.board + 1, pattern.first_call + pattern.calls):
        if not request.comfort and is_passed(memory, call, order, transfers, rider.waiting):
            return
        here, time = network.calls[call], day_start + arrival(network, pattern, call, run)
        prefetch_berth_slot(space.bounds, memory, network.calls[min(call + 2, len(network.calls) - 1)].berth)
        slot = berth_slot(space, memory, ALIGHTED, here.berth)
        if time + slot.bound > time_limit(memory, transfers):
            return
        wanted = may_alight(space.rules.vehicles, here) and not is_covered(request, slot, time, transfers)
        if wanted and meets_guide(request.guide, ALIGHTED, here.berth, time, transfers):
            label = draft(memory, rider, ALIGHTED, here.berth, time, slot.bound)
            label.alight, label.aboard = call, rider.aboard + time - rider.time
            keep(request, memory, slot)
            if slot.last_walk < NEVER:  # a journey is known from now on, and prunes before the goal is popped
                tighten_limits(request, memory, time + slot.last_walk, transfers)
        for position in range(here.first_junction, here.end_junction):
            junction = network.junctions[position]
            if not is_needless(space, request, memory, junction, time, transfers):
                reach_link(space, request, memory, rider, junction, first_link(network, junction, run), slot.bound)


@step
def follow_link(space: Space, request: Request, memory: Memory, index: int) -> None:
    """Ride on in the linked run, and reach the junction's next link, which no earlier run makes needless."""
    label, network = memory.labels[index], space.network
    link = network.links[label.at]
    junction = network.junctions[link.junction]
    if is_needless(space, request, memory, junction, label.time, label.transfers):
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
            rider.walk += walking_time(space.rules.changing, space.changes.items[way])
        ride(space, request, memory, rider)
        day += 1
    reach_link(space, request, memory, label, junction, label.at + 1, label.bound)


@step
def is_needless(space: Space, request: Request, memory: Memory, junction: Record, time: int, transfers: int) -> bool:
    """Whether the junction is closed to this rider, or one as good already waits where it leads."""
    onward = space.network.calls[junction.to_call]
    if not junction.seated:
        transfers = one_more(transfers)
    if transfers > request.max_transfers or not may_link(space.network, space.rules.vehicles, junction):
        return True
    slot = berth_slot(space, memory, READY, onward.berth)
    return may_board(space.rules.vehicles, onward) and is_covered(request, slot, time, transfers)


@step
def reach_link(
    space: Space, request: Request, memory: Memory, rider: Record, junction: Record, from_link: int, bound: int
) -> None:
    only_run = NONE if rider.waiting else rider.run
    latest = time_limit(memory, rider.transfers) - bound
    link, day, time = next_link(space.network, space.rules.days, junction, from_link, rider.day, only_run, latest)
    if link != NONE:
        label = draft(memory, rider, AT_LINK, link, time, bound)
        label.day, label.run, label.alight = day, space.network.links[link].run, junction.call
        label.aboard += time - rider.time
        keep(request, memory, link_slot(space, memory, link))
