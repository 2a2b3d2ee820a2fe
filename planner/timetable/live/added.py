"""Runs whose calls or start the timetable does not have: copies of a trip, trips that list their calls, and detours.

A *detour* is a GTFS-Realtime trip modification: spans of a trip's calls, each replaced by other stops.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from planner.base import limits
from planner.base.arrays import NONE, records
from planner.base.clock import DAY_SECONDS, local
from planner.timetable.live.calls import SKIPPED, CallReader
from planner.timetable.live.finder import CallIndex, RunFinder, parse_day, parse_start
from planner.timetable.live.runs import LiveRun, RunDay, Sender, Tally, Unmatched, as_timetabled, counting
from planner.timetable.tables import STOP_PATTERN_CALL

_FARTHEST = 7 * DAY_SECONDS  # the most by which a listed time may differ from its message's time


def copied_run(finder: RunFinder, sender: Sender, update: Any) -> LiveRun:
    """A timetabled trip at another start, as yet without predictions."""
    properties, trip = update.trip_properties, finder.trips.get(sender.full_id(update.trip.trip_id))
    start = parse_start(properties.start_time or update.trip.start_time)
    if trip is None or start is None or not len(finder.trip_runs[trip]):
        raise Unmatched("nothing_to_copy")
    day = parse_day(properties.start_date or update.trip.start_date)
    day = day or _day(finder, sender.as_of - start + DAY_SECONDS // 2, finder.timetable.trips.line.item(trip))
    run = as_timetabled(finder.timetable, finder.trip_runs[trip].item(0), day)
    own = {"id": sender.full_id(properties.trip_id)} if properties.trip_id else {}
    return replace(run, scheduled=run.scheduled + start - run.start, start=start, replaces=NONE, own=own)


def listed_run(finder: RunFinder, sender: Sender, update: Any, replaced: LiveRun | None) -> tuple[LiveRun, list[str]]:
    """A trip that lists its calls, with absolute times; and the codes of what is left out of it."""
    calls, stops, left_out = [], [], []
    for call in update.stop_time_update:
        stop = finder.platform(sender.full_id(call.stop_id or call.stop_time_properties.assigned_stop_id))
        if stop is not None and any(_scheduled(call)):
            calls.append(call)
            stops.append(stop)
        elif call.schedule_relationship != SKIPPED:
            left_out.append("call_at_unknown_stop" if stop is None else "call_without_time")
    instants = [instant for call in calls for instant in _scheduled(call)]
    served = [call for call in calls if call.schedule_relationship != SKIPPED]
    if len(served) < 2 or max(abs(instant - sender.as_of) for instant in instants) > _FARTHEST:
        raise Unmatched("too_few_calls")
    if replaced:
        run = _replacement(finder, replaced, stops, instants)
    else:
        run = _new_run(finder, sender, update.trip, stops, instants)
    reader = CallReader(finder, sender, run, finder.index_calls(run.calls))
    for position, call in enumerate(calls):
        reader.read_properties(call, position)
        reader.read_times(call, position)
        if not (call.arrival.scheduled_time or call.departure.scheduled_time):  # there is nothing to be late for
            run.delays[2 * position] = run.delays[2 * position + 1] = None
    reader.check_delays()
    return run, left_out + reader.left_out


def _scheduled(call: Any) -> tuple[int, int]:
    """A call's arrival and departure as planned, or else as predicted."""
    arrival, departure = call.arrival.scheduled_time, call.departure.scheduled_time
    if not (arrival or departure):
        arrival, departure = call.arrival.time, call.departure.time
    return arrival or departure, departure or arrival


def _new_run(finder: RunFinder, sender: Sender, trip: Any, stops: list[int], instants: list[int]) -> LiveRun:
    line = finder.lines.get(sender.full_id(trip.route_id))
    line = finder.line_through(stops) if line is None else line
    day = _day(finder, instants[1], line)
    # When the clocks go back, a service day starts an hour after midnight.
    if parse_day(trip.start_date) == day - 1 or instants[1] < finder.day_start(day, line):
        day -= 1
    scheduled = np.array(instants) - finder.day_start(day, line)
    direction = trip.direction_id if trip.HasField("direction_id") and trip.direction_id < 2 else NONE
    own = {"id": sender.full_id(trip.trip_id), "direction": direction}
    return LiveRun(NONE, line, day, plain_calls(stops), scheduled, scheduled.item(1), own=own)


