"""Distances along a street map, by networkx's Dijkstra. docs/streets.md has the rules.

It knows the tags that `random_streets` draws. Those maps have no squares, water or walls, and no gap that needs a link.
"""

from collections import Counter, namedtuple
from functools import cache
from itertools import pairwise
from math import ceil, cos, floor, hypot, radians

import networkx as nx

from .stops import haversine

# `nodes` is {id: (lat, lon)}, `ways` is a list of (node ids, tags), and `gates` is {node id: tags}.
Map = namedtuple("Map", "nodes ways gates")
Segment = namedtuple("Segment", "a b length tags")
# Where a position joins the map: `metres` away, at a `position` that is `along` millimetres along the segment.
Join = namedtuple("Join", "metres segment along position")

MAIN_ROADS = {name + link for name in ("tertiary", "secondary", "primary", "trunk") for link in ("", "_link")}
WALKABLE = MAIN_ROADS | {"footway", "path", "pedestrian", "steps", "corridor", "platform", "elevator", "living_street"}
WALKABLE |= {"residential", "service", "unclassified", "road", "track", "cycleway", "bridleway"}
SCRAP = 1000  # metres; a connected part of the map with less street than this is joined unwillingly, as shut off
DEGREE = radians(6_371_000)  # metres, of latitude


def is_open(tags):
    highway, foot = tags.get("highway"), tags.get("foot")
    if highway in ("construction", "proposed") or tags.get("route") == "ferry":
        return False
    if foot in ("no", "use_sidepath") or tags.get("locked") == "yes":
        return False
    is_platform = "platform" in (tags.get("railway"), tags.get("public_transport"))
    if foot in ("yes", "designated", "permissive", "destination"):
        return bool(highway) or is_platform
    is_closed = tags.get("access") == "no" or tags.get("motorroad") == "yes"
    return (highway in WALKABLE or is_platform or "barrier" in tags) and not is_closed


def suits_wheelchairs(tags):
    has_step = (tags.get("highway") == "steps" and "ramp:wheelchair" not in tags) or tags.get("barrier") == "stile"
    return tags.get("wheelchair") == "yes" or not (has_step or tags.get("wheelchair") == "no")


def is_restricted(tags):
    return tags.get("foot", tags.get("access")) == "private" or "opening_hours" in tags


def directions(segment):
    """The (from, to) nodes of each direction in which the segment can be walked."""
    a, b, _, tags = segment
    return [(a, b)] if tags.get("oneway:foot") == "yes" else [(a, b), (b, a)]


def cost(segment, length):
    return length * (1.3 if segment.tags.get("highway") == "primary" and segment.tags.get("sidewalk") == "no" else 1)


def all_segments(street_map):
    """A gate is a segment of its own on each of its sides, between its node and a node that only that side has."""
    segments = []
    for nodes, tags in street_map.ways:
        for a, b in pairwise(nodes):
            length = millimetres(haversine(street_map.nodes[a], street_map.nodes[b])) + 1
            ends = [(node, other) if node in street_map.gates else node for node, other in ((a, b), (b, a))]
            segments.append(Segment(*ends, length, tags))
            segments += [Segment(end, end[0], 1, street_map.gates[end[0]]) for end in ends if isinstance(end, tuple)]
    return segments


def map_node(node):
    """The map's own node for an end of a segment, which may be one side of a gate."""
    return node[0] if isinstance(node, tuple) else node


