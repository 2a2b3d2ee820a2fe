"""A* over (stop, time) states. One function per kind of state makes its successors."""

from planner.kernels.heap import INDEX
from planner.kernels.jit import kernel, prefetch, step
from planner.kernels.labels import (
    ALIGHTED,
    AT_LINK,
    GOAL,
    ORIGIN,
    READY,
    SAFE,
    UNCOUNTED,
    Pass,
    Scratch,
    berth_slot,
    draft,
    freshened,
    is_covered,
    is_on_course,
    is_passed,
    keep,
    link_slot,
    pop,
    prefetch_bound,
    push,
    straight_line,
    tighten,
    time_limit,
)
from planner.kernels.network import NEVER, NONE, TIMED, Bounds, Network, Rules
from planner.kernels.rides import (
    Record,
    arrival,
    boardings_at,
    first_link,
    is_near,
    is_running,
    list_changes,
    may_link,
    may_ride,
    next_link,
    next_linked_day,
    next_run,
    prefetch_departures,
    walk_time,
)


@kernel
def astar(network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch) -> None:
    """Expand every state that could lie on a journey as good as the best. The goal's slot holds the answer."""
    begin(network, rules, bounds, request, work)
    tally = work.tally[0]
    while tally.open and tally.expanded < request.budget and not tally.full:
        index = pop(work)
        label = work.labels[index]
        if label.time + label.bound > work.limits[0]:
            break
        if label.beaten or label.kind == GOAL or label.time + label.bound > time_limit(work, label.transfers):
            continue
        tally.expanded += 1
        prefetch_next(network, work)
        if label.kind == ORIGIN:
            set_out(rules, bounds, request, work, guide, index)
        elif label.kind == ALIGHTED:
            walk_on(network, rules, bounds, request, work, guide, index)
        elif label.kind == READY:
            board(network, rules, bounds, request, work, guide, index)
        else:
            follow_link(network, rules, bounds, request, work, guide, index)


