"""How many runs each day has, and which days are *thin*: with next to no service, compared with the usual."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

import numpy as np

from planner.base.clock import weekday_of
from planner.base.messages import Message, message

WHOLE = 0  # the part that is the whole timetable
LOW = 1 / 4  # a day with less than this share of the usual runs is thin, unless it is a holiday
_LONGEST_HOLIDAY = 5  # days
# A mode with less than this share of all runs, such as a summer ferry, is remarked on only if a question concerns it.
_MINOR = 1 / 100


class ServiceLevels(NamedTuple):
    """Counts of runs by *part*: the whole timetable, each of several feeds, and each regular mode of a feed."""

    period_start: np.ndarray  # as in the calendar, before live data
    runs: np.ndarray  # [period, weekday, part]
    usual: np.ndarray  # [weekday, part]: the runs in a week of full service
    first_usual: list[int]  # per part: the day on which its usual service begins
    last_usual: list[int]
    feed: list[str]  # per part, or ""
    mode: list[str]

    def of_feed(self, feed: str) -> "ServiceLevels":
        """The levels with one of several feeds as the whole. For a feed that never runs, they are unchanged."""
        if feed not in self.feed:
            return self
        part = self.feed.index(feed)  # a feed comes before its modes
        first, last = [self.first_usual[part]], [self.last_usual[part]]
        return ServiceLevels(self.period_start, self.runs[..., [part]], self.usual[:, [part]], first, last, [""], [""])

    def runs_on(self, day: int, part: int = WHOLE) -> int:
        return self.runs.item(self.period_start.searchsorted(day, "right") - 1, weekday_of(day), part)

    def usual_on(self, day: int, part: int = WHOLE) -> int:
        return self.usual.item(weekday_of(day), part)

    def is_thin(self, day: int, part: int = WHOLE) -> bool:
        """Whether a day has next to no service compared with the usual for its weekday, and is not a holiday."""
        return self.runs_on(day, part) < LOW * self.usual_on(day, part) and not self._is_holiday(day, part)

    def _is_full(self, day: int, part: int = WHOLE) -> bool:
        runs = self.runs_on(day, part)
        return runs > 0 and runs >= LOW * self.usual_on(day, part)

    def _is_holiday(self, day: int, part: int) -> bool:
        """Whether a day lies in a short break in full service, with at least half the runs of a week's quietest day."""
        runs, quietest = self.runs_on(day, part), self.usual[:, part].min()
        if runs < quietest / 2:
            return False
        first, last = self.first_usual[part], self.last_usual[part]
        before = range(max(day - _LONGEST_HOLIDAY, first), min(day, last + 1))
        after = range(max(day + 1, first), min(day + _LONGEST_HOLIDAY, last) + 1)
        is_full_on_side = [any(self._is_full(each, part) for each in days) for days in (before, after)]
        # A day with a Sunday's service may be the timetable's first or last, so full service on one side is enough.
        if 0 < runs <= 2 * quietest:
            return any(is_full_on_side)
        return all(is_full_on_side)

    def lapsed_parts(self, day: int) -> list[int]:
        """The feeds and modes that are thin because their service has ended, or has not begun."""
        parts = range(WHOLE + 1, len(self.feed))
        outside = [part for part in parts if not self.first_usual[part] <= day <= self.last_usual[part]]
        lapsed = [part for part in outside if self.is_thin(day, part)]
        whole_feeds = {self.feed[part] for part in lapsed if not self.mode[part]}
        return [part for part in lapsed if not (self.mode[part] and self.feed[part] in whole_feeds)]

    def remarks(self, day: int, modes: Collection[str]) -> list[Message]:
        if not self.is_thin(day):
            parts = [part for part in self.lapsed_parts(day) if self._is_main(part) or self.mode[part] in modes]
            return [self._lapse(day, part) for part in parts]
        runs, usual, nearest = self.runs_on(day), self.usual_on(day), self.nearest_usual(day)
        code = "thin_day" if runs else "empty_day"
        lapsed_feeds = [self._lapse(day, part) for part in self.lapsed_parts(day) if not self.mode[part]]
        thin = message(code, day=date.fromordinal(day), runs=runs, usual=usual, nearest=date.fromordinal(nearest))
        return [*lapsed_feeds, thin]

    def feed_spans(self) -> dict[str, tuple[int, int]]:
        """The first and the last day on which each of several feeds runs anything."""
        spans, starts = {}, self.period_start.tolist()
        for part, feed in enumerate(self.feed):
            if feed and not self.mode[part]:
                periods = np.flatnonzero(self.runs[:, :, part].any(axis=1)).tolist()
                first = (day for each in periods for day in range(starts[each], starts[each + 1]))
                last = (day for each in periods[::-1] for day in reversed(range(starts[each], starts[each + 1])))
                spans[feed] = self._first_with_runs(first, part), self._first_with_runs(last, part)
        return spans

    def _first_with_runs(self, days: Iterable[int], part: int) -> int:
        return next(day for day in days if self.runs_on(day, part))

    def _lapse(self, day: int, part: int) -> Message:
        feed, mode = self.feed[part], self.mode[part]
        if feed and mode:
            service = message("service_of_feed_mode", feed=feed, mode=mode)
        else:
            service = message("service_of_feed", feed=feed) if feed else message("service_of_mode", mode=mode)
        has_ended = day > self.last_usual[part]
        return message(
            "part_has_ended" if has_ended else "part_has_not_begun",
            service=service,
            edge=date.fromordinal(self.last_usual[part] if has_ended else self.first_usual[part]),
            day=date.fromordinal(day),
            runs=self.runs_on(day, part),
            usual=self.usual_on(day, part),
        )

    def _is_main(self, part: int) -> bool:
        return not self.mode[part] or self.usual[:, part].sum() >= _MINOR * self.usual[:, WHOLE].sum()

    def usual_span(self) -> tuple[int, int]:
        """The first and last day of usual service in all the main parts, or if they share no day, in the whole."""
        main = [part for part in range(len(self.feed)) if self._is_main(part)]
        first, last = max(self.first_usual[part] for part in main), min(self.last_usual[part] for part in main)
        if first <= last and self._is_full(first) and self._is_full(last):
            return first, last
        return self.first_usual[WHOLE], self.last_usual[WHOLE]

    def nearest_usual(self, day: int) -> int:
        """The first day of usual service from `day` on, or else the last such day."""
        first, last = self.usual_span()
        day = max(day, first)
        while day < last:
            end = self.period_start.item(self.period_start.searchsorted(day, "right"))
            for each in range(day, min(day + 7, end, last)):  # a period's weeks are all alike
                if self._is_full(each):
                    return each
            day = end
        return last
