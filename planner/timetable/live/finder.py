"""Matches the ids in live data to the timetable: which run an update means, and which feed a source is about."""

from collections import defaultdict
from collections.abc import Callable, Container
from contextlib import suppress
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, Lists
from planner.base.clock import DAY_SECONDS, parse_clock
from planner.base.errors import InputError
from planner.feeds.gtfs.codes import PLATFORM
from planner.feeds.realtime import LiveSource, decoded
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.live.runs import RunDay, Sender, Unmatched
from planner.timetable.runs import call_times, run_record

_FARTHEST = DAY_SECONDS // 2  # the most by which an update with no date may lie before or after its run


class CallIndex(NamedTuple):
    """The positions of a trip's calls. Stop ids are without their feed's prefix."""

    stop_ids: list[str]
    by_sequence: dict[int, int]
    by_stop: dict[str, list[int]]
    by_station: dict[int, list[int]]


class _Candidate(NamedTuple):
    seconds_off: float
    run: int
    day: int


class RunFinder:
    """Indexes of one timetable, kept from poll to poll. Ids come with their feed's prefix."""

    def __init__(self, directory: Directory) -> None:
        self.directory, self.timetable = directory, directory.timetable
        timetable, network = self.timetable, self.timetable.forward
        self.trips = dict(zip(timetable.trips.id.all(), range(len(timetable.trips.id)), strict=True))
        self.lines = directory.line_index
        run, pattern = np.arange(len(timetable.runs)), timetable.runs["pattern"]
        self.starts = call_times(timetable, run, 0)
        self.ends = call_times(timetable, run, network.patterns["calls"][pattern] - 1, arriving=True)
        self.trip_runs = Lists.of(timetable.runs["trip"], run, len(self.trips))
        self.is_running: Callable[[int, int], bool] = lru_cache(4096)(timetable.calendar.running)
        self._indexes: dict[int, CallIndex] = {}

    def find(self, trip: Any, sender: Sender) -> RunDay:
        """The run and day that a TripDescriptor names. Without a date, it is the run nearest to the message's time."""
        trip_id, moment = trip.trip_id, sender.as_of
        if trip.HasField("modified_trip"):
            trip_id, trip = trip.modified_trip.affected_trip_id, trip.modified_trip
            if sender.full_id(trip_id) not in self.trips:
                raise Unmatched("unknown_live_trip")
        start, day = parse_start(trip.start_time), parse_day(trip.start_date)
        if (known := self.trips.get(sender.full_id(trip_id))) is not None:
            runs = self.trip_runs[known]
            if len(runs) > 1 and start is None:
                raise Unmatched("no_start_time")
            runs, wrapped = (runs, runs[:0]) if len(runs) == 1 else self._starting(runs, start)
        elif start is not None and (line := self.lines.get(sender.full_id(trip.route_id))) is not None:
            runs = self._line_runs[line]
            if trip.HasField("direction_id"):
                directions = self.timetable.trips.direction[self.timetable.runs["trip"][runs]]
                runs = runs[np.isin(directions, (trip.direction_id, NONE))]
            runs, wrapped = self._starting(runs, start)
        else:
            raise Unmatched("unknown_live_trip")
        if day is None:
            return self._nearest(
                [*runs, *wrapped], self.timetable.calendar.service_days(int(moment), int(moment)), moment
            )
        found = [(run, day) for run in runs.tolist() if self.runs_on(run, day)]
        if len(found) > 1:
            raise Unmatched("several_runs")
        # Some producers write a start of 24:30 as 00:30, on either of its dates.
        return found[0] if found else self._nearest(wrapped.tolist(), range(day - 1, day + 1), moment)

    def timezone(self, line: int) -> str:
        return self.timetable.calendar.timezones[self.timetable.lines.timezone.item(line)]

    def day_start(self, day: int, line: int) -> int:
        return day_start(day, self.timezone(line))

    def line_through(self, stops: list[int]) -> int:
        """The one line that calls at these stops in this order."""
        timetable, found = self.timetable, []
        stops = [stop for stop in stops if self.directory.line_counts[stop]] or stops
        for line in set.intersection(*({*timetable.stops.lines[stop].tolist()} for stop in stops)):
            stop_patterns = np.unique(timetable.trips.stop_pattern[timetable.trips.line == line]).tolist()
            orders = (
                iter(timetable.stop_patterns.calls[stop_pattern]["stop"].tolist()) for stop_pattern in stop_patterns
            )
            # `in` consumes an iterator, so this tests whether `stops` is a subsequence.
            if any(all(stop in order for stop in stops) for order in orders):
                found.append(line)
        if len(found) != 1:
            raise Unmatched("no_known_route")
        return found[0]

    def station(self, stop: int) -> int:
        """A stop's station, or the stop itself if it has none."""
        parent = self.timetable.stops.parent.item(stop)
        return stop if parent == NONE else parent

    def platform(self, stop_id: str) -> int | None:
        """The stop of this id, if a vehicle can call at it."""
        stop = self.directory.stop_index.get(stop_id)
        if stop is None or not (self.timetable.stops.kind.item(stop) == PLATFORM or self.directory.line_counts[stop]):
            return None
        return stop

    def index_calls(self, calls: np.ndarray) -> CallIndex:
        stops, by_stop, by_station = calls["stop"].tolist(), defaultdict(list), defaultdict(list)
        for position, stop in enumerate(stops):
            by_stop[self._stop_ids[stop]].append(position)
            by_station[self.station(stop)].append(position)
        by_sequence = {sequence: position for position, sequence in enumerate(calls["sequence"].tolist())}
        return CallIndex([self._stop_ids[stop] for stop in stops], by_sequence, dict(by_stop), dict(by_station))

    def trip_index(self, trip: int) -> CallIndex:
        stop_pattern = self.timetable.trips.stop_pattern.item(trip)
        if stop_pattern not in self._indexes:
            self._indexes[stop_pattern] = self.index_calls(self.timetable.stop_patterns.calls[stop_pattern])
        return self._indexes[stop_pattern]

    def starts_at(self, trip: int, start: int) -> bool:
        """Whether a run of the trip arrives at or leaves its first stop in the same minute of the clock as `start`."""
        runs = self.trip_runs[trip]
        times = np.append(self.starts[runs], call_times(self.timetable, runs, 0, arriving=True))
        return bool((times % DAY_SECONDS // 60 == start % DAY_SECONDS // 60).any())

    def runs_on(self, run: int, day: int) -> bool:
        return self.is_running(day, self.timetable.forward.run_service.item(run))

    def _starting(self, runs: np.ndarray, start: int | None) -> tuple[np.ndarray, np.ndarray]:
        """The runs that start at `start`, and the runs that start 24 hours later in their service day."""
        late = self.starts[runs] - (start or 0)
        return runs[late == 0], runs[late == DAY_SECONDS]

    def _nearest(self, runs: list[int], days: range, moment: float) -> RunDay:
        found = []
        for run in runs:
            timezone = self.timezone(self.timetable.trips.line.item(run_record(self.timetable, run).trip))
            for day in (day for day in days if self.runs_on(run, day)):
                time = moment - day_start(day, timezone)
                seconds_off = max(self.starts.item(run) - time, time - self.ends.item(run), 0)
                if seconds_off <= _FARTHEST:
                    found.append(_Candidate(seconds_off, int(run), day))
        if not found:
            raise Unmatched("no_run_that_day")
        best, *others = sorted(found)
        if others and others[0].seconds_off == best.seconds_off:
            raise Unmatched("several_runs")
        return best.run, best.day

    @cached_property
    def next_in_block(self) -> np.ndarray:
        """Per run: the next run to start in its block, whatever days that one runs on; or NONE."""
        block = self.timetable.trips.block_number[self.timetable.runs["trip"]]
        order = np.lexsort((self.ends, self.starts, block))
        before, after = order[:-1], order[1:]
        following = np.full(len(block), NONE)
        following[before] = np.where((block[before] == block[after]) & (block[before] != NONE), after, NONE)
        return following

    @cached_property
    def _line_runs(self) -> Lists:
        lines = self.timetable.trips.line[self.timetable.runs["trip"]]
        return Lists.of(lines, np.arange(len(lines)), len(self.lines))

    @cached_property
    def _stop_ids(self) -> list[str]:
        """The stops' ids, without their feeds' prefixes."""
        ids = self.timetable.stops.id.all()
        return [each.partition(":")[2] for each in ids] if len(self.timetable.about["feeds"]) > 1 else ids


def parse_start(text: str) -> int | None:
    try:
        return parse_clock(decoded(text)) if text else None
    except InputError:
        raise Unmatched("unreadable_start_time") from None


@lru_cache(64)
def parse_day(text: str) -> int | None:
    if not text:
        return None
    with suppress(ValueError):
        day = date.fromisoformat(decoded(text))
        if 1900 <= day.year < 9999:
            return day.toordinal()
    raise Unmatched("unreadable_start_date")


def prefix_of(source: LiveSource, finder: RunFinder) -> str | None:
    """The id prefix of the feed that a live source is about.

    Unless the user named the feed, it is the feed that knows the most of the message's ids. A tie gives None.
    """
    prefixes = finder.directory.full_ids("")
    if not prefixes:
        return ""
    if source.feed:
        return f"{source.feed}:"
    named = _named_ids(source.message.entity, finder)
    scores = {prefix: sum(f"{prefix}{each}" in known for known, ids in named for each in ids) for prefix in prefixes}
    best, second, *_ = sorted(prefixes, key=scores.__getitem__, reverse=True)
    return best if scores[best] > scores[second] else None


def _named_ids(entities: Any, finder: RunFinder) -> list[tuple[Container[str], set[str]]]:
    """For each kind of id: the ids that the timetable has, and the ids that the message names."""
    selectors = [each for entity in entities for each in entity.alert.informed_entity]
    parts = (part for entity in entities for part in (entity.trip_update, entity.vehicle))
    trips = [each.trip for each in (*parts, *selectors)]
    detoured = [each for entity in entities for each in entity.trip_modifications.selected_trips]
    return [
        (finder.trips, {trip.trip_id or trip.modified_trip.affected_trip_id for trip in trips}),
        (finder.trips, {trip_id for each in detoured for trip_id in each.trip_ids}),
        (finder.lines, {each.route_id for each in (*trips, *selectors)}),
        (finder.directory.stop_index, {each.stop_id for each in selectors}),
        (finder.timetable.agencies.id.all(), {each.agency_id for each in selectors}),
    ]
