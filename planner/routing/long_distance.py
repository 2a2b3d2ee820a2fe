"""Makes the bounds of the long-distance layer for a request's searches. kernels/transit/layer.py explains the layer.

A *scan* gives the bounds for the journeys in a window of time. A search that finds no journey in one window goes on to
a longer one. The searches of a request share their scans, so the many searches of a page need only one or two.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, read_only, records
from planner.kernels.transit.cost import FASTEST, USUAL, Weights
from planner.kernels.transit.cost_bounds import BoundsSearch, fill_hops
from planner.kernels.transit.engine import idle_engine, quick_bounds_states
from planner.kernels.transit.labels import NO_COST_BOUNDS, CostBounds, Sizes
from planner.kernels.transit.layer import CELL, CROSSING, CROSSING_COST, LayerBounds
from planner.kernels.transit.layer_scan import (
    LISTED,
    SCANNED,
    Listing,
    Window,
    arrange_crossings,
    list_crossings,
    scan_crossings,
    sort_keys,
)
from planner.kernels.transit.network import END, StateSpace
from planner.kernels.transit.warm_up import empty_space
from planner.routing.request import Request
from planner.timetable.borders import Borders, borders_of, layer_in_parts

_HOUR = 3600
LONG_WAY = 40 * 60  # seconds of h at the origin. A shorter journey is quicker to find without the layer
_LARGE_CELL = 150  # boarding points
_MARGIN = 20 * 60  # a window starts this many seconds early, so that it serves a rider who misses a change too
_LOOK_BACK = 6 * _HOUR  # or this many, for a page whose searches go ever further back
_NIGHT = 12 * _HOUR  # a window with no journey grows by this much at least, since the next may leave in the morning
_LONGEST_WINDOW = 96 * _HOUR
_MOST_CROSSINGS = 1 << 20  # a window with more would take too much memory, and save little time
_MOST_ROWS = 12  # a first window is for this many rows at most
_ROWS_BEYOND = 3  # a list looks this many rows past its last


class Spaces(NamedTuple):
    """A request's state spaces, and what their times and days count from."""

    ahead: StateSpace
    back: StateSpace
    instant: int  # the asked instant, negated if `ahead` is backward in time
    first_day: int  # likewise, the ordinal of the first of `ahead`'s service days
    limit: int

    def has_goal_of(self, other: "Spaces") -> bool:
        """Whether both search in one direction, for the same rider and to the same goal, with no via place."""
        own, others = self.ahead, other.ahead
        return (
            own.network is others.network
            and len(own.through) == len(others.through) == 0
            and (own.rules.changing, *own.rules.vehicles[1:]) == (others.rules.changing, *others.rules.vehicles[1:])
            and own.rules.vehicles.line_allowed.tobytes() == others.rules.vehicles.line_allowed.tobytes()
            and own.exits.tobytes() == others.exits.tobytes()
        )


def _heuristics(space: StateSpace, boarding_points: np.ndarray) -> np.ndarray:
    with idle_engine() as engine:
        return engine.heuristics(space, boarding_points)


def _vias_at(space: StateSpace, rows: np.ndarray) -> np.ndarray:
    return rows["vias"] if space.is_forward else len(space.through) - rows["vias"]


def _cells_in_parts(space: StateSpace, borders: Borders) -> tuple[np.ndarray, list[int]]:
    """The number of each cell in each part of the journey, as [part, cell]; and the cells that have a via place.

    Such a cell joins all those between which a rider may pass the place, whether on board or on foot.
    """
    number = np.arange((len(space.through) + 1) * len(borders.sizes), dtype=np.int32).reshape(-1, len(borders.sizes))
    rows = np.concatenate([space.entries, space.exits])
    rows = rows[rows["place"] != END]
    cells, parts = borders.cells[rows["boarding_point"]], _vias_at(space, rows)
    groups = [(parts[rows["place"] == place], cells[rows["place"] == place]) for place in np.unique(rows["place"])]
    for part, points in enumerate(space.through):
        groups += [([part, part + 1], cell) for cell in np.unique(borders.cells[points[points != NONE]])]
    for group in groups:
        number[np.isin(number, number[group])] = number[group].min()
    return number, [number[group].min() for group in groups]


