"""The street graph as the kernels read it.

An *edge* is the part of one way between two junctions, and an *arc* is an edge in one direction.
A *segment* is the straight piece between two points of an edge. A *join* is where a stop or a point meets an edge.
Lengths are whole millimetres, so that a walk's length does not depend on the order in which it is added up.
"""

from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import Int32, layout, layout_of

MILLIMETRES = 1000  # in a metre
DEGREE = 10**7  # one degree in the units of a POINT, which are OpenStreetMap's own
CELL = DEGREE // 1000  # the side of a cell of the grid
SAMPLE_METRES = 40  # a segment is sampled at most this far apart, and listed in every cell that has a sample

EDGE = layout(
    source="i4",
    target="i4",
    length="i4",
    first_point="i4",
    end_point="i4",
    component="i4",  # its connected component
    step_free_component="i4",  # the same for a wheelchair; NONE where it cannot go
    name="i4",
    kind="i1",
)
# `leads_on` is false if the arc's target is a dead end, which a search need not expand.
ARC = layout(target="i4", length="i4", edge="i4", step_free="?", leads_on="?")
POINT = layout(along="i8", lat="i4", lon="i4")  # `along` is a running length over all edges, with a gap after each
SEGMENT = layout(point="i4", edge="i4")  # from this point to the next
# Per junction: the length and last edge of the shortest path so far. `next` and `waiting` belong to the frontier.
VISIT = layout(generation="i4", length="i4", edge="i4", next="i4", waiting="?")


class Join(NamedTuple):
    edge: Int32  # NONE off the map
    along: Int32  # millimetres from the edge's source to the join
    off: Int32  # millimetres from the join to the stop or point


JOIN = layout_of(Join)


class Graph(NamedTuple):
    first_arc: np.ndarray  # per junction: CSR offsets into `arcs`
    arcs: np.ndarray  # ARC
    edges: np.ndarray  # EDGE
    xyz: np.ndarray  # per junction, in metres


class Grid(NamedTuple):
    """A spatial index: the segments, by the cells that they pass through."""

    cells: np.ndarray  # sorted keys
    first_segment: np.ndarray  # per cell: CSR offsets into `segments`
    segments: np.ndarray  # SEGMENT


class StreetMemory(NamedTuple):
    """A search's working memory. Raising `generation` resets it, without clearing the arrays."""

    visits: np.ndarray  # VISIT. An entry of an older generation counts as not visited
    frontier: np.ndarray  # a binary heap
    generation: np.ndarray  # one number


def cell_key(row: Any, column: Any) -> Any:
    """The key of a grid cell, from a POINT's `lat // CELL` and `lon // CELL`. A row's cells have consecutive keys."""
    return row * 2**20 + column
