"""Reads the stops and the connections between them: stops.txt, pathways.txt and transfers.txt."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from planner.base.arrays import NONE
from planner.feeds.gtfs import values
from planner.feeds.gtfs.codes import BOARDING_AREA, PLATFORM, STATION, ZONE
from planner.feeds.gtfs.table import UNKNOWN, Table, Tables, positions_among

_WALKWAY = 1  # the pathway_mode of a walkway
_METRES_PER_FOOT = 0.3048
_RUNNING_SPEED = 3  # m/s
_FEWEST_WALKWAYS = 10  # with fewer timed walkways, the unit of length cannot be judged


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
    table = tables.read("stops", "stop_id", optional, needed="locations" not in tables.files).distinct("stop_id")
    kind = table.flag("location_type")
    lat, lon = _positions(table, kind)
    ids = table.strings("stop_id")
    parent = table.lookup("parent_station", ids)
    table.report(parent == UNKNOWN, "parent station that is not in the file, added", "parent_station")
    named = table.column("stop_timezone")
    known = np.array([name and known_timezone(name) for name in named.categories], object)
    table.report(
        table.given("stop_timezone") & (known == "")[named.codes], "unknown time zone, ignored", "stop_timezone"
    )
    timezones = pd.array([each or agency_timezone for each in known], dtype="str")
    station = np.where(parent >= 0, parent, np.arange(len(table)))
    wheelchair = table.choice("wheelchair_boarding", 2)
    return pd.DataFrame(
        {
            "id": ids,
            "name": table.strings("stop_name"),
            "code": table.strings("stop_code"),
            "platform": table.strings("platform_code"),
            "zone": table.strings("zone_id"),
            "lat": lat,
            "lon": lon,
            "kind": kind,
            "parent_id": pd.Series(ids.take(station)).where(parent >= 0, table.strings("parent_station")),
            "timezone": timezones.take(named.codes[station]),
            "wheelchair": np.where(wheelchair == 0, wheelchair[station], wheelchair),
            "on_street": (table.flag("stop_access") == 1) & (kind == PLATFORM),
        }
    )


def with_missing_stations(stops: pd.DataFrame) -> pd.DataFrame:
    """Adds a nameless station for each parent that has no row, so that `parent` can be an index."""
    has_no_row = positions_among(stops["parent_id"], stops["id"]) == NONE
    orphans = stops[(stops["parent_id"] != "") & has_no_row].drop_duplicates("parent_id")
    added = orphans.assign(
        id=orphans["parent_id"], name="", code="", platform="", lat=np.nan, lon=np.nan, kind=STATION, parent_id=""
    )
    stops = pd.concat([stops, added.assign(zone="", on_street=False)], ignore_index=True)
    parent_ids = stops.pop("parent_id")
    parent = positions_among(parent_ids, stops["id"]).astype(np.int64)
    return stops.assign(parent=np.where(parent_ids == "", NONE, parent))


def with_zones(stops: pd.DataFrame, zones: pd.DataFrame, timezone: str) -> pd.DataFrame:
    """Adds a stop for each zone, at a point inside it. A real stop keeps its id if a zone has the same."""
    added = zones[["id", "name", "zone", "lat", "lon"]].assign(
        code="", platform="", kind=np.int8(ZONE), timezone=timezone, wheelchair=np.int8(0), on_street=False, parent=NONE
    )
    added["id"] = added["id"].mask(added["id"].isin(stops["id"]), added["id"] + " (zone)")
    return pd.concat([stops, added], ignore_index=True)


def _positions(table: Table, kind: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lat, lon = (table.parse(name, values.number, np.nan, float, bad=np.nan) for name in ("stop_lat", "stop_lon"))
    outside = (np.abs(lat) > 90) | (np.abs(lon) > 180)
    table.report(outside, "position off the globe, ignored", "stop_id")
    unknown = outside | np.isnan(lat + lon) | ((lat == 0) & (lon == 0))
    table.report(unknown & ~outside & (kind == PLATFORM), "stop with no position", "stop_id")
    return np.where(unknown, np.nan, lat), np.where(unknown, np.nan, lon)


def read_pathways(tables: Tables, stops: pd.DataFrame) -> pd.DataFrame:
    """A row for each direction of each pathway. A missing length or time is NaN.

    A boarding area counts as its platform.
    """
    required = "from_stop_id to_stop_id pathway_mode is_bidirectional"
    optional = "length traversal_time stair_count signposted_as reversed_signposted_as"
    table = tables.read_or_ignore("pathways", required, optional)
    for column in ("from_stop_id", "to_stop_id"):
        table = table.skip(table.lookup(column, stops["id"]) < 0, "pathway at an unknown stop", column)
    is_area = (stops["kind"] == BOARDING_AREA) & (stops["parent"] != NONE)
    node = np.where(is_area, stops["parent"], stops.index)

    def amounts(column: str) -> np.ndarray:
        numbers = table.parse(column, values.number, np.nan, float, bad=np.nan)
        table.report(numbers < 0, f"negative {column}, ignored", column)
        return np.where(numbers < 0, np.nan, numbers)

    mode, length, seconds = table.flag("pathway_mode"), amounts("length"), amounts("traversal_time")
    if _are_in_feet(length[mode == _WALKWAY], seconds[mode == _WALKWAY]):
        table.report(~np.isnan(length), "length that is too long for its traversal_time, read as feet", "length")
        length = length * _METRES_PER_FOOT
    onward = pd.DataFrame(
        {
            "from_stop": node[table.lookup("from_stop_id", stops["id"])],
            "to_stop": node[table.lookup("to_stop_id", stops["id"])],
            "mode": mode,
            "length": length,
            "seconds": seconds,
            "stair_count": np.abs(table.parse("stair_count", values.number, 0, float, bad=0)),
            "sign": table.text("signposted_as"),
            "file_line": table.frame.index,
        }
    )
    back = onward.assign(
        from_stop=onward["to_stop"], to_stop=onward["from_stop"], sign=table.text("reversed_signposted_as")
    )
    return pd.concat([onward, back[table.flag("is_bidirectional") == 1]], ignore_index=True)


def _are_in_feet(lengths: np.ndarray, seconds: np.ndarray) -> bool:
    """Whether lengths are in feet, as in Washington's feed: read as metres, most walkways would have to be run."""
    is_timed = (lengths > 0) & (seconds > 0)
    speeds = lengths[is_timed] / seconds[is_timed]
    return len(speeds) >= _FEWEST_WALKWAYS and _RUNNING_SPEED < np.median(speeds) < _RUNNING_SPEED / _METRES_PER_FOOT


