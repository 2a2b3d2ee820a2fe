"""Reads a map's *features*: the nodes, ways and relations with a name or a house number, and their positions.

Its tags decide whether a feature is a street, a landmark or an area, and how important it is. As in `osm.py`, osmium
filters and lists the features in C++, because running Python for each would be too slow.
"""

from typing import NamedTuple

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa

from planner.base.arrays import NONE, offsets
from planner.streets.build import osm
from planner.streets.build.entrances import Entrances
from planner.streets.build.house_numbers import house_labels, interpolated
from planner.streets.tables import AREA, LANDMARK, STREET, squares_of

# A node, way or relation with none of these keys is skipped.
PLACE_KEYS = ("name", "addr:housenumber", "addr:housename", "addr:interpolation", "addr:postcode")
OTHER_NAME = r"iata|brand|(?:alt|short|official|loc|int)_name(?::[a-z]{2,3})?|name:[a-z]{2,3}(?:[-_][A-Za-z]+)?"

_LANDMARK_KEYS = (
    *("amenity", "shop", "tourism", "leisure", "historic", "office", "craft", "healthcare", "club"),
    *("building", "aeroway", "man_made", "natural", "landuse", "addr:housename"),
)
_ADDRESS_KEYS = ("addr:street", "addr:place", "addr:city", "addr:conscriptionnumber", "addr:streetnumber")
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

_STREET_SAMPLE = 8  # a street is sampled at every 8th node, and at its middle and ends


class Features(NamedTuple):
    """A map's features, as a table for each block that was read. `id` is OpenStreetMap's, such as n1, w1 or r1."""

    # id, name, kind, place (the tag), importance, is_station, town, radius, lat, lon. A street has several rows.
    places: list[pd.DataFrame]
    names: list[pd.DataFrame]  # id, name, language: the places' other names
    addresses: list[pd.DataFrame]  # id, label, street, town, postcode, lat, lon
    postcodes: list[pd.DataFrame]  # postcode, town, lat, lon: a row for each feature that has one


class _Tags(NamedTuple):
    used: pd.DataFrame  # `id`, and a column for each of USED_KEYS
    names: pd.DataFrame  # as in Features


def read_features(extract: osm.OsmFile, area: np.ndarray) -> Features:
    """The features that lie in the area."""
    found, interpolations = Features([], [], [], []), []
    wanted, entrances = osmium.filter.KeyFilter(*PLACE_KEYS), Entrances(extract)

    def add(tags: _Tags, points: pd.DataFrame, are_nodes: bool = False) -> None:
        _add(found, tags, points[np.isin(squares_of(points["lat"], points["lon"]), area)], are_nodes)

    for block in extract.node_blocks(wanted):
        lat, lon = osm.positions_of(block)
        points = pd.DataFrame({"row": np.arange(len(block)), "lat": lat, "lon": lon})
        add(_tags(block), points.assign(entrance_lat=lat, entrance_lon=lon, radius=0.0), are_nodes=True)
    for block in extract.way_blocks(wanted):
        tags, ways = _tags(block), extract.ways(block)
        is_street, nodes = kinds(tags.used, are_nodes=False) == STREET, ways.known_nodes()
        add(tags, _street_points(nodes[is_street[nodes["row"]]]))
        if not is_street.all():
            add(tags, entrances.points_of(tags.used, ways.with_rows().only(~is_street)))
        is_interpolation = (tags.used["addr:interpolation"] != "").to_numpy()
        interpolation_tags = tags.used.loc[is_interpolation, ["id", "addr:interpolation", "addr:street"]]
        interpolations.append(nodes[is_interpolation[nodes["row"]]].join(interpolation_tags, on="row"))

    for block in extract.relation_blocks(osmium.filter.TagFilter(("type", "multipolygon")), wanted):
        tags, members = _tags(block), osm.members_of(block)
        add(tags, entrances.points_of(tags.used, extract.member_ways(members[members["role"] != "inner"])))
    _add_associated_streets(extract, found)
    if interpolations and found.addresses:
        found.addresses.append(interpolated(pd.concat(interpolations), pd.concat(found.addresses)))
    return found


