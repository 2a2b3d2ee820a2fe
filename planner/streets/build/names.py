"""Names the edges. A way with no name is named after the street beside it, the street it crosses, or its park."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, read_only, records
from planner.kernels.streets.graph import JOIN_RULE, WayIndex
from planner.streets.build.grounds import grounds_around
from planner.streets.facts import Kind, Setting, Structure
from planner.streets.joins import are_on_ways, find_joins, join_queries
from planner.streets.paths import positions_along
from planner.streets.tables import NO_SQUARES

# The most metres from a street's middle to a way that is tagged as a pavement, and to any other path beside it.
_PAVEMENT_OFF, _PATH_OFF = 30, 15
_MOST_DIVERGENCE = 0.35  # the sine of the angle between two ways that run side by side
_UNNAMED = 0  # the index of the empty name


def name_edges(
    edges: np.ndarray, index: WayIndex, facts: np.ndarray, way_names: pd.Series, way: np.ndarray, grounds: pd.DataFrame
) -> pd.Index:
    """Set each edge's `name` and `setting`, and return the names that it indexes. `facts` and `way` are per edge."""
    names = pd.Index(pd.concat([pd.Series([""]), way_names, grounds["name"]]).unique())
    edges["name"] = names.get_indexer(way_names)[way]

    def rename(chosen: np.ndarray, name: np.ndarray, setting: np.ndarray | int) -> None:
        found = name != NONE
        edges["name"][chosen[found]] = name[found]
        edges["setting"][chosen[found]] = np.broadcast_to(setting, len(chosen))[found]

    def unnamed(*kinds: Kind) -> np.ndarray:
        return np.flatnonzero(is_in_the_open & (edges["name"] == _UNNAMED) & np.isin(facts["kind"], kinds))

    is_in_the_open = facts["structure"] != Structure.TUNNEL
    is_street = is_in_the_open & (facts["kind"] == Kind.STREET) & (edges["name"] != _UNNAMED)
    paths, crossings = unnamed(Kind.PAVEMENT, Kind.PATH), np.flatnonzero(facts["kind"] == Kind.CROSSING)
    rename(
        paths, _streets_beside(index, is_street, paths, facts["kind"][paths] == Kind.PAVEMENT), Setting.STREET_BESIDE
    )
    rename(crossings, _streets_crossed(edges, is_street, crossings, way[crossings]), Setting.STREET_CROSSED)
    inside, found = grounds_around(index, unnamed(Kind.PATH, Kind.STREET, Kind.WALKWAY), grounds)
    rename(inside, names.get_indexer(found["name"]), found["setting"].to_numpy())
    return names


def _streets_beside(index: WayIndex, is_street: np.ndarray, paths: np.ndarray, is_pavement: np.ndarray) -> np.ndarray:
    """For each path, the name of the street that it runs beside, or NONE."""
    if not len(paths):
        return np.empty(0, int)
    length, rules = index.edges["length"][paths], read_only(records(JOIN_RULE, rank=is_street))
    names, offs = [], []
    for share in (0.2, 0.5, 0.8):
        lon, lat = positions_along(index, paths, (length * share).astype(int)).T
        queries = join_queries(lat, lon, radius=np.where(is_pavement, _PAVEMENT_OFF, _PATH_OFF))
        joins = find_joins(index, NO_SQUARES, rules, queries)
        names.append(np.where(are_on_ways(joins), index.edges["name"].take(joins["edge"], mode="clip"), NONE))
        offs.append(joins["off"])
    is_parallel = (names[0] == names[1]) & (names[1] == names[2])
    is_parallel &= np.abs(offs[2] - offs[0]) <= _MOST_DIVERGENCE * 0.6 * length
    return np.where(is_parallel | is_pavement, names[1], NONE)


def _streets_crossed(edges: np.ndarray, is_street: np.ndarray, crossings: np.ndarray, way: np.ndarray) -> np.ndarray:
    """For each edge of a crossing, the name of a street with which its way shares a junction, or NONE."""
    street_at = np.full(max(edges["source"].max(), edges["target"].max()) + 1, NONE)
    for end in ("source", "target"):
        street_at[edges[end][is_street]] = edges["name"][is_street]
    own = np.maximum(street_at[edges["source"][crossings]], street_at[edges["target"][crossings]])
    return np.where(own == NONE, pd.Series(own).groupby(way).transform("max"), own)
