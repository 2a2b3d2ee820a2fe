"""A*'s two tables: the frontier of labels that wait to be expanded, and the reached table.

The textbook's reached table has an entry for each state. A state includes its time, but a rider who is at a stop
earlier can wait, and so can do all that a later rider can. So this table leaves the time out of its key. It has a
*slot* for each stop and kind of state, in which the labels of all times compete.

One label *dominates* another if it is no worse in anything that the search compares: chiefly time, transfers and
penalty. In a plain search for the earliest arrival, all labels have UNCOUNTED transfers and no penalty. So only the
time decides, and each slot has one label. Where transfers count too, an early label with two transfers and a later one
with none are both worth keeping. So a slot holds a linked list of the labels that no other dominates.
"""

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.queues import INDEX, heap_pop, heap_push
from planner.kernels.transit.cost import SAFE, Weights, cost_of
from planner.kernels.transit.heuristic import heuristic, prefetch_heuristic
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, READY, Criteria, Memory
from planner.kernels.transit.network import StateSpace


@inlined
def new_label(memory: Memory, like: Record, kind: int, at: int, time: int, heuristic: int, priority: int) -> Record:
    """Fill in the next free label, as a copy of `like` with these fields changed.

    The label is not part of the search until `add_label` accepts it. Otherwise the next new label overwrites it.
    """
    memory.labels[memory.counters[0].labels] = like
    label = memory.labels[memory.counters[0].labels]
    label.kind, label.at, label.time, label.heuristic, label.priority = kind, at, time, heuristic, priority
    label.row = NONE
    label.timed = label.dominated = False
    return label


@inlined
def add_label(criteria: Criteria, memory: Memory, slot: Record) -> None:
    """Add the new label to its slot and to the frontier, unless a label in the slot dominates it."""
    index = memory.counters[0].labels
    label, previous, current = memory.labels[index], NONE, slot.first
    while current != NONE:
        other = memory.labels[current]
        if dominates(criteria, other, label):
            return
        if dominates(criteria, label, other):
            other.dominated = True  # a heap cannot remove an entry, so the main loop skips this label when it is popped
            if previous == NONE:
                slot.first = other.next
            else:
                memory.labels[previous].next = other.next
        else:
            previous = current
        current = other.next
    label.next = slot.first
    slot.first = index
    cost, cheapest = cost_of(label.time, label.penalty), cost_of(slot.time, slot.penalty)
    if cost < cheapest or (cost == cheapest and label.transfers < slot.transfers):
        slot.time, slot.transfers, slot.penalty = label.time, label.transfers, label.penalty
    push(memory)


@inlined
def dominates(criteria: Criteria, one: Record, other: Record) -> bool:
    """Whether `one` can continue in every way that `other` can, to a journey that is at least as good."""
    if one.time > other.time or one.transfers > other.transfers or one.penalty > other.penalty:
        return False
    # A link is made from one run on one day, so an earlier label cannot stand in for a later one.
    if one.kind == AT_LINK and (one.time != other.time or (other.could_wait and not one.could_wait)):
        return False
    if comfortable_from(criteria.weights, one) > comfortable_from(criteria.weights, other):
        return False
    if not criteria.breaks_ties or one.penalty < other.penalty:
        return True
    # The rest is for the pass that breaks ties. It prefers less walking, more time to spare, then less time on board.
    if one.walk > other.walk or one.spare < other.spare or spare_counts_from(one) > spare_counts_from(other):
        return False
    if one.time < other.time or one.walk < other.walk or one.spare > other.spare:
        return True
    # Some feeds have two copies of a trip. Choosing by the run makes every search choose the same copy.
    return (one.aboard, one.run) <= (other.aboard, other.run)


@inlined
def comfortable_from(weights: Weights, label: Record) -> int:
    """The earliest departure that this rider can catch without a penalty for a tight change."""
    return label.time if label.timed else label.time + weights.comfortable


