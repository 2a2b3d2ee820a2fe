"""A limit on the time of a walk, as a limit on its length."""

import math

from planner.walking.pedestrian import DETOUR


def metres_within(seconds: int, speed: float, has_map: bool) -> int:
    """In the sense of `max_walk` and `max_access`: metres walked on a map, and without one a straight line."""
    walked = seconds * speed
    return math.floor(walked if has_map else walked / DETOUR)
