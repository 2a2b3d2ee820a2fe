"""The named and numbered things of an OpenStreetMap file, each with one position.

As in `osm.py`, osmium filters and lists them in C++, and no Python runs for each.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import osmium
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from planner.base.arrays import NONE, offsets
from planner.kernels.streets.graph import DEGREE
from planner.streets import osm, place_tags
from planner.streets.area import squares_of
from planner.streets.interpolation import interpolated
from planner.streets.place_tables import STREET

_STREET_SAMPLE = 8  # every so many of a street's nodes show where it runs, and so do its ends


class Features(NamedTuple):
    """Lists of blocks. `id` is OpenStreetMap's, with its letter: n1, w1 or r1."""

    # id, name, kind, place (the tag), importance, is_station, town, lat, lon. A street has several rows.
    places: list[pd.DataFrame]
    names: list[pd.DataFrame]  # id, name, language: their other names
    addresses: list[pd.DataFrame]  # id, label, street, town, lat, lon


class _Tags(NamedTuple):
    used: pd.DataFrame  # `id`, and a column for each of USED_KEYS
    names: pd.DataFrame  # as in Features


def read_features(extract: osm.Extract, area: np.ndarray) -> Features:
    """Those in the area."""
    found, lines = Features([], [], []), []
    wanted = osmium.filter.KeyFilter(*place_tags.PLACE_KEYS)

    def add(tags: _Tags, points: pd.DataFrame, are_nodes: bool = False) -> None:
        _add(found, tags, points[np.isin(squares_of(points["lat"], points["lon"]), area)], are_nodes)

    for block in extract.blocks(osmium.osm.NODE, wanted):
        block = block.filter(pc.not_equal(block["lat"], "y"))
        lat, lon = (pc.utf8_slice_codeunits(block[axis], 1).cast(pa.float64()).to_numpy() for axis in ("lat", "lon"))
        add(_tags(block), pd.DataFrame({"row": np.arange(len(block)), "lat": lat, "lon": lon}), are_nodes=True)
    for block in _way_blocks(extract, wanted):
        tags, nodes = _tags(block), _way_nodes(extract, block)
        add(tags, _way_points(tags.used, nodes))
        is_line = (tags.used["addr:interpolation"] != "").to_numpy()
        about_lines = tags.used.loc[is_line, ["id", "addr:interpolation", "addr:street"]]
        lines.append(nodes[is_line[nodes["row"]]].join(about_lines, on="row"))

    house_streets = []
    relation_types = osmium.filter.TagFilter(("type", "multipolygon"), ("type", "associatedStreet"))
    for block in extract.blocks(osmium.osm.RELATION, relation_types, wanted):
        tags, members = _tags(block), _members(block)
        is_street = (tags.used["type"] == "associatedStreet").to_numpy()[members["row"]]
        add(tags, _outline_middles(extract, members[~is_street]))
        house_streets.append(members[is_street].join(tags.used["name"], on="row"))
    if house_streets:
        street_of = pd.concat(house_streets).drop_duplicates("member").set_index("member")["name"]
        for addresses in found.addresses:
            addresses["street"] = addresses["street"].mask(
                addresses["street"] == "", addresses["id"].map(street_of).astype("str").fillna("")
            )
    if lines and found.addresses:
        found.addresses.append(interpolated(pd.concat(lines), pd.concat(found.addresses)))
    return found


