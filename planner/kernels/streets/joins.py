"""Joins positions to the street graph, each at the nearest point on a way that suits it.

A way that suits less has a *handicap*: it counts as that many metres farther off than it is.
"""

import math
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Record
from planner.base.geo import DETOUR
from planner.kernels.jit import inlined, kernel
from planner.kernels.streets import graph
from planner.kernels.streets.geometry import Line, crossing, east_unit, is_in_square, is_on_left
from planner.kernels.streets.graph import (
    ACROSS_WATER,
    CELL,
    DEGREE,
    FROM_WATER,
    IN_SQUARE,
    MILLIMETRES,
    NO_BARRIER,
    OFF_MAP,
    OTHER_LEVEL,
    PAST_WALL,
    SAMPLE_METRES,
    SHORE,
    STRAIGHT,
    UNIT,
    WALL,
    Grid,
    Squares,
    WayIndex,
)

_FIRST_RADIUS = 40.0  # metres. Most positions are this close to an edge
_RIGHT_BY = 3.0  # metres. A stop this close to a tunnel or a bridge may lie in it or on it
_TOUCHING = 0.5  # metres. A barrier this close to a join's end is not crossed: a way often runs along a wall or a shore

# Handicaps that depend on the position. Those that depend only on the way are in its JOIN_RULE.
_OTHER_STREET = 60  # for an address, any way but the street that it names
_FROM_WATER = 50  # a point above water is on the bridge, and a stop there is on the pier
# A walled garden has a gate even if the map shows none. It is most likely on the street that the address names.
_BEHIND_WALL, _OWN_STREET_BEHIND_WALL = 500, 100

cell_key = inlined(graph.cell_key)


@kernel
def join_streets(index: WayIndex, squares: Squares, rules: np.ndarray, queries: np.ndarray, joins: np.ndarray) -> None:
    """Set the JOIN for each JOIN_QUERY. `rules` has a JOIN_RULE for each edge."""
    for number in range(len(queries)):
        query, join = queries[number], joins[number]
        join.edge = OFF_MAP
        if math.isnan(query.lat):
            continue
        # The circle grows until no edge outside it could be better than the best one inside.
        radius, best = 0.0, math.inf
        while radius < min(best, query.radius):
            radius = min(max(3 * radius, _FIRST_RADIUS), best, query.radius)
            best = improve_join(index, rules, query, radius, best, join)
        if join.edge >= 0 and join.approach == STRAIGHT:
            square, lat, lon = index.edges[join.edge].square, query.lat * DEGREE, query.lon * DEGREE
            if square != NONE and is_in_square(squares, square, lat, lon):
                join.approach, join.lat, join.lon = IN_SQUARE, round(lat), round(lon)


@inlined
def improve_join(index: WayIndex, rules: np.ndarray, query: Record, radius: float, best: float, join: Record) -> float:
    """Try the segments within `radius`. `best` is the join's metres plus its handicaps; returns its new value."""
    lat, lon = query.lat * DEGREE, query.lon * DEGREE
    unit_east = east_unit(lat)
    cells = cells_around(Line(lat, lon, lat, lon), radius)
    for row in range(cells.south, cells.north + 1):
        first, end = lines_in_row(index.segments, cells, row)
        for segment in index.segments.lines[first:end]:
            a, b = index.points[segment.point], index.points[segment.point + 1]
            x, y = (lon - a.lon) * unit_east, (lat - a.lat) * UNIT
            dx, dy = (b.lon - a.lon) * unit_east, (b.lat - a.lat) * UNIT
            share = min(max((x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0)
            off = math.sqrt((x - share * dx) ** 2 + (y - share * dy) ** 2)
            if off > radius or off >= best or rules[segment.edge].rank <= query.rank:
                continue
            edge = index.edges[segment.edge]
            score = off + handicap(query, edge, rules[segment.edge], off)
            if score >= best:
                continue
            line = Line(lat, lon, a.lat + share * (b.lat - a.lat), a.lon + share * (b.lon - a.lon))
            barrier = hardest_barrier(index.barriers, line, off)
            if barrier == SHORE and join.edge == OFF_MAP:
                join.edge = ACROSS_WATER
            if barrier == WALL:
                score += _OWN_STREET_BEHIND_WALL if edge.name == query.street else _BEHIND_WALL
                off *= DETOUR
            if barrier == FROM_WATER:
                score += _FROM_WATER
            if barrier < query.stopped_by and score < best:
                best = score
                join.edge, join.off = segment.edge, math.ceil(off * MILLIMETRES)
                join.along = a.along - index.points[edge.first_point].along + int(share * (b.along - a.along))
                join.approach = PAST_WALL if barrier == WALL else STRAIGHT
                join.lat, join.lon = round(line.to_lat), round(line.to_lon)
    return best


@inlined
def handicap(query: Record, edge: Record, rule: Record, off: float) -> int:
    metres = rule.handicap
    if rule.is_off_ground:
        metres += query.above_or_below if off < _RIGHT_BY else OTHER_LEVEL
    if query.street != NONE and edge.name != query.street:
        metres += _OTHER_STREET
    return metres


@inlined
def hardest_barrier(barriers: Grid, line: Line, metres: float) -> int:
    """The kind of the hardest barrier that a line of this length crosses, or NO_BARRIER."""
    hardest, margin = NO_BARRIER, _TOUCHING / max(metres, _TOUCHING)
    cells = cells_around(line, 0.0)
    for row in range(cells.south, cells.north + 1):
        first, end = lines_in_row(barriers, cells, row)
        for barrier in barriers.lines[first:end]:
            share = crossing(line, barrier)
            if barrier.kind != SHORE:
                if margin < share < 1 - margin:
                    hardest = max(hardest, barrier.kind)
            elif not is_on_left(line.lat, line.lon, barrier):  # a line may leave the water: a ferry's stop lies in it
                if margin < share < 1 + margin:
                    hardest = max(hardest, FROM_WATER)
            elif 0 < share < 1 - margin:
                hardest = SHORE
    return hardest


class Cells(NamedTuple):
    """A rectangle of a grid's cells, by its outermost rows and columns."""

    south: int
    north: int
    west: int
    east: int


@inlined
def cells_around(line: Line, metres: float) -> Cells:
    """The cells that list whatever passes within `metres` of the line."""
    metres += SAMPLE_METRES / 2
    north, east = metres / UNIT, metres / east_unit(line.lat)
    return Cells(
        math.floor((min(line.lat, line.to_lat) - north) / CELL),
        math.floor((max(line.lat, line.to_lat) + north) / CELL),
        math.floor((min(line.lon, line.to_lon) - east) / CELL),
        math.floor((max(line.lon, line.to_lon) + east) / CELL),
    )


@inlined
def lines_in_row(grid: Grid, cells: Cells, row: int) -> tuple[int, int]:
    """The range of the grid's lines that one row of the cells lists."""
    first = first_at_least(grid.cells, cell_key(row, cells.west))
    end = first_at_least(grid.cells, cell_key(row, cells.east + 1))
    return grid.first_line[first], grid.first_line[end]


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
