"""A timetable's stops and lines as objects, each made on first use, and its stops by position."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planner.base.geo import cartesian, haversine
from planner.journeys.results import Agency, Line, Stop
from planner.kernels.network import NONE
from planner.timetable.tables import Timetable


class Spots(NamedTuple):
    """The stops that share berths, in the order of those."""

    berth: np.ndarray  # the first
    berths: np.ndarray
    stop: np.ndarray  # the one with the most lines


class Directory:
    def __init__(self, timetable: Timetable) -> None:
        self.timetable = timetable
        self._stops: dict[int, Stop] = {}
        self._lines: dict[int, Line] = {}

    def stop(self, index: int) -> Stop:
        if index not in self._stops:
            stops = self.timetable.stops
            lat, lon, parent = stops.lat.item(index), stops.lon.item(index), stops.parent.item(index)
            self._stops[index] = Stop(
                stop_id=stops.id[index],
                name=stops.name[index] or stops.id[index],
                lat=None if math.isnan(lat) else lat,
                lon=None if math.isnan(lon) else lon,
                timezone=stops.timezone[index],
                code=stops.code[index] or None,
                platform=stops.platform[index] or None,
                station=None if parent == NONE else stops.id[parent],
            )
        return self._stops[index]

    def line(self, index: int) -> Line:
        if index not in self._lines:
            lines = self.timetable.lines
            self._lines[index] = Line(
                id=lines.id[index],
                name=lines.short_name[index] or lines.long_name[index] or lines.id[index],
                short_name=lines.short_name[index],
                long_name=lines.long_name[index],
                mode=lines.mode[index],
                route_type=lines.route_type.item(index),
                colour=lines.colour[index] or None,
                text_colour=lines.text_colour[index] or None,
                agency=Agency(*(column[lines.agency.item(index)] for column in self.timetable.agencies)),
            )
        return self._lines[index]

    def full_ids(self, text: str) -> list[str]:
        """What an id may stand for: among several feeds, a bare one for that of any."""
        feeds = self.timetable.about["feeds"]
        return [f"{feed['name']}:{text}" for feed in feeds] if len(feeds) > 1 else []

    def berth_stop(self, berth: int) -> Stop:
        return self.stop(self.spots.stop.item(self.spots.berth.searchsorted(berth, "right") - 1))

    def around(self, lat: float, lon: float, metres: float) -> tuple[np.ndarray, np.ndarray]:
        """The stops with service within a distance, nearest first, and their distances."""
        stops, (served, xyz) = self.timetable.stops, self._served
        here = cartesian(lat, lon)
        # The chord is never longer than the arc, and the square metre covers rounding.
        close = served[2 * (here @ here - xyz @ here) <= metres**2 + 1]
        distances = haversine(lat, lon, stops.lat[close], stops.lon[close])
        order = np.argsort(distances, kind="stable")[: np.count_nonzero(distances <= metres)]
        return close[order], distances[order]

    def nearest(self, lat: float, lon: float) -> int | None:
        """The nearest stop with service."""
        served, xyz = self._served
        return served.item((xyz @ cartesian(lat, lon)).argmax()) if len(served) else None

    @cached_property
    def stop_index(self) -> dict[str, int]:
        return {stop_id: index for index, stop_id in enumerate(self.timetable.stops.id.all())}

    @cached_property
    def line_counts(self) -> np.ndarray:
        """Per stop."""
        return np.diff(self.timetable.stops.lines.first)

    @cached_property
    def spots(self) -> Spots:
        busiest_first = np.argsort(-self.line_counts, kind="stable")
        berth, first = np.unique(self.timetable.stops.berth[busiest_first], return_index=True)
        return Spots(berth, np.diff(berth, append=len(self.timetable.forward.berths)), busiest_first[first])

    @cached_property
    def _served(self) -> tuple[np.ndarray, np.ndarray]:
        stops = self.timetable.stops
        served = np.flatnonzero((self.line_counts > 0) & ~np.isnan(stops.lat))
        return served, cartesian(stops.lat[served], stops.lon[served])
