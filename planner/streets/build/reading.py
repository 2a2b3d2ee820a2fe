"""Picks out a map's walkable ways by their tags."""

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa

from planner.base import limits
from planner.base.errors import MapError
from planner.streets.build.osm import OsmFile, Tags, Ways
from planner.streets.tables import KINDS

WAY_KEYS = ("highway", "railway", "public_transport")  # a way with none of these keys is skipped
USED_KEYS = (*WAY_KEYS, "foot", "access", "motorroad", "route", "wheelchair", "footway", "name", "ref")

_PATHS = ("footway", "path", "pedestrian", "corridor", "track", "cycleway", "bridleway")
_MAIN_ROADS = ("tertiary", "secondary", "primary", "trunk")
_STREETS = ("living_street", "residential", "service", "unclassified", "road", *_MAIN_ROADS)
_WALKABLE = (*_PATHS, *_STREETS, *(f"{road}_link" for road in _MAIN_ROADS), "steps", "platform", "elevator")
_OPEN_ON_FOOT = ("yes", "designated", "permissive", "destination")
_CLOSED_ON_FOOT = ("no", "private", "use_sidepath")


def read_ways(extract: OsmFile, area: np.ndarray) -> Ways:
    """The walkable ways that have a node in the area."""
    blocks, walkable, count = [], 0, 0
    for block in extract.way_blocks(osmium.filter.KeyFilter(*WAY_KEYS)):
        ways = _walkable(extract, block)
        walkable += len(ways.table)
        blocks.append(ways.only(ways.are_in(area)))
        count += len(blocks[-1].nodes)
        limits.check(count, limits.STREET_NODES, f"Nodes of the ways of {extract.label} near the stops")
    if not walkable:
        raise MapError(
            f"{extract.label} has no way that can be walked. Give an OpenStreetMap extract with its streets."
        )
    return Ways.concatenated(blocks)


def is_walkable(tags: pd.DataFrame) -> np.ndarray:
    """Which ways are open to pedestrians. `tags` has a column for each of USED_KEYS, with "" for no value."""
    usable = tags["highway"].isin(_WALKABLE) | _is_platform(tags)
    closed = tags["access"].isin(("no", "private")) | (tags["motorroad"] == "yes")
    opened = tags["foot"].isin(_OPEN_ON_FOOT) & (usable | (tags["highway"] != ""))
    never = tags["foot"].isin(_CLOSED_ON_FOOT) | tags["highway"].isin(("construction", "proposed"))
    return (((usable & ~closed) | opened) & ~never & (tags["route"] != "ferry")).to_numpy()


def is_step_free(tags: pd.DataFrame) -> np.ndarray:
    return ((tags["highway"] != "steps") & (tags["wheelchair"] != "no")).to_numpy()


def kinds(tags: pd.DataFrame) -> np.ndarray:
    """Each way's index into KINDS. Directions use the kind to describe a way that has no name."""
    tests = {
        "steps": tags["highway"] == "steps",
        "lift": tags["highway"] == "elevator",
        "platform": _is_platform(tags),
        "crossing": tags["footway"] == "crossing",
        "path": tags["highway"].isin(_PATHS),
    }
    return np.select(list(tests.values()), [KINDS.index(kind) for kind in tests], KINDS.index("street"))


def _is_platform(tags: pd.DataFrame) -> pd.Series:
    return (tags[list(WAY_KEYS)] == "platform").any(axis=1)


def _walkable(extract: OsmFile, block: pa.RecordBatch) -> Ways:
    given, ways = Tags(block), extract.ways(block)
    tags = pd.DataFrame({key: given[key] for key in USED_KEYS})
    name = tags["name"].where(tags["name"] != "", tags["ref"])
    table = ways.table.assign(name=name, kind=kinds(tags), step_free=is_step_free(tags))
    return Ways(table, ways.nodes).only(is_walkable(tags))
