"""A*'s table of reached states: for each, the labels that no other beats. And the other ways to rule a label out."""

from planner.base.arrays import NEVER, NONE, Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.cost import SAFE, Weights, cost_of, latest_end
from planner.kernels.transit.frontier import push
from planner.kernels.transit.heuristic import heuristic
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, LEVELS, READY, UNCOUNTED, Criteria, Memory, ReverseBounds
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.rides import is_day_in_window, is_running


@inlined
def blank_if_stale(memory: Memory, slot: Record) -> bool:
    """Blank the slot if it is from an earlier search, and say whether it was."""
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
def layer_start(space: StateSpace, vias: int) -> int:
    """The first slot of the states in which so many via places have been passed."""
    return vias * (2 * len(space.changes.lists) + len(space.network.links))


@inlined
def boarding_point_slot_index(space: StateSpace, kind: int, boarding_point: int, vias: int) -> int:
    """`kind` is READY or ALIGHTED."""
    return layer_start(space, vias) + 2 * boarding_point + kind


@inlined
def link_slot_index(space: StateSpace, link: int, vias: int) -> int:
    return layer_start(space, vias) + 2 * len(space.changes.lists) + link


@inlined
def opposite(kind: int) -> int:
    return ALIGHTED if kind == READY else READY


@inlined
def boarding_point_slot(space: StateSpace, memory: Memory, kind: int, boarding_point: int, vias: int) -> Record:
    """The heuristic is worked out once for a boarding point, when it is first met."""
    slot = memory.slots[boarding_point_slot_index(space, kind, boarding_point, vias)]
    if blank_if_stale(memory, slot):
        twin = memory.slots[boarding_point_slot_index(space, opposite(kind), boarding_point, vias)]
        blank_if_stale(memory, twin)
        slot.bound = twin.bound = heuristic(space, memory, boarding_point, vias)
    return slot


