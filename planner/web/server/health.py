"""What /health says of a host."""

import time
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal

from planner.base.printing import Declared, about
from planner.timetable.calendar import Calendar
from planner.web.server.host import Host

_LONGEST_PAUSE = 7  # days: a feed with service once a week is still in use


class FeedHealth(Declared):
    """The timetable in use."""

    version: Annotated[str, about("A text that changes whenever the feeds do.")]
    first_date: Annotated[date, about("The first day that it covers.")]
    last_date: Annotated[date, about("The last day that it covers.")]
    days_left: Annotated[int, about("Days of service after today. Negative once the feed has ended.")]
    notes: Annotated[list[str], about("Remarks on the feed, such as that it has no service now.")]


class Refresh(Declared):
    """The checks for a newer feed."""

    loaded: Annotated[datetime, about("When the feed in use was loaded, in UTC.")]
    checked: Annotated[datetime | None, about("When a newer one was last looked for.")]
    error: Annotated[str | None, about("Why updates fail. Null while they do not.")]


class LiveHealth(Declared):
    """The live data in use."""

    age: Annotated[int | None, about("The live data's age in seconds. Null while there is none to use.")]
    match_rate: Annotated[float | None, about("The share of trip updates that were matched, from 0 to 1.")]
    matched: Annotated[int, about("How many trip updates were matched to a run.")]
    unmatched: Annotated[dict[str, int], about("Trip updates, by the code of the cause.")]
    not_applied: Annotated[dict[str, int], about("Calls, detours, closures and vehicles, by the code of their kind.")]
    errors: Annotated[list[str], about("What is wrong with each source that fails.")]


class Health(Declared):
    """The state of the server."""

    status: Annotated[
        Literal["ok", "degraded"],
        about("ok; or degraded while an update or a live source fails, or the feed has no service."),
    ]
    feed: Annotated[FeedHealth, about("The timetable in use.")]
    refresh: Annotated[Refresh, about("The checks for a newer feed.")]
    live: Annotated[LiveHealth | None, about("The live data in use. Null if none was asked for.")]


def health_of(host: Host) -> Health:
    city, feed = host.city, host.feed
    info, live = city.info(), _live_health(city.current(int(time.time())).live.about)
    error = " ".join(filter(None, [feed.error, *host.failures.values()])) or None
    notes = list(info.notes)
    if lapse := _lapse(city.timetable.calendar):
        notes.append(lapse)
    troubled = error or lapse or (live and (live.errors or live.age is None))
    return Health(
        status="degraded" if troubled else "ok",
        feed=FeedHealth(city.version, info.first_date, info.last_date, info.days_left, notes),
        refresh=Refresh(_utc(feed.loaded), _utc(feed.checked) if feed.checked else None, error),
        live=live,
    )


def _lapse(calendar: Calendar) -> str | None:
    """Why the feed is of no use to today's riders, if it is not."""
    today = calendar.today()
    next_day = calendar.next_service(today)
    if next_day is None:
        return "The feed has run out."
    if not calendar.covers(today) or (next_day - today).days >= _LONGEST_PAUSE:
        return f"The feed has no service until {next_day}."
    first, last = calendar.levels.usual_span()
    if not first <= today.toordinal() <= last:
        return " ".join(map(str, calendar.remarks_on(today))) or None
    return None


def _live_health(live: dict[str, Any]) -> LiveHealth | None:
    if not live:
        return None
    total = live["matched"] + sum(live["unmatched"].values())
    return LiveHealth(
        age=None if live["as_of"] is None else round(time.time() - live["as_of"]),
        match_rate=live["matched"] / total if total else None,
        matched=live["matched"],
        unmatched=live["unmatched"],
        not_applied=live["not_applied"],
        errors=live["errors"],
    )


def _utc(instant: float) -> datetime:
    return datetime.fromtimestamp(int(instant), UTC)
