"""A stop's timetable for one day, and the poster for its pole: the fields, and both as text, CSV and HTML."""

from collections.abc import Iterator, Sequence
from datetime import date, time
from itertools import chain
from typing import Annotated, NamedTuple

from msgspec import field

from planner.base.declared import Declared, about, wording_of
from planner.base.messages import said, time_text
from planner.base.terminal import printable, table
from planner.results.board import ClosureNotice, Departure
from planner.results.lines import LineInfo
from planner.results.on_vehicle import (
    Cautions,
    Clock,
    Language,
    Notes,
    Units,
    UsedLive,
    clock_or_unset,
    language_or_unset,
    units_or_unset,
)
from planner.results.timetables.line import Headsign, NearestDate, ServiceDate, TripId, TripStart
from planner.results.timetables.sheets import APPROXIMATE, csv_text, sheet
from planner.timetable.entities import Stop

_MINUTES_IN_A_TERMINAL = 20  # in one line of text, shared between the columns


class Minute(Declared):
    """A departure within an hour."""

    minute: Annotated[int, about("The timetable's minute past the hour.")]
    marks: Annotated[list[str], about("The marks of the footnotes that apply to it.")]


class RunMinute(Minute):
    """A departure within an hour, with its run."""

    cancelled: Annotated[bool, about("Live data says that the vehicle does not call here.")]
    trip_id: TripId
    service_date: ServiceDate
    trip_start: TripStart


class Hour(Declared):
    """The departures of one hour."""

    hour: Annotated[int, about("On the stop's clock. Past 23, it is in the night after the day.")]
    headway: Annotated[int | None, about("Seconds between runs, if all the hour's times are only approximate.")]
    departures: Annotated[Sequence[Minute], about("In the order of time.")]


class RunHour(Hour):
    """The departures of one hour of one date."""

    departures: Annotated[Sequence[RunMinute], about("In the order of time.")]


class Footnote(Declared):
    """How some runs differ from most of their table's."""

    mark: Annotated[str, about("A letter, or ~ for approximate times.")]
    text: Annotated[str, about("In words for a rider.")]


class _Heading(Declared):
    line: Annotated[LineInfo, about("The line. Lines of one name and mode share a table, and this is the busiest.")]
    direction_id: Annotated[int | None, about("The feed's 0 or 1 for most of its runs, where it gives one.")]
    headsign: Headsign
    stop: Annotated[Stop, about("The stop or platform from which most runs leave.")]
    footnotes: Annotated[list[Footnote], about("The meanings of the marks.")]


class DayTable(_Heading):
    """One line's departures in one direction, by hour and minute."""

    hours: Annotated[list[RunHour], about("The hours that have departures.")]


class WeekTable(_Heading):
    """One line's departures in one direction, by hour and minute, for each kind of day."""

    columns: Annotated[list[list[Hour]], about("Beside the poster's columns: the hours that have departures.")]


class StopTimetable(Declared, kw_only=True):
    """What leaves a place on one day."""

    stop: Annotated[Stop, about("The place, as it was understood.")]
    date: Annotated[date, about("The service day.")]
    departures: Annotated[list[Departure], about("The service day's departures as a board's rows, with live times.")]
    cancelled: Annotated[list[Departure], about("The service day's rows that live data has cancelled.")]
    tables: Annotated[
        list[DayTable],
        about(
            "The timetable's times by line and direction. A run of several days is listed on the date when it is here,"
            " which may be later than its service day."
        ),
    ]
    closures: Annotated[list[ClosureNotice], about("The closures on the day. Their calls are left out.")]
    message: Annotated[str | None, about("Why there are no departures.")]
    nearest_date: NearestDate
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        blocks = [said("stop_timetable_title", place=self.stop.name, day=self.date)]
        blocks += [*(each.message for each in self.closures), self.message or ""]
        blocks += [each.as_text([""]) for each in self._printed()]
        return printable("\n\n".join(filter(None, [*blocks, *self.notes])))

    def to_csv(self) -> str:
        """A row for each departure, line by line."""
        with wording_of(self):
            rows = [
                [str(self.date), *row, minute.trip_id, said("cancelled") if minute.cancelled else ""]
                for each in self.tables
                for hour in each.hours
                for minute, row in zip(hour.departures, _csv_rows(each, hour), strict=True)
            ]
        return csv_text([["date", *_CSV_TITLES, "trip_id", "live"], *rows])

    def to_html(self) -> str:
        """The timetable as a page to print on A4 or Letter."""
        with wording_of(self):
            remarks = [*(each.message for each in self.closures), self.message, *self.cautions]
            period = said("day_in_full", day=self.date)
            return sheet("stop.html", result=self, period=period, titles=[], tables=self._printed(), remarks=remarks)

    def _printed(self) -> list["PrintedTable"]:
        return [PrintedTable.of(each, [each.hours]) for each in self.tables]


