"""The network as a map draws it, and the stops that a search expands."""

from typing import Annotated

import numpy as np
import shapely
from msgspec import field

from planner.base.printing import Declared, about
from planner.kernels.labels import ALIGHTED, ORIGIN, READY, UNCOUNTED, Label
from planner.kernels.network import NONE
from planner.places.gazetteer import Gazetteer
from planner.routing.engine import engines
from planner.routing.query import Query, weakened
from planner.timetable.entities import Stop

_MOST_LINES, _MOST_PLACES = 2000, 20_000  # the busiest of a national feed
_STOP_PATTERNS = 2  # of a line: its two directions
_TOLERANCE = 1e-4  # degrees


class DrawnLine(Declared):
    line: Annotated[str, about("The name that riders see.")]
    mode: str
    colour: str | None
    paths: Annotated[list[list[list[float]]], about("Its busiest ways, as longitudes and latitudes.")]


class DrawnPlace(Declared):
    id: Annotated[str, about("To give as a place.")]
    name: str
    lat: float
    lon: float


class Outline(Declared):
    """Lines and places, the most important first."""

    lines: list[DrawnLine]
    places: list[DrawnPlace]


class Expansion(Declared):
    expanded: Annotated[int, about("States.")]
    stops: Annotated[list[list[float]], about("Their longitudes and latitudes, in the order of the search.")]


class Exploration(Declared, kw_only=True):
    """The search for the earliest arrival, with the heuristic and without."""

    origin: Stop = field(name="from")
    destination: Stop = field(name="to")
    astar: Expansion
    ucs: Expansion


def network_outline(gazetteer: Gazetteer) -> Outline:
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
    lines = []
    for index in ranked:
        line, paths = gazetteer.line(index), [path(each) for each in busiest[index][:_STOP_PATTERNS]]
        lines.append(DrawnLine(line.name, line.mode, line.colour, paths))
    places = [
        DrawnPlace(end.id, end.place.name, end.place.lat, end.place.lon)
        for end in gazetteer.busiest(_MOST_PLACES)
        if end.place.lat is not None and end.place.lon is not None
    ]
    return Outline(lines, places)


def explore_stops(query: Query) -> Exploration:
    return Exploration(
        origin=query.origin.place,
        destination=query.destination.place,
        astar=_expansion(query, "landmarks"),
        ucs=_expansion(query, "none"),
    )


def _expansion(query: Query, heuristic: str) -> Expansion:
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
    points = [[stop.lon, stop.lat] for stop in stops if stop.lat is not None and stop.lon is not None]
    return Expansion(expanded, points)
