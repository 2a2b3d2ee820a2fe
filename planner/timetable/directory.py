"""A timetable's stops and lines as objects, each made on first use, and its stops by position."""

import operator
from copy import copy
from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Self

import numpy as np

from planner.base.arrays import NEVER, NONE, read_only
from planner.base.geo import haversine, metres_along, path_between
from planner.base.language import asked_language, first_tag
from planner.feeds.gtfs.tariff import Tariff, unpack
from planner.kernels.transit.network import ALL_BUT_WHEELCHAIRS, EVERYBODY, Changing, Rules, Vehicles
from planner.options import Options
from planner.streets.bus_roads import BusRoads
from planner.streets.terrain import Terrain
from planner.streets.walker import Walker
from planner.streets.walks import FOOTPATH, Location, Locations
from planner.timetable.calendar import Calendar
from planner.timetable.entities import Line, Stop
from planner.timetable.line_finder import LineFinder
from planner.timetable.names import Names
from planner.timetable.rules import BIKES_UNKNOWN, takes_bicycles
from planner.timetable.tables import Timetable

_MOST_LANGUAGES = 16  # the most languages whose names are cached at a time
_MOST_REMEMBERED = 64
_SHAPE_TOLERANCE = 2e-5  # degrees, or about 2 m, by which a simplified shape may stray
_WIDER_CIRCLES = (500, 5000, 50_000, 10**8)  # metres. The last holds the whole globe


class Around(NamedTuple):
    stops: np.ndarray  # the nearest first
    metres: np.ndarray


