"""What an answer says of the live data behind it."""

import math
import time
from collections import Counter

from planner.base.clock import local
from planner.base.messages import Message, message
from planner.timetable.tables import NOT_LIVE, Timetable


def unless_stale(overlay: Timetable, base: Timetable) -> Timetable:
    """The overlay until its live data expires, and after that the base timetable."""
    if (overlay.live.about.get("expires") or math.inf) >= time.time():
        return overlay
    return as_stale(overlay, base)


def as_stale(overlay: Timetable, base: Timetable) -> Timetable:
    """The base timetable, marked so that answers say that the live data is out of date."""
    return base._replace(live=NOT_LIVE._replace(about=overlay.live.about | {"as_of": None, "stale": True}))


def live_notes(timetable: Timetable) -> list[Message]:
    about = timetable.live.about
    if not about:
        return []
    if about.get("stale"):
        return [message("live_stale")]
    if about["as_of"] is None:
        return [message("live_missing", errors=about["errors"])]
    as_of = local(int(about["as_of"]), timetable.calendar.timezones[0])
    matched, partly = about["matched"], about["partly"]
    total, unmatched, others = matched + sum(about["unmatched"].values()), about["unmatched"], about["not_applied"]
    if not total:
        summary = message("live_without_updates", time=as_of)
    elif partly:
        causes = _counted(Counter(unmatched) + Counter(others))
        summary = message(
            "live_partly_applied", time=as_of, whole=matched - partly, partly=partly, total=total, causes=causes
        )
    elif unmatched:
        summary = message("live_partly_matched", time=as_of, matched=matched, total=total, causes=_counted(unmatched))
    else:
        summary = message("live_matched", time=as_of, matched=matched, total=total)
    rest = [message("live_not_applied", causes=_counted(others))] if others and not partly else []
    return [summary, *rest, *(message("live_error", error=error) for error in about["errors"])]


def _counted(counts: dict[str, int]) -> list[Message]:
    return [message("counted", count=count, cause=message(code)) for code, count in counts.items()]
