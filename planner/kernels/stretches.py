"""The lines that share a stretch: they go from one station to another in about the same time."""

from typing import NamedTuple

import numpy as np

from planner.kernels.jit import kernel, step
from planner.kernels.network import NONE, USUAL, Record, Space
from planner.kernels.rides import arrival, boardings_at, may_alight, may_ride, next_run


class Stretch(NamedTuple):
    origin: int  # a berth
    destination: int
    earliest: int  # departure
    latest: int
    longest: int  # seconds on board


@kernel
def mark_lines(space: Space, stretch: Stretch, marks: np.ndarray) -> None:
    """`marks` are per line."""
    network, changes = space.network, space.changes
    for beside in changes.items[changes.lists[stretch.origin].first_change : changes.lists[stretch.origin].end_change]:
        if beside.radius > 0:
            continue
        for berth in range(beside.berth, beside.berth + beside.berths):
            for boarding in network.boardings[boardings_at(network, berth)]:
                if not marks[boarding.line] and may_ride(space.rules.vehicles, boarding):
                    marks[boarding.line] = serves(space, stretch, boarding)


@step
def serves(space: Space, stretch: Stretch, boarding: Record) -> bool:
    network, days = space.network, space.rules.days
    day, run, leaves = next_run(network, days, boarding, stretch.earliest, stretch.latest, 0, 0)
    if day == NONE:
        return False
    pattern = network.patterns[boarding.pattern]
    for call in range(boarding.call + 1, pattern.first_call + pattern.calls):
        if days.records[pattern.timezone, day].start + arrival(network, pattern, call, run) - leaves > stretch.longest:
            return False
        here = network.calls[call]
        if may_alight(space.rules.vehicles, here) and is_beside(space, stretch.destination, here.berth):
            return True
    return False


@step
def is_beside(space: Space, berth: int, other: int) -> bool:
    """On the same spot, or in the same station."""
    listed = space.changes.lists[berth]
    for change in space.changes.items[listed.first_change : listed.end_change]:
        if change.rule == USUAL and change.radius > 0:
            break  # the rest are farther still
        if change.radius == 0 and change.berth <= other < change.berth + change.berths:
            return True
    return False
