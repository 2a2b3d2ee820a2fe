"""What /health says of a host."""

import time
from datetime import UTC, datetime
from typing import Any

from planner.server.host import Host
from planner.timetable.calendar import Calendar

_LONGEST_PAUSE = 7  # days: a feed with service once a week is still in use


def health_of(host: Host) -> dict[str, Any]:
    city, feed = host.city, host.feed
    info, live = city.info(), _live_health(city.current(int(time.time())).live.about)
    error = " ".join(filter(None, [feed.error, *host.failures.values()])) or None
    notes = list(info.notes)
    if lapse := _lapse(city.timetable.calendar):
        notes.append(lapse)
    dates = {"first_date": str(info.first_date), "last_date": str(info.last_date), "days_left": info.days_left}
    troubled = error or lapse or (live and (live["errors"] or live["age"] is None))
    return {
        "status": "degraded" if troubled else "ok",
        "feed": {"version": city.version, **dates, "notes": notes},
        "refresh": {"loaded": _utc(feed.loaded), "checked": _utc(feed.checked), "error": error},
        "live": live,
    }


def _lapse(calendar: Calendar) -> str | None:
    """Why the feed is of no use to today's riders, if it is not."""
    today = calendar.today()
    next_day = calendar.next_service(today)
    if next_day is None:
        return "The feed has run out."
    if not calendar.covers(today) or (next_day - today).days >= _LONGEST_PAUSE:
        return f"The feed has no service until {next_day}."
    return None


def _live_health(about: dict[str, Any]) -> dict[str, Any] | None:
    if not about:
        return None
    total = about["matched"] + sum(about["unmatched"].values())
    return {
        "age": about["as_of"] and round(time.time() - about["as_of"]),
        "match_rate": about["matched"] / total if total else None,
        **{name: about[name] for name in ("matched", "unmatched", "errors")},
    }


def _utc(instant: float | None) -> str | None:
    return datetime.fromtimestamp(instant, UTC).isoformat("T", "seconds") if instant else None
