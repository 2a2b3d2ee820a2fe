"""Computes the bounds of the long-distance layer, which layer.py explains, for one goal.

The layer has a few hundredths of the timetable's hops. So it is quick to list all its crossings in the hours of a
question, sort them, and scan them from the last to the first. A crossing's cost is the least of three: to stay on the
vehicle for its next crossing, to change to a later crossing, or to go on to the goal within the cell. That is the
Connection Scan Algorithm. routing/long_distance.py calls these kernels, in the order in which they stand here.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, Record, layout
from planner.kernels.jit import inlined, kernel, prefetch
from planner.kernels.transit.cost import Weights, cost_of, penalty_of
from planner.kernels.transit.frontier import stop_slot_index
from planner.kernels.transit.heuristic import heuristic, prefetch_heuristic, prepare_heuristic
from planner.kernels.transit.labels import ALIGHTED, READY, Memory
from planner.kernels.transit.layer import LayerBounds, local_cost, may_catch
from planner.kernels.transit.network import StateSpace
from planner.kernels.transit.runs import (
    arrival,
    arrival_index,
    departure,
    is_day_in_window,
    is_running,
    may_ride,
    prefetch_departures,
    run_order,
)

# A pattern's hop from one cell into another. It starts at `call`. Its two ends are indices into `Layer.points`.
BORDER_HOP = layout(call="u4", start="u4", end="u4", from_cell="u4", to_cell="u4", vias="u1", has_links="?")
BORDER_PATTERN = layout(pattern="i4", first_hop="i4", end_hop="i4")
# A crossing as it is listed. If `is_continued`, the next record is the same run's next crossing.
LISTED = layout(hop="u4", leaves="i4", arrives="i4", run_order="i4", position="u4", is_continued="?")
# A crossing as it is scanned. The last three are positions in `LayerBounds.crossings`: its own, its run's next
# crossing's, and that of the first crossing to which a rider might change.
SCANNED = layout(hop="u4", arrives="i4", estimate="i4", takes_time="?", position="u4", staying="u4", changing="u4")
# A crossing's sort key holds its estimate, its time and its index, in this many bits each.
KEY_BITS = 21
_FIELD_MASK = (1 << KEY_BITS) - 1


class Layer(NamedTuple):
    """The parts of a network that lead from one cell into another."""

    patterns: np.ndarray  # BORDER_PATTERN
    hops: np.ndarray  # BORDER_HOP
    points: np.ndarray  # the boarding points at the ends of the hops
    calls: int  # how many the network has


class Window(NamedTuple):
    """The journeys that a scan is for: those that start at `start` or later, and end by `limit`."""

    start: int
    limit: int
    from_origin: np.ndarray  # for each of `Layer.points`: h of a search in the other direction
    to_goal: np.ndarray  # and h


class Listing(NamedTuple):
    """What `list_crossings` writes."""

    crossings: np.ndarray  # LISTED
    keys: np.ndarray  # a sort key for each of those
    counts: np.ndarray  # for each cell: how many lead out of it


@kernel
def fill_heuristics(space: StateSpace, memory: Memory, boarding_points: np.ndarray, found: np.ndarray) -> None:
    """Write h as [via places passed, position among the boarding points]."""
    prepare_heuristic(space, memory)
    for index, boarding_point in enumerate(boarding_points):
        prefetch_heuristic(space, boarding_points[min(index + 8, len(boarding_points) - 1)])
        for vias in range(len(found)):
            found[vias, index] = heuristic(space, memory, boarding_point, vias)


@kernel
def list_crossings(space: StateSpace, layer: Layer, window: Window, listing: Listing) -> int:
    """List the crossings that a journey in the window may make, as far as there is room, and return their number."""
    network, days, count = space.network, space.rules.days, 0
    for border in layer.patterns:
        pattern, hops = network.patterns[border.pattern], layer.hops[border.first_hop : border.end_hop]
        if not is_on_the_way(window, hops) or not may_ride(space.rules.vehicles, pattern):
            continue
        for hop in hops:
            prefetch_departures(network, pattern, hop.call)
        first_hop, last_hop = hops[0], hops[len(hops) - 1]
        latest_start = window.limit - window.to_goal[first_hop.start]
        earliest_end = window.start + window.from_origin[last_hop.start]
        for day in range(days.records.shape[1]):
            today = days.records[pattern.timezone, day]
            is_in_window = is_day_in_window(network, today, window.start, window.limit)
            if not is_in_window or not is_running(days.service_weekdays, today, pattern.service):
                continue
            for run in range(pattern.first_run, pattern.first_run + pattern.runs):
                if today.start + departure(network, pattern, first_hop.call, run) > latest_start:
                    break
                is_gone = today.start + departure(network, pattern, last_hop.call, run) < earliest_end
                if not is_gone and is_running(days.service_weekdays, today, network.run_service[run]):
                    count = list_run(space, layer, window, listing, border, day, run, count)
    return count


@inlined
def list_run(
    space: StateSpace, layer: Layer, window: Window, listing: Listing, border: Record, day: int, run: int, first: int
) -> int:
    """List one run's crossings from the index `first` on, and return the index after them."""
    network, count = space.network, first
    pattern = network.patterns[border.pattern]
    day_start = space.rules.days.records[pattern.timezone, day].start
    for index in range(border.first_hop, border.end_hop):
        hop = layer.hops[index]
        prefetch(network.arrivals, arrival_index(pattern, hop.call + 1, run + 2))
        leaves = day_start + departure(network, pattern, hop.call, run)
        if leaves < window.start + window.from_origin[hop.start]:
            continue  # no rider can be here yet
        arrives = day_start + arrival(network, pattern, hop.call + 1, run)
        # The estimate at the start must lie in the window too, since `sort_keys` uses that estimate as an index.
        estimate = max(leaves + window.to_goal[hop.start], arrives + window.to_goal[hop.end])
        if estimate > window.limit or count == len(listing.crossings):
            break
        if count > first:
            listing.crossings[count - 1].is_continued = True
        crossing = listing.crossings[count]
        crossing.hop, crossing.leaves, crossing.arrives = index, leaves, arrives
        crossing.run_order, crossing.is_continued = run_order(pattern, day, run), False
        listing.keys[count] = sort_key(leaves - window.start, window.to_goal[hop.start], count)
        listing.counts[hop.from_cell] += 1
        count += 1
    return count


