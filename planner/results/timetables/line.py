"""A line with its directions, stops and runs: the fields, and the line as text, CSV and HTML."""

from collections.abc import Callable, Iterator
from datetime import date, datetime
from datetime import time as time_of_day
from functools import cache
from typing import Annotated, NamedTuple

from msgspec import field

from planner.base.declared import Declared, about, wording_of
from planner.base.messages import said, time_column_width, time_in_column, time_text
from planner.base.terminal import printable, table
from planner.options import TABLE_STOPS
from planner.results.disruptions import Disruption, alert_blocks
from planner.results.lines import LineInfo, LineMatch
from planner.results.on_vehicle import (
    Cautions,
    Clock,
    Delay,
    Language,
    Notes,
    Scheduled,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    lateness,
    other_day,
    units_or_unset,
)
from planner.results.timetables.sheets import APPROXIMATE, csv_text, sheet
from planner.results.timetables.variants import Kind
from planner.timetable.entities import Stop

_IN_A_TERMINAL = 80  # the characters that a table's times may take from side to side
_ON_PAPER = 100
_IN_LARGE_TYPE = 60
_PASSES = "|"
_SETS_DOWN = "↓"
_PICKS_UP = "↑"
_CANCELLED = "✕"
_NEXT_DAY = "+"
_MEANINGS = {
    _PASSES: "passes_mark",
    _SETS_DOWN: "sets_down_mark",
    _PICKS_UP: "picks_up_mark",
    APPROXIMATE: "approximate_mark",
    _CANCELLED: "cancelled_mark",
    _NEXT_DAY: "next_day_mark",
}

Geometry = Annotated[list[list[float]], about("Its path, as longitudes and latitudes in degrees.")]
TripId = Annotated[str, about("The feed's id of the trip. With service_date and trip_start, /api/trip gives the run.")]
ServiceDate = Annotated[date, about("The day in whose timetable the run is.")]
TripStart = Annotated[str, about("HH:MM:SS of the service day. It tells a headway trip's runs apart.")]
Headway = Annotated[int | None, about("Seconds between runs, where the times are only approximate.")]
Headsign = Annotated[str, about("Where the vehicle says that it is going.")]
NearestDate = Annotated[date | None, about("If nothing runs on the date: the next day with runs, or else the last.")]


class NextDeparture(Declared):
    """The next run that riders can board at a stop."""

    departure: Annotated[datetime, about("When it leaves, by live data if there is any.")]
    scheduled_departure: Scheduled
    delay: Delay
    headsign: Headsign
    headway: Headway
    trip_id: TripId
    service_date: ServiceDate
    trip_start: TripStart


class LineStop(Stop, frozen=True, kw_only=True):
    """A row of a line's table. Where runs use different platforms, it is their station, or the most used of them."""

    id: Annotated[str, about("To give as a place. It covers every platform of the row.")]
    is_main: Annotated[bool, about("It is one of the main stops, which a short timetable shows.")]
    branch: Annotated[int, about("0 on the main variant's way, and else the first variant that calls here.")]
    waits: Annotated[bool, about("Some run stands here for two minutes or more.")]
    next_departure: Annotated[NextDeparture | None, about("The first from the line's time on. Null if none comes.")]


class Variant(Declared):
    """The runs of a direction that call at the same stops."""

    kind: Annotated[Kind, about("How it differs from the main variant, which is the one that makes the most calls.")]
    description: Annotated[str, about("Its ends, and the stops that it adds or leaves out, in words for a rider.")]
    stops: Annotated[list[int], about("Its stops, as indices into the direction's.")]
    runs: Annotated[int, about("How many runs it has on the day, without duplicates.")]
    geometry: Geometry


