"""The walks and changes from each berth. Walks are data here, so street routing could supply them."""

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree

from planner.base import limits
from planner.base.arrays import group_offsets, records
from planner.base.geo import cartesian, haversine
from planner.kernels.network import ALLOWED, BERTH, CHANGE, NEVER, NONE, USUAL
from planner.timetable.build.berths import Berths
from planner.timetable.networks import Changes
from planner.walking.pedestrian import LONGEST_WALK


def build_changes(stops: pd.DataFrame, berths: Berths) -> tuple[Changes, Changes]:
    """Forward and backward. Every spot has a list, which leads only to spots that have service."""
    spots = stops.iloc[berths.spot_stop].reset_index(drop=True)
    served = np.bincount(berths.spot, berths.served) > 0
    count, lat, lon = len(spots), spots["lat"].to_numpy(), spots["lon"].to_numpy()

    rules = np.array(berths.rules, np.int64).reshape(-1, 3)
    ruled_from, ruled_to = berths.spot[rules[:, 0]], berths.spot[rules[:, 1]]
    ruled = ruled_from * count + ruled_to, ruled_to * count + ruled_from
    together = np.concatenate([np.flatnonzero(served) * (count + 1), _siblings(stops, berths, served) @ [count, 1]])
    pairs = np.sort(np.concatenate([_neighbours(lat, lon, served) @ [count, 1], together, *ruled]))
    pairs = pairs[np.diff(pairs, prepend=NONE) > 0]
    here, there = np.divmod(pairs, count)
    metres = haversine(lat[here], lon[here], lat[there], lon[there])
    changes = records(
        CHANGE,
        metres=np.nan_to_num(metres),
        berth=berths.first[there],
        berths=np.diff(berths.first)[there],
        rule=USUAL,
        radius=np.nan_to_num(np.ceil(metres), nan=NEVER),
    )
    near = pairs.searchsorted(together)
    changes["radius"][near], changes["rule"][near] = 0, ALLOWED

    exceptions = np.array(berths.exceptions, np.int64).reshape(-1, 3)
    spot, first_change = berths.berth_spot, group_offsets(here, count)

    def one_way(ruled: np.ndarray, source: np.ndarray, target: np.ndarray) -> Changes:
        rule = changes["rule"].copy()
        rule[pairs.searchsorted(ruled)] = rules[:, 2]
        order = np.argsort(here << 32 | np.where(rule == USUAL, changes["radius"] + 1, 0), kind="stable")
        listed = changes.take(order)
        listed["rule"] = rule[order]
        order = np.lexsort((target, source))
        a, b = spot[source[order]], spot[target[order]]
        metres = np.nan_to_num(haversine(lat[a], lon[a], lat[b], lon[b]))
        excepted = records(CHANGE, berth=target[order], berths=1, metres=metres, rule=exceptions[order, 2])
        first_exception = len(listed) + group_offsets(source, len(spot))
        lists = records(
            BERTH,
            first_change=first_change[spot],
            end_change=first_change[spot + 1],
            first_exception=first_exception[:-1],
            end_exception=first_exception[1:],
        )
        return Changes(lists, np.concatenate([listed, excepted], dtype=CHANGE))

    return one_way(ruled[0], exceptions[:, 0], exceptions[:, 1]), one_way(ruled[1], exceptions[:, 1], exceptions[:, 0])


def _neighbours(lat: np.ndarray, lon: np.ndarray, served: np.ndarray) -> np.ndarray:
    sources, targets = np.flatnonzero(~np.isnan(lat)), np.flatnonzero(~np.isnan(lat) & served)
    source_tree, target_tree = (cKDTree(cartesian(lat[spots], lon[spots])) for spots in (sources, targets))
    limits.check(source_tree.count_neighbors(target_tree, LONGEST_WALK), limits.CHANGES, "Pairs of stops within a walk")
    found = source_tree.sparse_distance_matrix(target_tree, LONGEST_WALK, output_type="ndarray")
    return np.stack([sources[found["i"]], targets[found["j"]]], 1)


def _siblings(stops: pd.DataFrame, berths: Berths, served: np.ndarray) -> np.ndarray:
    children = pd.DataFrame({"parent": stops["parent"], "spot": berths.spot})[stops["parent"] != NONE].drop_duplicates()
    limits.check((children["parent"].value_counts() ** 2).sum(), limits.CHANGES, "Pairs of stops within a station")
    return children.merge(children[served[children["spot"]]], on="parent")[["spot_x", "spot_y"]].to_numpy(np.int64)
