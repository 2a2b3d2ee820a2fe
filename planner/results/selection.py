"""The part of the network that a question about disruptions or vehicles keeps to: a line, a stop or an area."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from planner.base.clock import parse_instant
from planner.base.errors import InputError
from planner.base.geo import METRES_PER_DEGREE
from planner.base.messages import message
from planner.places.gazetteer import Gazetteer, Place
from planner.results.coverage import stops_at
from planner.results.lines import lines_named
from planner.streets.bus_roads import longest_drive
from planner.timetable.tables import Timetable


class Area(NamedTuple):
    """A box, in degrees."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def parse(cls, parts: tuple[str, ...]) -> Self:
        try:
            area = cls(*map(float, parts))
        except (TypeError, ValueError):
            area = None
        if area is None or not (-90 <= area.south <= area.north <= 90 and -360 <= area.west <= area.east <= 360):
            raise InputError(message("not_an_area", text=",".join(parts)), option="area")
        return area

    def holds(self, lat: Any, lon: Any, margin: Any = 0) -> Any:
        """Whether each position is in the box, once that is widened by `margin` metres on every side."""
        tall = margin / METRES_PER_DEGREE
        wide = tall / np.cos(np.radians(np.minimum(np.abs(lat) + tall, 89)))
        # Counting east from the western edge also serves a map that has been panned across the 180th meridian.
        is_across = (lon - self.west + wide) % 360 <= self.east - self.west + 2 * wide
        return (self.south - tall <= lat) & (lat <= self.north + tall) & is_across


def lines_near(timetable: Timetable, area: Area) -> np.ndarray:
    """The lines whose vehicles may be in the area at some time, or on a hop whose stops' box overlaps it.

    No point of a trip is farther from its first stop than the trip is long, but for a detour along the roads.
    """
    stop_patterns, stops, first = timetable.stop_patterns, timetable.stops, timetable.stop_patterns.calls.first
    has_calls = np.flatnonzero(np.diff(first))
    starts, ends = first[has_calls], first[has_calls + 1] - 1
    stop, metres = stop_patterns.calls.items["stop"][starts], stop_patterns.metres[ends] - stop_patterns.metres[starts]
    is_near = np.zeros(len(first) - 1, bool)
    is_near[has_calls] = area.holds(stops.lat[stop], stops.lon[stop], metres + longest_drive(metres))
    # A trip's length is not known if one of its stops has no position.
    with_unplaced_stops = stops.lines.joined(np.flatnonzero(np.isnan(stops.lat)))
    return np.union1d(timetable.trips.line[is_near[timetable.trips.stop_pattern]], with_unplaced_stops)


class Selection(NamedTuple):
    """What is asked about, and when. A field that is None leaves nothing out."""

    lines: set[int] | None
    stops: np.ndarray | None  # platforms
    area: Area | None
    instant: int
    timezone: str  # the stop's, or else the line's, or else the feed's

    @classmethod
    def of(cls, gazetteer: Gazetteer, stop: Place | None, given: Mapping[str, Any]) -> Self:
        """`given` has the values of the options `line`, `area` and `time`."""
        line, area, time = given["line"], given["area"], given["time"]
        timetable, lines, stops = gazetteer.timetable, None, None
        timezone = timetable.calendar.timezones[0]
        if line is not None:
            lines = set(lines_named(gazetteer, line))
            timezone = timetable.calendar.timezones[timetable.lines.timezone.item(min(lines))]
        if stop is not None:
            end = gazetteer.resolve(stop)
            stops, timezone = np.array(stops_at(gazetteer, end), np.int64), end.place.timezone
        return cls(lines, stops, Area.parse(area) if area else None, parse_instant(time, timezone), timezone)