@inlined
def prefetch_boarding_point_slot(space: StateSpace, memory: Memory, boarding_point: int, vias: int) -> None:
    bounds, columns = space.bounds, space.bounds.potentials.shape[1]
    prefetch(memory.slots, boarding_point_slot_index(space, READY, boarding_point, vias))
    prefetch(bounds.positions, 3 * boarding_point)
    prefetch(bounds.potentials, boarding_point * columns)
    prefetch(bounds.potentials, boarding_point * columns + columns // 2)


@inlined
def link_slot(space: StateSpace, memory: Memory, link: int, vias: int) -> Record:
    slot = memory.slots[link_slot_index(space, link, vias)]
    blank_if_stale(memory, slot)
    return slot


@inlined
def place_slot(space: StateSpace, memory: Memory, place: int) -> Record:
    """That of END is the goal's."""
    slot = memory.slots[layer_start(space, len(space.through) + 1) + place]
    blank_if_stale(memory, slot)
    return slot


@inlined
def draft(memory: Memory, like: Record, kind: int, at: int, time: int, bound: int, priority: int) -> Record:
    """The next free label, filled in. It counts only once `keep` accepts it."""
    memory.labels[memory.counters[0].labels] = like
    label = memory.labels[memory.counters[0].labels]
    label.kind, label.at, label.time, label.bound, label.priority = kind, at, time, bound, priority
    label.row = NONE
    label.timed = label.beaten = False
    return label


@inlined
def keep(criteria: Criteria, memory: Memory, slot: Record) -> None:
    """Put the draft in the frontier, unless a label of its state beats it; drop those that it beats."""
    index = memory.counters[0].labels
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


@inlined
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


@inlined
def comfortable_from(weights: Weights, label: Record) -> int:
    """From when this rider catches vehicles with no shortfall."""
    return label.time if label.timed else label.time + weights.comfortable


@inlined
def spare_counts_from(label: Record) -> int:
    """A vehicle that cannot be missed is as safe as one that leaves ample time."""
    return label.time - SAFE if label.timed else label.time


@inlined
def is_covered(criteria: Criteria, slot: Record, time: int, transfers: int, penalty: int) -> bool:
    """The quick test for being beaten: against the state's leading label alone."""
    is_as_good = (slot.time <= time) & (slot.transfers <= transfers) & (slot.penalty <= penalty)
    return is_as_good & (not criteria.by_comfort)


@inlined
def is_passed(space: StateSpace, memory: Memory, call: int, order: int, rider: Record) -> bool:
    """Whether a rider who is as well off came to this call on this run or an earlier one, free to choose."""
    passage, generation = memory.passages[rider.vias * len(space.network.calls) + call], memory.counters[0].generation
    is_as_good = passage.order <= order and passage.transfers <= rider.transfers and passage.penalty <= rider.penalty
    if passage.generation == generation and is_as_good:
        return True
    if rider.waiting:
        passage.generation, passage.order = generation, order
        passage.transfers, passage.penalty = rider.transfers, rider.penalty
    return False


@inlined
def note_services(space: StateSpace, memory: Memory, earliest: int, latest: int) -> None:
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


@inlined
def has_runs_left(memory: Memory, boarding: Record, time: int) -> bool:
    """Whether any may leave at or after this time, within the search's."""
    return memory.last_start[boarding.service] + boarding.latest >= time


@inlined
def plus(transfers: int, more: int) -> int:
    return UNCOUNTED if transfers == UNCOUNTED else transfers + more


@inlined
def max_cost(memory: Memory, transfers: int) -> int:
    """The highest cost that is still of interest, for a journey with at least these transfers."""
    return memory.max_costs[min(max(transfers, 0), LEVELS - 1)]


@inlined
def latest_arrival(criteria: Criteria, memory: Memory, transfers: int, penalty: int) -> int:
    """That is still of interest, for a journey with at least these transfers and this penalty."""
    return min(criteria.limit, latest_end(max_cost(memory, transfers), penalty))


@inlined
def lower_max_costs(criteria: Criteria, memory: Memory, cost: int, transfers: int) -> None:
    """The goal can be reached like this, so journeys that are worse are of no interest."""
    for level in range(transfers if criteria.by_transfers else 0, LEVELS):
        memory.max_costs[level] = min(memory.max_costs[level], cost)


@inlined
def least_to_come(
    space: StateSpace, criteria: Criteria, kind: int, boarding_point: int, vias: int, slot: Record
) -> int:
    """A bound on the cost to come beyond the slot's time: the outlook's, or one more vehicle where there is no exit."""
    least, cost_bounds = criteria.weights.boarding if slot.first_exit == NONE else 0, criteria.cost_bounds
    if len(cost_bounds.costs) == 0:
        return least
    cost = min(
        cost_bounds.costs[boarding_point_slot_index(space, opposite(kind), boarding_point, len(space.through) - vias)],
        cost_bounds.beyond,
    )
    return max(least, cost - cost_of(slot.bound, 0) if cost_bounds.is_full else cost)


@inlined
def guided_penalty(
    space: StateSpace,
    reverse_bounds: ReverseBounds,
    kind: int,
    boarding_point: int,
    time: int,
    transfers: int,
    vias: int,
) -> int:
    """The least penalty of the guide's labels that got here early enough for the two to join up; or NEVER.

    For the guide, boarding is alighting. Without one it is 0.
    """
    if reverse_bounds.generation == NONE:
        return 0
    slot, least = (
        reverse_bounds.slots[
            boarding_point_slot_index(space, opposite(kind), boarding_point, len(space.through) - vias)
        ],
        NEVER,
    )
    index = slot.first if slot.generation == reverse_bounds.generation else NONE
    while index != NONE:
        other = reverse_bounds.labels[index]
        if time + other.time <= 0 and transfers + other.transfers <= reverse_bounds.max_transfers:
            least = min(least, other.penalty)
        index = other.next
    return least
