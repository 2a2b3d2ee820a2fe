"""Reads the CSV file in which a host names places of its own. Any doubtful row is an error.

The checks on positions also serve other files in which users give a latitude and a longitude.
"""

import numpy as np

from planner.base.arrays import Texts
from planner.base.errors import InputError
from planner.base.name_index import build_index
from planner.base.parsing import LONGEST_TEXT, Document
from planner.base.spelling import fold
from planner.feeds.gtfs import values
from planner.feeds.gtfs.table import Table, read_csv
from planner.places.ends import Ends
from planner.timetable.directory import Directory
from planner.timetable.tables import OwnPlaces

_ALIASES = {"latitude": "lat", "longitude": "lon", "lng": "lon"}
_TOO_FAR = 100_000  # metres. A place this far from every stop is taken to be a mistake


def read_own_places(file: Document, ends: Ends, encoding: str | None) -> OwnPlaces:
    table = read_csv(file, "name", "stop_id lat lon language", _ALIASES, encoding).distinct()
    names, stop_ids = table.text("name").tolist(), table.text("stop_id").tolist()
    lat, lon = (table.parse(axis, values.number, np.nan, float) for axis in ("lat", "lon"))
    _check_names(table, names)
    _check_positions(table, ends, lat, lon)

    stops = [ends.of_stop_id(stop_id) for stop_id in stop_ids]
    is_unresolved = np.array([not each for each in stops]) & np.isnan(lat)
    _refuse(table, is_unresolved & ~table.given("stop_id"), "name", "needs a stop_id, or lat and lon")
    _refuse(table, is_unresolved, "stop_id", "is not in the feed. Mend it, or give lat and lon to fall back on")
    _refuse(table, np.array([len(each) > 1 for each in stops]), "stop_id", "is in several feeds. Write FEED:ID")
    for row, found in enumerate(stops):
        if found and found[0].position:
            lat[row], lon[row] = found[0].position
    index = build_index(names, table.text("language").tolist(), np.arange(len(names)))
    return OwnPlaces(index, Texts.of(found[0].id if found else "" for found in stops), lat, lon)


def _check_names(table: Table, names: list[str]) -> None:
    _refuse(table, ~table.given("name"), "name", "is empty")
    _refuse(table, np.array([len(name) > LONGEST_TEXT for name in names]), "name", f"is over {LONGEST_TEXT} characters")
    is_repeated = np.ones(len(names), bool)
    is_repeated[np.unique([fold(name) for name in names], return_index=True)[1]] = False
    _refuse(table, is_repeated, "name", "is that of an earlier row")


def _check_positions(table: Table, ends: Ends, lat: np.ndarray, lon: np.ndarray) -> None:
    given = table.given("lat") | table.given("lon")
    check_degrees(table, lat, lon, given)
    if not len(ends.served):  # no stop has a position to compare with
        return
    is_too_far = given & (metres_to_a_stop(ends, lat, lon) > _TOO_FAR)
    _refuse(
        table, is_too_far, "name", f"is over {_TOO_FAR // 1000} km from every stop. See whether lat and lon are swapped"
    )


def check_degrees(table: Table, lat: np.ndarray, lon: np.ndarray, rows: np.ndarray | bool = True) -> None:
    """Raise an error if a position is missing or off the globe. `rows` marks the rows that must have a position."""
    for name, degrees, most in (("lat", lat, 90), ("lon", lon, 180)):
        if (outside := ~(np.abs(degrees) <= most) & rows).any():
            raise InputError(f"{table.describe(outside, name)} must be degrees of WGS 84, from -{most} to {most}.")


def metres_to_a_stop(directory: Directory, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The metres from each point to the nearest served stop; infinite if there is none or the point is invalid."""
    metres, on_globe = np.full(len(lat), np.inf), (np.abs(lat) <= 90) & (np.abs(lon) <= 180)
    if on_globe.any():
        metres[on_globe], _ = directory.served.nearest_to_each(lat[on_globe], lon[on_globe])
    return metres


def _refuse(table: Table, rows: np.ndarray, column: str, fault: str) -> None:
    if rows.any():
        raise InputError(f"{table.describe(rows, column)} {fault}.")
