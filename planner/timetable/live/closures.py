"""Closures: reading them from NO_SERVICE alerts, and finding the calls that they close.

closed.py applies the result to a timetable.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import DAY_SECONDS
from planner.timetable.calendar import day_start
from planner.timetable.live.alerts import AlertFields, alert_fields, direction_of, impact_periods
from planner.timetable.live.finder import RunFinder, parse_day, parse_start
from planner.timetable.live.runs import Sender, Tally, Unmatched, counting
from planner.timetable.runs import call_times, live_records, trip_calls
from planner.timetable.tables import Timetable

# Bits, for what a closure does to a call.
NO_BOARDING, NO_ALIGHTING, NO_VEHICLE = 1, 2, 4
NO_BOARD_ROW = 8  # a board names the closure of a stop or line once, in place of each of its calls
_NO_CALL = NO_BOARDING | NO_ALIGHTING | NO_VEHICLE
Service = Literal["run", "line", "mode", "agency"]
_NARROWEST_FIRST = ("run", "line", "mode", "agency")


class Period(NamedTuple):
    start: int  # an instant
    end: int  # the first instant after it


class Closure(NamedTuple):
    """A closure closes the calls that match all its fields, where None matches anything.

    It is plain JSON, so that workers can share it.
    """

    periods: Sequence[Sequence[int]]  # pairs of instants: a start, and an end that is not included
    is_dated: bool  # the alert gives the periods; otherwise the closure lasts for a day from the message
    service: Service | None  # the kind that the alert names; None for a stop alone
    stop: int | None  # a stop or a station
    lines: list[int] | None
    trips: list[int] | None
    day: int | None
    start: int | None
    direction: int | None
    alert: AlertFields

    @property
    def names_runs(self) -> bool:
        return self.service == "run"

    def period_between(self, first: int, last: int) -> Period | None:
        """The first period that overlaps `first` to `last`, joined with any that follow it without a gap."""
        met: Period | None = None
        for start, end in sorted(map(tuple, self.periods)):
            if met is None and start <= last and first < end:
                met = Period(start, end)
            elif met is not None and start <= met.end:
                met = Period(met.start, max(met.end, end))
        return met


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
        day_starts = np.array([day_start(day, self._timezone) for day in days])[:, None, None]
        for closure in closures:
            named = self._named(closure, days)
            board_bit = 0 if closure.names_runs else NO_BOARD_ROW
            for start, end in closure.periods if named.any() else ():
                if closure.stop is None:
                    halted = named & self._halted(closure, start - day_starts, end - day_starts)
                    marks |= np.where(halted, np.uint8(_NO_CALL | board_bit), 0)
                else:
                    self._close_stop(marks, named, closure, start - day_starts, end - day_starts, board_bit)
        return marks

    def _named(self, closure: Closure, days: Sequence[int]) -> np.ndarray:
        """Whether the closure's lines, trips, start, direction and day match each run, as [day, run, 1]."""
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
        self, marks: np.ndarray, named: np.ndarray, closure: Closure, start: np.ndarray, end: np.ndarray, board_bit: int
    ) -> None:
        is_there = np.isin(self._stops, closed_stops(self._timetable, closure))
        at = np.flatnonzero(is_there.any(axis=0))
        for times, bit in ((self._departures[:, at], NO_BOARDING), (self._arrivals[:, at], NO_ALIGHTING)):
            is_closed = named & is_there[:, at] & (start <= times) & (times < end)
            marks[:, :, at] |= np.where(is_closed, np.uint8(bit | board_bit), 0)

    def _halted(self, closure: Closure, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """Which calls have no vehicle because of a closure from `start` to `end`.

        A run that the closure names is cancelled whole. On a closed line, a run loses its calls in that period, and a
        run that is under way when it begins loses all its later calls too.
        """
        leaves, arrives = self._departures[:, :1], self._arrivals[:, -1:]
        if closure.names_runs:
            return (start <= arrives) & (leaves < end)
        return (start <= self._departures) & ((self._departures < end) | (leaves < start))


def read_closures(
    finder: RunFinder, timetable: Timetable, alerts: Iterable[tuple[Any, Sender]], tally: Tally
) -> list[Closure]:
    """The closures that NO_SERVICE alerts state. `timetable` includes the live trips, which can be closed too."""
    selectors, closures = _Selectors(finder, timetable), []
    for alert, sender in alerts:
        if alert.effect != alert.NO_SERVICE:
            continue
        named, fields, periods = [], alert_fields(alert, sender), impact_periods(alert)
        for selector in alert.informed_entity:
            with counting(tally.not_applied):
                named.append(selectors.read(selector, sender, fields, periods))
        tally.not_applied.update("closure_of_unknown" for each in named if _is_unknown(each))
        for closure in _read_together(timetable, named):
            if sender.is_hsl and closure.service == "line" and closure.stop is None:
                # HSL names the whole line when only a part of it is closed, and cancels the runs by trip updates.
                tally.not_applied["closure_of_hsl_line"] += 1
            else:
                closures.append(closure)
    return closures


def _read_together(timetable: Timetable, named: list[Closure]) -> list[Closure]:
    """The closures that the selectors of one alert mean.

    In GTFS-Realtime each selector stands alone. But producers such as HSL list a closed stop and the lines that call
    there side by side, or a closed line and its agency. Read alone, the wider selector would close far too much.
    """
    stops = [each for each in named if each.service is None]
    found = [each for each in named if each.service is not None and each.stop is not None]
    narrowed_stops = set()
    for service in (each for each in named if each.stop is None):
        if _is_unknown(service) or _has_narrower(service, named):
            continue
        # The service may well call at a stop that the feed lacks.
        its_stops = [each.stop for each in stops if _is_unknown(each) or _calls_at(timetable, service, each)]
        found += [service._replace(stop=stop) for stop in its_stops] or [service]
        narrowed_stops.update(its_stops)
    found += [each for each in stops if each.stop not in narrowed_stops]
    return [each for each in found if not _is_unknown(each)]


def _has_narrower(wide: Closure, named: list[Closure]) -> bool:
    """Whether the alert also names a part of this line, mode or agency. A service unknown to the feed may be one."""
    if wide.names_runs:
        return False
    narrower_kinds = _NARROWEST_FIRST[: _NARROWEST_FIRST.index(wide.service)]
    lines = set(wide.lines or ())
    return any(
        (each.service in narrower_kinds or each.stop is not None) and (not each.lines or lines.intersection(each.lines))
        for each in named
        if each.service is not None
    )


def _calls_at(timetable: Timetable, service: Closure, stop: Closure) -> bool:
    platforms = closed_stops(timetable, stop)
    if service.trips is not None:
        return any(np.isin(trip_calls(timetable, trip)["stop"], platforms).any() for trip in service.trips)
    lines = timetable.stops.lines_at(platforms) | timetable.on_demand.lines_at(platforms.tolist())
    return not lines.isdisjoint(service.lines or ())


def _is_unknown(closure: Closure) -> bool:
    return closure.stop == NONE or closure.lines == []


class _Selectors:
    """Reads each selector by itself. An unknown stop becomes NONE, and an unknown service gets no lines."""

    def __init__(self, finder: RunFinder, timetable: Timetable) -> None:
        self._finder, self._timetable = finder, timetable
        self._live_trips = defaultdict(list)
        for trip in range(len(finder.timetable.trips.id), len(timetable.trips.id)):
            self._live_trips[timetable.trips.id[trip]].append(trip)

    def read(self, selector: Any, sender: Sender, alert: AlertFields, periods: list[tuple[int, int]]) -> Closure:
        service = _kind_of_service(selector)
        if service is None and not selector.stop_id:
            raise Unmatched("closure_of_nothing")
        stop = trips = lines = None
        if selector.stop_id:
            stop = self._finder.directory.stop_index.get(sender.full_id(selector.stop_id), NONE)
        if selector.trip.trip_id:
            trips = self._trips(sender.full_id(selector.trip.trip_id))
            lines = np.unique(self._timetable.trips.line[trips]).tolist()
        elif service is not None:
            lines = self._lines(selector, sender)
        return Closure(
            periods=periods or [(int(sender.as_of), int(sender.confirmed) + DAY_SECONDS)],
            is_dated=bool(periods),
            service=service,
            stop=stop,
            lines=lines,
            trips=trips,
            day=parse_day(selector.trip.start_date),
            start=parse_start(selector.trip.start_time),
            direction=direction_of(selector),
            alert=alert,
        )

    def _trips(self, trip_id: str) -> list[int]:
        timetabled = [self._finder.trips[trip_id]] if trip_id in self._finder.trips else []
        return self._live_trips.get(trip_id, []) + timetabled

    def _lines(self, selector: Any, sender: Sender) -> list[int]:
        if route_id := selector.route_id or selector.trip.route_id:
            line = self._finder.lines.get(sender.full_id(route_id))
            return [] if line is None else [line]
        lines = self._timetable.lines
        fits = np.char.startswith(lines.id.all(), sender.prefix)
        if selector.agency_id:  # the one agency of a feed need have no id
            agency_ids = ["", sender.prefix, sender.full_id(selector.agency_id)]
            fits &= np.isin(self._timetable.agencies.id.all(), agency_ids)[lines.agency]
        if selector.HasField("route_type"):
            fits &= lines.route_type == selector.route_type
        return np.flatnonzero(fits).tolist()


def _kind_of_service(selector: Any) -> Service | None:
    trip = selector.trip
    if trip.trip_id:
        return "run"
    if selector.route_id or trip.route_id:
        return "run" if trip.start_time else "line"
    if selector.HasField("route_type"):
        return "mode"
    return "agency" if selector.agency_id else None
