"""Which things on a map are places, from their OpenStreetMap tags."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE
from planner.streets.place_tables import AREA, LANDMARK, STREET

# A thing with none of these is not looked at.
PLACE_KEYS = ("name", "addr:housenumber", "addr:housename", "addr:interpolation")
OTHER_NAME = r"(?:alt|short|official|loc|int)_name(?::[a-z]{2,3})?|name:[a-z]{2,3}(?:[-_][A-Za-z]+)?"

_LANDMARK_KEYS = (
    *("amenity", "shop", "tourism", "leisure", "historic", "office", "craft", "healthcare", "club"),
    *("building", "aeroway", "man_made", "natural", "landuse", "addr:housename"),
)
_ADDRESS_KEYS = ("addr:street", "addr:place", "addr:city")
USED_KEYS = (*PLACE_KEYS, *_LANDMARK_KEYS, *_ADDRESS_KEYS, "highway", "railway", "place", "type", "wikidata")

# Metres from its middle within which a place may be said to be in it.
TOWN_RADII = {"city": 15_000, "town": 6_000, "village": 3_000, "hamlet": 1_500}
DISTRICT_RADII = {"borough": 8_000, "suburb": 2_500, "quarter": 1_500, "neighbourhood": 1_200, "island": 3_000}

STREET_IMPORTANCE = -2.5

_ROADSIDE = ("services", "rest_area")
_NO_STREETS = (
    "",
    "bus_stop",
    "platform",
    "proposed",
    "construction",
    "motorway",
    "motorway_link",
    "elevator",
    *_ROADSIDE,
)
# These are mostly named after what they stand by.
_FURNITURE = ("parking", "parking_entrance", "bicycle_rental", "bicycle_parking", "shelter", "taxi", "post_box", "atm")


def kinds(tags: pd.DataFrame, are_nodes: bool) -> np.ndarray:
    """STREET, LANDMARK, AREA or NONE. `tags` has a column for each of USED_KEYS, with "" where a thing lacks it."""
    is_landmark = (tags[list(_LANDMARK_KEYS)] != "").any(axis=1) | is_station(tags)
    tests = {
        NONE: (tags["name"] == "") | tags["highway"].isin(("bus_stop", "platform")),
        AREA: tags["place"].isin([*TOWN_RADII, *DISTRICT_RADII, "locality"]) | (tags["landuse"] == "residential"),
        STREET: ~tags["highway"].isin(_NO_STREETS) & (not are_nodes),
        LANDMARK: is_landmark | tags["highway"].isin(_ROADSIDE) | tags["place"].isin(("square", "farm")),
    }
    return np.select(list(tests.values()), list(tests), NONE)


def is_station(tags: pd.DataFrame) -> pd.Series:
    return (
        tags["railway"].isin(("station", "halt"))
        | tags["amenity"].isin(("bus_station", "ferry_terminal"))
        | tags["aeroway"].isin(("aerodrome", "terminal"))
    )


def importance(tags: pd.DataFrame, kind: np.ndarray) -> np.ndarray:
    """On the scale of stops, where the usual one has 0. What Wikidata lists is better known."""
    is_minor = (kind == STREET) | tags["amenity"].isin(_FURNITURE) | (tags["landuse"] != "")
    is_famous = (tags["wikidata"] != "") & (kind != STREET)
    usual = np.select([tags["place"].isin(("city", "town")), is_minor], [2.0, STREET_IMPORTANCE], -1.0)
    return usual + 2.0 * is_famous.to_numpy()
