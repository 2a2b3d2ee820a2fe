"""Reading runs and their times from the timetable."""

from datetime import date
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, ranges, records, spread, take
from planner.base.clock import clock_text, local
from planner.feeds.gtfs.translated import STOP_HEADSIGN, TRIP_HEADSIGN
from planner.kernels.transit.network import NOBODY, Pattern
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.entities import Run, Vehicle
from planner.timetable.tables import LIVE_RUN, LiveRunRecord, RunRecord, Timetable


class RunTimes(NamedTuple):
    """Per call, in seconds from the start of the service day."""

    arrivals: np.ndarray
    departures: np.ndarray
    day_start: int  # an instant


def run_record(timetable: Timetable, run: int) -> RunRecord:
    return RunRecord._make(timetable.runs.item(run))


def run_pattern(timetable: Timetable, run: int) -> Pattern:
    return timetable.forward.pattern(timetable.runs["pattern"].item(run))


def runs_of_line(timetable: Timetable, line: int) -> np.ndarray:
    patterns = timetable.forward.patterns
    own = patterns[patterns["line"] == line]
    return ranges(own["first_run"], own["runs"])


def timezone_of_line(timetable: Timetable, line: int) -> str:
    return timetable.calendar.timezones[timetable.lines.timezone.item(line)]


def nearest_day_of_line(timetable: Timetable, line: int, day: date) -> date | None:
    """The first service day from `day` on when the line runs, or else the last."""
    services = np.unique(timetable.forward.run_service[runs_of_line(timetable, line)])
    return timetable.calendar.nearest_service(day, services)


def runs_of_line_on(timetable: Timetable, line: int, day: date) -> np.ndarray:
    runs = runs_of_line(timetable, line)
    return runs[timetable.calendar.running(day.toordinal(), timetable.forward.run_service[runs])]


def live_record(timetable: Timetable, run: int) -> LiveRunRecord | None:
    index = run - timetable.first_live_run
    return LiveRunRecord._make(timetable.live.runs.item(index)) if index >= 0 else None


def describe_run(timetable: Timetable, directory: Directory, run: int, day: int, start: int) -> Run:
    """A run as answers show it. `start` is when it leaves its first stop, in seconds of the service day."""
    trips, (trip, _, headway) = timetable.trips, timetable.runs.item(run)
    line, direction_id = directory.line(trips.line.item(trip)), trips.direction.item(trip)
    live = live_record(timetable, run)
    start = live.start if live else start
    described = Run(line, trips.id[trip], date.fromordinal(day), clock_text(start), headway or None)
    described.short_name = trips.short_name[trip]
    described.direction_id = None if direction_id == NONE else direction_id
    if live:
        described.live = live.first != NONE or live.cancelled
        described.cancelled, described.added = live.cancelled, live.added
    if timetable.live.vehicles:
        described.vehicle = vehicle_of(timetable, trip, day, start)
    return described


def run_key(trip_id: str, day: int, start: int) -> str:
    return f"{day} {start} {trip_id}"


def vehicle_of(timetable: Timetable, trip: int, day: int, start: int) -> Vehicle | None:
    vehicles = timetable.live.vehicles
    fields = vehicles and vehicles.get(run_key(timetable.trips.id[trip], day, start))
    if not fields:
        return None
    timezone = timetable.calendar.timezones[timetable.lines.timezone.item(timetable.trips.line.item(trip))]
    return Vehicle(**fields | {"time": local(fields["time"], timezone)})


def trip_calls(timetable: Timetable, trip: int) -> np.ndarray:
    return timetable.stop_patterns.calls[timetable.trips.stop_pattern.item(trip)]


def run_stops(timetable: Timetable, run: int) -> np.ndarray:
    return trip_calls(timetable, timetable.runs["trip"].item(run))["stop"]


def headsign(directory: Directory, timetable: Timetable, trip: int, position: int = 0) -> str:
    """The headsign at a call, or else the trip's headsign, or else the name of the trip's last stop."""
    calls, names = trip_calls(timetable, trip), directory.names
    at_call = timetable.stop_patterns.headsigns[calls["headsign"].item(position)]
    text = at_call or timetable.trips.headsign[trip]
    if not text:
        return names.stop(calls["stop"].item(-1)).name
    if not names.has_translations:
        return text
    if at_call:
        return names.of_headsign(STOP_HEADSIGN, timetable.trips.id[trip], calls["sequence"].item(position), text)
    return names.of_headsign(TRIP_HEADSIGN, timetable.trips.id[trip], 0, text)


