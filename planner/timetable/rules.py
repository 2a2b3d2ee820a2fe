"""Who may ride, board and alight, as the kernels read it from a feed's flags."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from planner.base.arrays import NONE, records
from planner.kernels.transit.network import (
    ALL_BUT_WHEELCHAIRS,
    CALL,
    EVERYBODY,
    NOBODY,
    Days,
    Rules,
)

ACCESSIBLE, NOT_ACCESSIBLE = 1, 2  # as a feed marks a trip or a stop for wheelchairs
BIKES_UNKNOWN, BIKES_ALLOWED = 0, 1  # as bikes_allowed
_USUALLY_TAKE_BICYCLES = ("rail", "subway", "ferry")


def accessibility_of(wheelchair: Any) -> np.ndarray:
    """Who may use a trip or stop with this GTFS wheelchair value. An unknown value counts as accessible."""
    return np.where(wheelchair == NOT_ACCESSIBLE, ALL_BUT_WHEELCHAIRS, EVERYBODY)


def takes_bicycles(bikes_allowed: Any, mode: Any) -> np.ndarray:
    """Whether a trip with this bikes_allowed, on a line of this mode, takes a bicycle. Few feeds fill the field in."""
    return np.where(
        bikes_allowed == BIKES_UNKNOWN, np.isin(mode, _USUALLY_TAKE_BICYCLES), bikes_allowed == BIKES_ALLOWED
    )


def singled_boarding_points(
    stops: np.ndarray, usual: np.ndarray, line: int, trip: int, singled: Mapping[tuple[int, tuple[int, int]], int]
) -> np.ndarray:
    """The boarding point of each of a trip's calls.

    It is the trip's own if transfers.txt singles the trip out there, or else its line's, or else the `usual` one.
    """
    boarding_points = usual.copy()
    for position, stop in enumerate(stops.tolist()):
        for who in ((line, NONE), (NONE, trip)):
            boarding_points[position] = singled.get((stop, who), boarding_points[position])
    return boarding_points


def call_records(boarding_point: np.ndarray, wheelchair: np.ndarray, no_pickup: Any, no_drop_off: Any) -> bytes:
    """A trip's CALL records, from each call's boarding point and its stop's `wheelchair_boarding`."""
    accessibility = accessibility_of(wheelchair)
    board, alight = np.where(no_pickup, NOBODY, accessibility), np.where(no_drop_off, NOBODY, accessibility)
    board[-1] = alight[0] = NOBODY
    return records(CALL, boarding_point=boarding_point, board=board, alight=alight).tobytes()


def mirrored(rules: Rules) -> Rules:
    """The same rules for a search backward in time."""
    last_first = np.arange(rules.days.records.shape[1] - 1, -1, -1)
    days = rules.days.records.take(last_first, axis=1)  # far quicker than a copy of a reversed view
    days["start"] = -days["start"]
    return Rules(Days(days, rules.days.service_weekdays), rules.vehicles, rules.changing)
