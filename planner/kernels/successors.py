"""A*'s successors. There is a function for each kind of state, and each puts what is worth keeping in the frontier.

ORIGIN --walk--> READY --ride--> ALIGHTED --walk--> GOAL
                 READY <-change- ALIGHTED
                 READY --ride--> AT_LINK --ride on--> ALIGHTED or AT_LINK

The walks and changes are in on_foot.py, and the rides in on_board.py.
"""

from planner.kernels.jit import prefetch, step
from planner.kernels.labels import ALIGHTED, ORIGIN, READY, Memory, Request
from planner.kernels.network import Record, Space
from planner.kernels.on_board import board, follow_link
from planner.kernels.on_foot import change, walk_to_goal, walk_to_stops


@step
def add_successors(space: Space, request: Request, memory: Memory, index: int) -> None:
    kind = memory.labels[index].kind
    if kind == ORIGIN:
        walk_to_stops(space, request, memory, index)
    elif kind == READY:
        board(space, request, memory, index)
    elif kind == ALIGHTED:
        walk_to_goal(space, request, memory, index)
        change(space, request, memory, index)
    else:
        follow_link(space, request, memory, index)


@step
def prefetch_successors(space: Space, label: Record) -> None:
    """For the label that is likely to be expanded next."""
    network = space.network
    if label.kind == READY:
        for position in range(network.first_boarding[label.at], network.first_boarding[label.at + 1], 2):
            prefetch(network.boardings, position)
    elif label.kind == ALIGHTED:
        for cache_line in range(6):
            prefetch(space.changes.items, space.changes.lists[label.at].first_change + cache_line * 8 // 3)
