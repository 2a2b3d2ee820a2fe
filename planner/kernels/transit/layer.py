"""The long-distance layer: a heuristic that knows the timetable, by which A* passes over the towns that cannot help.

The landmarks of heuristic.py leave out all waiting. Across a country, where lines run hourly, that is hours, and A*
would search every town that lies within those hours of the way. The layer keeps the waiting for long-distance lines.

The stops are divided into *cells*: towns, and the roads between them. A *crossing* is a run's hop from one cell into
another. The layer is a relaxed problem, in which a rider needs a real run for each crossing, but never waits for a
vehicle within a cell. layer_scan.py solves that problem for one goal, and gives each crossing a cost: no journey that
makes the crossing costs less. So a label's f is at least the least cost among the crossings that its rider can catch.

Crossings are kept in the order of their *estimates*. An estimate is a time plus h, which is the earliest arrival that
the heuristic allows. Estimates never fall along a journey, because h is consistent. So a rider can catch no crossing
whose estimate is earlier than the rider's own.

With via places, each part of the journey has a copy of the cells and their crossings. The cells round a via place are
merged into one, which belongs to both the part before it and the part after it.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, Record, layout, read_only
from planner.kernels.jit import inlined
from planner.kernels.transit.cost import cost_of
from planner.kernels.transit.network import StateSpace

# A cell's crossings are those that lead out of it. The last only marks their end, with an estimate of NEVER.
# In a cell that `is_large`, the scan checks that a rider can get from one crossing to the next.
CELL = layout(first_crossing="i4", end_crossing="i4", has_exit="?", has_via="?", is_large="?")
CROSSING = layout(
    estimate="i4",  # at its start
    leaves="i4",
    from_point="u4",  # boarding points
    visit="u4",  # for the call at which it ends: the index into `Memory.call_visits`
    run_order="i4",
)
# The costs leave out the penalties that the rider has when the crossing starts. `least` covers its cell's later ones.
CROSSING_COST = layout(own="i4", least="i4")
NO_WAY = 2 * NEVER  # a cost above every upper bound


class LayerBounds(NamedTuple):
    """Lower bounds on the cost of the journeys to one goal that end by some time."""

    cell_of: np.ndarray  # [via places passed, boarding point]; empty if there are no bounds
    has_way_out: np.ndarray  # for each boarding point: whether a vehicle that is boarded there may leave the cell
    cells: np.ndarray  # CELL
    crossings: np.ndarray  # CROSSING
    costs: np.ndarray  # CROSSING_COST
    # For a journey that ends without leaving the cell: the cost from each state, as full bounds of cost_bounds.py.
    # The array is empty in a search with no penalties, where h is nearly as good a bound.
    local_costs: np.ndarray
    beyond: int  # the local cost of any state for which it is higher
    # Bounds can serve a question with another asked time. These turn its times and its days into the bounds' own.
    seconds_later: int = 0
    days_later: int = 0


NO_LAYER_BOUNDS = LayerBounds(
    cell_of=read_only(np.empty((0, 0), np.int32)),
    has_way_out=read_only(np.empty(0, np.bool_)),
    cells=np.empty(0, CELL),
    crossings=np.empty(0, CROSSING),
    costs=np.empty(0, CROSSING_COST),
    local_costs=np.empty(0, np.int32),
    beyond=0,
)


@inlined
def cell_at(bounds: LayerBounds, boarding_point: int, vias: int) -> Record:
    return bounds.cells[bounds.cell_of[vias, boarding_point]]


@inlined
def cost_by_crossing(bounds: LayerBounds, cell: Record, estimate: int) -> int:
    """A lower bound on the cost of a journey that leaves the cell, less its penalties until it is on that vehicle."""
    return in_search_time(bounds, bounds.costs[next_crossing(bounds, cell, estimate)].least)


@inlined
def next_crossing(bounds: LayerBounds, cell: Record, estimate: int) -> int:
    """The first crossing out of the cell whose estimate is no earlier than this one, by binary search."""
    position, count = cell.first_crossing, cell.end_crossing - cell.first_crossing
    while count > 1:
        half = count >> 1
        position += half * (bounds.crossings[position + half - 1].estimate < estimate + bounds.seconds_later)
        count -= half
    return position


@inlined
def may_catch(space: StateSpace, cell: Record, boarding_point: int, time: int, crossing: Record) -> bool:
    """False if the landmarks show that a rider who is at this stop at this time is too late for the crossing."""
    if cell.has_via:  # the landmarks do not know the walks to and from a via place
        return True
    here, there = np.uint32(boarding_point), crossing.from_point
    if not space.is_forward:
        here, there = there, here
    potentials, seconds = space.bounds.potentials, np.int32(0)
    for column in range(potentials.shape[1]):
        seconds = max(seconds, np.int32(potentials[here, column] - potentials[there, column]))
    return time + seconds <= crossing.leaves


@inlined
def in_search_time(bounds: LayerBounds, cost: int) -> int:
    return NO_WAY if cost == NEVER else cost - cost_of(bounds.seconds_later, 0)


@inlined
def local_cost(bounds: LayerBounds, slot_index: int) -> int:
    return min(bounds.local_costs[slot_index], bounds.beyond) if len(bounds.local_costs) > 0 else 0
