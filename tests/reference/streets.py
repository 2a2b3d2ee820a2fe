"""Distances along a street map, by networkx's Dijkstra.

A *map* is {node id: (lat, lon)} and a list of ways, each (node ids, tags).
"""

from collections import namedtuple
from functools import cache
from itertools import pairwise
from math import ceil, cos, floor, hypot, radians

import networkx as nx

from .stops import haversine

Map = namedtuple("Map", "nodes ways")
# Where a position joins the map: `metres` away, at a point `along` millimetres along the segment from node a to node b.
Join = namedtuple("Join", "metres a b along")

MAIN_ROADS = {name + link for name in ("tertiary", "secondary", "primary", "trunk") for link in ("", "_link")}
WALKABLE = MAIN_ROADS | {"footway", "path", "pedestrian", "steps", "corridor", "platform", "elevator", "living_street"}
WALKABLE |= {"residential", "service", "unclassified", "road", "track", "cycleway", "bridleway"}
SCRAP = 1000  # metres; a connected part of the map with less street than this is dropped
DEGREE = radians(6_371_000)  # metres, of latitude


def is_open(tags, wheelchair):
    highway, foot = tags.get("highway"), tags.get("foot")
    if highway in ("construction", "proposed") or tags.get("route") == "ferry":
        return False
    if wheelchair and (highway == "steps" or tags.get("wheelchair") == "no"):
        return False
    if foot in ("no", "private", "use_sidepath"):
        return False
    is_platform = "platform" in (tags.get("railway"), tags.get("public_transport"))
    if foot in ("yes", "designated", "permissive", "destination"):
        return bool(highway) or is_platform
    is_closed = tags.get("access") in ("no", "private") or tags.get("motorroad") == "yes"
    return (highway in WALKABLE or is_platform) and not is_closed


class Streets:
    """The ways that one kind of rider can use.

    Lengths are whole millimetres, rounded as in the planner, since a millimetre can change a time by a second.
    """

    def __init__(self, street_map, wheelchair):
        self.nodes, self.graph = street_map.nodes, nx.Graph()
        segments = [ends for nodes, tags in street_map.ways if is_open(tags, wheelchair) for ends in pairwise(nodes)]
        for a, b in segments:
            self.graph.add_edge(a, b, weight=millimetres(haversine(self.nodes[a], self.nodes[b])) + 1)
        for group in list(nx.connected_components(self.graph)):
            if self.graph.subgraph(group).size("weight") < millimetres(SCRAP):
                self.graph.remove_nodes_from(group)
        self.segments = [(a, b) for a, b in segments if a in self.graph]
        self.nearest, self.lengths_from = cache(self.nearest), cache(self.lengths_from)

    def join(self, position, within):
        """Where a position joins the map, or None if no street is `within` this many metres."""
        nearest = position and self.nearest(position)
        return nearest if nearest and nearest.metres <= within else None

    def nearest(self, position):
        return min((self.project(position, a, b) for a, b in self.segments), default=None)

    def project(self, position, a, b):
        """The Join at the point of segment a-b that is nearest to a position. The earth is taken as flat here."""
        lat, lon = position
        (north_a, east_a), (north_b, east_b) = (
            ((node_lat - lat) * DEGREE, (node_lon - lon) * DEGREE * cos(radians(lat)))
            for node_lat, node_lon in (self.nodes[a], self.nodes[b])
        )
        north, east = north_b - north_a, east_b - east_a
        share = min(max(-(north_a * north + east_a * east) / (north**2 + east**2), 0), 1)
        metres = hypot(north_a + share * north, east_a + share * east)
        return Join(metres, a, b, along=floor(share * self.length(a, b)))

    def length(self, a, b):
        return self.graph.edges[a, b]["weight"]

    def lengths_from(self, node):
        return nx.single_source_dijkstra_path_length(self.graph, node)

    def segment_ends(self, join):
        """(node, length to it) for both ends of the joined segment."""
        return (join.a, join.along), (join.b, self.length(join.a, join.b) - join.along)

    def between(self, start, end):
        """The metres of the shortest path between two Joins, including the walks to and from the street; or None."""
        lengths = [
            first + self.lengths_from(a)[b] + last
            for a, first in self.segment_ends(start)
            for b, last in self.segment_ends(end)
            if b in self.lengths_from(a)
        ]
        if (start.a, start.b) == (end.a, end.b):
            lengths.append(abs(start.along - end.along))
        return (millimetres(start.metres) + min(lengths) + millimetres(end.metres)) / 1000 if lengths else None


def millimetres(metres):
    return ceil(metres * 1000)
