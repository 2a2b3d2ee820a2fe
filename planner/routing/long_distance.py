"""Makes the bounds of the long-distance layer for a request's searches. kernels/transit/layer.py explains the layer."""

import weakref
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, read_only, records
from planner.kernels.transit.cost import FASTEST, Weights
from planner.kernels.transit.cost_bounds import BoundsSearch, fill_hops
from planner.kernels.transit.engine import idle_engine, quick_bounds_states
from planner.kernels.transit.labels import Sizes
from planner.kernels.transit.layer import CELL, CROSSING, CROSSING_COST, LayerBounds
from planner.kernels.transit.layer_scan import (
    BORDER_HOP,
    BORDER_PATTERN,
    LISTED,
    SCANNED,
    Layer,
    Window,
    arrange_crossings,
    list_crossings,
    scan_crossings,
)
from planner.kernels.transit.network import Network, StateSpace
from planner.kernels.transit.warm_up import empty_space

LONG_WAY = 40 * 60  # seconds of h at the origin. A shorter journey is quicker to find without the layer
_MARGIN = 20 * 60  # a window starts this many seconds early, so that it serves a rider who misses a change too
_HOUR = 3600
_NIGHT = 12 * _HOUR  # a window with no journey grows by this much at least, since the next may leave in the morning
_LONGEST_WINDOW = 72 * _HOUR
_MOST_ROWS, _ROWS_BEYOND = (
    12,
    3,
)  # a first window is for this many rows at most, and a list looks this far past its last
_MOST_CROSSINGS = 1 << 20  # a window with more would take too much memory, and save little time


class Borders(NamedTuple):
    """What the layer needs of a network, whatever the question."""

    layer: Layer
    cells: np.ndarray  # the cell of each boarding point
    cell_count: int
    # Each pair of a cell and a pattern that calls in it, as two columns.
    visited_cell: np.ndarray
    visiting_pattern: np.ndarray


_borders: dict[int, Borders | None] = {}  # by the identity of a network's calls, for as long as those exist


def borders_of(network: Network, cells: np.ndarray) -> Borders | None:
    """None if a link leads out of a cell, as live data can make one do. The layer does not hold then."""
    key = id(network.calls)
    if key not in _borders:
        _borders[key] = _find_borders(network, cells)
        weakref.finalize(network.calls, _borders.pop, key, None)
    return _borders[key]


def _find_borders(network: Network, cells: np.ndarray) -> Borders | None:
    point, pattern, links = network.calls["boarding_point"], network.calls["pattern"], network.link_groups
    cell = cells[point]
    if (cell[links["call"]] != cell[links["to_call"]]).any():
        return None
    call = np.flatnonzero(cell[:-1] != cell[1:])
    call = call[pattern[call] == pattern[call + 1]]
    points, (start, end) = np.unique([point[call], point[call + 1]], return_inverse=True)
    hops = records(BORDER_HOP, call=call, start=start, end=end, from_cell=cell[call], to_cell=cell[call + 1])
    hops["has_links"] = np.isin(pattern[call], pattern[links["call"]])
    crossing, first, count = np.unique(pattern[call], return_index=True, return_counts=True)
    patterns = records(BORDER_PATTERN, pattern=crossing, first_hop=first, end_hop=first + count)
    entering = np.concatenate([network.patterns["first_call"], call + 1])
    layer = Layer(patterns, hops, read_only(points))
    return Borders(layer, cells, cells.max().item() + 1, cell[entering], pattern[entering])


class Ends(NamedTuple):
    """A request's state spaces, and what their times and days count from."""

    ahead: StateSpace
    back: StateSpace
    instant: int  # the asked instant, negated if `ahead` is backward in time
    first_day: int  # likewise, the ordinal of the first of `ahead`'s service days
    limit: int

    def has_goal_of(self, other: "Ends") -> bool:
        """Whether both search in one direction, for the same rider and to the same goal."""
        own, others = self.ahead.rules, other.ahead.rules
        return (
            self.ahead.network is other.ahead.network
            and (own.changing, *own.vehicles[1:]) == (others.changing, *others.vehicles[1:])
            and own.vehicles.line_allowed.tobytes() == others.vehicles.line_allowed.tobytes()
            and np.array_equal(self.ahead.exits, other.ahead.exits)
        )


def _heuristics(space: StateSpace, boarding_points: np.ndarray) -> np.ndarray:
    with idle_engine() as engine:
        return engine.heuristics(space, boarding_points)


