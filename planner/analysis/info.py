"""What `planner info` reports about a feed: its contents, its service week by week, and its problems."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from planner.base.arrays import NONE
from planner.base.clock import clock_text, weekday_of
from planner.base.declared import Declared, about
from planner.base.messages import plural
from planner.base.terminal import printable
from planner.feeds.gtfs.codes import HOP_CALL, WINDOW_CALL, ZONE
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.tariff import unpack
from planner.results.fares.fare import FareInfo, fare_info_lines
from planner.results.on_demand import ServiceKind, kind_of
from planner.results.on_vehicle import Notes
from planner.timetable.calendar import Calendar
from planner.timetable.names import Names
from planner.timetable.service_levels import WHOLE, ServiceLevels
from planner.timetable.tables import Timetable

_PRINTED_AGENCIES, _PRINTED_LINES, _PRINTED_WEEKS = 10, 12, 15
_KINDS = {"flexible": "comes on request", "deviation": "leaves its route on request", "hail": "stops along its route"}
_FEED_FIELDS = ("name", "publisher", "version", "default_lang", "ignored")


class StreetInfo(Declared):
    """The street map in use."""

    maps: Annotated[list[str], about("The names of its extracts.")]
    junctions: Annotated[int, about("How many junctions its graph has.")]
    broken_ways: Annotated[int, about("Ways that were cut where a node is missing or misplaced.")]
    stops_off_map: Annotated[int, about("Stops with service that join no way. Their walks are estimates.")]


class Weeks(Declared):
    """One week's service, or that of several alike."""

    first: Annotated[date, about("The Monday on which they begin.")]
    last: Annotated[date, about("The Sunday on which they end.")]
    runs: Annotated[
        list[int | None],
        about("How many runs each day has, from Monday to Sunday. Null for a day that is not covered."),
    ]
    thin: Annotated[list[bool], about("For each day: whether it has next to no service, compared with a usual day.")]


class ServicePart(Declared):
    """One of several feeds, or a mode, whose usual service begins late or ends early."""

    feed: Annotated[str | None, about("The feed's name. Null unless the part is a feed's.")]
    mode: Annotated[str | None, about("The mode. Null unless the part is a mode's.")]
    first_usual_date: Annotated[date, about("The first day with its usual service.")]
    last_usual_date: Annotated[date, about("The last day with its usual service.")]


class Service(Declared):
    """How much runs, and when."""

    first_usual_date: Annotated[date, about("The first day on which every main feed and mode has its usual service.")]
    last_usual_date: Annotated[date, about("The last day on which every main feed and mode has its usual service.")]
    usual_runs: Annotated[list[int], about("How many runs a usual day has, from Monday to Sunday.")]
    weeks: Annotated[list[Weeks], about("The whole timetable, by week.")]
    parts: Annotated[list[ServicePart], about("The feeds and modes that begin late or end early.")]


class OnDemandLine(Declared):
    """One kind of on-demand service on one line."""

    line: Annotated[str, about("The name that riders see.")]
    line_id: Annotated[str, about("The feed's route_id.")]
    kind: Annotated[ServiceKind, about("As on a leg.")]
    trips: Annotated[int, about("How many trips offer it.")]
    zones: Annotated[int, about("How many zones they serve.")]
    stops: Annotated[int, about("How many stops they serve within a time window.")]
    start: Annotated[str, about("HH:MM:SS at which it begins, on the day when that is earliest.")]
    end: Annotated[str, about("HH:MM:SS at which it ends, on the day when that is latest.")]