class PosterColumn(Declared):
    """Days of the week that have the same timetable, or nearly so."""

    title: Annotated[str, about("The days in words, such as Monday–Friday.")]
    weekdays: Annotated[list[int], about("The days, with 0 for Monday.")]


class SpecialDays(Declared):
    """Days on which a poster's usual times do not hold."""

    dates: Annotated[list[date], about("In order.")]
    text: Annotated[str, about("The dates and what holds on them, in words for a rider.")]


class Poster(Declared, kw_only=True):
    """A stop's timetable for the whole week."""

    stop: Annotated[Stop, about("The place, as it was understood.")]
    valid_from: Annotated[date, about("The first day for which it holds.")]
    valid_until: Annotated[date, about("The last day for which it holds, before the timetable changes or ends.")]
    columns: Annotated[list[PosterColumn], about("Usually weekdays, Saturdays and Sundays.")]
    tables: Annotated[list[WeekTable], about("One for each line and direction.")]
    special_days: Annotated[list[SpecialDays], about("The days between the two dates that have other times.")]
    board_url: Annotated[str | None, about("The stop's live board, for the QR code. Null if no page was given.")]
    message: Annotated[str | None, about("Why there are no departures.")]
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
    units: Units = field(default_factory=units_or_unset)
    clock: Clock = field(default_factory=clock_or_unset)

    def as_text(self) -> str:
        blocks = ["\n".join([self.stop.name, self._period(), *(each.text for each in self.special_days)])]
        blocks += [self.message or "", *(each.as_text(self._titles()) for each in self._printed())]
        return printable("\n\n".join(filter(None, [*blocks, *self.notes])))

    def to_csv(self) -> str:
        """A row for each departure of each column, line by line."""
        rows = [
            [title, *row]
            for each in self.tables
            for title, hours in zip(self._titles(), each.columns, strict=True)
            for hour in hours
            for row in _csv_rows(each, hour)
        ]
        return csv_text([["days", *_CSV_TITLES], *rows])

    def to_html(self) -> str:
        """The poster as a page to print on A4 or Letter."""
        import segno  # a command that prints text is spared the import

        code = self.board_url and segno.make(self.board_url, micro=False).svg_data_uri(border=0)
        with wording_of(self):
            remarks = [self.message, *self.cautions, *(each.text for each in self.special_days)]
            values = {"period": self._period(), "titles": self._titles(), "tables": self._printed()}
            return sheet("stop.html", result=self, remarks=remarks, qr_code=code, **values)

    def _period(self) -> str:
        if self.valid_from == self.valid_until:
            return said("valid_on", day=self.valid_from)
        return said("valid_between", first=self.valid_from, last=self.valid_until)

    def _titles(self) -> list[str]:
        return [column.title for column in self.columns]

    def _printed(self) -> list["PrintedTable"]:
        return [PrintedTable.of(each, each.columns) for each in self.tables]


_CSV_TITLES = ("time", "line", "towards", "stop", "stop_id", "notes")


