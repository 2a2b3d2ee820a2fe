"""Which services run on which days, when those days start, and which daytime bounds hold at a given time."""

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
FIRST_HORIZON = 3  # hours. Most journeys end within this, so a search first looks no further
# The spans of a service day, in hours, that have daytime bounds: 7 to 12, 9 to 14, and so on. Each *window* overlaps
# the next by FIRST_HORIZON, so that a first search between 7 and 22 always fits in one of them.
WINDOWS = tuple((first, first + 2 + FIRST_HORIZON) for first in range(7, 19, 2))


class Calendar(NamedTuple):
    """The days on which each service runs. A day is a date's ordinal.

    A *period* is a span of days within which no service starts, ends or has an exception. The calendar has a row per
    period instead of per day, so one that lasts for centuries is no larger.
    """

    period_start: np.ndarray  # the first period and the last have no service
    service_weekdays: np.ndarray  # [period, service]: the bits of the weekdays on which it runs
    timezones: list[str]
    any_service: int  # a service that runs whenever some trip does
    first_day: int  # the first day with service
    last_day: int
    overhang: int  # days by which the latest time passes its service day
    levels: ServiceLevels

    def period(self, day: int | np.ndarray) -> np.ndarray:
        return self.period_start.searchsorted(day, "right") - 1

    def running(self, day: int | np.ndarray, services: Any) -> Any:
        """Whether each of these services runs on the day."""
        return is_running(self.service_weekdays, {"period": self.period(day), "weekday": weekday_bit(day)}, services)

    def starts(self, day: int) -> np.ndarray:
        """The instant at which a service day starts, in each time zone."""
        return np.array([day_start(day, timezone) for timezone in self.timezones])

    def service_days(self, start: int, end: int) -> range:
        """The service days whose runs may be under way between two instants.

        The range has a margin, because a service day may start up to a day from its midnight in UTC.
        """
        return range(utc_day(start) - self.overhang - 2, utc_day(end) + 2)

    def covers(self, day: date) -> bool:
        return self.first_day <= day.toordinal() <= self.last_day

    def covering(self) -> Message:
        return message("covers", first=date.fromordinal(self.first_day), last=date.fromordinal(self.last_day))

    def not_covering(self, day: date) -> Message:
        return message("does_not_cover", **self.covering().values, day=day)

    def feeds_not_covering(self, day: date, feeds: Collection[str]) -> Message | None:
        """A message naming each of these feeds that has ended or not begun by the day, or None.

        With several feeds, `covers` is true as long as any one of them runs, so it cannot tell this.
        """
        sentences = []
        for feed, (first, last) in self.levels.feed_spans().items():
            if feed in feeds and day.toordinal() > last:
                sentences.append(message("feed_has_ended", feed=feed, edge=date.fromordinal(last)))
            elif feed in feeds and day.toordinal() < first:
                sentences.append(message("feed_has_not_begun", feed=feed, edge=date.fromordinal(first)))
        return message("sentences", sentences=sentences) if sentences else None

    def remarks_on(self, day: date, modes: Collection[str] = ()) -> list[Message]:
        """Messages saying that a covered day has next to no service, or lacks the service of a feed or a mode.

        A minor mode is remarked on only if it is among `modes`.
        """
        return self.levels.remarks(day.toordinal(), modes) if self.covers(day) else []

    def usual_day(self, day: date) -> date:
        """The date to suggest: the first day of usual service from `day` on, or else the last such day."""
        return date.fromordinal(self.levels.nearest_usual(day.toordinal()))

    def nearest_service(self, day: date, services: np.ndarray | None = None) -> date | None:
        """The first day from `day` on when one of the services runs, or else the last day when one does.

        By default, any service counts.
        """
        bits = np.bitwise_or.reduce(self.service_weekdays[:, [self.any_service] if services is None else services], 1)
        starts, periods = self.period_start.tolist(), np.flatnonzero(bits).tolist()
        later = ((d, p) for p in periods for d in range(max(starts[p], day.toordinal()), starts[p + 1]))
        last = ((d, p) for p in reversed(periods) for d in reversed(range(starts[p], starts[p + 1])))
        return next((date.fromordinal(d) for d, p in chain(later, last) if bits[p] & weekday_bit(d)), None)

    def next_service(self, day: date) -> date | None:
        """The first day from `day` on when anything runs."""
        nearest = self.nearest_service(day)
        return nearest if nearest and nearest >= day else None

    def next_usual_service(self, day: date) -> date | None:
        """Like `next_service`, but ignores the few runs before the usual service begins or after it ends."""
        found = self.next_service(max(day, date.fromordinal(self.levels.first_usual[WHOLE])))
        return found if found and found.toordinal() <= self.levels.last_usual[WHOLE] else None

    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezones[0])).date()

    def leaves_gap_after(self, old: "Calendar") -> bool:
        """Whether, from today, any service or the usual service begins later in this calendar than in `old`."""
        today = self.today()
        waits_for_any = _is_later(self.next_service(today), old.next_service(today))
        return waits_for_any or _is_later(self.next_usual_service(today), old.next_usual_service(today))

    def days(self, span: range, epoch: int) -> Days:
        """These service days as the kernels read them, with their starts in seconds from `epoch`."""
        ordinals, starts, weekdays = _day_columns(span, *self.timezones)
        days = np.empty(starts.shape, DAY)
        days["start"], days["period"], days["weekday"] = starts - epoch, self.period(ordinals), weekdays
        return Days(days, self.service_weekdays)


def _is_later(day: date | None, other: date | None) -> bool:
    """None stands for never, which is later than any date."""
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


class Daytime(NamedTuple):
    """Tighter ALT potentials for the usual rider, on journeys that lie within one of the WINDOWS of a weekday.

    timetable/build/bounds.py builds them, and says why they are tighter.
    """

    period_start: np.ndarray  # as the calendar's; empty if there are no such bounds
    other_days: np.ndarray  # per period: weekday bits of the days when a non-weekday service runs, so no window holds
    potentials: np.ndarray  # [window, boarding point, k], as in `Bounds`
    seconds: np.ndarray  # [window, hop]: the time of each of the usual hops in that window, or NEVER


NO_DAYTIME = Daytime(*[read_only(np.empty(0, np.int32))] * 4)


def daytime_potentials(daytime: Daytime, calendar: Calendar, start: int, end: int) -> np.ndarray | None:
    """The potentials of a window that contains both instants, or None if no daytime bounds hold then."""
    if not len(daytime.period_start):
        return None
    for day in range(utc_day(start) - 1, utc_day(start) + 2):
        start_of_day = day_start(day, calendar.timezones[0])
        earliest, latest = (start - start_of_day) / 3600, (end - start_of_day) / 3600
        if earliest < WINDOWS[0][0] or latest > WINDOWS[-1][1]:
            continue
        for window, (first, last) in enumerate(WINDOWS):
            if first <= earliest and latest <= last:
                if daytime.other_days.item(daytime.period_start.searchsorted(day, "right") - 1) & weekday_bit(day):
                    return None
                return daytime.potentials[window]
    return None
