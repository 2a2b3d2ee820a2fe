"""The earliest arrival everywhere, a ride more in each round. With no goal to aim at, this beats A*."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.changes import Moves, link_time
from planner.kernels.jit import kernel, prefetch, step
from planner.kernels.network import NEVER, NONE, Changes, Network, Record, Rules
from planner.kernels.rides import (
    arrival,
    boardings_at,
    first_link,
    may_alight,
    may_board,
    may_link,
    next_link,
    next_linked_day,
    next_run,
    prefetch_departures,
    run_order,
)

TAKEN = layout(link="i4", day="i4", time="i4")
QUEUE = layout(head="i4", end="i4")
SEATS, CHANGES = 0, 1  # the queues of links: to follow in this round, and in the next
ALONE, WITH_LATER = 1, 2  # a link is queued by itself, or with all the junction's later ones
STRIDE = 120  # seconds by which an uncounted search moves on in a round


class Sweep(NamedTuple):
    """What one search looks for."""

    first_walks: np.ndarray  # MOVE
    changes: Moves  # as this rider makes them
    listed_changes: Changes  # for the walks of timed links
    start: int
    limit: int
    max_transfers: int
    counted: bool  # transfers must come out right. Else it keeps to the order of time, and seldom does a stop twice


class Times(NamedTuple):
    """Per berth, and a list of the berths whose time has improved since it was last acted on."""

    time: np.ndarray
    is_due: np.ndarray
    due: np.ndarray
    size: np.ndarray  # of the list


class Rounds(NamedTuple):
    """Times stay from one search to the next. If the next starts earlier, it need only improve on them."""

    alighted: Times
    ready: Times  # to board
    transfers: np.ndarray  # per berth: on the way to alighting there
    passed: np.ndarray  # per call: the earliest run ridden to it by a rider who could have taken any later one
    queued: np.ndarray  # [link, day]
    taken: np.ndarray  # [queue, entry]
    queues: np.ndarray

    def forget(self, times: bool) -> None:
        """Without `times`, the next search goes on from all that was reached, up to a later limit."""
        for each in (self.alighted, self.ready):
            if times:
                each.time[:] = NEVER
            each.is_due[:] = each.time < NEVER
            each.size[0] = len(due := np.flatnonzero(each.is_due))
            each.due[: len(due)] = due
        self.passed[:], self.queued[:], self.queues[:] = NEVER, 0, 0


def new_rounds(network: Network, rules: Rules) -> Rounds:
    berths = network.berth_count
    queued = np.empty((len(network.links), rules.days.records.shape[1]), np.uint8)

    def times() -> Times:
        return Times(np.empty(berths, np.int32), np.empty(berths, bool), np.empty(berths, np.int32), np.empty(1, int))

    return Rounds(
        alighted=times(),
        ready=times(),
        transfers=np.zeros(berths, np.int32),
        passed=np.empty(len(network.calls), np.int32),
        queued=queued,
        taken=np.empty((2, queued.size), TAKEN),
        queues=np.empty(2, QUEUE),
    )


@kernel
def sweep(network: Network, rules: Rules, request: Sweep, work: Rounds) -> None:
    for walk in request.first_walks:
        improve(request, work.ready, walk.berth, request.start + walk.seconds)
    for transfers in range(request.max_transfers + 1):
        waiting = work.queues[CHANGES].end
        if work.ready.size[0] + work.alighted.size[0] == 0 and work.queues[CHANGES].head == waiting:
            return
        front = NEVER if request.counted else min(earliest_due(work.ready), earliest_due(work.alighted)) + STRIDE
        follow_links(network, rules, request, work, CHANGES, waiting, transfers)
        board_all(network, rules, request, work, front, transfers)
        follow_links(network, rules, request, work, SEATS, NEVER, transfers)
        make_changes(request, work, front)


@kernel
def read_off(work: Rounds, last_walks: Moves, times: np.ndarray, transfers: np.ndarray) -> None:
    """For each target: the earliest arrival by its last walks, and with it the fewest transfers."""
    for target in range(len(times)):
        best = np.int64(NEVER) << 32
        for index in range(last_walks.first[target], last_walks.first[target + 1]):
            walk = last_walks.items[index]
            best = min(best, (work.alighted.time[walk.berth] + walk.seconds) << 32 | work.transfers[walk.berth])
        times[target], transfers[target] = best >> 32, best & 0xFFFFFFFF


@step
def improve(request: Sweep, times: Times, berth: int, time: int) -> bool:
    if time >= times.time[berth] or time > request.limit:
        return False
    times.time[berth] = time
    if not times.is_due[berth]:
        times.is_due[berth], times.due[times.size[0]] = True, berth
        times.size[0] += 1
    return True


@step
def earliest_due(times: Times) -> int:
    earliest = NEVER
    for index in range(times.size[0]):
        earliest = min(earliest, times.time[times.due[index]])
    return earliest


@step
def take_due(times: Times, front: int) -> int:
    """Move the berths with a time up to `front` off the end of the list, and say where they start."""
    left = 0
    for index in range(times.size[0]):
        berth = times.due[index]
        later = times.is_due[berth] = times.time[berth] > front
        times.due[index], times.due[left] = times.due[left], berth
        left += later
    times.size[0] = left
    return left


@step
def make_changes(request: Sweep, work: Rounds, front: int) -> None:
    end, walks, first = work.alighted.size[0], request.changes.items, request.changes.first
    due = work.alighted.due[take_due(work.alighted, front) : end]
    for berth in due:
        for line in range(3):
            prefetch(walks, first[berth] + 8 * line)
    for berth in due:
        for walk in walks[first[berth] : first[berth + 1]]:
            improve(request, work.ready, walk.berth, work.alighted.time[berth] + walk.seconds)


@step
def board_all(network: Network, rules: Rules, request: Sweep, work: Rounds, front: int, transfers: int) -> None:
    """The network holds only the boardings that the rider may use."""
    end = work.ready.size[0]
    due = work.ready.due[take_due(work.ready, front) : end]
    for berth in due:
        prefetch(network.boardings, network.first_boarding[berth])
        prefetch(network.boardings, network.first_boarding[berth + 1] - 1)
    for index in range(len(due)):
        for boarding in network.boardings[boardings_at(network, due[min(index + 2, len(due) - 1)])]:
            prefetch_departures(network, boarding)
            prefetch(network.calls, boarding.call + 1)
            prefetch(work.passed, boarding.call + 1)
        for boarding in network.boardings[boardings_at(network, due[index])]:
            board(network, rules, request, work, boarding, work.ready.time[due[index]], transfers)


@step
def board(
    network: Network, rules: Rules, request: Sweep, work: Rounds, boarding: Record, time: int, transfers: int
) -> None:
    """Ride the next run for as long as no earlier one has been ridden there."""
    day, run, _ = next_run(network, rules.days, boarding, time, request.limit, 0, 0)
    if day == NONE:
        return
    pattern = network.patterns[boarding.pattern]
    start, order = rules.days.records[pattern.timezone, day].start, run_order(pattern, day, run)
    for call in range(boarding.call + 1, pattern.first_call + pattern.calls):
        if work.passed[call] <= order:
            return
        work.passed[call] = order
        alight(network, rules, request, work, pattern, call, day, run, start, transfers, True)


@step
def alight(
    network: Network, rules: Rules, request: Sweep, work: Rounds,
    pattern: Record, call: int, day: int, run: int, start: int, transfers: int, waiting: bool,
) -> None:  # fmt: skip
    here, time = network.calls[call], start + arrival(network, pattern, call, run)
    if may_alight(rules.vehicles, here) and improve(request, work.alighted, here.berth, time):
        work.transfers[here.berth] = transfers
    for position in range(here.first_junction, here.end_junction):
        queue_links(network, rules, request, work, network.junctions[position], day, run, waiting)


@step
def queue_links(
    network: Network, rules: Rules, request: Sweep, work: Rounds, junction: Record, day: int, run: int, waiting: bool
) -> None:
    if not may_link(network, rules.vehicles, junction):
        return
    # Uncounted, a seat may as well wait for the next round, by when a change has often made it needless.
    queue, link = SEATS if junction.seated and request.counted else CHANGES, first_link(network, junction, run)
    while True:
        link, day, time = next_link(network, rules.days, junction, link, day, NONE if waiting else run, request.limit)
        if link == NONE or work.queued[link, day] == WITH_LATER or is_needless(network, rules, work, junction, time):
            return
        if not work.queued[link, day]:
            entry = work.taken[queue, work.queues[queue].end]
            entry.link, entry.day, entry.time = link, day, time
            work.queues[queue].end += 1
        work.queued[link, day] = WITH_LATER if waiting else ALONE
        link += 1


@step
def is_needless(network: Network, rules: Rules, work: Rounds, junction: Record, time: int) -> bool:
    onward = network.calls[junction.to_call]
    return may_board(rules.vehicles, onward) and work.ready.time[onward.berth] <= time


@step
def follow_links(
    network: Network, rules: Rules, request: Sweep, work: Rounds, queue: int, end: int, transfers: int
) -> None:
    while work.queues[queue].head < min(end, work.queues[queue].end):
        entry = work.taken[queue, work.queues[queue].head]
        work.queues[queue].head += 1
        link = network.links[entry.link]
        junction, day = network.junctions[link.junction], 0
        pattern = network.patterns[network.calls[junction.to_call].pattern]
        ready = entry.time + link_time(network, request.listed_changes, rules.changing, junction)
        while not is_needless(network, rules, work, junction, entry.time):
            day, leaves = next_linked_day(network, rules.days, link, entry.day, ready, day)
            if day == NONE or leaves > request.limit:
                break
            start = rules.days.records[pattern.timezone, day].start
            for call in range(junction.to_call + 1, pattern.first_call + pattern.calls):
                alight(network, rules, request, work, pattern, call, day, link.to_run, start, transfers, False)
            day += 1
