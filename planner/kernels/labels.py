"""A*'s memory: labels, the open list, and for each state the labels that nothing beats."""

import math
from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.heap import INDEX, heap_pop, heap_push
from planner.kernels.jit import prefetch, step
from planner.kernels.network import NEVER, NONE, REACHED, Bounds, Network, Rules
from planner.kernels.rides import Record

# Where a label's rider is. Walks never chain, so having alighted differs from being ready to board.
READY, ALIGHTED, ORIGIN, GOAL, AT_LINK = 0, 1, 2, 3, 4

UNCOUNTED = -1  # as `transfers`: they are not limited, so they do not keep a later label alive
SAFE = 600  # seconds to spare beyond which a change is no safer
LEVELS = 64  # of transfers that have a time limit of their own


class Label(NamedTuple):
    """A state, and how the search came to it. Kernels hold it as a LABEL record."""

    kind: int
    time: int
    transfers: int
    at: int = NONE  # berth, or link
    bound: int = 0  # the heuristic
    walk: int = 0  # seconds so far
    aboard: int = 0  # seconds so far
    spare: int = SAFE  # at the tightest change so far
    since: int = 0  # when the spare time of the next boarding starts to count
    parent: int = NONE
    next: int = NONE  # in the slot's list
    day: int = NONE  # this and the next three: the last ride
    run: int = NONE
    board: int = NONE
    alight: int = NONE
    waiting: bool = False  # the rider could have waited for any later run of the pattern
    beaten: bool = False


LABEL = layout(**{name: "?" if kind is bool else "i4" for name, kind in Label.__annotations__.items()})
# What is known of one state. An entry of an older generation is blank, so nothing is cleared between searches.
SLOT = layout(generation="i4", first="i4", time="i4", transfers="i4", bound="i4", exit="i4")
PASSAGE = layout(generation="i4", order="i4", transfers="i4")
TALLY = layout(generation="i4", labels="i4", open="i4", expanded="i4", full="?")


class Pass(NamedTuple):
    """What one search looks for."""

    seeds: np.ndarray  # labels to start from
    entries: np.ndarray  # first walks, as changes
    exits: np.ndarray  # last walks
    sign: int  # -1 on the mirrored network
    limit: int  # the latest arrival
    max_transfers: int
    earliest_only: bool  # else also later arrivals with fewer transfers
    comfort: bool  # also tell labels apart by walking and spare time
    guided: bool  # keep to the states from which an earlier pass, run the other way, reached this one's goal
    guide_transfers: int  # the most that the two halves may have together
    budget: int  # of expansions


class Scratch(NamedTuple):
    labels: np.ndarray
    heap: np.ndarray  # time + bound in the high half, and the label in the low: ties go to the older
    slots: np.ndarray  # the goal, two per berth, and one per link
    passages: np.ndarray  # per call: the earliest run ridden to it
    reached: np.ndarray  # room for one berth's changes
    running: np.ndarray  # per service: whether it may have a run within this search's time
    limits: np.ndarray  # per number of transfers: the latest arrival still of interest
    aim: np.ndarray  # per potential: what to add to it to bound the time to the goal
    centre: np.ndarray  # the goal's position, and what to add to the straight line
    tally: np.ndarray

    def fits(self, network: Network, rules: Rules, bounds: Bounds, capacity: int) -> bool:
        return (
            len(self.labels) >= capacity
            and len(self.slots) > 2 * len(network.berths) + len(network.links)
            and len(self.reached) >= len(network.berths)
            and len(self.passages) >= len(network.calls)
            and len(self.running) >= rules.service_weekdays.shape[1]
            and len(self.aim) >= bounds.potentials.shape[1]
            and self.tally.item(0)[0] < NEVER  # before the generation can wrap round
        )


def new_scratch(network: Network, rules: Rules, bounds: Bounds, capacity: int) -> Scratch:
    return Scratch(
        np.empty(capacity, LABEL),
        np.zeros(capacity, np.int64),
        np.zeros(1 + 2 * len(network.berths) + len(network.links), SLOT),
        np.zeros(len(network.calls), PASSAGE),
        np.empty(len(network.berths), REACHED),
        np.empty(rules.service_weekdays.shape[1], bool),
        np.empty(LEVELS, np.int32),
        np.empty(bounds.potentials.shape[1], np.int32),
        np.empty(4),
        np.zeros(1, TALLY),
    )


@step
def straight_line(bounds: Bounds, work: Scratch, berth: int) -> float:
    squares = 0.0
    for axis in range(3):
        squares += (bounds.positions[berth, axis] - work.centre[axis]) ** 2
    return math.sqrt(squares)


@step
def heuristic(bounds: Bounds, request: Pass, work: Scratch, berth: int) -> int:
    """The larger of the straight-line bound and the landmark bounds."""
    best, sign = np.int32(0), np.int32(request.sign)
    for k in range(bounds.potentials.shape[1]):
        best = max(best, np.int32(np.int32(sign * bounds.potentials[berth, k]) + work.aim[k]))
    return max(int(best), int(straight_line(bounds, work, berth) + work.centre[3]))


