"""A place's departures."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np

from planner.base.arrays import ranges
from planner.base.clock import local
from planner.base.effort import Effort
from planner.journeys.legs import run_calls
from planner.journeys.results import Alert, Call, Run, Stop
from planner.live.alerts import find_alerts
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.query import allowed_lines, needed_access, service_days
from planner.text import journeys as text
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.runs import call_times, describe_run, direction, run_times, timetabled
from planner.timetable.tables import Timetable


@dataclass(slots=True)
class Departure:
    call: Call
    run: Run
    direction: str
    origin: Stop  # of the trip
    terminus: Stop
    wheelchair: bool  # marked as accessible
    alerts: list[Alert]

    def to_dict(self) -> dict[str, Any]:
        about = {"direction": self.direction, "stop": self.call.stop.to_dict()}
        times = {name: value for name, value in self.call.to_dict().items() if "departure" in name or name == "delay"}
        return self.run.to_dict() | about | times | {"alerts": [alert._asdict() for alert in self.alerts]}


@dataclass(slots=True)
class Board:
    stop: Stop
    time: datetime
    departures: list[Departure]
    cancelled: list[Departure]  # in the same span of time
    message: str | None  # why there are none
    live: bool
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "stop": self.stop.to_dict(),
            "time": self.time.isoformat(),
            "departures": [departure.to_dict() for departure in self.departures],
            "cancelled": [departure.to_dict() for departure in self.cancelled],
            "message": self.message,
            "live": self.live,
            "notes": self.notes,
        }

    def __str__(self) -> str:
        return text.board_text(self)


def board(
    timetable: Timetable,
    directory: Directory,
    end: End,
    instant: int,
    options: Options,
    notes: list[str],
    effort: Effort,
) -> Board:
    stops = end.platforms or directory.around(end.place.lat or 0, end.place.lon or 0, options.max_walk)[0].tolist()
    departures: list[Departure] = []
    cancelled: list[Departure] = []
    for departure in calls_at(timetable, directory, stops, instant, options, effort):
        (cancelled if departure.call.cancelled else departures).append(departure)
        if len(departures) == options.count:
            break
    time, calendar, message = local(instant, end.place.timezone), timetable.calendar, None
    if not departures:
        message = f"Nothing leaves within {options.within:g} hours. The timetable covers {calendar.dates()}."
        if calendar.covers(time) and (options.modes or options.avoid_lines or options.wheelchair):
            message = f"Nothing that the filters allow leaves within {options.within:g} hours."
        message = message if directory.line_counts[stops].any() else "No trip calls here."
    return Board(end.place, time, departures, cancelled, message, timetable.live.in_use, notes + timetable.live.notes)


def calls_at(
    timetable: Timetable,
    directory: Directory,
    stops: list[int],
    instant: int,
    options: Options,
    effort: Effort,
    arriving: bool = False,
    sign: int = 1,
) -> Iterator[Departure]:
    """Departures, or arrivals, in the order of time from an instant on; or with `sign` -1, back from it."""
    network, calendar, limit = timetable.forward, timetable.calendar, int(options.within * 3600)
    run, position = _runs_at(timetable, directory, stops, options, "alight" if arriving else "board")
    if not len(run):
        return
    times, timezone = (
        call_times(timetable, run, position, arriving),
        network.patterns["timezone"][timetable.runs["pattern"][run]],
    )
    waiting = np.empty((0, 4), np.int64)
    days = service_days(timetable, *sorted((instant, instant + sign * limit)))[::sign]
    for day in days:
        effort.check()
        offset = sign * (np.array([day_start(day, name) for name in calendar.timezones])[timezone] + times - instant)
        due = calendar.running(day)[network.run_service[run]] & (offset >= 0) & (offset <= limit)
        waiting = np.concatenate([waiting, np.c_[offset, run, np.full(len(run), day), position][due]])
        waiting = waiting[np.lexsort(waiting.T[::-1])]
        # A later service day has nothing before its own earliest time, and it starts at least 22 hours on.
        safe = len(waiting) if day == days[-1] else waiting[:, 0].searchsorted(offset.min() + 22 * 3600)
        yield from (_departure(timetable, directory, *row[1:].tolist()) for row in waiting[:safe])
        waiting = waiting[safe:]


def _runs_at(
    timetable: Timetable, directory: Directory, stops: list[int], options: Options, flag: str
) -> tuple[np.ndarray, np.ndarray]:
    """Each run that riders may board, or leave, at the stops, and the position of that call."""
    network, spots, stop_patterns = timetable.forward, directory.spots, timetable.stop_patterns.calls
    berths = np.zeros(len(network.berths), bool)
    spot = spots.berth.searchsorted(timetable.stops.berth[stops])
    berths[ranges(spots.berth[spot], spots.berths[spot])] = True
    call = np.flatnonzero(berths[network.calls["berth"]])
    pattern = network.patterns[network.calls["pattern"][call]]
    run = ranges(pattern["first_run"], pattern["runs"])
    position = np.repeat(call - pattern["first_call"], pattern["runs"])
    # By the timetable, so that a cancelled call is found too.
    pattern = network.patterns[timetable.runs["pattern"][timetabled(timetable, run)]]
    allowed = np.minimum(network.calls[flag][pattern["first_call"] + position], pattern["access"]) >= needed_access(
        options
    )
    allowed &= allowed_lines(timetable, options)[pattern["line"]]
    # Other stops may share the berth.
    stop_pattern = timetable.trips.stop_pattern[timetable.runs["trip"][run]]
    allowed &= np.isin(stop_patterns.items["stop"][stop_patterns.first[stop_pattern] + position], stops)
    return run[allowed], position[allowed]


def _departure(timetable: Timetable, directory: Directory, run: int, day: int, position: int) -> Departure:
    trip = timetable.runs.item(run)[0]
    stops = timetable.stop_patterns.calls[timetable.trips.stop_pattern.item(trip)]["stop"]
    (call,) = run_calls(timetable, directory, run, day, range(position, position + 1))
    about = describe_run(timetable, directory, run, day, run_times(timetable, run, day)[1].item(0))
    alerts = find_alerts(timetable.live.alerts, about, [call.stop], call.departure, call.departure)
    ends = directory.stop(stops.item(0)), directory.stop(stops.item(-1))
    return Departure(
        call, about, direction(timetable, trip, position), *ends, timetable.trips.wheelchair.item(trip) == 1, alerts
    )
