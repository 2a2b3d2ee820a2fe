"""What an analyst's questions return."""

from datetime import date, datetime
from typing import Annotated, Any

from msgspec import UNSET, UnsetType, field

from planner.base.printing import Declared, about
from planner.fares.results import FareInfo
from planner.gtfs.problems import Problem
from planner.journeys.results import Notes
from planner.timetable.entities import Stop


class ReachedStop(Declared, kw_only=True):
    stop_id: str | None
    name: str
    lat: float | None
    lon: float | None
    arrival: Annotated[datetime, about("The earliest, unless arrive_by was asked.")] | UnsetType = UNSET
    departure: Annotated[datetime, about("The latest, if arrive_by was asked.")] | UnsetType = UNSET
    travel_time: Annotated[int, about("Seconds from the asked time.")]
    transfers: int


class ReachedStops(Declared, kw_only=True):
    origin: Stop = field(name="from")
    time: datetime
    arrive_by: bool
    minutes: float
    window: Annotated[int | None, about("Minutes of setting out, over which each travel time is the median.")]
    stops: Annotated[list[ReachedStop], about("The nearest in time first.")]
    notes: Notes


class StreetInfo(Declared):
    maps: list[str]
    junctions: int
    broken_ways: Annotated[int, about("Ways that were cut where a node is missing or misplaced.")]
    stops_off_map: Annotated[int, about("Stops with service that join no way. Their walks are estimates.")]


class Weeks(Declared):
    """One week's service, or that of several alike."""

    first: Annotated[date, about("A Monday.")]
    last: Annotated[date, about("A Sunday.")]
    runs: Annotated[list[int | None], about("From Monday to Sunday. Null for a day that is not covered.")]
    thin: Annotated[list[bool], about("For each of those: it has next to no service beside the usual.")]


class ServicePart(Declared):
    """One of several feeds, or a mode, whose usual service begins late or ends early."""

    feed: str | None
    mode: str | None
    first_usual_date: date
    last_usual_date: date


class Service(Declared):
    first_usual_date: Annotated[date, about("From which every main feed and mode has its usual service.")]
    last_usual_date: date
    usual_runs: Annotated[list[int], about("From Monday to Sunday.")]
    weeks: list[Weeks]
    parts: list[ServicePart]


class Info(Declared):
    feeds: Annotated[
        list[dict[str, Any]], about("Name, publisher, version, and the files and columns that are ignored.")
    ]
    agencies: list[str]
    time_zones: list[str]
    modes: Annotated[dict[str, int], about("Lines with service.")]
    counts: dict[str, int]
    first_date: date
    last_date: date
    days_left: Annotated[int, about("After today. Negative once the feed has ended.")]
    service: Service
    fares: Annotated[list[FareInfo], about("For each feed that has any.")]
    problems: list[Problem]
    streets: Annotated[StreetInfo | None, about("Null without a map.")]
    notes: Notes
