"""The compiled streets: plain arrays, which the cache maps from disk."""

from typing import Any, NamedTuple

import numpy as np

from planner.base.columns import Texts
from planner.kernels.streets.graph import ARC, EDGE, POINT, SEGMENT, Graph, Grid
from planner.streets.place_tables import NO_MAP_PLACES, MapPlaces

KINDS = ("street", "path", "crossing", "steps", "platform", "lift")  # an edge's `kind` is an index into these


class Streets(NamedTuple):
    about: dict[str, Any]  # the maps' labels and version, and counts; empty without a map
    area: np.ndarray  # the squares to which the map was clipped
    graph: Graph
    grid: Grid
    points: np.ndarray
    names: Texts
    places: MapPlaces

    @property
    def exist(self) -> bool:
        return len(self.graph.edges) > 0


NO_STREETS = Streets(
    about={},
    area=np.empty(0, np.int64),
    graph=Graph(np.zeros(1, np.int32), np.empty(0, ARC), np.empty(0, EDGE), np.empty((0, 3))),
    grid=Grid(np.empty(0, np.int64), np.zeros(1, np.int32), np.empty(0, SEGMENT)),
    points=np.empty(0, POINT),
    names=Texts.of([]),
    places=NO_MAP_PLACES,
)
