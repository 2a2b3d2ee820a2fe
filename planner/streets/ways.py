"""A walk as it is for anyone, before a rider's speed and limits apply."""

import math
from typing import NamedTuple

from planner.base.arrays import NONE, Float, Int8, Int32, layout_of
from planner.kernels.transit.network import CUT_OFF

# How its length is known. That of a walk out of a station is that of its part outdoors.
NO_WAY, ESTIMATE, STREETS, PATHWAYS = 0, 1, 2, 3


class Way(NamedTuple):
    metres: Float  # walked, or of an estimate the straight line. NaN without a position
    foot: Float  # seconds on foot at the usual speed
    radius: Int32  # the least limit in metres that allows it
    source: Int8
    fixed: Int32 = 0  # seconds in lifts and on escalators
    first_inside: Int32 = NONE  # the walk along pathways with which it starts, as a row of `Pathways`
    last_inside: Int32 = NONE


WAY = layout_of(Way)
IMPOSSIBLE = Way(math.nan, 0.0, CUT_OFF, NO_WAY)
