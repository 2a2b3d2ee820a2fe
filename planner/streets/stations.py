"""Computes the quickest walks inside each station from pathways.txt."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, Lists, Texts, offsets, records
from planner.base.geo import haversine
from planner.kernels.streets.graph import PATHWAYS
from planner.kernels.transit.network import FAR
from planner.streets.pedestrian import TOP_SPEED, USUAL_SPEED
from planner.streets.walks import (
    FOOTPATH,
    IMPOSSIBLE,
    MODES,
    PATHWAY_RECORD,
    SECONDS_PER_METRE,
    Footpath,
    InsideWalks,
    Pathways,
)

_CARRIED = ("escalator", "lift")  # these take the same time at any walking speed
_NOT_STEP_FREE = ("stairs", "escalator")
_SECONDS_PER_STAIR = 1
_LONGEST_SECONDS = 3600  # of a walk, so that pathways across a whole town do not join every pair of stops


class StationStops(NamedTuple):
    """The columns, per stop, that are needed to build the walks inside stations."""

    lat: np.ndarray
    lon: np.ndarray
    is_platform: np.ndarray  # a platform that is reached through its station
    on_street: np.ndarray  # a platform that is reached straight from the street
    is_entrance: np.ndarray
    bars_wheelchairs: np.ndarray


def build_pathways(rows: pd.DataFrame, stops: StationStops) -> Pathways:
    """The quickest walks between platforms and entrances, for anyone and for a wheelchair.

    `rows` has a row for each direction of a pathway: from_stop, to_stop, mode, length, seconds, stair_count and sign.
    """
    pathways = _measured(rows, stops)
    anyone = _quickest_paths(pathways, stops)
    mode = pathways["mode"].map(MODES)
    barred = stops.is_entrance & stops.bars_wheelchairs
    is_usable = ~mode.isin(_NOT_STEP_FREE) & ~barred[pathways["from_stop"]] & ~barred[pathways["to_stop"]]
    step_free = _quickest_paths(pathways[is_usable], stops)
    pairs = sorted(anyone)
    source, target = np.array(pairs, np.int64).reshape(-1, 2).T
    row, count = np.arange(len(pairs)), len(stops.lat)
    leads_out, leads_in = stops.is_entrance[target], stops.is_entrance[source]
    return Pathways(
        pairs=source * count + target,
        source=source,
        target=target,
        anyone=_inside_walks([anyone[pair] for pair in pairs], pathways),
        step_free=_inside_walks([step_free.get(pair, []) for pair in pairs], pathways),
        exits=Lists.of(source[leads_out], row[leads_out], count),
        entrances=Lists.of(target[leads_in], row[leads_in], count),
        on_street=stops.on_street,
        table=records(
            PATHWAY_RECORD,
            metres=pathways["metres"],
            source=rows["from_stop"],
            target=rows["to_stop"],
            mode=rows["mode"],
        ),
        signs=Texts.of(rows["sign"].tolist()),
    )


def _measured(rows: pd.DataFrame, stops: StationStops) -> pd.DataFrame:
    """The pathways, each with its `seconds`, `length` and `metres` filled in.

    A pathway with no time of its own takes the time to walk its length and climb its stairs. If it has no length
    either, the walk is estimated from the straight line. `length` counts against a rider's limits. `metres` is what the
    rider is told, so it is shortened if nobody could walk that far in the pathway's time.
    """
    rows = rows.reset_index(drop=True)
    a, b, mode = rows["from_stop"].to_numpy(), rows["to_stop"].to_numpy(), rows["mode"].map(MODES)
    lat, lon = _with_nodes_placed(a, b, stops)
    straight = pd.Series(np.nan_to_num(haversine(lat[a], lon[a], lat[b], lon[b])))
    climbing = rows["stair_count"].where(mode == "stairs", 0) * _SECONDS_PER_STAIR
    seconds = rows["seconds"].fillna((rows["length"] / USUAL_SPEED).fillna(straight * SECONDS_PER_METRE) + climbing)
    length = rows["length"].fillna(straight)
    metres = length.where(length <= seconds * TOP_SPEED, seconds * USUAL_SPEED)
    return rows.assign(length=length, metres=metres, seconds=seconds, is_carried=mode.isin(_CARRIED))


def _with_nodes_placed(a: np.ndarray, b: np.ndarray, stops: StationStops) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes, where each end of a pathway that has no position lies at the mean of its neighbours.

    The neighbours may have no position either, so the means form a linear system, given by the graph's Laplacian.
    """
    positions, is_placed = np.c_[stops.lat, stops.lon], ~np.isnan(stops.lat)
    if is_placed[a].all() and is_placed[b].all():
        return stops.lat, stops.lon
    from scipy.sparse import coo_array, csgraph, linalg

    joined = coo_array((np.ones(len(a)), (a, b)), shape=(len(positions),) * 2)
    neighbours = ((joined + joined.T) > 0).astype(float)
    _, group = csgraph.connected_components(neighbours)
    unplaced = np.flatnonzero(~is_placed & np.isin(group, group[is_placed]))
    if len(unplaced):
        equations = csgraph.laplacian(neighbours).tocsr()[unplaced]
        known = equations[:, np.flatnonzero(is_placed)] @ positions[is_placed]
        positions[unplaced] = linalg.spsolve(equations[:, unplaced].tocsc(), -known).reshape(-1, 2)
    return positions[:, 0], positions[:, 1]


