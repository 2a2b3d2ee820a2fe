"""A simplified outline of the network for maps: the paths of its lines, its places and its zones."""

from collections import defaultdict
from typing import Annotated, Any

import numpy as np
import shapely

from planner.base.arrays import NONE
from planner.base.declared import Declared, about
from planner.places.gazetteer import Gazetteer
from planner.results.build_on_demand import drawn_outline

_MOST_LINES, _MOST_PLACES = 2000, 20_000  # a larger feed shows only its busiest
_STOP_PATTERNS = 2  # drawn for each line: the busiest two are usually its two directions
_TOLERANCE = 1e-4  # degrees by which a simplified path may stray


class DrawnLine(Declared):
    """A line, for a map."""

    id: Annotated[str, about("To give as a line.")]
    line: Annotated[str, about("The name that riders see.")]
    mode: Annotated[str, about("Its kind of vehicle, such as bus, tram, subway, rail or ferry.")]
    colour: Annotated[str | None, about("Its colour as #RRGGBB, where the feed gives one.")]
    paths: Annotated[list[list[list[float]]], about("Its busiest ways, as longitudes and latitudes in degrees.")]


class DrawnPlace(Declared):
    """The stops of one name, for a map."""

    id: Annotated[str, about("To give as a place.")]
    name: Annotated[str, about("The name that riders see.")]
    lat: Annotated[float, about("Latitude in degrees.")]
    lon: Annotated[float, about("Longitude in degrees.")]


class DrawnZone(Declared):
    """All the zones that one line serves on demand, for a map."""

    line: Annotated[str, about("The name that riders see.")]
    colour: Annotated[str | None, about("The line's colour as #RRGGBB, where the feed gives one.")]
    geometry: Annotated[dict[str, Any], about("A GeoJSON Polygon or MultiPolygon.")]


class Outline(Declared):
    """Lines and places, the most important first."""

    lines: Annotated[list[DrawnLine], about(f"Up to {_MOST_LINES:,} lines, with buses and coaches last.")]
    places: Annotated[list[DrawnPlace], about(f"Up to {_MOST_PLACES:,} places, those with the most lines first.")]
    zones: Annotated[list[DrawnZone], about(f"The zones of up to {_MOST_LINES:,} on-demand lines.")]


def network_outline(gazetteer: Gazetteer) -> Outline:
    timetable = gazetteer.timetable
    stop_patterns, stops, busiest = timetable.stop_patterns, timetable.stops, gazetteer.stop_patterns_by_line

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
        lines.append(DrawnLine(line.id, line.name, line.mode, line.colour, paths))
    places = [
        DrawnPlace(end.id, end.place.name, end.place.lat, end.place.lon)
        for end in gazetteer.busiest(_MOST_PLACES)
        if end.place.lat is not None and end.place.lon is not None
    ]
    return Outline(lines, places, _zones(gazetteer))


def _zones(gazetteer: Gazetteer) -> list[DrawnZone]:
    service, by_line = gazetteer.timetable.on_demand, defaultdict(list)
    for zone in service.zones["stop"].tolist():
        for line in service.lines_at([zone]):
            by_line[line].append(zone)
    lines = [(gazetteer.line(line), zones) for line, zones in sorted(by_line.items())[:_MOST_LINES]]
    return [DrawnZone(line.name, line.colour, drawn_outline(gazetteer, zones)) for line, zones in lines]
