"""Reads a journey out of a finished search, by following the labels' parents back from the goal."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Int32, Record, layout_of
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit.access import time_window
from planner.kernels.transit.cost import COMFORTABLE, Totals
from planner.kernels.transit.labels import ALIGHTED, AT_LINK, READY, Memory
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.runs import departure

# The kinds of leg. TO_STOP and FROM_STOP are rows of the access table.
RIDE, CHANGE, TIMED_CHANGE, STAY_SEATED, TO_STOP, FROM_STOP = range(6)


class LegRow(NamedTuple):
    """One leg as numbers. They refer to the forward network, whichever way the search ran."""

    kind: Int32
    departure: Int32  # seconds after the asked instant; a change has no times of its own
    arrival: Int32
    number: Int32  # a ride's run, or a row of the access table
    day: Int32  # a ride's service day, as an index into the question's days
    board: Int32  # the position in the trip at which a ride begins
    alight: Int32  # the position at which it ends
    vias: Int32  # how many via places a ride passes
    needs: Int32  # the seconds that a change needs
    walking: Int32  # the seconds on foot of a change, or of a row of the access table


LEG_ROW, TOTALS = layout_of(LegRow), layout_of(Totals)


@inlined
def write_legs(space: StateSpace, memory: Memory, goal: int, totals: Record, legs: np.ndarray) -> None:
    """Write the legs from the goal back to the search's start. If they do not fit, mark the memory as full."""
    label = memory.labels[goal]
    totals.end, totals.penalty, totals.walking = label.time, label.penalty, label.walk
    totals.spare, totals.aboard = label.spare, label.aboard
    totals.vehicles = totals.shortfall = totals.surcharge = totals.legs = 0
    leaves = 0  # when the ride that was written last leaves
    while label.parent != NONE:
        if totals.legs + 2 > len(legs):
            memory.counters[0].full = True
            return
        before = memory.labels[label.parent]
        if label.kind in (ALIGHTED, AT_LINK):
            leaves = write_ride(space, before, label, next_leg(totals, legs))
            write_boarding(space, memory, label, leaves, totals, legs)
        elif label.row != NONE:
            write_access(space, label, leaves, totals, next_leg(totals, legs))
        label = before


@kernel
def read_path(space: StateSpace, memory: Memory, goal: int, totals: np.ndarray, legs: np.ndarray) -> None:
    """`write_legs` as a kernel of its own, for a path that the general search core has found."""
    write_legs(space, memory, goal, totals[0], legs)


@inlined
def next_leg(totals: Record, legs: np.ndarray) -> Record:
    totals.legs += 1
    return legs[totals.legs - 1]


@inlined
def write_ride(space: StateSpace, before: Record, label: Record, leg: Record) -> int:
    """Write the ride that ends at `label`, and return when its vehicle leaves, in the search's time."""
    network, days = space.network, space.rules.days.records
    pattern = network.patterns[network.calls[label.board].pattern]
    leaves = days[pattern.timezone, label.day].start + departure(network, pattern, label.board, label.run)
    board, alight = label.board - pattern.first_call, label.alight - pattern.first_call
    leg.kind, leg.vias = RIDE, label.vias - before.vias
    write_times(space, leg, leaves, label.time)
    if space.is_forward:
        leg.number, leg.day, leg.board, leg.alight = label.run, label.day, board, alight
    else:  # the mirror image counts runs, days and calls from the last
        leg.number, leg.day = len(network.run_service) - 1 - label.run, days.shape[1] - 1 - label.day
        leg.board, leg.alight = pattern.calls - 1 - alight, pattern.calls - 1 - board
    return leaves


@inlined
def write_boarding(
    space: StateSpace, memory: Memory, ride: Record, leaves: int, totals: Record, legs: np.ndarray
) -> None:
    """Count the ride's vehicle, and write the change that leads to it, if one does."""
    network, before = space.network, memory.labels[ride.parent]
    is_seated = before.kind == AT_LINK and network.link_groups[network.links[before.at].link_group].seated
    if not is_seated:
        totals.vehicles += 1
    if before.row != NONE:
        return
    leg = next_leg(totals, legs)
    last_ride = before if before.kind == AT_LINK else memory.labels[before.parent]
    leg.needs, leg.walking = ride.change_time, ride.walk - last_ride.walk
    if is_seated:
        leg.kind = STAY_SEATED
    elif before.kind == AT_LINK or before.timed:
        leg.kind = TIMED_CHANGE
    else:
        leg.kind = CHANGE
        totals.shortfall += max(0, COMFORTABLE - (leaves - before.time))


@inlined
def write_access(space: StateSpace, label: Record, ride_leaves: int, totals: Record, leg: Record) -> None:
    """Write an access row as a leg. A walk to a vehicle starts as late as it can, and a walk from one at once."""
    is_entry = label.kind == READY
    row = space.entries[label.row] if is_entry else space.exits[label.row]
    _, closes = time_window(space, row)
    ends = min(ride_leaves, closes) if is_entry else label.time
    leg.kind, leg.number = TO_STOP if is_entry == space.is_forward else FROM_STOP, label.row
    write_times(space, leg, ends - row.seconds, ends)
    leg.walking = row.walking
    totals.start = ends - row.seconds
    totals.vehicles += row.rides
    totals.surcharge += row.surcharge


@inlined
def write_times(space: StateSpace, leg: Record, start: int, end: int) -> None:
    if space.is_forward:
        leg.departure, leg.arrival = start, end
    else:
        leg.departure, leg.arrival = -end, -start
