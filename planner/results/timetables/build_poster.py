"""Builds the poster for a stop's pole: the usual week, how long it holds, and the days that differ from it."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import numpy as np

from planner.base.clock import WEEKDAYS, weekday_of
from planner.base.effort import Effort
from planner.base.errors import InputError
from planner.base.memory import gc_paused
from planner.base.messages import Message, message, said, say
from planner.feeds.urls import web_link
from planner.results.coverage import Coverage
from planner.results.timetables.build_stop import nearest_day, why_nothing_leaves
from planner.results.timetables.hours import Dates, Entry, Section, Sections, hours_of
from planner.results.timetables.stop import Hour, Minute, Poster, PosterColumn, SpecialDays, WeekTable
from planner.timetable.calendar import Calendar

_LONGEST_VALIDITY = 366  # days
_WEEKS_COMPARED = 5  # the usual times of a weekday are those that it has most often in so many weeks
_LASTING = 3  # a weekday that differs for so many weeks in a row has a new timetable
_MOST_SPECIAL_DAYS = 20  # a poster ends before it would have to list more
_MOST_UNLIKE = 1 / 3  # the share of their departures in which two weekdays may differ, and still share a column
_SATURDAY = 5


class _Departure(NamedTuple):
    minute: int  # from the date's midnight
    onward: int  # an index into `Dates.onwards`
    copy: int  # tells apart like departures in one minute


Times = frozenset[_Departure]


class _TimesByDate:
    """The times of each date."""

    def __init__(self, dates: Dates) -> None:
        self._dates, self._by_key = dates, dict[Hashable, Times]()
        self._distinct: dict[bytes, Times] = {}

    def times(self, day: int) -> Times:
        """Dates with the same times get the same object, which makes them quick to compare."""
        key = self._dates.key(day)
        if key not in self._by_key:
            listed = self._dates.on(day)
            minutes, onwards = listed["seconds"] // 60, listed["onward"]
            order = np.lexsort((onwards, minutes))
            content = np.c_[minutes, onwards][order].tobytes()
            if content not in self._distinct:
                counts = Counter(zip(minutes.tolist(), onwards.tolist(), strict=True))
                self._distinct[content] = frozenset(
                    _Departure(minute, onward, copy)
                    for (minute, onward), count in counts.items()
                    for copy in range(count)
                )
            self._by_key[key] = self._distinct[content]
        return self._by_key[key]


@gc_paused()
def poster(covered: Coverage, asked: date, page: str | None, effort: Effort, notes: list[str]) -> Poster:
    """The poster that holds on the day `asked`, or else on the nearest day with departures. It has no live data."""
    directory, place, timetable = covered.directory, covered.end.place, covered.directory.timetable
    events = covered.events(timetable, effort)
    # Feeds cut the night between service days anywhere, and a poster must show a whole night in one place.
    dates = Dates(timetable, directory, events, place.timezone, whole_nights=True)
    by_date = _TimesByDate(dates)
    nearest, last = (nearest_day(timetable, events, day) for day in (asked, date.max))
    span = range(asked.toordinal(), asked.toordinal() + 1)
    if nearest and last:
        span = _span(timetable.calendar, asked.toordinal(), nearest.toordinal(), last.toordinal())
    week = _usual_week(by_date, span)
    valid, special = _validity(by_date, week, span)
    columns = _columns(week)

    sections = Sections(dates, place, (each.onward for times in week.values() for each in times))
    tables = _tables(sections, week, columns)
    cautions = [said("poster_of_other_days", day=asked)] if tables and asked.toordinal() not in valid else []
    return Poster(
        stop=place,
        valid_from=date.fromordinal(valid[0]),
        valid_until=date.fromordinal(valid[-1]),
        columns=[PosterColumn(_weekdays_text(weekdays), weekdays) for weekdays in columns],
        tables=tables,
        special_days=_special_days(by_date, special, week),
        board_url=_board_url(page, covered) if page else None,
        message=None if tables else say(why_nothing_leaves(covered, asked, None)),
        cautions=cautions,
        notes=[*cautions, *notes],
    )


def _span(calendar: Calendar, asked: int, nearest: int, last: int) -> range:
    """The days that a poster may cover. `nearest` and `last` are days on which something leaves the stop.

    The span starts early enough to have a whole week, if the feed has one. A feed may begin and end with a few days
    that have next to no service, and those are left out where the stop has other days.
    """
    usual_first, usual_last = calendar.levels.usual_span()
    end = min(last + 6, calendar.last_day)  # the rest of the last week, on which nothing leaves, is known too
    if min(asked, nearest) <= usual_last:
        end = min(end, max(usual_last, nearest))
    first = asked if asked <= nearest < asked + 7 else nearest
    first = max(min(first, end - 6), calendar.first_day)
    if first < usual_first <= min(end, first + 7):
        first = usual_first
    return range(first, min(end + 1, first + _LONGEST_VALIDITY))


def _usual_week(by_date: _TimesByDate, span: range) -> dict[int, Times]:
    """The usual times of each weekday that the span has.

    The usual times are the commonest in the first weeks, so that a holiday is not taken for the rule. But if most
    days of the first week differ from those times, the timetable is about to change, and the first week is shown.
    """
    first_week = {weekday_of(day): by_date.times(day) for day in span[:7]}
    commonest = {}
    for index, day in enumerate(span[:7]):
        weeks = Counter(by_date.times(each) for each in span[index::7][:_WEEKS_COMPARED])
        commonest[weekday_of(day)] = weeks.most_common(1)[0][0]
    unusual = [weekday for weekday, times in first_week.items() if times is not commonest[weekday]]
    return first_week if len(unusual) > len(first_week) / 2 else commonest


def _validity(by_date: _TimesByDate, week: dict[int, Times], span: range) -> tuple[range, list[int]]:
    """The days until the timetable changes for good, and those among them that have other times."""

    def differs(day: int) -> bool:
        return by_date.times(day) is not week[weekday_of(day)]

    special: list[int] = []
    end = span.stop
    for day in filter(differs, span):
        weeks = range(day, span.stop, 7)[:_LASTING]
        is_lasting = day >= span.start + 7 and len(weeks) > 1 and all(map(differs, weeks))
        if is_lasting or len(special) == _MOST_SPECIAL_DAYS:
            end = day
            break
        special.append(day)
    while special and special[-1] == end - 1 and end > span.start + 7:
        end = special.pop()
    return range(span.start, end), special


def _columns(week: dict[int, Times]) -> list[list[int]]:
    """The weekdays of each column. Saturday and Sunday have their own, and so has a day that is unlike the rest."""
    columns: list[list[int]] = []
    for weekday, times in sorted(week.items()):
        for column in columns if weekday < _SATURDAY else ():
            other = week[column[0]]
            if len(times ^ other) <= _MOST_UNLIKE * len(times | other):
                column.append(weekday)
                break
        else:
            columns.append([weekday])
    return columns


def _tables(sections: Sections, week: dict[int, Times], columns: list[list[int]]) -> list[WeekTable]:
    entries = [_entries(sections, week, weekdays) for weekdays in columns]
    tables = []
    for each in sections.in_order:
        hours = [hours_of(column[each], Hour) for column in entries]
        tables.append(WeekTable(each.line, each.direction_id, each.headsign, each.stop, each.footnotes, hours))
    return tables


def _entries(sections: Sections, week: dict[int, Times], weekdays: list[int]) -> dict[Section, list[Entry]]:
    """One column's departures. A departure that runs on only some of its weekdays gets a footnote."""
    entries, days = defaultdict(list), [week[weekday] for weekday in weekdays]
    on_all = frozenset.intersection(*days)
    for departure in sorted(frozenset.union(*days)):
        section, marks, headway = sections.placements[departure.onward]
        if departure not in on_all:
            marks = [*marks, section.mark(_only_on([day for day in weekdays if departure in week[day]], weekdays))]
        hour, minute = divmod(departure.minute, 60)
        entries[section].append(Entry(hour, Minute(minute, marks), headway))
    return entries


