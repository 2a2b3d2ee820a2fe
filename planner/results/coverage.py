"""The stops and lines that a board or a stop's timetable covers: those of a place, or those nearest to a point."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import astuple

from planner.base.effort import Effort
from planner.base.geo import distance
from planner.base.messages import Message, message
from planner.options import Options
from planner.places.ends import End
from planner.results.board import NearbyStop
from planner.results.stop_events import StopEvents
from planner.streets.walker import Walk
from planner.streets.walks import Footpath, Location
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable

AROUND_A_POINT = 400  # metres in a straight line within which every stop counts as near a point
_FEWEST_PLACES = 3  # where stops are few, a point's board reaches out until it has stops of so many names


class Coverage(NamedTuple):
    directory: Directory
    end: End
    options: Options
    stops: list[int]
    lines: list[int] | None  # None leaves no line out
    walks: list[Walk]  # from a point to each of the stops, the shortest first

    @classmethod
    def of(cls, directory: Directory, end: End, options: Options, line_names: Sequence[str]) -> "Coverage":
        walks = _walks_from(directory, end.locations[0], options) if end.is_point else []
        stops = [walk.destination.stop for walk in walks] if end.is_point else end.platforms
        timetable, lines = directory.timetable, None
        if line_names:
            at_stops = timetable.stops.lines_at(stops) | timetable.on_demand.lines_at(stops)
            lines = directory.line_finder.to_keep(line_names, at_stops)
        covered = cls(directory, end, options, stops, lines, walks)
        return covered._only_nearest() if end.is_point else covered

    @property
    def has_filters(self) -> bool:
        options = self.options
        return options.modes is not None or bool(options.avoid_lines) or options.wheelchair or self.lines is not None

    @property
    def nearby(self) -> list[NearbyStop]:
        return [
            NearbyStop(
                *astuple(self.directory.stop(walk.destination.stop)),
                distance=round(walk.metres or 0),
                duration=walk.seconds,
                estimated=walk.is_estimate,
            )
            for walk in self.walks
        ]

    def events(self, timetable: Timetable, effort: Effort, arriving: bool = False) -> StopEvents:
        seconds = {walk.destination.stop: walk.seconds for walk in self.walks} if self.end.is_point else None
        return StopEvents(
            timetable,
            self.directory,
            self.stops,
            self.options,
            effort,
            arriving,
            lists_closed=False,
            lines=self.lines,
            walks=seconds,
        )

    def why_unserved(self, is_served_on_demand: bool) -> Message | None:
        """Why no timetabled trip ever calls at the stops, or None if one does or the filters are the cause."""
        directory, position = self.directory, self.end.position
        if directory.line_counts[self.stops].any():
            return None
        if is_served_on_demand:
            return message("only_on_demand_here")
        if self.end.is_point and position and (nearest := directory.nearest(*position)) is not None:
            if self.has_filters and _walks_from(directory, self.end.locations[0], self.options):
                return None
            stop = directory.location(nearest)
            metres = distance(*position, stop.lat, stop.lon)
            return message("nearest_stop_is_far", stop=directory.stop_name(nearest), metres=metres)
        return None if directory.timetable.on_demand.lines_at(self.stops) else message("no_trip_calls_here")

    def _only_nearest(self) -> "Coverage":
        """Keeps to the stops close to the point, and to those with the nearest few names, among the allowed lines'."""
        directory, point, walks = self.directory, self.end.locations[0], self.walks
        if self.has_filters:
            allowed = directory.allowed_vehicles(self.options).line_allowed
            if self.lines is not None:
                allowed = allowed & np.isin(
                    np.arange(len(allowed)), self.lines
                )  # a copy, since requests share the array
            walks = [walk for walk in walks if allowed[directory.timetable.stops.lines[walk.destination.stop]].any()]
        names = [directory.stop_name(walk.destination.stop) for walk in walks]
        nearest_names = list(dict.fromkeys(names))[:_FEWEST_PLACES]
        walks = [
            walk
            for walk, name in zip(walks, names, strict=True)
            if name in nearest_names
            or distance(point.lat, point.lon, walk.destination.lat, walk.destination.lon) <= AROUND_A_POINT
        ]
        return self._replace(stops=[walk.destination.stop for walk in walks], walks=walks)


def stops_at(directory: Directory, end: End) -> list[int]:
    """A place's platforms, or the stops close to a point in a straight line. `Coverage` goes by the walk instead."""
    if not end.is_point:
        return end.platforms
    point = end.locations[0]
    return directory.around(point.lat, point.lon, AROUND_A_POINT).stops.tolist()


def _walks_from(directory: Directory, point: Location, options: Options) -> list[Walk]:
    """The walk to each stop at which a journey from the point could start, the shortest first."""
    walker = directory.walker(options)
    near, footpaths = walker.around(point, directory.served)
    return [
        walker.walk_by(point, directory.location(stop), Footpath._make(footpath))
        for stop, footpath in zip(directory.served.stop[near].tolist(), footpaths.tolist(), strict=True)
    ]
