"""Builds the searchable tables of a map's places, towns and addresses from its features.

A *piece* is one named position, such as a sampled node of a street. Pieces of the same name and kind that lie close
together are merged into one place, their *owner*.
"""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base.arrays import NONE, Texts, records
from planner.base.geo import METRES_PER_DEGREE, cartesian, haversine
from planner.base.name_index import build_index, encoded
from planner.base.namesakes import groups, near_namesakes
from planner.base.spelling import plain, words
from planner.kernels.streets.graph import DEGREE
from planner.streets.build.features import DISTRICT_RADII, STREET_IMPORTANCE, TOWN_RADII, Features
from planner.streets.tables import (
    ADDRESS,
    AREA,
    LANDMARK,
    MAP_PLACE,
    NO_MAP_PLACES,
    NUMBERS,
    STREET,
    TOWN,
    Addresses,
    MapPlaces,
    Towns,
    cell_of,
)

_SAME_PLACE = {STREET: 600, LANDMARK: 60, AREA: 600}  # metres within which pieces of one name are merged
_SAME_ADDRESS = 150  # metres within which doors and shops with the same address count as one
_TOWN_MARGIN = 2000  # metres added to the radius of a town that only addresses name
_LONGEST_RANGE = 20  # 12-16 stands for 12, 14 and 16, but a wider range, such as 12-80, is one house's number


def build_map_places(maps: Sequence[Features], way_names: pd.Index) -> MapPlaces:
    if not any(each.places for each in maps):
        return NO_MAP_PLACES
    things, other_names, addresses = (
        pd.concat([block for blocks in field for block in blocks], ignore_index=True)
        for field in zip(*maps, strict=True)
    )
    addresses = addresses[addresses["street"] != ""]
    # An address shows where its street is, even if the map has no way of that name.
    houses = addresses[["town", "lat", "lon"]].assign(name=addresses["street"], kind=STREET)
    houses = houses.assign(importance=STREET_IMPORTANCE, place="", is_station=False)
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
    columns = places[["town", "way_name", "importance", "kind", "is_station"]]
    return MapPlaces(
        table=records(MAP_PLACE, **_position(places), **columns),
        names=build_index(names["name"].tolist(), names["language"].tolist(), names["owner"].to_numpy()),
        addresses=_addresses(addresses),
        towns=_town_tables(towns, names),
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
    return places.assign(town=usual_town, is_station=is_station).reset_index(drop=True)


def _towns(places: pd.DataFrame, pieces: pd.DataFrame) -> pd.DataFrame:
    """The map's towns and districts, and the towns that only addr:city tags name.

    A town known only from tags gets a radius that reaches a little beyond its farthest address.
    """
    radius = places["place"].map(TOWN_RADII | DISTRICT_RADII)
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

    A row that names a town gets the nearest town of that name. Any other row gets the town whose radius it is in. Of
    several, it gets the town for which its distance is the smallest share of the radius.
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
        if name:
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
    code, written = pd.factorize(given["label"])
    meant = [(at, label, number) for at, text in enumerate(written) for label, number in _house_numbers(text)]
    houses = pd.DataFrame(meant, columns=["code", "label", "number"]).astype({"code": int, "number": int})
    houses["label"], labels = pd.factorize(houses["label"])
    table = given[["street", "town", "lat", "lon"]].assign(code=code).merge(houses)

    same = table.groupby(["street", "label"]).ngroup().to_numpy()
    is_repeated = np.bincount(same)[same] > 1
    repeated = table[is_repeated]
    pairs = _nearby_pairs(same[is_repeated], repeated, np.full(len(repeated), _SAME_ADDRESS))
    firsts = np.unique(groups(pairs, len(repeated)), return_index=True)[1]
    table = pd.concat([table[~is_repeated], repeated.iloc[firsts]])

    table = table.assign(key=table["street"].astype(np.int64) * NUMBERS + table["number"]).sort_values(["key", "label"])
    found = records(ADDRESS, **_position(table), town=table["town"], label=table["label"])
    cell = cell_of(found["lat"].astype(np.int64), found["lon"])
    by_cell = np.argsort(cell, kind="stable").astype(np.int32)
    return Addresses(table["key"].to_numpy(np.int64), found, Texts.of(labels), cell[by_cell], by_cell)


def _house_numbers(text: str) -> list[tuple[str, int]]:
    """The labels that an addr:housenumber such as 12A, 12;14 or 12-16 stands for, each with its number."""
    labels = [label.strip() for label in re.split("[;,]", text)]
    for label in labels[:]:
        if ends := re.fullmatch(r"([0-9]{1,6}) ?[-–] ?([0-9]{1,6})", label):
            low, high = map(int, ends.groups())
            if 0 < high - low <= _LONGEST_RANGE:
                labels += map(str, range(low, high + 1, 1 if (high - low) % 2 else 2))
    numbers = ((label, re.search("[0-9]{1,6}", label)) for label in dict.fromkeys(labels))
    return [(label, int(number[0])) for label, number in numbers if number]


def _position(table: pd.DataFrame) -> dict[str, Any]:
    return {axis: np.rint(table[axis].to_numpy(float) * DEGREE) for axis in ("lat", "lon")}