@step
def freshened(work: Scratch, slot: Record) -> bool:
    """Blank the slot if it is from an earlier search, and say whether it was."""
    if slot.generation == work.tally[0].generation:
        return False
    slot.generation = work.tally[0].generation
    slot.first = NONE
    slot.time = NEVER
    slot.transfers = NEVER
    slot.exit = NEVER
    return True


@step
def berth_slot(bounds: Bounds, request: Pass, work: Scratch, kind: int, berth: int) -> Record:
    slot = work.slots[1 + 2 * berth + kind]
    if freshened(work, slot):
        twin = work.slots[2 + 2 * berth - kind]
        freshened(work, twin)
        slot.bound = twin.bound = heuristic(bounds, request, work, berth)
    return slot


@step
def prefetch_bound(bounds: Bounds, work: Scratch, berth: int) -> None:
    columns = bounds.potentials.shape[1]
    prefetch(work.slots, 1 + 2 * berth)
    prefetch(bounds.positions, 3 * berth)
    prefetch(bounds.potentials, berth * columns)
    prefetch(bounds.potentials, berth * columns + columns // 2)


@step
def link_slot(network: Network, work: Scratch, link: int) -> Record:
    slot = work.slots[1 + 2 * len(network.berths) + link]
    freshened(work, slot)
    return slot


@step
def time_limit(work: Scratch, transfers: int) -> int:
    return work.limits[min(max(transfers, 0), LEVELS - 1)]


@step
def tighten(request: Pass, work: Scratch, time: int, transfers: int) -> None:
    """The goal can be reached at this time, so later arrivals with as many transfers are of no interest."""
    for level in range(0 if request.earliest_only else transfers, LEVELS):
        work.limits[level] = min(work.limits[level], time)


@step
def is_on_course(request: Pass, guide: Scratch, kind: int, berth: int, time: int, transfers: int) -> bool:
    """Whether the guide, for which boarding is alighting, got here early enough for the two to join up."""
    if not request.guided:
        return True
    slot = guide.slots[1 + 2 * berth + 1 - kind]
    index = slot.first if slot.generation == guide.tally[0].generation else NONE
    while index != NONE:
        other = guide.labels[index]
        if time + other.time <= 0 and transfers + other.transfers <= request.guide_transfers:
            return True
        index = other.next
    return False


@step
def is_covered(request: Pass, slot: Record, time: int, transfers: int) -> bool:
    """The quick test: against the slot's earliest label alone."""
    return slot.time <= time and slot.transfers <= transfers and not request.comfort


@step
def is_passed(work: Scratch, call: int, order: int, transfers: int, waiting: bool) -> bool:
    """Whether a rider with no more transfers came to this call on this run or an earlier one, free to choose."""
    passage = work.passages[call]
    if passage.generation == work.tally[0].generation and passage.order <= order and passage.transfers <= transfers:
        return True
    if waiting:
        passage.generation, passage.order, passage.transfers = work.tally[0].generation, order, transfers
    return False


@step
def beats(request: Pass, one: Record, other: Record) -> bool:
    if one.time > other.time or one.transfers > other.transfers:
        return False
    if one.kind == AT_LINK and (one.time != other.time or one.waiting < other.waiting):
        return False
    if not request.comfort:
        return True
    if one.walk > other.walk or one.spare < other.spare or one.since > other.since:
        return False
    return one.aboard <= other.aboard or one.time < other.time or one.walk < other.walk or one.spare > other.spare


@step
def draft(work: Scratch, like: Record, kind: int, at: int, time: int, bound: int) -> Record:
    """The next free label, filled in. It counts only once `keep` accepts it."""
    work.labels[work.tally[0].labels] = like
    label = work.labels[work.tally[0].labels]
    label.kind, label.at, label.time, label.since, label.bound, label.beaten = kind, at, time, time, bound, False
    return label


@step
def keep(request: Pass, work: Scratch, slot: Record) -> None:
    """Open the draft, unless a label of the slot beats it; drop those that it beats."""
    index = work.tally[0].labels
    label, previous, current = work.labels[index], NONE, slot.first
    while current != NONE:
        other = work.labels[current]
        if beats(request, other, label):
            return
        if beats(request, label, other):
            other.beaten = True
            if previous == NONE:
                slot.first = other.next
            else:
                work.labels[previous].next = other.next
        else:
            previous = current
        current = other.next
    label.next, slot.first = slot.first, index
    if label.time < slot.time or (label.time == slot.time and label.transfers < slot.transfers):
        slot.time, slot.transfers = label.time, label.transfers
    push(work)


@step
def push(work: Scratch) -> None:
    tally = work.tally[0]
    if tally.labels + 2 >= len(work.labels):
        tally.full = True
        return
    label = work.labels[tally.labels]
    heap_push(work.heap, tally.open, (label.time + label.bound) << 32 | tally.labels)
    tally.labels += 1
    tally.open += 1


@step
def pop(work: Scratch) -> int:
    work.tally[0].open -= 1
    return heap_pop(work.heap, work.tally[0].open) & INDEX
