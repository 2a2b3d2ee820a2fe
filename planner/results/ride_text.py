"""Words for lines and times, which journeys and boards share."""

from datetime import datetime

from planner.base.amounts import duration_text
from planner.base.messages import said
from planner.results.types import OnVehicle


def time_between(start: datetime, end: datetime) -> str:
    """As the printed times have it, which drop their seconds."""
    printed = end.replace(second=0) - start.replace(second=0)
    return duration_text((printed or end - start).total_seconds())


def lateness(live: datetime, scheduled: datetime) -> str:
    if live.replace(second=0) == scheduled.replace(second=0):
        return said("on_time")
    return said(
        "late" if live > scheduled else "early", time=time_between(*sorted((live, scheduled))), scheduled=scheduled
    )


def other_day(moment: datetime, known: datetime) -> str:
    return said("other_day", day=moment) if moment.date() != known.date() else ""


def line_text(ride: OnVehicle) -> str:
    if ride.mode == "other":
        return said("line", line=ride.line)
    return said("line_of_mode", mode=ride.submode or ride.mode, line=ride.line)
