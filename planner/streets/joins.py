"""Joins stops and points to the streets. `kernels/streets/joins.py` chooses among the ways nearby."""

import numpy as np

from planner.base.arrays import NONE
from planner.kernels.streets.graph import (
    ACROSS_WATER,
    JOIN,
    JOIN_QUERY,
    OFF_MAP,
    OTHER_LEVEL,
    JoinQuery,
    Squares,
    WayIndex,
)
from planner.kernels.streets.joins import join_streets
from planner.streets.tables import Streets
from planner.streets.walks import Location

STOP_JOIN, POINT_JOIN = 100, 500  # metres. A stop or a point that is farther from every way is off the map
_STREET_IS_LIKELIER = 12  # the handicap of a tunnel for a bus or tram stop, which may be right above an underpass
_USUAL_QUERY = np.array([JoinQuery(0.0, 0.0, POINT_JOIN)], JOIN_QUERY)


def join_queries(lat: np.ndarray, lon: np.ndarray, **fields: object) -> np.ndarray:
    """JOIN_QUERY records. The fields that are not given are those of a point."""
    queries = _USUAL_QUERY.repeat(len(lat))
    for name, values in dict(lat=lat, lon=lon, **fields).items():
        queries[name] = values
    return queries


def find_joins(index: WayIndex, squares: Squares, rules: np.ndarray, queries: np.ndarray) -> np.ndarray:
    joins = np.zeros(len(queries), JOIN)
    join_streets(index, squares, rules, queries, joins)
    return joins


def join_points(streets: Streets, lat: np.ndarray, lon: np.ndarray, **fields: object) -> np.ndarray:
    """A JOIN record for each point. Everyone joins where a walker does, in a wheelchair too."""
    return find_joins(streets.way_index, streets.graph.squares, streets.join_rules, join_queries(lat, lon, **fields))


def join_point(streets: Streets, point: Location) -> np.ndarray:
    """`join_points` for one point, which may be an address."""
    queries = np.array([JoinQuery(point.lat, point.lon, POINT_JOIN, point.street)], JOIN_QUERY)
    return find_joins(streets.way_index, streets.graph.squares, streets.join_rules, queries)


def join_stops(
    streets: Streets, lat: np.ndarray, lon: np.ndarray, is_platform: np.ndarray, has_trains: np.ndarray
) -> np.ndarray:
    """A JOIN record for each stop. A platform may lie in a tunnel or on a bridge, and an entrance never does."""
    above_or_below = np.select([has_trains, is_platform], [0, _STREET_IS_LIKELIER], OTHER_LEVEL)
    joins = join_points(streets, lat, lon, radius=STOP_JOIN, above_or_below=above_or_below)
    # A stop is cut off by water only if a point there would be too. Otherwise it is just far from the ways on its side.
    unjoined = np.flatnonzero(~are_on_ways(joins))
    as_points = join_points(streets, lat[unjoined], lon[unjoined])
    joins["edge"][unjoined] = np.where(as_points["edge"] == ACROSS_WATER, ACROSS_WATER, OFF_MAP)
    return joins


def are_on_ways(joins: np.ndarray) -> np.ndarray:
    return joins["edge"] > NONE