def depths(segments, is_public=lambda segment: not is_restricted(segment.tags), directions=directions):
    """For each segment, how many restricted zones lie between it and the public network, counting its own."""
    public = nx.DiGraph(ends for each in segments if is_public(each) for ends in directions(each))
    public.add_nodes_from(node for each in segments for node in each[:2])
    zone = {node: ("public", n) for n, group in enumerate(nx.strongly_connected_components(public)) for node in group}
    is_private = [not is_public(each) or zone[each.a] != zone[each.b] for each in segments]
    private = nx.Graph(each[:2] for each, chosen in zip(segments, is_private, strict=True) if chosen)
    private_zone = {node: ("private", n) for n, group in enumerate(nx.connected_components(private)) for node in group}
    zones = [(private_zone if chosen else zone)[each.a] for each, chosen in zip(segments, is_private, strict=True)]
    lengths = Counter()
    for each, own in zip(segments, zones, strict=True):
        lengths[own] += each.length if own[0] == "public" else -1
    borders, crossed = nx.Graph((zone[node], private_zone[node]) for node in private), {}
    for part in nx.connected_components(borders):
        crossed |= nx.single_source_shortest_path_length(borders, max(part, key=lengths.__getitem__))
    return [(crossed.get(own, 0) + 1) // 2 for own in zones]


class Streets:
    """The ways that one kind of rider can use.

    Lengths are whole millimetres, rounded as in the planner, since a millimetre can change a time by a second.
    A state is a node, and whether the walk has gone deeper into restricted ground. Then it may not come out again.
    """

    def __init__(self, street_map, wheelchair):
        self.nodes, self.wheelchair, self.graph = street_map.nodes, wheelchair, nx.DiGraph()
        segments, node_depth = [each for each in all_segments(street_map) if is_open(each.tags)], {}
        with_depths = list(zip(segments, depths(segments), strict=True))
        for segment, depth in with_depths:
            for node in segment[:2]:
                node_depth[node] = min(depth, node_depth.get(node, depth))
        self.graph.add_nodes_from((node, has_entered) for node in node_depth for has_entered in (False, True))
        for segment, depth in with_depths:
            for a, b in directions(segment) if self.may_use(segment) else ():
                for has_entered in (False, True):
                    is_inside = has_entered or depth > node_depth[a]
                    if not (is_inside and depth > node_depth[b]):
                        weights = {"length": segment.length, "cost": cost(segment, segment.length)}
                        self.graph.add_edge((a, has_entered), (b, is_inside), **weights)

        parts = nx.connected_components(nx.Graph(each[:2] for each in segments))
        scraps = [
            part for part in parts if sum(each.length for each in segments if each.a in part) < millimetres(SCRAP)
        ]
        self.handicaps = [
            (
                each,
                15 * (each.tags.get("highway") == "steps")
                + 20 * (depth > 0 and "railway" not in each.tags)
                + 20 * is_scrap,
            )
            for each, depth in with_depths
            for is_scrap in [any(each.a in part for part in scraps)]
            if "barrier" not in each.tags
        ]
        self.join, self.paths_from = cache(self.join), cache(self.paths_from)

    def may_use(self, segment):
        return not self.wheelchair or suits_wheelchairs(segment.tags)

    def join(self, position, within):
        """Where a position joins the map, or None if no street is `within` this many metres."""
        joins = [(self.project(position, each), handicap) for each, handicap in self.handicaps if position]
        near = [(join.metres + handicap, join) for join, handicap in joins if join.metres <= within]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    def project(self, position, segment):
        """The Join at the point of the segment that is nearest to a position. The earth is taken as flat here."""
        lat, lon = position
        (north_a, east_a), (north_b, east_b) = (
            ((node_lat - lat) * DEGREE, (node_lon - lon) * DEGREE * cos(radians(lat)))
            for node_lat, node_lon in (self.nodes[map_node(node)] for node in segment[:2])
        )
        north, east = north_b - north_a, east_b - east_a
        share = min(max(-(north_a * north + east_a * east) / (north**2 + east**2), 0), 1)
        north, east = north_a + share * north, east_a + share * east
        joined = round(lat + north / DEGREE, 7), round(lon + east / DEGREE / cos(radians(lat)), 7)
        return Join(hypot(north, east), segment, floor(share * segment.length), joined)

    def paths_from(self, node):
        """The cost and length of the cheapest path to each state."""
        costs, paths = nx.single_source_dijkstra(self.graph, (node, False), weight="cost")
        return {state: (costs[state], nx.path_weight(self.graph, path, "length")) for state, path in paths.items()}

    def along(self, segment, start, end):
        """A list with the cost and length between two points of a segment, or an empty list if that is not allowed."""
        is_against = end < start and len(directions(segment)) == 1
        if start != end and (is_against or not self.may_use(segment)):
            return []
        return [(cost(segment, abs(end - start)), abs(end - start))]

    def between(self, start, end):
        """The metres of the cheapest path between two Joins, including the walks to and from the street; or None."""
        first, last = start.segment, end.segment
        found = self.along(first, start.along, end.along) if first is last else []
        found += [
            tuple(map(sum, zip(leaving, middle, arriving, strict=True)))
            for a, a_along in ((first.a, 0), (first.b, first.length))
            for leaving in self.along(first, start.along, a_along)
            for b, b_along in ((last.a, 0), (last.b, last.length))
            for arriving in self.along(last, b_along, end.along)
            for has_entered in (False, True)
            if (middle := self.paths_from(a).get((b, has_entered)))
        ]
        return (millimetres(start.metres) + min(found)[1] + millimetres(end.metres)) / 1000 if found else None


def millimetres(metres):
    return ceil(metres * 1000)
