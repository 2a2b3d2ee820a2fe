"""Square cells over an area, to serve as origins or destinations."""

import math
import os
from typing import Any

import geopandas as gpd
import numpy as np
import shapely

from planner.analysis.files import has_geometry, in_degrees, read_frame
from planner.base import limits
from planner.base.arrays import ranges
from planner.base.errors import InputError, LimitError
from planner.base.parsing import with_defaults
from planner.feeds.gtfs.codes import ZONE
from planner.options import GRID_OPTIONS
from planner.results.maps.frames import DEGREES
from planner.routing.on_demand.meeting_points import Areas
from planner.streets.joins import POINT_JOIN, are_on_ways, join_points
from planner.timetable.directory import Directory
from planner.timetable.from_sources import served_stops

_AROUND_STOPS = 1000  # metres round each stop that the grid covers when no area is given


def make_grid(directory: Directory, metres: Any, area: Any) -> gpd.GeoDataFrame:
    """The cells lie on the UTM grid, and an id gives the metres east and north of a cell's south-west corner."""
    side = with_defaults(GRID_OPTIONS, {"metres": metres})["metres"]
    shapes = _stops_and_zones(directory) if area is None else _polygons(area)
    lon, lat = np.median(shapely.get_coordinates(shapes), axis=0)
    projection = f"EPSG:{(32601 if lat >= 0 else 32701) + int((lon + 180) // 6) % 60}"
    flat = shapes.to_crs(projection).to_numpy()
    if not np.isfinite(shapely.total_bounds(flat)).all():
        raise InputError("The area spans too much of the globe for one grid. Give a smaller one.")
    cells = _around(flat, side) if area is None else _inside(flat, side)
    _check_count(len(cells))
    if not len(cells):
        raise InputError(f"No cell of {side} m has its centre in the area. Give fewer metres.")
    east, north = (cells[np.lexsort(cells.T)] * side).T
    squares = gpd.GeoSeries(shapely.box(east, north, east + side, north + side), crs=projection).to_crs(DEGREES)
    # `read_points` picks the same point of a polygon, so the grid gives the same answers when saved as CSV.
    centres = squares.representative_point()
    ids = [f"E{x}N{y}" for x, y in zip(east.tolist(), north.tolist(), strict=True)]
    grid = gpd.GeoDataFrame({"id": ids, "lat": centres.y, "lon": centres.x}, geometry=squares)
    if area is None and directory.timetable.streets.exist and len(directory.served):
        return grid[_is_walkable(directory, grid, side / math.sqrt(2))].reset_index(drop=True)
    return grid


def _is_walkable(directory: Directory, grid: gpd.GeoDataFrame, radius: float) -> np.ndarray:
    """Mark the cells near a way or a stop, which leaves out open water. Cells beyond the street map are marked too."""
    streets, served = directory.timetable.streets, directory.served
    lat, lon = grid["lat"].to_numpy(), grid["lon"].to_numpy()
    metres, nearest = served.nearest_to_each(lat, lon)
    is_unmapped = ~are_on_ways(directory.timetable.walks.joins[served.stop[nearest]])
    return (
        is_unmapped | (metres <= radius) | are_on_ways(join_points(streets, lat, lon, radius=min(radius, POINT_JOIN)))
    )


def _stops_and_zones(directory: Directory) -> gpd.GeoSeries:
    stops = directory.timetable.stops
    served = served_stops(directory.timetable)
    served = served[stops.kind[served] != ZONE]
    points = shapely.points(stops.lon[served], stops.lat[served])
    zones = directory.remember(Areas, directory).outlines
    if not len(points) and not len(zones):
        raise InputError("No stop of the feed has a position. Give an area.")
    return gpd.GeoSeries(np.append(points, zones), crs=DEGREES)


def _polygons(area: Any) -> gpd.GeoSeries:
    label = os.path.basename(area) if isinstance(area, str | os.PathLike) else "the area"
    if isinstance(area, str | os.PathLike):
        area = read_frame(area)
    if isinstance(area, shapely.Geometry):
        area = gpd.GeoSeries([area])
    if not (isinstance(area, gpd.GeoSeries) or has_geometry(area)):
        raise InputError("An area is a shapely polygon, a GeoDataFrame, or a GeoPackage, GeoJSON or GeoParquet file.")
    parts = in_degrees(area.geometry, label).make_valid().explode().explode()  # collections hold multipolygons
    parts = parts[(parts.geom_type == "Polygon") & ~parts.is_empty]
    if parts.empty:
        raise InputError(f"There is no polygon in {label}.")
    if not (np.abs(parts.total_bounds) <= [180, 90, 180, 90]).all():
        raise InputError(f"The corners of {label} are not longitudes and latitudes. Give it with its projection.")
    return parts


def _around(stops_and_zones: np.ndarray, side: int) -> np.ndarray:
    """The column and row of each cell that holds a stop, or whose centre is near one or in a zone."""
    is_stop = shapely.area(stops_and_zones) == 0
    stops, zones = stops_and_zones[is_stop], stops_and_zones[~is_stop]
    with_stops = (shapely.get_coordinates(stops) // side).astype(np.int64)
    return _distinct(with_stops, _inside(np.append(shapely.buffer(stops, _AROUND_STOPS), zones), side))


def _inside(polygons: np.ndarray, side: int) -> np.ndarray:
    """The column and row of each cell whose centre is in a polygon, found with a scanline through each row."""
    whole = shapely.union_all(shapely.make_valid(polygons))
    _check_count(round(whole.area / side**2))
    west, south, east, north = whole.bounds
    heights = (np.arange(south // side, north // side + 1) + 0.5) * side
    lines = shapely.linestrings([[(west, y), (east, y)] for y in heights])
    segments = shapely.get_parts(shapely.intersection(lines, whole))
    start, height, end, _ = shapely.bounds(segments[~shapely.is_empty(segments)]).T
    first = np.ceil(start / side - 0.5).astype(np.int64)
    counts = np.floor(end / side - 0.5).astype(np.int64) + 1 - first
    return _distinct(np.column_stack([ranges(first, counts), np.repeat((height // side).astype(np.int64), counts)]))


def _distinct(*cells: np.ndarray) -> np.ndarray:
    pairs = np.unique(np.concatenate(cells) @ [1, 1j])  # complex numbers sort far faster than rows
    return np.column_stack([pairs.real, pairs.imag]).astype(np.int64)


def _check_count(count: int) -> None:
    if count > limits.GRID_CELLS:
        raise LimitError(f"A grid may have at most {limits.GRID_CELLS:,} cells. Give more metres, or a smaller area.")
