"""Arranges a stop's departures for print: by date, then by line and direction, then by hour, with footnotes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import count, groupby, product, takewhile
from string import ascii_lowercase
from typing import NamedTuple, TypeVar

import numpy as np

from planner.base.arrays import NONE, concatenated, layout, records
from planner.base.clock import DAY_BEGINS, DAY_SECONDS, UNIX_EPOCH, utc_offset, utc_offsets
from planner.base.messages import Message, message, say
from planner.base.spelling import natural
from planner.results.lines import LineInfo, line_info
from planner.results.stop_events import StopEvents
from planner.results.timetables.diagram import Path, diagrams_of, places_of
from planner.results.timetables.sheets import APPROXIMATE
from planner.results.timetables.stop import Footnote, Hour, Minute, platform_name
from planner.results.timetables.variants import differences, told_apart
from planner.timetable.calendar import day_start
from planner.timetable.directory import Directory
from planner.timetable.entities import Stop
from planner.timetable.runs import headsigns
from planner.timetable.tables import Timetable

Value = TypeVar("Value")
AnyHour = TypeVar("AnyHour", bound=Hour)

_NIGHT_ENDS = 30 * 3600  # seconds after a date's midnight. A later departure is listed on the date when it leaves
_EVENING_BEGINS = 20 * 3600
_FEWEST_FOR_HEADWAY = 4  # an hour with fewer approximate departures lists their minutes
_MOST_OTHER_WAYS = 6  # a railway may have dozens of stopping patterns, and only the commonest get their own footnote
_LETTERS = [letter for letter in ascii_lowercase if letter not in "ilo"]  # those three look like digits
# A departure on one date. `call` is an index into `StopEvents.calls`, and `onward` into `Dates.onwards`.
LISTED = layout(seconds="i8", onward="i8", day="i8", call="i8")


class Onward(NamedTuple):
    """A departure's line and onward calls. Two departures with the same `Onward` differ only in their time."""

    line: int
    direction_id: int
    headsign: str
    headway: int  # 0 where the times are exact
    stops: tuple[int, ...]  # from the stop of departure to the last


