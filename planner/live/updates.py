"""Trip updates as runs with live times."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from google.transit.gtfs_realtime_pb2 import TripDescriptor, TripUpdate

from planner.base.arrays import offsets, records
from planner.base.clock import local
from planner.kernels.network import NONE
from planner.live.finder import Finder, Unmatched, parse_day, parse_start
from planner.sources.realtime import as_text
from planner.timetable.calendar import DAY_SECONDS, day_start
from planner.timetable.networks import Times
from planner.timetable.runs import run_record, run_times
from planner.timetable.tables import SCHEDULED_CALL

_SKIPPED, _NO_DATA = TripUpdate.StopTimeUpdate.SKIPPED, TripUpdate.StopTimeUpdate.NO_DATA
_MOST_DELAY = DAY_SECONDS


class NewTrip(NamedTuple):
    id: str
    line: int
    headsign: str
    direction: int
    stops: list[int]  # none where it copies a timetabled trip


@dataclass(slots=True)
class LiveRun:
    like: int  # the timetabled run whose calls it has, or NONE
    day: int
    scheduled: np.ndarray  # each call's arrival and departure in turn
    new: NewTrip | None = None
    # By index into `scheduled`. Each holds until the next; None is no prediction.
    delays: dict[int, int | None] = field(default_factory=dict)
    skipped: list[int] = field(default_factory=list)  # positions
    cancelled: bool = False


class Updates:
    """Of two updates for one run, the later holds."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self._timetable = finder, finder.timetable
        self.runs: dict[tuple[Any, int], LiveRun] = {}
        self.replaced: set[tuple[int, int]] = set()  # timetabled runs, and days
        self.matched, self.unmatched = 0, Counter[str]()

    def add(self, update: Any, prefix: str, as_of: float) -> None:
        try:
            self._add(update, prefix, as_of)
            self.matched += 1
        except Unmatched as cause:
            self.unmatched[str(cause)] += 1
        except TypeError:  # protobuf gives bytes for such text
            self.unmatched["id that is not UTF-8"] += 1

    def _add(self, update: Any, prefix: str, as_of: float) -> None:
        trip, kind = update.trip, update.trip.schedule_relationship
        known = self._finder.trips.get(prefix + trip.trip_id)
        if kind == TripDescriptor.NEW or (kind == TripDescriptor.ADDED and (known is None or not trip.start_time)):
            return self._keep(self._listed(update, prefix, as_of, NONE))
        if kind in (TripDescriptor.DUPLICATED, TripDescriptor.ADDED) or self._is_off_the_grid(trip, known):
            return self._keep(self._copied(update, prefix, as_of, known))
        run, day = self._finder.find(trip, prefix, as_of)
        if kind == TripDescriptor.REPLACEMENT:
            self._keep(self._listed(update, prefix, as_of, run))
        if kind in (TripDescriptor.REPLACEMENT, TripDescriptor.DELETED):
            self.runs.pop((run, day), None)
        elif kind == TripDescriptor.CANCELED:
            self.runs[run, day] = LiveRun(run, day, self._scheduled(run, day, 0), cancelled=True)
        else:
            self.runs[run, day] = self._delayed(LiveRun(run, day, self._scheduled(run, day, 0)), update)
        return self.replaced.add((run, day))

    def _keep(self, run: LiveRun) -> None:
        assert run.new
        self.runs[(run.new.id, run.scheduled.item(0)), run.day] = run

    def _is_off_the_grid(self, trip: Any, known: int | None) -> bool:
        """Where only the headway is promised, a run may start at any time."""
        if known is None or not trip.start_time or trip.schedule_relationship not in (trip.SCHEDULED, trip.UNSCHEDULED):
            return False
        runs = self._finder.trip_runs[known]
        inexact = len(runs) > 1 and self._timetable.runs["headway"][runs].any()
        return bool(inexact) and parse_start(trip.start_time) not in self._finder.starts[runs]

    def _scheduled(self, run: int, day: int, shift: int) -> np.ndarray:
        planned = run_times(self._timetable, run, day)
        times = np.empty(2 * len(planned.arrivals), np.int64)
        times[::2], times[1::2] = planned.arrivals, planned.departures
        return times + shift

    def _delayed(self, run: LiveRun, update: Any) -> LiveRun:
        trips, trip = self._timetable.trips, run_record(self._timetable, run.like).trip
        by_sequence, by_stop = self._finder.positions(trips.stop_pattern.item(trip))
        scheduled = (run.scheduled + day_start(run.day, self._finder.timezone(trips.line.item(trip)))).tolist()
        delays, last = run.delays, NONE
        delays[0] = update.delay if update.HasField("delay") else None
        for call in update.stop_time_update:
            position, named = by_sequence.get(sequence := call.stop_sequence, NONE), by_stop.get(call.stop_id)
            if not (sequence or call.HasField("stop_sequence")) or (named and position not in named):
                position = _next_visit(named or [], last)
            if position == NONE:
                continue
            last, at, kind = position, 2 * position, call.schedule_relationship
            if kind == _SKIPPED:
                run.skipped.append(position)
            elif kind == _NO_DATA:
                delays[at] = None
            else:  # an absolute time wins, and one of the two stands for both
                arrival = time - scheduled[at] if (time := call.arrival.time) else _delay(call.arrival)
                departure = time - scheduled[at + 1] if (time := call.departure.time) else _delay(call.departure)
                if arrival is not None:
                    delays[at] = arrival
                if departure is not None and departure != arrival:
                    delays[at + (arrival is not None)] = departure
        if update.stop_time_update and last == NONE:
            raise Unmatched("no call of the trip is named")
        if max(map(abs, filter(None, delays.values())), default=0) > _MOST_DELAY:
            raise Unmatched("time over a day from the timetable's")
        return run

    def _copied(self, update: Any, prefix: str, as_of: float, trip: int | None) -> LiveRun:
        trips, properties = self._timetable.trips, update.trip_properties
        start = parse_start(properties.start_time or update.trip.start_time)
        if trip is None or start is None or not len(self._finder.trip_runs[trip]):
            raise Unmatched("copy of an unknown trip, or with no start time")
        like, line = self._finder.trip_runs[trip].item(0), trips.line.item(trip)
        day = parse_day(properties.start_date or update.trip.start_date) or self._day(
            as_of - start + DAY_SECONDS // 2, line
        )
        trip_id = prefix + properties.trip_id if properties.trip_id else trips.id[trip]
        new = NewTrip(trip_id, line, trips.headsign[trip], trips.direction.item(trip), [])
        return self._delayed(
            LiveRun(like, day, self._scheduled(like, day, start - self._finder.starts.item(like)), new), update
        )

    def _listed(self, update: Any, prefix: str, as_of: float, replaces: int) -> LiveRun:
        """A trip that lists all its calls, with absolute times."""
        trip, index = update.trip, self._finder.directory.stop_index
        calls = [
            (
                index[prefix + call.stop_id],
                call.arrival.time or call.departure.time,
                call.departure.time or call.arrival.time,
            )
            for call in update.stop_time_update
            if prefix + call.stop_id in index
            and call.schedule_relationship != _SKIPPED
            and (call.arrival.time or call.departure.time)
        ]
        times, stops = [time for _, *both in calls for time in both], [stop for stop, *_ in calls]
        if len(calls) < 2 or max(abs(time - as_of) for time in times) > 7 * DAY_SECONDS:
            raise Unmatched("added trip without two known stops and their times")
        line = self._finder.lines.get(prefix + trip.route_id)
        if replaces != NONE:
            line = self._timetable.trips.line.item(run_record(self._timetable, replaces).trip)
        line = self._finder.line_through(stops) if line is None else line
        day, stated = self._day(times[0], line), parse_day(trip.start_date)
        day = stated if stated == day - 1 else day
        direction = trip.direction_id if trip.HasField("direction_id") and trip.direction_id < 2 else NONE
        new = NewTrip(prefix + trip.trip_id, line, as_text(update.trip_properties.trip_headsign), direction, stops)
        return LiveRun(NONE, day, np.array(times) - day_start(day, self._finder.timezone(line)), new)

    def _day(self, instant: float, line: int) -> int:
        return local(int(instant), self._finder.timezone(line)).toordinal()