def _quickest_paths(pathways: pd.DataFrame, stops: StationStops) -> dict[tuple[int, int], list[int]]:
    """The pathways of the quickest walk between each platform and each other platform or entrance, by Dijkstra."""
    if pathways.empty:
        return {}
    import networkx as nx  # most feeds have no pathways

    graph = nx.DiGraph()
    # Of two pathways between the same nodes, the quicker is added last and so replaces the other.
    for row in pathways.sort_values("seconds", ascending=False, kind="stable").itertuples():
        graph.add_edge(row.from_stop, row.to_stop, seconds=row.seconds, pathway=row.Index)
    is_end, found = stops.is_platform | stops.is_entrance, {}
    for start in (node for node in graph if is_end[node]):
        for end, path in nx.single_source_dijkstra_path(graph, start, _LONGEST_SECONDS, weight="seconds").items():
            if end != start and is_end[end] and (stops.is_platform[start] or stops.is_platform[end]):
                found[start, end] = [graph.edges[step]["pathway"] for step in pairwise(path)]
        limits.check(len(found), limits.PATHWAY_WALKS, "Pairs of stops that pathways join")
    return found


def _inside_walks(paths: list[list[int]], pathways: pd.DataFrame) -> InsideWalks:
    """Add up each path's pathways into a footpath. An empty path means that the walk is impossible."""
    lengths, metres, seconds, is_carried = (
        pathways[name].tolist() for name in ("length", "metres", "seconds", "is_carried")
    )

    def footpath(path: list[int]) -> Footpath:
        counted_metres = min(math.ceil(math.fsum(lengths[pathway] for pathway in path)), FAR)
        shown = math.fsum(metres[pathway] for pathway in path)
        walk_seconds = math.fsum(seconds[pathway] for pathway in path if not is_carried[pathway])
        lift_seconds = math.fsum(seconds[pathway] for pathway in path if is_carried[pathway])
        return Footpath(shown, walk_seconds, counted_metres, PATHWAYS, math.ceil(lift_seconds), NONE, NONE)

    footpaths = np.array([footpath(path) if path else IMPOSSIBLE for path in paths], FOOTPATH)
    items = np.array([pathway for path in paths for pathway in path], np.int32)
    return InsideWalks(footpaths, Lists(items, offsets([len(path) for path in paths])))