@step
def prefetch_next(network: Network, work: Scratch) -> None:
    """For the label that is likely to be expanded after this one."""
    label = work.labels[work.heap[0] & INDEX]
    if label.kind == READY:
        for position in range(network.berths[label.at].first_boarding, network.berths[label.at].end_boarding, 2):
            prefetch(network.boardings, position)
    elif label.kind == ALIGHTED:
        for line in range(6):
            prefetch(network.changes, network.berths[label.at].first_change + line * 8 // 3)


@step
def begin(network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch) -> None:
    """Forget the last search, aim the heuristic at the last walks, and open the seeds."""
    tally = work.tally[0]
    tally.generation += 1
    tally.labels = tally.open = tally.expanded = 0
    tally.full = False
    freshened(work, work.slots[0])
    for level in range(len(work.limits)):
        work.limits[level] = request.limit
    note_services(network, rules, request, work)
    if not aim(rules, bounds, request, work):
        return
    for walk in request.exits:
        for berth in range(walk.berth, walk.berth + walk.berths * is_near(rules, walk)):
            slot = berth_slot(bounds, request, work, ALIGHTED, berth)
            slot.exit = min(slot.exit, walk_time(rules, walk.metres))
    for seed in request.seeds:
        work.labels[tally.labels] = seed
        push(work)


@step
def note_services(network: Network, rules: Rules, request: Pass, work: Scratch) -> None:
    """Most boardings belong to other days, and this rules them out at a glance."""
    start = request.limit
    for seed in request.seeds:
        start = min(start, seed.time)
    for service in range(rules.service_weekdays.shape[1]):
        work.running[service] = False
    for timezone in range(len(rules.days)):
        for today in rules.days[timezone]:
            if today.start + network.span[0] <= request.limit and start <= today.start + network.span[1]:
                for service in range(rules.service_weekdays.shape[1]):
                    work.running[service] |= is_running(rules, today, service)


@step
def aim(rules: Rules, bounds: Bounds, request: Pass, work: Scratch) -> bool:
    """Shift each bound so that at no exit it exceeds the last walk. False if there is no exit."""
    nearest = NEVER
    for walk in request.exits:
        if is_near(rules, walk) and walk.radius < nearest:
            nearest = walk.radius
            for axis in range(3):
                work.centre[axis] = bounds.positions[walk.berth, axis]
    work.centre[3] = NEVER
    for k in range(len(work.aim)):
        work.aim[k] = NEVER
    for walk in request.exits:
        if is_near(rules, walk):
            seconds = walk_time(rules, walk.metres)
            work.centre[3] = min(work.centre[3], seconds - straight_line(bounds, work, walk.berth))
            for k in range(bounds.potentials.shape[1]):
                work.aim[k] = min(work.aim[k], seconds - request.sign * bounds.potentials[walk.berth, k])
    return nearest < NEVER


@step
def set_out(rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch, index: int) -> None:
    for walk in request.entries:
        for berth in range(walk.berth, walk.berth + walk.berths * is_near(rules, walk)):
            time = work.labels[index].time + walk_time(rules, walk.metres)
            get_ready(rules, bounds, request, work, guide, index, walk, berth, time, work.labels[index].transfers)


@step
def walk_on(
    network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch, index: int
) -> None:
    """After a ride: walk to the goal, or change."""
    label = work.labels[index]
    seconds = berth_slot(bounds, request, work, ALIGHTED, label.at).exit
    if seconds < NEVER and label.time + seconds <= time_limit(work, label.transfers):
        goal = draft(work, label, GOAL, NONE, label.time + seconds, 0)
        goal.parent, goal.walk = index, label.walk + seconds
        keep(request, work, work.slots[0])
    transfers = one_more(label.transfers)
    if transfers > request.max_transfers:
        return
    reached = work.reached[: list_changes(network, rules, label.at, work.reached)]
    for to in reached:
        prefetch_bound(bounds, work, to.berth)
    for to in reached:
        time = label.time + to.seconds
        get_ready(rules, bounds, request, work, guide, index, network.changes[to.change], to.berth, time, transfers)


@step
def one_more(transfers: int) -> int:
    return transfers + (transfers != UNCOUNTED)


@step
def get_ready(
    rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch,
    parent: int, change: Record, berth: int, time: int, transfers: int,
) -> None:  # fmt: skip
    if not is_on_course(request, guide, READY, berth, time, transfers):
        return
    slot = berth_slot(bounds, request, work, READY, berth)
    if is_covered(request, slot, time, transfers) or time + slot.bound > time_limit(work, transfers):
        return
    label = draft(work, work.labels[parent], READY, berth, time, slot.bound)
    label.parent, label.transfers = parent, transfers
    label.walk += walk_time(rules, change.metres)
    if change.rule == TIMED or work.labels[parent].kind == ORIGIN:
        label.since -= SAFE
    keep(request, work, slot)


@step
def board(
    network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch, index: int
) -> None:
    """Take the next run of each pattern; for comfort, also the later ones that leave more time to spare."""
    label = work.labels[index]
    boardings = network.boardings[boardings_at(network, label.at)]
    for boarding in boardings:
        if work.running[boarding.service]:
            prefetch_departures(network, boarding)
            prefetch(work.passages, boarding.call + 1)
            prefetch(network.calls, boarding.call + 1)
    for boarding in boardings:
        day = run = 0
        while work.running[boarding.service] and may_ride(rules, boarding):
            latest = time_limit(work, label.transfers) - label.bound
            day, run, leaves = next_run(network, rules, boarding, label.time, latest, day, run)
            if day == NONE:
                break
            rider = new_rider(work, index, boarding.call, day, run, leaves)
            rider.spare = min(label.spare, leaves - label.since)
            rider.waiting = not request.comfort or rider.spare == label.spare
            ride(network, rules, bounds, request, work, guide, rider)
            if rider.waiting:
                break
            run += 1


@step
def follow_link(
    network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch, index: int
) -> None:
    """Ride on in the linked run, and open the junction's next link, which no earlier run makes needless."""
    label = work.labels[index]
    link = network.links[label.at]
    junction = network.junctions[link.junction]
    if is_needless(network, rules, bounds, request, work, junction, label.time, label.transfers):
        return
    day = 0
    while True:
        day, leaves = next_linked_day(network, rules, link, label.day, label.time, day)
        if day == NONE or leaves > time_limit(work, label.transfers):
            break
        rider = new_rider(work, index, junction.to_call, day, link.to_run, leaves)
        rider.waiting = False
        if not junction.seated:
            rider.transfers = one_more(label.transfers)
            rider.walk += walk_time(rules, junction.metres)
        ride(network, rules, bounds, request, work, guide, rider)
        day += 1
    open_link(network, rules, request, work, label, junction, label.at + 1, label.bound)


@step
def is_needless(
    network: Network,
    rules: Rules,
    bounds: Bounds,
    request: Pass,
    work: Scratch,
    junction: Record,
    time: int,
    transfers: int,
) -> bool:
    """Whether the junction is closed to this rider, or one as good already waits where it leads."""
    onward = network.calls[junction.to_call]
    transfers = transfers if junction.seated else one_more(transfers)
    if transfers > request.max_transfers or not may_link(network, rules, junction):
        return True
    slot = berth_slot(bounds, request, work, READY, onward.berth)
    return onward.board >= rules.access and is_covered(request, slot, time, transfers)


@step
def open_link(
    network: Network, rules: Rules, request: Pass, work: Scratch, rider: Record, junction: Record, link: int, bound: int
) -> None:
    only_run = NONE if rider.waiting else rider.run
    latest = time_limit(work, rider.transfers) - bound
    link, day, time = next_link(network, rules, junction, link, rider.day, only_run, latest)
    if link != NONE:
        label = draft(work, rider, AT_LINK, link, time, bound)
        label.day, label.run, label.alight = day, network.links[link].run, junction.call
        label.aboard += time - rider.time
        keep(request, work, link_slot(network, work, link))


@step
def new_rider(work: Scratch, parent: int, call: int, day: int, run: int, leaves: int) -> Record:
    """The rider as the vehicle leaves, in the last label, which is kept free for this."""
    work.labels[len(work.labels) - 1] = work.labels[parent]
    rider = work.labels[len(work.labels) - 1]
    rider.parent, rider.board, rider.day, rider.run, rider.time = parent, call, day, run, leaves
    return rider


@step
def ride(
    network: Network, rules: Rules, bounds: Bounds, request: Pass, work: Scratch, guide: Scratch, rider: Record
) -> None:
    """Open a state at each later call, until the ride gets too late or another has been here first."""
    pattern = network.patterns[network.calls[rider.board].pattern]
    start, run, transfers = rules.days[pattern.timezone, rider.day].start, rider.run, rider.transfers
    prefetch(
        network.arrivals,
        pattern.first_time + (run - pattern.first_run) * pattern.calls + rider.board + 1 - pattern.first_call,
    )
    order = rider.day * pattern.runs + run - pattern.first_run
    for call in range(rider.board + 1, pattern.first_call + pattern.calls):
        if not request.comfort and is_passed(work, call, order, transfers, rider.waiting):
            return
        here, time = network.calls[call], start + arrival(network, pattern, call, run)
        berth = here.berth
        prefetch_bound(bounds, work, network.calls[min(call + 2, len(network.calls) - 1)].berth)
        slot = berth_slot(bounds, request, work, ALIGHTED, berth)
        if time + slot.bound > time_limit(work, transfers):
            return
        wanted = here.alight >= rules.access and not is_covered(request, slot, time, transfers)
        if wanted and is_on_course(request, guide, ALIGHTED, berth, time, transfers):
            label = draft(work, rider, ALIGHTED, berth, time, slot.bound)
            label.alight, label.aboard = call, rider.aboard + time - rider.time
            keep(request, work, slot)
            if slot.exit < NEVER:
                tighten(request, work, time + slot.exit, transfers)
        for position in range(here.first_junction, here.end_junction):
            junction = network.junctions[position]
            if not is_needless(network, rules, bounds, request, work, junction, time, transfers):
                open_link(
                    network, rules, request, work, rider, junction, first_link(network, junction, run), slot.bound
                )