class Dates:
    """The departures that a printed timetable lists under each date, at the timetable's times."""

    def __init__(
        self, timetable: Timetable, directory: Directory, events: StopEvents, timezone: str, whole_nights: bool = False
    ) -> None:
        """With `whole_nights`, a service day's departures in its own small hours go to the night of the date before."""
        self._day_begins = _when_days_begin(events.calls) if whole_nights else np.zeros(len(events.calls), int)
        self.timetable, self.directory, self._events, self._timezone = timetable, directory, events, timezone
        # The stop's clock may be ahead of the agency's, by at most half a day.
        self._most_days_later = int(_days_later(events.calls["time"].max(initial=0) + DAY_SECONDS // 2, 0))
        self._services = np.unique(events.calls["service"])
        self._onward_of_call = np.full(len(events.calls), NONE)  # filled in as calls are first listed
        self._numbers: dict[Onward, int] = {}
        self._service_day_calls: dict[int, np.ndarray] = {}
        self._keys: dict[int, Hashable] = {}

    @property
    def onwards(self) -> list[Onward]:
        return list(self._numbers)

    def key(self, day: int) -> Hashable:
        """Two dates with the same key have the same departures, so a year needs only a few to be worked out."""
        return tuple(map(self._key_of_service_day, self._service_days(day)))

    def on(self, day: int) -> np.ndarray:
        """LISTED records in the order of time, with their seconds from the date's midnight on the stop's clock.

        The records are the service day's departures until the next morning. A long-distance train may come days
        after its service day began, and is listed on the date when it does.
        """
        parts = []
        for service_day in self._service_days(day):
            dated = self.of_service_day(service_day)
            instants = self._events.timetabled_instants(dated)
            seconds = instants + utc_offsets(instants, self._timezone) - (service_day - UNIX_EPOCH) * DAY_SECONDS
            days_later = _days_later(seconds, self._day_begins[dated["call"]])
            is_listed = service_day + days_later == day
            calls, seconds = dated["call"][is_listed], (seconds - days_later * DAY_SECONDS)[is_listed]
            parts.append(records(LISTED, seconds=seconds, onward=self.onwards_of(calls), day=service_day, call=calls))
        listed = concatenated(parts, LISTED)
        return listed[np.argsort(listed["seconds"], kind="stable")]

    def of_service_day(self, day: int) -> np.ndarray:
        """`StopEvents.of_day`, worked out once for each day."""
        if day not in self._service_day_calls:
            self._service_day_calls[day] = self._events.of_day(day)
        return self._service_day_calls[day]

    def _service_days(self, day: int) -> range:
        """The service days that can have a departure to list on the date."""
        return range(day - self._most_days_later, day + 2)

    def _key_of_service_day(self, day: int) -> Hashable:
        """The services that run, and what the stop's clock shows when the day's times begin and when they end."""
        if day not in self._keys:
            calendar = self.timetable.calendar
            starts = [day_start(day, timezone) for timezone in calendar.timezones]
            ends = [start + (calendar.overhang + 1) * DAY_SECONDS for start in starts]
            on_clock = [each + utc_offset(each, self._timezone) - day * DAY_SECONDS for each in (*starts, *ends)]
            self._keys[day] = (calendar.running(day, self._services).tobytes(), *on_clock)
        return self._keys[day]

    def onwards_of(self, calls: np.ndarray) -> np.ndarray:
        """For indices into `StopEvents.calls`, the indices into `onwards`."""
        timetable, new = self.timetable, calls[self._onward_of_call[calls] == NONE]
        own = self._events.calls[new]
        runs = timetable.runs[own["run"]]
        texts = headsigns(self.directory, timetable, runs["trip"], own["position"])
        columns = (own[name].tolist() for name in ("line", "direction", "stop_pattern", "position"))
        keys = list(zip(*columns, texts, runs["headway"].tolist(), strict=True))
        numbers = {}
        for key in dict.fromkeys(keys):
            line, direction_id, stop_pattern, position, headsign, headway = key
            stops = tuple(timetable.stop_patterns.calls[stop_pattern]["stop"][position:].tolist())
            onward = Onward(line, direction_id, headsign, headway, stops)
            numbers[key] = self._numbers.setdefault(onward, len(self._numbers))
        self._onward_of_call[new] = [numbers[key] for key in keys]
        return self._onward_of_call[calls]


def _days_later(seconds: np.ndarray, day_begins: np.ndarray | int) -> np.ndarray:
    """For seconds from a service day's midnight on the stop's clock: how many dates later they are listed."""
    return np.where(seconds < day_begins, -1, np.maximum(seconds - _NIGHT_ENDS + DAY_SECONDS, 0) // DAY_SECONDS)


def _when_days_begin(calls: np.ndarray) -> np.ndarray:
    """Per call: the seconds after midnight until which it belongs to the night before.

    For most lines the night ends when a rider's day begins. A night line has calls before then and none by day, and
    its night lasts until the morning, so that it stays whole.
    """
    clock, day_begins, night_ends = calls["time"] % DAY_SECONDS, DAY_BEGINS.hour * 3600, _NIGHT_ENDS - DAY_SECONDS
    by_day = calls["line"][(clock >= night_ends) & (clock < _EVENING_BEGINS)]
    night_lines = np.setdiff1d(calls["line"][clock < day_begins], by_day)
    return np.where(np.isin(calls["line"], night_lines), night_ends, day_begins)


class Section:
    """One line in one direction: its heading, and footnotes for the departures that differ from most."""

    def __init__(self, directory: Directory, place: Stop, counts: Mapping[Onward, int]) -> None:
        self._directory, self._place, self.onwards = directory, place, list(counts)
        self.line: LineInfo = line_info(directory.line(_commonest(counts, lambda each: each.line)))
        direction_id = _commonest(counts, lambda each: each.direction_id)
        self.direction_id = None if direction_id == NONE else direction_id
        self._stop = _commonest(counts, lambda each: each.stops[0])
        self.stop = directory.stop(self._stop)
        self.headsign = _commonest(counts, lambda each: each.headsign)
        towards_headsign = {each: runs for each, runs in counts.items() if each.headsign == self.headsign}
        names = {stop: directory.stop_name(stop) for stop in set().union(*(each.stops for each in counts))}
        self._names = {each: tuple(map(names.__getitem__, each.stops)) for each in counts}
        self.usual = _commonest(towards_headsign, self._names.__getitem__)
        self._marks: dict[str, str] = {}  # by a footnote's text
        self._letters = _letters()
        self._other_ways: list[Message] = []  # the footnotes that name stops
        self.marks_of = {each: self._marks_of(each) for each in sorted(counts, key=counts.__getitem__, reverse=True)}

    def mark(self, footnote: Message) -> str:
        """The footnote's letter. A new footnote gets the next."""
        text = say(footnote)
        if text not in self._marks:
            self._marks[text] = next(self._letters)
        return self._marks[text]

    @property
    def footnotes(self) -> list[Footnote]:
        footnotes = [Footnote(mark, text) for text, mark in self._marks.items()]
        if any(each.headway for each in self.onwards):
            footnotes.append(Footnote(APPROXIMATE, say(message("time_is_approximate"))))
        return footnotes

    def _marks_of(self, onward: Onward) -> list[str]:
        names, marks = self._names[onward], []
        if names[-1] != self.usual[-1]:
            marks.append(self.mark(message("runs_to", terminus=names[-1])))
        elif onward.headsign != self.headsign and names == self.usual:
            marks.append(self.mark(message("signed_as", headsign=onward.headsign)))
        if sentences := differences(names, self.usual):
            footnote = message("sentences", sentences=sentences)
            if footnote not in self._other_ways and len(self._other_ways) < _MOST_OTHER_WAYS:
                self._other_ways.append(footnote)
            marks.append(self.mark(footnote if footnote in self._other_ways else message("stops_differ")))
        if onward.stops[0] != self._stop:
            origin = platform_name(self._directory.stop(onward.stops[0]), self._place)
            if origin and origin != platform_name(self.stop, self._place):
                marks.append(self.mark(message("leaves_from", stop=origin)))
        return [*marks, APPROXIMATE] if onward.headway else marks


class Placement(NamedTuple):
    """Where the departures with one `Onward` are printed, and how."""

    section: Section
    marks: list[str]
    headway: int


class Sections:
    """The sections of a printed timetable. `departures` has each departure's index into `Dates.onwards`."""

    def __init__(self, dates: Dates, place: Stop, departures: Iterable[int]) -> None:
        onwards, counts = dates.onwards, Counter(departures)
        by_onward = {onwards[number]: runs for number, runs in counts.items()}
        self.in_order = _sections(dates.timetable, dates.directory, place, by_onward)
        section_of = {onward: section for section in self.in_order for onward in section.onwards}
        self.placements: dict[int, Placement] = {}  # by that index, since an `Onward` is slow to hash
        for number in counts:
            onward = onwards[number]
            self.placements[number] = Placement(section_of[onward], section_of[onward].marks_of[onward], onward.headway)


def _sections(timetable: Timetable, directory: Directory, place: Stop, counts: Mapping[Onward, int]) -> list[Section]:
    """The departures by line and direction. Lines of one name and mode go together, as a rider sees them.

    Where a line calls at several of the place's stops in a row, each of those stops gets a section.
    """
    by_name: dict[tuple[str, str, int], list[Onward]] = defaultdict(list)
    origins = {onward.stops[0] for onward in counts}
    for onward in counts:
        line, more_calls_here = directory.line(onward.line), takewhile(origins.__contains__, onward.stops[1:-1])
        by_name[line.name, line.submode or line.mode, len(list(more_calls_here))].append(onward)
    sections = []
    for onwards in by_name.values():
        is_one_line = len({onward.line for onward in onwards}) == 1  # a direction_id means nothing across lines
        paths, runs_by_path, by_places = {}, Counter[Path](), dict[tuple[int, ...], Path]()
        for onward in onwards:
            places = places_of(timetable, np.array(onward.stops))
            # Runs that go to the same places belong together, whatever their direction_id.
            paths[onward] = by_places.setdefault(places, Path(places, onward.direction_id if is_one_line else NONE))
            runs_by_path[paths[onward]] += counts[onward]
        of_line = []
        for diagram in diagrams_of(runs_by_path):
            own = set(diagram.paths)
            of_line.append(Section(directory, place, {each: counts[each] for each in onwards if paths[each] in own}))
        signs = told_apart([each.headsign for each in of_line], [each.usual for each in of_line])
        for section, headsign in zip(of_line, signs, strict=True):
            section.headsign = headsign
        sections += of_line
    return sorted(sections, key=lambda each: (natural(each.line.name.casefold()), each.line.mode, each.headsign))


class Entry(NamedTuple):
    """A departure in a section."""

    hour: int
    minute: Minute
    headway: int


def hours_of(entries: list[Entry], kind: type[AnyHour]) -> list[AnyHour]:
    """The entries, which are in the order of time, by hour."""
    hours = []
    for hour, group in groupby(entries, lambda entry: entry.hour):
        in_hour = list(group)
        hours.append(kind(hour, _headway_of(in_hour), [entry.minute for entry in in_hour]))
    return hours


def _headway_of(in_hour: list[Entry]) -> int | None:
    """The headway that can stand for an hour's departures, if they fill the hour and have no other footnotes."""
    headway = in_hour[0].headway
    if any(entry.headway != headway or entry.minute.marks != [APPROXIMATE] for entry in in_hour):
        return None
    return headway if len(in_hour) >= _FEWEST_FOR_HEADWAY and abs(len(in_hour) - 3600 / headway) < 1 else None


def _commonest(counts: Mapping[Onward, int], value_of: Callable[[Onward], Value]) -> Value:
    totals = Counter[Value]()
    for onward, runs in counts.items():
        totals[value_of(onward)] += runs
    return totals.most_common(1)[0][0]


def _letters() -> Iterator[str]:
    """a to z, then aa, ab and so on."""
    return ("".join(letters) for length in count(1) for letters in product(_LETTERS, repeat=length))