class LineRun(Declared):
    """A column of a line's table, with the timetable's times."""

    trip_id: TripId
    trip_short_name: Annotated[str | None, about("The trip's public name, such as a train's number.")]
    service_date: ServiceDate
    trip_start: TripStart
    headsign: Headsign
    headway: Headway
    variant: Annotated[int, about("An index into the direction's variants.")]
    is_duplicate: Annotated[
        bool, about("An earlier run has the same stops and times, so a printed table leaves it out.")
    ]
    cancelled: Annotated[bool, about("Live data says that it does not run.")]
    cancelled_calls: Annotated[list[int], about("The stops at which live data says that it does not call, as indices.")]
    times: Annotated[
        list[datetime | None],
        about(
            "Beside the direction's stops: its departure, or at its last stop its arrival. Null if it does not call."
        ),
    ]
    arrivals: Annotated[
        list[datetime | None] | None,
        about("Beside the stops: its arrival where it stands for two minutes or more. Null if it never does."),
    ]
    no_boarding: Annotated[list[int], about("The stops on its way at which nobody may board, as indices.")]
    no_alighting: Annotated[list[int], about("The stops on its way at which nobody may get off, as indices.")]


class LineDirection(Declared):
    """One direction of a line, with all its branches."""

    direction_id: Annotated[int | None, about("The feed's 0 or 1, where it gives one.")]
    headsign: Annotated[str, about("Where most of its runs say that they are going, or the two commonest.")]
    stops: Annotated[list[LineStop], about("In an order that every run follows. A stop passed twice is listed twice.")]
    geometry: Annotated[Geometry, about("The main variant's path, as longitudes and latitudes in degrees.")]
    variants: Annotated[list[Variant], about("The main variant, and then the others, those with the most runs first.")]
    runs: Annotated[list[LineRun], about("Each run of the service day, in the order of time.")]


class LineTimetable(LineInfo, kw_only=True):
    """A line on one service day."""

    description: Annotated[str | None, about("The feed's route_desc, where it gives one.")]
    agency_url: Annotated[str | None, about("The operator's web site, where the feed gives one.")]
    agency_phone: Annotated[str | None, about("The operator's telephone number, where the feed gives one.")]
    date: Annotated[date, about("The service day.")]
    time: Annotated[datetime, about("The time from which the next departures count.")]
    directions: Annotated[list[LineDirection], about("On a day with no runs, those of nearest_date, with no runs.")]
    alerts: Annotated[list[Disruption], about("The line's alerts that are in force at its time.")]
    coming: Annotated[list[Disruption], about("The line's alerts that come into force later.")]
    message: Annotated[str | None, about("Why there are no runs.")]
    nearest_date: NearestDate
    namesakes: Annotated[list[LineMatch], about("The other lines of the same name.")]
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    @property
    def heading(self) -> str:
        name = self.title[:1].upper() + self.title[1:]
        return f"{name}: {self.long_name}" if self.long_name and self.long_name != self.name else name

    def as_text(self, stops: str = "main") -> str:
        """The stops of each direction, and then its timetable with the `main` stops or `all`."""
        about_line = [self.description, said("operated_by", agency=self.agency), self.url or self.agency_url]
        blocks = ["\n".join(filter(None, [self.heading, *about_line])), self.message]
        blocks += alert_blocks(self.alerts, self.coming)
        for direction in self.directions:
            blocks += [_variants_text(direction), _stops_text(direction, self.time)]
        blocks += _table_blocks(self, stops)
        if self.namesakes:
            blocks.append(said("namesakes", choices=[str(each) for each in self.namesakes]))
        return printable("\n\n".join(filter(None, [*blocks, *self.notes])))

    def to_csv(self, stops: str = "all") -> str:
        """The timetable with `all` stops or the `main` ones: a row for each stop, and a column for each run."""
        with wording_of(self):
            return csv_text(_csv_rows(self, stops))

    def to_html(self, stops: str = "main") -> str:
        """The timetable with the `main` stops or `all`, as a page to print on A4 or Letter."""
        with wording_of(self):
            grids = _grids(self, stops)
            most_runs = max((len(grid.runs) for grid in grids), default=0)
            is_roomy = most_runs <= _runs_across(_IN_LARGE_TYPE)
            width = _runs_across(_IN_LARGE_TYPE if is_roomy else _ON_PAPER)
            return sheet("line.html", result=self, grids=grids, width=width, is_roomy=is_roomy)


