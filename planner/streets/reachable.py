"""Where a last walk can get to, for isochrones."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.streets.coverage import streets_within
from planner.streets.locations import Locations
from planner.streets.profile import DETOUR
from planner.streets.walker import Walker
from planner.streets.ways import ESTIMATE, NO_WAY, WAY


class LastWalks(NamedTuple):
    """Where a last walk may start, after how many seconds, and whether it is then a walk alone."""

    starts: Locations
    seconds: np.ndarray
    is_alone: np.ndarray
    inward: bool  # time runs backward, so these are first walks


class Reachable(NamedTuple):
    along_streets: np.ndarray  # rows of longitude and latitude
    spacing: float  # metres between those
    centres: Locations  # off the map, each with the radius of a disc
    radii: np.ndarray


def reachable(walker: Walker, walks: LastWalks, most_seconds: float) -> Reachable:
    terrain, pedestrian = walker.terrain, walker.pedestrian
    doors = terrain.doors(walks.starts, leaving=not walks.inward)
    start = np.repeat(np.arange(len(walks.starts)), np.diff(doors.first))
    inside = np.zeros(len(start), WAY)
    inside["source"] = ESTIMATE
    terrain.add_inside(inside, doors.rows)
    joins = doors.outside.joins
    on_map = np.zeros(len(start), bool) if joins is None else joins["edge"] != NONE

    alone = np.where(on_map, walker.alone_limit(True, is_estimate=False), walker.alone_limit(True, is_estimate=True))
    limit = np.where(walks.is_alone[start], alone, pedestrian.max_access)
    limit = limit - inside["metres"] if terrain.has_map else limit * DETOUR
    metres = np.minimum((most_seconds - walks.seconds[start] - walker.seconds(inside)) * pedestrian.speed, limit)
    usable = (metres >= 1) & (inside["source"] != NO_WAY) & ~np.isnan(doors.outside.lat)
    along_streets, spacing = np.empty((0, 2)), 0.0
    if joins is not None and (streets := usable & on_map).any():
        along_streets, spacing = streets_within(terrain.streets, joins[streets], metres[streets], terrain.step_free)
    discs = np.flatnonzero(usable & ~on_map)
    return Reachable(along_streets, spacing, doors.outside.take(discs), metres[discs] / DETOUR)
