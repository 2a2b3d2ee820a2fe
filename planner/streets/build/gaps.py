"""Links ways that the map fails to connect to the streets beside them, such as a station's platforms."""

import numpy as np
import pandas as pd

from planner.base.arrays import layout, ranges, read_only, records
from planner.kernels.streets.graph import DEGREE, JOIN_RULE, MILLIMETRES, POSITION, SHORE, TRAFFIC, WALL, Grid, WayIndex
from planner.streets.build.edges import Edges, edges_of, index_of
from planner.streets.build.network import Network, components
from planner.streets.facts import FACTS, Access, Kind, Road, is_off_ground, is_walkable
from planner.streets.joins import are_on_ways, find_joins, join_queries
from planner.streets.paths import positions_along
from planner.streets.tables import NO_SQUARES

_LONGEST_LINK = 100  # metres
_SPACING = 10 * MILLIMETRES  # between the places on a way from which a link is tried
# A long way gets a link for each stretch of this length, but none that is much longer than its shortest.
_STRETCH, _MUCH_LONGER = 100 * MILLIMETRES, 25 * MILLIMETRES
_NOTHING = SHORE + 1  # as what a line is stopped by
_LINK = layout(edge="i4", along="i4", to_edge="i4", to_along="i4")


def with_links(network: Network, barriers: Grid) -> Network:
    """Link each connected component to the larger ones that are near it, where nothing lies between."""
    ways = network.ways
    # Ways that a locked gate or a ban cuts off are cut off on purpose, so a closed way connects too. A main road does
    # not: it may be closed only because it has a pavement, which the map then fails to connect.
    connects = (is_walkable(ways) | (ways["road"] < Road.TERTIARY)).to_numpy()
    segments = network.segments[network.per_segment(connects)]
    if len(np.unique(components(len(network.nodes), segments["start"], segments["end"])[segments["start"]])) < 2:
        return network
    edges = edges_of(network)
    index, table = index_of(edges, barriers), edges.table
    can_link = (is_walkable(ways) & ~is_off_ground(ways) & (ways["kind"] != Kind.GATE)).to_numpy()[edges.way]
    # A platform lies between tracks, and still has some way to it.
    stopped_by = np.where(ways["kind"].to_numpy()[edges.way] == Kind.PLATFORM, WALL, TRAFFIC)
    joined = table[connects[edges.way]]
    component = components(len(edges.junctions), joined["source"], joined["target"])[table["source"]]
    links, may_link = np.empty(0, _LINK), can_link
    while len(found := _find_links(index, component, can_link, may_link, stopped_by)):
        links = np.concatenate([links, found])
        # Components that have grown may now be within reach of a larger one, so they get another turn.
        component = components(component.max() + 1, component[found["edge"]], component[found["to_edge"]])[component]
        may_link = can_link & np.isin(component, component[found["edge"]])
    return _with_added(network, edges, index, links)


def _find_links(
    index: WayIndex, component: np.ndarray, can_link: np.ndarray, may_link: np.ndarray, stopped_by: np.ndarray
) -> np.ndarray:
    """The links from edges in the mask `may_link` to edges in `can_link` that are in a larger component."""
    length = index.edges["length"]
    rank = np.bincount(component, length * can_link).argsort(kind="stable").argsort()[component] + 1
    rules = read_only(records(JOIN_RULE, rank=rank * can_link))
    tried = np.flatnonzero(may_link & (rank < rank.max()))
    if not len(tried):
        return np.empty(0, _LINK)

    def nearest(edge: np.ndarray, along: np.ndarray, **fields: object) -> np.ndarray:
        lon, lat = positions_along(index, edge, along).T
        return find_joins(index, NO_SQUARES, rules, join_queries(lat, lon, rank=rank[edge], **fields))

    # One look round the middle of an edge shows whether any of it can be near enough.
    radius = _LONGEST_LINK + length[tried] / 2 / MILLIMETRES
    tried = tried[are_on_ways(nearest(tried, length[tried] // 2, radius=radius, stopped_by=_NOTHING))]
    if not len(tried):
        return np.empty(0, _LINK)
    steps = length[tried] // _SPACING + 1
    edge = tried.repeat(steps + 1)
    along = ranges(np.zeros(len(tried), int), steps + 1) * length[edge] // steps.repeat(steps + 1)
    joins = nearest(edge, along, radius=_LONGEST_LINK, stopped_by=stopped_by[edge])
    links = pd.DataFrame(records(_LINK, edge=edge, along=along, to_edge=joins["edge"], to_along=joins["along"]))
    links = links.assign(off=joins["off"], stretch=along // _STRETCH)[are_on_ways(joins)]
    shortest = links.groupby([component[links["edge"]], component[links["to_edge"]]])["off"].transform("min")
    links = links.assign(to=component[links["to_edge"]])[links["off"] <= shortest + _MUCH_LONGER]
    links = links.sort_values("off", kind="stable").drop_duplicates(["edge", "stretch", "to"])
    return records(_LINK, **links[list(_LINK.names or ())])


def _with_added(network: Network, edges: Edges, index: WayIndex, links: np.ndarray) -> Network:
    """Cut the segments at the links' ends, and add the links."""
    if not len(links):
        return network
    edge, along = np.append(links["edge"], links["to_edge"]), np.append(links["along"], links["to_along"])
    lon, lat = np.rint(positions_along(index, edge, along).T * DEGREE)
    at = edges.points["along"][edges.table["first_point"][edge]] + along
    point = np.minimum(edges.points["along"].searchsorted(at, "right"), edges.table["end_point"][edge] - 1) - 1
    node, order = len(network.nodes) + np.arange(len(edge)), np.argsort(at, kind="stable")
    segment = (point - edge)[order]

    # A cut inserts a copy of its segment, which ends at the new node. The segment after the copy then starts there.
    segments = np.insert(network.segments, segment, network.segments[segment])
    inserted = segment + np.arange(len(segment))
    segments["end"][inserted] = segments["start"][inserted + 1] = node[order]
    cut = Network(np.concatenate([network.nodes, records(POSITION, lat=lat, lon=lon)]), segments, network.ways)
    facts = records(FACTS, kind=[Kind.ESTIMATE], foot_forward=Access.OPEN, foot_backward=Access.OPEN)
    start, end = node.reshape(2, -1)
    return cut.with_ways(pd.DataFrame(facts)).with_segments(start, end, np.full(len(links), len(network.ways)))