def _replacement(finder: RunFinder, replaced: LiveRun, stops: list[int], instants: list[int]) -> LiveRun:
    """The run that replaces a timetabled one. A call at one of that run's stations counts as the same call."""
    calls, origins, last = plain_calls(stops), [], NONE
    by_station = finder.trip_index(replaced.trip).by_station
    for position, stop in enumerate(stops):
        origins.append(next((each for each in by_station.get(finder.station(stop), ()) if each > last), NONE))
        if origins[-1] != NONE:
            last = origins[-1]
            calls["stop"][position] = replaced.calls["stop"][last]
    scheduled = np.array(instants) - finder.day_start(replaced.day, replaced.line)
    return replace(replaced, calls=calls, scheduled=scheduled, origins=origins)


def plain_calls(stops: list[int]) -> np.ndarray:
    """Calls at these stops, with regular pickup and drop-off, and no headsigns of their own."""
    return records(STOP_PATTERN_CALL, stop=stops, sequence=np.arange(len(stops)) + 1, headsign=NONE)


def _day(finder: RunFinder, instant: float, line: int) -> int:
    return local(int(instant), finder.timezone(line)).toordinal()


class Detour(NamedTuple):
    """The calls and times of a run under a detour. The fields are as in `LiveRun`."""

    calls: np.ndarray
    scheduled: np.ndarray
    origins: list[int]


class _Span(NamedTuple):
    first: int  # position
    end: int
    modification: Any


class Detours:
    def __init__(self, finder: RunFinder, tally: Tally) -> None:
        self._finder, self._counts = finder, tally.not_applied
        self.of_run: dict[RunDay, Detour] = {}

    def add(self, entry: Any, sender: Sender) -> None:
        """Reads one TripModifications entry."""
        with counting(self._counts):
            days = sorted({day for day in map(parse_day, entry.service_dates) if day})
            starts = [parse_start(text) for text in entry.start_times]
            for trip_id in (each for selected in entry.selected_trips for each in selected.trip_ids):
                with counting(self._counts):
                    self._add_trip(sender.full_id(trip_id), days, starts, entry.modifications, sender)

    def _add_trip(
        self, trip_id: str, days: list[int], starts: list[int | None], modifications: Any, sender: Sender
    ) -> None:
        finder, trip = self._finder, self._finder.trips.get(trip_id)
        if trip is None:
            raise Unmatched("detour_without_run")
        if len(self.of_run) >= limits.DETOURED_RUNS:
            raise Unmatched("too_many_detours")
        runs = finder.trip_runs[trip].tolist()
        if starts and len(runs) > 1:
            runs = [run for run in runs if finder.starts.item(run) in starts]
        days = [day for day in days if runs and finder.runs_on(runs[0], day)]
        if not days:
            raise Unmatched("detour_without_run")
        spans = _spans(finder.trip_index(trip), modifications)
        for run in runs:
            detour = self._detour(as_timetabled(finder.timetable, run, days[0]), spans, sender)
            for day in days:
                if self.of_run.setdefault((run, day), detour) is not detour:
                    self._counts["repeated_detour"] += 1

    def _detour(self, run: LiveRun, spans: list[_Span], sender: Sender) -> Detour:
        """The run's calls and times with each span replaced. The spans' delays add up along the trip."""
        times, count = run.scheduled.reshape(-1, 2), len(run.calls)
        calls, scheduled, origins = [], [], list[int]()
        position = delay = 0
        for span in [*spans, _Span(count, count, None)]:
            calls.append(run.calls[position : span.first])
            scheduled.append(times[position : span.first].ravel() + delay)
            origins += range(position, span.first)
            if span.modification is not None:
                stops, arrivals = self._replacements(span, times, sender)
                calls.append(plain_calls(stops))
                scheduled.append(np.repeat(np.array(arrivals, np.int64), 2) + delay)
                origins += [NONE] * len(stops)
                position, delay = span.end, delay + span.modification.propagated_modification_delay
        detour = Detour(np.concatenate(calls), np.maximum.accumulate(np.concatenate(scheduled)), origins)
        earliest, latest = times.min() - DAY_SECONDS, times.max() + DAY_SECONDS
        if len(origins) < 2 or detour.scheduled[0] < earliest or detour.scheduled[-1] > latest:
            raise Unmatched("detour_off_trip")
        detour.calls["sequence"] = np.arange(len(origins)) + 1
        return detour

    def _replacements(self, span: _Span, times: np.ndarray, sender: Sender) -> tuple[list[int], list[int]]:
        """A span's new stops and their times. Stops with no stated time are spaced evenly between their neighbours."""
        listed, reference = span.modification.replacement_stops, times[max(span.first - 1, 0)].tolist()
        rejoins = times.item(min(span.end, len(times) - 1), 0) + span.modification.propagated_modification_delay
        # The known times, by the number of the new stop. At an end of the trip, the outermost stop takes its time.
        known = {-1 if span.first else 0: reference[1], len(listed) - (span.end == len(times)): rejoins}
        for number, each in enumerate(listed):
            if each.HasField("travel_time_to_stop"):
                known[number] = reference[0] + each.travel_time_to_stop
        numbers = sorted(known)
        arrivals = np.interp(range(len(listed)), numbers, [known[number] for number in numbers]).round().tolist()
        stops, kept = [], []
        for each, arrival in zip(listed, arrivals, strict=True):
            if (stop := self._finder.platform(sender.full_id(each.stop_id))) is None:
                self._counts["call_at_unknown_stop"] += 1
            else:
                stops.append(stop)
                kept.append(int(arrival))
        return stops, kept


