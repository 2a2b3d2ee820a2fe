"""The sweep: a bit-parallel, multi-source earliest-arrival search over a bucket queue.

It finds the earliest arrival at every boarding point for up to 1,024 riders at once. A rider is one origin with one
start time. With no single goal to aim at, A* would have no heuristic to gain from.

Like Dijkstra's algorithm, the sweep handles events in order of time, so a rider's first arrival anywhere is the
earliest. Times are whole seconds, so the priority queue is a bucket for each second (Dial's algorithm). Each event
carries a bitset of riders, and riders who meet on a vehicle go on as one set, which shares the work among them.
riders.py has the bitsets and the queue, stop_lists.py each stop's changes and boardings, and arrivals.py the results.

There are three sorts of event, and each is put back in the queue for its next step:
- A walk (FIRST_WALK, CHANGE) makes its riders ready to board at one boarding point after another, the quickest first.
  FIRST_RIDE is the same, for the ways to a boarding point that take an on-demand ride, and so count as a transfer.
- A ride (BOARD, ARRIVE, DEPART) follows a run from call to call. It starts only where some new rider is ready to board.
  Riders who get off start a CHANGE.
- A LINK takes riders on to another run by an in-seat or timed transfer.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.matrices.arrivals import Arrivals, VisitLog, log_visits, new_arrivals, new_visit_log, own_row
from planner.kernels.matrices.riders import (
    BOARDING,
    NO_EVENT,
    RIDING,
    WALKING,
    EventQueue,
    Levels,
    clear,
    free_event,
    has_any,
    new_event,
    new_event_queue,
    pop_event,
    push_event,
    record_arrival,
    set_only,
    transfer,
)
from planner.kernels.matrices.stop_lists import (
    StopLists,
    changes_from,
    new_boarding_lists,
    new_change_lists,
    new_change_scratch,
    usable_boardings,
)
from planner.kernels.transit.changes import Moves, link_time
from planner.kernels.transit.labels import ALIGHTED, READY
from planner.kernels.transit.network import Changes, Network, Rules
from planner.kernels.transit.runs import (
    arrival,
    departure,
    first_link,
    may_alight,
    may_board,
    may_link,
    next_link,
    next_linked_day,
    next_run,
    run_order,
)
from planner.kernels.vectors import add, copy, has_bits_outside, new_rows, remove

# The kinds of event.
FIRST_WALK, CHANGE, BOARD, ARRIVE, DEPART, LINK, FIRST_RIDE = range(7)
TAKEN = -2  # in `SweepProgress.awaited`: the last run took every rider who was ready
START = layout(origin="i4", time="i4")  # where and when one rider sets out
_LINK_DAY = layout(link="i4", day="i4")


class Sweep(NamedTuple):
    """The read-only input of a sweep. Each list of moves is sorted with the quickest first."""

    network: Network
    horizon: int  # runs that leave after this time are not boarded
    rules: Rules
    changes: Changes
    first_walks: Moves  # per origin
    first_rides: Moves  # per rider: with an on-demand ride
    starts: np.ndarray  # per rider: a START record
    limit: int  # the last second to search
    levels: Levels
    is_wanted: np.ndarray  # per boarding point: whether to record the arrivals there


class SweepProgress(NamedTuple):
    """The state of a sweep, which is kept between calls of `run_sweep`."""

    queue: EventQueue
    arrivals: Arrivals
    log: VisitLog
    changes: StopLists
    change_scratch: np.ndarray
    boardings: StopLists  # up to the horizon
    alighted: np.ndarray  # per boarding point: the riders who have got off here so far
    ready: np.ndarray  # per boarding point: the riders who could board here by now
    # Per call: the `run_order` of the run that the ready riders will board. Otherwise NONE if no run has been looked
    # up yet, NEVER if none leaves before the horizon, or TAKEN.
    awaited: np.ndarray
    all_awaited: np.ndarray  # per boarding point: all its next runs are looked up, so a new rider needs no lookup
    last_link: np.ndarray  # per link group: the link that was taken last, and its day
    linked: np.ndarray  # per link group: the riders who took that link and will try the later links too
    no_wait: np.ndarray  # per link: the riders who took it and left in the same second
    no_wait_time: np.ndarray  # per link: that second


class Room(NamedTuple):
    """How many of each thing a sweep can hold. A sweep that needs more must start again."""

    events: int
    changes: int
    visits: int  # of each rider; 0 if they are not to be logged


def new_progress(sweep: Sweep, room: Room) -> SweepProgress:
    """The large arrays are empty or zero, so the system gives them memory only where the sweep writes to them."""
    network, riders = sweep.network, len(sweep.starts)
    return SweepProgress(
        queue=new_event_queue(sweep.limit, room.events),
        arrivals=new_arrivals(sweep.is_wanted, riders),
        log=new_visit_log(riders, room.visits),
        changes=new_change_lists(network, room.changes),
        change_scratch=new_change_scratch(network),
        boardings=new_boarding_lists(network),
        alighted=new_rows(network.boarding_point_count),
        ready=new_rows(network.boarding_point_count),
        awaited=np.full(len(network.calls), NONE, np.int32),
        all_awaited=np.zeros(network.boarding_point_count, bool),
        last_link=np.zeros(len(network.link_groups), _LINK_DAY),
        linked=new_rows(len(network.link_groups)),
        no_wait=new_rows(len(network.links)),
        no_wait_time=np.zeros(len(network.links), np.int32),
    )


def for_new_horizon(sweep: Sweep, progress: SweepProgress) -> SweepProgress:
    """The same progress, without what was known only up to the last horizon."""
    progress.awaited[progress.awaited == NEVER] = NONE
    return progress._replace(boardings=new_boarding_lists(sweep.network))


@kernel
def run_sweep(sweep: Sweep, progress: SweepProgress, until: int, has_new_horizon: bool) -> None:
    """Resume the sweep, and handle events up to the time `until`.

    After the horizon has moved, waiting riders may have runs that were beyond it, so those are looked up first.
    """
    queue = progress.queue
    clock = queue.clock[0]
    if clock.used == 0:
        set_out(sweep, queue)
    if has_new_horizon:
        for boarding_point in range(len(progress.ready)):
            if has_any(progress.ready[boarding_point]):
                await_runs(sweep, progress, boarding_point, False)
    while clock.time <= until and clock.queued > 0 and not clock.full:
        index = pop_event(queue)
        if index == NO_EVENT:
            clock.time += 1
            continue
        kind = queue.events[index].kind
        if kind in (FIRST_WALK, FIRST_RIDE, CHANGE):
            from_origin = sweep.first_walks.items if kind == FIRST_WALK else sweep.first_rides.items
            walk_on(sweep, progress, index, progress.changes.items if kind == CHANGE else from_origin)
        elif kind == LINK:
            take_link(sweep, progress, index)
        else:
            ride_on(sweep, progress, index)


@inlined
def set_out(sweep: Sweep, queue: EventQueue) -> None:
    for rider in range(len(sweep.starts)):
        start = sweep.starts[rider]
        start_moves(sweep, queue, FIRST_WALK, sweep.first_walks.first, start.origin, rider)
        if sweep.first_rides.first[rider] < sweep.first_rides.first[rider + 1]:
            index = start_moves(sweep, queue, FIRST_RIDE, sweep.first_rides.first, rider, rider)
            transfer(queue.riders[index], sweep.levels)


@inlined
def start_moves(sweep: Sweep, queue: EventQueue, kind: int, first: np.ndarray, owner: int, rider: int) -> int:
    """Schedule the moves of `owner` for one rider, and return the event. `first` has the offsets of the moves."""
    index, time = new_event(queue, kind, first[owner]), sweep.starts[rider].time
    queue.events[index].end, queue.events[index].since = first[owner + 1], time
    set_only(queue.riders[index], rider, sweep.levels)
    push_event(queue, index, time, WALKING)
    return index


@inlined
def walk_on(sweep: Sweep, progress: SweepProgress, index: int, moves: np.ndarray) -> None:
    """Finish the moves that end now, then wait for the next move that takes any of these riders somewhere new."""
    queue = progress.queue
    event, riders, now = queue.events[index], queue.riders[index], queue.clock[0].time
    for position in range(event.at, event.end):
        move = moves[position]
        if not has_bits_outside(riders, progress.ready[move.boarding_point]):
            continue
        if event.since + move.seconds > now:
            event.at = position
            push_event(queue, index, event.since + move.seconds, WALKING)
            return
        ready = progress.ready[move.boarding_point]
        log_visits(progress.log, sweep.levels, riders, ready, READY, move.boarding_point, now)
        add(ready, riders)
        if not progress.all_awaited[move.boarding_point]:
            await_runs(sweep, progress, move.boarding_point, True)
    free_event(queue, index)


@inlined
def await_runs(sweep: Sweep, progress: SweepProgress, boarding_point: int, is_anyone_new: bool) -> None:
    """Schedule the boarding of each pattern's next run here, unless an earlier run took every rider who is ready."""
    network, queue = sweep.network, progress.queue
    progress.all_awaited[boarding_point] = is_anyone_new
    usable = usable_boardings(progress.boardings, network, sweep.rules, sweep.horizon, boarding_point)
    for boarding in progress.boardings.items[usable]:
        awaited = progress.awaited[boarding.call]
        if not (awaited == NONE or (awaited == TAKEN and is_anyone_new)):
            continue
        day, run, leaves = next_run(network, sweep.rules.days, boarding, queue.clock[0].time, sweep.horizon, 0, 0)
        if day == NONE:
            progress.awaited[boarding.call] = NEVER
            continue
        progress.awaited[boarding.call] = run_order(network.patterns[boarding.pattern], day, run)
        index = new_event(queue, BOARD, boarding.call)
        queue.events[index].day, queue.events[index].run, queue.events[index].waiting = day, run, True
        push_event(queue, index, leaves, BOARDING)


