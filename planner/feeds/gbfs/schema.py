"""The files of GBFS 1.x to 3.0 and their entries, under the names of 3.0. Only the fields that we use are here."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Meta, Struct

from planner.base.errors import FeedError

Entry = TypeVar("Entry")
Id = str | int
Latitude = Annotated[float, Meta(ge=-90, le=90)]
Longitude = Annotated[float, Meta(ge=-180, le=180)]
Length = Annotated[float, Meta(ge=0, le=10**9)]  # the bounds keep out "NaN" and "Infinity"
Amount = Annotated[float, Meta(ge=-(10**9), le=10**9)]
Count = Annotated[int, Meta(ge=-(10**9), le=10**9)]  # real feeds count below 0 at a dock that is overfull

# Real feeds mix the versions' names, so both are read whatever version a file states.
NEWER_NAMES = {
    "free_bike_status": "vehicle_status",
    "bikes": "vehicles",
    "num_bikes_available": "num_vehicles_available",
}


class Translation(Struct):
    text: str


Text = str | Annotated[list[Translation], Meta(min_length=1)]


class SystemInformation(Struct):
    name: Text | None = None
    url: Any = None


class VehicleType(Struct):
    vehicle_type_id: Id
    form_factor: str
    propulsion_type: str | None = None
    max_range_meters: Length | None = None
    return_constraint: str | None = None
    default_pricing_plan_id: Id | None = None


class Station(Struct):
    station_id: Id
    name: Text
    lat: Latitude
    lon: Longitude
    is_virtual_station: bool = False
    capacity: Any = None
    rental_uris: Any = None
    rental_url: Any = None  # Lyft's, from before GBFS had links


class TypeCount(Struct):
    vehicle_type_id: Id | None
    count: Count


class TypeSpaces(Struct):
    vehicle_type_ids: list[Id]
    count: Count


class StationStatus(Struct):
    station_id: Id
    num_vehicles_available: Count = 0
    vehicle_types_available: list[TypeCount] = []
    num_docks_available: Count | None = None
    vehicle_docks_available: list[TypeSpaces] = []
    is_installed: bool = True
    is_renting: bool = True
    is_returning: bool = True


class Vehicle(Struct):
    lat: Latitude | None = None  # a vehicle at a station needs no position
    lon: Longitude | None = None
    station_id: Id | None = None
    vehicle_type_id: Id | None = None
    is_reserved: bool = False
    is_disabled: bool = False
    current_range_meters: Length | None = None
    current_fuel_percent: Length | None = None  # from 0 to 1, in spite of its name
    pricing_plan_id: Id | None = None
    rental_uris: Any = None


class Segment(Struct):
    start: Length
    rate: Amount
    interval: Annotated[int, Meta(ge=0, le=10**9)]
    end: Length | None = None


class Plan(Struct):
    plan_id: Id
    currency: Annotated[str, Meta(pattern=r"^[A-Za-z]{3}\Z")]
    price: Amount
    per_min_pricing: list[Segment] = []
    per_km_pricing: list[Segment] = []


class Rule(Struct):
    vehicle_type_ids: list[Id] = []
    vehicle_type_id: list[Id] | Id = []  # 2.x
    ride_allowed: bool | None = None  # 2.x: to start and to end
    ride_start_allowed: bool | None = None
    ride_end_allowed: bool | None = None
    ride_through_allowed: bool | None = None
    station_parking: bool | None = None


class Position(Struct, array_like=True):
    lon: Longitude
    lat: Latitude


Rings = Annotated[list[Annotated[list[Position], Meta(min_length=3)]], Meta(min_length=1)]


class Polygon(Struct, tag=True):
    coordinates: Rings


class MultiPolygon(Struct, tag=True):
    coordinates: list[Rings]


class ZoneProperties(Struct):
    rules: list[Rule] = []
    start: datetime | None = None
    end: datetime | None = None


class Zone(Struct):
    geometry: Polygon | MultiPolygon
    properties: ZoneProperties


class Link(Struct):
    """An entry of gbfs.json."""

    name: str
    url: str


Name = Literal[
    "gbfs",
    "system_information",
    "vehicle_types",
    "station_information",
    "station_status",
    "vehicle_status",
    "system_pricing_plans",
    "geofencing_zones",
]
_LIST_KEYS: dict[Name, str] = {
    "gbfs": "feeds",
    "vehicle_types": "vehicle_types",
    "station_information": "stations",
    "station_status": "stations",
    "vehicle_status": "vehicles",
    "system_pricing_plans": "plans",
}
STATUS_FILES: tuple[Name, ...] = ("station_status", "vehicle_status")
_LATEST_IN_SECONDS = 10**11  # a Unix time in the year 5138. Any higher number is in milliseconds


class File(NamedTuple):
    """A file whose entries are not checked yet, so that a broken entry can be left out alone."""

    entries: list[Any]
    global_rules: list[Any]  # only geofencing_zones has them
    last_updated: int | None  # in Unix time
    ttl: float  # seconds until it may change


def parse_file(name: Name, content: bytes, label: str) -> File:
    """`label` names the system in an error."""
    try:
        # `json` reads UTF-16 and NaN too. Writing it anew turns NaN into null, and refuses half of a surrogate pair.
        document = _tidied(msgspec.json.decode(msgspec.json.encode(json.loads(content))))
        data = msgspec.convert(document["data"], dict)
        entries = msgspec.convert(_entries_in(name, data), list)
        global_rules = msgspec.convert(data.get("global_rules", []), list)
    except UnicodeDecodeError:
        raise FeedError(f"{name}.json of {label} is not in UTF-8, which GBFS requires.") from None
    except (msgspec.DecodeError, ValueError, RecursionError, LookupError, TypeError):
        raise FeedError(f"{name}.json of {label} is not valid GBFS.") from None
    return File(entries, global_rules, _last_updated(document), converted(document.get("ttl"), float) or 0)


def _last_updated(document: dict[str, Any]) -> int | None:
    written = document.get("last_updated")
    if (number := converted(written, float)) and number > _LATEST_IN_SECONDS:
        written = number / 1000
    return unix_time(converted(written, datetime))


def _entries_in(name: Name, data: dict[str, Any]) -> Any:
    if name == "system_information":
        return [data]
    if name == "geofencing_zones":
        return data["geofencing_zones"]["features"] if data.get("geofencing_zones") else []
    if name == "gbfs" and "feeds" not in data:  # before 3.0, there is a list for each language
        data = list(data.values())[0]
    return data[_LIST_KEYS[name]]


def _tidied(value: Any) -> Any:
    """JSON under the names of 3.0, and without the fields that are null or empty text."""
    if isinstance(value, dict):
        return {NEWER_NAMES.get(key, key): _tidied(each) for key, each in value.items() if each not in (None, "")}
    return [_tidied(each) for each in value] if isinstance(value, list) else value


def converted(value: Any, kind: type[Entry]) -> Entry | None:
    """None if the value is broken. Lax mode reads numbers from text, booleans from 0 and 1, and times in both forms."""
    with suppress(msgspec.ValidationError):
        return msgspec.convert(value, kind, strict=False)
    return None


def unix_time(time: datetime | None) -> int | None:
    """A time that states no offset is taken as UTC."""
    return int(time.replace(tzinfo=time.tzinfo or UTC).timestamp()) if time else None


def first_text(text: Text) -> str:
    """A name, in the first language that the feed gives."""
    return text if isinstance(text, str) else text[0].text
