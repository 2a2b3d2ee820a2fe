"""What NO_SERVICE alerts close, and which calls that comes to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from planner.base.days import DAY_SECONDS
from planner.kernels.network import NONE
from planner.live.alerts import impact_periods
from planner.live.finder import Finder, parse_day, parse_start
from planner.live.runs import Sender
from planner.live.tally import Tally, Unmatched, counting
from planner.timetable.calendar import day_start
from planner.timetable.runs import call_times, live_records
from planner.timetable.tables import Timetable

# Bits, for what a closure does to a call.
NO_BOARDING, NO_ALIGHTING, NO_VEHICLE = 1, 2, 4
_NO_CALL = NO_BOARDING | NO_ALIGHTING | NO_VEHICLE


class Closure(NamedTuple):
    """It closes what fits all its fields, and None fits anything. It is plain JSON, so that workers can share it."""

    periods: Sequence[Sequence[int]]  # of a start, and an end that is not included
    is_dated: bool  # the alert gives those
    stop: int | None  # or a station
    lines: list[int] | None
    trips: list[int] | None
    day: int | None
    start: int | None
    direction: int | None

    @property
    def names_runs(self) -> bool:
        return self.trips is not None or self.start is not None


def read_closures(
    finder: Finder, timetable: Timetable, alerts: Iterable[tuple[Any, Sender]], tally: Tally
) -> list[Closure]:
    """`timetable` has the live trips, which can be closed too."""
    live_trips = defaultdict(list)
    for trip in range(len(finder.timetable.trips.id), len(timetable.trips.id)):
        live_trips[timetable.trips.id[trip]].append(trip)
    closures = []
    for alert, sender in alerts:
        if alert.effect != alert.NO_SERVICE:
            continue
        periods = impact_periods(alert)
        for selector in alert.informed_entity:
            with counting(tally.not_applied):
                closures.append(_closure(finder, live_trips, selector, sender, periods))
    return closures


def _closure(
    finder: Finder, live_trips: dict[str, list[int]], selector: Any, sender: Sender, periods: list[tuple[int, int]]
) -> Closure:
    trip = selector.trip
    if not (selector.stop_id or selector.route_id or trip.route_id or trip.trip_id):
        raise Unmatched("closure_too_wide")
    stop = trips = None
    if selector.stop_id and (stop := finder.directory.stop_index.get(sender.full_id(selector.stop_id))) is None:
        raise Unmatched("closure_of_unknown")
    if trip.trip_id:
        trip_id = sender.full_id(trip.trip_id)
        trips = live_trips.get(trip_id, []) + ([finder.trips[trip_id]] if trip_id in finder.trips else [])
    lines = _lines(finder, selector, sender)
    if trips == [] or lines == []:
        raise Unmatched("closure_of_unknown")
    direction = next((part.direction_id for part in (selector, trip) if part.HasField("direction_id")), None)
    day, start, now = parse_day(trip.start_date), parse_start(trip.start_time), int(sender.as_of)
    return Closure(periods or [(now, now + DAY_SECONDS)], bool(periods), stop, lines, trips, day, start, direction)


def _lines(finder: Finder, selector: Any, sender: Sender) -> list[int] | None:
    if route_id := selector.route_id or selector.trip.route_id:
        line = finder.lines.get(sender.full_id(route_id))
        return [] if line is None else [line]
    if not (selector.agency_id or selector.HasField("route_type")):
        return None
    lines, agency_ids = finder.timetable.lines, np.array(finder.timetable.agencies.id.all())
    fits = np.ones(len(lines.id), bool)
    if selector.agency_id:  # the one agency of a feed need have no id
        fits &= np.isin(agency_ids, ["", sender.prefix, sender.full_id(selector.agency_id)])[lines.agency]
    if selector.HasField("route_type"):
        fits &= lines.route_type == selector.route_type
    return np.flatnonzero(fits).tolist()


def closed_stops(timetable: Timetable, closure: Closure) -> np.ndarray:
    assert closure.stop is not None
    return timetable.stops.platforms[closure.stop]


class RunCalls:
    """The calls of some runs of one pattern, in arrays of [run, call]."""

    def __init__(self, timetable: Timetable, runs: np.ndarray) -> None:
        pattern = timetable.forward.pattern(timetable.runs["pattern"].item(runs.item(0)))
        self._timetable, self._line = timetable, pattern.line
        self._timezone = timetable.calendar.timezones[pattern.timezone]
        self._trips, self._starts = timetable.runs["trip"][runs], live_records(timetable, runs)["start"]
        positions, calls = np.arange(pattern.calls), timetable.stop_patterns.calls
        self._stops = calls.items["stop"][calls.first[timetable.trips.stop_pattern[self._trips], None] + positions]
        self._arrivals = call_times(timetable, runs[:, None], positions, arriving=True)
        self._departures = call_times(timetable, runs[:, None], positions)

    def closed_by(self, closures: Iterable[Closure], days: Sequence[int]) -> np.ndarray:
        """The bits of each call on each service day, as [day, run, call]."""
        marks = np.zeros((len(days), *self._stops.shape), np.uint8)
        zeros = np.array([day_start(day, self._timezone) for day in days])[:, None, None]
        for closure in closures:
            named = self._named(closure, days)
            for start, end in closure.periods if named.any() else ():
                if closure.stop is None:
                    marks |= np.where(named & self._halted(closure, start - zeros, end - zeros), np.uint8(_NO_CALL), 0)
                else:
                    self._close_stop(marks, named, closure, start - zeros, end - zeros)
        return marks

    def _named(self, closure: Closure, days: Sequence[int]) -> np.ndarray:
        """As [day, run, 1]."""
        named = np.full((len(days), len(self._trips)), closure.lines is None or self._line in closure.lines)
        if closure.trips is not None:
            named &= np.isin(self._trips, closure.trips)
        if closure.start is not None:
            named &= (self._starts - closure.start) % DAY_SECONDS == 0
        if closure.direction is not None:
            named &= np.isin(self._timetable.trips.direction[self._trips], (closure.direction, NONE))
        if closure.day is not None:
            named &= np.equal(days, closure.day)[:, None]
        return named[:, :, None]

    def _close_stop(
        self, marks: np.ndarray, named: np.ndarray, closure: Closure, start: np.ndarray, end: np.ndarray
    ) -> None:
        is_there = np.isin(self._stops, closed_stops(self._timetable, closure))
        at = np.flatnonzero(is_there.any(axis=0))
        for times, bit in ((self._departures[:, at], NO_BOARDING), (self._arrivals[:, at], NO_ALIGHTING)):
            marks[:, :, at] |= np.where(named & is_there[:, at] & (start <= times) & (times < end), np.uint8(bit), 0)

    def _halted(self, closure: Closure, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """A run that is named is closed whole. On a closed line, one that is under way gets no farther."""
        leaves, arrives = self._departures[:, :1], self._arrivals[:, -1:]
        if closure.names_runs:
            return (start <= arrives) & (leaves < end)
        return (start <= self._departures) & ((self._departures < end) | (leaves < start))