@inlined
def ride_on(sweep: Sweep, progress: SweepProgress, index: int) -> None:
    """Handle a vehicle at one call: riders get off and on, and the vehicle leaves for its next call."""
    network, queue = sweep.network, progress.queue
    event, riders = queue.events[index], queue.riders[index]
    call = network.calls[event.at]
    pattern = network.patterns[call.pattern]
    is_awaited = progress.awaited[event.at] == run_order(pattern, event.day, event.run)
    day_start = sweep.rules.days.records[pattern.timezone, event.day].start
    may_join = event.waiting and may_board(sweep.rules.vehicles, call)
    if event.kind == BOARD:
        if not is_awaited:  # the run was already being followed, and has picked these riders up
            free_event(queue, index)
            return
        clear(riders)
    elif event.kind == ARRIVE:
        if may_alight(sweep.rules.vehicles, call) and has_bits_outside(riders, progress.alighted[call.boarding_point]):
            alight(sweep, progress, riders, call.boarding_point)
        for link_group in network.link_groups[call.first_link_group : call.end_link_group]:
            reach_link_group(sweep, queue, index, link_group)
        if event.at == pattern.first_call + pattern.calls - 1:
            free_event(queue, index)
            return
        leaves = day_start + departure(network, pattern, event.at, event.run)
        if leaves > queue.clock[0].time:
            event.kind = DEPART
            push_event(queue, index, leaves, RIDING)
            return
        if leaves < queue.clock[0].time:  # the vehicle is late, and its new riders had to board by the timetable
            may_join = False
    if may_join:
        add(riders, progress.ready[call.boarding_point])
        if is_awaited:
            progress.awaited[event.at], progress.all_awaited[call.boarding_point] = TAKEN, False
    event.kind, event.at = ARRIVE, event.at + 1
    push_event(queue, index, day_start + arrival(network, pattern, event.at, event.run), RIDING)


