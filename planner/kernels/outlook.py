"""A second heuristic, for the best journey: the least that a state must still pay in penalties.

It is Dijkstra's algorithm back from the goal, on lines and changes with no times. Only its first steps pay for
themselves, so it stops early. Whatever it has not met must pay at least as much as the state at which it stopped.
"""

from planner.kernels.changes import is_near, list_changes, walking_time
from planner.kernels.heap import INDEX, heap_pop, heap_push
from planner.kernels.jit import kernel, step
from planner.kernels.labels import ALIGHTED, READY, Memory, Order
from planner.kernels.network import TIMED, Space
from planner.kernels.order import least_for_catching
from planner.kernels.reached import (
    blank_if_stale,
    has_runs_left,
    kind_and_berth,
    link_slot_index,
    note_services,
    slot_index,
)
from planner.kernels.rides import boardings_at, may_ride


@kernel
def look_back(space: Space, order: Order, memory: Memory, start: int, limit: int, budget: int) -> int:
    """Give slots their penalties, until `budget` have one. Returns the least that any other could have.

    The space is that of a search from the goal, which keeps between these two times.
    """
    tally = memory.tally[0]
    tally.generation += 1
    tally.labels = tally.frontier = 0
    tally.full = False
    note_services(space, memory, start, limit)
    for walk in space.first_walks:
        if is_near(space.rules.changing, walk):
            for berth in range(walk.berth, walk.berth + walk.berths):
                offer_ready(order, memory, berth, order.walking * walking_time(space.rules.changing, walk))
    paid = 0
    while tally.frontier > 0 and tally.labels < budget and not tally.full:
        tally.frontier -= 1
        entry = heap_pop(memory.frontier, tally.frontier)
        paid = entry >> 32
        expand(space, order, memory, entry & INDEX, paid, start)
    return paid


@step
def expand(space: Space, order: Order, memory: Memory, index: int, paid: int, start: int) -> None:
    """The state of the slot with this index, for which so much has been `paid`."""
    network, first_link_slot = space.network, link_slot_index(space, 0)
    if index >= first_link_slot:
        link = network.links[index - first_link_slot]
        ride_on(space, order, memory, network.junctions[link.junction].to_call, paid)
        return
    kind, berth = kind_and_berth(index)
    if kind == READY:
        for boarding in network.boardings[boardings_at(network, berth)]:
            if has_runs_left(memory, boarding, start) and may_ride(space.rules.vehicles, boarding):
                ride_on(space, order, memory, boarding.call, paid)
    else:
        for way in memory.changes[: list_changes(space.changes, space.rules.changing, berth, memory.changes)]:
            change = space.changes.items[way.change]
            walking = order.walking * walking_time(space.rules.changing, change)
            offer_ready(order, memory, way.berth, paid + walking + least_for_catching(order, change.rule == TIMED))


@step
def ride_on(space: Space, order: Order, memory: Memory, from_call: int, paid: int) -> None:
    network, generation = space.network, memory.tally[0].generation
    pattern = network.patterns[network.calls[from_call].pattern]
    for call in range(from_call + 1, pattern.first_call + pattern.calls):
        if memory.passages[call].generation == generation:  # whoever came first had paid no more
            return
        memory.passages[call].generation = generation
        here = network.calls[call]
        offer(memory, slot_index(ALIGHTED, here.berth), paid, paid)
        for junction in network.junctions[here.first_junction : here.end_junction]:
            onward = paid if junction.seated else paid + order.boarding
            offer(memory, link_slot_index(space, junction.first_link), onward, onward)


@step
def offer_ready(order: Order, memory: Memory, berth: int, penalty: int) -> None:
    """Its turn comes when its next vehicle is paid for too."""
    offer(memory, slot_index(READY, berth), penalty, penalty + order.boarding)


@step
def offer(memory: Memory, index: int, penalty: int, priority: int) -> None:
    slot, tally = memory.slots[index], memory.tally[0]
    if blank_if_stale(memory, slot):
        tally.labels += 1  # this search has no labels, and counts the states that it meets
    if penalty >= slot.penalty:
        return
    slot.penalty = penalty
    if tally.frontier + 1 < len(memory.frontier):
        heap_push(memory.frontier, tally.frontier, priority << 32 | index)
        tally.frontier += 1
    else:
        tally.full = True
