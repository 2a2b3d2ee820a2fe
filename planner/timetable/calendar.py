"""Which services run on which days, and when those days start.

Bounds that know the hour. Buses are far slower on a weekday than at night, so these are tighter.
"""

from collections.abc import Collection
from datetime import date, datetime
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from planner.base.arrays import read_only
from planner.base.clock import DAY_SECONDS, UNIX_EPOCH, weekday_bit
from planner.base.messages import Message, message
from planner.kernels.transit.network import DAY, Days
from planner.kernels.transit.rules import is_running
from planner.timetable.service_levels import WHOLE, ServiceLevels

EVERY_DAY = 0b1111111


class Calendar(NamedTuple):
    """Days are ordinals. Within a *period* no service starts, ends or has an exception, so centuries cost nothing."""

    period_start: np.ndarray  # the first period and the last have no service
    service_weekdays: np.ndarray  # [period, service]: the bits of the weekdays on which it runs
    timezones: list[str]
    any_service: int  # runs whenever some trip does
    first_day: int  # with service
    last_day: int
    overhang: int  # days by which the latest time passes its service day
    levels: ServiceLevels

    def period(self, day: int | np.ndarray) -> np.ndarray:
        return self.period_start.searchsorted(day, "right") - 1

    def running(self, day: int, services: Any) -> Any:
        """Whether each of these services runs on the day."""
        return is_running(self.service_weekdays, {"period": self.period(day), "weekday": weekday_bit(day)}, services)

    def starts(self, day: int) -> np.ndarray:
        """The instant at which a service day starts, in each time zone."""
        return np.array([day_start(day, timezone) for timezone in self.timezones])

    def service_days(self, start: int, end: int) -> range:
        """Those whose runs may be under way between two instants. Each starts within a day of its midnight in UTC."""
        return range(utc_day(start) - self.overhang - 2, utc_day(end) + 2)

    def covers(self, day: date) -> bool:
        return self.first_day <= day.toordinal() <= self.last_day

    def covering(self) -> Message:
        return message("covers", first=date.fromordinal(self.first_day), last=date.fromordinal(self.last_day))

    def not_covering(self, day: date) -> Message:
        return message("does_not_cover", **self.covering().values, day=day)

    def feeds_not_covering(self, day: date, feeds: Collection[str]) -> Message | None:
        """Which of these feeds, among several, have ended or not begun by a day. The others hide that from `covers`."""
        sentences = []
        for feed, (first, last) in self.levels.feed_spans().items():
            if feed in feeds and day.toordinal() > last:
                sentences.append(message("feed_has_ended", feed=feed, edge=date.fromordinal(last)))
            elif feed in feeds and day.toordinal() < first:
                sentences.append(message("feed_has_not_begun", feed=feed, edge=date.fromordinal(first)))
        return message("sentences", sentences=sentences) if sentences else None

    def remarks_on(self, day: date, modes: Collection[str] = ()) -> list[Message]:
        """That a day which is covered has next to no service, or lacks that of a feed or a mode.

        A minor mode is remarked on only if it is among `modes`.
        """
        return self.levels.remarks(day.toordinal(), modes) if self.covers(day) else []

    def usual_day(self, day: date) -> date:
        """The date to offer: the first with the usual service from this one on, or else the last."""
        return date.fromordinal(self.levels.nearest_usual(day.toordinal()))

    def nearest_service(self, day: date, services: np.ndarray | None = None) -> date | None:
        """The first day from this one on when one of the services runs, or else the last. By default, any service."""
        bits = np.bitwise_or.reduce(self.service_weekdays[:, [self.any_service] if services is None else services], 1)
        starts, periods = self.period_start.tolist(), np.flatnonzero(bits).tolist()
        later = ((d, p) for p in periods for d in range(max(starts[p], day.toordinal()), starts[p + 1]))
        last = ((d, p) for p in reversed(periods) for d in reversed(range(starts[p], starts[p + 1])))
        return next((date.fromordinal(d) for d, p in chain(later, last) if bits[p] & weekday_bit(d)), None)

    def next_service(self, day: date) -> date | None:
        """The first day from this one on when anything runs."""
        nearest = self.nearest_service(day)
        return nearest if nearest and nearest >= day else None

    def next_usual_service(self, day: date) -> date | None:
        """The same, without the few runs that a feed may have before its usual service begins, or after it ends."""
        found = self.next_service(max(day, date.fromordinal(self.levels.first_usual[WHOLE])))
        return found if found and found.toordinal() <= self.levels.last_usual[WHOLE] else None

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezones[0])).date()

    def leaves_gap_after(self, old: "Calendar") -> bool:
        """Whether riders would wait longer from today, for any service or for the usual, under this one."""
        today = self.today()
        waits_for_any = _is_later(self.next_service(today), old.next_service(today))
        return waits_for_any or _is_later(self.next_usual_service(today), old.next_usual_service(today))

    def days(self, span: range, epoch: int) -> Days:
        """With their starts in seconds from `epoch`."""
        ordinals, starts, weekdays = _day_columns(span, *self.timezones)
        days = np.empty(starts.shape, DAY)
        days["start"], days["period"], days["weekday"] = starts - epoch, self.period(ordinals), weekdays
        return Days(days, self.service_weekdays)


def _is_later(day: date | None, other: date | None) -> bool:
    """None is never."""
    return (day or date.max) > (other or date.max)


@lru_cache(256)
def _day_columns(span: range, *timezones: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    ordinals = np.array(span)
    return (
        ordinals,
        np.array([[day_start(day, timezone) for day in span] for timezone in timezones]),
        weekday_bit(ordinals),
    )


@lru_cache(4096)
def day_start(day: int, timezone: str) -> int:
    """The Unix time from which a service day's times count: noon less 12 hours."""
    on = date.fromordinal(day)
    return int(datetime(on.year, on.month, on.day, 12, tzinfo=ZoneInfo(timezone)).timestamp()) - DAY_SECONDS // 2


def utc_day(instant: int) -> int:
    return instant // DAY_SECONDS + UNIX_EPOCH


FIRST_HORIZON = 3  # hours. Most journeys end within this, so a search first looks no further
# The hours of a service day that have bounds of their own. Each *window* overlaps the next by the first horizon.
WINDOWS = tuple((first, first + 2 + FIRST_HORIZON) for first in range(7, 19, 2))


class Daytime(NamedTuple):
    """For the usual rider, on journeys that lie within a window."""

    period_start: np.ndarray  # as the calendar's; empty if there are no such bounds
    other_days: np.ndarray  # per period: the bits of the days on which some service runs that is not a weekday's
    potentials: np.ndarray  # [window, boarding point, k], as in `Bounds`
    seconds: np.ndarray  # [window, hop]: the usual hops' own in that window, or NEVER


NO_DAYTIME = Daytime(*[read_only(np.empty(0, np.int32))] * 4)


def daytime_potentials(daytime: Daytime, calendar: Calendar, start: int, end: int) -> np.ndarray | None:
    """Some that hold between two instants, if any do."""
    if not len(daytime.period_start):
        return None
    for day in range(utc_day(start) - 1, utc_day(start) + 2):
        midnight = day_start(day, calendar.timezones[0])
        earliest, latest = (start - midnight) / 3600, (end - midnight) / 3600
        for window, (first, last) in enumerate(WINDOWS):
            if first <= earliest and latest <= last:
                if daytime.other_days.item(daytime.period_start.searchsorted(day, "right") - 1) & weekday_bit(day):
                    return None
                return daytime.potentials[window]
    return None
