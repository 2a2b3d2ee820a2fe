"""More services for a calendar, each some of the days of another."""

from collections.abc import Iterable

import numpy as np

from planner.base.arrays import NONE, read_only
from planner.timetable.calendar import EVERY_DAY, Calendar
from planner.timetable.tables import Timetable

Span = tuple[int, int]  # a first day, and the day after the last


class MoreServices:
    def __init__(self, calendar: Calendar) -> None:
        self._calendar = calendar
        self.any_service = calendar.service_weekdays.shape[1]  # a new one, since trips may have the old as their own
        self._numbers: dict[tuple[int, tuple[Span, ...], bool], int] = {}

    def on_day(self, day: int) -> int:
        return self.within(NONE, [(day, day + 1)])

    def within(self, service: int, spans: Iterable[Span]) -> int:
        return self._number(service, spans, True)

    def outside(self, service: int, spans: Iterable[Span]) -> int:
        return self._number(service, spans, False)

    def calendar(self) -> Calendar:
        old = self._calendar
        edges = np.array([day for _, spans, _ in self._numbers for span in spans for day in span], np.int64)
        starts = np.union1d(old.period_start, edges)
        bits = old.service_weekdays[old.period(starts)]
        columns = []
        for service, spans, is_within in self._numbers:
            inside = np.zeros(len(starts), bool)
            for first, end in spans:
                inside |= (starts >= first) & (starts < end)
            days = np.uint8(EVERY_DAY) if service == NONE else bits[:, service]
            columns.append(np.where(inside == is_within, days, 0))
        any_day = np.bitwise_or.reduce([bits[:, old.any_service], *columns])
        weekdays = np.ascontiguousarray(np.column_stack([bits, any_day, *columns]))
        return old._replace(period_start=starts, service_weekdays=weekdays, any_service=self.any_service)

    def _number(self, service: int, spans: Iterable[Span], is_within: bool) -> int:
        key = service, tuple(sorted(spans)), is_within
        return self._numbers.setdefault(key, self.any_service + 1 + len(self._numbers))


def with_run_service(timetable: Timetable, run_service: np.ndarray) -> Timetable:
    """With other services for its runs, on no more days than their patterns have."""
    return timetable._replace(
        forward=timetable.forward._replace(run_service=read_only(run_service)),
        backward=timetable.backward._replace(run_service=read_only(np.flip(run_service).copy())),
    )
