"""Reads locations.geojson: the zones in which an on-demand vehicle picks riders up and sets them down."""

import json
from collections import defaultdict
from typing import Any

import pandas as pd
import shapely
from shapely.geometry.base import BaseGeometry

from planner.base import limits
from planner.base.errors import LimitError
from planner.feeds.files import ZONES_FILE, File
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.streams import encoding_of
from planner.feeds.gtfs.table import Tables

_GLOBE = shapely.box(-180, -90, 180, 90)
# What shapely raises for a GeoJSON geometry with missing or mistyped parts.
_BAD_GEOMETRY = (shapely.errors.ShapelyError, AttributeError, IndexError, KeyError, TypeError, ValueError)


def read_zones(tables: Tables) -> pd.DataFrame:
    """Each zone's `id`, `name`, fare `zone`, `outline`, and the `lat` and `lon` of a point inside it.

    A fault is reported, and never refuses the feed, since its fixed lines do not need the zones.
    """
    label, zones, faults = tables.prefix + ZONES_FILE, {}, defaultdict(list)
    for number, feature in enumerate(_features(tables, label), 1):
        properties = _object(_object(feature).get("properties"))
        zone_id = _text(_object(feature).get("id", properties.get("id")))  # GIS programs move the id to the properties
        if not zone_id:
            faults["zone with no id, skipped"].append(f"feature {number}")
        elif zone_id in zones:
            faults["second zone for one id, skipped"].append(f"id {zone_id[:80]!r}")
        elif (outline := _outline(feature.get("geometry"))) is None:
            faults["zone that is not a polygon in degrees, skipped"].append(f"id {zone_id[:80]!r}")
        else:
            name, fare_zone = _text(properties.get("stop_name")), _text(properties.get("zone_id"))
            inside = outline.representative_point()
            zones[zone_id] = zone_id, name, fare_zone, outline, inside.y, inside.x
    tables.problems.extend(FeedProblem(kind, len(found), label, 1, found[0]) for kind, found in faults.items())
    frame = pd.DataFrame(zones.values(), columns=["id", "name", "zone", "outline", "lat", "lon"])
    return frame.astype({"id": "str", "name": "str", "zone": "str", "lat": float, "lon": float})


def _features(tables: Tables, label: str) -> list[Any]:
    if "locations" not in tables.files:
        return []
    tables.opened.add("locations")
    try:
        features = _object(_parsed(tables.files["locations"], tables.encoding)).get("features")
        if isinstance(features, list):
            return features
        line, cause = 1, "it is not a GeoJSON FeatureCollection"
    except json.JSONDecodeError as error:
        line, cause = error.lineno, f"it is not JSON ({error.msg})"
    except RecursionError:
        line, cause = 1, "its brackets are nested too deeply"
    except (LimitError, ValueError) as error:
        line, cause = 1, str(error).rstrip(".")
    tables.problems.append(FeedProblem("file of zones that cannot be read, ignored", 1, label, line, cause))
    return []


def _parsed(file: File, encoding: str | None) -> Any:
    limits.check(file.size, limits.ZONES_BYTES, "Bytes in the file")
    with file.open() as stream:
        content = stream.read()
    return json.loads(content.decode(encoding_of(content, encoding)).removeprefix("\ufeff"))


def _outline(geometry: Any) -> BaseGeometry | None:
    """The polygons, repaired where their rings cross or overlap. None if there are none, or they are not in degrees."""
    try:
        drawn = shapely.force_2d(shapely.geometry.shape(geometry))
        outline = shapely.make_valid(drawn, method="structure", keep_collapsed=False)
    except _BAD_GEOMETRY:
        return None
    return outline if outline.area > 0 and _GLOBE.covers(outline) else None


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    """A string or a number as one line of text, like a value of the feed's other files."""
    if not isinstance(value, str | int | float):
        return ""
    return " ".join(str(value).replace("\0", " ").encode(errors="replace").decode().split())
