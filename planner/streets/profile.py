"""The walking rules' figures, and how one rider walks. Lengths are metres."""

import math
from typing import NamedTuple

DETOUR = 1.3  # of an estimated walk over the straight line
USUAL_SPEED, TOP_SPEED = 1.3, 3.0  # m/s
USUAL_TRANSFER_TIME = 60

LONGEST_WALK = 1000  # between stops, that a rider may allow
LONGEST_ACCESS = 5000  # from or to a point
LONGEST_ALONE = 5000  # all the way, on streets
BEYOND_NEAREST = 500  # where no stop is near a point, how far past the nearest its walks go
STOP_JOIN, POINT_JOIN = 100, 500  # from a way, beyond which a stop or a point is off the map


class Ranges(NamedTuple):
    max_walk: int
    max_access: int


def usual_ranges(has_map: bool) -> Ranges:
    """With a map they are metres walked, and without one a straight line."""
    return Ranges(600, 1500) if has_map else Ranges(400, 1000)


class Pedestrian(NamedTuple):
    speed: float  # m/s
    step_free: bool
    max_walk: int
    max_access: int
    widens: bool  # `max_access` gives way where no stop is within it
    max_alone: int | None  # None for the usual rule

    @property
    def pace(self) -> float:
        """The time that a walk takes, over its time at the usual speed."""
        return USUAL_SPEED / self.speed


def metres_within(seconds: int, speed: float, has_map: bool) -> int:
    """A limit on a walk's time, as `max_walk` or `max_access`: metres walked on a map, else a straight line."""
    walked = seconds * speed
    return math.floor(walked if has_map else walked / DETOUR)