def _variants_text(direction: LineDirection) -> str:
    variants = [said("variant", description=each.description, runs=each.runs) for each in direction.variants]
    return said("towards_with_variants", headsign=direction.headsign, variants=variants)


def _stops_text(direction: LineDirection, time: datetime) -> str:
    """The stops, with those on branches indented."""
    rows = [
        [f"{'  + ' if stop.branch else ''}{stop.name}", stop.id, _next_text(stop.next_departure, direction, time)]
        for stop in direction.stops
    ]
    zone = f" ({time.tzname()})" if _has_several_zones(direction) else ""
    return table([said("column_stop"), said("column_id"), said("column_next", time=time) + zone], rows)


def _has_several_zones(direction: LineDirection) -> bool:
    return len({stop.timezone for stop in direction.stops}) > 1


def _next_text(due: NextDeparture | None, direction: LineDirection, time: datetime) -> str:
    if due is None:
        return ""
    parts = [
        time_in_column(due.departure, APPROXIMATE if due.headway else "") + other_day(due.departure, time),
        said("towards", headsign=due.headsign) if due.headsign != direction.headsign else "",
        lateness(due.departure, due.scheduled_departure) if due.scheduled_departure else "",
    ]
    return ", ".join(filter(None, parts))


class Cell(NamedTuple):
    text: str = ""  # a time, or the mark of a run that passes
    marks: str = ""

    def __str__(self) -> str:
        return self.text + self.marks


class GridRow(NamedTuple):
    stop: LineStop
    event: str  # "arr" or "dep" in the rider's language, where the stop has a row for each
    cells: list[Cell]


class Block(NamedTuple):
    """Some neighbouring runs of a table, with the rows that they use."""

    rows: list[GridRow]
    train_numbers: list[str]  # empty unless the runs are trains with numbers


class Grid:
    """A direction's table of stops by runs, as it is printed."""

    def __init__(
        self, direction: LineDirection, line: LineTimetable, stops: str, clock_text: Callable[[int, int], str]
    ) -> None:
        self.direction, self._date, self._clock_text = direction, line.date, clock_text
        self.runs = [run for run in direction.runs if not run.is_duplicate]
        self.title = said("timetable_towards", headsign=direction.headsign, day=line.date)
        numbers = [run.trip_short_name if run.trip_short_name != run.trip_id else None for run in self.runs]
        self.train_numbers = [number or "" for number in numbers] if line.mode == "rail" and any(numbers) else []
        self.shows_all = TABLE_STOPS.parse("stops", stops) == "all"
        self.rows: list[GridRow] = []
        for index, stop in enumerate(direction.stops):
            if self.shows_all or stop.is_main:
                self.rows += self._rows_of(index, stop)

    @property
    def legend(self) -> list[str]:
        """The meanings of the marks that the table uses."""
        cells = {cell for row in self.rows for cell in row.cells}
        used = {mark for cell in cells for mark in cell.marks.replace("-", _NEXT_DAY)} | {cell.text for cell in cells}
        legend = [said(meaning) for mark, meaning in _MEANINGS.items() if mark in used]
        return [*legend, said("times_are_local")] if _has_several_zones(self.direction) else legend

    def blocks(self, width: int) -> Iterator[Block]:
        for first in range(0, len(self.runs), width):
            rows = [row._replace(cells=row.cells[first : first + width]) for row in self.rows]
            used = [row for row in rows if any(cell.text not in ("", _PASSES) for cell in row.cells)]
            yield Block(used, self.train_numbers[first : first + width])

    def _rows_of(self, index: int, stop: LineStop) -> list[GridRow]:
        departures = [self._cell(run, index, run.times[index]) for run in self.runs]
        if not stop.waits:
            return [GridRow(stop, "", departures)]
        arrivals = list(departures)
        for column, run in enumerate(self.runs):
            path = self.direction.variants[run.variant].stops
            if index == path[0]:
                arrivals[column] = Cell()
            elif index == path[-1]:
                departures[column] = Cell()
            elif run.arrivals and run.arrivals[index]:
                arrivals[column] = self._cell(run, index, run.arrivals[index])
        return [GridRow(stop, said("arrives_short"), arrivals), GridRow(stop, said("leaves_short"), departures)]

    def _cell(self, run: LineRun, index: int, time: datetime | None) -> Cell:
        if time is None or _is_passed(run, index):
            path = self.direction.variants[run.variant].stops
            return Cell(_PASSES) if path[0] < index < path[-1] else Cell()
        marks = APPROXIMATE if run.headway else ""
        if index in run.no_boarding:
            marks += _SETS_DOWN
        if index in run.no_alighting:
            marks += _PICKS_UP
        if run.cancelled or index in run.cancelled_calls:
            marks += _CANCELLED
        if days := time.toordinal() - self._date.toordinal():
            marks += f"{days:+}"
        return Cell(self._clock_text(time.hour, time.minute), marks)