@inlined
def spare_counts_from(label: Record) -> int:
    """The time from which the wait for the next vehicle counts as time to spare.

    A vehicle that cannot be missed counts as having ample time to spare, however soon it leaves.
    """
    return label.time - SAFE if label.timed else label.time


@inlined
def push(memory: Memory) -> None:
    """Put the new label in the frontier. Of two labels with one priority, the older is popped first."""
    counters = memory.counters[0]
    if counters.labels + 2 >= len(memory.labels):  # the last two are for the next new label, and for a rider on board
        counters.full = True
        return
    heap_push(memory.frontier, counters.frontier, memory.labels[counters.labels].priority << 32 | counters.labels)
    counters.labels += 1
    counters.frontier += 1


@inlined
def push_again(memory: Memory, index: int, priority: int) -> None:
    """Put the label that was popped last back in the frontier, with a higher priority."""
    memory.labels[index].priority = priority
    heap_push(memory.frontier, memory.counters[0].frontier, priority << 32 | index)
    memory.counters[0].frontier += 1


@inlined
def pop(memory: Memory) -> int:
    """Take the label of the least priority from the frontier, and return its index."""
    memory.counters[0].frontier -= 1
    return heap_pop(memory.frontier, memory.counters[0].frontier) & INDEX


@inlined
def peek(memory: Memory) -> int:
    return memory.frontier[0] & INDEX


@inlined
def stop_slot(space: StateSpace, memory: Memory, kind: int, boarding_point: int, vias: int) -> Record:
    """The slot of a READY or an ALIGHTED state. The two share a heuristic, which is computed only once."""
    slot = memory.slots[stop_slot_index(space, kind, boarding_point, vias)]
    if clear_if_stale(memory, slot):
        other_kind = memory.slots[stop_slot_index(space, opposite(kind), boarding_point, vias)]
        clear_if_stale(memory, other_kind)
        slot.heuristic = other_kind.heuristic = heuristic(space, memory, boarding_point, vias)
    return slot


@inlined
def link_slot(space: StateSpace, memory: Memory, link: int, vias: int) -> Record:
    slot = memory.slots[link_slot_index(space, link, vias)]
    clear_if_stale(memory, slot)
    return slot


@inlined
def place_slot(space: StateSpace, memory: Memory, place: int) -> Record:
    """The slot of a via place, or for END the slot of the goal."""
    slot = memory.slots[place_slot_index(space, place)]
    clear_if_stale(memory, slot)
    return slot


@inlined
def clear_if_stale(memory: Memory, slot: Record) -> bool:
    """Empty a slot that is left from an earlier search, and return whether it was."""
    if slot.generation == memory.counters[0].generation:
        return False
    slot.generation = memory.counters[0].generation
    slot.first = NONE
    slot.time = NEVER
    slot.transfers = NEVER
    slot.penalty = NEVER
    slot.first_exit = NONE
    return True


@inlined
def stop_slot_index(space: StateSpace, kind: int, boarding_point: int, vias: int) -> int:
    """The reached table has slots for each part of the journey between via places, and then those of the places.

    A part has two slots for each boarding point, READY and ALIGHTED, and then one for each link.
    """
    return part_start(space, vias) + 2 * boarding_point + kind


@inlined
def link_slot_index(space: StateSpace, link: int, vias: int) -> int:
    return part_start(space, vias) + 2 * len(space.changes.lists) + link


@inlined
def place_slot_index(space: StateSpace, place: int) -> int:
    return part_start(space, len(space.through) + 1) + place


@inlined
def part_start(space: StateSpace, vias: int) -> int:
    return vias * (2 * len(space.changes.lists) + len(space.network.links))


@inlined
def opposite(kind: int) -> int:
    return ALIGHTED if kind == READY else READY


@inlined
def prefetch_stop_slot(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> None:
    """Start loading what `stop_slot` will read. This only makes the search faster."""
    prefetch(memory.slots, stop_slot_index(space, READY, boarding_point, vias))
    prefetch_heuristic(space, boarding_point)
