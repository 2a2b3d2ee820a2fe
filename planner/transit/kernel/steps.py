"""The timetable's rules, as every search applies them."""

import math
from typing import Any

import numpy as np

from planner.transit.kernel.jit import kernel, prefetch, step
from planner.transit.kernel.network import FORBIDDEN, NONE, TIMED, USUAL, Network, Rules

Record = Any  # one element of a structured array


@step
def walk_time(rules: Rules, metres: float) -> int:
    return math.ceil(metres * rules.pace)


@step
def is_near(rules: Rules, change: Record) -> bool:
    return change.radius <= rules.max_walk


@step
def change_time(rules: Rules, change: Record) -> int:
    if change.rule == TIMED:
        return 0
    if change.rule >= 0:
        return change.rule + rules.transfer_margin
    return max(rules.transfer_time, walk_time(rules, change.metres)) + rules.transfer_margin


@step
def is_excepted(net: Network, here: Record, berth: int) -> bool:
    low, high = here.first_exception, here.end_exception
    while low < high:
        middle = (low + high) >> 1
        if net.changes[middle].berth == berth:
            return True
        if net.changes[middle].berth < berth:
            low = middle + 1
        else:
            high = middle
    return False


@step
def list_changes(net: Network, rules: Rules, berth: int, reached: np.ndarray) -> int:
    """Fill `reached` with the berths to which one can change from this one, and count them."""
    here, count = net.berths[berth], 0
    for exceptions in (True, False):
        first, end = (here.first_exception, here.end_exception) if exceptions else (here.first_change, here.end_change)
        for index in range(first, end):
            change = net.changes[index]
            if change.rule == USUAL and not is_near(rules, change):
                break
            seconds = change_time(rules, change)
            for there in range(change.berth, change.berth + change.berths * (change.rule != FORBIDDEN)):
                if exceptions or not is_excepted(net, here, there):
                    reached[count].berth, reached[count].seconds, reached[count].change = there, seconds, index
                    count += 1
    return count


@kernel
def changes_of(net: Network, rules: Rules, berth: int, reached: np.ndarray) -> int:
    return list_changes(net, rules, berth, reached)


@step
def is_running(rules: Rules, today: Record, service: int) -> bool:
    return rules.service_weekdays[today.period, service] & today.weekday != 0


@step
def may_ride(rules: Rules, vehicle: Record) -> bool:
    """For a pattern, or a boarding of one."""
    return vehicle.access >= rules.access and rules.line_allowed[vehicle.line]


@step
def departure(net: Network, pattern: Record, call: int, run: int) -> int:
    index = pattern.first_time + (call - pattern.first_call) * pattern.runs + run - pattern.first_run
    return net.departures[index] if index < len(net.departures) else net.live_departures[index - len(net.departures)]


@step
def arrival(net: Network, pattern: Record, call: int, run: int) -> int:
    index = pattern.first_time + (run - pattern.first_run) * pattern.calls + call - pattern.first_call
    return net.arrivals[index] if index < len(net.arrivals) else net.live_arrivals[index - len(net.arrivals)]


@step
def boardings_at(net: Network, berth: int) -> slice:
    return slice(net.berths[berth].first_boarding, net.berths[berth].end_boarding)


@step
def prefetch_departures(net: Network, boarding: Record) -> None:
    """Those that `next_run` looks at first."""
    pattern = net.patterns[boarding.pattern]
    first = pattern.first_time + (boarding.call - pattern.first_call) * pattern.runs
    for quarter in range(4):
        prefetch(net.departures, first + (pattern.runs - 1) * quarter // 3)


@step
def next_run(
    net: Network, rules: Rules, boarding: Record, time: int, latest: int, from_day: int, from_run: int
) -> tuple[int, int, int]:
    """The first run to leave between two times, from the given one on: its day (or NONE), run and departure."""
    for day in range(from_day, rules.days.shape[1]):
        today = rules.days[boarding.zone, day]
        if today.start + boarding.earliest > latest:
            break
        if today.start + boarding.latest < time or not is_running(rules, today, boarding.service):
            continue
        pattern = net.patterns[boarding.pattern]
        run, count = pattern.first_run, pattern.runs
        while count > 1:
            half = count >> 1
            run += half * (today.start + departure(net, pattern, boarding.call, run + half - 1) < time)
            count -= half
        if day == from_day:
            run = max(run, from_run)
        while run < pattern.first_run + pattern.runs:
            leaves = today.start + departure(net, pattern, boarding.call, run)
            if leaves > latest:
                return NONE, NONE, NONE
            if is_running(rules, today, net.run_service[run]):
                return day, run, leaves
            run += 1
    return NONE, NONE, NONE


@step
def first_link(net: Network, junction: Record, run: int) -> int:
    """The junction's first link from this run or a later one."""
    low, high = junction.first_link, junction.end_link
    while low < high:
        middle = (low + high) >> 1
        if net.links[middle].run < run:
            low = middle + 1
        else:
            high = middle
    return low


@step
def next_link(
    net: Network, rules: Rules, junction: Record, link: int, day: int, only_run: int, latest: int
) -> tuple[int, int, int]:
    """The first link in service from this one on, of `only_run` unless that is NONE: link, day and arrival."""
    pattern = net.patterns[net.calls[junction.call].pattern]
    while day < rules.days.shape[1]:
        today = rules.days[pattern.zone, day]
        while link < junction.end_link:
            run = net.links[link].run
            if only_run != NONE and run != only_run:
                return NONE, NONE, NONE
            if is_running(rules, today, net.links[link].service) and is_running(rules, today, net.run_service[run]):
                time = today.start + arrival(net, pattern, junction.call, run)
                return (link, day, time) if time <= latest else (NONE, NONE, NONE)
            link += 1
        if only_run != NONE or today.start + arrival(net, pattern, junction.call, pattern.first_run) > latest:
            break
        link, day = junction.first_link, day + 1
    return NONE, NONE, NONE


@step
def next_linked_day(net: Network, rules: Rules, link: Record, day: int, time: int, from_day: int) -> tuple[int, int]:
    """The first day, from `from_day` on, whose onward run the link reaches (or NONE), and that run's departure.

    A seat leads to one run. A timed change holds for the onward trip on any day.
    """
    junction = net.junctions[link.junction]
    pattern = net.patterns[net.calls[junction.to_call].pattern]
    first, end = from_day, rules.days.shape[1]
    if junction.seated:
        first, end = max(first, day + link.next_day), min(end, day + link.next_day + 1)
    for onward in range(first, end):
        today = rules.days[pattern.zone, onward]
        leaves = today.start + departure(net, pattern, junction.to_call, link.to_run)
        if leaves >= time and is_running(rules, today, net.run_service[link.to_run]):
            return onward, leaves
    return NONE, NONE


@step
def may_link(net: Network, rules: Rules, junction: Record) -> bool:
    onward = net.calls[junction.to_call]
    allowed = junction.seated or min(net.calls[junction.call].alight, onward.board) >= rules.access
    return allowed and may_ride(rules, net.patterns[onward.pattern])
