"""A*'s successors. There is a function for each kind of state, and each puts what is worth keeping in the frontier.

ORIGIN --access--> READY --ride--> ALIGHTED --access--> GOAL
                   READY <-change- ALIGHTED
                   READY <-access- AT_VIA <--access-- ALIGHTED
                   READY --ride--> AT_LINK --ride on--> ALIGHTED or AT_LINK

The changes and the rows of the access table are in on_foot.py, and the rides in on_board.py.
"""

from planner.base.arrays import Record
from planner.kernels.jit import inlined, prefetch
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, READY, Criteria, Memory
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.on_board import board, follow_link
from planner.kernels.transit.on_foot import change, go_to_places, go_to_stops


@inlined
def add_successors(space: StateSpace, criteria: Criteria, memory: Memory, index: int) -> None:
    kind = memory.labels[index].kind
    if kind == READY:
        board(space, criteria, memory, index)
    elif kind == ALIGHTED:
        go_to_places(space, criteria, memory, index)
        change(space, criteria, memory, index)
    elif kind == AT_LINK:
        follow_link(space, criteria, memory, index)
    else:
        go_to_stops(space, criteria, memory, index)


@inlined
def prefetch_successors(space: StateSpace, label: Record) -> None:
    """For the label that is likely to be expanded next."""
    network = space.network
    if label.kind == READY:
        for position in range(network.first_boarding[label.at], network.first_boarding[label.at + 1], 2):
            prefetch(network.boardings, position)
    elif label.kind == ALIGHTED:
        for cache_line in range(6):
            prefetch(space.changes.items, space.changes.lists[label.at].first_change + cache_line * 8 // 3)
