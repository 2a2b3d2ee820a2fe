"""Parses and formats points, and the ids of places that are not a single stop."""

import re
from typing import Any, NamedTuple

import xxhash

from planner.base.errors import InputError
from planner.base.messages import message

PLACE = "place:"  # before a stop's id: the stops of its name around it
HUB = "hub:"  # before a stop's id: the stops around it whose names differ only in a platform's letter or number
DISTRICT = "district:"  # before a stop's id: the stops of its airport, or those around it whose names start alike

POINT = re.compile(r"\(?\s*([-+]?\d+(?:\.\d+)?)\s*,\s*([-+]?\d+(?:\.\d+)?)\s*\)?")
_DEGREES = r"-?[0-9]{1,3}\.[0-9]{1,7}"
_MAP_ID = re.compile(rf"(address|street|landmark|area):({_DEGREES})/({_DEGREES})/([0-9a-f]{{4}})")


class MapId(NamedTuple):
    """The id of an address, street, landmark or area.

    It holds the position, so it still works after the map changes. It has no comma, so it can be part of a list.
    """

    kind: str
    lat: float
    lon: float
    tag: str  # a hash of the name, which tells the places at one position apart

    @classmethod
    def of(cls, kind: str, lat: float, lon: float, name: str) -> "MapId":
        return cls(kind, lat, lon, xxhash.xxh32_hexdigest(name.encode())[:4])

    def __str__(self) -> str:
        return f"{self.kind}:{self.lat:.6f}/{self.lon:.6f}/{self.tag}"


def id_prefix(text: str) -> str:
    """The id's prefix: PLACE, HUB, DISTRICT, or "" if it has none."""
    return next((lead for lead in (PLACE, HUB, DISTRICT) if text.startswith(lead)), "")


def parse_map_id(text: str) -> MapId | None:
    if not (match := _MAP_ID.fullmatch(text)):
        return None
    kind, lat, lon, tag = match.groups()
    return MapId(kind, *_on_globe(text, float(lat), float(lon)), tag)


def as_pair(place: Any) -> Any:
    """A shapely point as latitude and longitude. Anything else is left as it is."""
    if getattr(place, "geom_type", None) == "Point" and not place.is_empty:
        return place.y, place.x
    return place


def parse_point(text: str) -> tuple[float, float] | None:
    if not (match := POINT.fullmatch(text.replace("\u2212", "-"))):
        return None
    return _on_globe(text, float(match[1]), float(match[2]))


def _on_globe(text: str, lat: float, lon: float) -> tuple[float, float]:
    if abs(lat) > 90 or abs(lon) > 180:
        raise InputError(message("off_the_globe", text=text))
    return lat, lon
