"""A simplified outline of the network for maps: the paths of its lines, its places and its zones."""

from collections import defaultdict
from typing import Annotated, Any

import numpy as np
import shapely

from planner.base.arrays import NONE
from planner.base.declared import Declared, about
from planner.places.gazetteer import Gazetteer
from planner.results.build_on_demand import drawn_outline
from planner.results.selection import Area
from planner.timetable.tables import Timetable

_MOST_LINES, _MOST_PLACES = 2000, 20_000  # a larger feed is too much to download and draw at once
_BUSIEST_LINES, _BUSIEST_PLACES = 500, 2000  # are given for such a feed, and for an area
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
    zones: Annotated[list[DrawnZone], about(f"The zones of up to {_MOST_LINES:,} on-demand lines. Empty for an area.")]
    is_partial: Annotated[
        bool,
        about(
            f"Some lines or places are left out, so ask for a smaller area. A larger feed, or an area, has up to "
            f"{_BUSIEST_LINES:,} lines and {_BUSIEST_PLACES:,} places."
        ),
    ]


def network_outline(gazetteer: Gazetteer, area: Area | None = None) -> Outline:
    """The whole network, or the places in an area and the lines that call there."""
    stops, lines = gazetteer.timetable.stops, list(gazetteer.stop_patterns_by_line)  # the busiest first
    if area:
        shown_stops = np.flatnonzero(area.holds(stops.lat, stops.lon))
        calling = set(stops.lines.joined(shown_stops).tolist())
        lines = [line for line in lines if line in calling]
    else:
        shown_stops = np.arange(len(stops.lat))
    place_count = gazetteer.count_places(shown_stops)
    most_lines, most_places = _MOST_LINES, _MOST_PLACES
    if area or len(lines) > _MOST_LINES or place_count > _MOST_PLACES:
        most_lines, most_places = _BUSIEST_LINES, _BUSIEST_PLACES
    lines.sort(key=lambda line: gazetteer.timetable.lines.mode[line] in ("bus", "coach"))
    return Outline(
        lines=[_drawn_line(gazetteer, line) for line in lines[:most_lines]],
        places=[
            DrawnPlace(end.id, end.place.name, end.place.lat, end.place.lon)
            for end in gazetteer.busiest(most_places, shown_stops)
            if end.place.lat is not None and end.place.lon is not None
        ],
        zones=[] if area else _zones(gazetteer),
        is_partial=len(lines) > most_lines or place_count > most_places,
    )


def _drawn_line(gazetteer: Gazetteer, index: int) -> DrawnLine:
    line, stop_patterns = gazetteer.line(index), gazetteer.stop_patterns_by_line[index][:_STOP_PATTERNS]
    paths = [_path(gazetteer.timetable, stop_pattern) for stop_pattern in stop_patterns]
    return DrawnLine(line.id, line.name, line.mode, line.colour, paths)


def _path(timetable: Timetable, stop_pattern: int) -> list[list[float]]:
    stop_patterns, stops = timetable.stop_patterns, timetable.stops
    stop, shape = stop_patterns.calls[stop_pattern]["stop"], stop_patterns.shape.item(stop_pattern)
    points = np.c_[stops.lon[stop], stops.lat[stop]] if shape == NONE else np.fliplr(stop_patterns.shapes[shape])
    if len(points := points[~np.isnan(points[:, 0])]) < 2:
        return []
    return shapely.get_coordinates(shapely.simplify(shapely.LineString(points), _TOLERANCE)).round(5).tolist()


def _zones(gazetteer: Gazetteer) -> list[DrawnZone]:
    service, by_line = gazetteer.timetable.on_demand, defaultdict(list)
    for zone in service.zones["stop"].tolist():
        for line in service.lines_at([zone]):
            by_line[line].append(zone)
    lines = [(gazetteer.line(line), zones) for line, zones in sorted(by_line.items())[:_MOST_LINES]]
    return [DrawnZone(line.name, line.colour, drawn_outline(gazetteer, zones)) for line, zones in lines]