class Info(Declared):
    feeds: Annotated[
        list[dict[str, Any]],
        about("Name, publisher, version, default language, and the files and columns that are ignored."),
    ]
    agencies: Annotated[list[str], about("The names of the operators that have service.")]
    time_zones: Annotated[list[str], about("The timetable's IANA time zones, such as Europe/Helsinki.")]
    modes: Annotated[dict[str, int], about("How many lines have service, by mode.")]
    counts: Annotated[dict[str, int], about("How many stops, lines, trips, runs and calls it has.")]
    first_date: Annotated[date, about("The first day that it covers.")]
    last_date: Annotated[date, about("The last day that it covers.")]
    days_left: Annotated[int, about("Days of service after today. Negative once the feed has ended.")]
    service: Annotated[Service, about("How much runs in each week.")]
    on_demand: Annotated[list[OnDemandLine], about("The on-demand service that journeys can use.")]
    fares: Annotated[list[FareInfo], about("The fares of each feed that has any.")]
    problems: list[FeedProblem]
    streets: Annotated[StreetInfo | None, about("The street map in use. Null without one.")]
    notes: Notes

    def as_text(self) -> str:
        left = (
            f"ended {plural(-self.days_left, 'day')} ago"
            if self.days_left < 0
            else f"{plural(self.days_left, 'day')} left"
        )
        more = f" and {len(self.agencies) - _PRINTED_AGENCIES} more" if len(self.agencies) > _PRINTED_AGENCIES else ""
        rows = {
            "Feed": [
                ", ".join(filter(None, (feed["name"], feed["publisher"], feed["version"]))) for feed in self.feeds
            ],
            "Agencies": [", ".join(self.agencies[:_PRINTED_AGENCIES]) + more],
            "Time zone": [", ".join(self.time_zones)],
            "Lines": [", ".join(f"{count:,} {mode}" for mode, count in self.modes.items())],
            "Size": [", ".join(f"{count:,} {name}" for name, count in self.counts.items())],
            "Dates": [f"{self.first_date} to {self.last_date} ({left})", *_usual_dates(self)],
            "Runs": _week_lines(self.service, today=self.last_date - timedelta(self.days_left)),
            "On demand": _on_demand_lines(self.on_demand),
            "Streets": [streets_text(self.streets)],
            "Fares": fare_info_lines(self.fares, several_feeds=len(self.feeds) > 1),
            "Problems": [str(problem) for problem in self.problems] or ["none"],
            "Ignored": [text for feed in self.feeds for text in feed["ignored"]] or ["nothing"],
        }
        lines = [f"{'' if n else title:<11}{text}" for title, texts in rows.items() for n, text in enumerate(texts)]
        return printable("\n".join([*lines, *self.notes]))


def describe(timetable: Timetable, notes: list[str]) -> Info:
    calendar, lines = timetable.calendar, timetable.lines
    is_used = np.zeros(len(lines.id), bool)
    is_used[timetable.trips.line] = is_used[timetable.on_demand.trips["line"]] = True
    used, modes = np.flatnonzero(is_used).tolist(), lines.mode.all()
    agencies = [timetable.agencies.name[agency] for agency in np.unique(lines.agency[used]).tolist()]
    return Info(
        feeds=[{field: feed[field] for field in _FEED_FIELDS} for feed in timetable.about["feeds"]],
        agencies=list(dict.fromkeys(agencies)),
        time_zones=calendar.timezones,
        modes=dict(Counter(modes[line] for line in used).most_common()),
        counts={
            "stops": int(np.count_nonzero(timetable.are_served() & (timetable.stops.kind != ZONE))),
            "lines": len(used),
            "trips": len(timetable.trips.id) + int(np.count_nonzero(timetable.on_demand.trips["trip"] == NONE)),
            "runs": len(timetable.runs),
            "calls": len(timetable.forward.arrivals),
        },
        first_date=date.fromordinal(calendar.first_day),
        last_date=date.fromordinal(calendar.last_day),
        days_left=days_left(calendar),
        service=describe_service(calendar),
        on_demand=_describe_on_demand(timetable),
        fares=[FareInfo.of(feed, tariff) for feed, tariff in unpack(timetable.tariffs.data).items()],
        problems=[FeedProblem(**problem) for problem in timetable.about["problems"]],
        streets=StreetInfo(**timetable.about["streets"]) if timetable.streets.exist else None,
        notes=notes,
    )


def days_left(calendar: Calendar) -> int:
    return calendar.last_day - calendar.today().toordinal()


