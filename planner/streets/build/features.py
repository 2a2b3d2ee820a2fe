"""Reads a map's *features*: the nodes, ways and relations with a name or a house number, and their positions.

Its tags decide whether a feature is a street, a landmark or an area, and how important it is. As in `osm.py`, osmium
filters and lists the features in C++, because running Python for each would be too slow.
"""

from typing import NamedTuple

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa

from planner.base.arrays import NONE, offsets, ranges
from planner.base.geo import metres_along
from planner.streets.build import osm
from planner.streets.tables import AREA, LANDMARK, STREET, squares_of

# A node, way or relation with none of these keys is skipped.
PLACE_KEYS = ("name", "addr:housenumber", "addr:housename", "addr:interpolation")
OTHER_NAME = r"(?:alt|short|official|loc|int)_name(?::[a-z]{2,3})?|name:[a-z]{2,3}(?:[-_][A-Za-z]+)?"

_LANDMARK_KEYS = (
    *("amenity", "shop", "tourism", "leisure", "historic", "office", "craft", "healthcare", "club"),
    *("building", "aeroway", "man_made", "natural", "landuse", "addr:housename"),
)
_ADDRESS_KEYS = ("addr:street", "addr:place", "addr:city")
USED_KEYS = (*PLACE_KEYS, *_LANDMARK_KEYS, *_ADDRESS_KEYS, "highway", "railway", "place", "type", "wikidata")

# By the `place` tag: the metres from a town's or district's middle within which a place may be said to be in it.
TOWN_RADII = {"city": 15_000, "town": 6_000, "village": 3_000, "hamlet": 1_500}
DISTRICT_RADII = {"borough": 8_000, "suburb": 2_500, "quarter": 1_500, "neighbourhood": 1_200, "island": 3_000}

STREET_IMPORTANCE = -2.5

