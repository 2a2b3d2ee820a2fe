"""A*'s table of reached states: for each, the labels that no other beats. And the other ways to rule a label out."""

from planner.kernels.frontier import push
from planner.kernels.heuristic import heuristic
from planner.kernels.jit import prefetch, step
from planner.kernels.labels import ALIGHTED, AT_LINK, LEVELS, READY, SAFE, Guide, Memory, Request
from planner.kernels.network import NEVER, NONE, Bounds, Record, Space


@step
def blank_if_stale(memory: Memory, slot: Record) -> bool:
    """Blank the slot if it is from an earlier search, and say whether it was."""
    if slot.generation == memory.tally[0].generation:
        return False
    slot.generation = memory.tally[0].generation
    slot.first = NONE
    slot.time = NEVER
    slot.transfers = NEVER
    slot.last_walk = NEVER
    return True


@step
def slot_index(kind: int, berth: int) -> int:
    """`kind` is READY or ALIGHTED."""
    return 1 + 2 * berth + kind


@step
def opposite(kind: int) -> int:
    return ALIGHTED if kind == READY else READY


@step
def berth_slot(space: Space, memory: Memory, kind: int, berth: int) -> Record:
    """The heuristic is worked out once for a berth, when it is first met."""
    slot = memory.slots[slot_index(kind, berth)]
    if blank_if_stale(memory, slot):
        twin = memory.slots[slot_index(opposite(kind), berth)]
        blank_if_stale(memory, twin)
        slot.bound = twin.bound = heuristic(space, memory, berth)
    return slot


@step
def prefetch_berth_slot(bounds: Bounds, memory: Memory, berth: int) -> None:
    columns = bounds.potentials.shape[1]
    prefetch(memory.slots, slot_index(READY, berth))
    prefetch(bounds.positions, 3 * berth)
    prefetch(bounds.potentials, berth * columns)
    prefetch(bounds.potentials, berth * columns + columns // 2)


@step
def link_slot(space: Space, memory: Memory, link: int) -> Record:
    slot = memory.slots[slot_index(READY, len(space.changes.lists)) + link]
    blank_if_stale(memory, slot)
    return slot


@step
def draft(memory: Memory, like: Record, kind: int, at: int, time: int, bound: int) -> Record:
    """The next free label, filled in. It counts only once `keep` accepts it."""
    memory.labels[memory.tally[0].labels] = like
    label = memory.labels[memory.tally[0].labels]
    label.kind, label.at, label.time, label.bound = kind, at, time, bound
    label.timed = label.beaten = False
    return label


@step
def keep(request: Request, memory: Memory, slot: Record) -> None:
    """Put the draft in the frontier, unless a label of its state beats it; drop those that it beats."""
    index = memory.tally[0].labels
    label, previous, current = memory.labels[index], NONE, slot.first
    while current != NONE:
        other = memory.labels[current]
        if beats(request, other, label):
            return
        if beats(request, label, other):
            other.beaten = True
            if previous == NONE:
                slot.first = other.next
            else:
                memory.labels[previous].next = other.next
        else:
            previous = current
        current = other.next
    label.next, slot.first = slot.first, index
    if label.time < slot.time or (label.time == slot.time and label.transfers < slot.transfers):
        slot.time, slot.transfers = label.time, label.transfers
    push(memory)


@step
def beats(request: Request, one: Record, other: Record) -> bool:
    if one.time > other.time or one.transfers > other.transfers:
        return False
    if one.kind == AT_LINK and (one.time != other.time or (other.waiting and not one.waiting)):
        return False
    if not request.comfort:
        return True
    if one.walk > other.walk or one.spare < other.spare or spare_counts_from(one) > spare_counts_from(other):
        return False
    return one.aboard <= other.aboard or one.time < other.time or one.walk < other.walk or one.spare > other.spare


@step
def spare_counts_from(label: Record) -> int:
    """A vehicle that cannot be missed is as safe as one that leaves ample time."""
    return label.time - SAFE if label.timed else label.time


@step
def is_covered(request: Request, slot: Record, time: int, transfers: int) -> bool:
    """The quick test for being beaten: against the state's earliest label alone."""
    return slot.time <= time and slot.transfers <= transfers and not request.comfort


@step
def is_passed(memory: Memory, call: int, order: int, transfers: int, waiting: bool) -> bool:
    """Whether a rider with no more transfers came to this call on this run or an earlier one, free to choose."""
    passage, generation = memory.passages[call], memory.tally[0].generation
    if passage.generation == generation and passage.order <= order and passage.transfers <= transfers:
        return True
    if waiting:
        passage.generation, passage.order, passage.transfers = generation, order, transfers
    return False


@step
def time_limit(memory: Memory, transfers: int) -> int:
    return memory.limits[min(max(transfers, 0), LEVELS - 1)]


@step
def tighten_limits(request: Request, memory: Memory, time: int, transfers: int) -> None:
    """The goal can be reached at this time, so later arrivals with as many transfers are of no interest."""
    for level in range(0 if request.earliest_only else transfers, LEVELS):
        memory.limits[level] = min(memory.limits[level], time)


@step
def meets_guide(guide: Guide, kind: int, berth: int, time: int, transfers: int) -> bool:
    """Whether the guide, for which boarding is alighting, got here early enough for the two to join up."""
    if guide.generation == NONE:
        return True
    slot = guide.slots[slot_index(opposite(kind), berth)]
    index = slot.first if slot.generation == guide.generation else NONE
    while index != NONE:
        other = guide.labels[index]
        if time + other.time <= 0 and transfers + other.transfers <= guide.max_transfers:
            return True
        index = other.next
    return False