def read_transfers(
    tables: Tables, stops: pd.DataFrame, lines: pd.DataFrame, trips: pd.DataFrame, templates: pd.Series
) -> pd.DataFrame:
    """The transfers, with stops, lines and trips as row numbers. `templates` has the trips that run on a headway."""
    references = {
        f"{side}_{name}": (f"{side}_{column}_id", target["id"])
        for side in ("from", "to")
        for name, column, target in (("stop", "stop", stops), ("line", "route", lines), ("trip", "trip", trips))
    }
    optional = " ".join(column for column, _ in references.values())
    table = tables.read("transfers", "transfer_type", f"{optional} min_transfer_time").distinct()
    rows = pd.DataFrame({name: table.lookup(*reference) for name, reference in references.items()})
    rows["type"] = table.parse("transfer_type", values.whole, 0)
    rows["seconds"] = np.minimum(table.parse("min_transfer_time", values.whole, NONE), 10**8)
    in_seat = rows["type"].isin((4, 5))
    for side in ("from", "to"):
        rows.loc[in_seat | (rows[f"{side}_trip"] != NONE), f"{side}_line"] = NONE
        rows.loc[in_seat, f"{side}_stop"] = NONE
    ends = np.where(in_seat, rows[["from_trip", "to_trip"]].min(axis=1), rows[["from_stop", "to_stop"]].min(axis=1))
    unusable = ((rows == UNKNOWN).any(axis=1) | (ends < 0) | (rows["type"] > 5)).to_numpy()
    table.report(unusable, "transfer with an unknown stop, route, trip or type, skipped", "from_stop_id")
    headway = in_seat & (rows["from_trip"].isin(templates) | rows["to_trip"].isin(templates))
    table.report(headway.to_numpy() & ~unusable, "in-seat transfer of a headway trip, skipped", "from_trip_id")
    return rows[~unusable & ~headway]
