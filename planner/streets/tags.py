"""Which ways can be walked, and by whom, from their OpenStreetMap tags."""

import numpy as np
import pandas as pd

from planner.streets.tables import KINDS

WAY_KEYS = ("highway", "railway", "public_transport")  # a way with none of these is not looked at
USED_KEYS = (*WAY_KEYS, "foot", "access", "motorroad", "route", "wheelchair", "footway", "name", "ref")

_PATHS = ("footway", "path", "pedestrian", "corridor", "track", "cycleway", "bridleway")
_MAIN_ROADS = ("tertiary", "secondary", "primary", "trunk")
_STREETS = ("living_street", "residential", "service", "unclassified", "road", *_MAIN_ROADS)
_WALKABLE = (*_PATHS, *_STREETS, *(f"{road}_link" for road in _MAIN_ROADS), "steps", "platform", "elevator")
_OPEN_ON_FOOT = ("yes", "designated", "permissive", "destination")
_CLOSED_ON_FOOT = ("no", "private", "use_sidepath")


def is_walkable(tags: pd.DataFrame) -> np.ndarray:
    """`tags` has a column for each of USED_KEYS, with "" where a way lacks it."""
    usable = tags["highway"].isin(_WALKABLE) | _is_platform(tags)
    closed = tags["access"].isin(("no", "private")) | (tags["motorroad"] == "yes")
    opened = tags["foot"].isin(_OPEN_ON_FOOT) & (usable | (tags["highway"] != ""))
    never = tags["foot"].isin(_CLOSED_ON_FOOT) | tags["highway"].isin(("construction", "proposed"))
    return (((usable & ~closed) | opened) & ~never & (tags["route"] != "ferry")).to_numpy()


def is_step_free(tags: pd.DataFrame) -> np.ndarray:
    return ((tags["highway"] != "steps") & (tags["wheelchair"] != "no")).to_numpy()


def kinds(tags: pd.DataFrame) -> np.ndarray:
    """Indices into KINDS, for directions along a way with no name."""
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