@inlined
def is_on_the_way(window: Window, hops: np.ndarray) -> bool:
    """Whether a journey by way of any of these hops could be quick enough for the window."""
    least = NEVER
    for hop in hops:
        least = min(least, window.from_origin[hop.start] + window.to_goal[hop.start])
    return window.start + least <= window.limit


@inlined
def sort_key(time: int, heuristic: int, index: int) -> int:
    """The order of the estimates, and among equal estimates that of the times. A journey goes forward in both."""
    return ((time + heuristic) << KEY_BITS | time) << KEY_BITS | index


@kernel
def sort_keys(keys: np.ndarray, spare: np.ndarray, counts: np.ndarray) -> None:
    """A radix sort: by the times, and then by the estimates. `counts` has an entry for each second of the window.

    On some processors, numpy's own sort would take as long as all the other kernels here.
    """
    counting_sort(keys, KEY_BITS, counts, spare)
    counting_sort(spare, 2 * KEY_BITS, counts, keys)


@inlined
def counting_sort(keys: np.ndarray, shift: int, counts: np.ndarray, result: np.ndarray) -> None:
    """A stable sort by the field that starts at bit number `shift`."""
    for value in range(len(counts)):
        counts[value] = 0
    for key in keys:
        counts[key >> shift & _FIELD_MASK] += 1
    total = 0
    for value in range(len(counts)):  # each count becomes the position of the first key with that value
        count = counts[value]
        counts[value] = total
        total += count
    for key in keys:
        value = key >> shift & _FIELD_MASK
        result[counts[value]] = key
        counts[value] += 1


