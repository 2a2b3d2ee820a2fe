"""The streets, lines and names of an area, as the background of a saved map."""

import numpy as np
import shapely

from planner.analysis.outline import network_outline
from planner.base.arrays import ranges
from planner.kernels.streets.graph import DEGREE
from planner.places.gazetteer import Gazetteer
from planner.results.maps.background import Background, Box, Line
from planner.streets.tables import KINDS, Streets

_MOST_EDGES = 60_000  # which take about 3 MB of the file
_TOLERANCE = 3e-5  # degrees
_DIGITS = 5  # of a degree


def background_in(gazetteer: Gazetteer, box: Box) -> Background:
    outline, streets = network_outline(gazetteer), gazetteer.timetable.streets
    places = [(each.name, each.lat, each.lon) for each in outline.places if _are_in(box, each.lat, each.lon)]
    edges = _main_edges(streets, box)
    if not len(edges):  # over streets, the lines of a feed with no shapes would only be clutter
        paths = np.array([shapely.LineString(path) for line in outline.lines for path in line.paths if path], object)
        lines = _as_lines(shapely.get_parts(shapely.clip_by_rect(paths, *box)))
        return Background(streets=[], paths=[], lines=lines, places=places)
    is_street = edges["kind"] == KINDS.index("street")
    return Background(
        streets=_edge_lines(streets, edges[is_street]),
        paths=_edge_lines(streets, edges[~is_street]),
        lines=[],
        places=places,
    )


def _main_edges(streets: Streets, box: Box) -> np.ndarray:
    """The edges that start in the box. If there are too many, those of the longest named streets come first."""
    starts = streets.points[streets.graph.edges["first_point"]]
    edges = streets.graph.edges[_are_in(box, starts["lat"] / DEGREE, starts["lon"] / DEGREE)]
    if len(edges) <= _MOST_EDGES:
        return edges
    street_lengths = np.bincount(edges["name"], edges["length"], len(streets.names))
    street_lengths[streets.names.find("")] = 0
    return edges[np.argsort(-street_lengths[edges["name"]], kind="stable")[:_MOST_EDGES]]


def _are_in(box: Box, lat: float | np.ndarray, lon: float | np.ndarray) -> bool | np.ndarray:
    return (box.south <= lat) & (lat <= box.north) & (box.west <= lon) & (lon <= box.east)


def _edge_lines(streets: Streets, edges: np.ndarray) -> list[Line]:
    if not len(edges):
        return []
    counts = edges["end_point"] - edges["first_point"]
    points = streets.points[ranges(edges["first_point"], counts)]
    edge = np.repeat(np.arange(len(edges)), counts)
    lines = shapely.linestrings(points["lon"] / DEGREE, points["lat"] / DEGREE, indices=edge)
    return _as_lines(shapely.simplify(lines, _TOLERANCE))


def _as_lines(shapes: np.ndarray) -> list[Line]:
    return [np.fliplr(shapely.get_coordinates(shape)).round(_DIGITS).tolist() for shape in shapes]
