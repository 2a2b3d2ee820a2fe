"""From pathways.txt to the quickest walks inside each station."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import offsets, records
from planner.base.columns import Lists, Texts
from planner.base.geo import haversine
from planner.kernels.network import FAR, NONE
from planner.walking.estimates import SECONDS_PER_METRE
from planner.walking.pathways import MODES, PASSAGE, InsideWalks, Pathways
from planner.walking.pedestrian import USUAL_SPEED
from planner.walking.ways import IMPOSSIBLE, PATHWAYS, WAY, Way

_CARRIED = ("escalator", "lift")  # their time is the same for any rider
_NOT_STEP_FREE = ("stairs", "escalator")
_LONGEST = 3600  # seconds, so that pathways across a whole town do not join everything to everything


class StationStops(NamedTuple):
    """Per stop."""

    lat: np.ndarray
    lon: np.ndarray
    is_platform: np.ndarray
    is_entrance: np.ndarray
    bars_wheelchairs: np.ndarray


def build_pathways(rows: pd.DataFrame, stops: StationStops) -> Pathways:
    """`rows` have from_stop, to_stop, mode, length, seconds and sign, and go one way each."""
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
        passages=records(
            PASSAGE, metres=passages["metres"], source=rows["from_stop"], target=rows["to_stop"], mode=rows["mode"]
        ),
        signs=Texts.of(rows["sign"].tolist()),
    )


def _measured(rows: pd.DataFrame, stops: StationStops) -> pd.DataFrame:
    """A pathway takes its own time; else its length at the usual speed; else the estimate between its ends."""
    a, b = rows["from_stop"].to_numpy(), rows["to_stop"].to_numpy()
    straight = np.nan_to_num(haversine(stops.lat[a], stops.lon[a], stops.lat[b], stops.lon[b]))
    rows = rows.reset_index(drop=True)
    seconds = rows["seconds"].fillna(rows["length"] / USUAL_SPEED).fillna(pd.Series(straight * SECONDS_PER_METRE))
    is_carried = rows["mode"].map(MODES).isin(_CARRIED)
    return rows.assign(metres=rows["length"].fillna(pd.Series(straight)), seconds=seconds, is_carried=is_carried)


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
    metres, seconds, is_carried = (passages[name].tolist() for name in ("metres", "seconds", "is_carried"))

    def way(path: list[int]) -> Way:
        length = math.fsum(metres[passage] for passage in path)
        foot = math.fsum(seconds[passage] for passage in path if not is_carried[passage])
        fixed = math.fsum(seconds[passage] for passage in path if is_carried[passage])
        return Way(length, foot, min(math.ceil(length), FAR), PATHWAYS, math.ceil(fixed), NONE, NONE)

    ways = np.array([way(path) if path else IMPOSSIBLE for path in paths], WAY)
    items = np.array([passage for path in paths for passage in path], np.int32)
    return InsideWalks(ways, Lists(items, offsets([len(path) for path in paths])))