def _only_on(weekdays: list[int], column: list[int]) -> Message:
    others = [weekday for weekday in column if weekday not in weekdays]
    if len(others) < len(weekdays):
        return message("not_on_weekdays", days=_weekdays_text(others))
    return message("only_on_weekdays", days=_weekdays_text(weekdays))


def _weekdays_text(weekdays: list[int]) -> str:
    parts = []
    for first, last in _stretches(weekdays):
        names = [said(WEEKDAYS[weekday]) for weekday in range(first, last + 1)]
        parts += [f"{names[0]}–{names[-1]}"] if len(names) > 2 else names
    return ", ".join(parts)


def _special_days(by_date: _TimesByDate, days: list[int], week: dict[int, Times]) -> list[SpecialDays]:
    """The days in groups: those with no departures, those with another weekday's times, and the rest."""
    groups: dict[tuple[str, str], list[int]] = defaultdict(list)
    for day in days:
        times = by_date.times(day)
        like = [weekday for weekday in sorted(week, reverse=True) if week[weekday] is times]
        if not times:
            groups["special_days_without_service", ""].append(day)
        elif like:
            groups["special_days_as_weekday", said(WEEKDAYS[like[0]])].append(day)
        else:
            groups["special_days_with_other_times", ""].append(day)
    return [
        SpecialDays(list(map(date.fromordinal, alike)), said(code, dates=_dates_in_words(alike), weekday=weekday))
        for (code, weekday), alike in groups.items()
    ]


def _dates_in_words(days: list[int]) -> list[Message]:
    return [
        message(
            "one_date" if first == last else "date_range", first=date.fromordinal(first), last=date.fromordinal(last)
        )
        for first, last in _stretches(days)
    ]


def _stretches(numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each stretch of consecutive numbers."""
    for _, stretch in groupby(enumerate(numbers), lambda each: each[1] - each[0]):
        consecutive = [number for _, number in stretch]
        yield consecutive[0], consecutive[-1]


def _board_url(page: str, covered: Coverage) -> str:
    """The address of the place's board on the riders' page, whose own address is `page`."""
    try:
        address = urlsplit(web_link(page.strip()))
    except ValueError:
        address = None
    if not (address and address.netloc):
        raise InputError(message("not_a_page", text=page), option="page")
    query = urlencode({"view": "departures", "from": covered.end.id}, safe=":,")
    return address._replace(path=address.path.removesuffix("/") + "/", query=query, fragment="").geturl()