def _add(found: Features, tags: _Tags, points: pd.DataFrame, are_nodes: bool) -> None:
    """Add a block's features to `found`. `points` has the columns that `Entrances.points_of` gives."""
    used = tags.used
    kind = kinds(used, are_nodes)
    things = used[["id", "name", "place"]].assign(
        kind=kind,
        importance=importance(used, kind),
        is_station=is_station(used),
        town=used["addr:city"],
        label=house_labels(used),
        street=used["addr:street"].mask(used["addr:street"] == "", used["addr:place"]),
        postcode=used["addr:postcode"],
    )
    things = points.join(things, on="row")
    places = things[things["kind"] != NONE]
    places = places.assign(lat=places["entrance_lat"], lon=places["entrance_lon"])
    found.places.append(
        places[["id", "name", "kind", "place", "importance", "is_station", "town", "radius", "lat", "lon"]]
    )
    found.names.append(tags.names[tags.names["id"].isin(places["id"].unique())])
    houses = things[things["kind"] != STREET]
    found.addresses.append(
        houses.loc[houses["label"] != "", ["id", "label", "street", "town", "postcode", "lat", "lon"]]
    )
    found.postcodes.append(houses.loc[houses["postcode"] != "", ["postcode", "town", "lat", "lon"]])


def _add_associated_streets(extract: osm.OsmFile, found: Features) -> None:
    """Give each address with no street that of its associatedStreet relation.

    A relation with no name of its own is named after its member whose role is street.
    """
    blocks = list(extract.relation_blocks(osmium.filter.TagFilter(("type", "associatedStreet"))))
    if not (blocks and found.places):
        return
    streets = pd.concat([places.loc[places["kind"] == STREET, ["id", "name"]] for places in found.places])
    way_names, houses = streets.drop_duplicates("id").set_index("id")["name"], []
    for block in blocks:
        members = osm.members_of(block).join(osm.Tags(block)["name"].rename("name"), on="row")
        way_name = members["member"].map(way_names).where(members["role"] == "street").astype("str")
        members["name"] = members["name"].mask(
            members["name"] == "", way_name.groupby(members["row"]).transform("first")
        )
        houses.append(members.dropna())
    street_of = pd.concat(houses).drop_duplicates("member").set_index("member")["name"]
    for addresses in found.addresses:
        addresses["street"] = addresses["street"].mask(
            addresses["street"] == "", addresses["id"].map(street_of).astype("str").fillna("")
        )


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


def _tags(block: pa.RecordBatch) -> _Tags:
    tags = osm.Tags(block)
    used = pd.DataFrame({"id": block["id"].to_pandas()} | {key: tags[key] for key in USED_KEYS})
    used["name"] = used["name"].mask(used["name"] == "", used["addr:housename"])
    other = tags.matching(OTHER_NAME)
    # Only a name:xx tag is a translation. Short and alternative names get no language, and serve only for searching.
    language = other["key"].str.removeprefix("name:").where(other["key"].str.startswith("name:"), "")
    names = pd.DataFrame({"id": used["id"].array[other["row"]], "name": other["value"], "language": language})
    # A railway station is mapped under its town's bare name, but people tell it from the bus station.
    stations = used[used["railway"].isin(("station", "halt")) & (used["name"] != "")]
    in_full = stations[["id"]].assign(name=stations["name"] + " railway station", language="")
    return _Tags(used, pd.concat([names, in_full]))


def _street_points(nodes: pd.DataFrame) -> pd.DataFrame:
    """A sample of each street's nodes, with the columns that `Entrances.points_of` gives."""
    row = nodes["row"].to_numpy()
    counts = np.bincount(row)
    along = np.arange(len(row)) - offsets(counts)[row]
    sample = nodes[(along % _STREET_SAMPLE == 0) | (along == counts[row] - 1) | (along == counts[row] // 2)]
    return sample.assign(entrance_lat=sample["lat"], entrance_lon=sample["lon"], radius=0.0)
