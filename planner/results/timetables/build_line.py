"""Builds a line's directions for one service day: their stops, variants and runs, and the next departures."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, astuple, replace

from planner.base.arrays import NEVER, NONE
from planner.base.clock import clock_text, local, local_times, parse_date, parse_instant, start_of_riders_day
from planner.base.errors import InputError
from planner.base.messages import Message, message, say
from planner.feeds.gtfs.codes import NO_SERVICE
from planner.feeds.urls import web_link
from planner.kernels.transit.network import NOBODY
from planner.places.ends import Ends
from planner.results.lines import line_info, line_match, one_line
from planner.results.stop_events import DatedCall, stop_event
from planner.results.timetables.diagram import Diagram, Path, best_fit, diagrams_of, places_of
from planner.results.timetables.line import LineDirection, LineRun, LineStop, LineTimetable, NextDeparture, Variant
from planner.results.timetables.variants import detours, differences, kind_of
from planner.timetable.calendar import day_start
from planner.timetable.entities import Stop
from planner.timetable.runs import (
    call_times,
    headsign,
    live_records,
    run_pattern,
    run_times,
    runs_of_line,
    stop_pattern_geometry,
)
from planner.timetable.tables import Timetable

LONG_WAIT = 120  # seconds at a stop from which a table shows both the arrival and the departure
_FEW_STOPS = 16  # on a direction with no more stops than this, all are main stops
_MAIN_STOPS = 12  # about so many are chosen, where the feed does not mark its timepoints
_MOST_TIMEPOINTS = 2 / 3  # if more than this share of the stops are timepoints, the feed does not single out any
_MINOR = 1 / 10  # a direction with less than this share of the runs is listed after the others
_MOST_NAMESAKES = 10


class AskedDay(NamedTuple):
    """The line and the service day of a question, and the instant from which its next departures count."""

    line: int
    day: date
    instant: int
    text: str  # the line's id or name, as it was given

    @classmethod
    def of(cls, ends: Ends, text: str, day: str | date | None, depart: str | date | None) -> "AskedDay":
        """With no day and no time, the day is today, or else the nearest on which the line runs."""
        timetable = ends.timetable
        line = one_line(ends, text, parse_date(day or depart, timetable.calendar.timezones[0]))
        timezone = _timezone_of(timetable, line)
        asked, today = parse_date(day or depart, timezone), parse_date(None, timezone)
        if not (day or depart):
            asked = _nearest_day(timetable, line, today) or today
        if depart or asked == today or (not day and asked > today):
            return cls(line, asked, parse_instant(depart, timezone), text)
        return cls(line, asked, start_of_riders_day(asked, timezone), text)


def line_timetable(
    live: Timetable, ends: Ends, asked: AskedDay, direction: int | None, with_runs: bool, notes: list[str]
) -> LineTimetable:
    """`live` is the timetable with live data. It gives only the next departures, and which runs are cancelled."""
    timetable, line, day = ends.timetable, ends.line(asked.line), asked.day
    nearest = _nearest_day(timetable, asked.line, day)
    tables = _tables(ends, _runs_on(timetable, asked.line, nearest), nearest) if nearest else []
    if direction is not None and direction >= len(tables):
        raise InputError(message("no_such_direction", count=len(tables), day=day), option="direction")
    departures = _next_departures(live, ends, tables, asked)
    cancelled = _cancelled(live, timetable, asked.line, day) if with_runs else set()
    directions = [
        table.direction(departures[table.diagram], runs_today=nearest == day)
        for table in (tables if direction is None else [tables[direction]])
    ]
    if with_runs and nearest == day:
        for built, table in zip(directions, tables if direction is None else [tables[direction]], strict=True):
            built.runs = table.line_runs(cancelled)
    cautions = [say(each) for each in timetable.calendar.remarks_on(day, [line.mode])]
    namesakes = [each for each in ends.line_finder.namesakes(asked.line) if each in ends.served_lines]
    return LineTimetable(
        **asdict(line_info(line)),
        description=timetable.lines.description[asked.line] or None,
        agency_url=web_link(line.agency.url) or None,
        agency_phone=line.agency.phone or None,
        date=day,
        time=local(asked.instant, _timezone_of(timetable, asked.line)),
        directions=directions,
        message=None if nearest == day else say(_why_no_runs(ends, asked, nearest)),
        nearest_date=None if nearest == day else nearest,
        namesakes=[line_match(ends, each) for each in namesakes[:_MOST_NAMESAKES]],
        live=live.live.in_use,
        cautions=cautions,
        notes=[*cautions, *_note_on_id(ends, asked), *notes],
    )


def _note_on_id(ends: Ends, asked: AskedDay) -> list[str]:
    """Many feeds number their ids, so a rider who asks for line 5 may get the line whose id is 5."""
    named = [line for line in ends.line_finder.with_name(asked.text) if line in ends.served_lines]
    if not named or asked.line in named:
        return []
    choices = [str(line_match(ends, line)) for line in named[:_MOST_NAMESAKES]]
    return [say(message("id_is_also_a_name", text=asked.text, choices=choices))]


def _timezone_of(timetable: Timetable, line: int) -> str:
    return timetable.calendar.timezones[timetable.lines.timezone.item(line)]


def _nearest_day(timetable: Timetable, line: int, day: date) -> date | None:
    services = np.unique(timetable.forward.run_service[runs_of_line(timetable, line)])
    return timetable.calendar.nearest_service(day, services) if len(services) else None


def _runs_on(timetable: Timetable, line: int, day: date) -> np.ndarray:
    runs = runs_of_line(timetable, line)
    return runs[timetable.calendar.running(day.toordinal(), timetable.forward.run_service[runs])]


def _why_no_runs(ends: Ends, asked: AskedDay, nearest: date | None) -> Message:
    if nearest:
        code = "line_runs_later" if nearest > asked.day else "line_ran_earlier"
        return message(code, day=asked.day, nearest=nearest)
    is_on_demand = asked.line in ends.served_lines and asked.line not in ends.stop_patterns_by_line
    return message("line_only_on_demand" if is_on_demand else "line_never_runs")


def _cancelled(live: Timetable, timetable: Timetable, line: int, day: date) -> set[int]:
    """The timetabled runs of the day that live data has cancelled or deleted."""
    if not live.live.in_use:
        return set()

    def by_trip_and_start(source: Timetable) -> dict[tuple[str, int], int]:
        runs = _runs_on(source, line, day)
        records = live_records(source, runs)
        runs, starts = runs[~records["cancelled"]], records["start"][~records["cancelled"]]
        trip_ids = [source.trips.id[trip] for trip in source.runs["trip"][runs].tolist()]
        return dict(zip(zip(trip_ids, starts.tolist(), strict=True), runs.tolist(), strict=True))

    running = by_trip_and_start(live)
    return {run for key, run in by_trip_and_start(timetable).items() if key not in running}


class _Alike(NamedTuple):
    """Runs with the same stop pattern and direction_id."""

    stop_pattern: int
    path: Path
    runs: np.ndarray


def _alike(timetable: Timetable, runs: np.ndarray) -> list[_Alike]:
    """The runs in groups, the largest first."""
    trips, groups = timetable.runs["trip"][runs], defaultdict(list)
    stop_patterns, direction_ids = timetable.trips.stop_pattern[trips], timetable.trips.direction[trips]
    for run, *key in zip(runs.tolist(), stop_patterns.tolist(), direction_ids.tolist(), strict=True):
        groups[tuple(key)].append(run)
    found = []
    for (stop_pattern, direction_id), its_runs in groups.items():
        places = places_of(timetable, timetable.stop_patterns.calls[stop_pattern]["stop"])
        found.append(_Alike(stop_pattern, Path(places, direction_id), np.array(its_runs)))
    return sorted(found, key=lambda group: -len(group.runs))


def _tables(ends: Ends, runs: np.ndarray, day: date) -> list["_Table"]:
    """A table for each direction, in an order that seldom changes from day to day."""
    groups, runs_by_path = _alike(ends.timetable, runs), Counter[Path]()
    for group in groups:
        runs_by_path[group.path] += len(group.runs)
    tables = []
    for diagram in diagrams_of(runs_by_path):
        paths = set(diagram.paths)
        tables.append(_Table(ends, diagram, [group for group in groups if group.path in paths], day))
    return sorted(
        tables,
        key=lambda table: (len(table.runs) < _MINOR * len(runs), table.diagram.direction_id, table.diagram.places[0]),
    )


class _Table:
    """One direction's times, as arrays of [run, row] in seconds of the service day, with NONE where a run passes."""

    def __init__(self, ends: Ends, diagram: Diagram, groups: list[_Alike], day: date) -> None:
        self._ends, self._timetable, self._groups, self._day = ends, ends.timetable, groups, day
        self.diagram, self.runs = diagram, np.concatenate([group.runs for group in groups])
        self._rows = [tuple(diagram.rows_of(group.path)) for group in groups]
        self._group_of_run = np.repeat(np.arange(len(groups)), [len(group.runs) for group in groups])
        self._arrivals, self._times = np.full((2, len(self.runs), len(diagram.places)), NONE)
        for number, (group, rows) in enumerate(zip(groups, self._rows, strict=True)):
            cells, runs, positions = (
                np.ix_(self._group_of_run == number, rows),
                group.runs[:, None],
                np.arange(len(rows)),
            )
            arrivals = call_times(self._timetable, runs, positions, arriving=True)
            departures = call_times(self._timetable, runs, positions)
            arrivals[:, 0], departures[:, -1] = departures[:, 0], arrivals[:, -1]
            self._arrivals[cells], self._times[cells] = arrivals, departures
        self._waits = self._times - self._arrivals >= LONG_WAIT

        self._runs_by_variant = Counter[tuple[int, ...]]()
        for group, rows in zip(groups, self._rows, strict=True):
            self._runs_by_variant[rows] += len(group.runs)
        main = max(self._runs_by_variant, key=lambda rows: len(rows) * self._runs_by_variant[rows])
        self._variants = [main, *(rows for rows, _ in self._runs_by_variant.most_common() if rows != main)]
        self._stops = self._stops_of_rows()
        self._usual_seconds = self._find_usual_seconds()

    def direction(self, next_departures: dict[int, NextDeparture], runs_today: bool) -> LineDirection:
        """The direction without its runs."""
        timetable, main_rows, first_variant = self._timetable, self._main_rows(), dict[int, int]()
        for number, rows in enumerate(self._variants):
            first_variant |= {row: number for row in rows if row not in first_variant}
        waits = self._waits.any(axis=0).tolist()
        stops = [
            LineStop(
                *astuple(stop),
                id=place_id,
                is_main=row in main_rows,
                branch=first_variant[row],
                waits=waits[row],
                next_departure=next_departures.get(row),
            )
            for row, (stop, place_id) in enumerate(self._stops)
        ]
        variants = [self._variant(rows, runs_today) for rows in self._variants]
        main_trips = timetable.runs["trip"][self._busiest_group(self._variants[0]).runs]
        headsigns = Counter(headsign(self._ends, timetable, trip) for trip in main_trips.tolist())
        return LineDirection(
            direction_id=None if self.diagram.direction_id == NONE else self.diagram.direction_id,
            headsign=headsigns.most_common(1)[0][0],
            stops=stops,
            geometry=variants[0].geometry,
            variants=variants,
            runs=[],
        )

    def line_runs(self, cancelled: set[int]) -> list[LineRun]:
        timetable, trips = self._timetable, self._timetable.trips
        times, arrivals = self._as_local(self._times), self._as_local(np.where(self._waits, self._arrivals, NONE))
        waits, starts = self._waits.any(axis=1).tolist(), call_times(timetable, self.runs, 0).tolist()
        variants = [self._variants.index(rows) for rows in self._rows]
        no_boarding, no_alighting = (self._rows_closed_by(column) for column in ("pickup", "drop_off"))
        records, groups = timetable.runs[self.runs].tolist(), self._group_of_run.tolist()
        line_runs = []
        for index in self._order_of_runs().tolist():
            (trip, _, headway), group = records[index], groups[index]
            line_runs.append(
                LineRun(
                    trip_id=trips.id[trip],
                    trip_short_name=trips.short_name[trip] or None,
                    service_date=self._day,
                    trip_start=clock_text(starts[index]),
                    headsign=headsign(self._ends, timetable, trip),
                    headway=headway or None,
                    variant=variants[group],
                    cancelled=self.runs.item(index) in cancelled,
                    times=times[index].tolist(),
                    arrivals=arrivals[index].tolist() if waits[index] else None,
                    no_boarding=no_boarding[group],
                    no_alighting=no_alighting[group],
                )
            )
        return line_runs

    def _calls(self, group: _Alike) -> np.ndarray:
        return self._timetable.stop_patterns.calls[group.stop_pattern]

    def _busiest_group(self, variant: tuple[int, ...]) -> _Alike:
        return self._groups[self._rows.index(variant)]

    def _stops_of_rows(self) -> list[tuple[Stop, str]]:
        """The stop that stands for each row, and an id that covers all the row's platforms."""
        used: list[Counter[int]] = [Counter() for _ in self.diagram.places]
        for group, rows in zip(self._groups, self._rows, strict=True):
            for row, stop in zip(rows, self._calls(group)["stop"].tolist(), strict=True):
                used[row][stop] += len(group.runs)
        return [self._standing_for(platforms) for platforms in used]

    def _standing_for(self, platforms: Counter[int]) -> tuple[Stop, str]:
        ends, parents = self._ends, self._timetable.stops.parent
        busiest = max(platforms, key=platforms.__getitem__)
        if len(platforms) == 1:
            return ends.stop(busiest), self._timetable.stops.id[busiest]
        station = parents.item(busiest)
        if station != NONE and all(parents.item(platform) == station for platform in platforms):
            return ends.stop(station), self._timetable.stops.id[station]
        return replace(ends.stop(busiest), code=None, platform=None), ends.place_of(busiest).id

    def _variant(self, rows: tuple[int, ...], runs_today: bool) -> Variant:
        names, main = [stop.name for stop, _ in self._stops], self._variants[0]
        sentences = [message("runs_from_to", origin=names[rows[0]], terminus=names[rows[-1]])]
        sentences += differences([names[row] for row in rows], [names[row] for row in main])
        return Variant(
            kind=kind_of(rows, main),
            description=say(message("sentences", sentences=sentences)),
            stops=list(rows),
            runs=self._runs_by_variant[rows] if runs_today else 0,
            geometry=stop_pattern_geometry(self._timetable, self._ends, self._busiest_group(rows).stop_pattern),
        )

    def _find_usual_seconds(self) -> np.ndarray:
        """For each row, about how long after the main variant's start a vehicle is there."""
        seconds = np.full(len(self._stops), np.nan)
        for variant in self._variants:
            rows, runs = list(variant), np.flatnonzero(self._group_of_run == self._rows.index(variant))
            times = self._times[runs[len(runs) // 2], rows]
            is_known = ~np.isnan(seconds[rows])
            start = (times - seconds[rows])[is_known][0] if is_known.any() else times[0]
            seconds[rows] = np.where(is_known, seconds[rows], times - start)
        return seconds

    def _order_of_runs(self) -> np.ndarray:
        """By the time at the stop where the most runs call. A run that does not call there is placed as if it did."""
        calls = self._times != NONE
        busiest_row = np.where(calls, calls.sum(axis=0), 0).argmax(axis=1)
        at_busiest = self._times[np.arange(len(self.runs)), busiest_row]
        return np.argsort(at_busiest - self._usual_seconds[busiest_row], kind="stable")

    def _main_rows(self) -> set[int]:
        """Every variant's ends, the feed's timepoints or else a choice of busy stops, and a stop on each detour."""
        count = len(self._stops)
        if count <= _FEW_STOPS:
            return set(range(count))
        chosen = {rows[end] for rows in self._variants for end in (0, -1)}
        timepoints = {
            rows[position]
            for group, rows in zip(self._groups, self._rows, strict=True)
            for position in np.flatnonzero(self._calls(group)["is_timepoint"]).tolist()
        }
        importance, places = self._timetable.places.importance, self.diagram.places
        busiest_first = sorted(range(count), key=lambda row: -importance.item(min(places[row], len(importance) - 1)))
        if len(timepoints) <= _MOST_TIMEPOINTS * count and not timepoints <= chosen:
            chosen |= timepoints
        else:
            seconds = self._usual_seconds.tolist()
            least_gap = max(0.75 * (max(seconds) - min(seconds)) / _MAIN_STOPS, 60)
            for row in busiest_first:
                if all(abs(seconds[row] - seconds[other]) >= least_gap for other in chosen):
                    chosen.add(row)
        for variant in self._variants:
            own = set(detours(variant, self._variants[0]))
            if own and chosen.isdisjoint(own):
                chosen.add(min(own, key=busiest_first.index))
        return chosen

    def _rows_closed_by(self, column: str) -> list[list[int]]:
        """For each group, the rows between its ends at which pickup_type or drop_off_type forbids riders."""
        return [
            [rows[position + 1] for position in np.flatnonzero(self._calls(group)[column][1:-1] == NO_SERVICE).tolist()]
            for group, rows in zip(self._groups, self._rows, strict=True)
        ]

    def _as_local(self, seconds: np.ndarray) -> np.ndarray:
        """The table's cells as times in each stop's own zone, with None for NONE."""
        start = run_times(self._timetable, self.runs.item(0), self._day.toordinal()).day_start
        cells, timezones = np.full(seconds.shape, None), np.array([stop.timezone for stop, _ in self._stops])
        for timezone in set(timezones.tolist()):
            is_there = (seconds != NONE) & (timezones == timezone)
            cells[is_there] = local_times(start + seconds[is_there], timezone)
        return cells


def _next_departures(
    live: Timetable, ends: Ends, tables: list[_Table], asked: AskedDay
) -> dict[Diagram, dict[int, NextDeparture]]:
    """The next departure at each row of each direction. It may belong to another service day than the asked one."""
    diagrams = [table.diagram for table in tables]
    own = {path: diagram for diagram in diagrams for path in diagram.paths}
    instants = {diagram: np.full(len(diagram.places), NEVER) for diagram in diagrams}  # from the asked instant
    calls = {diagram: np.full((len(diagram.places), len(DatedCall._fields)), NONE) for diagram in diagrams}
    for day, runs in _runs_to_come(live, asked).items():
        for group in _alike(live, runs):
            if (diagram := own.get(group.path) or best_fit(diagrams, group.path)) is None:
                continue
            rows = np.array(diagram.rows_of(group.path))
            for run in group.runs.tolist():
                pattern, times = run_pattern(live, run), run_times(live, run, day)
                waits = times.day_start - asked.instant + times.departures.astype(np.int64)
                may_board = (
                    live.forward.calls["board"][pattern.first_call : pattern.first_call + pattern.calls] != NOBODY
                )
                sooner = np.flatnonzero(may_board & (rows != NONE) & (waits >= 0) & (waits < instants[diagram][rows]))
                instants[diagram][rows[sooner]] = waits[sooner]
                calls[diagram][rows[sooner]] = run, day, 0
                calls[diagram][rows[sooner], -1] = sooner
    return {
        diagram: {
            row: _next_departure(live, ends, DatedCall(*call))
            for row, call in enumerate(calls[diagram].tolist())
            if call[0] != NONE
        }
        for diagram in diagrams
    }


def _runs_to_come(live: Timetable, asked: AskedDay) -> dict[int, np.ndarray]:
    """By service day: the runs that are under way, and of each pattern the first run that has not yet started."""
    timezone = _timezone_of(live, asked.line)
    today = local(asked.instant, timezone).date()
    days = set(range(today.toordinal() - live.calendar.overhang - 1, today.toordinal() + 1)) | {asked.day.toordinal()}
    if following := _nearest_day(live, asked.line, today + timedelta(days=1)):
        days.add(following.toordinal())
    found = {}
    for day in sorted(days):
        runs, now = _runs_on(live, asked.line, date.fromordinal(day)), asked.instant - day_start(day, timezone)
        patterns = live.runs["pattern"][runs]
        has_started = call_times(live, runs, 0) < now
        has_ended = call_times(live, runs, live.forward.patterns["calls"][patterns] - 1) < now
        _, first = np.unique(patterns[~has_started], return_index=True)  # a pattern's runs are in the order of time
        found[day] = np.concatenate([runs[has_started & ~has_ended], runs[~has_started][first]])
    return found


def _next_departure(live: Timetable, ends: Ends, due: DatedCall) -> NextDeparture:
    event = stop_event(live, ends, due, arriving=False)
    return NextDeparture(
        departure=event.call.departure,
        scheduled_departure=event.call.scheduled_departure,
        delay=event.call.delay,
        headsign=event.headsign,
        headway=event.run.headway,
        trip_id=event.run.trip_id,
        service_date=event.run.service_date,
        trip_start=event.run.start,
    )
