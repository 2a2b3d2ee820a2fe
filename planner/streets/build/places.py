"""Builds the searchable tables of a map's places, addresses, corners, towns and postcodes from its features.

A *piece* is one named position, such as a sampled node of a street. Pieces of the same name and kind that lie close
together are merged into one place, their *owner*.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base.arrays import NONE, Lists, Texts, records
from planner.base.geo import METRES_PER_DEGREE, cartesian, haversine
from planner.base.name_index import build_index, encoded
from planner.base.namesakes import groups, near_namesakes
from planner.base.spelling import plain, postcode_key, words
from planner.kernels.streets.graph import DEGREE, POSITION, Graph
from planner.streets.build.features import DISTRICT_RADII, STREET_IMPORTANCE, TOWN_RADII, Features
from planner.streets.build.house_numbers import house_numbers
from planner.streets.facts import Setting
from planner.streets.tables import (
    ADDRESS,
    AREA,
    CORNER,
    LANDMARK,
    MAP_PLACE,
    NO_MAP_PLACES,
    NUMBERS,
    POSTCODE,
    STREET,
    TOWN,
    Addresses,
    Corners,
    MapPlaces,
    Postcodes,
    Towns,
    cell_of,
    corner_key,
)

_SAME_PLACE = {STREET: 600, LANDMARK: 60, AREA: 600}  # metres within which pieces of one name are merged
_RADII = TOWN_RADII | DISTRICT_RADII
_SAME_ADDRESS = 150  # metres within which doors and shops with one address, or the junctions of one corner, are merged
_TOWN_MARGIN = 2000  # metres added to the radius of a town that only addresses name
_POSTCODE_MARGIN = 200  # metres added to a postcode's radius, for the houses that the map does not give it
_STREET_POINT_SPACING = 50  # metres


def build_map_places(maps: Sequence[Features], graph: Graph, way_names: pd.Index) -> MapPlaces:
    if not any(each.places for each in maps):
        return NO_MAP_PLACES
    things, other_names, addresses, with_postcodes = (
        pd.concat([block for blocks in field for block in blocks], ignore_index=True)
        for field in zip(*maps, strict=True)
    )
    addresses = addresses[addresses["street"] != ""]
    # An address shows where its street is, even if the map has no way of that name.
    houses = addresses[["town", "lat", "lon"]].assign(name=addresses["street"], kind=STREET)
    houses = houses.assign(importance=STREET_IMPORTANCE, place="", is_station=False, radius=0.0)
    pieces = pd.concat([things, houses], ignore_index=True)
    if pieces.empty:
        return NO_MAP_PLACES
    pieces["owner"] = _owners(pieces)
    places = _places(pieces)

    names = other_names.merge(pieces.loc[: len(things) - 1, ["id", "owner"]].drop_duplicates())
    names = names.assign(name=names["name"].str.split(";")).explode("name")
    names = pd.concat([places[["name", "owner"]].assign(language=""), names[["name", "owner", "language"]]])
    names = names.drop_duplicates()
    towns = _towns(places, pieces)
    places["town"] = _town_numbers(places, towns)
    addresses = addresses.assign(street=pieces["owner"].to_numpy()[len(things) :])
    addresses["town"] = np.where(
        addresses["town"] == "", places["town"].to_numpy()[addresses["street"]], _town_numbers(addresses, towns)
    )
    places["way_name"] = np.where(places["kind"] == STREET, way_names.get_indexer(places["name"]), NONE)
    columns = places[["town", "radius", "way_name", "importance", "kind", "is_station"]]
    postcodes = _postcodes(with_postcodes, towns)
    addresses["postcode"] = pd.Index(postcodes.key, object).get_indexer(_postcode_keys(addresses["postcode"]))
    return MapPlaces(
        table=records(MAP_PLACE, **_position(places), **columns),
        names=build_index(names["name"].tolist(), names["language"].tolist(), names["owner"].to_numpy()),
        street_points=_street_points(pieces, len(places)),
        addresses=_addresses(addresses),
        corners=_corners(graph, way_names, towns),
        towns=_town_tables(towns, names),
        postcodes=postcodes,
    )


def _spellings(names: pd.Series) -> np.ndarray:
    """A number for each name. Names that differ only in case and punctuation get the same number."""
    code, distinct = pd.factorize(names)
    return pd.factorize(np.array([plain(words(name)) or name for name in distinct], object))[0][code]


def _nearby_pairs(name: np.ndarray, table: pd.DataFrame, max_gap: np.ndarray) -> np.ndarray:
    """Pairs of rows that have the same name and lie within `max_gap` metres, enough to connect each cluster.

    To save time, only the first row in each small grid cell is searched from. The cell's other rows are paired with it.
    """
    lat, lon, side = table["lat"].to_numpy(), table["lon"].to_numpy(), max_gap / 3 / METRES_PER_DEGREE
    cells = pd.DataFrame({"name": name, "row": lat // side, "column": lon // side})
    cell = cells.groupby(list(cells), sort=False).ngroup().to_numpy()
    first = np.unique(cell, return_index=True)[1]
    pairs = first[near_namesakes(name[first], lat[first], lon[first], max_gap[first])]
    return np.concatenate([pairs, np.c_[np.arange(len(name)), first[cell]]])


def _owners(pieces: pd.DataFrame) -> np.ndarray:
    """The place that each piece belongs to."""
    name = _spellings(pieces["name"]) * len(_SAME_PLACE) + pieces["kind"].to_numpy()
    ids = pd.factorize(pieces["id"])[0]
    along_way = np.flatnonzero((ids[1:] == ids[:-1]) & (ids[1:] >= 0))
    pairs = _nearby_pairs(name, pieces, pieces["kind"].map(_SAME_PLACE).to_numpy())
    return groups(np.concatenate([pairs, np.c_[along_way, along_way + 1]]), len(pieces))


def _places(pieces: pd.DataFrame) -> pd.DataFrame:
    """A row for each place, taken from its most important piece.

    Ties go to a mapped feature before an address, and then to the piece nearest to the middle of the place.
    """
    middle = pieces.groupby("owner")[["lat", "lon"]].transform("mean")
    off_centre = haversine(pieces["lat"], pieces["lon"], middle["lat"], middle["lon"])
    order = np.lexsort((off_centre, pieces["id"].isna(), -pieces["importance"], pieces["owner"]))
    places = pieces.iloc[order[np.unique(pieces["owner"].to_numpy()[order], return_index=True)[1]]]
    towns = pieces.loc[pieces["town"] != "", ["owner", "town"]].value_counts().reset_index().drop_duplicates("owner")
    is_station = pieces.groupby("owner")["is_station"].any().to_numpy()
    usual_town = places["owner"].map(towns.set_index("owner")["town"]).astype("str").fillna("")
    centre = places[["lat", "lon"]].to_numpy()[pieces["owner"]].T
    reach = haversine(pieces["lat"], pieces["lon"], *centre) + pieces["radius"]
    radius = np.fmax(reach.groupby(pieces["owner"]).max().to_numpy(), places["place"].map(_RADII).to_numpy(float))
    return places.assign(town=usual_town, is_station=is_station, radius=radius).reset_index(drop=True)


def _towns(places: pd.DataFrame, pieces: pd.DataFrame) -> pd.DataFrame:
    """The map's towns and districts, and the towns that only addr:city tags name.

    A town known only from tags gets a radius that reaches a little beyond its farthest address.
    """
    radius = places["place"].map(_RADII)
    mapped = places.assign(radius=radius, is_town=places["place"].isin(TOWN_RADII))[radius.notna()]
    named = pieces[(pieces["town"] != "") & ~pieces["town"].isin(mapped["name"])]
    middle = named.groupby("town")[["lat", "lon"]].transform("median")
    named = middle.assign(
        name=named["town"], radius=haversine(named["lat"], named["lon"], middle["lat"], middle["lon"])
    )
    named = named.groupby("name", as_index=False).max()
    named["radius"] = (named["radius"] + _TOWN_MARGIN).clip(upper=max(TOWN_RADII.values()))
    return pd.concat([mapped, named.assign(is_town=False, owner=NONE)], ignore_index=True)


def _town_numbers(table: pd.DataFrame, towns: pd.DataFrame) -> np.ndarray:
    """Each row's town, as an index into `towns`, or NONE.

    A row that names a known town gets the nearest town of that name. Any other row gets the town whose radius it is in.
    Of several, it gets the town for which its distance is the smallest share of the radius.
    """
    found = np.full(len(table), NONE)
    xyz, town_xyz = (cartesian(each["lat"].to_numpy(), each["lon"].to_numpy()) for each in (table, towns))
    least_share = np.ones(len(table))
    for radius in TOWN_RADII.values():
        if len(these := np.flatnonzero(towns["is_town"] & (towns["radius"] == radius))):
            metres, nearest = cKDTree(town_xyz[these]).query(xyz)
            found = np.where(metres / radius < least_share, these[nearest], found)
            least_share = np.minimum(least_share, metres / radius)
    namesakes = towns.groupby("name").indices
    for name, rows in table.groupby("town").indices.items():
        if name in namesakes:
            found[rows] = namesakes[name][cKDTree(town_xyz[namesakes[name]]).query(xyz[rows])[1]]
    return found


def _town_tables(towns: pd.DataFrame, names: pd.DataFrame) -> Towns:
    numbered = towns.assign(number=np.arange(len(towns)))
    every = pd.concat([numbered[["name", "number"]], names.merge(numbered[["owner", "number"]])[["name", "number"]]])
    every = every.assign(name=[plain(words(name)) for name in every["name"].tolist()]).drop_duplicates()
    keys = encoded(every["name"].tolist())
    order = np.argsort(keys, kind="stable")
    return Towns(
        name=Texts.of(towns["name"].tolist()),
        table=records(TOWN, **_position(towns), radius=towns["radius"], is_mapped=towns["owner"] != NONE),
        key=keys[order],
        key_town=every["number"].to_numpy(np.int32)[order],
    )


def _addresses(given: pd.DataFrame) -> Addresses:
    """The table of addresses, with ranges of numbers expanded and nearby duplicates dropped."""
    if given.empty:
        return NO_MAP_PLACES.addresses
    code, written = pd.factorize(given["label"])
    meant = [(at, label, number) for at, text in enumerate(written) for label, number in house_numbers(text)]
    houses = pd.DataFrame(meant, columns=["code", "label", "number"]).astype({"code": int, "number": int})
    houses["label"], labels = pd.factorize(houses["label"])
    table = given[["street", "town", "postcode", "lat", "lon"]].assign(code=code).merge(houses)

    table = _without_nearby_repeats(table, table.groupby(["street", "label"]).ngroup().to_numpy())
    table = table.assign(key=table["street"].astype(np.int64) * NUMBERS + table["number"]).sort_values(["key", "label"])
    found = records(ADDRESS, **_position(table), **table[["town", "label", "postcode"]])
    cell = cell_of(found["lat"].astype(np.int64), found["lon"])
    by_cell = np.argsort(cell, kind="stable").astype(np.int32)
    return Addresses(table["key"].to_numpy(np.int64), found, Texts.of(labels), cell[by_cell], by_cell)


def _street_points(pieces: pd.DataFrame, count: int) -> Lists:
    """The streets' pieces, thinned to one in each small grid cell."""
    pieces = pieces.loc[pieces["kind"] == STREET, ["owner", "lat", "lon"]]
    side = _STREET_POINT_SPACING / METRES_PER_DEGREE
    pieces = pieces[~pieces.assign(lat=pieces["lat"] // side, lon=pieces["lon"] // side).duplicated()]
    return Lists.of(pieces["owner"].to_numpy(), records(POSITION, **_position(pieces)), count)


def _postcodes(given: pd.DataFrame, towns: pd.DataFrame) -> Postcodes:
    """Each postcode, at the most central feature that has it. NP20 4AB also gives NP20, which people use alone."""
    if given.empty:
        return NO_MAP_PLACES.postcodes
    given = given[given["postcode"].str.fullmatch(r"[A-Za-z0-9 -]{3,10}") & given["postcode"].str.contains("[0-9]")]
    code, written = pd.factorize(given["postcode"])
    # A leading part of only three digits is left out, since it would be taken for a house number.
    leading = pd.Series(written).str.extract(r"^([A-Za-z]\w+|\w{4,})[ -]", expand=False)
    given = pd.concat([given, given.assign(postcode=leading.array[code]).dropna()], ignore_index=True)
    keys, number = np.unique(_postcode_keys(given["postcode"]), return_inverse=True)
    middle = given[["lat", "lon"]].groupby(number).transform("median")
    off_centre = haversine(given["lat"], given["lon"], middle["lat"], middle["lon"])
    central = given.loc[off_centre.groupby(number).idxmin()]
    radius = off_centre.groupby(number).quantile(0.95) + _POSTCODE_MARGIN  # the farthest few may be mistakes
    table = records(POSTCODE, **_position(central), town=_town_numbers(central, towns), radius=radius)
    return Postcodes(Texts.of(central["postcode"].str.upper().tolist()), keys, table)


def _postcode_keys(postcodes: pd.Series) -> np.ndarray:
    code, written = pd.factorize(postcodes)
    return encoded([postcode_key(each) for each in written])[code]


def _corners(graph: Graph, way_names: pd.Index, towns: pd.DataFrame) -> Corners:
    """Where streets of two names meet. The several junctions of two divided roads count as one corner."""
    edges = graph.edges[(graph.edges["setting"] == Setting.ITSELF) & (way_names != "")[graph.edges["name"]]]
    ends = pd.DataFrame({"junction": np.r_[edges["source"], edges["target"]], "name": np.tile(edges["name"], 2)})
    ends = ends.drop_duplicates()
    ends = ends[ends.duplicated("junction", keep=False)]
    pairs = ends.merge(ends, on="junction")
    pairs = pairs[pairs["name_x"] < pairs["name_y"]]
    key, at = corner_key(pairs["name_x"].to_numpy(), pairs["name_y"].to_numpy()), graph.junctions[pairs["junction"]]
    table = pd.DataFrame({"key": key, "lat": at["lat"] / DEGREE, "lon": at["lon"] / DEGREE, "town": ""})
    table = _without_nearby_repeats(table, pd.factorize(key)[0]).sort_values("key")
    return Corners(table["key"].to_numpy(), records(CORNER, **_position(table), town=_town_numbers(table, towns)))


def _without_nearby_repeats(table: pd.DataFrame, same: np.ndarray) -> pd.DataFrame:
    """Of the rows that have one number in `same` and lie close together, keep only the first."""
    is_repeated = np.bincount(same)[same] > 1
    if not is_repeated.any():
        return table
    repeated = table[is_repeated]
    pairs = _nearby_pairs(same[is_repeated], repeated, np.full(len(repeated), _SAME_ADDRESS))
    firsts = np.unique(groups(pairs, len(repeated)), return_index=True)[1]
    return pd.concat([table[~is_repeated], repeated.iloc[firsts]])


def _position(table: pd.DataFrame) -> dict[str, Any]:
    return {axis: np.rint(table[axis].to_numpy(float) * DEGREE) for axis in ("lat", "lon")}
