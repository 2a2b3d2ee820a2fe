"""The departures or arrivals at some stops, in order of time, forward or backward.

Two things that feeds say twice are listed once: a layover that is written as two calls, and a duplicate run, as when
two feeds have the same train.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from planner.base.arrays import concatenated, layout, records
from planner.base.clock import local
from planner.base.effort import Effort
from planner.base.spelling import fold, natural
from planner.kernels.transit.network import SHORTEST_DAY
from planner.options import Options
from planner.results.build_runs import run_calls
from planner.results.on_vehicle import Call
from planner.results.stop_calls import are_close, calls_at, nearest_of_each_pass, represent_layovers
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.entities import Line, Run, Stop
from planner.timetable.live.alerts import Alert, find_alerts
from planner.timetable.rules import ACCESSIBLE
from planner.timetable.runs import (
    cancelled_by_closure,
    describe_run,
    headsign,
    is_cancelled,
    run_pattern,
    run_record,
    run_stops,
    run_times,
    scheduled_times,
)
from planner.timetable.tables import Direction, Timetable
from planner.timetable.under_way import call_counts, timetabled_times

_PENDING_CALL = layout(time="i8", run="i8", day="i8", position="i8")
DATED_CALL = layout(instant="i8", day="i8", call="i8")  # `call` is an index into `StopEvents.calls`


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
        lines: Collection[int] | None = None,
        walks: Mapping[int, int] | None = None,
    ) -> None:
        """Without `lists_closed`, calls that a closure cancels are left out, and are summed up in `closed_calls`.

        `lines` keeps to those lines. With `walks`, the seconds on foot to each stop, a vehicle that passes several of
        the stops is listed only at the nearest.
        """
        self._timetable, self._directory, self._effort, self.arriving = timetable, directory, effort, arriving
        calls = calls_at(timetable, stops, directory.allowed_vehicles(options), arriving)
        if lines is not None:
            calls = calls[np.isin(calls["line"], list(lines))]
        self.closed_calls: set[ClosedCall] = set()
        if len(timetable.live.closed_calls) and not lists_closed:
            are_closed = cancelled_by_closure(timetable, calls["network_call"])
            self.closed_calls = set(map(ClosedCall._make, calls[["stop", "line", "direction"]][are_closed].tolist()))
            calls = calls[~are_closed]
        calls = calls[represent_layovers(timetable, directory, calls, arriving)]
        self.calls = calls if walks is None else nearest_of_each_pass(timetable, calls, walks)  # CALL_AT_STOP
        self._live = self.calls[self.calls["run"] >= timetable.first_live_run]
        self._live_by_day: dict[int, dict[int, list[DatedCall]]] = {}
        self._made_by_day: dict[int, np.ndarray] = {}
        self._lines_as_seen: dict[int, tuple[str, str]] = {}  # by run
        self._compared: dict[tuple[int, ...], bool] = {}

    def by_instant(self, start: int, end: int, direction: Direction) -> Iterator[CallsAtInstant]:
        """The calls from the instant `start` to the instant `end`, both included, grouped by instant."""
        for instant, timed in groupby(self._calls(start, end, direction), lambda each: each[0]):
            self._effort.check()
            if calls := self._without_duplicates([due for _, due in timed], instant):
                yield CallsAtInstant(instant, calls)

    def of_day(self, day: int) -> np.ndarray:
        """DATED_CALL records for one service day, in the order of time. They are the calls that `by_instant` gives."""
        self._effort.check()
        reach = self._timetable.calendar.overhang + 1  # a neighbouring day may have a run's duplicate
        dated = concatenated(map(self._on, range(day - reach, day + reach + 1)), DATED_CALL)
        is_listed, suspects = dated["day"] == day, self._possible_duplicates(dated)
        # Duplicates hide each other only at the instants at which they are listed, so those are taken one by one.
        for instant in np.unique(dated["instant"][suspects[is_listed[suspects]]]).tolist():
            together = suspects[dated["instant"][suspects] == instant]
            calls = self.dated_calls(dated[together])
            kept = self._without_duplicates(list(calls), instant)
            is_listed[together] &= [due in kept for due in calls]
        own = dated[is_listed]
        return own[np.argsort(own["instant"], kind="stable")]

    def timetabled_instants(self, dated: np.ndarray) -> np.ndarray:
        """The instants that some DATED_CALL records would have without live data."""
        return dated["instant"] - self._delays[dated["call"]]

    def dated_calls(self, dated: np.ndarray) -> list[DatedCall]:
        calls = self.calls[dated["call"]]
        return list(map(DatedCall, calls["run"].tolist(), dated["day"].tolist(), calls["position"].tolist()))

    def event(self, due: DatedCall) -> StopEvent:
        return stop_event(self._timetable, self._directory, due, self.arriving)

    def is_cancelled(self, due: DatedCall) -> bool:
        return is_cancelled(self._timetable, due.run, due.position)

    def _on(self, day: int) -> np.ndarray:
        """DATED_CALL records for the calls that are made on a service day, duplicates included."""
        if day not in self._made_by_day:
            calendar, calls = self._timetable.calendar, self.calls
            made = np.flatnonzero(calendar.running(day, calls["service"]))
            instants = calendar.starts(day)[calls["timezone"][made]] + calls["time"][made]
            self._made_by_day[day] = records(DATED_CALL, instant=instants, day=day, call=made)
        return self._made_by_day[day]

    def _possible_duplicates(self, dated: np.ndarray) -> np.ndarray:
        """The indices of the DATED_CALL records that may have a duplicate. Comparing the runs of all calls is slow.

        Duplicates belong to one line, and are timetabled for the same instants here and at the end of their runs.
        """
        keys = self.timetabled_instants(dated) * len(self.calls) + self._alike[dated["call"]]
        _, key_numbers, counts = np.unique(keys, return_inverse=True, return_counts=True)
        return np.flatnonzero(counts[key_numbers] > 1)

    @cached_property
    def _delays(self) -> np.ndarray:
        """Per call: the seconds by which live data has moved its time."""
        calls = self.calls
        return calls["time"] - timetabled_times(self._timetable, calls["run"], calls["position"], self.arriving)

    @cached_property
    def _alike(self) -> np.ndarray:
        """Per call: a number shared by the calls of one line's runs that take equally long between here and the end."""
        timetable, calls = self._timetable, self.calls
        lines, line_of_call = np.unique(calls["line"], return_inverse=True)
        names = [_as_riders_see(self._directory.line(line)) for line in lines.tolist()]
        line_numbers = np.array([names.index(name) for name in names], np.int64)[line_of_call]
        end = 0 if self.arriving else call_counts(timetable, calls["run"]) - 1
        at_end = timetabled_times(timetable, calls["run"], end, not self.arriving)
        seconds = np.abs(at_end - (calls["time"] - self._delays))
        return np.unique(line_numbers << 32 | seconds, return_inverse=True)[1]

    def _calls(self, start: int, end: int, direction: Direction) -> Iterator[tuple[int, DatedCall]]:
        """Each call from `start` to `end`, with its instant, in order.

        Service days overlap, since times may pass 24:00. So a call stays pending until no later day can precede it.
        """
        calendar, calls, limit = self._timetable.calendar, self.calls, direction.time(end, start)
        if not len(calls) or limit < 0:
            return
        days = direction.ordered(calendar.service_days(*sorted((start, end))))
        pending = np.empty(0, _PENDING_CALL)
        for day in days:
            self._effort.check()
            time = np.asarray(direction.time(calendar.starts(day)[calls["timezone"]] + calls["time"], start))
            due = np.flatnonzero(calendar.running(day, calls["service"]) & (time >= 0) & (time <= limit))
            found = records(
                _PENDING_CALL, time=time[due], run=calls["run"][due], day=day, position=calls["position"][due]
            )
            pending = np.append(pending, found)
            pending = pending[np.argsort(pending["time"])]
            # The next service day's calls begin at least SHORTEST_DAY after this day's. Calls before that are settled.
            settled = len(pending) if day == days[-1] else pending["time"].searchsorted(time.min() + SHORTEST_DAY)
            for index in range(settled):
                seconds, *call = pending.item(index)
                yield direction.instant(seconds, start), DatedCall(*call)
            pending = pending[settled:]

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
        if self._line_as_seen(one.run) != self._line_as_seen(other.run):
            return False
        # Within one feed, the twin of a cancelled run may be a second vehicle, which still runs.
        if self.is_cancelled(one) and not self.is_cancelled(other) and self._feed(one) == self._feed(other):
            return False
        # A poster meets the same two runs on many days. Their days matter only by how far apart those start.
        seconds_apart = self._day_start(one) - self._day_start(other)
        pair = one.run, one.position, other.run, other.position, seconds_apart
        if pair not in self._compared:
            self._compared[pair] = _have_same_calls(self._timetable, self._directory, one, other, self.arriving)
        return self._compared[pair]

    def _live_timetabled_at(self, instant: int) -> list[DatedCall]:
        days = self._timetable.calendar.service_days(instant, instant) if len(self._live) else ()
        return [due for day in days for due in self._live_calls(day).get(instant, ())]

    def _live_calls(self, day: int) -> dict[int, list[DatedCall]]:
        """The day's calls of runs that have live data, by their timetabled instants."""
        if day not in self._live_by_day:
            calendar, calls = self._timetable.calendar, defaultdict(list)
            starts = calendar.starts(day)
            made = self._live[calendar.running(day, self._live["service"])]
            for run, position, timezone in made[["run", "position", "timezone"]].tolist():
                if (scheduled := scheduled_times(self._timetable, run)) is not None:
                    time = scheduled["arrival" if self.arriving else "departure"].item(position)
                    calls[starts.item(timezone) + time].append(DatedCall(run, day, position))
            self._live_by_day[day] = calls
        return self._live_by_day[day]

    def _order(self, due: DatedCall) -> tuple[str, str, int, int]:
        trip_id = self._timetable.trips.id[run_record(self._timetable, due.run).trip]
        return natural(self._line(due).name), trip_id, due.day, due.position

    def _line(self, due: DatedCall) -> Line:
        return self._directory.line(run_pattern(self._timetable, due.run).line)

    def _line_as_seen(self, run: int) -> tuple[str, str]:
        if run not in self._lines_as_seen:
            self._lines_as_seen[run] = _as_riders_see(self._directory.line(run_pattern(self._timetable, run).line))
        return self._lines_as_seen[run]

    def _day_start(self, due: DatedCall) -> int:
        return day_start(due.day, self._timetable.calendar.timezones[run_pattern(self._timetable, due.run).timezone])

    def _feed(self, due: DatedCall) -> str:
        return self._directory.feed_of(run_pattern(self._timetable, due.run).line)