class Scan:
    """The crossings between a request's places in a window of time, with their costs under each set of weights."""

    def __init__(self, borders: Borders, spaces: Spaces, start: int, limit: int) -> None:
        self._borders, self.spaces, self._made = borders, spaces, dict[Weights, LayerBounds]()
        self._lay_out_cells()
        points = borders.layer.points
        from_origin, to_goal = _heuristics(spaces.back, points)[::-1], _heuristics(spaces.ahead, points)
        self._window = window = Window(start, limit, from_origin.ravel(), to_goal.ravel())
        listed, keys = np.empty(_MOST_CROSSINGS, LISTED), np.empty(_MOST_CROSSINGS, np.int64)
        counts = np.ones(len(self._cells), np.int64)  # with the crossing that marks a cell's end
        count = list_crossings(spaces.ahead, self._layer, window, Listing(listed, keys, counts))
        self.is_whole = count < _MOST_CROSSINGS
        if not self.is_whole:
            return
        sort_keys(keys[:count], np.empty(count, np.int64), np.empty(limit - start + 1, np.uint32))
        self._cells["end_crossing"] = counts.cumsum()
        self._crossings, scanned = np.empty(count + len(counts), CROSSING), np.empty(count, SCANNED)
        count = arrange_crossings(self._layer, window, listed, keys[:count], self._cells, self._crossings, scanned)
        self._scanned = scanned[:count]

    def _lay_out_cells(self) -> None:
        borders, space = self._borders, self.spaces.ahead
        self._cells = records(CELL, is_large=np.tile(borders.sizes >= _LARGE_CELL, len(space.through) + 1))
        self._layer, self._cell_of = borders.layer, borders.cells[np.newaxis]
        self._in_part = np.arange(len(borders.sizes))[np.newaxis]
        if len(space.through):
            self._in_part, with_via = _cells_in_parts(space, borders)
            self._layer = layer_in_parts(borders.layer, self._in_part)
            self._cell_of = read_only(self._in_part.take(borders.cells, axis=1))
            self._cells["has_via"][with_via] = True
        exits = space.exits[space.exits["place"] == END]
        self._cells["has_exit"][self._cell_of[_vias_at(space, exits), exits["boarding_point"]]] = True

    @cached_property
    def _hops_near_goal(self) -> np.ndarray:
        """`BoundsSearch.hops`, for only the patterns that call in the goal's cells."""
        borders, network = self._borders, self.spaces.back.network
        has_exit = np.logical_or.reduce(self._cells["has_exit"][self._in_part])
        patterns = np.unique(borders.visiting_pattern[has_exit[borders.visited_cell]]).astype(np.int64)
        mirrored, hops = len(network.patterns) - 1 - patterns, np.full(len(network.calls), NEVER, np.int32)
        fill_hops(self.spaces.back, mirrored, -self._window.limit, -self._window.start, hops)
        return hops

    def limit_for(self, spaces: Spaces) -> int:
        """The end of the window, in the time of these spaces."""
        return self._window.limit + self.spaces.instant - spaces.instant

    def earliest_start(self, spaces: Spaces) -> int:
        """The time from which the scan holds for a search in these spaces, or NEVER."""
        if spaces is self.spaces:
            return self._window.start
        if not spaces.has_goal_of(self.spaces):
            return NEVER
        entries = spaces.ahead.entries
        (from_origin,) = _heuristics(self.spaces.back, entries["boarding_point"])
        start = self._window.start + (from_origin - entries["seconds"]).max(initial=-NEVER).item()
        return start + self.spaces.instant - spaces.instant

    def bounds_for(self, spaces: Spaces, weights: Weights) -> LayerBounds:
        # The layer sees little of the walking, so the bounds for the usual weight serve a higher one almost as well.
        weights = weights._replace(walking=min(weights.walking, USUAL.walking))
        if weights not in self._made:
            self._made[weights] = self._make(weights)
        seconds, days = spaces.instant - self.spaces.instant, spaces.first_day - self.spaces.first_day
        return self._made[weights]._replace(seconds_later=seconds, days_later=days)

    def _make(self, weights: Weights) -> LayerBounds:
        local = NO_COST_BOUNDS if weights == FASTEST else self._bounds_near_goal(weights)
        bounds = LayerBounds(
            cell_of=self._cell_of,
            has_way_out=self._borders.has_way_out,
            cells=self._cells,
            crossings=self._crossings,
            costs=np.empty(len(self._crossings), CROSSING_COST),
            local_costs=local.costs,
            beyond=local.beyond,
        )
        scan_crossings(self.spaces.ahead, self._layer, weights, self._scanned, bounds)
        return bounds

    def _bounds_near_goal(self, weights: Weights) -> CostBounds:
        back, window, hops = self.spaces.back, self._window, self._hops_near_goal
        costs = np.full(Sizes.of(back, labels=0).slots, NEVER, np.int32)
        search = BoundsSearch(weights, -window.limit, -window.start, quick_bounds_states(back), hops, costs)
        with idle_engine() as engine:
            return CostBounds(costs, engine.fill_cost_bounds(back, search), is_full=True)


