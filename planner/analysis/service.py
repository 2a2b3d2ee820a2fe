"""A timetable's service, week by week."""

from datetime import date
from itertools import pairwise

import numpy as np

from planner.analysis.results import Service, ServicePart, Weeks
from planner.base.days import weekday_of
from planner.timetable.calendar import Calendar
from planner.timetable.service_levels import WHOLE, ServiceLevels


def describe_service(calendar: Calendar) -> Service:
    levels = calendar.levels
    first, last = levels.usual_span()
    return Service(
        first_usual_date=date.fromordinal(first),
        last_usual_date=date.fromordinal(last),
        usual_runs=levels.usual[:, WHOLE].tolist(),
        weeks=_weeks(calendar),
        parts=[_part(levels, part) for part in _lapsing_parts(calendar)],
    )


def _weeks(calendar: Calendar) -> list[Weeks]:
    levels, covered = calendar.levels, range(calendar.first_day, calendar.last_day + 1)
    # Only a week beside a period's edge can differ from the week before it.
    edges = np.concatenate([levels.period_start, [covered.start, covered.stop]])
    near = np.clip(np.add.outer(edges, [-7, 0, 7, 14]), covered.start, covered.stop + 6)
    found: list[Weeks] = []
    for monday, following in pairwise(np.unique(near - weekday_of(near)).tolist()):
        days = range(monday, monday + 7)
        runs = [levels.runs_on(day) if day in covered else None for day in days]
        thin = [day in covered and levels.is_thin(day) for day in days]
        sunday = date.fromordinal(min(following - 1, date.max.toordinal()))
        if found and (found[-1].runs, found[-1].thin) == (runs, thin):
            found[-1].last = sunday
        else:
            found.append(Weeks(date.fromordinal(monday), sunday, runs, thin))
    return found


def _lapsing_parts(calendar: Calendar) -> list[int]:
    """Those that are missing in the timetable's first week or its last."""
    levels, covered = calendar.levels, range(calendar.first_day, calendar.last_day + 1)
    days = {*covered[:7], *covered[-7:]}
    return sorted({part for day in days for part in levels.lapsed_parts(day)})


def _part(levels: ServiceLevels, part: int) -> ServicePart:
    return ServicePart(
        feed=levels.feed[part] or None,
        mode=levels.mode[part] or None,
        first_usual_date=date.fromordinal(levels.first_usual[part]),
        last_usual_date=date.fromordinal(levels.last_usual[part]),
    )
