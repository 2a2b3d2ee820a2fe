"""Streets as kernels read them. Lengths are whole millimetres, so a walk is as long whichever way it is added up.

An *edge* is a stretch of one way between two junctions, and an *arc* is an edge in one direction.
A *join* is where a stop or a point meets an edge.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import Int32, layout, layout_of

MILLIMETRES = 1000  # in a metre
DEGREE = 10**7  # in the units of a POINT, which are OpenStreetMap's own
CELL = DEGREE // 1000  # the side of a square of the grid
SAMPLE_METRES = 40  # a segment is listed in every cell that it has a point in, at this spacing

EDGE = layout(
    source="i4",
    target="i4",
    length="i4",
    first_point="i4",
    end_point="i4",
    component="i4",  # edges that lead to each other share one
    step_free_component="i4",  # the same for a wheelchair; NONE where it cannot go
    name="i4",
    kind="i1",
)
ARC = layout(target="i4", length="i4", edge="i4", step_free="?", leads_on="?")  # or else to a dead end
POINT = layout(along="i8", lat="i4", lon="i4")  # `along` runs on over all edges, with a gap after each
SEGMENT = layout(point="i4", edge="i4")  # from this point to the next
# The shortest way to a junction so far, and its last edge. The other two fields are the frontier's.
VISIT = layout(generation="i4", length="i4", edge="i4", next="i4", waiting="?")


class Join(NamedTuple):
    edge: Int32  # NONE off the map
    along: Int32  # from the edge's source
    off: Int32  # from there to the stop or point


JOIN = layout_of(Join)


class Graph(NamedTuple):
    first_arc: np.ndarray  # per junction
    arcs: np.ndarray
    edges: np.ndarray
    xyz: np.ndarray  # per junction, in metres


class Grid(NamedTuple):
    """The segments, by the cells that they pass through."""

    cells: np.ndarray  # sorted keys
    first_segment: np.ndarray
    segments: np.ndarray


class StreetMemory(NamedTuple):
    visits: np.ndarray  # an entry of an older generation is blank
    frontier: np.ndarray
    generation: np.ndarray  # one number


def cell_key(row: Any, column: Any) -> Any:
    """For a POINT's latitude and longitude over CELL. The cells of a row are consecutive."""
    return row * 2**20 + column
