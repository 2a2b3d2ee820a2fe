"""What an id or a name stands for."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner.base import limits
from planner.base.arrays import ranges
from planner.base.columns import Lists, Texts
from planner.base.geo import cartesian
from planner.base.names import fold
from planner.gtfs.kinds import PLATFORM, STATION
from planner.gtfs.schedule import Schedule
from planner.kernels.network import NONE
from planner.timetable.tables import Places

STEP = 500  # metres between stops of one name that are one place


def stop_platforms(stops: pd.DataFrame, served: np.ndarray) -> Lists:
    """A station stands for its platforms, and any other stop for itself."""
    kind, parent = stops["kind"].to_numpy(), stops["parent"].to_numpy()
    children = np.flatnonzero((kind == PLATFORM) & (parent != NONE) & (kind[parent] == STATION))
    selves = np.flatnonzero(served | ~np.isin(np.arange(len(stops)), parent[children]))
    owners, members = np.concatenate([selves, parent[children]]), np.concatenate([selves, children])
    return Lists.of(owners, members.astype(np.int32), len(stops))


def build_places(schedule: Schedule, platforms: Lists) -> Places:
    stops = schedule.stops.assign(key=[fold(name) for name in schedule.stops["name"].tolist()])
    named = stops[stops["kind"].isin((PLATFORM, STATION)) & (stops["key"] != "")]
    named = named.assign(place=pd.factorize(_clusters(stops)[named.index])[0], stop=named.index)
    heads = named.sort_values(["place", "kind"], ascending=[True, False], kind="stable").drop_duplicates("place")

    lengths = np.diff(platforms.first)[named.index]
    members = platforms.items[ranges(platforms.first[named.index], lengths)]
    pairs = pd.DataFrame({"place": np.repeat(named["place"].to_numpy(), lengths), "stop": members}).drop_duplicates()

    translated = schedule.translations.merge(named[["stop", "place"]])
    translated["key"] = [fold(name) for name in translated["name"].tolist()]
    keys = pd.concat([heads[["key", "place"]], translated[["key", "place"]]]).drop_duplicates()
    return Places(
        stop=heads["stop"].to_numpy(np.int32),
        platforms=Lists.of(pairs["place"].to_numpy(), pairs["stop"].to_numpy(), len(heads)),
        key=Texts.of(keys["key"].tolist()),
        key_place=keys["place"].to_numpy(np.int32),
    )


def _clusters(stops: pd.DataFrame) -> np.ndarray:
    """Joins stops of one name that are a step apart, and each to its station of that name."""
    name, parent = pd.factorize(stops["key"])[0], stops["parent"].to_numpy()
    placed = np.flatnonzero(stops["lat"].notna() & stops["kind"].isin((PLATFORM, STATION)) & (stops["key"] != ""))
    # The name is a fourth dimension, along which different names are always too far apart.
    points = np.c_[
        cartesian(stops["lat"].to_numpy()[placed], stops["lon"].to_numpy()[placed]), name[placed] * 2.0 * STEP
    ]
    points, first, same = np.unique(points, axis=0, return_index=True, return_inverse=True)
    tree = cKDTree(points)
    limits.check(tree.count_neighbors(tree, STEP), limits.CHANGES, "Pairs of nearby stops of one name")
    children = np.flatnonzero((parent != NONE) & (name[parent] == name))
    steps = placed[first[tree.query_pairs(STEP, output_type="ndarray")]]
    edges = np.concatenate([steps, np.c_[placed, placed[first[same]]], np.c_[children, parent[children]]])
    graph = coo_array((np.ones(len(edges)), edges.T), shape=(len(stops), len(stops)))
    return connected_components(graph, directed=False)[1]