def stop_event(timetable: Timetable, directory: Directory, due: DatedCall, arriving: bool) -> StopEvent:
    run, day, position = due
    trip, stops = run_record(timetable, run).trip, run_stops(timetable, run)
    (call,) = run_calls(timetable, directory, run, day, range(position, position + 1))
    times, expected_departure = run_times(timetable, run, day), None
    board_by = local(times.day_start + times.departures.item(position), call.timezone)
    if call.departure > board_by and not (arriving or call.cancelled):
        expected_departure, call = call.departure, _without_prediction(call, board_by)
    described = describe_run(timetable, directory, run, day, times.departures.item(0))
    time = call.arrival if arriving else call.departure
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


def _without_prediction(call: Call, departure: datetime) -> Call:
    """The call without its predicted delay. Another vehicle may stand in, so the rider must be there by `departure`."""
    arrival = min(call.scheduled_arrival or departure, departure)
    call = replace(call, scheduled_arrival=None, scheduled_departure=None, arrival_delay=None, delay=None)
    return replace(call, arrival=arrival, departure=departure)


class _TimedCall(NamedTuple):
    stop: Stop
    instant: int


def _have_same_calls(
    timetable: Timetable, directory: Directory, one: DatedCall, other: DatedCall, arriving: bool
) -> bool:
    """Whether the runs of two calls have the same timetabled calls. If they are of one line, they are duplicates.

    Departures are compared from here on, and arrivals up to here. One run may leave out intermediate calls, as a
    national feed does with a train that a local feed also has.
    """
    fewer, more = sorted((_timetabled_calls(timetable, directory, due, arriving) for due in (one, other)), key=len)
    if not (_is_same_call(fewer[0], more[0]) and _is_same_call(fewer[-1], more[-1])):
        return False
    unmatched = iter(more)
    return all(any(_is_same_call(call, each) for each in unmatched) for call in fewer)


def _as_riders_see(line: Line) -> tuple[str, str]:
    return fold(line.name), line.submode or line.mode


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
    return one.instant == other.instant and (one.stop.name == other.stop.name or are_close(one.stop, other.stop))
