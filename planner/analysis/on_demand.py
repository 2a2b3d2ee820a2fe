"""On-demand rides for reach and matrices. They are the rides that `route` would take.

A ride's time depends on when the rider is ready, so it is not a fixed move of the sweep. A ride to the first stop
becomes a move for each rider. A ride alone, or from the last stop, is added to the sweep's arrivals afterwards.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from planner.analysis.sweeper import Sweeper, Travel, nearest_rank
from planner.base.arrays import NEVER, NONE, concatenated, offsets, records, spread
from planner.base.geo import METRES_PER_DEGREE
from planner.kernels.matrices.riders import LEVEL_BITS
from planner.kernels.matrices.windows import TIMED_ROW, take_rows
from planner.kernels.transit.changes import MOVE, Moves
from planner.places.gazetteer import End
from planner.routing.on_demand.meeting_points import Areas
from planner.routing.on_demand.rides import OnDemandRides, Span
from planner.routing.on_demand.rows import changes_from, rows_alone, rows_to_stops, time_windows
from planner.streets.profiles import TOP_CAR_SPEED
from planner.streets.walker import WalkableArea
from planner.streets.walks import Locations

_PAIRS_AT_ONCE = 20_000  # of a target and a stop. Each has a row for every change there, on every day
_MOST_CELLS, _LEAST_CELL = 4000, 100  # an isochrone samples the zones in this many cells, of at least these metres


class OnDemandSweeps:
    """A sweeper's journeys with on-demand rides, to fixed targets. Threads may share it."""

    def __init__(self, sweeper: Sweeper, targets: Locations, booked_at: int | None) -> None:
        self._sweeper, self._direction, self._count = sweeper, sweeper.direction, len(targets)
        # Most targets are reached early, so only the others look at the rides of later horizons.
        self._finders = {horizon: self._finder(horizon, booked_at) for horizon in sweeper.horizons}
        self._areas = self._finders[sweeper.horizons[0]].areas
        self._targets = self._areas.meeting_points(sweeper.walker, targets, inward=self._direction.is_forward)
        self._distinct_points, self._walks_to_targets = _without_walks(self._targets, sweeper.horizons[-1])
        self._before_last_ride = sweeper.before_one_more_vehicle()

    def travel(
        self, sources: Sequence[End], times: np.ndarray, delays: np.ndarray, last_walks: Moves
    ) -> tuple[Travel, Travel]:
        """The journeys that end with the `last_walks`, and those that end at the targets with an on-demand ride."""
        sweeper, inward = self._sweeper, not self._direction.is_forward
        start_times = np.add.outer(times, delays).astype(np.int32)
        near = [self._areas.meeting_points(sweeper.walker, Locations.of(each.locations), inward) for each in sources]
        first_walks, first_rides = sweeper.first_walks(sources), self._first_rides(near, start_times)
        arrivals = np.full((self._count, start_times.size), NEVER, np.int32)
        for source, points in enumerate(near):
            if len(points):
                riders = slice(source * len(delays), (source + 1) * len(delays))
                arrivals[:, riders] = self._alone(points, start_times[source])
        if self._before_last_ride and len(self._targets) and len(sweeper.timetable.runs):
            wanted = self._boarding_points_before_last_rides
            getting_off = Moves(records(MOVE, boarding_point=wanted), np.arange(len(wanted) + 1))
            alighted = self._before_last_ride.arrivals(first_walks, start_times, getting_off, first_rides)
            self._add_last_rides(wanted, alighted, arrivals)
        by_timetable = sweeper.arrivals(first_walks, start_times, last_walks, first_rides)
        return sweeper.as_travel(by_timetable, start_times), sweeper.as_travel(arrivals, start_times)

    def _finder(self, horizon: int, booked_at: int | None) -> OnDemandRides:
        sweeper = self._sweeper
        first, last = sorted([0, self._direction.instant(horizon, 0)])
        span = Span(sweeper.epoch, sweeper.days, first, last)
        return OnDemandRides(sweeper.timetable, sweeper.directory, sweeper.walker, sweeper.rules, span, booked_at)

    def _first_rides(self, near: list[np.ndarray], start_times: np.ndarray) -> Moves:
        """For each rider, the seconds to each boarding point by an on-demand ride and a change, the quickest first."""
        sweeper, moves = self._sweeper, list[np.ndarray]()
        for points, starts in zip(near, start_times, strict=True):
            sweeper.effort.check()
            if not len(points):
                moves += [np.empty(0, MOVE)] * len(starts)
                continue
            finder = self._finders[sweeper.horizons[-1]]
            rows = rows_to_stops(finder, points, self._areas.change_stops, self._direction, sweeper.step_free).rows
            boarding_points, target = np.unique(rows["boarding_point"], return_inverse=True)
            ready = np.full((len(boarding_points), len(starts)), NEVER, np.int32)
            take_rows(self._timed(rows, 0, target), starts[None] << LEVEL_BITS, ready)
            for start, times in zip(starts.tolist(), ready.T, strict=True):
                order = times.argsort(kind="stable")[: np.count_nonzero(times < NEVER)]
                seconds = (times[order] >> LEVEL_BITS) - start
                moves.append(records(MOVE, boarding_point=boarding_points[order], seconds=seconds))
        return Moves(concatenated(moves, MOVE), offsets([len(each) for each in moves]))

    def _alone(self, near: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The packed arrivals by a ride alone from one source, as [target, start]."""
        arrivals = np.full((self._count, len(starts)), NEVER, np.int32)
        far, walks = self._distinct_points, self._walks_to_targets
        at_points = np.full((len(far), len(starts)), NEVER, np.int32)
        for horizon, finder in self._finders.items():
            self._sweeper.effort.check()
            found = rows_alone(finder, near, far, self._direction)
            take_rows(self._timed(found.rows, 0, found.far_owners), starts[None] << LEVEL_BITS, at_points)
            take_rows(walks, at_points, arrivals)
            is_late = arrivals.max(axis=1)[walks["target"]] >> LEVEL_BITS > horizon
            far = self._distinct_points.take(np.unique(walks["source"][is_late]))
        return arrivals

    @cached_property
    def _boarding_points_before_last_rides(self) -> np.ndarray:
        """The boarding points from which a rider can change to an on-demand ride."""
        timetable, finder = self._sweeper.timetable, self._finders[self._sweeper.horizons[0]]
        group = np.unique(timetable.stops.stop_group[self._areas.change_stops["stop"]])
        first = timetable.stop_groups.first_boarding_point
        _, own = spread(first[group], first[group + 1])
        return np.unique(changes_from(finder, own, self._direction.opposite, self._sweeper.step_free)["boarding_point"])

    def _add_last_rides(self, boarding_points: np.ndarray, alighted: np.ndarray, arrivals: np.ndarray) -> None:
        """`alighted` has the packed arrivals at the `boarding_points`, by the timetable's trips."""
        sweeper, points = self._sweeper, self._targets
        has_alighted = (alighted < NEVER).any(axis=0)
        if not has_alighted.any():
            return
        for horizon, finder in self._finders.items():
            for near, far in self._batches(points):
                sweeper.effort.check()
                found = rows_to_stops(finder, near, far, self._direction.opposite, sweeper.step_free)
                source = boarding_points.searchsorted(found.rows["boarding_point"])
                take_rows(self._timed(found.rows, source, found.near_owners, transfers=1), alighted, arrivals)
            latest = arrivals.max(axis=1, where=has_alighted, initial=0) >> LEVEL_BITS
            points = points[latest[points["owner"]] > horizon]

    def _batches(self, points: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pairs of some meeting points and some change stops, which together pair every point with every stop."""
        stops = self._areas.change_stops
        # A batch takes a search of the streets for each location on its smaller side.
        if self._areas.has_drives and len(stops) < len(points):
            size = max(_PAIRS_AT_ONCE // len(points), 1)
            return ((points, stops[first : first + size]) for first in range(0, len(stops), size))
        size = max(_PAIRS_AT_ONCE // max(len(stops), 1), 1)
        return ((points[first : first + size], stops) for first in range(0, len(points), size))

    def _timed(self, rows: np.ndarray, source: np.ndarray | int, target: np.ndarray, transfers: int = 0) -> np.ndarray:
        opens, closes = time_windows(rows, self._direction)
        closes = np.minimum(closes, self._sweeper.horizons[-1])
        return records(
            TIMED_ROW,
            seconds=rows["seconds"],
            source=source,
            target=target,
            opens=opens,
            closes=closes,
            transfers=transfers,
        )


def _without_walks(points: np.ndarray, latest: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct meeting points, each its own owner, and a TIMED_ROW for each walk between one and a former owner.

    Many targets may walk to the same stop, and the rides to it need be found only once.
    """
    only_for = np.where(points["stop"] == NONE, points["owner"], NONE)  # a point that is no stop is never shared
    keys = np.c_[points["area"], points["member"], points["stop"], only_for]
    _, first, which = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    distinct = points.take(first)
    distinct["owner"], distinct["walking"] = np.arange(len(distinct)), 0
    return distinct, records(TIMED_ROW, seconds=points["walking"], source=which, target=points["owner"], closes=latest)


class ZoneCells(NamedTuple):
    """Squares that cover some zones, with the travel time to the centre of each."""

    centres: Locations
    metres: float  # the side of each
    seconds: np.ndarray

    def added_to(self, area: WalkableArea, most_seconds: float) -> WalkableArea:
        """The area with a disc round each square that is reached in time."""
        reached = self.centres.take(np.flatnonzero(self.seconds <= most_seconds))
        radii = np.full(len(reached), self.metres / math.sqrt(2) + 1)
        return area._replace(centres=area.centres.followed_by(reached), radii=np.append(area.radii, radii))


class ReachOnDemand:
    """What on-demand rides add to a reach: earlier arrivals at stops, and the parts of zones for its isochrones."""

    def __init__(
        self, sweeper: Sweeper, origin: End, delays: np.ndarray, last_walks: Moves, booked_at: int | None
    ) -> None:
        stops, (centres, metres) = sweeper.directory.locations, _cells_in_zones(sweeper, origin)
        sweeps = OnDemandSweeps(sweeper, stops.followed_by(centres), booked_at)
        self.by_timetable, found = sweeps.travel([origin], np.zeros(1, int), delays, last_walks)
        self._seconds, self._transfers = found.seconds[: len(stops), 0], found.transfers[: len(stops), 0]
        self._medians = np.sort(found.seconds[:, 0], axis=1)[:, nearest_rank(50, len(delays))]
        self._change_stops = sweeper.timetable.on_demand.change_stops
        self.cells = ZoneCells(centres, metres, self._medians[len(stops) :])
        self.reaches_a_zone = bool((self.cells.seconds < NEVER).any())

    def at_stops(self, seconds: np.ndarray, transfers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The better of these journeys and of those that end on demand. All the arrays are [stop, delay]."""
        is_better = (self._seconds < seconds) | ((self._seconds == seconds) & (self._transfers < transfers))
        return np.where(is_better, self._seconds, seconds), np.where(is_better, self._transfers, transfers)

    def drop_offs(self) -> tuple[list[int], np.ndarray]:
        """The stops at which a ride sets down in time, so that the rider can walk on, and the seconds to each."""
        stops = np.unique(self._change_stops["stop"])
        stops = stops[self._medians[stops] < NEVER]
        return stops.tolist(), self._medians[stops]


def _cells_in_zones(sweeper: Sweeper, origin: End) -> tuple[Locations, float]:
    """The centres and the side of squares over the zones that a rider from the origin might get to in time."""
    here, outlines = origin.locations[0], sweeper.directory.remember(Areas, sweeper.directory).outlines
    narrowing = math.cos(math.radians(here.lat))  # of a degree of longitude
    degrees = sweeper.within * TOP_CAR_SPEED / METRES_PER_DEGREE
    box = here.lon - degrees / narrowing, here.lat - degrees, here.lon + degrees / narrowing, here.lat + degrees
    zones = shapely.get_parts(shapely.union_all(shapely.intersection(outlines, shapely.box(*box))))  # none if unplaced
    zones = zones[shapely.area(zones) > 0]
    side = max(_LEAST_CELL / METRES_PER_DEGREE, math.sqrt(shapely.area(zones).sum() * narrowing / _MOST_CELLS))
    positions = [np.empty((0, 2))]
    for zone in zones:
        west, south, east, north = zone.bounds
        lon, lat = np.meshgrid(np.arange(west, east, side / narrowing), np.arange(south, north, side))
        centres = np.c_[lat.ravel() + side / 2, lon.ravel() + side / narrowing / 2]
        positions.append(centres[shapely.intersects_xy(zone, centres[:, 1], centres[:, 0])])
    lat, lon = np.concatenate(positions).T
    none = np.full(len(lat), NONE)
    return Locations(none, lat.copy(), lon.copy(), none), side * METRES_PER_DEGREE