def _describe_on_demand(timetable: Timetable) -> list[OnDemandLine]:
    service, lines, names = timetable.on_demand, timetable.lines, Names(timetable, None)
    trips_of = defaultdict(list)
    ever_runs = timetable.calendar.service_weekdays[:, service.trips["service"]].any(axis=0)
    for index in np.flatnonzero(ever_runs).tolist():
        trip = service.trip(index)
        trips_of[trip.line, kind_of(trip)].append(index)
    calls = service.calls[np.isin(service.calls["kind"], (WINDOW_CALL, HOP_CALL))]
    found = []
    for (line, kind), trips in sorted(trips_of.items()):
        own = calls[np.isin(calls["trip"], trips)]
        members = np.unique(service.areas_of.owners()[np.isin(service.areas_of.items, own["area"])])
        zones = int(np.count_nonzero(timetable.stops.kind[members] == ZONE))
        found.append(
            OnDemandLine(
                line=names.of_line(line).name,
                line_id=lines.id[line],
                kind=kind,
                trips=len(trips),
                zones=zones,
                stops=len(members) - zones,
                start=clock_text(int(own["earliest"].min())),
                end=clock_text(int(own["latest"].max())),
            )
        )
    return found


def _on_demand_lines(lines: list[OnDemandLine]) -> list[str]:
    texts = []
    for each in lines[:_PRINTED_LINES]:
        counts = {"zone": each.zones, "stop": each.stops, "trip": each.trips}
        size = ", ".join(plural(count, noun) for noun, count in counts.items() if count)
        texts.append(f"{each.line} {_KINDS[each.kind]} between {each.start[:-3]} and {each.end[:-3]}: {size}")
    if len(lines) > _PRINTED_LINES:
        texts.append(f"--json gives {plural(len(lines) - _PRINTED_LINES, 'line')} more.")
    return texts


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
    """The feeds and modes whose service is missing in the timetable's first week or its last."""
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


def _usual_dates(info: Info) -> Iterator[str]:
    service = info.service
    span = service.first_usual_date, service.last_usual_date
    if span != (info.first_date, info.last_date):
        yield f"{span[0]} to {span[1]} with the usual service"
    for part in service.parts:
        yield f"{part.first_usual_date} to {part.last_usual_date} for {' '.join(filter(None, [part.feed, part.mode]))}"


def _week_lines(service: Service, today: date) -> list[str]:
    """The table of runs by week. A long table is cut to the weeks from today on.

    If the usual service has already ended, the weeks round its end are shown instead.
    """
    past, usual = (sum(weeks.last < day for weeks in service.weeks) for day in (today, service.last_usual_date))
    start = past if today <= service.last_usual_date else usual - _PRINTED_WEEKS // 2
    start = max(min(start, len(service.weeks) - _PRINTED_WEEKS), 0)
    shown = service.weeks[start : start + _PRINTED_WEEKS]

    def line(title: str, cells: list[str]) -> str:
        return f"{title:<24}{''.join(f'{cell:>9}' for cell in cells)}".rstrip()

    lines = [line("", [f"{day} " for day in ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")])]
    lines.append(line("usual", [f"{runs:,} " for runs in service.usual_runs]))
    for weeks in shown:
        days = zip(weeks.runs, weeks.thin, strict=True)
        cells = ["" if runs is None else f"{runs:,}{'!' if is_thin else ' '}" for runs, is_thin in days]
        lines.append(line(f"{weeks.first} to {weeks.last}", cells))
    if any(any(weeks.thin) for weeks in shown):
        lines.append("! marks next to no service.")
    if len(shown) < len(service.weeks):
        lines.append(f"--json gives {plural(len(service.weeks) - len(shown), 'row')} more.")
    return lines


def streets_text(streets: StreetInfo | None) -> str:
    if streets is None:
        return "none, so walks are estimates"
    parts = [f"{', '.join(streets.maps)}: {plural(streets.junctions, 'junction')}"]
    if streets.stops_off_map:
        parts.append(f"{plural(streets.stops_off_map, 'stop')} off the map, with estimated walks")
    if streets.broken_ways:
        parts.append(f"{plural(streets.broken_ways, 'way')} cut where a node is missing or misplaced")
    return "; ".join(parts)
