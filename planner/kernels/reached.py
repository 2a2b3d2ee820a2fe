"""A*'s table of reached states: for each, the labels that no other beats. And the other ways to rule a label out."""

from planner.kernels.frontier import push
from planner.kernels.heuristic import heuristic
from planner.kernels.jit import prefetch, step
from planner.kernels.labels import ALIGHTED, AT_LINK, LEVELS, READY, SAFE, UNCOUNTED, Guide, Memory, Outlook, Request
from planner.kernels.network import NEVER, NONE, Bounds, Record, Space
from planner.kernels.order import comfortable_from, is_fastest, priority
from planner.kernels.rides import is_day_in_window, is_running


@step
def blank_if_stale(memory: Memory, slot: Record) -> bool:
    """Blank the slot if it is from an earlier search, and say whether it was."""
    if slot.generation == memory.tally[0].generation:
        return False
    slot.generation = memory.tally[0].generation
    slot.first = NONE
    slot.time = NEVER
    slot.transfers = NEVER
    slot.penalty = NEVER
    slot.vias = NONE
    slot.last_walk = NEVER
    return True


@step
def slot_index(kind: int, berth: int) -> int:
    """`kind` is READY or ALIGHTED."""
    return 1 + 2 * berth + kind


@step
def kind_and_berth(index: int) -> tuple[int, int]:
    """The inverse of `slot_index`."""
    return (index - 1) % 2, (index - 1) // 2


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
def link_slot_index(space: Space, link: int) -> int:
    return slot_index(READY, len(space.changes.lists)) + link


@step
def link_slot(space: Space, memory: Memory, link: int) -> Record:
    slot = memory.slots[link_slot_index(space, link)]
    blank_if_stale(memory, slot)
    return slot


@step
def draft(memory: Memory, like: Record, kind: int, at: int, time: int, bound: int, priority: int) -> Record:
    """The next free label, filled in. It counts only once `keep` accepts it."""
    memory.labels[memory.tally[0].labels] = like
    label = memory.labels[memory.tally[0].labels]
    label.kind, label.at, label.time, label.bound, label.priority = kind, at, time, bound, priority
    label.timed = label.beaten = False
    return label


@step
def keep(space: Space, request: Request, memory: Memory, slot: Record) -> None:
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
    own, leading = priority(request.order, label.time, label.penalty), priority(request.order, slot.time, slot.penalty)
    if label.vias != slot.vias or own < leading or (own == leading and label.transfers < slot.transfers):
        slot.time, slot.transfers, slot.penalty, slot.vias = label.time, label.transfers, label.penalty, label.vias
    push(memory)


@step
def beats(request: Request, one: Record, other: Record) -> bool:
    if one.time > other.time or one.transfers > other.transfers or one.penalty > other.penalty or one.vias < other.vias:
        return False
    if one.kind == AT_LINK and (one.time != other.time or (other.waiting and not one.waiting)):
        return False
    if comfortable_from(request.order, one.time, one.timed) > comfortable_from(request.order, other.time, other.timed):
        return False
    if not request.comfort or one.penalty < other.penalty:
        return True
    if one.start < other.start:
        return False
    if one.walk > other.walk or one.spare < other.spare or spare_counts_from(one) > spare_counts_from(other):
        return False
    return one.aboard <= other.aboard or one.time < other.time or one.walk < other.walk or one.spare > other.spare


@step
def spare_counts_from(label: Record) -> int:
    """A vehicle that cannot be missed is as safe as one that leaves ample time."""
    return label.time - SAFE if label.timed else label.time


@step
def is_covered(request: Request, slot: Record, time: int, transfers: int, penalty: int, vias: int) -> bool:
    """The quick test for being beaten: against the state's leading label alone."""
    is_as_good = (slot.time <= time) & (slot.transfers <= transfers) & (slot.penalty <= penalty) & (slot.vias >= vias)
    return is_as_good & (not request.comfort)


