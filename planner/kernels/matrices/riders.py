"""Sets of riders as rows of bits, so that one step of a sweep moves hundreds of them.

Where transfers count, a rider has a group of bits, and bit k says "with at most k transfers".

A sweep's agenda: the events of each second. Each has a set of riders, and may be put back for its next step.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import layout
from planner.kernels.jit import inlined, prefetch, trailing_zeros
from planner.kernels.vectors import BITS, WORDS, add, new_rows

LEVEL_BITS = 6  # an arrival is its time, shifted by this to make room for its transfers


class Levels(NamedTuple):
    """How the bits of a word are shared out."""

    per_rider: int
    rising: np.uint64  # the bits that a transfer moves up by one
    staying: np.uint64  # those that stand for any number of transfers


def levels_of(count: int, is_limit: bool) -> Levels:
    """Unless `count` is a limit, the last level holds every journey."""
    tops = sum(1 << bit for bit in range(count - 1, BITS, count))
    return Levels(count, np.uint64(2**BITS - 1 - tops), np.uint64(0 if is_limit else tops))


def capacity(levels: Levels) -> int:
    """How many riders a set holds."""
    return WORDS * (BITS // levels.per_rider)


@inlined
def set_only(riders: np.ndarray, rider: int, levels: Levels) -> None:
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
    for word in range(WORDS):
        riders[word] = (riders[word] & levels.rising) << np.uint64(1) | riders[word] & levels.staying


@inlined
def note_arrival(riders: np.ndarray, levels: Levels, time: int, arrivals: np.ndarray) -> None:
    """`arrivals` are per rider."""
    for word in range(WORDS):
        bits = riders[word]
        if levels.per_rider == 1:  # most sweeps, and this spares them a division
            while bits:
                arrivals[word * BITS + trailing_zeros(bits)] = time << LEVEL_BITS
                bits &= bits - np.uint64(1)
        while bits:
            group, transfers = divmod(trailing_zeros(bits), levels.per_rider)
            rider = word * (BITS // levels.per_rider) + group
            arrivals[rider] = min(arrivals[rider], time << LEVEL_BITS | transfers)
            bits &= ~group_bits(levels, group)


# Within a second, riders get ready, then vehicles move, and then those start that were not yet under way.
# Any order would be right, and this one follows each vehicle only once.
WALKING, RIDING, BOARDING = 0, 1, 2
PHASES = 3
NO_EVENT = 0  # the first is kept blank

EVENT = layout(
    next="i4",  # in its second, or among the free ones
    at="i4",  # a move, a call or a link
    end="i4",  # of the moves
    since="i4",  # the time from which they count
    day="i4",
    run="i4",
    kind="i1",
    waiting="?",  # its riders could have waited for any later run of the pattern
)
CLOCK = layout(time="i4", listed="i4", used="i4", free="i4", full="?")


class Agenda(NamedTuple):
    first: np.ndarray  # [second, phase]: the first event of a list
    events: np.ndarray
    riders: np.ndarray  # per event
    clock: np.ndarray


def new_agenda(limit: int, events: int) -> Agenda:
    return Agenda(
        np.zeros((limit + 1, PHASES), np.int32), np.empty(events, EVENT), new_rows(events), np.zeros(1, CLOCK)
    )


@inlined
def new_event(agenda: Agenda, kind: int, at: int) -> int:
    """If there is no room, the clock says so, and the sweep must start again."""
    clock = agenda.clock[0]
    index = clock.free
    if index != NO_EVENT:
        clock.free = agenda.events[index].next
    elif clock.used + 1 < len(agenda.events):
        clock.used += 1
        index = clock.used
    else:
        clock.full = True
    agenda.events[index].kind, agenda.events[index].at = kind, at
    return index


@inlined
def drop(agenda: Agenda, index: int) -> None:
    agenda.events[index].next, agenda.clock[0].free = agenda.clock[0].free, index


@inlined
def put(agenda: Agenda, index: int, time: int, phase: int) -> None:
    """What would happen after the last second is dropped."""
    if time >= len(agenda.first):
        drop(agenda, index)
        return
    agenda.events[index].next, agenda.first[time, phase] = agenda.first[time, phase], index
    agenda.clock[0].listed += 1


@inlined
def take(agenda: Agenda) -> int:
    """The next event of this second, if there is one."""
    clock = agenda.clock[0]
    for phase in range(PHASES):
        index = agenda.first[clock.time, phase]
        if index != NO_EVENT:
            following = agenda.first[clock.time, phase] = agenda.events[index].next
            prefetch(agenda.events, following)
            prefetch(agenda.riders, following * WORDS)
            clock.listed -= 1
            return index
    return NO_EVENT
