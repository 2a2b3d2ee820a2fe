"""The successors of a rider on foot: the first walk, a change, and the last walk."""

from planner.kernels.changes import is_near, list_changes, walking_time
from planner.kernels.heuristic import with_detour
from planner.kernels.jit import step
from planner.kernels.labels import ALIGHTED, GOAL, GOAL_SLOT, ORIGIN, READY, Memory, Request
from planner.kernels.network import NEVER, NONE, TIMED, Record, Space
from planner.kernels.order import least_for_catching, priority
from planner.kernels.reached import (
    berth_slot,
    draft,
    guided_penalty,
    has_runs_left,
    is_covered,
    keep,
    least_to_come,
    one_more,
    prefetch_berth_slot,
    slot_index,
    time_limit,
)
from planner.kernels.restrictions import is_usable, vias_after
from planner.kernels.rides import boardings_at, may_ride, next_run


@step
def walk_to_stops(space: Space, request: Request, memory: Memory, index: int) -> None:
    for walk in space.first_walks:
        if not is_near(space.rules.changing, walk):
            continue
        seconds = walking_time(space.rules.changing, walk)
        for berth in range(walk.berth, walk.berth + walk.berths):
            if request.order.early_start:
                meet_each_run(space, request, memory, index, walk, berth, seconds)
            else:
                get_ready(space, request, memory, index, walk, berth, seconds, 0, memory.labels[index].transfers)


@step
def meet_each_run(
    space: Space, request: Request, memory: Memory, index: int, walk: Record, berth: int, seconds: int
) -> None:
    """Start just in time for each run that leaves the berth, for as long as the guide has been there."""
    origin, network = memory.labels[index], space.network
    ready = origin.time + seconds
    if guided_penalty(space, request.guide, READY, berth, ready, origin.transfers, len(space.through)) == NEVER:
        return
    for boarding in network.boardings[boardings_at(network, berth)]:
        if not (has_runs_left(memory, boarding, ready) and may_ride(space.rules.vehicles, boarding)):
            continue
        day = run = 0
        while True:
            day, run, leaves = next_run(network, space.rules.days, boarding, ready, request.limit, day, run)
            if day == NONE:
                break
            if guided_penalty(space, request.guide, READY, berth, leaves, 0, len(space.through)) == NEVER:
                break
            get_ready(space, request, memory, index, walk, berth, seconds, leaves - ready, origin.transfers)
            run += 1


@step
def walk_to_goal(space: Space, request: Request, memory: Memory, index: int) -> None:
    label = memory.labels[index]
    seconds = berth_slot(space, memory, ALIGHTED, label.at).last_walk
    if seconds == NEVER or label.vias < len(space.through):
        return
    time, penalty = label.time + seconds, label.penalty + request.order.walking * seconds
    if time <= time_limit(memory, label.transfers):
        goal = draft(memory, label, GOAL, NONE, time, 0, priority(request.order, time, penalty))
        goal.parent, goal.walk, goal.penalty = index, label.walk + seconds, penalty
        keep(space, request, memory, memory.slots[GOAL_SLOT])


@step
def change(space: Space, request: Request, memory: Memory, index: int) -> None:
    label = memory.labels[index]
    transfers = one_more(label.transfers)
    if transfers > request.max_transfers:
        return
    count = 0
    for way in memory.changes[: list_changes(space.changes, space.rules.changing, label.at, memory.changes)]:
        # Most changes lead where a better label is already. They are sifted out without a branch, which pays here.
        slot, time = memory.slots[slot_index(READY, way.berth)], label.time + way.seconds - request.order.comfortable
        is_known = slot.generation == memory.tally[0].generation
        memory.changes[count] = way
        is_beaten = is_known & is_covered(request, slot, time, transfers, label.penalty, label.vias)
        count += is_usable(space, way.berth) & ~is_beaten
    for way in memory.changes[:count]:
        prefetch_berth_slot(space.bounds, memory, way.berth)
    for way in memory.changes[:count]:
        get_ready(space, request, memory, index, space.changes.items[way.change], way.berth, way.seconds, 0, transfers)


@step
def get_ready(
    space: Space,
    request: Request,
    memory: Memory,
    parent: int,
    way: Record,
    berth: int,
    seconds: int,
    delay: int,
    transfers: int,
) -> None:
    """`delay` is how much later than its origin's time the search chooses to start."""
    if not is_usable(space, berth):
        return
    before, order = memory.labels[parent], request.order
    time, vias = before.time + delay + seconds, vias_after(space, before.vias, berth)
    guided = guided_penalty(space, request.guide, READY, berth, time, transfers, vias)
    if guided == NEVER:
        return
    slot = berth_slot(space, memory, READY, berth)
    bound = with_detour(space, memory, berth, vias, slot.bound)
    if time + bound > time_limit(memory, transfers):
        return
    walk, timed = walking_time(space.rules.changing, way), way.rule == TIMED or before.kind == ORIGIN
    penalty = before.penalty + order.walking * walk - order.early_start * delay
    to_come = least_for_catching(order, timed) + least_to_come(request, READY, berth, slot)
    least = priority(order, time + bound, penalty + max(guided, to_come))
    if least > memory.tally[0].most:
        return
    if is_covered(request, slot, time - order.comfortable if timed else time, transfers, penalty, before.vias):
        return
    label = draft(memory, before, READY, berth, time, bound, least)
    label.parent, label.transfers, label.change_time = parent, transfers, seconds
    label.walk, label.timed, label.penalty, label.start = before.walk + walk, timed, penalty, before.start + delay
    keep(space, request, memory, slot)
