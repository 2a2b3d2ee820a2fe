"""The timetable look-ups that every search shares: a run's times, the next run from a stop, and the next link."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Record, layout
from planner.kernels.jit import inlined, kernel, prefetch
from planner.kernels.transit import rules
from planner.kernels.transit.changes import link_time
from planner.kernels.transit.network import Changes, Days, Network, Rules, Vehicles

OTHER_RUN = layout(run="i4", board="i4", alight="i4")  # board and alight are positions in the run's trip

is_running, is_day_in_window = inlined(rules.is_running), inlined(rules.is_day_in_window)
may_ride, may_board, may_alight = inlined(rules.may_ride), inlined(rules.may_board), inlined(rules.may_alight)


@inlined
def departure(network: Network, pattern: Record, call: int, run: int) -> int:
    index = pattern.first_time + (call - pattern.first_call) * pattern.runs + run - pattern.first_run
    if index < len(network.departures):
        return network.departures[index]
    return network.live_departures[index - len(network.departures)]


@inlined
def arrival(network: Network, pattern: Record, call: int, run: int) -> int:
    index = arrival_index(pattern, call, run)
    if index < len(network.arrivals):
        return network.arrivals[index]
    return network.live_arrivals[index - len(network.arrivals)]


@inlined
def arrival_index(pattern: Record, call: int, run: int) -> int:
    return pattern.first_time + (run - pattern.first_run) * pattern.calls + call - pattern.first_call


@inlined
def run_order(pattern: Record, day: int, run: int) -> int:
    """A number that orders a pattern's runs across all days. A run with a lower number is earlier at every call."""
    return day * pattern.runs + run - pattern.first_run


@inlined
def boardings_at(network: Network, boarding_point: int) -> slice:
    return slice(network.first_boarding[boarding_point], network.first_boarding[boarding_point + 1])