@step
def is_passed(memory: Memory, call: int, order: int, rider: Record) -> bool:
    """Whether a rider who is as well off came to this call on this run or an earlier one, free to choose."""
    passage, generation = memory.passages[call], memory.tally[0].generation
    is_as_good = passage.order <= order and passage.transfers <= rider.transfers and passage.penalty <= rider.penalty
    if passage.generation == generation and is_as_good and passage.vias >= rider.vias:
        return True
    if rider.waiting:
        passage.generation, passage.order = generation, order
        passage.transfers, passage.penalty, passage.vias = rider.transfers, rider.penalty, rider.vias
    return False


@step
def note_services(space: Space, memory: Memory, earliest: int, latest: int) -> None:
    """Most boardings belong to days outside a search's times, and this rules them out at a glance."""
    days = space.rules.days
    services = days.service_weekdays.shape[1]
    for service in range(services):
        memory.last_start[service] = -NEVER
    for timezone in range(len(days.records)):
        for today in days.records[timezone]:
            if is_day_in_window(space.network, today, earliest, latest):
                for service in range(services):
                    if is_running(days.service_weekdays, today, service):
                        memory.last_start[service] = max(memory.last_start[service], today.start)


@step
def has_runs_left(memory: Memory, boarding: Record, time: int) -> bool:
    """Whether any may leave at or after this time, within the search's."""
    return memory.last_start[boarding.service] + boarding.latest >= time


@step
def one_more(transfers: int) -> int:
    return UNCOUNTED if transfers == UNCOUNTED else transfers + 1


@step
def time_limit(memory: Memory, transfers: int) -> int:
    return memory.limits[min(max(transfers, 0), LEVELS - 1)]


@step
def latest_arrival(request: Request, memory: Memory, transfers: int, penalty: int) -> int:
    """That is still of interest, for a journey with at least these."""
    latest = time_limit(memory, transfers)
    if request.order.second and not is_fastest(request.order):
        latest = min(latest, (memory.tally[0].most - penalty) // request.order.second)
    return latest


@step
def tighten_limits(request: Request, memory: Memory, time: int, transfers: int, penalty: int) -> None:
    """The goal can be reached like this, so journeys that are worse are of no interest."""
    if is_fastest(request.order):
        for level in range(0 if request.earliest_only else transfers, LEVELS):
            memory.limits[level] = min(memory.limits[level], time)
    else:
        tally = memory.tally[0]
        tally.most = min(tally.most, priority(request.order, time, penalty) + request.slack)


@step
def least_to_come(request: Request, kind: int, berth: int, slot: Record) -> int:
    """A bound on the penalties still to come: those of one more vehicle or of the last walk, or else the outlook's."""
    least = request.order.boarding
    if kind == ALIGHTED:
        least = min(least, request.order.walking * slot.last_walk)
    return max(least, outlook_penalty(request.outlook, kind, berth))


@step
def outlook_penalty(outlook: Outlook, kind: int, berth: int) -> int:
    """Without an outlook it is 0."""
    if outlook.generation == NONE:
        return 0
    slot = outlook.slots[slot_index(opposite(kind), berth)]
    return min(slot.penalty, outlook.beyond) if slot.generation == outlook.generation else outlook.beyond


@step
def guided_penalty(space: Space, guide: Guide, kind: int, berth: int, time: int, transfers: int, vias: int) -> int:
    """The least penalty of the guide's labels that got here early enough for the two to join up; or NEVER.

    For the guide, boarding is alighting. Without one it is 0.
    """
    if guide.generation == NONE:
        return 0
    slot, least = guide.slots[slot_index(opposite(kind), berth)], NEVER
    index = slot.first if slot.generation == guide.generation else NONE
    while index != NONE:
        other = guide.labels[index]
        is_allowed = transfers + other.transfers <= guide.max_transfers and vias + other.vias >= len(space.through)
        if time + other.time <= 0 and is_allowed:
            least = min(least, other.penalty)
        index = other.next
    return least
