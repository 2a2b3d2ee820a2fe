"""From pathways.txt to the quickest walks inside each station."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, Lists, Texts, offsets, records
from planner.base.geo import haversine
from planner.kernels.transit.network import FAR
from planner.streets.profile import TOP_SPEED, USUAL_SPEED
from planner.streets.walks import (
    FOOTPATH,
    IMPOSSIBLE,
    MODES,
    PASSAGE,
    PATHWAYS,
    SECONDS_PER_METRE,
    Footpath,
    InsideWalks,
    Pathways,
)

_CARRIED = ("escalator", "lift")  # their time is the same for any rider
_NOT_STEP_FREE = ("stairs", "escalator")
_SECONDS_PER_STAIR = 1
_LONGEST = 3600  # seconds, so that pathways across a whole town do not join everything to everything


class StationStops(NamedTuple):
    """Per stop."""

    lat: np.ndarray
    lon: np.ndarray
    is_platform: np.ndarray  # that is reached through its station
    on_street: np.ndarray  # a platform that is not
    is_entrance: np.ndarray
    bars_wheelchairs: np.ndarray


def build_pathways(rows: pd.DataFrame, stops: StationStops) -> Pathways:
    """`rows` have from_stop, to_stop, mode, length, seconds, stair_count and sign, and go one way each."""
    passages = _measured(rows, stops)
    anyone = _quickest(passages, stops)
    mode = passages["mode"].map(MODES)
    barred = stops.is_entrance & stops.bars_wheelchairs
    is_usable = ~mode.isin(_NOT_STEP_FREE) & ~barred[passages["from_stop"]] & ~barred[passages["to_stop"]]
    step_free = _quickest(passages[is_usable], stops)
    pairs = sorted(anyone)
    source, target = np.array(pairs, np.int64).reshape(-1, 2).T
    row, count = np.arange(len(pairs)), len(stops.lat)
    leads_out, leads_in = stops.is_entrance[target], stops.is_entrance[source]
    return Pathways(
        pairs=source * count + target,
        source=source,
        target=target,
        anyone=_inside([anyone[pair] for pair in pairs], passages),
        step_free=_inside([step_free.get(pair, []) for pair in pairs], passages),
        exits=Lists.of(source[leads_out], row[leads_out], count),
        entrances=Lists.of(target[leads_in], row[leads_in], count),
        on_street=stops.on_street,
        passages=records(
            PASSAGE, metres=passages["metres"], source=rows["from_stop"], target=rows["to_stop"], mode=rows["mode"]
        ),
        signs=Texts.of(rows["sign"].tolist()),
    )


def _measured(rows: pd.DataFrame, stops: StationStops) -> pd.DataFrame:
    """A pathway takes its own time; or else that of its length, or of the estimate between its ends, and its stairs.

    Its `length` counts against a rider's limits. Its `metres` are what the rider is told, so they must fit its time.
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

    Those may have none either, so the means are one system of linear equations: that of the graph's Laplacian.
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


def _quickest(passages: pd.DataFrame, stops: StationStops) -> dict[tuple[int, int], list[int]]:
    """The passages of each walk that has a platform at one end, and a platform or an entrance at the other."""
    if passages.empty:
        return {}
    import networkx as nx  # most feeds have no pathways

    graph = nx.DiGraph()
    # Of two passages between the same nodes the quicker comes last, and stays.
    for row in passages.sort_values("seconds", ascending=False, kind="stable").itertuples():
        graph.add_edge(row.from_stop, row.to_stop, seconds=row.seconds, passage=row.Index)
    is_end, found = stops.is_platform | stops.is_entrance, {}
    for start in (node for node in graph if is_end[node]):
        for end, path in nx.single_source_dijkstra_path(graph, start, _LONGEST, weight="seconds").items():
            if end != start and is_end[end] and (stops.is_platform[start] or stops.is_platform[end]):
                found[start, end] = [graph.edges[step]["passage"] for step in pairwise(path)]
        limits.check(len(found), limits.PATHWAY_WALKS, "Pairs of stops that pathways join")
    return found


def _inside(paths: list[list[int]], passages: pd.DataFrame) -> InsideWalks:
    """An empty path is no way."""
    lengths, metres, seconds, is_carried = (
        passages[name].tolist() for name in ("length", "metres", "seconds", "is_carried")
    )

    def footpath(path: list[int]) -> Footpath:
        counted_metres = min(math.ceil(math.fsum(lengths[passage] for passage in path)), FAR)
        shown = math.fsum(metres[passage] for passage in path)
        walk_seconds = math.fsum(seconds[passage] for passage in path if not is_carried[passage])
        lift_seconds = math.fsum(seconds[passage] for passage in path if is_carried[passage])
        return Footpath(shown, walk_seconds, counted_metres, PATHWAYS, math.ceil(lift_seconds), NONE, NONE)

    footpaths = np.array([footpath(path) if path else IMPOSSIBLE for path in paths], FOOTPATH)
    items = np.array([passage for path in paths for passage in path], np.int32)
    return InsideWalks(footpaths, Lists(items, offsets([len(path) for path in paths])))