@inlined
def prefetch_departures(network: Network, pattern: Record, call: int) -> None:
    """Start loading the departure times of all the pattern's runs at a call. This only saves time."""
    first = pattern.first_time + (call - pattern.first_call) * pattern.runs
    for third in range(4):
        prefetch(network.departures, first + (pattern.runs - 1) * third // 3)


@inlined
def next_run(
    network: Network, days: Days, boarding: Record, time: int, latest: int, from_day: int, from_run: int
) -> tuple[int, int, int]:
    """The first run of the boarding's pattern that leaves between `time` and `latest`, found by binary search.

    Runs before `from_run` of `from_day` are skipped. Returns the day, the run and its departure, or three NONEs.
    """
    for day in range(from_day, days.records.shape[1]):
        today = days.records[boarding.timezone, day]
        if today.start + boarding.earliest > latest:
            break
        if today.start + boarding.latest < time or not is_running(days.service_weekdays, today, boarding.service):
            continue
        pattern = network.patterns[boarding.pattern]
        run, count = pattern.first_run, pattern.runs
        while count > 1:
            half = count >> 1
            # Multiplying by the comparison avoids a branch, which the processor would mispredict half of the time.
            run += half * (today.start + departure(network, pattern, boarding.call, run + half - 1) < time)
            count -= half
        if day == from_day:
            run = max(run, from_run)
        while run < pattern.first_run + pattern.runs:
            leaves = today.start + departure(network, pattern, boarding.call, run)
            if leaves > latest:
                return NONE, NONE, NONE
            if is_running(days.service_weekdays, today, network.run_service[run]):
                return day, run, leaves
            run += 1
    return NONE, NONE, NONE


@inlined
def may_link(network: Network, vehicles: Vehicles, link_group: Record) -> bool:
    onward = network.calls[link_group.to_call]
    if not may_ride(vehicles, network.patterns[onward.pattern]):
        return False
    return link_group.seated or (may_alight(vehicles, network.calls[link_group.call]) and may_board(vehicles, onward))


@inlined
def first_link(network: Network, link_group: Record, run: int) -> int:
    """The link group's first link from this run or a later one."""
    low, high = link_group.first_link, link_group.end_link
    while low < high:
        middle = (low + high) >> 1
        if network.links[middle].run < run:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def is_link_running(network: Network, days: Days, today: Record, link: Record) -> bool:
    weekdays = days.service_weekdays
    return is_running(weekdays, today, link.service) and is_running(weekdays, today, network.run_service[link.run])


@inlined
def next_link(
    network: Network, days: Days, link_group: Record, link: int, day: int, only_run: int, latest: int
) -> tuple[int, int, int]:
    """The group's first link that is in service, from `link` on `day` onward, and whose run arrives by `latest`.

    Unless `only_run` is NONE, only that run's links count. Returns the link, the day and the arrival, or three NONEs.
    """
    pattern = network.patterns[network.calls[link_group.call].pattern]
    while day < days.records.shape[1]:
        today = days.records[pattern.timezone, day]
        while link < link_group.end_link:
            run = network.links[link].run
            if only_run != NONE and run != only_run:
                return NONE, NONE, NONE
            if is_link_running(network, days, today, network.links[link]):
                time = today.start + arrival(network, pattern, link_group.call, run)
                return (link, day, time) if time <= latest else (NONE, NONE, NONE)
            link += 1
        if only_run != NONE or today.start + arrival(network, pattern, link_group.call, pattern.first_run) > latest:
            break
        link, day = link_group.first_link, day + 1
    return NONE, NONE, NONE


@inlined
def next_linked_day(network: Network, days: Days, link: Record, day: int, time: int, from_day: int) -> tuple[int, int]:
    """The first day, from `from_day` on, on which the link's onward run leaves at or after `time`; and that departure.

    A rider who stays seated continues on one particular day. A timed transfer holds for the onward trip on any day.
    Both results are NONE if there is no such day.
    """
    link_group = network.link_groups[link.link_group]
    pattern = network.patterns[network.calls[link_group.to_call].pattern]
    first, end = from_day, days.records.shape[1]
    if link_group.seated:
        first, end = max(first, day + link.next_day), min(end, day + link.next_day + 1)
    for onward in range(first, end):
        today = days.records[pattern.timezone, onward]
        leaves = today.start + departure(network, pattern, link_group.to_call, link.to_run)
        if leaves >= time and is_running(days.service_weekdays, today, network.run_service[link.to_run]):
            return onward, leaves
    return NONE, NONE


@kernel
def linked_days(network: Network, changes: Changes, rules: Rules, link_index: int, day: int, found: np.ndarray) -> int:
    """Fill `found` with the days of the onward runs to which a link leads from this day's run, and count them."""
    link, count = network.links[link_index], 0
    link_group = network.link_groups[link.link_group]
    pattern = network.patterns[network.calls[link_group.call].pattern]
    today = rules.days.records[pattern.timezone, day]
    if not (may_link(network, rules.vehicles, link_group) and is_link_running(network, rules.days, today, link)):
        return 0
    time = today.start + arrival(network, pattern, link_group.call, link.run)
    time += link_time(network, changes, rules.changing, link_group)
    onward, _ = next_linked_day(network, rules.days, link, day, time, 0)
    while onward != NONE:
        found[count] = onward
        count += 1
        onward, _ = next_linked_day(network, rules.days, link, day, time, onward + 1)
    return count


class RideWindow(NamedTuple):
    """Where and when another vehicle must run, to take a ride's place in its journey."""

    origin: int  # a boarding point
    destination: int
    earliest_departure: int
    latest_arrival: int


@kernel
def fill_other_runs(network: Network, rules: Rules, window: RideWindow, found: np.ndarray) -> int:
    """Write the first run of each pattern that fits the window, and count them. `found` has a row per pattern."""
    count = 0
    for boarding in network.boardings[boardings_at(network, window.origin)]:
        day, run, _ = next_run(network, rules.days, boarding, window.earliest_departure, window.latest_arrival, 0, 0)
        if day == NONE or not may_ride(rules.vehicles, boarding):
            continue
        pattern = network.patterns[boarding.pattern]
        day_start = rules.days.records[pattern.timezone, day].start
        for call in range(boarding.call + 1, pattern.first_call + pattern.calls):
            if day_start + arrival(network, pattern, call, run) > window.latest_arrival:
                break
            if network.calls[call].boarding_point == window.destination and may_alight(
                rules.vehicles, network.calls[call]
            ):
                other = found[count]
                other.run = run
                other.board, other.alight = boarding.call - pattern.first_call, call - pattern.first_call
                count += 1
                break
    return count
