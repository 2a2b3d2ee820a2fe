"""The street graph as the kernels read it.

An *edge* is the part of one way between two junctions, and an *arc* is an edge in one direction.
A *segment* is the straight piece between two points of an edge. A *join* is where a stop or a point meets an edge.
A *square* is any area that can be crossed freely, so a platform or a pier may be one too.
Lengths are whole millimetres, so that a walk's length does not depend on the order in which it is added up.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, Float, Int32, layout, layout_of
from planner.base.geo import METRES_PER_DEGREE

MILLIMETRES = 1000  # in a metre
DEGREE = 10**7  # one degree in the units of a position, which are OpenStreetMap's own
UNIT = METRES_PER_DEGREE / DEGREE  # metres in a unit of latitude
CELL = DEGREE // 1000  # the side of a cell of a grid
SAMPLE_METRES = 40  # a line is sampled at most this far apart, and listed in every cell that has a sample

WITH, AGAINST = 0, 1  # the two directions along an edge: from its source to its target, and back
FOOT, BICYCLE, CAR, BUS = 1, 2, 4, 8  # the modes that a map gives access to. Each is one bit
MOTOR = CAR | BUS  # the modes that follow a table of `Turns`

POSITION = layout(lat="i4", lon="i4")
POINT = layout(along="i8", lat="i4", lon="i4")  # `along` is a running length over all edges, with a gap after each
SEGMENT = layout(point="i4", edge="i4")  # from this point to the next
EDGE = layout(
    source="i4",
    target="i4",
    length="i4",
    first_point="i4",
    end_point="i4",
    square="i4",  # the square that it borders or crosses, or NONE
    name="i4",
    facts="u2",  # a row of the map's facts, which many edges share. See `planner/streets/facts.py`
    setting="i1",  # what the name is the name of
)
ARC = layout(
    target="u4",  # an unsigned index spares numba's check for a negative one
    length="i4",
    edge="i4",
    facts="u2",
    direction="u1",
    # The modes for which the arc starts by entering restricted ground, such as a private estate, or ends by leaving it.
    enters="u1",
    leaves="u1",
    leads_on="?",  # false if its target is a dead end, which a search need not visit
    bearing="u1",  # in which it sets out, in 256ths of a turn clockwise from north
)

# A line that a straight walk may not be able to cross. The kinds are in order, from the easiest to cross.
BARRIER = layout(lat="i4", lon="i4", to_lat="i4", to_lon="i4", kind="i1")
NO_BARRIER = 0
OUTLINE = 1  # of a square
FROM_WATER = 2  # a shore, as crossed from the water
TRAFFIC = 3  # a railway or a motorway
WALL = 4  # also a fence, hedge, cliff or stream
SHORE = 5  # it has water on its right, and is a barrier only to a walk that comes from the land

SQUARE = layout(first_corner="i4", end_corner="i4", first_side="i4", end_side="i4")

# A footpath's `source`: how its length is known. A walk that is partly outdoors has the source of its outdoor part.
NO_PATH, ESTIMATE, STREETS, PATHWAYS = 0, 1, 2, 3

# A join's `edge`, if there is none.
OFF_MAP = -1  # no way is near
ACROSS_WATER = -2  # ways are near, but water lies before each of them

# A join's `approach`: how the stop or point is reached from the edge.
STRAIGHT = 0
PAST_WALL = 1  # by a gate or a footbridge that the map lacks, so the length is an estimate
IN_SQUARE = 2  # it lies in the edge's square
FACING = 3  # plus WITH or AGAINST: a vehicle stands at the join, and comes and goes only in that direction


class Join(NamedTuple):
    edge: Int32
    along: Int32  # millimetres from the edge's source to the join
    off: Int32  # millimetres from the join to the stop or point
    approach: Int32
    lat: Int32  # of the join; or in a square, of the stop or point itself
    lon: Int32


JOIN = layout_of(Join)

OTHER_LEVEL = 50  # the usual handicap of a tunnel, a bridge or another floor, in metres. See `joins.py`


class JoinQuery(NamedTuple):
    lat: Float  # degrees, or NaN
    lon: Float
    radius: Float  # metres within which the join must lie
    street: Int32 = NONE  # the name of an address's street, as an index into the map's names
    above_or_below: Int32 = OTHER_LEVEL  # the handicap of a way on another level that passes right by the position
    stopped_by: Int32 = SHORE  # the join crosses no barrier of this kind, and none that is harder to cross
    rank: Int32 = 0  # only an edge of a higher rank is joined


JOIN_QUERY = layout_of(JoinQuery)
JOIN_RULE = layout(rank="i4", handicap="i2", is_off_ground="?")  # per edge


class Squares(NamedTuple):
    table: np.ndarray  # SQUARE
    corners: np.ndarray  # the junctions on and in each square
    sides: np.ndarray  # BARRIER: each square's outline, and the walls in it


class Graph(NamedTuple):
    first_arc: np.ndarray  # per junction: CSR offsets into `arcs`
    arcs: np.ndarray  # ARC
    edges: np.ndarray  # EDGE
    junctions: np.ndarray  # POSITION
    squares: Squares


# Where a car may go next depends on how it came, so a junction has a *turn state* for each way of getting there.
TURN_STATE = layout(
    junction="i4",
    came_by="i4",  # an arc
    first_turn="i4",  # where its turns begin in `Turns.following`
    first_turn_inward="i4",  # the same, for a search that follows the arcs backward
)


class Turns(NamedTuple):
    """The turns that a car or a bus may make. See `planner/streets/build/turn_restrictions.py`."""

    first_state: np.ndarray  # per junction: CSR offsets into `states`
    states: np.ndarray  # TURN_STATE. At a junction, those that remember only their last arc come first
    following: np.ndarray  # for each state, and each arc from its junction: the state that the turn leads to, or NONE


# An edge's cost and duration are its length times these. A duration is measured in the millimetres that the same time
# would cover at the profile's top speed. So a walk's duration is its length, and `pace` is never less than 1.
RATE = layout(cost="f8", pace="f8")  # `cost` is at least `pace`, or else CLOSED
CLOSED = 0.0
PUSHED = 2  # added to a direction, it gives the rates of an edge on which riding is banned


class Profile(NamedTuple):
    """What one way of travelling makes of the map's facts. See `planner/streets/profiles.py`."""

    mode: int
    rates: np.ndarray  # RATE, as [facts, direction]
    highest_factor: float  # the most by which a duration is multiplied to give a cost
    walking_pace: float  # on the straight line between a join and its stop or point
    component: np.ndarray  # per junction: its connected component, on the edges that are not CLOSED
    turns: Turns  # empty for all but a car and a bus
    is_pushed: np.ndarray  # per edge: a zone bans riding a shared vehicle there. Empty if there is no such zone


class Grid(NamedTuple):
    """A spatial index: lines, by the cells that they pass through."""

    cells: np.ndarray  # sorted keys
    first_line: np.ndarray  # per cell: CSR offsets into `lines`
    lines: np.ndarray  # SEGMENT or BARRIER


class WayIndex(NamedTuple):
    """The edges' geometry, and spatial indices of the edges and of the barriers between them."""

    edges: np.ndarray  # EDGE
    points: np.ndarray  # POINT
    segments: Grid  # of SEGMENT
    barriers: Grid  # of BARRIER


def cell_key(row: Any, column: Any) -> Any:
    """The key of a grid cell, from a position's `lat // CELL` and `lon // CELL`. A row's keys are consecutive."""
    return row * 2**20 + column
