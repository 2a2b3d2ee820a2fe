"""Points that are not where they were meant to be: with their two numbers swapped, or in another feed's area."""

from collections.abc import Callable

import numpy as np

from planner.base.errors import InputError
from planner.base.terminal import log
from planner.places.coordinates import metres_to_a_stop
from planner.timetable.directory import Directory

_NEAR = 5_000  # metres from a stop: the longest walk that may be allowed
_ASTRAY = 500_000  # metres from every stop: no outskirt of an area whose other points are near


def check_not_swapped(directory: Directory, lat: np.ndarray, lon: np.ndarray, where: Callable[[int], str]) -> None:
    """`where` names a point in the message, by its index."""
    metres = metres_to_a_stop(directory, lat, lon)
    far = np.flatnonzero(metres > (_ASTRAY if (metres <= _NEAR).any() else _NEAR))
    swapped = far[metres_to_a_stop(directory, lat=lon[far], lon=lat[far]) <= _NEAR].tolist()
    if swapped:
        given_lat, given_lon = lat[swapped[0]], lon[swapped[0]]
        raise InputError(
            f"{where(swapped[0])}: latitude and longitude look swapped. No stop is near lat {given_lat}, "
            f"lon {given_lon}, but one is near lat {given_lon}, lon {given_lat}."
        )


def warn_if_all_far(directory: Directory, lat: np.ndarray, lon: np.ndarray, source: str) -> None:
    if (metres_to_a_stop(directory, lat, lon) > _NEAR).all():
        log.warning(f"No point of {source} is within {_NEAR // 1000} km of a stop. Is this the feed for that area?")
