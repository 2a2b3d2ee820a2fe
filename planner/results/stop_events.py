"""The departures or arrivals at some stops, in order of time, forward or backward.

Two things that feeds say twice are listed once: a layover that is written as two calls, and a duplicate run, as when
two feeds have the same train.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from planner.base.arrays import layout, ranges, records
from planner.base.clock import local
from planner.base.effort import Effort
from planner.base.geo import distance
from planner.base.spelling import fold, natural
from planner.kernels.transit.network import SHORTEST_DAY, Vehicles
from planner.kernels.transit.rules import may_alight, may_board, may_ride
from planner.options import Options
from planner.results.build_runs import run_calls
from planner.results.on_vehicle import Call
from planner.timetable.directory import Directory
from planner.timetable.entities import Line, Run, Stop
from planner.timetable.live.alerts import Alert, find_alerts
from planner.timetable.rules import ACCESSIBLE, allowed_vehicles
from planner.timetable.runs import (
    call_times,
    cancelled_by_closure,
    describe_run,
    headsign,
    is_cancelled,
    listed_calls,
    live_records,
    run_pattern,
    run_record,
    run_stops,
    run_times,
    scheduled_times,
)
from planner.timetable.tables import Direction, Timetable

_SAME_PLACE_METRES = 150  # stops that are this close may be one place under two ids
_PENDING_CALL = layout(time="i8", run="i8", day="i8", position="i8")


class DatedCall(NamedTuple):
    """A run's call on a service day."""

    run: int
    day: int
    position: int


class StopEvent(NamedTuple):
    """A run at one stop."""

    stop: Stop
    call: Call
    expected_departure: datetime | None  # set if a late vehicle may leave after the call's `departure`
    run: Run
    headsign: str
    origin: Stop  # the trip's first stop
    terminus: Stop
    wheelchair: bool  # marked as accessible
    takes_bicycles: bool
    alerts: list[Alert]


class CallsAtInstant(NamedTuple):
    """The calls that are listed for one instant, in an order that new live data does not change."""

    instant: int
    calls: list[DatedCall]


class ClosedCall(NamedTuple):
    """A stop, line and direction whose calls are cancelled at some time by closing a stop, line, mode or agency."""

    stop: int
    line: int
    direction: int  # or NONE