def _csv_rows(heading: _Heading, hour: Hour) -> Iterator[list[str]]:
    """A time in the night after the day has an hour past 23, so that a spreadsheet sorts and subtracts it rightly."""
    texts = {footnote.mark: footnote.text for footnote in heading.footnotes}
    named = [heading.line.name, heading.headsign, heading.stop.name, heading.stop.stop_id or ""]
    for each in hour.departures:
        yield [f"{hour.hour:02}:{each.minute:02}", *named, " ".join(texts[mark] for mark in each.marks)]


class PrintedMinute(NamedTuple):
    text: str  # the minute, or how often runs leave
    marks: str
    is_cancelled: bool = False

    def __str__(self) -> str:
        return f"({self.text}{self.marks})" if self.is_cancelled else self.text + self.marks


class PrintedHour(NamedTuple):
    label: str
    is_next_date: bool
    cells: list[list[PrintedMinute]]  # by column


class PrintedTable(NamedTuple):
    """A table with its columns side by side, as text and HTML show it."""

    line: LineInfo
    towards: str
    origin: str  # the stop or platform
    hours: list[PrintedHour]
    footnotes: list[str]

    @classmethod
    def of(cls, heading: _Heading, columns: Sequence[Sequence[Hour]]) -> "PrintedTable":
        marks = [each.marks for column in columns for hour in column for each in hour.departures]
        is_all_approximate = all(APPROXIMATE in each for each in marks)
        by_hour = [{hour.hour: _printed_minutes(hour, is_all_approximate) for hour in column} for column in columns]
        hours = [
            PrintedHour(_hour_label(hour), hour > 23, [column.get(hour, []) for column in by_hour])
            for hour in sorted(set(chain(*by_hour)))
        ]
        for cell, column in zip(hours[0].cells, columns, strict=True):
            if not column:
                cell.append(PrintedMinute(said("no_service"), ""))
        footnotes = [
            said("times_are_approximate")
            if is_all_approximate and each.mark == APPROXIMATE
            else f"{each.mark}  {each.text}"
            for each in heading.footnotes
        ]
        if any(minute.is_cancelled for hour in hours for minute in chain(*hour.cells)):
            footnotes.append(said("cancelled_in_brackets"))
        if hours[-1].is_next_date:
            footnotes.append(said("night_follows_day"))
        origin = f"{heading.stop.name} {_platform_detail(heading.stop)}".strip()
        return cls(heading.line, said("towards", headsign=heading.headsign), origin, hours, footnotes)

    def as_text(self, titles: list[str]) -> str:
        """An hour with many departures takes several lines, so that the columns fit a terminal."""
        rows, width = [], max(_MINUTES_IN_A_TERMINAL // len(titles), 1)
        for hour in self.hours:
            for first in range(0, max(map(len, hour.cells)), width):
                cells = [" ".join(map(str, cell[first : first + width])) for cell in hour.cells]
                rows.append(["" if first else hour.label, *cells])
        heading = said("table_heading", line=self.line.title, towards=self.towards, stop=self.origin)
        body = table(["", *titles], rows).removeprefix("\n")
        return "\n".join([heading[:1].upper() + heading[1:], body, *self.footnotes])


def platform_name(stop: Stop, place: Stop) -> str:
    """What tells a stop from the place's others. It is empty if nothing does."""
    return _platform_detail(stop) if stop.name == place.name else f"{stop.name} {_platform_detail(stop)}".strip()


def _platform_detail(stop: Stop) -> str:
    if stop.platform:
        return said("platform", platform=stop.platform)
    return f"({stop.code})" if stop.code else ""


def _printed_minutes(hour: Hour, is_all_approximate: bool) -> list[PrintedMinute]:
    """Where all of a table's times are approximate, a footnote says so once in place of a mark on each."""
    if hour.headway:
        return [PrintedMinute(said("about_every", seconds=hour.headway), "")]
    printed = []
    for each in hour.departures:
        marks = [mark for mark in each.marks if not (is_all_approximate and mark == APPROXIMATE)]
        printed.append(
            PrintedMinute(f"{each.minute:02}", ",".join(marks), isinstance(each, RunMinute) and each.cancelled)
        )
    return printed


def _hour_label(hour: int) -> str:
    return time_text(time(hour % 24)).replace(":00", "").replace(".00", "")
