"""Works out how deep in restricted ground each edge lies, so that a path can use such ground only at its ends.

The public network has depth 0. A private road that leaves it has depth 1, and so has everything that only this road
leads to, such as the streets of a gated estate. A private drive inside that estate has depth 2. The search lets a
path's depth first fall and then rise, but never rise and then fall, which would be cutting through. Each mode has its
own depths.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from planner.base.arrays import NONE
from planner.base.namesakes import groups
from planner.kernels.streets.graph import AGAINST, WITH
from planner.streets.facts import Access, Kind


def edge_depths(edges: np.ndarray, kind: np.ndarray, by_direction: np.ndarray, junctions: int) -> np.ndarray:
    """Each edge's depth, or NONE if it is closed. `by_direction` is one mode's `Access`, as [edge, direction].

    A *zone* is a connected set of edges that are all public, or all restricted.
    """
    source, target = edges["source"], edges["target"]
    # A one-way private road may be open to cyclists. It is then public, though pushing the other way is a private walk.
    access = np.where((by_direction == Access.OPEN).any(axis=1), Access.OPEN, by_direction.max(axis=1))
    is_public = (access == Access.OPEN) & (kind != Kind.ESTIMATE)  # a link across a gap is no short cut either
    # A station's lift is shut when the trains stop. If it were restricted, a wheelchair could not reach the platform.
    is_public |= (access == Access.PART_TIME) & (kind == Kind.LIFT)
    public_zone = strong_components(edges[is_public], by_direction[is_public], junctions)
    # A way that has no public way back, such as an exit's turnstile, divides zones as a gate does.
    is_public &= public_zone[source] == public_zone[target]
    is_restricted = (access != Access.CLOSED) & ~is_public
    restricted_zone = junctions + groups(np.c_[source, target][is_restricted], junctions)
    zone = np.where(is_public, public_zone[source], restricted_zone[source])

    borders = np.unique(np.append(source[is_restricted], target[is_restricted]))
    shape = (2 * junctions, 2 * junctions)
    neighbours = coo_array((np.ones(len(borders)), (public_zone[borders], restricted_zone[borders])), shape=shape)
    # In each connected part of the map, the public network is the public zone with the greatest length of way.
    zones = np.unique(public_zone[borders])
    lengths = pd.Series(np.bincount(zone[is_public], edges["length"][is_public], junctions)[zones], zones)
    roots = lengths.groupby(connected_components(neighbours, directed=False)[1][zones]).idxmax().to_numpy(int)
    depth = np.zeros(2 * junctions, np.int32)
    if len(roots):
        crossed = dijkstra(neighbours, directed=False, indices=roots, unweighted=True, min_only=True)
        depth = ((np.nan_to_num(crossed, posinf=0) + 1) // 2).astype(np.int32)
    return np.where(access == Access.CLOSED, NONE, depth[zone])


def strong_components(edges: np.ndarray, by_direction: np.ndarray, junctions: int) -> np.ndarray:
    """Each junction's strongly connected component, on these edges."""
    forward, backward = (edges[by_direction[:, direction] != Access.CLOSED] for direction in (WITH, AGAINST))
    start, end = np.append(forward["source"], backward["target"]), np.append(forward["target"], backward["source"])
    adjacency = coo_array((np.ones(len(start), bool), (start, end)), shape=(junctions, junctions))
    return connected_components(adjacency, connection="strong")[1]
