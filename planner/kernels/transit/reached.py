"""A*'s table of reached states: for each, the labels that no other beats. And the other ways to rule a label out."""

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import prefetch, step
from planner.kernels.transit.cost import SAFE, Weights, cost_of, latest_end
from planner.kernels.transit.frontier import push
from planner.kernels.transit.heuristic import heuristic
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, LEVELS, READY, UNCOUNTED, Criteria, Guide, Memory
from planner.kernels.transit.network import Space
from planner.kernels.transit.rides import is_day_in_window, is_running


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
    slot.first_exit = NONE
    return True


@step
def layer_start(space: Space, vias: int) -> int:
    """The first slot of the states in which so many via places have been passed."""
    return vias * (2 * len(space.changes.lists) + len(space.network.links))


@step
def berth_slot_index(space: Space, kind: int, berth: int, vias: int) -> int:
    """`kind` is READY or ALIGHTED."""
    return layer_start(space, vias) + 2 * berth + kind


@step
def link_slot_index(space: Space, link: int, vias: int) -> int:
    return layer_start(space, vias) + 2 * len(space.changes.lists) + link


@step
def opposite(kind: int) -> int:
    return ALIGHTED if kind == READY else READY


@step
def berth_slot(space: Space, memory: Memory, kind: int, berth: int, vias: int) -> Record:
    """The heuristic is worked out once for a berth, when it is first met."""
    slot = memory.slots[berth_slot_index(space, kind, berth, vias)]
    if blank_if_stale(memory, slot):
        twin = memory.slots[berth_slot_index(space, opposite(kind), berth, vias)]
        blank_if_stale(memory, twin)
        slot.bound = twin.bound = heuristic(space, memory, berth, vias)
    return slot


