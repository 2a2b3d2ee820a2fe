"""The two data structures of the sweep: sets of riders as bitsets, and the bucket queue of events that carry them.

A rider is one search: an origin and a start time. A set of riders is a row of 1,024 bits, so one vector operation moves
them all.

Where transfers are counted, each rider has a group of bits, and bit k says "got here with at most k transfers". With
three bits, a rider starts as 111, is 110 after one transfer, and 100 after two. The lowest set bit is thus the number
of transfers.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import inlined, prefetch, trailing_zeros
from planner.kernels.vectors import BITS, WORDS, add, new_rows

LEVEL_BITS = 6  # an arrival is packed as time << LEVEL_BITS | transfers

# The phases of a second: walks end, then the vehicles being followed move, and then other vehicles are boarded.
# Any order gives the same arrivals, but this order avoids following a vehicle twice.
WALKING, RIDING, BOARDING = 0, 1, 2
PHASES = 3
NO_EVENT = 0  # event 0 is never scheduled, so its index can end a list

EVENT = layout(
    next="i4",  # the next event of the same bucket, or of the free list
    at="i4",  # the index of a move, a call or a link, depending on `kind`
    end="i4",  # for a walk: the end of its list of moves
    since="i4",  # for a walk: the time at which it began
    day="i4",
    run="i4",
    kind="i1",
    waiting="?",  # the riders did not board by a link, so they could have waited for any later run of the pattern
)
CLOCK = layout(
    time="i4",  # the current second
    queued="i4",  # how many events are scheduled
    used="i4",  # the highest index taken from the pool
    free="i4",  # the head of the free list
    full="?",  # the pool of events has run out, or the sweep's room for changes has
)


class Levels(NamedTuple):
    """How the bits of a word are divided among riders. A level is one number of transfers, and takes one bit."""

    per_rider: int  # bits
    rising: np.uint64  # the bits that a transfer moves up by one
    staying: np.uint64  # the bits that a transfer leaves set, since they stand for any number of transfers


def levels_of(count: int, is_limit: bool) -> Levels:
    """Levels for 0 to `count` - 1 transfers.

    If `is_limit`, a rider who transfers more often drops out. Otherwise the top level means any number of transfers.
    """
    tops = sum(1 << bit for bit in range(count - 1, BITS, count))
    return Levels(count, np.uint64(2**BITS - 1 - tops), np.uint64(0 if is_limit else tops))


def capacity(levels: Levels) -> int:
    """How many riders a set holds."""
    return WORDS * (BITS // levels.per_rider)


@inlined
def set_only(riders: np.ndarray, rider: int, levels: Levels) -> None:
    """Make the set hold just this rider, with no transfers so far."""
    word, group = divmod(rider, BITS // levels.per_rider)
    clear(riders)
    riders[word] = group_bits(levels, group)


@inlined
def group_bits(levels: Levels, group: int) -> np.uint64:
    return ~np.uint64(0) >> np.uint64(BITS - levels.per_rider) << np.uint64(group * levels.per_rider)


@inlined
def clear(riders: np.ndarray) -> None:
    for word in range(WORDS):
        riders[word] = 0


@inlined
def has_any(riders: np.ndarray) -> bool:
    return add(riders, riders)


@inlined
def transfer(riders: np.ndarray, levels: Levels) -> None:
    """Count one more transfer for every rider of the set."""
    for word in range(WORDS):
        riders[word] = (riders[word] & levels.rising) << np.uint64(1) | riders[word] & levels.staying


@inlined
def record_arrival(riders: np.ndarray, levels: Levels, time: int, arrivals: np.ndarray) -> None:
    """For each rider of the set, store the time and the number of transfers, unless an earlier arrival is stored."""
    for word in range(WORDS):
        bits = riders[word]
        if levels.per_rider == 1:  # the usual case, which needs no division
            while bits:
                arrivals[word * BITS + trailing_zeros(bits)] = time << LEVEL_BITS
                bits &= bits - np.uint64(1)
        while bits:
            group, transfers = divmod(trailing_zeros(bits), levels.per_rider)
            rider = word * (BITS // levels.per_rider) + group
            arrivals[rider] = min(arrivals[rider], time << LEVEL_BITS | transfers)
            bits &= ~group_bits(levels, group)


class EventQueue(NamedTuple):
    """A bucket queue with a bucket for each second and phase. Each bucket is a linked list in a pool of events."""

    first: np.ndarray  # [second, phase]: the first event of the bucket
    events: np.ndarray
    riders: np.ndarray  # per event: its set of riders
    clock: np.ndarray


def new_event_queue(limit: int, events: int) -> EventQueue:
    return EventQueue(
        np.zeros((limit + 1, PHASES), np.int32), np.empty(events, EVENT), new_rows(events), np.zeros(1, CLOCK)
    )


@inlined
def new_event(queue: EventQueue, kind: int, at: int) -> int:
    """Take an event from the pool. If none is left, set `clock.full`: the sweep must restart with a larger pool."""
    clock = queue.clock[0]
    index = clock.free
    if index != NO_EVENT:
        clock.free = queue.events[index].next
    elif clock.used + 1 < len(queue.events):
        clock.used += 1
        index = clock.used
    else:
        clock.full = True
    queue.events[index].kind, queue.events[index].at = kind, at
    return index


@inlined
def free_event(queue: EventQueue, index: int) -> None:
    queue.events[index].next, queue.clock[0].free = queue.clock[0].free, index


@inlined
def push_event(queue: EventQueue, index: int, time: int, phase: int) -> None:
    """Schedule the event, or free it if its time is past the end of the queue."""
    if time >= len(queue.first):
        free_event(queue, index)
        return
    queue.events[index].next, queue.first[time, phase] = queue.first[time, phase], index
    queue.clock[0].queued += 1


@inlined
def pop_event(queue: EventQueue) -> int:
    """Remove and return the next event of the current second, or NO_EVENT if there is none."""
    clock = queue.clock[0]
    for phase in range(PHASES):
        index = queue.first[clock.time, phase]
        if index != NO_EVENT:
            following = queue.first[clock.time, phase] = queue.events[index].next
            prefetch(queue.events, following)
            prefetch(queue.riders, following * WORDS)
            clock.queued -= 1
            return index
    return NO_EVENT
