"""stops.txt."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from planner.feeds.gtfs import values
from planner.feeds.gtfs.kinds import PLATFORM, STATION
from planner.feeds.gtfs.table import NONE, UNKNOWN, Table, Tables


@cache
def known_timezone(name: str) -> str:
    """The time zone of this name in any letter case, or "" if there is none."""
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError):
        return next((timezone for timezone in available_timezones() if timezone.lower() == name.lower()), "")


def read_stops(tables: Tables, agency_timezone: str) -> pd.DataFrame:
    optional = "stop_name stop_code platform_code stop_lat stop_lon location_type parent_station stop_timezone"
    optional += " wheelchair_boarding zone_id stop_access"
    table = tables.read("stops", "stop_id", optional, needed=True).distinct("stop_id")
    kind = table.flag("location_type")
    lat, lon = _positions(table, kind)
    parent = table.lookup("parent_station", table.text("stop_id"))
    table.report(parent == UNKNOWN, "parent station that is not in the file, added", "parent_station")
    own_timezone = np.array([name and known_timezone(name) for name in table.text("stop_timezone")], object)
    table.report(table.given("stop_timezone") & (own_timezone == ""), "unknown time zone, ignored", "stop_timezone")
    station = np.where(parent >= 0, parent, np.arange(len(table)))
    wheelchair = table.choice("wheelchair_boarding", 2)
    return pd.DataFrame(
        {
            "id": table.text("stop_id"),
            "name": table.text("stop_name"),
            "code": table.text("stop_code"),
            "platform": table.text("platform_code"),
            "zone": table.text("zone_id"),
            "lat": lat,
            "lon": lon,
            "kind": kind,
            "parent_id": np.where(parent >= 0, table.text("stop_id")[station], table.text("parent_station")),
            "timezone": np.where(own_timezone[station] == "", agency_timezone, own_timezone[station]),
            "wheelchair": np.where(wheelchair == 0, wheelchair[station], wheelchair),
            "on_street": (table.flag("stop_access") == 1) & (kind == PLATFORM),
        }
    )


def with_missing_stations(stops: pd.DataFrame) -> pd.DataFrame:
    """Adds a nameless station for each parent that has no row, so that `parent` can be an index."""
    has_no_row = pd.Index(stops["id"]).get_indexer(stops["parent_id"]) < 0
    orphans = stops[(stops["parent_id"] != "") & has_no_row].drop_duplicates("parent_id")
    added = orphans.assign(
        id=orphans["parent_id"], name="", code="", platform="", lat=np.nan, lon=np.nan, kind=STATION, parent_id=""
    )
    stops = pd.concat([stops, added.assign(zone="", on_street=False)], ignore_index=True)
    parent_ids = stops.pop("parent_id")
    return stops.assign(parent=np.where(parent_ids == "", NONE, pd.Index(stops["id"]).get_indexer(parent_ids)))


def _positions(table: Table, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lat, lon = (table.parse(name, values.number, np.nan, float, bad=np.nan) for name in ("stop_lat", "stop_lon"))
    outside = (np.abs(lat) > 90) | (np.abs(lon) > 180)
    table.report(outside, "position off the globe, ignored", "stop_id")
    unknown = outside | np.isnan(lat + lon) | ((lat == 0) & (lon == 0))
    table.report(unknown & ~outside & (kind == PLATFORM), "stop with no position", "stop_id")
    return np.where(unknown, np.nan, lat), np.where(unknown, np.nan, lon)