class StopEvents:
    """The calls at some stops at which riders may board or, with `arriving`, get off."""

    def __init__(
        self,
        timetable: Timetable,
        directory: Directory,
        stops: list[int],
        options: Options,
        effort: Effort,
        arriving: bool,
        lists_closed: bool,
    ) -> None:
        """Without `lists_closed`, calls that a closure cancels are left out, and are summed up in `closed_calls`."""
        self._timetable, self._directory, self._effort, self.arriving = timetable, directory, effort, arriving
        self._run, self._position = _runs_at(timetable, stops, allowed_vehicles(timetable, options), arriving)
        self.closed_calls: set[ClosedCall] = set()
        if len(timetable.live.closed_calls) and not lists_closed:
            self._leave_out_closed_calls()
        self._times = call_times(timetable, self._run, self._position, arriving)
        self._service = timetable.forward.run_service[self._run]
        self._timezone = timetable.forward.patterns["timezone"][timetable.runs["pattern"][self._run]]
        self._live = np.flatnonzero(self._run >= timetable.first_live_run)
        self._live_by_day: dict[int, dict[int, list[DatedCall]]] = {}

    def by_instant(self, start: int, end: int, direction: Direction) -> Iterator[CallsAtInstant]:
        """The calls from the instant `start` to the instant `end`, both included, grouped by instant."""
        for instant, timed in groupby(self._calls(start, end, direction), lambda each: each[0]):
            self._effort.check()
            calls = self._without_duplicates([due for _, due in timed if self._represents_layover(due)], instant)
            if calls:
                yield CallsAtInstant(instant, calls)

    def event(self, due: DatedCall) -> StopEvent:
        timetable, directory = self._timetable, self._directory
        run, day, position = due
        trip, stops = run_record(timetable, run).trip, run_stops(timetable, run)
        (call,) = run_calls(timetable, directory, run, day, range(position, position + 1))
        times, expected_departure = run_times(timetable, run, day), None
        board_by = local(times.day_start + times.departures.item(position), call.timezone)
        if call.departure > board_by and not (self.arriving or call.cancelled):
            expected_departure, call = call.departure, _without_prediction(call, board_by)
        described = describe_run(timetable, directory, run, day, times.departures.item(0))
        time = call.arrival if self.arriving else call.departure
        return StopEvent(
            stop=directory.stop(stops.item(position)),
            call=call,
            expected_departure=expected_departure,
            run=described,
            headsign=headsign(directory, timetable, trip, position),
            origin=directory.stop(stops.item(0)),
            terminus=directory.stop(stops.item(-1)),
            wheelchair=timetable.trips.wheelchair.item(trip) == ACCESSIBLE,
            takes_bicycles=bool(run_pattern(timetable, run).takes_bicycles),
            alerts=find_alerts(timetable.live.alerts, described, [call], time, time),
        )

    def is_cancelled(self, due: DatedCall) -> bool:
        return is_cancelled(self._timetable, due.run, due.position)

    def _leave_out_closed_calls(self) -> None:
        timetable, trips = self._timetable, self._timetable.trips
        first_call = timetable.forward.patterns["first_call"][timetable.runs["pattern"][self._run]]
        is_closed = cancelled_by_closure(timetable, first_call + self._position)
        trip = timetable.runs["trip"][self._run[is_closed]]
        stops = _stops_at(timetable, self._run[is_closed], self._position[is_closed])
        self.closed_calls = set(
            map(ClosedCall, stops.tolist(), trips.line[trip].tolist(), trips.direction[trip].tolist())
        )
        self._run, self._position = self._run[~is_closed], self._position[~is_closed]

    def _calls(self, start: int, end: int, direction: Direction) -> Iterator[tuple[int, DatedCall]]:
        """Each call from `start` to `end`, with its instant, in order.

        Service days overlap, since times may pass 24:00. So a call stays pending until no later day can precede it.
        """
        calendar, limit = self._timetable.calendar, direction.time(end, start)
        if not len(self._run) or limit < 0:
            return
        days = direction.ordered(calendar.service_days(*sorted((start, end))))
        pending = np.empty(0, _PENDING_CALL)
        for day in days:
            self._effort.check()
            time = np.asarray(direction.time(calendar.starts(day)[self._timezone] + self._times, start))
            due = np.flatnonzero(calendar.running(day, self._service) & (time >= 0) & (time <= limit))
            found = records(_PENDING_CALL, time=time[due], run=self._run[due], day=day, position=self._position[due])
            pending = np.append(pending, found)
            pending = pending[np.argsort(pending["time"])]
            # The next service day's calls begin at least SHORTEST_DAY after this day's. Calls before that are settled.
            settled = len(pending) if day == days[-1] else pending["time"].searchsorted(time.min() + SHORTEST_DAY)
            for index in range(settled):
                seconds, *call = pending.item(index)
                yield direction.instant(seconds, start), DatedCall(*call)
            pending = pending[settled:]

    def _represents_layover(self, due: DatedCall) -> bool:
        """Whether this is the call to list for its layover: the last call for departures, or the first for arrivals.

        A layover at the end of a trip has no departure, and a layover at the start has no arrival.
        """
        positions = _layover(self._timetable, self._directory, due)
        if len(positions) == 1:
            return True
        if (0 if self.arriving else run_pattern(self._timetable, due.run).calls - 1) in positions:
            return False
        here = [each for each in sorted(self._position[self._run == due.run].tolist()) if each in positions]
        made = [each for each in here if not is_cancelled(self._timetable, due.run, each)] or here
        return due.position == (made[0] if self.arriving else made[-1])

    def _without_duplicates(self, calls: list[DatedCall], instant: int) -> list[DatedCall]:
        """The calls of one instant, sorted, with one call for each set of duplicate runs.

        A run with live data hides its duplicates, even if a delay has moved it to another instant.
        """
        first_live = self._timetable.first_live_run
        if len(calls) > 1:
            calls.sort(key=self._order)
        kept: list[DatedCall] = []
        for due in sorted(calls, key=lambda due: (due.run < first_live, self.is_cancelled(due))):
            others = kept if due.run >= first_live else [*kept, *self._live_timetabled_at(instant)]
            if not any(self._hides(other, due) for other in others):
                kept.append(due)
        return [due for due in calls if due in kept]

    def _hides(self, one: DatedCall, other: DatedCall) -> bool:
        """Whether `other` is left out as a duplicate of `one`."""
        # Within one feed, the twin of a cancelled run may be a second vehicle, which still runs.
        if self.is_cancelled(one) and not self.is_cancelled(other) and self._feed(one) == self._feed(other):
            return False
        return _are_same_run(self._timetable, self._directory, one, other, self.arriving)

    def _live_timetabled_at(self, instant: int) -> list[DatedCall]:
        days = self._timetable.calendar.service_days(instant, instant) if len(self._live) else ()
        return [due for day in days for due in self._live_calls(day).get(instant, ())]

    def _live_calls(self, day: int) -> dict[int, list[DatedCall]]:
        """The day's calls of runs that have live data, by their timetabled instants."""
        if day not in self._live_by_day:
            calendar, calls = self._timetable.calendar, defaultdict(list)
            starts = calendar.starts(day)
            for index in self._live[calendar.running(day, self._service[self._live])].tolist():
                due = DatedCall(self._run.item(index), day, self._position.item(index))
                if (scheduled := scheduled_times(self._timetable, due.run)) is not None:
                    time = scheduled["arrival" if self.arriving else "departure"].item(due.position)
                    calls[starts.item(self._timezone.item(index)) + time].append(due)
            self._live_by_day[day] = calls
        return self._live_by_day[day]

    def _order(self, due: DatedCall) -> tuple[str, str, int, int]:
        trip_id = self._timetable.trips.id[run_record(self._timetable, due.run).trip]
        return natural(self._line(due).name), trip_id, due.day, due.position

    def _line(self, due: DatedCall) -> Line:
        return self._directory.line(run_pattern(self._timetable, due.run).line)

    def _feed(self, due: DatedCall) -> str:
        return self._directory.feed_of(run_pattern(self._timetable, due.run).line)


