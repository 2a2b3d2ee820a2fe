"""The earliest arrival everywhere, a ride more in each round. With no goal to aim at, this beats A*."""

from typing import NamedTuple

import numpy as np

from planner.arrays import layout
from planner.transit.kernel.jit import kernel, step
from planner.transit.kernel.network import NEVER, NONE, REACHED, Network, Rules
from planner.transit.kernel.steps import (
    Record,
    arrival,
    departure,
    first_link,
    list_changes,
    may_link,
    next_link,
    next_linked_day,
    next_run,
)

WALK = layout(berth="i4", seconds="i4")
TAKEN = layout(link="i4", day="i4", time="i4")
QUEUE = layout(head="i4", end="i4")
SEATS, CHANGES = 0, 1  # the queues of links: to follow in this round, and in the next
ALONE, WITH_LATER = 1, 2  # a link is queued by itself, or with all the junction's later ones


class Sweep(NamedTuple):
    """What one search looks for."""

    entries: np.ndarray  # WALK
    start: int
    limit: int
    max_transfers: int
    counted: bool  # transfers must come out right, and not arrivals alone


class Rounds(NamedTuple):
    """Times stay from one search to the next. If the next starts earlier, it need only improve on them."""

    alighted: np.ndarray  # per berth
    transfers: np.ndarray  # on the way there
    ready: np.ndarray  # per berth: to board
    has_alighted: np.ndarray  # per berth: `alighted` has improved, and its changes are not yet made
    is_ready: np.ndarray  # per berth: `ready` has improved, and its boardings are not yet tried
    passed: np.ndarray  # per call: the earliest run ridden to it by a rider who could have taken any later one
    boarding: np.ndarray  # per call: the boarding to try there, or NONE
    first_call: np.ndarray  # per pattern: the first with such a boarding, or NEVER
    last_call: np.ndarray
    queued: np.ndarray  # [link, day]
    taken: np.ndarray  # [queue, entry]
    queues: np.ndarray
    reached: np.ndarray

    def forget(self, times: bool) -> None:
        """Without `times`, the next search goes on from all that was reached, up to a later limit."""
        if times:
            self.alighted[:] = self.ready[:] = NEVER
        self.is_ready[:], self.has_alighted[:] = self.ready < NEVER, self.alighted < NEVER
        self.passed[:], self.queued[:], self.queues[:] = NEVER, 0, 0


def new_rounds(net: Network, rules: Rules) -> Rounds:
    berths, calls, patterns = len(net.berths), len(net.calls), len(net.patterns)
    queued = np.empty((len(net.links), rules.days.shape[1]), np.uint8)
    return Rounds(
        alighted=np.empty(berths, np.int32),
        transfers=np.zeros(berths, np.int32),
        ready=np.empty(berths, np.int32),
        has_alighted=np.empty(berths, bool),
        is_ready=np.empty(berths, bool),
        passed=np.empty(calls, np.int32),
        boarding=np.full(calls, NONE, np.int32),
        first_call=np.full(patterns, NEVER, np.int32),
        last_call=np.full(patterns, NONE, np.int32),
        queued=queued,
        taken=np.empty((2, queued.size), TAKEN),
        queues=np.empty(2, QUEUE),
        reached=np.empty(berths, REACHED),
    )


@kernel
def sweep(net: Network, rules: Rules, job: Sweep, work: Rounds) -> None:
    for walk in job.entries:
        get_ready(job, work, walk.berth, job.start + walk.seconds)
    for transfers in range(job.max_transfers + 1):
        waiting = work.queues[CHANGES].end
        if not mark_boardings(net, work) and work.queues[CHANGES].head == waiting:
            return
        follow_links(net, rules, job, work, CHANGES, waiting, transfers)
        for pattern in range(len(net.patterns)):
            if work.first_call[pattern] < NEVER:
                scan(net, rules, job, work, pattern, transfers)
        follow_links(net, rules, job, work, SEATS, NEVER, transfers)
        for berth in range(len(net.berths)):
            if work.has_alighted[berth]:
                work.has_alighted[berth] = False
                for position in range(list_changes(net, rules, berth, work.reached)):
                    to = work.reached[position]
                    get_ready(job, work, to.berth, work.alighted[berth] + to.seconds)


@kernel
def read_off(work: Rounds, exits: np.ndarray, first: np.ndarray, times: np.ndarray, transfers: np.ndarray) -> None:
    """For each target, whose last walks start at `first`: the earliest arrival, and with it the fewest transfers."""
    for target in range(len(times)):
        best = np.int64(NEVER) << 32
        for index in range(first[target], first[target + 1]):
            berth = exits[index].berth
            best = min(best, (work.alighted[berth] + exits[index].seconds) << 32 | work.transfers[berth])
        times[target], transfers[target] = best >> 32, best & 0xFFFFFFFF


