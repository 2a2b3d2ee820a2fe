"""Straight lines on a street map: how long they are, what they cross, and whether they stay in a square.

These lines are short, so the earth is taken to be flat. Positions are in the graph's units.
"""

import math
from typing import NamedTuple

from planner.base.arrays import Record
from planner.kernels.jit import inlined_and_plain
from planner.kernels.streets.graph import DEGREE, OUTLINE, UNIT, Squares

_ON_THE_OUTLINE = 0.05  # metres. A line that starts or ends this close to a square's side does not cross that side


class Line(NamedTuple):
    lat: float
    lon: float
    to_lat: float
    to_lon: float


@inlined_and_plain
def east_unit(lat: float) -> float:
    """The metres in a unit of longitude, at this latitude."""
    return UNIT * max(math.cos(math.radians(lat / DEGREE)), 0.01)


@inlined_and_plain
def metres_of(line: Line) -> float:
    north, east = (line.to_lat - line.lat) * UNIT, (line.to_lon - line.lon) * east_unit((line.lat + line.to_lat) / 2)
    return math.sqrt(north * north + east * east)


@inlined_and_plain
def is_on_left(lat: float, lon: float, barrier: Record) -> bool:
    """Whether the position is on the left of the barrier's line, as seen from the barrier's start."""
    north, east = float(barrier.to_lat) - barrier.lat, float(barrier.to_lon) - barrier.lon
    return east * (lat - barrier.lat) > north * (lon - barrier.lon)


@inlined_and_plain
def crossing(line: Line, barrier: Record) -> float:
    """The share of the line that lies before it meets the barrier. Outside 0 to 1 if they do not meet."""
    north, east = line.to_lat - line.lat, line.to_lon - line.lon
    barrier_north, barrier_east = float(barrier.to_lat) - barrier.lat, float(barrier.to_lon) - barrier.lon
    gap_north, gap_east = barrier.lat - line.lat, barrier.lon - line.lon
    determinant = east * barrier_north - north * barrier_east
    if determinant == 0 or not 0 <= (gap_east * north - gap_north * east) / determinant <= 1:
        return -1.0
    return (gap_east * barrier_north - gap_north * barrier_east) / determinant


@inlined_and_plain
def is_in_square(squares: Squares, square: int, lat: float, lon: float) -> bool:
    """By ray casting: from a position inside, a line due east crosses the outline an odd number of times."""
    is_inside, record = False, squares.table[square]
    for index in range(record.first_side, record.end_side):
        side = squares.sides[index]
        if side.kind == OUTLINE and (side.lat > lat) != (side.to_lat > lat):
            is_inside ^= is_on_left(lat, lon, side) == (side.to_lat > side.lat)
    return is_inside


@inlined_and_plain
def stays_in_square(squares: Squares, square: int, line: Line) -> bool:
    """Whether the line lies in the square, and crosses no wall there."""
    margin, record = _ON_THE_OUTLINE / max(metres_of(line), _ON_THE_OUTLINE), squares.table[square]
    for index in range(record.first_side, record.end_side):
        if margin < crossing(line, squares.sides[index]) < 1 - margin:
            return False
    return is_in_square(squares, square, (line.lat + line.to_lat) / 2, (line.lon + line.to_lon) / 2)
