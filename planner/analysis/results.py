"""What an analyst's questions return."""

from datetime import date, datetime
from typing import Annotated, Any

from msgspec import UNSET, UnsetType, field

from planner.base.printing import Declared, about
from planner.feeds.gtfs.problems import Problem
from planner.results.fares.results import FareInfo
from planner.results.types import Cautions, Language, Notes
from planner.timetable.entities import Stop


class ReachedStop(Declared, kw_only=True):
    """A stop that is within the time."""

    stop_id: Annotated[str | None, about("The feed's id, which can be given as a place.")]
    name: Annotated[str, about("The name that riders see.")]
    lat: Annotated[float | None, about("Latitude in degrees. Null where it is not known.")]
    lon: Annotated[float | None, about("Longitude in degrees. Null where it is not known.")]
    arrival: Annotated[datetime, about("The earliest arrival there, unless arrive_by was asked.")] | UnsetType = UNSET
    departure: Annotated[datetime, about("The latest departure from there, if arrive_by was asked.")] | UnsetType = (
        UNSET
    )
    travel_time: Annotated[int, about("Seconds from the asked time.")]
    transfers: Annotated[int, about("How many changes of vehicle the way there has.")]


class ReachedStops(Declared, kw_only=True):
    """The stops within some minutes of a place."""

    origin: Annotated[Stop, about("The place, as it was understood.")] = field(name="from")
    time: Annotated[datetime, about("The time that was asked.")]
    arrive_by: Annotated[bool, about("That time is one of arrival, so these stops are those to come from.")]
    minutes: Annotated[float, about("The longest travel time that was allowed, in minutes.")]
    window: Annotated[int | None, about("Minutes of setting out, over which each travel time is the median.")]
    stops: Annotated[list[ReachedStop], about("The nearest in time first.")]
    cautions: Cautions
    notes: Notes
    lang: Language = UNSET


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
    thin: Annotated[list[bool], about("For each of those: it has next to no service beside the usual.")]


class ServicePart(Declared):
    """One of several feeds, or a mode, whose usual service begins late or ends early."""

    feed: Annotated[str | None, about("The feed's name. Null unless the part is a feed's.")]
    mode: Annotated[str | None, about("The mode. Null unless the part is a mode's.")]
    first_usual_date: Annotated[date, about("The first day with its usual service.")]
    last_usual_date: Annotated[date, about("The last day with its usual service.")]


class Service(Declared):
    """How much runs, and when."""

    first_usual_date: Annotated[date, about("From which every main feed and mode has its usual service.")]
    last_usual_date: Annotated[date, about("Until which every main feed and mode has its usual service.")]
    usual_runs: Annotated[list[int], about("How many runs a usual day has, from Monday to Sunday.")]
    weeks: Annotated[list[Weeks], about("The whole timetable, by week.")]
    parts: Annotated[list[ServicePart], about("The feeds and modes that begin late or end early.")]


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
    fares: Annotated[list[FareInfo], about("The fares of each feed that has any.")]
    problems: list[Problem]
    streets: Annotated[StreetInfo | None, about("The street map in use. Null without one.")]
    notes: Notes
