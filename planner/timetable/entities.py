"""Stops, lines, runs and vehicles as objects with names, for use in answers."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Annotated, Literal

from planner.base.declared import Frozen, about

PlaceKind = Literal["stop", "point", "address", "street", "landmark", "area", "dock", "parking"]


class Stop(Frozen, frozen=True):
    """A stop or station; or with no `stop_id`, a point or a place on the map."""

    stop_id: Annotated[
        str | None, about("The feed's id, which can be given as a place. Null unless it is a stop or station.")
    ]
    name: Annotated[str, about("The name that riders see.")]
    lat: Annotated[float | None, about("Latitude in degrees. Null where it is not known.")]
    lon: Annotated[float | None, about("Longitude in degrees. Null where it is not known.")]
    timezone: Annotated[str, about("Its IANA time zone, such as Europe/Helsinki.")]
    code: Annotated[str | None, about("The short code that riders see.")] = None
    platform: Annotated[str | None, about("The platform's or track's name, where the feed gives one.")] = None
    station: Annotated[str | None, about("The id of the station that it belongs to.")] = None
    kind: Annotated[
        PlaceKind, about("What it is: a stop or station, a bare point, a place on the street map, a dock, or parking.")
    ] = "stop"


class Vehicle(Frozen, frozen=True):
    """A vehicle, as live data last reported it. A field that was not reported is null."""

    label: Annotated[str | None, about("The number or name that riders see on it.")] = None
    lat: Annotated[float | None, about("Latitude in degrees.")] = None
    lon: Annotated[float | None, about("Longitude in degrees.")] = None
    bearing: Annotated[float | None, about("Its heading, in degrees clockwise from north.")] = None
    occupancy: Annotated[str | None, about("GTFS-Realtime's status in lower case, such as few_seats_available.")] = None
    occupancy_percent: Annotated[int | None, about("Its riders, in per cent of those that it is built for.")] = None
    time: Annotated[datetime | None, about("When it was reported.")] = None


@dataclass(frozen=True, slots=True)
class Agency:
    id: str
    name: str
    url: str
    phone: str


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    name: str  # the name that riders know, by the rule of `riders_name`
    short_name: str
    long_name: str
    mode: str
    submode: str | None
    route_type: int
    colour: str | None
    text_colour: str | None
    agency: Agency
    url: str  # the operator's page about the line, or ""


@dataclass(slots=True)
class Run:
    """One departure of a trip, on one service day."""

    line: Line
    trip_id: str
    service_date: date
    start: str = ""  # HH:MM:SS of the service day: it tells the runs of a headway trip apart. Empty with no timetable
    headway: int | None = None  # seconds between runs, where the times are only approximate
    short_name: str = ""
    direction_id: int | None = None
    live: bool = False  # live data gives its times, or cancels it
    cancelled: bool = False
    added: bool = False  # live data has added it
    vehicle: Vehicle | None = None
