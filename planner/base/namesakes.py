"""Groups things that share a name and lie close together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from planner.base import limits
from planner.base.geo import cartesian


def near_namesakes(name: np.ndarray, lat: np.ndarray, lon: np.ndarray, step: np.ndarray) -> np.ndarray:
    """Pairs of indices that connect nearby things of the same `name`, for `groups`.

    Two things are near if their distance in metres is within the `step` of both.
    """
    longest = step.max(initial=1)
    # The name is a fourth dimension, along which different names are always too far apart.
    every = np.c_[cartesian(lat, lon), name * 2.0 * longest]
    points, first, same = np.unique(every, axis=0, return_index=True, return_inverse=True)
    tree = cKDTree(points)
    limits.check(tree.count_neighbors(tree, longest), limits.CHANGES, "Pairs of nearby places of one name")
    pairs = first[tree.query_pairs(longest, output_type="ndarray")]
    metres = np.linalg.norm(every[pairs[:, 0]] - every[pairs[:, 1]], axis=1)
    return np.concatenate([pairs[metres <= step[pairs].min(axis=1)], np.c_[np.arange(len(name)), first[same]]])


def groups(pairs: np.ndarray, count: int) -> np.ndarray:
    """The connected components: a group number for each of `count` things, where `pairs` are the edges."""
    adjacency = coo_array((np.ones(len(pairs), bool), pairs.T), shape=(count, count))
    return connected_components(adjacency, directed=False)[1]