class LongDistance:
    """One router's use of the layer."""

    def __init__(self, cells: np.ndarray, spaces: Spaces, request: Request, scans: list[Scan]) -> None:
        """The routers of one request share their `scans`."""
        self._cells, self._spaces, self._scans = cells, spaces, scans
        looks_back = not request.cursor.is_onward if request.cursor else request.day and request.day.wants_last
        self._margin, self._rows = (_LOOK_BACK, 1) if looks_back else (_MARGIN, request.options.count)
        self._earliest_starts: dict[Scan, int] = {}
        self._too_long = _LONGEST_WINDOW  # the shortest window that is known to be too large
        ahead = spaces.ahead
        from_cells, to_cells = (set(cells[rows["boarding_point"]].tolist()) for rows in (ahead.entries, ahead.exits))
        self._is_local = not from_cells.isdisjoint(to_cells)

    @cached_property
    def _least_time(self) -> int:
        """h at the origin."""
        space = self._spaces.ahead
        entries = space.entries[space.entries["place"] == END]
        heuristics = _heuristics(space, entries["boarding_point"])[_vias_at(space, entries), np.arange(len(entries))]
        return (entries["seconds"] + heuristics).min(initial=NEVER).item()

    def is_worthwhile(self, start: int) -> bool:
        """Whether a search from this time should begin with the layer.

        It should if it is long or has its scan already. With a via place, the other bounds would cover the network.
        """
        if len(self._spaces.ahead.through):
            return True
        return not self._is_local and (self._furthest_scan(start) is not None or self._least_time >= LONG_WAY)

    def windows(self, start: int, weights: Weights) -> Iterator[tuple[int, LayerBounds]]:
        """Bounds for ever longer windows from this time on, each with the time by which its journeys end."""
        scan = self._furthest_scan(start) or self._new_scan(start, self._first_window())
        while scan:
            horizon = scan.limit_for(self._spaces)
            yield horizon, scan.bounds_for(self._spaces, weights)
            seconds = horizon - start
            scan = self._new_scan(start, max(2 * seconds, seconds + _NIGHT, self._first_window()))

    def _furthest_scan(self, start: int) -> Scan | None:
        """Of the scans that hold for a rider who starts then, the one that ends last."""
        for scan in sorted(self._scans, key=lambda scan: scan.limit_for(self._spaces), reverse=True):
            if scan not in self._earliest_starts:
                self._earliest_starts[scan] = scan.earliest_start(self._spaces)
            if self._earliest_starts[scan] <= start < scan.limit_for(self._spaces):
                return scan
        return None

    def _new_scan(self, start: int, seconds: int) -> Scan | None:
        """A scan of this many seconds from `start` on, or None if it would be too large."""
        borders, limit = borders_of(self._spaces.ahead.network, self._cells), min(start + seconds, self._spaces.limit)
        if borders is None or limit - start >= self._too_long:
            return None
        scan = Scan(borders, self._spaces, start - self._margin, limit)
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
    borders, spaces = borders_of(space.network, read_only(np.zeros(1, np.int32))), Spaces(space, space, 0, 0, 0)
    assert borders
    Scan(borders, spaces, start=0, limit=0).bounds_for(spaces, USUAL)
