"""Where a question lets the rider get on and off, and the places that it must go through."""

from planner.kernels.jit import step
from planner.kernels.network import Record, Space


@step
def is_usable(space: Space, berth: int) -> bool:
    return len(space.usable) == 0 or space.usable[berth]


@step
def vias_after(space: Space, vias: int, berth: int) -> int:
    """How many of the places to go through have been passed, once a vehicle calls at this berth."""
    while vias < len(space.through) and is_among(berth, space.through[vias]):
        vias += 1
    return vias


@step
def is_among(berth: int, berths: Record) -> bool:
    found = False
    for other in berths:
        found |= other == berth
    return found