class Scan:
    """The crossings between a request's places in a window of time, with their costs under each set of weights."""

    def __init__(self, borders: Borders, ends: Ends, start: int, limit: int) -> None:
        self._borders, self.ends, layer = borders, ends, borders.layer
        self._window = Window(start, limit, _heuristics(ends.back, layer.points), _heuristics(ends.ahead, layer.points))
        listed, keys = np.empty(_MOST_CROSSINGS, LISTED), np.empty(_MOST_CROSSINGS, np.int64)
        counts = np.ones(borders.cell_count, np.int64)  # with the crossing that marks a cell's end
        count = list_crossings(ends.ahead, layer, self._window, listed, keys, counts)
        self.is_whole = count < _MOST_CROSSINGS
        keys[:count].sort()
        self._cells = records(CELL, end_crossing=counts.cumsum())
        self._cells["has_exit"][borders.cells[ends.ahead.exits["boarding_point"]]] = True
        self._crossings, scanned = np.empty(count + len(counts), CROSSING), np.empty(count, SCANNED)
        count = arrange_crossings(layer, self._window, listed, keys[:count], self._cells, self._crossings, scanned)
        self._scanned, self._hops = scanned[:count], self._hops_near_goal()
        self._made: dict[Weights, LayerBounds] = {}

    def limit_for(self, ends: Ends) -> int:
        """The end of the window, in the time of these ends."""
        return self._window.limit + self.ends.instant - ends.instant

    def earliest_start(self, ends: Ends) -> int:
        """The time from which the scan holds for a rider between these ends, or NEVER."""
        if not ends.has_goal_of(self.ends):
            return NEVER
        entries = ends.ahead.entries
        from_origin = _heuristics(self.ends.back, entries["boarding_point"])
        start = self._window.start + (from_origin - entries["seconds"]).max(initial=-NEVER).item()
        return start + self.ends.instant - ends.instant

    def _hops_near_goal(self) -> np.ndarray:
        """`BoundsSearch.hops`, for only the patterns that call in the goal's cells."""
        borders, network = self._borders, self.ends.back.network
        patterns = np.unique(borders.visiting_pattern[self._cells["has_exit"][borders.visited_cell]]).astype(np.int64)
        mirrored, hops = len(network.patterns) - 1 - patterns, np.full(len(network.calls), NEVER, np.int32)
        fill_hops(self.ends.back, mirrored, -self._window.limit, -self._window.start, hops)
        return hops

    def bounds_for(self, ends: Ends, weights: Weights) -> LayerBounds:
        if weights not in self._made:
            self._made[weights] = self._make(weights)
        seconds, days = ends.instant - self.ends.instant, ends.first_day - self.ends.first_day
        return self._made[weights]._replace(seconds_later=seconds, days_later=days)

    def _make(self, weights: Weights) -> LayerBounds:
        back, window = self.ends.back, self._window
        local_costs = np.full(Sizes.of(back, labels=0).slots, NEVER, np.int32)
        search = BoundsSearch(weights, -window.limit, -window.start, quick_bounds_states(back), self._hops, local_costs)
        with idle_engine() as engine:
            beyond = engine.fill_cost_bounds(back, search)
        costs = np.empty(len(self._crossings), CROSSING_COST)
        bounds = LayerBounds(self._borders.cells, self._cells, self._crossings, costs, local_costs, beyond)
        scan_crossings(self.ends.ahead, self._borders.layer, weights, self._scanned, bounds)
        return bounds


class LongDistance:
    """One router's use of the layer."""

    def __init__(self, cells: np.ndarray, ends: Ends, rows: int, scans: list[Scan]) -> None:
        """`rows` is how many journeys the request lists. The routers of one request share their `scans`."""
        self._cells, self._ends, self._rows, self._scans = cells, ends, rows, scans
        self._too_long = _LONGEST_WINDOW  # the shortest window that is known to be too large
        self._earliest_start = cache(lambda scan: scan.earliest_start(ends))
        entries, exits = ends.ahead.entries, ends.ahead.exits
        from_cells, to_cells = (set(cells[rows["boarding_point"]].tolist()) for rows in (entries, exits))
        self._is_local = not from_cells.isdisjoint(to_cells)

    @cached_property
    def _least_time(self) -> int:
        """h at the origin."""
        entries = self._ends.ahead.entries
        return (entries["seconds"] + _heuristics(self._ends.ahead, entries["boarding_point"])).min(initial=NEVER).item()

    def is_worthwhile(self, start: int) -> bool:
        """Whether a search from this time should begin with the layer: if it has its scan already, or is long."""
        return not self._is_local and (self._furthest_scan(start) is not None or self._least_time >= LONG_WAY)

    def windows(self, start: int, weights: Weights) -> Iterator[tuple[int, LayerBounds]]:
        """Bounds for ever longer windows from this time on, each with the time by which its journeys end."""
        scan = self._furthest_scan(start) or self._new_scan(start, self._first_window())
        while scan:
            horizon = scan.limit_for(self._ends)
            yield horizon, scan.bounds_for(self._ends, weights)
            scan = self._new_scan(start, max(2 * (horizon - start), horizon - start + _NIGHT, self._first_window()))

    def _furthest_scan(self, start: int) -> Scan | None:
        """Of the scans that hold for a rider who starts then, the one that ends last."""
        scans = sorted(self._scans, key=lambda scan: scan.limit_for(self._ends), reverse=True)
        return next((scan for scan in scans if self._earliest_start(scan) <= start < scan.limit_for(self._ends)), None)

    def _new_scan(self, start: int, seconds: int) -> Scan | None:
        """A scan of this many seconds from `start` on, or None if it would be too large."""
        borders, limit = borders_of(self._ends.ahead.network, self._cells), min(start + seconds, self._ends.limit)
        if borders is None or limit - start >= self._too_long:
            return None
        scan = Scan(borders, self._ends, start - _MARGIN, limit)
        if not scan.is_whole:
            self._too_long = limit - start
            return None
        self._scans.append(scan)
        return scan

    def _first_window(self) -> int:
        """A guess at the seconds that the request's journeys span, on lines that run hourly."""
        one_journey = 2 * self._least_time + 3 * _HOUR
        if self._rows == 1:
            return one_journey
        return one_journey + (min(self._rows, _MOST_ROWS) + _ROWS_BEYOND) * _HOUR


def warm_up_layer() -> None:
    """Compile or load the layer's kernels, by a scan of an empty network."""
    space = empty_space()
    borders, ends = _find_borders(space.network, read_only(np.zeros(1, np.int32))), Ends(space, space, 0, 0, 0)
    assert borders
    Scan(borders, ends, start=0, limit=0).bounds_for(ends, FASTEST)
