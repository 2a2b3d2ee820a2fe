"""Links ways that the map fails to connect to the streets beside them, such as a station's platforms."""

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, layout, ranges, read_only, records
from planner.base.namesakes import groups
from planner.kernels.streets.graph import DEGREE, JOIN_RULE, MILLIMETRES, POSITION, SHORE, TRAFFIC, WALL, Grid, WayIndex
from planner.streets.build.edges import Edges, edges_of, index_of
from planner.streets.build.network import Network
from planner.streets.facts import FACTS, Access, Kind, is_off_ground, is_walkable, shows_no_gap
from planner.streets.joins import are_on_ways, find_joins, join_queries
from planner.streets.paths import positions_along
from planner.streets.tables import NO_SQUARES

_LONGEST_LINK = 100  # metres
_SPACING = 10 * MILLIMETRES  # between the places on a way from which a link is tried
# A long way gets a link for each stretch of this length, but none that is much longer than its shortest.
_STRETCH, _MUCH_LONGER = 100 * MILLIMETRES, 25 * MILLIMETRES
_HARDLY_LONGER = 3 * MILLIMETRES
_NOTHING = SHORE + 1  # as what a line is stopped by
_LINK = layout(edge="i4", along="i4", to_edge="i4", to_along="i4")


def with_links(network: Network, barriers: Grid) -> Network:
    """Link each connected component to the larger ones that are near it, where nothing lies between."""
    ways = network.ways
    connects = shows_no_gap(ways).to_numpy()
    segments = network.segments[network.per_segment(connects)]
    if len(np.unique(groups(np.c_[segments["start"], segments["end"]], len(network.nodes))[segments["start"]])) < 2:
        return network
    edges = edges_of(network)
    index, table = index_of(edges, barriers), edges.table
    can_link = (is_walkable(ways) & ~is_off_ground(ways) & (ways["kind"] != Kind.GATE)).to_numpy()[edges.way]
    # A platform lies between tracks, and still has some way to it.
    stopped_by = np.where(ways["kind"].to_numpy()[edges.way] == Kind.PLATFORM, WALL, TRAFFIC)
    joined = table[connects[edges.way]]
    component = groups(np.c_[joined["source"], joined["target"]], len(edges.junctions))[table["source"]]
    step_free = _step_free_components(edges, ways["has_step"].to_numpy()[edges.way])
    links, may_link = np.empty(0, _LINK), can_link
    while len(found := _find_links(index, component, can_link, may_link, stopped_by, step_free)):
        links = np.concatenate([links, found])
        # Components that have grown may now be within reach of a larger one, so they get another turn.
        component = groups(component[np.c_[found["edge"], found["to_edge"]]], component.max() + 1)[component]
        may_link = can_link & np.isin(component, component[found["edge"]])
    return _with_added(network, edges, index, links)


def _step_free_components(edges: Edges, has_step: np.ndarray) -> np.ndarray:
    """Each edge's connected component, without the steps. An edge with steps gets a negative number of its own."""
    table, flat = edges.table, edges.table[~has_step]
    component = groups(np.c_[flat["source"], flat["target"]], len(edges.junctions))[table["source"]]
    return np.where(has_step, NONE - np.arange(len(table)), component)


def _find_links(
    index: WayIndex,
    component: np.ndarray,
    can_link: np.ndarray,
    may_link: np.ndarray,
    stopped_by: np.ndarray,
    step_free: np.ndarray,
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
    links = links.assign(
        own=component[links["edge"]], to=component[links["to_edge"]], step_free=step_free[links["edge"]]
    )
    links = links.sort_values("off", kind="stable")
    shortest = links.groupby(["own", "to"])[["off", "step_free"]].transform("first")
    # A longer link must not lead round steps, as from a platform whose steps end just short of the street.
    spare = np.where(links["step_free"] == shortest["step_free"], _MUCH_LONGER, _HARDLY_LONGER)
    links = links[links["off"] <= shortest["off"] + spare].drop_duplicates(["edge", "stretch", "to"])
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
    cut = network.cut((point - edge)[order], node[order], records(POSITION, lat=lat, lon=lon))
    facts = records(FACTS, kind=[Kind.ESTIMATE], foot_forward=Access.OPEN, foot_backward=Access.OPEN)
    start, end = node.reshape(2, -1)
    return cut.with_ways(pd.DataFrame(facts)).with_segments(start, end, np.full(len(links), len(network.ways)))