@step
def prefetch_berth_slot(space: Space, memory: Memory, berth: int, vias: int) -> None:
    bounds, columns = space.bounds, space.bounds.potentials.shape[1]
    prefetch(memory.slots, berth_slot_index(space, READY, berth, vias))
    prefetch(bounds.positions, 3 * berth)
    prefetch(bounds.potentials, berth * columns)
    prefetch(bounds.potentials, berth * columns + columns // 2)


@step
def link_slot(space: Space, memory: Memory, link: int, vias: int) -> Record:
    slot = memory.slots[link_slot_index(space, link, vias)]
    blank_if_stale(memory, slot)
    return slot


@step
def place_slot(space: Space, memory: Memory, place: int) -> Record:
    """That of END is the goal's."""
    slot = memory.slots[layer_start(space, len(space.through) + 1) + place]
    blank_if_stale(memory, slot)
    return slot


@step
def draft(memory: Memory, like: Record, kind: int, at: int, time: int, bound: int, priority: int) -> Record:
    """The next free label, filled in. It counts only once `keep` accepts it."""
    memory.labels[memory.tally[0].labels] = like
    label = memory.labels[memory.tally[0].labels]
    label.kind, label.at, label.time, label.bound, label.priority = kind, at, time, bound, priority
    label.row = NONE
    label.timed = label.beaten = False
    return label


@step
def keep(criteria: Criteria, memory: Memory, slot: Record) -> None:
    """Put the draft in the frontier, unless a label of its state beats it; drop those that it beats."""
    index = memory.tally[0].labels
    label, previous, current = memory.labels[index], NONE, slot.first
    while current != NONE:
        other = memory.labels[current]
        if beats(criteria, other, label):
            return
        if beats(criteria, label, other):
            other.beaten = True
            if previous == NONE:
                slot.first = other.next
            else:
                memory.labels[previous].next = other.next
        else:
            previous = current
        current = other.next
    label.next, slot.first = slot.first, index
    own, leading = cost_of(label.time, label.penalty), cost_of(slot.time, slot.penalty)
    if own < leading or (own == leading and label.transfers < slot.transfers):
        slot.time, slot.transfers, slot.penalty = label.time, label.transfers, label.penalty
    push(memory)


@step
def beats(criteria: Criteria, one: Record, other: Record) -> bool:
    if one.time > other.time or one.transfers > other.transfers or one.penalty > other.penalty:
        return False
    if one.kind == AT_LINK and (one.time != other.time or (other.waiting and not one.waiting)):
        return False
    if comfortable_from(criteria.weights, one) > comfortable_from(criteria.weights, other):
        return False
    if not criteria.by_comfort or one.penalty < other.penalty:
        return True
    if one.walk > other.walk or one.spare < other.spare or spare_counts_from(one) > spare_counts_from(other):
        return False
    if one.time < other.time or one.walk < other.walk or one.spare > other.spare:
        return True
    # Some feeds have two copies of a trip. Choosing by the run makes every search choose the same copy.
    return (one.aboard, one.run) <= (other.aboard, other.run)


@step
def comfortable_from(weights: Weights, label: Record) -> int:
    """From when this rider catches vehicles with no shortfall."""
    return label.time if label.timed else label.time + weights.comfortable


@step
def spare_counts_from(label: Record) -> int:
    """A vehicle that cannot be missed is as safe as one that leaves ample time."""
    return label.time - SAFE if label.timed else label.time


@step
def is_covered(criteria: Criteria, slot: Record, time: int, transfers: int, penalty: int) -> bool:
    """The quick test for being beaten: against the state's leading label alone."""
    is_as_good = (slot.time <= time) & (slot.transfers <= transfers) & (slot.penalty <= penalty)
    return is_as_good & (not criteria.by_comfort)


@step
def is_passed(space: Space, memory: Memory, call: int, order: int, rider: Record) -> bool:
    """Whether a rider who is as well off came to this call on this run or an earlier one, free to choose."""
    passage, generation = memory.passages[rider.vias * len(space.network.calls) + call], memory.tally[0].generation
    is_as_good = passage.order <= order and passage.transfers <= rider.transfers and passage.penalty <= rider.penalty
    if passage.generation == generation and is_as_good:
        return True
    if rider.waiting:
        passage.generation, passage.order = generation, order
        passage.transfers, passage.penalty = rider.transfers, rider.penalty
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
def plus(transfers: int, more: int) -> int:
    return UNCOUNTED if transfers == UNCOUNTED else transfers + more


@step
def max_cost(memory: Memory, transfers: int) -> int:
    """The highest cost that is still of interest, for a journey with at least these transfers."""
    return memory.max_costs[min(max(transfers, 0), LEVELS - 1)]


@step
def latest_arrival(criteria: Criteria, memory: Memory, transfers: int, penalty: int) -> int:
    """That is still of interest, for a journey with at least these transfers and this penalty."""
    return min(criteria.limit, latest_end(max_cost(memory, transfers), penalty))


@step
def lower_max_costs(criteria: Criteria, memory: Memory, cost: int, transfers: int) -> None:
    """The goal can be reached like this, so journeys that are worse are of no interest."""
    for level in range(transfers if criteria.by_transfers else 0, LEVELS):
        memory.max_costs[level] = min(memory.max_costs[level], cost)


@step
def least_to_come(space: Space, criteria: Criteria, kind: int, berth: int, vias: int, slot: Record) -> int:
    """A bound on the cost to come beyond the slot's time: the outlook's, or one more vehicle where there is no exit."""
    least, outlook = criteria.weights.boarding if slot.first_exit == NONE else 0, criteria.outlook
    if len(outlook.costs) == 0:
        return least
    cost = min(outlook.costs[berth_slot_index(space, opposite(kind), berth, len(space.through) - vias)], outlook.beyond)
    return max(least, cost - cost_of(slot.bound, 0) if outlook.is_full else cost)


@step
def guided_penalty(space: Space, guide: Guide, kind: int, berth: int, time: int, transfers: int, vias: int) -> int:
    """The least penalty of the guide's labels that got here early enough for the two to join up; or NEVER.

    For the guide, boarding is alighting. Without one it is 0.
    """
    if guide.generation == NONE:
        return 0
    slot, least = guide.slots[berth_slot_index(space, opposite(kind), berth, len(space.through) - vias)], NEVER
    index = slot.first if slot.generation == guide.generation else NONE
    while index != NONE:
        other = guide.labels[index]
        if time + other.time <= 0 and transfers + other.transfers <= guide.max_transfers:
            least = min(least, other.penalty)
        index = other.next
    return least