@inlined
def alight(sweep: Sweep, progress: SweepProgress, on_board: np.ndarray, boarding_point: int) -> None:
    """Record the arrival of the riders who have not got off here before, and start their changes."""
    queue, now = progress.queue, progress.queue.clock[0].time
    first, end = changes_from(
        progress.changes, sweep.changes, sweep.rules.changing, boarding_point, progress.change_scratch
    )
    if first == NONE:
        queue.clock[0].full = True
    index = new_event(queue, CHANGE, first)
    event, riders, alighted = queue.events[index], queue.riders[index], progress.alighted[boarding_point]
    event.end, event.since = end, now
    log_visits(progress.log, sweep.levels, on_board, alighted, ALIGHTED, boarding_point, now)
    copy(riders, on_board)
    remove(riders, alighted)
    add(alighted, riders)
    if sweep.is_wanted[boarding_point]:
        record_arrival(riders, sweep.levels, now, progress.arrivals.packed[own_row(progress.arrivals, boarding_point)])
    transfer(riders, sweep.levels)
    push_event(queue, index, now, WALKING)


@inlined
def reach_link_group(sweep: Sweep, queue: EventQueue, ride: int, link_group: Record) -> None:
    """Start a LINK event for the riders of the event `ride`, whose vehicle has reached a call with links."""
    if not may_link(sweep.network, sweep.rules.vehicles, link_group):
        return
    vehicle = queue.events[ride]
    index = new_event(queue, LINK, first_link(sweep.network, link_group, vehicle.run))
    event = queue.events[index]
    event.day, event.run, event.waiting = vehicle.day, vehicle.run, vehicle.waiting
    copy(queue.riders[index], queue.riders[ride])
    if not link_group.seated:
        transfer(queue.riders[index], sweep.levels)
    await_link(sweep, queue, index, link_group)


