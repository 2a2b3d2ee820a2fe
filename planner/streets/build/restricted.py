"""Works out how deep in restricted ground each edge lies, so that a walk can use such ground only at its ends.

The public network has depth 0. A private road that leaves it has depth 1, and so has everything that only this road
leads to, such as the streets of a gated estate. A private drive inside that estate has depth 2. The search lets a
walk's depth first fall and then rise, but never rise and then fall, which would be cutting through.
"""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, dijkstra

from planner.base.arrays import NONE
from planner.base.namesakes import groups
from planner.streets.facts import Access, Kind, foot_access


def edge_depths(edges: np.ndarray, facts: np.ndarray, junctions: int) -> np.ndarray:
    """Each edge's depth, or NONE if it cannot be walked. `facts` has a record for each edge.

    A *zone* is a connected set of edges that are all public, or all restricted.
    """
    source, target, access = edges["source"], edges["target"], foot_access(facts)
    is_public = (access == Access.OPEN) & (facts["kind"] != Kind.ESTIMATE)  # a link across a gap is no short cut either
    # A station's lift is shut when the trains stop. If it were restricted, a wheelchair could not reach the platform.
    is_public |= (access == Access.PART_TIME) & (facts["kind"] == Kind.LIFT)
    public_zone = _public_zones(edges[is_public], facts[is_public], junctions)
    # A way that cannot be walked back by any public route, such as an exit's turnstile, divides zones as a gate does.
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


def _public_zones(edges: np.ndarray, facts: np.ndarray, junctions: int) -> np.ndarray:
    """Each junction's strongly connected component, on these edges."""
    forward, backward = edges[facts["foot_forward"] != Access.CLOSED], edges[facts["foot_backward"] != Access.CLOSED]
    start, end = np.append(forward["source"], backward["target"]), np.append(forward["target"], backward["source"])
    adjacency = coo_array((np.ones(len(start), bool), (start, end)), shape=(junctions, junctions))
    return connected_components(adjacency, connection="strong")[1]
