"""The constants of the walking rules, and one rider's speed and limits. Lengths are in metres."""

import math
from typing import NamedTuple

from planner.base.geo import DETOUR

USUAL_SPEED, TOP_SPEED = 1.3, 3.0  # m/s
USUAL_TRANSFER_TIME = 60  # seconds

LONGEST_WALK = 1000  # the longest walk between stops that a rider may allow
LONGEST_ACCESS = 5000  # the longest walk between a point and a stop that a rider may allow
LONGEST_ALONE = 5000  # the default limit for a journey that is only a walk along streets
BEYOND_NEAREST = 500  # if a point has no stop in range, its walks go this much farther than to the nearest stop


class Ranges(NamedTuple):
    """How far a rider walks at most: between two stops, and between a point and a stop."""

    max_walk: int
    max_access: int


_ON_A_MAP, _WITHOUT_A_MAP = Ranges(max_walk=600, max_access=1500), Ranges(max_walk=400, max_access=1000)


def usual_ranges(has_map: bool) -> Ranges:
    """The default limits. With a map they count metres walked, and without one metres of straight line."""
    return _ON_A_MAP if has_map else _WITHOUT_A_MAP


class Pedestrian(NamedTuple):
    """How one rider walks."""

    speed: float  # m/s
    step_free: bool
    max_walk: int
    max_access: int
    widens: bool  # a walk may exceed `max_access` if no stop is within it
    max_alone: int | None  # the limit for a journey that is only a walk. None for the default: see `Walker.alone_limit`

    @property
    def pace(self) -> float:
        """The time that a walk takes this rider, divided by its time at the usual speed."""
        return USUAL_SPEED / self.speed


def metres_within(seconds: int, speed: float, has_map: bool) -> int:
    """Convert a limit on a walk's time to a `max_walk` or `max_access`: metres walked, or straight without a map."""
    walked = seconds * speed
    return math.floor(walked if has_map else walked / DETOUR)