@inlined
def await_link(sweep: Sweep, queue: EventQueue, index: int, link_group: Record) -> None:
    """Schedule the event for the next link of the group that its riders can take.

    A later run may have a link that their own run lacks, so riders who could have waited try every later link too.
    """
    event = queue.events[index]
    only_run = NONE if event.waiting else event.run
    link, day, time = next_link(sweep.network, sweep.rules.days, link_group, event.at, event.day, only_run, sweep.limit)
    event.at, event.day = link, day
    push_event(queue, index, NEVER if link == NONE else time, RIDING)


@inlined
def take_link(sweep: Sweep, progress: SweepProgress, index: int) -> None:
    """Put the riders on the run that the link leads to, then wait for the group's next link."""
    network, rules, queue = sweep.network, sweep.rules, progress.queue
    event, riders = queue.events[index], queue.riders[index]
    link = network.links[event.at]
    link_group = network.link_groups[link.link_group]
    if not keep_newcomers(sweep, progress, event, riders):
        free_event(queue, index)
        return
    ready = queue.clock[0].time + link_time(network, sweep.changes, rules.changing, link_group)
    day = 0
    while True:
        day, leaves = next_linked_day(network, rules.days, link, event.day, ready, day)
        if day == NONE or leaves > sweep.limit:
            break
        onward = new_event(queue, DEPART, link_group.to_call)
        queue.events[onward].day, queue.events[onward].run, queue.events[onward].waiting = day, link.to_run, False
        copy(queue.riders[onward], riders)
        if leaves > queue.clock[0].time or is_first_time_round(progress, event.at, queue.riders[onward]):
            push_event(queue, onward, leaves, RIDING)
        else:
            free_event(queue, onward)
        day += 1
    event.at += 1
    await_link(sweep, queue, index, link_group)


@inlined
def is_first_time_round(progress: SweepProgress, link: int, riders: np.ndarray) -> bool:
    """Remove the riders who have already taken this link in this second, and say whether any are left.

    Links and rides that take no time may form a cycle, which would otherwise never end.
    """
    now = progress.queue.clock[0].time
    if progress.no_wait_time[link] != now:
        progress.no_wait_time[link] = now
        clear(progress.no_wait[link])
    any_left = remove(riders, progress.no_wait[link])
    add(progress.no_wait[link], riders)
    return any_left


@inlined
def keep_newcomers(sweep: Sweep, progress: SweepProgress, event: Record, riders: np.ndarray) -> bool:
    """Remove the riders who have taken this link already or can board where it leads. Say whether any are left."""
    link_group = sweep.network.links[event.at].link_group
    onward = sweep.network.calls[sweep.network.link_groups[link_group].to_call]
    if may_board(sweep.rules.vehicles, onward):
        remove(riders, progress.ready[onward.boarding_point])
    last, linked = progress.last_link[link_group], progress.linked[link_group]
    if last.link != event.at or last.day != event.day:
        last.link, last.day = event.at, event.day
        clear(linked)
    any_left = remove(riders, linked)
    if event.waiting:
        add(linked, riders)
    return any_left