def _without_prediction(call: Call, departure: datetime) -> Call:
    """The call without its predicted delay. Another vehicle may stand in, so the rider must be there by `departure`."""
    arrival = min(call.scheduled_arrival or departure, departure)
    call = replace(call, scheduled_arrival=None, scheduled_departure=None, arrival_delay=None, delay=None)
    return replace(call, arrival=arrival, departure=departure)


def _runs_at(
    timetable: Timetable, stops: list[int], vehicles: Vehicles, arriving: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each run that riders may board (or get off) at the stops, and the position of that call in its trip."""
    network = timetable.forward
    is_here = np.isin(timetable.stop_groups.of_boarding_point(), timetable.stops.stop_group[stops])
    call = np.flatnonzero(is_here[network.calls["boarding_point"]])
    pattern = network.patterns[network.calls["pattern"][call]]
    run = ranges(pattern["first_run"], pattern["runs"])
    position = np.repeat(call - pattern["first_call"], pattern["runs"])
    pattern = network.patterns[timetable.runs["pattern"][run]]
    may_use = may_alight if arriving else may_board
    allowed = may_ride(vehicles, pattern) & may_use(vehicles, listed_calls(timetable, pattern["first_call"] + position))
    allowed &= ~live_records(timetable, run)["seated_only"]
    allowed &= np.isin(_stops_at(timetable, run, position), stops)  # other stops may share the stop group
    return run[allowed], position[allowed]


def _stops_at(timetable: Timetable, run: np.ndarray, position: np.ndarray) -> np.ndarray:
    calls, stop_pattern = timetable.stop_patterns.calls, timetable.trips.stop_pattern[timetable.runs["trip"][run]]
    return calls.items["stop"][calls.first[stop_pattern] + position]


def _layover(timetable: Timetable, directory: Directory, due: DatedCall) -> range:
    """The positions of this call and of the calls next to it that are at the same place. Usually there is only one."""
    stops = run_stops(timetable, due.run)

    def goes_nowhere(position: int) -> bool:
        return _is_same_place(directory.stop(stops.item(position)), directory.stop(stops.item(position + 1)))

    first = last = due.position
    while first > 0 and goes_nowhere(first - 1):
        first -= 1
    while last < len(stops) - 1 and goes_nowhere(last):
        last += 1
    return range(first, last + 1)


def _is_same_place(one: Stop, other: Stop) -> bool:
    if one.stop_id == other.stop_id or (one.station is not None and one.station == other.station):
        return True
    return one.name == other.name and _are_close(one, other)


class _TimedCall(NamedTuple):
    stop: Stop
    instant: int


def _are_same_run(timetable: Timetable, directory: Directory, one: DatedCall, other: DatedCall, arriving: bool) -> bool:
    """Whether two calls belong to duplicates of one run: the same line, with the same timetabled calls.

    Departures are compared from here on, and arrivals up to here. One run may leave out intermediate calls, as a
    national feed does with a train that a local feed also has.
    """
    lines = [directory.line(run_pattern(timetable, due.run).line) for due in (one, other)]
    if len({(fold(line.name), line.submode or line.mode) for line in lines}) > 1:
        return False
    fewer, more = sorted((_timetabled_calls(timetable, directory, due, arriving) for due in (one, other)), key=len)
    if not (_is_same_call(fewer[0], more[0]) and _is_same_call(fewer[-1], more[-1])):
        return False
    unmatched = iter(more)
    return all(any(_is_same_call(call, each) for each in unmatched) for call in fewer)


def _timetabled_calls(timetable: Timetable, directory: Directory, due: DatedCall, arriving: bool) -> list[_TimedCall]:
    """The run's calls from this call on or, with `arriving`, up to this call. Live times are ignored."""
    stops, times = run_stops(timetable, due.run), run_times(timetable, due.run, due.day)
    arrivals, departures = times.arrivals, times.departures
    if (scheduled := scheduled_times(timetable, due.run)) is not None:
        arrivals, departures = scheduled["arrival"], scheduled["departure"]
    positions = range(due.position + 1) if arriving else range(due.position, len(stops))
    return [
        _TimedCall(
            directory.stop(stops.item(position)),
            times.day_start + (departures if position == positions.start else arrivals).item(position),
        )
        for position in positions
    ]


def _is_same_call(one: _TimedCall, other: _TimedCall) -> bool:
    """Two feeds may differ in a stop's name or in its position, so it is enough that either matches."""
    return one.instant == other.instant and (one.stop.name == other.stop.name or _are_close(one.stop, other.stop))


def _are_close(one: Stop, other: Stop) -> bool:
    if one.lat is None or one.lon is None or other.lat is None or other.lon is None:
        return False
    return distance(one.lat, one.lon, other.lat, other.lon) <= _SAME_PLACE_METRES
