"""The network as a map draws it, and the stops that a search expands."""

from typing import Any

import numpy as np
import shapely

from planner.kernels.labels import ALIGHTED, ORIGIN, READY, UNCOUNTED, Label
from planner.kernels.network import NONE
from planner.places.gazetteer import Gazetteer
from planner.routing.engine import engines
from planner.routing.query import Query, weakened

_MOST_LINES, _MOST_PLACES = 2000, 20_000  # the busiest of a national feed
_STOP_PATTERNS = 2  # of a line: its two directions
_TOLERANCE = 1e-4  # degrees


def network_outline(gazetteer: Gazetteer) -> dict[str, Any]:
    """Lines and places, the most important first."""
    timetable = gazetteer.timetable
    trips, stop_patterns, stops = timetable.trips, timetable.stop_patterns, timetable.stops
    trip = timetable.runs["trip"]
    pairs, runs = np.unique(trips.line[trip].astype(np.int64) << 32 | trips.stop_pattern[trip], return_counts=True)
    busiest: dict[int, list[int]] = {}
    for pair in pairs[np.argsort(-runs, kind="stable")].tolist():
        busiest.setdefault(pair >> 32, []).append(pair & 0xFFFFFFFF)

    def path(stop_pattern: int) -> list[list[float]]:
        stop, shape = stop_patterns.calls[stop_pattern]["stop"], stop_patterns.shape.item(stop_pattern)
        points = np.c_[stops.lon[stop], stops.lat[stop]] if shape == NONE else np.fliplr(stop_patterns.shapes[shape])
        if len(points := points[~np.isnan(points[:, 0])]) < 2:
            return []
        return shapely.get_coordinates(shapely.simplify(shapely.LineString(points), _TOLERANCE)).round(5).tolist()

    ranked = sorted(busiest, key=lambda line: gazetteer.line(line).mode in ("bus", "coach"))[:_MOST_LINES]
    lines = [
        {
            "line": about.name,
            "mode": about.mode,
            "colour": about.colour,
            "paths": [path(each) for each in busiest[line][:_STOP_PATTERNS]],
        }
        for line, about in zip(ranked, map(gazetteer.line, ranked), strict=True)
    ]
    ends = (end for end in gazetteer.busiest(_MOST_PLACES) if end.place.lat is not None)
    return {
        "lines": lines,
        "places": [{"id": end.id, "name": end.place.name, "lat": end.place.lat, "lon": end.place.lon} for end in ends],
    }


def expanded_stops(query: Query, heuristic: str) -> dict[str, Any]:
    """Of the search for the earliest arrival: how many states, and their stops as longitude and latitude, in order."""
    space = query.ahead._replace(bounds=weakened(query.ahead.bounds, heuristic))
    with engines() as (engine, _):
        goals = engine.search(space, [Label(ORIGIN, 0, UNCOUNTED)], query.limit, query.effort)
        labels, expanded = engine.labels().copy(), engine.expanded
    labels = labels[np.isin(labels["kind"], (READY, ALIGHTED)) & ~labels["beaten"]]
    estimate = labels["time"] + labels["bound"]
    taken = labels[np.argsort(estimate, kind="stable")][
        : np.count_nonzero(estimate <= min((goal.time for goal in goals), default=query.limit))
    ]
    stops = dict.fromkeys(map(query.gazetteer.berth_stop, taken["at"].tolist()))
    return {"expanded": expanded, "stops": [[stop.lon, stop.lat] for stop in stops if stop.lat is not None]}