def _add(found: Features, tags: _Tags, points: pd.DataFrame, are_nodes: bool) -> None:
    """`points` has `row`, into the tags, with `lat` and `lon`."""
    used = tags.used
    kind = place_tags.kinds(used, are_nodes)
    things = used[["id", "name", "place"]].assign(
        kind=kind,
        importance=place_tags.importance(used, kind),
        is_station=place_tags.is_station(used),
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


def _tags(block: pa.RecordBatch) -> _Tags:
    lists = pc.split_pattern(pc.utf8_slice_codeunits(block["tags"], 1), ",")
    pairs = pc.extract_regex(lists.flatten(), "(?P<key>[^=]*)=?(?P<value>.*)")
    row, key, value = pc.list_parent_indices(lists).to_numpy(), pairs.field("key"), pairs.field("value")
    key = key.dictionary_encode()
    codes, keys = key.indices.to_numpy(), pd.Index(key.dictionary.to_pylist(), dtype="str")

    used = pd.DataFrame({"id": block["id"].to_pandas()})
    for name in dict.fromkeys(place_tags.USED_KEYS):
        given = np.flatnonzero(codes == keys.get_indexer([name])[0])
        position = np.full(len(block), len(given))
        position[row[given]] = np.arange(len(given))
        used[name] = pa.array([*_unescaped(value.take(given)), ""]).take(position).to_pandas() if len(given) else ""
    used["name"] = used["name"].mask(used["name"] == "", used["addr:housename"])

    given = np.flatnonzero(np.asarray(keys.str.fullmatch(place_tags.OTHER_NAME), bool)[codes])
    names = pd.DataFrame({"id": used["id"].array[row[given]], "key": keys[codes[given]]})
    names["name"] = pd.Series(_unescaped(value.take(given)), dtype="str")
    # Only name:xx is what the place is called in a language. Short and other names are for finding it.
    names["language"] = names["key"].str.removeprefix("name:").where(names["key"].str.startswith("name:"), "")
    return _Tags(used, names.drop(columns="key"))


def _unescaped(texts: pa.Array) -> np.ndarray:
    distinct = texts.dictionary_encode()
    plain = [osm.unescaped(text).strip() for text in distinct.dictionary.to_pylist()]
    return np.array(plain, object)[distinct.indices.to_numpy()]


def _way_blocks(extract: osm.Extract, *filters: object) -> Iterator[pa.RecordBatch]:
    for block in extract.blocks(osmium.osm.WAY, *filters):
        yield block.filter(pc.not_equal(block["nodes"], "N"))


def _way_nodes(extract: osm.Extract, block: pa.RecordBatch) -> pd.DataFrame:
    """`row`, `node`, `lat` and `lon` of those that the map has."""
    nodes = extract.nodes(block["nodes"])
    row = np.repeat(np.arange(len(block)), pc.count_substring(block["nodes"], ",").to_numpy() + 1)
    table = pd.DataFrame({"row": row, "node": nodes["id"], "lat": nodes["lat"] / DEGREE, "lon": nodes["lon"] / DEGREE})
    return table[~nodes["missing"]]


def _way_points(tags: pd.DataFrame, nodes: pd.DataFrame) -> pd.DataFrame:
    """Some nodes along each street, and the middle of anything else."""
    row = nodes["row"].to_numpy()
    is_street = (place_tags.kinds(tags, are_nodes=False) == STREET)[row]
    counts = np.bincount(row, minlength=len(tags))
    along = np.arange(len(row)) - offsets(counts)[row]
    is_sample = (along % _STREET_SAMPLE == 0) | (along == counts[row] - 1) | (along == counts[row] // 2)
    return pd.concat([nodes.loc[is_street & is_sample, ["row", "lat", "lon"]], _middles(nodes[~is_street])])


def _middles(nodes: pd.DataFrame) -> pd.DataFrame:
    return nodes.drop_duplicates(["row", "node"]).groupby("row", as_index=False)[["lat", "lon"]].mean()


def _members(block: pa.RecordBatch) -> pd.DataFrame:
    """Of relations: `row`, `member` (an id with its letter) and `role`."""
    lists = pc.split_pattern(pc.utf8_slice_codeunits(block["members"], 1), ",")
    parts = pc.extract_regex(lists.flatten(), "(?P<member>[^@]*)@?(?P<role>.*)")
    columns = {name: parts.field(name).to_pandas() for name in ("member", "role")}
    return pd.DataFrame({"row": pc.list_parent_indices(lists).to_numpy(), **columns})


def _outline_middles(extract: osm.Extract, members: pd.DataFrame) -> pd.DataFrame:
    """The middle of each multipolygon's outer ways. Those have no tags, so it takes another pass to find them."""
    outer = members[members["member"].str.fullmatch(r"w\d+") & (members["role"] != "inner")]
    wanted = osmium.filter.IdFilter(outer["member"].str.slice(1).astype(int).tolist())
    nodes = [
        _way_nodes(extract, block).join(block["id"].to_pandas().rename("member"), on="row").drop(columns="row")
        for block in _way_blocks(extract, wanted)
    ]
    if not nodes:
        return pd.DataFrame({"row": np.empty(0, int), "lat": np.empty(0), "lon": np.empty(0)})
    return _middles(outer.merge(pd.concat(nodes)))