def _spans(index: CallIndex, modifications: Any) -> list[_Span]:
    """The span of calls that each modification replaces, in the order of the trip."""
    spans = []
    for each in modifications:
        first = _selected(index, each.start_stop_selector, 0)
        if each.HasField("end_stop_selector"):
            spans.append(_Span(first, _selected(index, each.end_stop_selector, first) + 1, each))
        elif each.replacement_stops:  # the new stops replace nothing, and come before the start stop
            spans.append(_Span(first, first, each))
        else:  # only the shape changes, so the vehicle loses its time after the start stop
            spans.append(_Span(first + 1, first + 1, each))
    spans.sort(key=lambda span: (span.first, span.end))
    if any(before.end > after.first for before, after in zip(spans, spans[1:], strict=False)):
        raise Unmatched("detour_off_trip")
    return spans


def _selected(index: CallIndex, selector: Any, earliest: int) -> int:
    """The position of the call that a stop selector names, from `earliest` on."""
    by_sequence = index.by_sequence.get(selector.stop_sequence, NONE) if selector.HasField("stop_sequence") else NONE
    positions = index.by_stop.get(selector.stop_id, []) if selector.stop_id else [by_sequence]
    positions = [each for each in positions if each >= earliest]
    if not positions:
        raise Unmatched("detour_off_trip")
    return by_sequence if by_sequence in positions else positions[0]


def detoured(run: LiveRun, detour: Detour) -> LiveRun:
    """The run under a detour. What an update said of the timetabled calls is kept for the calls that remain."""
    kept = {origin: position for position, origin in enumerate(detour.origins) if origin != NONE}
    delays: dict[int, int | None] = {}
    for event, delay in sorted(run.delays.items()):
        origin, side = divmod(event, 2)
        if origin in kept:
            now = 2 * kept[origin] + side
            delays[now] = None if delay is None else delay + run.scheduled.item(event) - detour.scheduled.item(now)
        elif onward := [position for each, position in kept.items() if each > origin]:
            delays[2 * onward[0]] = delay  # the delay of a dropped call carries on to the next that remains
    return replace(
        run,
        calls=detour.calls,
        scheduled=detour.scheduled,
        origins=detour.origins,
        delays=delays,
        skipped=[kept[origin] for origin in run.skipped if origin in kept],
        edits={(name, kept[origin]): value for (name, origin), value in run.edits.items() if origin in kept},
    )
