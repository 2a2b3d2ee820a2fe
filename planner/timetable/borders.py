"""Finds where a network's patterns cross from one cell into another, for the long-distance layer.

That is worked out when a question first needs it, and not in the build, since live data brings new patterns.
"""

import weakref
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, read_only, records
from planner.kernels.transit.layer_scan import BORDER_HOP, BORDER_PATTERN, Layer
from planner.kernels.transit.network import Network


class Borders(NamedTuple):
    layer: Layer
    cells: np.ndarray  # the cell of each boarding point
    sizes: np.ndarray  # how many boarding points each cell has
    has_way_out: np.ndarray  # as in `LayerBounds`
    # Each pair of a cell and a pattern that calls in it, as two columns.
    visited_cell: np.ndarray
    visiting_pattern: np.ndarray


# By the identities of a network's calls and of the cells, for as long as the calls exist.
_known: dict[tuple[int, int], Borders | None] = {}


def borders_of(network: Network, cells: np.ndarray) -> Borders | None:
    """None if a link leads out of a cell, as live data can make one do. The layer does not hold then."""
    key = id(network.calls), id(cells)
    if key not in _known:
        _known[key] = _find_borders(network, cells)
        weakref.finalize(network.calls, _known.pop, key, None)
    return _known[key]


def _find_borders(network: Network, cells: np.ndarray) -> Borders | None:
    point, pattern, links = network.calls["boarding_point"], network.calls["pattern"], network.link_groups
    cell = cells[point]
    if (cell[links["call"]] != cell[links["to_call"]]).any():
        return None
    call = np.flatnonzero(cell[:-1] != cell[1:])
    call = call[pattern[call] == pattern[call + 1]]
    points, (start, end) = np.unique([point[call], point[call + 1]], return_inverse=True)
    hops = records(BORDER_HOP, call=call, start=start, end=end, from_cell=cell[call], to_cell=cell[call + 1])
    hops["has_links"] = np.isin(pattern[call], pattern[links["call"]])
    crossing, first, count = np.unique(pattern[call], return_index=True, return_counts=True)
    patterns = records(BORDER_PATTERN, pattern=crossing, first_hop=first, end_hop=first + count)
    entering = np.concatenate([network.patterns["first_call"], call + 1])
    layer = Layer(patterns, hops, read_only(points), len(network.calls))
    has_way_out = _has_way_out(network, np.concatenate([call, links["call"]]))
    return Borders(layer, cells, np.bincount(cells), has_way_out, cell[entering], pattern[entering])


def _has_way_out(network: Network, onward_calls: np.ndarray) -> np.ndarray:
    """For each boarding point: whether a pattern leads from it to one of these calls, at which it crosses or links."""
    pattern, last_onward = network.calls["pattern"], np.full(len(network.patterns), NONE)
    np.maximum.at(last_onward, pattern[onward_calls], onward_calls)
    found = np.zeros(network.boarding_point_count, np.bool_)
    found[network.calls["boarding_point"][np.arange(len(pattern)) <= last_onward[pattern]]] = True
    return read_only(found)


def layer_in_parts(layer: Layer, cell_in_part: np.ndarray) -> Layer:
    """A copy of the layer for each part of a journey. `cell_in_part` renumbers the cells, as [part, cell]."""
    parts = len(cell_in_part)
    patterns, hops = np.tile(layer.patterns, (parts, 1)), np.tile(layer.hops, (parts, 1))
    for part, cell in enumerate(cell_in_part):
        for name in ("first_hop", "end_hop"):
            patterns[part][name] += part * len(layer.hops)
        for name in ("start", "end"):
            hops[part][name] += part * len(layer.points)
        for name in ("from_cell", "to_cell"):
            hops[part][name] = cell[layer.hops[name]]
        hops[part]["vias"] = part
    return Layer(patterns.ravel(), hops.ravel(), read_only(np.tile(layer.points, parts)), layer.calls)