_ROADSIDE = ("services", "rest_area")
_NOT_STREETS = (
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
# These are mostly named after something nearby, which is more likely to be what a user means.
_MINOR_AMENITIES = (
    "parking",
    "parking_entrance",
    "bicycle_rental",
    "bicycle_parking",
    "shelter",
    "taxi",
    "post_box",
    "atm",
)

_INTERPOLATION_STEPS = {"all": 1, "odd": 2, "even": 2, "1": 1, "2": 2, "4": 4}  # by the value of addr:interpolation
_MOST_HOUSES = 1000  # interpolated between two nodes. More is taken to be a mistake on the map
_STREET_SAMPLE = 8  # a street is sampled at every 8th node, and at its middle and ends


class Features(NamedTuple):
    """A map's features, as a table for each block that was read. `id` is OpenStreetMap's, such as n1, w1 or r1."""

    # id, name, kind, place (the tag), importance, is_station, town, lat, lon. A street has several rows.
    places: list[pd.DataFrame]
    names: list[pd.DataFrame]  # id, name, language: the places' other names
    addresses: list[pd.DataFrame]  # id, label, street, town, lat, lon


class _Tags(NamedTuple):
    used: pd.DataFrame  # `id`, and a column for each of USED_KEYS
    names: pd.DataFrame  # as in Features


def read_features(extract: osm.OsmFile, area: np.ndarray) -> Features:
    """The features that lie in the area."""
    found, interpolations = Features([], [], []), []
    wanted = osmium.filter.KeyFilter(*PLACE_KEYS)

    def add(tags: _Tags, points: pd.DataFrame, are_nodes: bool = False) -> None:
        _add(found, tags, points[np.isin(squares_of(points["lat"], points["lon"]), area)], are_nodes)

    for block in extract.node_blocks(wanted):
        lat, lon = osm.positions_of(block)
        add(_tags(block), pd.DataFrame({"row": np.arange(len(block)), "lat": lat, "lon": lon}), are_nodes=True)
    for block in extract.way_blocks(wanted):
        tags, nodes = _tags(block), extract.ways(block).known_nodes()
        add(tags, _way_points(tags.used, nodes))
        is_interpolation = (tags.used["addr:interpolation"] != "").to_numpy()
        interpolation_tags = tags.used.loc[is_interpolation, ["id", "addr:interpolation", "addr:street"]]
        interpolations.append(nodes[is_interpolation[nodes["row"]]].join(interpolation_tags, on="row"))

    house_streets = []
    relation_types = osmium.filter.TagFilter(("type", "multipolygon"), ("type", "associatedStreet"))
    for block in extract.relation_blocks(relation_types, wanted):
        tags, members = _tags(block), osm.members_of(block)
        is_street = (tags.used["type"] == "associatedStreet").to_numpy()[members["row"]]
        add(tags, extract.member_ways(members[~is_street & (members["role"] != "inner")]).middles())
        house_streets.append(members[is_street].join(tags.used["name"], on="row"))
    if house_streets:
        street_of = pd.concat(house_streets).drop_duplicates("member").set_index("member")["name"]
        for addresses in found.addresses:
            addresses["street"] = addresses["street"].mask(
                addresses["street"] == "", addresses["id"].map(street_of).astype("str").fillna("")
            )
    if interpolations and found.addresses:
        found.addresses.append(interpolated(pd.concat(interpolations), pd.concat(found.addresses)))
    return found


def _add(found: Features, tags: _Tags, points: pd.DataFrame, are_nodes: bool) -> None:
    """Add a block's places, names and addresses to `found`. `points` has `lat`, `lon` and `row`, a row of `tags`."""
    used = tags.used
    kind = kinds(used, are_nodes)
    things = used[["id", "name", "place"]].assign(
        kind=kind,
        importance=importance(used, kind),
        is_station=is_station(used),
        town=used["addr:city"],
        label=used["addr:housenumber"],
        street=used["addr:street"].mask(used["addr:street"] == "", used["addr:place"]),
    )
    things = points.join(things, on="row")
    places = things[things["kind"] != NONE].drop(columns=["row", "label", "street"])
    found.places.append(places)
    found.names.append(tags.names[tags.names["id"].isin(places["id"].unique())])
    houses = things[(things["label"] != "") & (things["kind"] != STREET)]
    found.addresses.append(houses[["id", "label", "street", "town", "lat", "lon"]])


def kinds(tags: pd.DataFrame, are_nodes: bool) -> np.ndarray:
    """STREET, LANDMARK, AREA or NONE for each row. `tags` has a column for each of USED_KEYS, with "" for no value."""
    is_landmark = (tags[list(_LANDMARK_KEYS)] != "").any(axis=1) | is_station(tags)
    tests = {
        NONE: (tags["name"] == "") | tags["highway"].isin(("bus_stop", "platform")),
        AREA: tags["place"].isin([*TOWN_RADII, *DISTRICT_RADII, "locality"]) | (tags["landuse"] == "residential"),
        STREET: ~tags["highway"].isin(_NOT_STREETS) & (not are_nodes),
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
    """Each feature's importance, on the scale where the median stop has 0. A Wikidata entry raises it."""
    is_minor = (kind == STREET) | tags["amenity"].isin(_MINOR_AMENITIES) | (tags["landuse"] != "")
    is_famous = (tags["wikidata"] != "") & (kind != STREET)
    usual = np.select([tags["place"].isin(("city", "town")), is_minor], [2.0, STREET_IMPORTANCE], -1.0)
    return usual + 2.0 * is_famous.to_numpy()


def interpolated(ways: pd.DataFrame, addresses: pd.DataFrame) -> pd.DataFrame:
    """The addresses that addr:interpolation ways imply, spaced evenly between the ways' numbered nodes.

    For example, an "even" way from number 2 to number 8 gives 4 and 6. `ways` has a row for each node, in order, with
    its way's `id` and tags.
    """
    points = ways[["lat", "lon"]].to_numpy()
    ways = ways.assign(along=metres_along(points)[: len(ways)], member="n" + ways["node"].astype("str"))
    numbered = addresses[addresses["id"].isin(ways["member"]) & addresses["label"].str.fullmatch("[0-9]{1,6}")]
    numbered = numbered.drop_duplicates("id").rename(columns={"id": "member"})
    anchors = ways.merge(numbered[["member", "label", "street", "town"]])
    anchors["street"] = anchors["street"].mask(anchors["street"] == "", anchors["addr:street"])
    number, along = anchors["label"].astype(int).to_numpy(), anchors["along"].to_numpy()
    step = anchors["addr:interpolation"].map(_INTERPOLATION_STEPS).fillna(0).to_numpy(int)[:-1]

    rise, way = np.diff(number), anchors["id"].to_numpy()
    between = np.abs(rise) // np.maximum(step, 1) - 1
    is_valid = (way[1:] == way[:-1]) & (step > 0) & (rise % np.maximum(step, 1) == 0)
    counts = np.where(is_valid & (between > 0) & (between <= _MOST_HOUSES), between, 0)
    anchor, nth = np.repeat(np.arange(len(counts)), counts), ranges(np.ones_like(counts), counts)
    if not len(anchor):
        return addresses[:0]
    metres = along[anchor] + np.diff(along)[anchor] * nth / (counts[anchor] + 1)
    return anchors.iloc[anchor][["id", "street", "town"]].assign(
        label=pd.array(number[anchor] + np.sign(rise[anchor]) * step[anchor] * nth).astype("str"),
        lat=np.interp(metres, ways["along"], ways["lat"]),
        lon=np.interp(metres, ways["along"], ways["lon"]),
    )


def _tags(block: pa.RecordBatch) -> _Tags:
    tags = osm.Tags(block)
    used = pd.DataFrame({"id": block["id"].to_pandas()} | {key: tags[key] for key in USED_KEYS})
    used["name"] = used["name"].mask(used["name"] == "", used["addr:housename"])
    other = tags.matching(OTHER_NAME)
    # Only a name:xx tag is a translation. Short and alternative names get no language, and serve only for searching.
    language = other["key"].str.removeprefix("name:").where(other["key"].str.startswith("name:"), "")
    names = pd.DataFrame({"id": used["id"].array[other["row"]], "name": other["value"], "language": language})
    return _Tags(used, names)


def _way_points(tags: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """The positions that stand for each way: a sample of a street's nodes, or the middle of any other way."""
    row = nodes["row"].to_numpy()
    is_street = (kinds(tags, are_nodes=False) == STREET)[row]
    counts = np.bincount(row, minlength=len(tags))
    along = np.arange(len(row)) - offsets(counts)[row]
    is_sample = (along % _STREET_SAMPLE == 0) | (along == counts[row] - 1) | (along == counts[row] // 2)
    return pd.concat([nodes.loc[is_street & is_sample, ["row", "lat", "lon"]], osm.middles(nodes[~is_street])])
