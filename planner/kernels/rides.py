"""The timetable's rules, as every search applies them."""

import math
from typing import Any

import numpy as np

from planner.kernels.jit import kernel, prefetch, step
from planner.kernels.network import FORBIDDEN, NONE, TIMED, USUAL, Network, Rules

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
def is_excepted(network: Network, here: Record, berth: int) -> bool:
    low, high = here.first_exception, here.end_exception
    while low < high:
        middle = (low + high) >> 1
        if network.changes[middle].berth == berth:
            return True
        if network.changes[middle].berth < berth:
            low = middle + 1
        else:
            high = middle
    return False


@step
def list_changes(network: Network, rules: Rules, berth: int, reached: np.ndarray) -> int:
    """Fill `reached` with the berths to which one can change from this one, and count them."""
    here, count = network.berths[berth], 0
    for exceptions in (True, False):
        first, end = (here.first_exception, here.end_exception) if exceptions else (here.first_change, here.end_change)
        for index in range(first, end):
            change = network.changes[index]
            if change.rule == USUAL and not is_near(rules, change):
                break
            seconds = change_time(rules, change)
            for there in range(change.berth, change.berth + change.berths * (change.rule != FORBIDDEN)):
                if exceptions or not is_excepted(network, here, there):
                    reached[count].berth, reached[count].seconds, reached[count].change = there, seconds, index
                    count += 1
    return count


@kernel
def changes_of(network: Network, rules: Rules, berth: int, reached: np.ndarray) -> int:
    return list_changes(network, rules, berth, reached)


@step
def is_running(rules: Rules, today: Record, service: int) -> bool:
    return rules.service_weekdays[today.period, service] & today.weekday != 0


@step
def may_ride(rules: Rules, vehicle: Record) -> bool:
    """For a pattern, or a boarding of one."""
    return vehicle.access >= rules.access and rules.line_allowed[vehicle.line]


@step
def departure(network: Network, pattern: Record, call: int, run: int) -> int:
    index = pattern.first_time + (call - pattern.first_call) * pattern.runs + run - pattern.first_run
    return (
        network.departures[index]
        if index < len(network.departures)
        else network.live_departures[index - len(network.departures)]
    )


@step
def arrival(network: Network, pattern: Record, call: int, run: int) -> int:
    index = pattern.first_time + (run - pattern.first_run) * pattern.calls + call - pattern.first_call
    return (
        network.arrivals[index]
        if index < len(network.arrivals)
        else network.live_arrivals[index - len(network.arrivals)]
    )


@step
def boardings_at(network: Network, berth: int) -> slice:
    return slice(network.berths[berth].first_boarding, network.berths[berth].end_boarding)


@step
def prefetch_departures(network: Network, boarding: Record) -> None:
    """Those that `next_run` looks at first."""
    pattern = network.patterns[boarding.pattern]
    first = pattern.first_time + (boarding.call - pattern.first_call) * pattern.runs
    for quarter in range(4):
        prefetch(network.departures, first + (pattern.runs - 1) * quarter // 3)


@step
def next_run(
    network: Network, rules: Rules, boarding: Record, time: int, latest: int, from_day: int, from_run: int
) -> tuple[int, int, int]:
    """The first run to leave between two times, from the given one on: its day (or NONE), run and departure."""
    for day in range(from_day, rules.days.shape[1]):
        today = rules.days[boarding.timezone, day]
        if today.start + boarding.earliest > latest:
            break
        if today.start + boarding.latest < time or not is_running(rules, today, boarding.service):
            continue
        pattern = network.patterns[boarding.pattern]
        run, count = pattern.first_run, pattern.runs
        while count > 1:
            half = count >> 1
            run += half * (today.start + departure(network, pattern, boarding.call, run + half - 1) < time)
            count -= half
        if day == from_day:
            run = max(run, from_run)
        while run < pattern.first_run + pattern.runs:
            leaves = today.start + departure(network, pattern, boarding.call, run)
            if leaves > latest:
                return NONE, NONE, NONE
            if is_running(rules, today, network.run_service[run]):
                return day, run, leaves
            run += 1
    return NONE, NONE, NONE


@step
def first_link(network: Network, junction: Record, run: int) -> int:
    """The junction's first link from this run or a later one."""
    low, high = junction.first_link, junction.end_link
    while low < high:
        middle = (low + high) >> 1
        if network.links[middle].run < run:
            low = middle + 1
        else:
            high = middle
    return low


@step
def next_link(
    network: Network, rules: Rules, junction: Record, link: int, day: int, only_run: int, latest: int
) -> tuple[int, int, int]:
    """The first link in service from this one on, of `only_run` unless that is NONE: link, day and arrival."""
    pattern = network.patterns[network.calls[junction.call].pattern]
    while day < rules.days.shape[1]:
        today = rules.days[pattern.timezone, day]
        while link < junction.end_link:
            run = network.links[link].run
            if only_run != NONE and run != only_run:
                return NONE, NONE, NONE
            if is_running(rules, today, network.links[link].service) and is_running(
                rules, today, network.run_service[run]
            ):
                time = today.start + arrival(network, pattern, junction.call, run)
                return (link, day, time) if time <= latest else (NONE, NONE, NONE)
            link += 1
        if only_run != NONE or today.start + arrival(network, pattern, junction.call, pattern.first_run) > latest:
            break
        link, day = junction.first_link, day + 1
    return NONE, NONE, NONE


@step
def next_linked_day(
    network: Network, rules: Rules, link: Record, day: int, time: int, from_day: int
) -> tuple[int, int]:
    """The first day, from `from_day` on, whose onward run the link reaches (or NONE), and that run's departure.

    A seat leads to one run. A timed change holds for the onward trip on any day.
    """
    junction = network.junctions[link.junction]
    pattern = network.patterns[network.calls[junction.to_call].pattern]
    first, end = from_day, rules.days.shape[1]
    if junction.seated:
        first, end = max(first, day + link.next_day), min(end, day + link.next_day + 1)
    for onward in range(first, end):
        today = rules.days[pattern.timezone, onward]
        leaves = today.start + departure(network, pattern, junction.to_call, link.to_run)
        if leaves >= time and is_running(rules, today, network.run_service[link.to_run]):
            return onward, leaves
    return NONE, NONE


@step
def may_link(network: Network, rules: Rules, junction: Record) -> bool:
    onward = network.calls[junction.to_call]
    allowed = junction.seated or min(network.calls[junction.call].alight, onward.board) >= rules.access
    return allowed and may_ride(rules, network.patterns[onward.pattern])
