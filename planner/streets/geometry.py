"""Where stretches of street lie."""

from collections.abc import Sequence

import numpy as np

from planner.base.arrays import offsets, ranges
from planner.kernels.streets.graph import DEGREE
from planner.streets.search import Stretch
from planner.streets.tables import Streets


def positions_along(streets: Streets, edge: np.ndarray, along: np.ndarray) -> np.ndarray:
    """Rows of longitude and latitude, for places given by their edge and their millimetres along it."""
    edges = streets.graph.edges[np.unique(edge)]
    points = streets.points[ranges(edges["first_point"], edges["end_point"] - edges["first_point"])]
    at = streets.points["along"][streets.graph.edges["first_point"][edge]] + along
    return np.stack([np.interp(at, points["along"], points[axis]) for axis in ("lon", "lat")], 1) / DEGREE


def path_line(streets: Streets, path: Sequence[Stretch]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of longitude and latitude along a path, and the millimetres from its start to each."""
    edge, start, end = np.array(path, np.int64).T
    edges = streets.graph.edges[edge]
    counts = edges["end_point"] - edges["first_point"]
    stretch = np.repeat(np.arange(len(path)), counts)
    along = streets.points["along"][ranges(edges["first_point"], counts)]
    along -= streets.points["along"][edges["first_point"]][stretch]
    # A point beyond its stretch moves to the stretch's end, and of the points in one place one is kept.
    along = np.clip(along, np.minimum(start, end)[stretch], np.maximum(start, end)[stretch])
    walked, kept = np.unique(offsets(np.abs(end - start))[stretch] + np.abs(along - start[stretch]), return_index=True)
    return positions_along(streets, edge[stretch[kept]], along[kept]), walked
