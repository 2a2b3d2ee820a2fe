"""Snaps positions to the street graph, by finding the nearest point on an edge."""

import math

import numpy as np

from planner.base.arrays import NONE, Record
from planner.base.geo import METRES_PER_DEGREE
from planner.kernels.jit import inlined, kernel
from planner.kernels.streets import graph
from planner.kernels.streets.graph import CELL, DEGREE, MILLIMETRES, SAMPLE_METRES, Grid

_UNIT = METRES_PER_DEGREE / DEGREE  # metres in a unit of latitude
_FIRST_RADIUS = 40.0  # metres. Most positions are this close to an edge; for the rest, the radius is tripled in turn

cell_key = inlined(graph.cell_key)


@kernel
def join_streets(
    grid: Grid,
    edges: np.ndarray,
    points: np.ndarray,
    lat: np.ndarray,
    lon: np.ndarray,
    step_free: bool,
    max_metres: float,
    joins: np.ndarray,
) -> None:
    """Set each position's JOIN to the nearest edge within `max_metres`. Positions are in degrees."""
    for index in range(len(joins)):
        join = joins[index]
        join.edge = NONE
        if math.isnan(lat[index]):
            continue
        radius = 0.0
        while join.edge == NONE and radius < max_metres:
            radius = min(max(3 * radius, _FIRST_RADIUS), max_metres)
            join_within(grid, edges, points, lat[index] * DEGREE, lon[index] * DEGREE, step_free, radius, join)


@inlined
def join_within(
    grid: Grid,
    edges: np.ndarray,
    points: np.ndarray,
    lat: float,
    lon: float,
    step_free: bool,
    radius: float,
    join: Record,
) -> None:
    """Set `join` to the nearest point on an edge, if any is within `radius` metres. The position is in POINT units."""
    east_unit = _UNIT * max(math.cos(math.radians(lat / DEGREE)), 0.01)
    north, east = (radius + SAMPLE_METRES / 2) / _UNIT, (radius + SAMPLE_METRES / 2) / east_unit
    nearest = radius
    for row in range(math.floor((lat - north) / CELL), math.floor((lat + north) / CELL) + 1):
        first = first_at_least(grid.cells, cell_key(row, math.floor((lon - east) / CELL)))
        end = first_at_least(grid.cells, cell_key(row, math.floor((lon + east) / CELL) + 1))
        for index in range(grid.first_segment[first], grid.first_segment[end]):
            segment = grid.segments[index]
            edge, a, b = edges[segment.edge], points[segment.point], points[segment.point + 1]
            if step_free and edge.step_free_component == NONE:
                continue
            x, y = (lon - a.lon) * east_unit, (lat - a.lat) * _UNIT
            dx, dy = (b.lon - a.lon) * east_unit, (b.lat - a.lat) * _UNIT
            share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0)
            off = math.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2)
            if off < nearest:
                nearest = off
                join.edge, join.off = segment.edge, math.ceil(off * MILLIMETRES)
                join.along = a.along - points[edge.first_point].along + int(share * (b.along - a.along))


@inlined
def first_at_least(values: np.ndarray, value: int) -> int:
    """Binary search, like `bisect_left`."""
    low, high = 0, len(values)
    while low < high:
        middle = (low + high) >> 1
        if values[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
