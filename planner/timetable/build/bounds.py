"""Lower bounds on travel time, from the graph of the fastest hops and changes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from planner.base.geo import cartesian
from planner.kernels.network import FORBIDDEN, NEVER, TIMED, USUAL, Bounds, Hops, Network
from planner.timetable.build.berths import Berths
from planner.timetable.hops import lowered, make_hops, targets
from planner.walking import pedestrian as walking

LANDMARKS = 16  # in each region
_FAR_LANDMARKS = 4  # over a whole network of several regions
_REGION = 25_000  # spots
_RIDERS = {
    "usual": (walking.USUAL_WALK, walking.USUAL_SPEED, walking.USUAL_TRANSFER_TIME),
    "any": (walking.LONGEST_WALK, walking.TOP_SPEED, 0),
}
_FAR = NEVER // 8  # for no way at all: beyond any search, and safe to add up


def build_bounds(net: Network, hops: np.ndarray, berths: Berths, stops: pd.DataFrame) -> dict[str, Any]:
    """The timetable's fields for riders who walk and change no better than by default, and for any rider."""
    spot, spots = berths.berth_spot, stops.iloc[berths.spot_stop]
    xyz = cartesian(spots["lat"].to_numpy(), spots["lon"].to_numpy())
    fields: dict[str, Any] = {}
    for name, rider in _RIDERS.items():
        graph = fields[f"{name}_hops"] = _graph(net, hops, berths, *rider)
        fields[f"{name}_bounds"] = Bounds(_potentials(graph, xyz)[spot], _positions(graph, xyz)[spot])
    return fields


def _graph(net: Network, hops: np.ndarray, berths: Berths, max_walk: int, speed: float, transfer_time: int) -> Hops:
    """Between spots: the least time of any hop, link or change."""
    spot, count = berths.berth_spot, len(berths.first) - 1
    call_spot = spot[net.calls["berth"]]
    moving = np.flatnonzero(hops < NEVER)
    lists = net.berths[berths.first[:-1]]
    source = np.concatenate(
        [
            np.repeat(np.arange(count), lists["end_change"] - lists["first_change"]),
            np.repeat(spot, net.berths["end_exception"] - net.berths["first_exception"]),
        ]
    )
    rule = net.changes["rule"]
    usable = (rule != FORBIDDEN) & ((rule != USUAL) | (net.changes["radius"] <= max_walk))
    usable &= np.isin(source, call_spot)
    changes = net.changes.compress(usable)
    seconds = np.maximum(np.ceil(changes["metres"] * (walking.DETOUR / speed)), transfer_time)
    seconds = np.select([changes["rule"] == TIMED, changes["rule"] >= 0], [0, changes["rule"]], seconds)

    here = np.concatenate([call_spot[moving], call_spot[net.junctions["call"]], source[usable]])
    there = np.concatenate([call_spot[moving + 1], call_spot[net.junctions["to_call"]], spot[changes["berth"]]])
    seconds = np.concatenate([hops[moving], np.zeros(len(net.junctions)), seconds])
    return make_hops(here, there, seconds, count)


def _potentials(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Times to and from landmarks. Regions share the columns: the time to the nearest of several is a bound too."""
    count = len(hops.first) - 1
    graph = csr_array((np.ones(len(hops.source), bool), hops.source, hops.first), shape=(count, count))
    network, part = (connected_components(graph, connection=kind)[1] for kind in ("weak", "strong"))
    graphs, size = (hops, make_hops(targets(hops), hops.source, hops.seconds, count)), np.bincount(part)[part]
    region = _regions(network, np.nan_to_num(xyz))
    columns = _landmark_times(graphs, region, size, LANDMARKS)
    if region.max() > network.max():
        columns += _landmark_times(graphs, network, size, _FAR_LANDMARKS)
    return np.stack(columns, 1).astype(np.int32)


def _regions(network: np.ndarray, xyz: np.ndarray) -> np.ndarray:
    """Halves large networks, at the widest gap near the middle, since far landmarks say little of a local journey."""
    region = network.copy()
    while (sizes := np.bincount(region)).max() > _REGION:
        spots = np.flatnonzero(region == sizes.argmax())
        along = xyz[spots, xyz[spots].std(axis=0).argmax()]
        order, edge = np.argsort(along), len(spots) // 4
        region[spots[order[edge + 1 + np.diff(along[order[edge:-edge]]).argmax() :]]] = len(sizes)
    return region


def _landmark_times(graphs: tuple[Hops, Hops], region: np.ndarray, size: np.ndarray, count: int) -> list[np.ndarray]:
    """Each region's landmarks lie in its largest strongly connected part, each as far as can be from those before."""

    def times(score: np.ndarray) -> list[np.ndarray]:
        order, start = np.lexsort((-score, region)), np.full(len(region), _FAR)
        start[order[np.diff(region[order], prepend=-1) > 0]] = 0
        return [lowered(start, graph) for graph in graphs]

    distance = np.add(*times(size))
    distance[distance >= _FAR] = -1
    columns = []
    for _ in range(count):
        towards, away = times(distance)
        distance = np.minimum(distance, towards + away)
        columns += [towards, -away]
    return columns


def _positions(hops: Hops, xyz: np.ndarray) -> np.ndarray:
    """Positions over the feed's top speed. Spots joined in no time share a position, so that speed is finite."""
    here, there, unknown = hops.source, targets(hops), np.isnan(xyz[:, 0])
    joined = (hops.seconds == 0) | unknown[here] | unknown[there]
    links = csr_array((np.ones(joined.sum()), (here[joined], there[joined])), shape=(len(xyz), len(xyz)))
    cluster = connected_components(links, directed=False)[1]
    centres = pd.DataFrame(xyz).groupby(cluster).transform("mean").fillna(0).to_numpy()
    here, there, seconds = here[~joined], there[~joined], hops.seconds[~joined]
    metres = np.sqrt(sum((axis[here] - axis[there]) ** 2 for axis in np.ascontiguousarray(centres.T)))
    return np.ascontiguousarray(centres / np.max(metres / seconds, initial=1))
