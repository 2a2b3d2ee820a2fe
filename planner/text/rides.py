"""Words for lines and times, which journeys and boards share."""

from datetime import datetime

from planner.base.terminal import duration_text
from planner.journeys.results import OnVehicle


def time_between(start: datetime, end: datetime) -> str:
    """As the printed times have it, which drop their seconds."""
    printed = end.replace(second=0) - start.replace(second=0)
    return duration_text((printed or end - start).total_seconds())


def lateness(live: datetime, scheduled: datetime) -> str:
    if live.replace(second=0) == scheduled.replace(second=0):
        return "on time"
    word = "late" if live > scheduled else "early"
    return f"{time_between(*sorted((live, scheduled)))} {word}, timetabled at {scheduled:%H:%M}"


def other_day(moment: datetime, known: datetime) -> str:
    return f" ({moment:%a} {moment.day} {moment:%b})" if moment.date() != known.date() else ""


def line_text(ride: OnVehicle) -> str:
    return f"{'line' if ride.mode == 'other' else ride.submode or ride.mode} {ride.line}"
