"""Makes a network's segments into edges, with their geometry, their arcs and a spatial index."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, group_offsets, offsets, ranges, read_only, records
from planner.base.geo import DETOUR
from planner.kernels.streets.graph import (
    AGAINST,
    ARC,
    CELL,
    DEGREE,
    EDGE,
    MILLIMETRES,
    POINT,
    SAMPLE_METRES,
    SEGMENT,
    UNIT,
    WITH,
    Grid,
    WayIndex,
    cell_key,
)
from planner.streets.build.network import Network
from planner.streets.build.shapes import metres_between
from planner.streets.facts import Kind

_LONGEST_CHAIN = 15  # segments in an edge, which keeps its cost within 30 bits
_BATCH = 500_000  # lines added to a grid at a time
_STRIP = 2 * CELL  # the height of the strips in which junctions are numbered


class Edges(NamedTuple):
    """A network's edges. They hold its segments in the same order, and each has one point more than it has segments."""

    table: np.ndarray  # EDGE, as yet without facts, names and squares
    way: np.ndarray  # per edge
    points: np.ndarray  # POINT
    junctions: np.ndarray  # POSITION


def edges_of(network: Network) -> Edges:
    """Cut the ways at junctions. Each chain of segments between two junctions becomes an edge."""
    segments, nodes = network.segments, network.nodes
    first = _first_segments(network)
    last, way = np.append(first[1:], len(segments)) - 1, segments["way"][first]
    is_estimate = network.per_segment(network.ways["kind"] == Kind.ESTIMATE)
    metres = metres_between(nodes[segments["start"]], nodes[segments["end"]]) * np.where(is_estimate, DETOUR, 1)
    # Rounding up keeps every length at least the straight line, which the search relies on.
    along = offsets(np.ceil(metres * MILLIMETRES) + 1)
    del metres

    # Junctions are numbered west to east in strips, so that neighbours are close in memory too.
    source, target = segments["start"][first], segments["end"][last]
    junctions = np.flatnonzero(np.bincount(np.append(source, target)))
    junctions = junctions[np.lexsort((nodes["lon"][junctions], nodes["lat"][junctions] // _STRIP))]
    number = np.empty(len(nodes), np.int32)
    number[junctions] = np.arange(len(junctions))

    first_point = offsets(last - first + 2)
    table = records(
        EDGE,
        source=number[source],
        target=number[target],
        length=along[last + 1] - along[first],
        first_point=first_point[:-1],
        end_point=first_point[1:],
        square=NONE,
        name=NONE,
    )
    node = np.insert(segments["start"], last + 1, target)
    edge = np.repeat(np.arange(len(first)), last - first + 2)
    along = np.insert(along[:-1], last + 1, along[last + 1]) + edge  # which leaves a gap of 1 after each edge
    points = records(POINT, along=along, lat=nodes["lat"][node], lon=nodes["lon"][node])
    return Edges(table, way, read_only(points), nodes[junctions])


def _first_segments(network: Network) -> np.ndarray:
    """The segments that start an edge: at a shared node, at a way's start, and after _LONGEST_CHAIN segments."""
    segments = network.segments
    degree, before, after = network.degrees(np.ones(len(segments), bool)), segments[:-1], segments[1:]
    goes_on = (before["way"] == after["way"]) & (before["end"] == after["start"]) & (degree[after["start"]] == 2)
    index = np.arange(len(segments))
    since_junction = index - np.maximum.accumulate(np.where(np.append(False, goes_on), 0, index))
    return np.flatnonzero(since_junction % _LONGEST_CHAIN == 0)


def arcs_of(edges: Edges, depths: Mapping[int, np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The CSR offsets and ARC records of each junction's arcs. `depths` has each mode's: see `restricted.py`.

    Every edge gives an arc in each direction, even a one-way street. A search towards a place follows arcs backward.
    """
    table, points = edges.table, edges.points
    deeper = _deeper_than_ends(edges, depths)
    source = np.append(table["source"], table["target"])
    first_arc = group_offsets(source, len(edges.junctions)).astype(np.uint32)
    is_dead_end, position = np.diff(first_arc) == 1, np.empty(len(source), np.int32)
    order = np.argsort(2 * source + is_dead_end[np.append(table["target"], table["source"])], kind="stable")
    position[order] = np.arange(len(source))
    del order, source
    arcs = np.empty(len(position), ARC)
    for direction, start, end, point, next_point in (
        (WITH, "source", "target", table["first_point"], table["first_point"] + 1),
        (AGAINST, "target", "source", table["end_point"] - 1, table["end_point"] - 2),
    ):
        arcs[position.reshape(2, -1)[direction]] = records(
            ARC,
            target=table[end],
            length=table["length"],
            edge=np.arange(len(table)),
            facts=table["facts"],
            direction=direction,
            enters=deeper[start],
            leaves=deeper[end],
            leads_on=~is_dead_end[table[end]],
            bearing=_bearings(points[point], points[next_point]),
        )
    return first_arc, arcs


def _deeper_than_ends(edges: Edges, depths: Mapping[int, np.ndarray]) -> dict[str, np.ndarray]:
    """Under "source" and "target": the modes for which each edge lies deeper than the shallowest edge at that end."""
    deeper = {field: np.zeros(len(edges.table), np.uint8) for field in ("source", "target")}
    for mode, depth in depths.items():
        junction_depth = np.full(len(edges.junctions), depth.max(), depth.dtype)
        for field in deeper:
            np.minimum.at(junction_depth, edges.table[field][depth != NONE], depth[depth != NONE])
        for field, modes in deeper.items():
            modes[depth > junction_depth[edges.table[field]]] |= mode
    return deeper


def _bearings(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    east = (end["lon"] - start["lon"]) * np.cos(np.radians(start["lat"] / DEGREE))
    return np.rint(np.arctan2(east, end["lat"] - start["lat"]) / (2 * np.pi) * 256) % 256


def index_of(edges: Edges, barriers: Grid) -> WayIndex:
    table, points = edges.table, edges.points
    counts = table["end_point"] - table["first_point"] - 1
    point = ranges(table["first_point"], counts)
    segments = records(SEGMENT, point=point, edge=np.repeat(np.arange(len(table)), counts))
    ends = [points[axis][point + offset] for offset in (0, 1) for axis in ("lat", "lon")]
    return WayIndex(read_only(table.view()), points, grid_of(segments, *ends), barriers)


def grid_of(lines: np.ndarray, lat: np.ndarray, lon: np.ndarray, to_lat: np.ndarray, to_lon: np.ndarray) -> Grid:
    """A spatial index of lines. Each is sampled along its length, and listed in every cell that has a sample."""
    keys, listed = [np.empty(0, np.int64)], [lines[:0]]
    for first in range(0, len(lines), _BATCH):
        batch = slice(first, first + _BATCH)
        north, east = to_lat[batch] - lat[batch].astype(float), to_lon[batch] - lon[batch].astype(float)
        metres = np.hypot(north, east * np.cos(np.radians(lat[batch] / DEGREE))) * UNIT
        steps = (metres // SAMPLE_METRES).astype(int) + 1
        line = np.repeat(np.arange(len(steps)), steps + 1)
        share = ranges(np.zeros(len(steps), int), steps + 1) / steps[line]
        row, column = (lat[batch][line] + share * north[line]) // CELL, (lon[batch][line] + share * east[line]) // CELL
        key = cell_key(row.astype(np.int64), column.astype(np.int64))
        is_new = np.append(True, (np.diff(key) != 0) | (np.diff(line) != 0))
        keys.append(key[is_new])
        listed.append(lines[batch][line[is_new]])
    key = np.concatenate(keys)
    order = np.argsort(key, kind="stable")
    cells, first_line = np.unique(key[order], return_index=True)
    columns = cells, np.append(first_line, len(key)).astype(np.int32), np.concatenate(listed, dtype=lines.dtype)[order]
    return Grid(*map(read_only, columns))