def _next_visit(positions: list[int], last: int) -> int:
    return next((each for each in positions if each > last), positions[0] if len(positions) == 1 else NONE)


def _delay(event: Any) -> int | None:
    return event.delay if event.HasField("delay") else None


def live_times(runs: list[LiveRun]) -> tuple[np.ndarray, Times]:
    """For all the runs' calls: SCHEDULED_CALL records, and the live times."""
    first = offsets([len(run.scheduled) for run in runs])
    scheduled = np.concatenate([run.scheduled for run in runs])
    starts = list(zip(first.tolist(), runs, strict=False))
    given = np.array([start + index for start, run in starts for index in run.delays], np.int64)
    delays, latest = np.zeros(len(scheduled)), np.zeros(len(scheduled), np.int64)
    delays[given] = np.array([delay for run in runs for delay in run.delays.values()], float)
    latest[given], latest[first[:-1]] = given, first[:-1]
    delays = delays[np.maximum.accumulate(latest)]
    live = scheduled + np.nan_to_num(delays).astype(np.int64)
    # A time before the last is raised to it. A skipped call holds nothing up.
    passed = np.array([start + 2 * position for start, run in starts for position in run.skipped if position], np.int64)
    live[passed] = live[passed + 1] = -(2**30)
    lift = np.repeat(np.arange(len(runs)) << 32, np.diff(first))
    live = (np.maximum.accumulate(live + lift) - lift).astype(np.int32)
    calls = records(SCHEDULED_CALL, arrival=scheduled[::2], departure=scheduled[1::2])
    times = Times(arrivals=live[::2].copy(), departures=live[1::2].copy())
    moved = (times.arrivals != calls["arrival"]) | (times.departures != calls["departure"])
    calls["predicted"] = ~np.isnan(delays[1::2]) | moved
    return calls, times
