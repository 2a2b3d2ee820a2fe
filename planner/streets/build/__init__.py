"""Builds the street graph from OpenStreetMap ways. Each chain of nodes between two junctions becomes an edge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from planner.base.arrays import NONE, Texts, group_offsets, offsets, ranges, records
from planner.base.geo import cartesian, haversine
from planner.base.terminal import progress
from planner.feeds.files import MapFile
from planner.kernels.streets.graph import (
    ARC,
    CELL,
    DEGREE,
    EDGE,
    MILLIMETRES,
    POINT,
    SAMPLE_METRES,
    SEGMENT,
    Graph,
    Grid,
    cell_key,
)
from planner.streets.build import osm, reading
from planner.streets.build.features import read_features
from planner.streets.build.places import build_map_places
from planner.streets.tables import Streets

_SMALLEST_COMPONENT = 1000  # metres of way. A connected component with less is dropped
_LONGEST_SEGMENT = 50_000  # metres. A longer segment is taken to have a misplaced node
_LONGEST_CHAIN = 20  # segments in an edge, which keeps its length within 32 bits
_BATCH = 500_000  # segments added to the grid at a time
_STRIP = 2 * CELL  # the height of the strips in which junctions are numbered


class _Chains(NamedTuple):
    """The parts of ways that run from one junction to the next. `first` and `last` are indices of the ways' nodes."""

    first: np.ndarray
    last: np.ndarray
    way: np.ndarray

    def only(self, kept: np.ndarray) -> "_Chains":
        return _Chains(self.first[kept], self.last[kept], self.way[kept])


def build_streets(maps: Sequence[MapFile], area: np.ndarray) -> Streets:
    with progress("Reading the street map", len(maps) + 1) as advance:
        parts, features = [], []
        for each in maps:
            with osm.open_osm(each.path, each.label) as extract:
                parts.append(reading.read_ways(extract, area))
                features.append(read_features(extract, area))
            del extract
            advance(1)
        ways, places = _without_duplicates(osm.Ways.concatenated(parts)), build_map_places(features)
        del parts, features
        nodes, table = ways.nodes, ways.table
        way = np.repeat(np.arange(len(table), dtype=np.int32), table["nodes"])
        lengths, is_segment = _segments(nodes, way)
        along = offsets(lengths)  # per node: the running total of millimetres
        chains = _chains(nodes, way, is_segment)
        components = _components(nodes, along, chains)
        chains, components = chains.only(components != NONE), components[components != NONE]
        step_free = table["step_free"].to_numpy()[chains.way]
        step_free_components = np.full(len(step_free), NONE)
        step_free_components[step_free] = _components(nodes, along, chains.only(step_free))

        name, names = pd.factorize(table["name"])
        source, target, junction_nodes = _junctions_in_strips(nodes, chains)
        first_point = offsets(chains.last - chains.first + 1)
        edges = records(
            EDGE,
            source=source,
            target=target,
            length=along[chains.last] - along[chains.first],
            first_point=first_point[:-1],
            end_point=first_point[1:],
            component=components,
            step_free_component=step_free_components,
            name=name[chains.way],
            kind=table["kind"].to_numpy()[chains.way],
        )
        points = _points(nodes, along, chains, edges)
        is_broken = ~is_segment & (way[:-1] == way[1:])
        about = {"ways": len(table), "broken_ways": len(np.unique(way[:-1][is_broken]))}
        graph = _graph(edges, nodes[junction_nodes])
        return Streets(about, area, graph, _grid(edges, points), points, Texts.of(names), places)


def _without_duplicates(ways: osm.Ways) -> osm.Ways:
    """Keep only the most complete copy of each way, since neighbouring extracts overlap."""
    known = ways.count_per_way(~ways.nodes["missing"])
    fullest_first = np.argsort(-known, kind="stable")
    kept = np.zeros(len(known), bool)
    kept[fullest_first[np.unique(ways.table["id"].to_numpy()[fullest_first], return_index=True)[1]]] = True
    return ways if kept.all() else ways.only(kept)