@step
def get_ready(job: Sweep, work: Rounds, berth: int, time: int) -> None:
    if time < work.ready[berth] and time <= job.limit:
        work.ready[berth], work.is_ready[berth] = time, True


@step
def mark_boardings(net: Network, work: Rounds) -> bool:
    """The network holds only those that the rider may use."""
    marked = False
    for berth in range(len(net.berths)):
        if work.is_ready[berth]:
            work.is_ready[berth], marked = False, True
            for position in range(net.berths[berth].first_boarding, net.berths[berth].end_boarding):
                call, pattern = net.boardings[position].call, net.boardings[position].pattern
                work.boarding[call] = position
                work.first_call[pattern] = min(work.first_call[pattern], call)
                work.last_call[pattern] = max(work.last_call[pattern], call)
    return marked


@step
def scan(net: Network, rules: Rules, job: Sweep, work: Rounds, index: int, transfers: int) -> None:
    """Ride along a pattern, on the earliest run that any call so far allows."""
    pattern, first, last = net.patterns[index], work.first_call[index], work.last_call[index]
    work.first_call[index], work.last_call[index] = NEVER, NONE
    day = run = NONE
    start, order = 0, NEVER
    for call in range(first, pattern.first_call + pattern.calls):
        if order < work.passed[call]:
            work.passed[call] = order
            alight(net, rules, job, work, pattern, call, day, run, start, transfers, True)
        elif call > last:
            return
        position, work.boarding[call] = work.boarding[call], NONE
        if position == NONE:
            continue
        time = work.ready[net.calls[call].berth]
        if run > pattern.first_run and start + departure(net, pattern, call, run - 1) < time:
            continue  # too late for the run before this one
        its_day, its_run, _ = next_run(net, rules, net.boardings[position], time, job.limit, 0, 0)
        if its_day != NONE and its_day * pattern.runs + its_run - pattern.first_run < order:
            day, run, start = its_day, its_run, rules.days[pattern.zone, its_day].start
            order = day * pattern.runs + run - pattern.first_run


@step
def alight(
    net: Network, rules: Rules, job: Sweep, work: Rounds,
    pattern: Record, call: int, day: int, run: int, start: int, transfers: int, waiting: bool,
) -> None:  # fmt: skip
    here, time = net.calls[call], start + arrival(net, pattern, call, run)
    if time < work.alighted[here.berth] and time <= job.limit and here.alight >= rules.access:
        work.alighted[here.berth], work.transfers[here.berth], work.has_alighted[here.berth] = time, transfers, True
    for position in range(here.first_junction, here.end_junction):
        queue_links(net, rules, job, work, net.junctions[position], day, run, waiting)


@step
def queue_links(
    net: Network, rules: Rules, job: Sweep, work: Rounds, junction: Record, day: int, run: int, waiting: bool
) -> None:
    if not may_link(net, rules, junction):
        return
    # Uncounted, a seat may as well wait for the next round, by when a change has often made it needless.
    queue, link = SEATS if junction.seated and job.counted else CHANGES, first_link(net, junction, run)
    while True:
        link, day, time = next_link(net, rules, junction, link, day, NONE if waiting else run, job.limit)
        if link == NONE or work.queued[link, day] == WITH_LATER or is_needless(net, rules, work, junction, time):
            return
        if not work.queued[link, day]:
            entry = work.taken[queue, work.queues[queue].end]
            entry.link, entry.day, entry.time = link, day, time
            work.queues[queue].end += 1
        work.queued[link, day] = WITH_LATER if waiting else ALONE
        link += 1


@step
def is_needless(net: Network, rules: Rules, work: Rounds, junction: Record, time: int) -> bool:
    onward = net.calls[junction.to_call]
    return onward.board >= rules.access and work.ready[onward.berth] <= time


@step
def follow_links(net: Network, rules: Rules, job: Sweep, work: Rounds, queue: int, end: int, transfers: int) -> None:
    while work.queues[queue].head < min(end, work.queues[queue].end):
        entry = work.taken[queue, work.queues[queue].head]
        work.queues[queue].head += 1
        link = net.links[entry.link]
        junction, day = net.junctions[link.junction], 0
        pattern = net.patterns[net.calls[junction.to_call].pattern]
        while not is_needless(net, rules, work, junction, entry.time):
            day, leaves = next_linked_day(net, rules, link, entry.day, entry.time, day)
            if day == NONE or leaves > job.limit:
                break
            start = rules.days[pattern.zone, day].start
            for call in range(junction.to_call + 1, pattern.first_call + pattern.calls):
                alight(net, rules, job, work, pattern, call, day, link.to_run, start, transfers, False)
            day += 1