class Directory:
    def __init__(self, timetable: Timetable) -> None:
        self.timetable = timetable
        self.locations = timetable.stops.locations(timetable.walks.joins if timetable.streets.exist else None)
        names_in = lru_cache(_MOST_LANGUAGES)(partial(Names, timetable))
        self._names_for = lru_cache(_MOST_LANGUAGES)(lambda language: names_in(language and first_tag(language)))
        self._line_finder_with = lru_cache(_MOST_LANGUAGES)(partial(LineFinder, timetable))
        self._along_shapes: dict[int, np.ndarray] = {}
        self._simple_shapes: dict[int, np.ndarray] = {}
        self.bus_roads = BusRoads(timetable.streets)
        self._locations: dict[int, Location] = {}
        self._under_live: Self | None = None
        self.remarks_on = lru_cache(_MOST_REMEMBERED)(timetable.calendar.remarks_on)
        # `remember(function, *arguments)` keeps what street rides need of every stop, such as its bicycle parking.
        self.remember = lru_cache(_MOST_REMEMBERED)(operator.call)

    @property
    def names(self) -> Names:
        """The names in the language that was asked for."""
        return self._names_for(asked_language())

    @property
    def line_finder(self) -> LineFinder:
        return self._line_finder_with(self.names)

    def under(self, timetable: Timetable) -> Self:
        """This directory as seen under a live overlay, in which stops where only live runs call count as served."""
        if not len(timetable.live.stops) or timetable.walks is self.timetable.walks:
            return self
        view = self._under_live
        if view is None or view.timetable.walks is not timetable.walks:
            view = copy(self)
            view.timetable = self.timetable._replace(stop_groups=timetable.stop_groups, walks=timetable.walks)
            view.line_counts, view._under_live = self.line_counts.copy(), None
            view.line_counts[timetable.live.stops] = 1
            for name in ("served", "changes_to_served"):
                vars(view).pop(name, None)
            self._under_live = view
        return view

    def walker(self, options: Options) -> Walker:
        terrain = self._terrains[options.wheelchair]
        return Walker(terrain, options.pedestrian(terrain.has_map))

    def rules(self, calendar: Calendar, options: Options, days: range, epoch: int) -> Rules:
        """The rules of a search forward in time, whose times count from `epoch`. Live data has its own `calendar`."""
        pedestrian = options.pedestrian(self.timetable.streets.exist)
        changing = Changing(pedestrian.max_walk, pedestrian.pace, options.transfer_time, options.transfer_margin)
        return Rules(calendar.days(days, epoch), self.allowed_vehicles(options), changing)

    def allowed_vehicles(self, options: Options) -> Vehicles:
        """The mask of lines is read-only, since the requests with no filter all share one."""
        allowed = self._every_line
        if options.modes is not None:
            allowed = np.zeros_like(allowed)
            for mode in options.mode_names:
                allowed[self._lines_by_mode.get(mode, [])] = True
        if options.avoid_lines:
            allowed = allowed.copy()
            allowed[self.line_finder.to_avoid(options.avoid_lines)] = False
        accessibility = EVERYBODY if options.wheelchair else ALL_BUT_WHEELCHAIRS
        return Vehicles(read_only(allowed), accessibility, options.bicycle_on_board)

    def location(self, stop: int) -> Location:
        if stop not in self._locations:
            self._locations[stop] = self.locations[stop]
        return self._locations[stop]

    def stop(self, index: int) -> Stop:
        return self._names_for(asked_language()).stop(index)

    def stop_name(self, index: int) -> str:
        return self.stop(index).name

    def line(self, index: int) -> Line:
        return self._names_for(asked_language()).line(index)

    def feed_of(self, line: int) -> str:
        """The name of a line's feed. It is empty unless there are several, since only then do ids name their feed."""
        return self.timetable.lines.id[line].partition(":")[0] if len(self.timetable.about["feeds"]) > 1 else ""

    def full_ids(self, text: str) -> list[str]:
        """The full ids that a bare id may stand for, one per feed.

        Empty for a single feed, whose ids have no prefix.
        """
        feeds = self.timetable.about["feeds"]
        return [f"{feed['name']}:{text}" for feed in feeds] if len(feeds) > 1 else []

    def along(self, shape: int, start: float, end: float) -> np.ndarray:
        """The part of a shape between `start` and `end` metres along it, as rows of longitude and latitude."""
        points = self.timetable.stop_patterns.shapes[shape]
        if shape not in self._along_shapes:
            self._along_shapes[shape] = metres_along(points)
        return path_between(points, self._along_shapes[shape], start, end)

    def outline_of(self, stop_pattern: int) -> np.ndarray:
        """A stop pattern's path as rows of longitude and latitude: its shape, simplified, or else its stops."""
        stop_patterns, stops = self.timetable.stop_patterns, self.timetable.stops
        if (shape := stop_patterns.shape.item(stop_pattern)) == NONE:
            stop = stop_patterns.calls[stop_pattern]["stop"]
            return np.c_[stops.lon[stop], stops.lat[stop]][~np.isnan(stops.lat[stop])]
        if shape not in self._simple_shapes:
            import shapely  # it is slow to import

            points = stop_patterns.shapes[shape]
            measured = shapely.LineString(np.c_[points, metres_along(points)])  # the metres are kept as a height
            simple = shapely.simplify(measured, _SHAPE_TOLERANCE, preserve_topology=False)
            self._simple_shapes[shape] = shapely.get_coordinates(simple, include_z=True)
        simple, metres = self._simple_shapes[shape], stop_patterns.metres_of(stop_pattern)
        return path_between(simple[:, :2], simple[:, 2], metres.item(0), metres.item(-1)).round(6)

    def boarding_point_stop(self, boarding_point: int) -> Stop:
        return self.stop(int(self.timetable.stop_groups.stop_at(boarding_point)))

    def around(self, lat: float, lon: float, metres: float) -> Around:
        """The stops with service within a straight-line distance. This is for finding places, not for walking."""
        close = self.served.take(self.served.within(lat, lon, metres))
        distances = haversine(lat, lon, close.lat, close.lon)
        order = np.argsort(distances, kind="stable")[: np.count_nonzero(distances <= metres)]
        return Around(close.stop[order], distances[order])

    def nearest(self, lat: float, lon: float) -> int | None:
        """The nearest stop with service."""
        for metres in _WIDER_CIRCLES:
            if len(stops := self.around(lat, lon, metres).stops):
                return stops.item(0)
        return None

    @cached_property
    def stop_index(self) -> dict[str, int]:
        return {stop_id: index for index, stop_id in enumerate(self.timetable.stops.id.all())}

    @cached_property
    def tariffs(self) -> dict[str, Tariff]:
        """The tariff of each feed that has fares, by the feed's name."""
        return unpack(self.timetable.tariffs.data)

    @cached_property
    def line_counts(self) -> np.ndarray:
        """The number of lines that call at each stop."""
        return np.diff(self.timetable.stops.lines.first)

    @cached_property
    def stop_patterns_by_line(self) -> dict[int, list[int]]:
        """Each line's stop patterns, those with the most runs first. The lines are in the order of their busiest."""
        trips, trip = self.timetable.trips, self.timetable.runs["trip"]
        pairs, runs = np.unique(trips.line[trip].astype(np.int64) << 32 | trips.stop_pattern[trip], return_counts=True)
        by_line: dict[int, list[int]] = {}
        for pair in pairs[np.argsort(-runs, kind="stable")].tolist():
            by_line.setdefault(pair >> 32, []).append(pair & 0xFFFFFFFF)
        return by_line

    @cached_property
    def run_of_stop_pattern(self) -> np.ndarray:
        """The first timetabled run of each stop pattern, or NEVER if it has none."""
        stop_patterns = self.timetable.trips.stop_pattern[self.timetable.runs["trip"]]
        first_run = np.full(len(self.timetable.stop_patterns.shape), NEVER)
        np.minimum.at(first_run, stop_patterns, np.arange(len(stop_patterns)))
        return first_run

    @cached_property
    def served_lines(self) -> set[int]:
        """The lines that have any service, by timetable or on demand."""
        on_demand = self.timetable.on_demand
        return set(self.stop_patterns_by_line) | on_demand.lines_at(on_demand.members.tolist())

    @cached_property
    def lines_with_unread_service(self) -> list[int]:
        return np.flatnonzero(self.timetable.lines.has_unread_service).tolist()

    @cached_property
    def quays(self) -> frozenset[int]:
        """The stops at whose position ferries call, and nothing else does."""
        stops, is_ferry = self.timetable.stops, np.isin(self.timetable.lines.mode.all(), "ferry")
        if not is_ferry.any():
            return frozenset()
        position = stops.lat + 1j * stops.lon  # as one number
        by_ferry, by_others = (np.isin(position, position[stops.are_served_by(each)]) for each in (is_ferry, ~is_ferry))
        return frozenset(np.flatnonzero(by_ferry & ~by_others).tolist())

    @cached_property
    def modes_silent_on_bicycles(self) -> list[str]:
        """The modes with trips that count as taking no bicycle only because the feed does not say."""
        trips, lines = self.timetable.trips, self.timetable.lines
        modes = {lines.mode[line] for line in np.unique(trips.line[trips.bikes_allowed == BIKES_UNKNOWN]).tolist()}
        return sorted(mode for mode in modes if not takes_bicycles(BIKES_UNKNOWN, mode))

    @cached_property
    def _every_line(self) -> np.ndarray:
        return np.ones(len(self.timetable.lines.id), bool)

    @cached_property
    def _lines_by_mode(self) -> dict[str, np.ndarray]:
        modes = np.array(self.timetable.lines.mode.all())
        return {mode: np.flatnonzero(modes == mode) for mode in set(modes.tolist())}

    @cached_property
    def _terrains(self) -> dict[bool, Terrain]:
        """The terrain for a wheelchair under True, and for other riders under False."""
        streets, pathways = self.timetable.streets, self.timetable.pathways
        return {step_free: Terrain(self.locations, streets, pathways, step_free) for step_free in (False, True)}

    @cached_property
    def line_index(self) -> dict[str, int]:
        return {line_id: index for index, line_id in enumerate(self.timetable.lines.id.all())}

    @cached_property
    def served(self) -> Locations:
        """The stops with service and a position."""
        return self.locations.take(np.flatnonzero((self.line_counts > 0) & ~np.isnan(self.locations.lat)))

    @cached_property
    def changes_to_served(self) -> np.ndarray:
        """For each of the `served` stops, a CHANGE record of no length that leads to its boarding points."""
        stop_groups = self.timetable.stops.stop_group[self.served.stop]
        return self.timetable.stop_groups.changes_to(stop_groups, np.zeros(len(stop_groups), FOOTPATH))