def _segments(nodes: np.ndarray, way: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each node and the next: the millimetres between them, and whether they form a walkable segment.

    A node that is missing from the file cuts its way in two.
    """
    lat, lon = nodes["lat"] / DEGREE, nodes["lon"] / DEGREE
    metres = haversine(lat[:-1], lon[:-1], lat[1:], lon[1:])
    is_segment = (way[:-1] == way[1:]) & ~nodes["missing"][:-1] & ~nodes["missing"][1:] & (metres <= _LONGEST_SEGMENT)
    # Rounding up keeps every length at least the straight line, which the search relies on.
    return np.where(is_segment, np.ceil(metres * MILLIMETRES) + 1, 0).astype(np.int64), is_segment


def _chains(nodes: np.ndarray, way: np.ndarray, is_segment: np.ndarray) -> _Chains:
    """Cut the ways at junctions: at shared nodes, at ends, and after every _LONGEST_CHAIN segments."""
    leaves, arrives = np.append(is_segment, False)[: len(nodes)], np.append(False, is_segment)[: len(nodes)]
    is_shared = pd.Series(nodes["id"]).duplicated(keep=False).to_numpy()
    is_junction = is_shared | (leaves != arrives)
    index = np.arange(len(nodes))
    since_junction = index - np.maximum.accumulate(np.where(is_junction, index, 0))
    is_junction |= since_junction % _LONGEST_CHAIN == 0
    first = np.flatnonzero(is_junction & leaves)
    return _Chains(first, np.flatnonzero(is_junction & arrives), way[first])


def _junctions(nodes: np.ndarray, chains: _Chains) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The junction at the start and at the end of each chain, and a node for each junction."""
    ends = np.concatenate([chains.first, chains.last])
    junction, ids = pd.factorize(nodes["id"][ends])
    node = np.empty(len(ids), np.int64)
    node[junction] = ends
    return junction[: len(chains.first)], junction[len(chains.first) :], node


def _junctions_in_strips(nodes: np.ndarray, chains: _Chains) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Like `_junctions`, but numbered west to east in strips, so that neighbours are close in memory too."""
    source, target, node = _junctions(nodes, chains)
    order = np.lexsort((nodes["lon"][node], nodes["lat"][node] // _STRIP))
    number = np.empty_like(order)
    number[order] = np.arange(len(order))
    return number[source], number[target], node[order]


def _components(nodes: np.ndarray, along: np.ndarray, chains: _Chains) -> np.ndarray:
    """Each chain's connected component, or NONE if that component is too small to keep."""
    source, target, junctions = _junctions(nodes, chains)
    adjacency = coo_array((np.ones(len(source), bool), (source, target)), shape=(len(junctions), len(junctions)))
    component = connected_components(adjacency, directed=False)[1][source]
    total = np.bincount(component, along[chains.last] - along[chains.first])
    return np.where(total[component] >= _SMALLEST_COMPONENT * MILLIMETRES, component, NONE)


def _points(nodes: np.ndarray, along: np.ndarray, chains: _Chains, edges: np.ndarray) -> np.ndarray:
    """The POINT records of the edges' geometry, edge after edge."""
    counts = chains.last - chains.first + 1
    node = ranges(chains.first, counts)
    shift = offsets(edges["length"] + 1)[:-1] - along[chains.first]
    return records(POINT, along=along[node] + np.repeat(shift, counts), lat=nodes["lat"][node], lon=nodes["lon"][node])


def _graph(edges: np.ndarray, junction_nodes: np.ndarray) -> Graph:
    """The adjacency lists, with CSR offsets. Each edge gives one arc in each direction."""
    source = np.concatenate([edges["source"], edges["target"]])
    order = np.argsort(source, kind="stable")
    edge = np.tile(np.arange(len(edges), dtype=np.int32), 2)[order]
    target = np.concatenate([edges["target"], edges["source"]])[order]
    first_arc = group_offsets(source, len(junction_nodes))
    arcs = records(
        ARC,
        target=target,
        leads_on=np.diff(first_arc)[target] > 1,
        length=edges["length"][edge],
        edge=edge,
        step_free=edges["step_free_component"][edge] != NONE,
    )
    xyz = cartesian(junction_nodes["lat"] / DEGREE, junction_nodes["lon"] / DEGREE)
    return Graph(first_arc.astype(np.int32), arcs, edges, xyz)


def _grid(edges: np.ndarray, points: np.ndarray) -> Grid:
    """The spatial index. Each segment is sampled along its length, and listed in every cell that has a sample."""
    counts = edges["end_point"] - edges["first_point"] - 1
    segments = records(
        SEGMENT, point=ranges(edges["first_point"], counts), edge=np.repeat(np.arange(len(edges)), counts)
    )
    keys, listed = [np.empty(0, np.int64)], [segments[:0]]
    for start in range(0, len(segments), _BATCH):
        batch = segments[start : start + _BATCH]
        a, b = points[batch["point"]], points[batch["point"] + 1]
        steps = (b["along"] - a["along"]) // (SAMPLE_METRES * MILLIMETRES) + 1
        segment = np.repeat(np.arange(len(batch)), steps + 1)
        share = ranges(np.zeros(len(batch), int), steps + 1) / steps[segment]
        lat, lon = (a[axis][segment] + share * (b[axis] - a[axis])[segment] for axis in ("lat", "lon"))
        key = cell_key((lat // CELL).astype(np.int64), (lon // CELL).astype(np.int64))
        is_new = np.append(True, (np.diff(key) != 0) | (np.diff(segment) != 0))
        keys.append(key[is_new])
        listed.append(batch[segment[is_new]])
    key = np.concatenate(keys)
    order = np.argsort(key, kind="stable")
    cells, first = np.unique(key[order], return_index=True)
    return Grid(cells, np.append(first, len(key)).astype(np.int32), np.concatenate(listed)[order])
