"""The earliest arrival everywhere, for hundreds of riders at once. With no goal to aim at, this beats A*.

It goes through time second by second, as Dijkstra's algorithm would. Riders who meet on a vehicle go on as one set,
and a vehicle is followed only from where someone new is ready to board it.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.matrices.riders import (
    BOARDING,
    LEVEL_BITS,
    NO_EVENT,
    RIDING,
    WALKING,
    Agenda,
    Levels,
    clear,
    drop,
    has_any,
    new_agenda,
    new_event,
    note_arrival,
    put,
    set_only,
    take,
    transfer,
)
from planner.kernels.transit.changes import Moves, link_time
from planner.kernels.transit.network import Changes, Network, Rules
from planner.kernels.transit.rides import (
    arrival,
    boardings_at,
    departure,
    first_link,
    is_running,
    may_alight,
    may_board,
    may_link,
    may_ride,
    next_link,
    next_linked_day,
    next_run,
    run_order,
)
from planner.kernels.vectors import add, copy, has_more, new_rows, remove

# The kinds of event.
FIRST_WALK, CHANGE, BOARD, ARRIVE, DEPART, LINK = 0, 1, 2, 3, 4, 5
TAKEN = -2  # for an awaited run: the last one took all who were ready
START = layout(origin="i4", time="i4")  # of one rider
_LINK_DAY = layout(link="i4", day="i4")


class Sweep(NamedTuple):
    """What one sweep looks for. Each list of moves has the quickest first."""

    network: Network  # with only the boardings that the rider may use, up to the horizon
    horizon: int
    rules: Rules
    changes: Moves  # as this rider makes them
    listed_changes: Changes  # for the walks of timed links
    first_walks: Moves  # per origin
    starts: np.ndarray  # per rider
    limit: int
    levels: Levels
    rows: np.ndarray  # per boarding point: its row of arrivals, or NONE if they are not wanted


class SweepProgress(NamedTuple):
    agenda: Agenda
    arrivals: np.ndarray  # [row, rider]
    alighted: np.ndarray  # per boarding point: the riders who have, by now
    ready: np.ndarray  # per boarding point: those who could board
    awaited: np.ndarray  # per call: the order of the run that they will board; NEVER before the horizon; NONE; or TAKEN
    all_awaited: np.ndarray  # per boarding point: that is so for all its boardings
    last_link: np.ndarray  # per link group: the last that was taken
    linked: np.ndarray  # per link group: who took that, and will take the later ones
    at_once: np.ndarray  # per link: who went on by it without a second's wait
    at_once_time: np.ndarray  # per link: when


def new_progress(sweep: Sweep, events: int) -> SweepProgress:
    network = sweep.network
    return SweepProgress(
        agenda=new_agenda(sweep.limit, events),
        arrivals=np.full((sweep.rows.max(initial=NONE) + 1, len(sweep.starts)), NEVER, np.int32),
        alighted=new_rows(network.boarding_point_count),
        ready=new_rows(network.boarding_point_count),
        awaited=np.full(len(network.calls), NONE, np.int32),
        all_awaited=np.zeros(network.boarding_point_count, bool),
        last_link=np.zeros(len(network.link_groups), _LINK_DAY),
        linked=new_rows(len(network.link_groups)),
        at_once=new_rows(len(network.links)),
        at_once_time=np.zeros(len(network.links), np.int32),
    )


@kernel
def mark_due(network: Network, rules: Rules, horizon: int, is_due: np.ndarray) -> None:
    """The boardings that the rider may use up to then. Most belong to other days, and a sweep would meet every one."""
    for index in range(len(is_due)):
        boarding, due = network.boardings[index], False
        for day in rules.days.records[boarding.timezone]:
            if day.start + boarding.earliest > horizon:
                break
            due |= day.start + boarding.latest >= 0 and is_running(rules.days.service_weekdays, day, boarding.service)
        is_due[index] = due and may_ride(rules.vehicles, boarding)


@kernel
def run_sweep(sweep: Sweep, progress: SweepProgress, until: int, has_new_horizon: bool) -> None:
    """Go on from where it paused, up to this time."""
    agenda = progress.agenda
    clock = agenda.clock[0]
    if clock.used == 0:
        set_out(sweep, agenda)
    if has_new_horizon:
        for boarding_point in range(len(progress.ready)):
            if has_any(progress.ready[boarding_point]):
                await_runs(sweep, progress, boarding_point, False)
    while clock.time <= until and clock.listed > 0 and not clock.full:
        index = take(agenda)
        if index == NO_EVENT:
            clock.time += 1
            continue
        kind = agenda.events[index].kind
        if kind in (FIRST_WALK, CHANGE):
            walk_on(sweep, progress, index, sweep.changes.items if kind == CHANGE else sweep.first_walks.items)
        elif kind == LINK:
            take_link(sweep, progress, index)
        else:
            ride_on(sweep, progress, index)


@inlined
def set_out(sweep: Sweep, agenda: Agenda) -> None:
    for rider in range(len(sweep.starts)):
        start = sweep.starts[rider]
        index = new_event(agenda, FIRST_WALK, sweep.first_walks.first[start.origin])
        agenda.events[index].end, agenda.events[index].since = sweep.first_walks.first[start.origin + 1], start.time
        set_only(agenda.riders[index], rider, sweep.levels)
        put(agenda, index, start.time, WALKING)


@inlined
def walk_on(sweep: Sweep, progress: SweepProgress, index: int, moves: np.ndarray) -> None:
    """Make the moves that end now, and wait for the next that leads where one of these riders has not been."""
    agenda = progress.agenda
    event, riders, now = agenda.events[index], agenda.riders[index], agenda.clock[0].time
    for position in range(event.at, event.end):
        move = moves[position]
        if not has_more(riders, progress.ready[move.boarding_point]):
            continue
        if event.since + move.seconds > now:
            event.at = position
            put(agenda, index, event.since + move.seconds, WALKING)
            return
        add(progress.ready[move.boarding_point], riders)
        if not progress.all_awaited[move.boarding_point]:
            await_runs(sweep, progress, move.boarding_point, True)
    drop(agenda, index)


@inlined
def await_runs(sweep: Sweep, progress: SweepProgress, boarding_point: int, is_anyone_new: bool) -> None:
    """The next run of each pattern must be followed, unless one has already taken all who are ready here."""
    network, agenda = sweep.network, progress.agenda
    progress.all_awaited[boarding_point] = is_anyone_new
    for boarding in network.boardings[boardings_at(network, boarding_point)]:
        awaited = progress.awaited[boarding.call]
        if not (awaited == NONE or (awaited == TAKEN and is_anyone_new)):
            continue
        day, run, leaves = next_run(network, sweep.rules.days, boarding, agenda.clock[0].time, sweep.horizon, 0, 0)
        if day == NONE:
            progress.awaited[boarding.call] = NEVER
            continue
        progress.awaited[boarding.call] = run_order(network.patterns[boarding.pattern], day, run)
        index = new_event(agenda, BOARD, boarding.call)
        agenda.events[index].day, agenda.events[index].run, agenda.events[index].waiting = day, run, True
        put(agenda, index, leaves, BOARDING)


@inlined
def ride_on(sweep: Sweep, progress: SweepProgress, index: int) -> None:
    """A vehicle at one call: riders get off and on, and it leaves for the next."""
    network, agenda = sweep.network, progress.agenda
    event, riders = agenda.events[index], agenda.riders[index]
    call = network.calls[event.at]
    pattern = network.patterns[call.pattern]
    is_awaited = progress.awaited[event.at] == run_order(pattern, event.day, event.run)
    day_start = sweep.rules.days.records[pattern.timezone, event.day].start
    may_join = event.waiting and may_board(sweep.rules.vehicles, call)
    if event.kind == BOARD:
        if not is_awaited:  # it was under way already
            drop(agenda, index)
            return
        clear(riders)
    elif event.kind == ARRIVE:
        if may_alight(sweep.rules.vehicles, call) and has_more(riders, progress.alighted[call.boarding_point]):
            alight(sweep, progress, riders, call.boarding_point)
        for link_group in network.link_groups[call.first_link_group : call.end_link_group]:
            reach_link_group(sweep, agenda, index, link_group)
        if event.at == pattern.first_call + pattern.calls - 1:
            drop(agenda, index)
            return
        leaves = day_start + departure(network, pattern, event.at, event.run)
        if leaves > agenda.clock[0].time:
            event.kind = DEPART
            put(agenda, index, leaves, RIDING)
            return
        if leaves < agenda.clock[0].time:  # the vehicle is late, and its new riders had to board by the timetable
            may_join = False
    if may_join:
        add(riders, progress.ready[call.boarding_point])
        if is_awaited:
            progress.awaited[event.at], progress.all_awaited[call.boarding_point] = TAKEN, False
    event.kind, event.at = ARRIVE, event.at + 1
    put(agenda, index, day_start + arrival(network, pattern, event.at, event.run), RIDING)


@inlined
def alight(sweep: Sweep, progress: SweepProgress, on_board: np.ndarray, boarding_point: int) -> None:
    agenda, now = progress.agenda, progress.agenda.clock[0].time
    index = new_event(agenda, CHANGE, sweep.changes.first[boarding_point])
    event, riders = agenda.events[index], agenda.riders[index]
    event.end, event.since = sweep.changes.first[boarding_point + 1], now
    copy(riders, on_board)
    remove(riders, progress.alighted[boarding_point])
    add(progress.alighted[boarding_point], riders)
    if sweep.rows[boarding_point] != NONE:
        note_arrival(riders, sweep.levels, now, progress.arrivals[sweep.rows[boarding_point]])
    transfer(riders, sweep.levels)
    put(agenda, index, now, WALKING)


@inlined
def reach_link_group(sweep: Sweep, agenda: Agenda, ride: int, link_group: Record) -> None:
    if not may_link(sweep.network, sweep.rules.vehicles, link_group):
        return
    vehicle = agenda.events[ride]
    index = new_event(agenda, LINK, first_link(sweep.network, link_group, vehicle.run))
    event = agenda.events[index]
    event.day, event.run, event.waiting = vehicle.day, vehicle.run, vehicle.waiting
    copy(agenda.riders[index], agenda.riders[ride])
    if not link_group.seated:
        transfer(agenda.riders[index], sweep.levels)
    await_link(sweep, agenda, index, link_group)


@inlined
def await_link(sweep: Sweep, agenda: Agenda, index: int, link_group: Record) -> None:
    """A later run may have a link that this one lacks, so riders who could wait go through them all."""
    event = agenda.events[index]
    only_run = NONE if event.waiting else event.run
    link, day, time = next_link(sweep.network, sweep.rules.days, link_group, event.at, event.day, only_run, sweep.limit)
    event.at, event.day = link, day
    put(agenda, index, NEVER if link == NONE else time, RIDING)


@inlined
def take_link(sweep: Sweep, progress: SweepProgress, index: int) -> None:
    network, rules, agenda = sweep.network, sweep.rules, progress.agenda
    event, riders = agenda.events[index], agenda.riders[index]
    link = network.links[event.at]
    link_group = network.link_groups[link.link_group]
    if not keep_newcomers(sweep, progress, event, riders):
        drop(agenda, index)
        return
    ready = agenda.clock[0].time + link_time(network, sweep.listed_changes, rules.changing, link_group)
    day = 0
    while True:
        day, leaves = next_linked_day(network, rules.days, link, event.day, ready, day)
        if day == NONE or leaves > sweep.limit:
            break
        onward = new_event(agenda, DEPART, link_group.to_call)
        agenda.events[onward].day, agenda.events[onward].run, agenda.events[onward].waiting = day, link.to_run, False
        copy(agenda.riders[onward], riders)
        if leaves > agenda.clock[0].time or is_first_time_round(progress, event.at, agenda.riders[onward]):
            put(agenda, onward, leaves, RIDING)
        else:
            drop(agenda, onward)
        day += 1
    event.at += 1
    await_link(sweep, agenda, index, link_group)


@inlined
def is_first_time_round(progress: SweepProgress, link: int, riders: np.ndarray) -> bool:
    """Links and rides that take no time may form a circle. Leave out those who have been round it."""
    now = progress.agenda.clock[0].time
    if progress.at_once_time[link] != now:
        progress.at_once_time[link] = now
        clear(progress.at_once[link])
    any_left = remove(riders, progress.at_once[link])
    add(progress.at_once[link], riders)
    return any_left


@inlined
def keep_newcomers(sweep: Sweep, progress: SweepProgress, event: Record, riders: np.ndarray) -> bool:
    """Leave out those who have taken this link already, or can board where it leads. Says whether any are left."""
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


@kernel
def read_off(arrivals: np.ndarray, rows: np.ndarray, last_walks: Moves, due: np.ndarray, found: np.ndarray) -> bool:
    """Fill `found`, as [target, rider], with the arrivals by each target's last walks.

    It gives up, and says so, at the first target that a rider reaches later than is `due` for that rider.
    """
    for target in range(len(found)):
        best = found[target]
        for rider in range(len(best)):
            best[rider] = NEVER
        walks = last_walks.items[last_walks.first[target] : last_walks.first[target + 1]]
        for walk in walks:
            there, walking = arrivals[rows[walk.boarding_point]], np.int32(walk.seconds << LEVEL_BITS)
            for rider in range(len(best)):
                best[rider] = min(best[rider], np.int32(there[rider] + walking))
        is_late = False
        for rider in range(len(best)):
            is_late |= best[rider] > due[rider]
        if is_late and len(walks) > 0:
            return False
    return True
