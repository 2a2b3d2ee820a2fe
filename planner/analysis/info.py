"""What is in a feed."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from planner.base.terminal import plural, printable
from planner.gtfs.problems import Problem
from planner.timetable.tables import Timetable


@dataclass(frozen=True)
class Info:
    feeds: list[dict[str, Any]]  # name, publisher, version, and the files and columns that are ignored
    agencies: list[str]
    time_zones: list[str]
    modes: dict[str, int]  # lines with service
    counts: dict[str, int]
    first_date: date
    last_date: date
    days_left: int  # after today; negative once the feed has ended
    problems: list[Problem]
    notes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"first_date": self.first_date.isoformat(), "last_date": self.last_date.isoformat()}

    def __str__(self) -> str:
        ended = f"ended {plural(-self.days_left, 'day')} ago"
        more = f" and {len(self.agencies) - 10} more" if len(self.agencies) > 10 else ""
        rows = {
            "Feed": [", ".join(filter(None, (f["name"], f["publisher"], f["version"]))) for f in self.feeds],
            "Agencies": [", ".join(self.agencies[:10]) + more],
            "Time zone": [", ".join(self.time_zones)],
            "Lines": [", ".join(f"{count:,} {mode}" for mode, count in self.modes.items())],
            "Size": [", ".join(f"{count:,} {name}" for name, count in self.counts.items())],
            "Dates": [
                f"{self.first_date} to {self.last_date} "
                f"({ended if self.days_left < 0 else plural(self.days_left, 'day') + ' left'})"
            ],
            "Problems": [str(problem) for problem in self.problems] or ["none"],
            "Ignored": [text for feed in self.feeds for text in feed["ignored"]] or ["nothing"],
        }
        lines = [f"{'' if n else title:<11}{text}" for title, texts in rows.items() for n, text in enumerate(texts)]
        return printable("\n".join([*lines, *self.notes]))


def describe(timetable: Timetable, notes: list[str]) -> Info:
    calendar, lines = timetable.calendar, timetable.lines
    used = np.unique(timetable.trips.line).tolist()
    last = date.fromordinal(calendar.last_day)
    agencies = [timetable.agencies.name[agency] for agency in np.unique(lines.agency[used]).tolist()]
    return Info(
        feeds=timetable.about["feeds"],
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
        days_left=(last - datetime.now(ZoneInfo(calendar.timezones[0])).date()).days,
        problems=[Problem(**problem) for problem in timetable.about["problems"]],
        notes=notes,
    )
