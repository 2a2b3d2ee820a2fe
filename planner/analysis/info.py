"""What is in a feed."""

from collections import Counter
from datetime import date

import numpy as np

from planner.analysis.results import Info, StreetInfo
from planner.analysis.service import describe_service
from planner.feeds.gtfs.fares_tariff import unpack
from planner.feeds.gtfs.problems import Problem
from planner.results.fares.results import FareInfo
from planner.timetable.tables import Timetable

_FEED_FIELDS = ("name", "publisher", "version", "default_lang", "ignored")


def describe(timetable: Timetable, notes: list[str]) -> Info:
    calendar, lines = timetable.calendar, timetable.lines
    used = np.unique(timetable.trips.line).tolist()
    last = date.fromordinal(calendar.last_day)
    agencies = [timetable.agencies.name[agency] for agency in np.unique(lines.agency[used]).tolist()]
    return Info(
        feeds=[{field: feed[field] for field in _FEED_FIELDS} for feed in timetable.about["feeds"]],
        agencies=list(dict.fromkeys(agencies)),
        time_zones=calendar.timezones,
        modes=dict(Counter(lines.mode[line] for line in used).most_common()),
        counts={
            "stops": int(np.count_nonzero(np.diff(timetable.stops.lines.first))),
            "lines": len(used),
            "trips": len(timetable.trips.id),
            "runs": len(timetable.runs),
            "calls": len(timetable.forward.arrivals),
        },
        first_date=date.fromordinal(calendar.first_day),
        last_date=last,
        days_left=(last - calendar.today()).days,
        service=describe_service(calendar),
        fares=[FareInfo.of(feed, tariff) for feed, tariff in unpack(timetable.tariffs.data).items()],
        problems=[Problem(**problem) for problem in timetable.about["problems"]],
        streets=StreetInfo(**timetable.about["streets"]) if timetable.streets.exist else None,
        notes=notes,
    )