@kernel
def arrange_crossings(
    layer: Layer,
    window: Window,
    listed: np.ndarray,
    sorted_keys: np.ndarray,
    cells: np.ndarray,
    crossings: np.ndarray,
    scanned: np.ndarray,
) -> int:
    """Fill in `crossings` cell by cell, and `scanned` from the last crossing to the first, and count those.

    Each cell has room for all its crossings before its `end_crossing`, and is filled from there. A crossing is left out
    if nothing follows it that leads to the goal.
    """
    for cell in cells:
        cell.first_crossing = cell.end_crossing - 1
        crossings[cell.first_crossing].estimate = NEVER
    count, nowhere = 0, len(crossings) - 1
    for rank in range(len(sorted_keys) - 1, -1, -1):
        prefetch(listed, sorted_keys[max(rank - 8, 0)] & _FIELD_MASK)
        index = sorted_keys[rank] & _FIELD_MASK
        source, step = listed[index], scanned[count]
        hop = layer.hops[source.hop]
        here, there = cells[hop.from_cell], cells[hop.to_cell]
        step.hop, step.arrives, step.takes_time = source.hop, source.arrives, source.arrives > source.leaves
        step.estimate, step.changing = source.arrives + window.to_goal[hop.end], there.first_crossing
        while crossings[step.changing].estimate < step.estimate:
            step.changing += 1
        if step.changing == there.end_crossing - 1 and step.takes_time and not there.has_exit:
            source.position = nowhere
            continue
        step.staying = listed[index + 1].position if source.is_continued and step.takes_time else nowhere
        here.first_crossing -= 1
        step.position = source.position = here.first_crossing
        crossing = crossings[step.position]
        crossing.estimate, crossing.leaves = source.leaves + window.to_goal[hop.start], source.leaves
        crossing.from_point, crossing.run_order = layer.points[hop.start], source.run_order
        crossing.visit = hop.vias * layer.calls + hop.call + 1
        count += 1
    return count


@kernel
def scan_crossings(space: StateSpace, layer: Layer, weights: Weights, scanned: np.ndarray, bounds: LayerBounds) -> None:
    """Fill in `bounds.costs`."""
    costs = bounds.costs
    for cell in bounds.cells:
        costs[cell.end_crossing - 1].own = costs[cell.end_crossing - 1].least = NEVER
    for step in scanned:
        hop = layer.hops[step.hop]
        if step.takes_time:
            cell, boarding_point, cost = bounds.cells[hop.to_cell], layer.points[hop.end], costs[step.staying].own
            if cell.has_exit:
                cost = min(cost, cost_within_cell(space, bounds, weights, hop, boarding_point, step))
            # A rider may get to another crossing with no boarding: by a link, or by passing a via place on board.
            boarding = 0 if hop.has_links or cell.has_via else penalty_of(weights, vehicles=1)
            cost = least_by_changing(space, bounds, cell, boarding_point, step, cost - boarding) + boarding
        else:  # the crossings that follow it in the same second may not have been scanned yet
            cost = cost_of(step.estimate, 0)
        costs[step.position].own, costs[step.position].least = cost, min(cost, costs[step.position + 1].least)


@inlined
def least_by_changing(
    space: StateSpace, bounds: LayerBounds, cell: Record, boarding_point: int, step: Record, least: int
) -> int:
    """The least cost of a crossing that a rider may catch after this step, if that is below `least`."""
    position = step.changing
    if not cell.is_large:  # in a small cell, `may_catch` rules out too little to be worth its time
        return min(least, bounds.costs[position].least)
    while bounds.costs[position].least < least:
        cost = bounds.costs[position].own
        if cost < least and may_catch(space, cell, boarding_point, step.arrives, bounds.crossings[position]):
            least = cost
        position += 1
    return least


@inlined
def cost_within_cell(
    space: StateSpace, bounds: LayerBounds, weights: Weights, hop: Record, boarding_point: int, step: Record
) -> int:
    """A lower bound on the cost of a journey whose last crossing this is.

    The local costs come from a search in the other direction, in which READY and ALIGHTED have changed places.
    """
    if hop.has_links or bounds.cells[hop.to_cell].has_via:
        return cost_of(step.estimate, 0)
    vias_left = len(space.through) - hop.vias
    alighting = local_cost(bounds, stop_slot_index(space, READY, boarding_point, vias_left))
    boarding = local_cost(bounds, stop_slot_index(space, ALIGHTED, boarding_point, vias_left))
    staying = boarding - penalty_of(weights, vehicles=1)
    return max(cost_of(step.estimate, 0), cost_of(step.arrives, min(alighting, staying)))