def _is_passed(run: LineRun, index: int) -> bool:
    """Whether the run has a time at the stop, but nobody may board or get off."""
    return index in run.no_boarding and index in run.no_alighting


def _grids(line: LineTimetable, stops: str) -> list[Grid]:
    clock_text = cache(lambda hour, minute: time_text(time_of_day(hour, minute)))  # a large table repeats each minute
    return [Grid(direction, line, stops, clock_text) for direction in line.directions if direction.runs]


def _runs_across(characters: int) -> int:
    return characters // (time_column_width() + 2)


def _table_blocks(line: LineTimetable, stops: str) -> list[str]:
    """Each direction's table, cut into blocks that fit a terminal."""
    texts = []
    for grid in _grids(line, stops):
        texts.append("\n".join([grid.title, *grid.legend]))
        for block in grid.blocks(_runs_across(_IN_A_TERMINAL)):
            rows = [[f"{row.stop.name} {row.event}".strip(), *map(str, row.cells)] for row in block.rows]
            if block.train_numbers:
                rows.insert(0, [said("column_train"), *block.train_numbers])
            texts.append(table(rows[0], rows[1:]))
    return texts


def _csv_rows(line: LineTimetable, stops: str) -> list[list[str]]:
    """Each direction has a row of titles, which names its runs' trips, and then a row for each stop."""
    shows_all, rows = TABLE_STOPS.parse("stops", stops) == "all", []
    for direction in line.directions:
        rows.append(["towards", "stop_id", "stop", "event", *(run.trip_id for run in direction.runs)])
        for index, stop in enumerate(direction.stops):
            if not (shows_all or stop.is_main):
                continue
            for event, times in _csv_times(direction, index):
                cells = [_csv_cell(run, index, time) for run, time in zip(direction.runs, times, strict=True)]
                rows.append([direction.headsign, stop.stop_id or "", stop.name, event, *cells])
    return rows


def _csv_times(direction: LineDirection, index: int) -> Iterator[tuple[str, list[datetime | None]]]:
    """A stop's rows, each as its event and the runs' times. A stop at which runs wait has a row of arrivals first."""
    if direction.stops[index].waits:
        yield "arrival", [(run.arrivals and run.arrivals[index]) or run.times[index] for run in direction.runs]
    is_terminus = all(index == each.stops[-1] for each in direction.variants if index in each.stops)
    yield "arrival" if is_terminus else "departure", [run.times[index] for run in direction.runs]


def _csv_cell(run: LineRun, index: int, time: datetime | None) -> str:
    """A time of the next date has an hour past 23, so that a spreadsheet sorts and subtracts it rightly."""
    if time is None or _is_passed(run, index):
        return ""
    text = _hours_and_minutes(max(time.toordinal() - run.service_date.toordinal(), 0) * 24 + time.hour, time.minute)
    return f"{text} {_CANCELLED}" if run.cancelled or index in run.cancelled_calls else text


@cache
def _hours_and_minutes(hours: int, minutes: int) -> str:
    return f"{hours:02}:{minutes:02}"