def headsigns(directory: Directory, timetable: Timetable, trips: np.ndarray, positions: np.ndarray | int) -> list[str]:
    """`headsign` for many trips. Trips with the same calls and text share one, unless each may have a translation."""
    own = trips.tolist()
    texts = own if len(timetable.translated.languages) else [timetable.trips.headsign[trip] for trip in own]
    stop_patterns, at = timetable.trips.stop_pattern[trips].tolist(), np.broadcast_to(positions, len(own)).tolist()
    keys = list(zip(stop_patterns, at, texts, strict=True))
    found = {
        key: headsign(directory, timetable, trip, key[1]) for key, trip in dict(zip(keys, own, strict=True)).items()
    }
    return [found[key] for key in keys]


def scheduled_times(timetable: Timetable, run: int) -> np.ndarray | None:
    """A live run's SCHEDULED_CALL records, from its first call on. None if the run has the timetable's times."""
    live = live_record(timetable, run)
    return timetable.live.scheduled[live.first :] if live and live.first != NONE else None


def live_records(timetable: Timetable, runs: np.ndarray) -> np.ndarray:
    """LIVE_RUN records for any runs. A timetabled run gets a record which says that nothing has changed."""
    found = records(LIVE_RUN, start=call_times(timetable, runs, 0), first=NONE)
    live = runs - timetable.first_live_run
    found[live >= 0] = timetable.live.runs[live[live >= 0]]
    return found


def network_calls_at(timetable: Timetable, stops: np.ndarray | list[int]) -> np.ndarray:
    """The indices of the network's calls at these stops. A few may be at other stops of the same stop groups."""
    network, patterns, stops = timetable.forward, timetable.forward.patterns, np.asarray(stops, np.int64)
    # Only the stops' own lines are searched, and the live patterns, which may call anywhere.
    is_own_line = np.zeros(len(timetable.lines.id), bool)
    is_own_line[timetable.stops.lines.joined(stops)] = True
    may_call = is_own_line[patterns["line"]] | (patterns["first_run"] >= timetable.first_live_run)
    calls = ranges(patterns["first_call"][may_call], patterns["calls"][may_call])
    first, stop_groups = timetable.stop_groups.first_boarding_point, timetable.stops.stop_group[stops]
    _, boarding_points = spread(first[stop_groups], first[stop_groups + 1])
    return calls[np.isin(network.calls["boarding_point"][calls], boarding_points)]


def listed_calls(timetable: Timetable, calls: np.ndarray) -> np.ndarray:
    """The CALL records by which boards list these calls. A cancelled call is open in them, so that it is shown."""
    network, listed = timetable.forward, timetable.live.listed
    return take(network.calls[: len(network.calls) - len(listed)], listed, calls)


def cancelled_by_closure(timetable: Timetable, calls: np.ndarray) -> np.ndarray:
    """Whether the closure of a stop, line, mode or agency cancels each of these calls."""
    closed_calls = timetable.live.closed_calls
    return np.isin(calls, len(timetable.forward.calls) - len(closed_calls) + np.flatnonzero(closed_calls))


def is_closed(calls: np.ndarray) -> np.ndarray:
    return (calls["board"] == NOBODY) & (calls["alight"] == NOBODY)


def is_cancelled(timetable: Timetable, run: int, position: int) -> bool:
    """Whether live data has closed a call that boards still list."""
    if run < timetable.first_live_run:
        return False
    call = np.array([run_pattern(timetable, run).first_call + position])
    return (is_closed(timetable.forward.calls[call]) & ~is_closed(listed_calls(timetable, call))).item()


def run_times(timetable: Timetable, run: int, day: int) -> RunTimes:
    network, pattern = timetable.forward, run_pattern(timetable, run)
    arrivals, departures, first = network.arrivals, network.departures, pattern.first_time
    if first >= len(departures):
        arrivals, departures, first = network.live_arrivals, network.live_departures, first - len(departures)
    index = run - pattern.first_run
    return RunTimes(
        arrivals[first + index * pattern.calls : first + (index + 1) * pattern.calls],
        departures[first + index : first + pattern.calls * pattern.runs : pattern.runs],
        day_start(day, timetable.calendar.timezones[pattern.timezone]),
    )


def call_times(timetable: Timetable, run: np.ndarray, position: np.ndarray | int, arriving: bool = False) -> np.ndarray:
    """For many runs, the departure or the arrival at one call of each."""
    network = timetable.forward
    pattern = network.patterns.take(timetable.runs["pattern"][run])
    first, index = pattern["first_time"], run - pattern["first_run"]
    if arriving:
        return take(network.arrivals, network.live_arrivals, first + index * pattern["calls"] + position)
    return take(network.departures, network.live_departures, first + position * pattern["runs"] + index)
