"""Builds a stop's timetable for one day: a board's rows for the whole day, and tables of hours and minutes."""

import dataclasses
from collections import defaultdict
from datetime import date
from functools import cache

import numpy as np
from msgspec.structs import replace

from planner.base.clock import DAY_SECONDS, clock_text, local_times, parse_date
from planner.base.effort import Effort
from planner.base.memory import gc_paused
from planner.base.messages import Message, message, say
from planner.base.spelling import natural
from planner.results.board import Departure
from planner.results.build_board import departure_row, modes_at
from planner.results.closures import closure_notices
from planner.results.coverage import Coverage
from planner.results.stop_events import StopEvents
from planner.results.timetables.hours import Dates, Entry, Section, Sections, hours_of
from planner.results.timetables.stop import DayTable, RunHour, RunMinute, StopTimetable
from planner.timetable.calendar import day_start
from planner.timetable.entities import Stop
from planner.timetable.live.alerts import find_alerts
from planner.timetable.runs import call_times, live_records, vehicle_of
from planner.timetable.tables import Timetable


@gc_paused()
def stop_timetable(
    timetable: Timetable, covered: Coverage, asked: date | None, with_rows: bool, effort: Effort, notes: list[str]
) -> StopTimetable:
    """With no day `asked`, it is today, or else the nearest day on which anything leaves."""
    directory, place, calendar = covered.directory, covered.end.place, timetable.calendar
    events = covered.events(timetable, effort)
    today = parse_date(None, place.timezone)
    day = asked or nearest_day(timetable, events, today) or today
    dates = Dates(timetable, directory, events, place.timezone)
    tables = _tables(timetable, place, events, dates, day.toordinal())
    departures, cancelled = _rows(timetable, events, dates, day.toordinal()) if with_rows else ([], [])
    nearest = None if tables else _nearest_date(timetable, events, dates, day)
    start = day_start(day.toordinal(), place.timezone)
    cautions = [say(each) for each in calendar.remarks_on(day, modes_at(directory, covered.stops))]
    return StopTimetable(
        stop=place,
        date=day,
        departures=departures,
        cancelled=cancelled,
        tables=tables,
        closures=closure_notices(timetable, directory, covered.end, events.closed_calls, start, start + DAY_SECONDS),
        message=None if tables else say(why_nothing_leaves(covered, day, nearest)),
        nearest_date=nearest,
        live=timetable.live.in_use,
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def nearest_day(timetable: Timetable, events: StopEvents, day: date) -> date | None:
    """The first service day from `day` on with a departure, or else the last."""
    return timetable.calendar.nearest_service(day, np.unique(events.calls["service"]))


def _nearest_date(timetable: Timetable, events: StopEvents, dates: Dates, day: date) -> date | None:
    """Like `nearest_day`, but the date on which that departure is listed, which for a long run may be later."""
    overhang = timetable.calendar.overhang + 1
    for start in (day, nearest_day(timetable, events, day)):
        for each in range(start.toordinal(), start.toordinal() + overhang + 1) if start else ():
            if len(dates.on(each)):
                return date.fromordinal(each)
    return None


def why_nothing_leaves(covered: Coverage, day: date, nearest: date | None) -> Message:
    if nearest:
        return message("next_leaves_on" if nearest > day else "last_leaves_on", day=day, nearest=nearest)
    is_served_on_demand = bool(covered.directory.timetable.on_demand.lines_at(covered.stops))
    why = covered.why_unserved(is_served_on_demand)
    return why or message("nothing_allowed_ever_leaves" if covered.has_filters else "nothing_ever_leaves")


def _tables(timetable: Timetable, place: Stop, events: StopEvents, dates: Dates, day: int) -> list[DayTable]:
    listed = dates.on(day)
    sections = Sections(dates, place, listed["onward"].tolist())
    runs = events.calls["run"][listed["call"]]
    trips, starts = timetable.runs["trip"][runs].tolist(), live_records(timetable, runs)["start"].tolist()
    entries: dict[Section, list[Entry]] = defaultdict(list)
    columns = listed["seconds"].tolist(), listed["onward"].tolist(), events.dated_calls(listed), trips, starts
    for seconds, onward, due, trip, start in zip(*columns, strict=True):
        placement = sections.placements[onward]
        minute = RunMinute(
            minute=seconds // 60 % 60,
            marks=placement.marks,
            cancelled=events.is_cancelled(due),
            trip_id=timetable.trips.id[trip],
            service_date=date.fromordinal(due.day),
            trip_start=clock_text(start),
        )
        entries[placement.section].append(Entry(seconds // 3600, minute, placement.headway))
    return [
        DayTable(
            each.line, each.direction_id, each.headsign, each.stop, each.footnotes, hours_of(entries[each], RunHour)
        )
        for each in sections.in_order
    ]


def _rows(timetable: Timetable, events: StopEvents, dates: Dates, day: int) -> tuple[list[Departure], list[Departure]]:
    """The service day's rows that run, and those that are cancelled, each in a board's order."""
    dated = dates.of_service_day(day)
    is_live = events.calls["run"][dated["call"]] >= timetable.first_live_run
    timetabled, live = dated[~is_live], events.dated_calls(dated[is_live])
    rows = _timetabled_rows(timetable, events, timetabled, dates.onwards_of(timetabled["call"]).tolist())
    rows += [departure_row(events.event(due)) for due in live if not events.is_cancelled(due)]
    cancelled = [departure_row(events.event(due)) for due in live if events.is_cancelled(due)]
    line_order = cache(natural)

    def order(row: Departure) -> tuple[float, str, str | None]:
        return row.departure.timestamp(), line_order(row.line), row.trip_id

    return sorted(rows, key=order), sorted(cancelled, key=order)


def _timetabled_rows(
    timetable: Timetable, events: StopEvents, dated: np.ndarray, onwards: list[int]
) -> list[Departure]:
    """The rows of runs that have the timetable's times. A busy stop has thousands, so each copies a like run's row."""
    calls, trips, live = events.calls[dated["call"]], timetable.trips, timetable.live
    keys = list(zip(onwards, calls["stop_pattern"].tolist(), strict=True))
    models = {key: events.event(due) for key, due in dict(zip(keys, events.dated_calls(dated), strict=True)).items()}
    model_rows = {key: departure_row(event) for key, event in models.items()}
    waits = calls["time"] - call_times(timetable, calls["run"], calls["position"], arriving=True)
    timezones = np.array([models[key].stop.timezone for key in keys])
    arrivals, departures = local_times(dated["instant"] - waits, timezones), local_times(dated["instant"], timezones)
    starts, its_trips = call_times(timetable, calls["run"], 0).tolist(), timetable.runs["trip"][calls["run"]].tolist()
    rows = []
    for key, trip, start, arrival, departure in zip(keys, its_trips, starts, arrivals, departures, strict=True):
        row = replace(
            model_rows[key],
            trip_id=trips.id[trip],
            trip_short_name=trips.short_name[trip] or None,
            trip_start=clock_text(start),
            arrival=arrival,
            departure=departure,
        )
        if live.in_use:
            run = dataclasses.replace(models[key].run, trip_id=trips.id[trip], start=clock_text(start))
            row.vehicle = vehicle_of(timetable, trip, run.service_date.toordinal(), start)
            row.alerts = find_alerts(live.alerts, run, [row.stop], departure, departure)
        rows.append(row)
    return rows
