"""Reads agency.txt, routes.txt and shapes.txt: the lines, who runs them, and the paths that their trips follow."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE
from planner.base.errors import FeedError
from planner.feeds.gtfs import values
from planner.feeds.gtfs.codes import NO_SERVICE, mode_of
from planner.feeds.gtfs.stops import known_timezone
from planner.feeds.gtfs.table import Table, Tables


def read_agencies(tables: Tables) -> pd.DataFrame:
    optional = "agency_id agency_name agency_url agency_phone"
    table = tables.read("agency", "agency_timezone", optional, needed=True).distinct()
    timezones = np.array([name and known_timezone(name) for name in table.text("agency_timezone")], object)
    if (timezones == "").all():
        raise FeedError(
            f"{table.describe(timezones == '', 'agency_timezone')} is not a time zone like Europe/Helsinki."
        )
    timezone = timezones[timezones != ""][0]
    table.report(timezones != timezone, f"time zone unlike the first agency's, read as {timezone}", "agency_timezone")
    return pd.DataFrame({name: table.text(f"agency_{name}") for name in ("id", "name", "url", "phone")}).assign(
        timezone=timezone
    )


def read_lines(tables: Tables, agencies: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The lines, and `agencies` with a stand-in added for each agency that only routes.txt names."""
    optional = "agency_id route_short_name route_long_name route_type route_color route_text_color network_id"
    optional += " route_desc route_url eligibility_restricted continuous_pickup continuous_drop_off"
    table = tables.read("routes", "route_id", optional, needed=True).distinct("route_id")
    route_type = table.parse("route_type", values.whole, NONE, bad=NONE)
    table.report(~table.given("route_type"), "route with no route_type, given the mode other", "route_id")
    agency, agencies = _operators(table, agencies)
    lines = pd.DataFrame(
        {
            "id": table.text("route_id"),
            "agency": agency,
            "short_name": table.text("route_short_name"),
            "long_name": table.text("route_long_name"),
            "route_type": route_type,
            "mode": [mode_of(number) for number in route_type.tolist()],
            "colour": _colours(table, "route_color"),
            "text_colour": _colours(table, "route_text_color"),
            "network": table.text("network_id"),
            "description": table.text("route_desc"),
            "url": table.text("route_url"),
            "is_restricted": table.text("eligibility_restricted") == "1",
            "continuous_pickup": continuous_stopping(table, "continuous_pickup", empty=NO_SERVICE),
            "continuous_drop_off": continuous_stopping(table, "continuous_drop_off", empty=NO_SERVICE),
        }
    )
    return lines, agencies


def continuous_stopping(table: Table, name: str, empty: int = NONE) -> np.ndarray:
    """A column such as continuous_pickup. An unknown value means no stopping, although 0 is the default elsewhere."""
    if name not in table.frame:
        return np.full(len(table), empty, np.int8)
    column = table.column(name)
    numbers = values.whole(column.categories)
    is_known = np.isin(numbers, range(4))
    kinds = np.where(column.categories == "", empty, np.where(is_known, numbers, NO_SERVICE)).astype(np.int8)
    table.report(table.rows_with(name, ~is_known & (column.categories != "")), f"unknown {name}, read as 1", name)
    return kinds[column.codes]


def _operators(routes: Table, agencies: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    """Each route's row in `agencies`, and `agencies` with a stand-in for each id that agency.txt lacks."""
    found = routes.lookup("agency_id", agencies["id"])
    if len(agencies) == 1:  # a sole agency needs no id, in either file
        found[(found == NONE) | (agencies["id"].iloc[0] == "")] = 0
    unknown = found < 0
    if not unknown.any():
        return found, agencies
    routes.report(unknown, "route of an unknown agency, credited to none", "agency_id")
    stand_in, ids = pd.factorize(routes.text("agency_id")[unknown])
    found[unknown] = len(agencies) + stand_in
    added = pd.DataFrame(
        {"id": ids, "name": "Unknown agency", "url": "", "phone": "", "timezone": agencies["timezone"].iloc[0]}
    )
    return found, pd.concat([agencies, added], ignore_index=True)


def _colours(table: Table, name: str) -> pd.Series:
    digits = pd.Series(table.text(name), dtype="str").str.extract("^#?([0-9a-fA-F]{6})$")[0]
    table.report(table.given(name) & digits.isna().to_numpy(), f"{name} that is not six hex digits, ignored", name)
    return ("#" + digits.str.upper()).fillna("")


def read_shapes(tables: Tables) -> tuple[pd.Index, pd.DataFrame, pd.DataFrame]:
    """The shapes' ids, how many points each shape has, and all the points in order."""
    table = tables.read_or_ignore("shapes", "shape_id shape_pt_lat shape_pt_lon shape_pt_sequence")
    lat, lon, sequence = (
        table.parse(f"shape_pt_{name}", values.number, np.nan, float, bad=np.nan) for name in ("lat", "lon", "sequence")
    )
    shape = table.column("shape_id")
    is_sound = (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ~np.isnan(sequence)
    table.report(~is_sound, "shape point with no position on the globe or no sequence, skipped", "shape_id")
    rows = np.flatnonzero(is_sound)
    rows = rows[np.lexsort((sequence[rows], shape.codes[rows]))]
    rows = rows[np.any([np.diff(each[rows], prepend=np.nan) != 0 for each in (shape.codes, lat, lon)], axis=0)]
    shapes = pd.DataFrame({"points": np.bincount(shape.codes[rows], minlength=len(shape.categories))})
    return shape.categories, shapes, pd.DataFrame({"lat": lat[rows], "lon": lon[rows]})
