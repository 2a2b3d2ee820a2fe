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
