"""Points that are not where they were meant to be: with their two numbers swapped, or in another feed's area."""

from typing import NamedTuple

from planner.base.errors import InputError
from planner.base.terminal import log
from planner.places.coordinates import metres_to_a_stop
from planner.timetable.directory import Directory

_NEAR = 5_000  # metres from a stop: the longest walk that may be allowed
_ASTRAY = 500_000  # metres from every stop: no outskirt of an area whose other points are near


class GivenPoint(NamedTuple):
    lat: float
    lon: float
    where: str  # in messages


def check_not_swapped(directory: Directory, points: list[GivenPoint]) -> None:
    distances = [metres_to_a_stop(directory, each.lat, each.lon) for each in points]
    far = _ASTRAY if any(metres <= _NEAR for metres in distances) else _NEAR
    for (lat, lon, where), metres in zip(points, distances, strict=True):
        if metres > far and metres_to_a_stop(directory, lat=lon, lon=lat) <= _NEAR:
            raise InputError(
                f"{where}: latitude and longitude look swapped. "
                f"No stop is near lat {lat}, lon {lon}, but one is near lat {lon}, lon {lat}."
            )


def warn_if_all_far(directory: Directory, points: list[GivenPoint], source: str) -> None:
    if all(metres_to_a_stop(directory, each.lat, each.lon) > _NEAR for each in points):
        log.warning(f"No point of {source} is within {_NEAR // 1000} km of a stop. Is this the feed for that area?")
