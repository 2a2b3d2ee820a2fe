"""Paths by bicycle and by car, by Dijkstra's algorithm. It knows the tags that `random_rides` draws.

As in the planner, a time is counted in *ticks*: the whole millimetres that it would cover at the vehicle's top speed.
"""

from collections import defaultdict, namedtuple
from functools import cache
from heapq import heappop, heappush
from itertools import count
from math import ceil

import networkx as nx

from .streets import MAIN_ROADS, SCRAP, all_segments, depths, directions, is_open, is_restricted, map_node, millimetres

# A segment in one direction. Each millimetre takes `pace` ticks, and each tick costs `weight`.
Arc = namedtuple("Arc", "a b length is_public pace weight")
Path = namedtuple("Path", "cost ticks length")
# How a search has got to the node `at`. `trail` has the latest of the map's nodes, as many as a restriction needs.
State = namedtuple("State", "came_from at trail has_entered")
# `via` is a node, or a list of ways. A way is (nodes, tags).
Restriction = namedtuple("Restriction", "tags from_way via to_way")

ROADS = MAIN_ROADS | {"unclassified", "residential", "living_street", "service"}
DISCOMFORT = {"cycleway": 0.8, "tertiary": 1.1, "secondary": 1.3, "primary": 1.6, "trunk": 3}
SURFACE_DISCOMFORT = {"gravel": 1.3, "sand": 2}
KM_PER_HOUR = {"motorway": 90, "trunk": 75, "primary": 55, "secondary": 50, "tertiary": 40, "unclassified": 30}
KM_PER_HOUR |= {"residential": 25, "service": 15, "living_street": 10}


def road_class(tags):
    return tags.get("highway", "").removesuffix("_link")


def said(tags, *keys):
    """The value of the first of these keys that the tags have."""
    return next((tags[key] for key in keys if key in tags), None)


def is_against_traffic(tags, is_forward):
    is_implied = tags.get("junction") == "roundabout" or tags.get("highway") == "motorway"
    one_way = tags.get("oneway", "yes" if is_implied else "no")
    return one_way == "-1" if is_forward else one_way in ("yes", "true", "1")


def along(arc, length):
    return Path(int(length * arc.pace * arc.weight), int(length * arc.pace), length)


def total(*paths):
    return Path(*map(sum, zip(*paths, strict=True)))


class Roads:
    """What bicycles and cars have in common. A subclass says with `arc` what it makes of a segment."""

    def __init__(self, street_map, streets, speed, walk_speed):
        self.streets, self.speed, self.walk_speed = streets, speed, walk_speed
        self.segments = [each for each in all_segments(street_map) if self.arc(each, True) or self.arc(each, False)]
        self.arcs, self.depth, self.node_depth = defaultdict(dict), {}, {}
        halves = []  # the arcs of a segment share its length, so that `depths` counts it once
        for segment in self.segments:
            arcs = [arc for is_forward in (True, False) if (arc := self.arc(segment, is_forward))]
            for arc in arcs:
                self.arcs[arc.a][arc.b] = arc
                halves.append(arc._replace(length=arc.length / len(arcs)))
        for arc, depth in zip(halves, depths(halves, lambda arc: arc.is_public, lambda arc: [arc[:2]]), strict=True):
            self.depth[arc.a, arc.b] = depth
            for node in arc[:2]:
                self.node_depth[node] = min(depth, self.node_depth.get(node, depth))
        self.search = cache(self.search)

    def seconds(self, path):
        return ceil(path.ticks / (1000 * self.speed))

    def may_turn(self, state, to):
        return True

    def trail_after(self, trail, node):
        return ()

    def part(self, a, b, length):
        """The Path for some of the way from a to b, or None if that direction is closed."""
        if length == 0:
            return Path(0, 0, 0)
        return along(self.arcs[a][b], length) if b in self.arcs[a] else None

    def search(self, a, b, length, start):
        """The cheapest Path to each State from `start` millimetres along a segment, as {node: {state: path}}."""
        found, queue, order = defaultdict(dict), [], count()
        for came_from, at, rest in ((a, b, length - start), (b, a, start)):
            if path := self.part(came_from, at, rest):
                trail = self.trail_after((map_node(came_from),), at)
                heappush(queue, (path, next(order), State(came_from, at, trail, False)))
        while queue:
            path, _, state = heappop(queue)
            if state in found[state.at]:
                continue
            found[state.at][state] = path
            for to, arc in self.arcs[state.at].items():
                depth = self.depth[state.at, to]
                has_entered = state.has_entered or depth > self.node_depth[state.at]
                cuts_through = has_entered and depth > self.node_depth[to]
                if not cuts_through and self.may_turn(state, to):
                    following = State(state.at, to, self.trail_after(state.trail, to), has_entered)
                    heappush(queue, (total(path, along(arc, arc.length)), next(order), following))
        return found

    def between(self, start, end):
        """The cheapest Path between two Joins, with the straight lines to and from the street; or None."""
        a, b, length, _ = end.segment
        paths = [
            total(path, last)
            for at, to, rest in ((a, b, end.along), (b, a, length - end.along))
            if (last := self.part(at, to, rest))
            for state, path in self.search(*start.segment[:3], start.along)[at].items()
            if self.may_turn(state, to)
        ]
        if start.segment[:2] == (a, b):
            at, to = (a, b) if start.along < end.along else (b, a)
            paths += filter(None, [self.part(at, to, abs(end.along - start.along))])
        return total(self.off_street(start), min(paths), self.off_street(end)) if paths else None

    def off_street(self, join):
        length = millimetres(join.metres)
        return Path(0, int(length * (self.speed / self.walk_speed)), length)


class Cycling(Roads):
    def __init__(self, street_map, streets, speed, walk_speed, bans_riding=lambda segment: False):
        super().__init__(street_map, streets, speed, walk_speed)
        for segment in filter(bans_riding, self.segments):
            for a, b, is_forward in ((segment.a, segment.b, True), (segment.b, segment.a, False)):
                self.arcs[a].pop(b, None)
                if arc := self.pushed(segment, is_forward):
                    self.arcs[a][b] = arc

    def arc(self, segment, is_forward):
        ridden, pushed = self.ridden(segment, is_forward), self.pushed(segment, is_forward)
        if ridden and (ridden.is_public or not (pushed and pushed.is_public)):
            return ridden
        return pushed

    def ridden(self, segment, is_forward):
        a, b, length, tags = segment
        is_usual = tags.get("highway") in ROADS | {"cycleway", "path", "track"} and tags.get("motorroad") != "yes"
        is_usual |= tags.get("barrier") in ("gate", "bollard")
        access = said(tags, "bicycle", "vehicle") or (tags.get("access", "yes") if is_usual else "no")
        if access in ("no", "dismount") or tags.get("locked") == "yes" or tags.get("highway") == "steps":
            return None
        has_contraflow = tags.get("oneway:bicycle") == "no" or tags.get("cycleway", "").startswith("opposite")
        if is_against_traffic(tags, is_forward) and not has_contraflow:
            return None
        return Arc(*((a, b) if is_forward else (b, a)), length, access != "private", 1, self.discomfort(tags) / 0.8)

    def pushed(self, segment, is_forward):
        a, b, length, tags = segment
        ends = (a, b) if is_forward else (b, a)
        if not is_open(tags) or ends not in directions(segment):
            return None
        pace = self.speed / (0.5 if tags.get("highway") == "steps" else self.walk_speed)
        return Arc(*ends, length, not is_restricted(tags), pace, max(self.discomfort(tags), 1) / 0.8)

    def discomfort(self, tags):
        weight = DISCOMFORT.get(road_class(tags), 1)
        if weight > 1 and tags.get("cycleway") in ("lane", "opposite_lane"):
            weight = 1 + 0.4 * (weight - 1)
        return weight * SURFACE_DISCOMFORT.get(tags.get("surface"), 1)


class Driving(Roads):
    def __init__(self, street_map, streets, restrictions, walk_speed):
        super().__init__(street_map, streets, 30, walk_speed)
        self.restrictions = [
            (each.tags["restriction"].startswith("only_"), nodes_of(each))
            for each in restrictions
            if "motorcar" not in each.tags.get("except", "")
        ]
        self.beginnings = {nodes[:end] for _, nodes in self.restrictions for end in range(2, len(nodes))}
        self.handicaps, self.join = list(self.joinable()), cache(self.join)

    def arc(self, segment, is_forward):
        a, b, length, tags = segment
        is_usual = road_class(tags) in KM_PER_HOUR or tags.get("barrier") == "gate"
        access = said(tags, "motorcar", "motor_vehicle", "vehicle") or (tags.get("access", "yes") if is_usual else "no")
        if access == "no" or tags.get("locked") == "yes" or is_against_traffic(tags, is_forward):
            return None
        km_per_hour = KM_PER_HOUR.get(road_class(tags), 10)
        if limit := tags.get("maxspeed"):
            km_per_hour = 0.8 * round(int(limit.removesuffix(" mph")) * (1.609 if "mph" in limit else 1))
        is_public, pace = access not in ("private", "destination"), max(self.speed * 3.6 / km_per_hour, 1)
        return Arc(*((a, b) if is_forward else (b, a)), length, is_public, pace, 1)

    def joinable(self):
        """Each segment that a car may start or stop on, and how many metres farther off than it is it counts."""
        graph = nx.DiGraph(list(self.depth))

        def on_large_parts(parts):
            groups = [[each for each in self.segments if each.a in part and each.b in part] for part in parts]
            large = [group for group in groups if sum(each.length for each in group) >= millimetres(SCRAP)]
            return {each[:2] for group in large for each in group}

        connected = on_large_parts(nx.weakly_connected_components(graph))
        with_way_back = on_large_parts(nx.strongly_connected_components(graph))
        for each in self.segments:
            a, b, _, tags = each
            if "barrier" not in tags and road_class(tags) != "motorway":
                is_deep = self.depth.get((a, b)) or self.depth.get((b, a))
                for_leading_nowhere = 0 if (a, b) in with_way_back else 100 if (a, b) in connected else 500
                yield each, for_leading_nowhere + (20 if is_deep else 0)

    def join(self, position):
        joins = [(self.streets.project(position, each), handicap) for each, handicap in self.handicaps]
        near = [(join.metres + handicap, join) for join, handicap in joins if join.metres <= 500]
        return min(near, key=lambda pair: pair[0])[1] if near else None

    def may_turn(self, state, to):
        if to == state.came_from and not self.may_turn_round(state.came_from, state.at):
            return False
        return map_node(to) == map_node(state.at) or not self.breaks_restriction((*state.trail, map_node(to)))

    def may_turn_round(self, came_from, at):
        return not any(arc.is_public for to, arc in self.arcs[at].items() if to != came_from)

    def breaks_restriction(self, trail):
        """Whether going on to the last of these nodes is forbidden."""
        for is_only, nodes in self.restrictions:
            if not is_only and trail[-len(nodes) :] == nodes:
                return True
            for end in range(2, len(nodes)) if is_only else ():
                if trail[-end - 1 : -1] == nodes[:end] and trail[-1] != nodes[end]:
                    return True
        return False

    def trail_after(self, trail, node):
        if map_node(node) != trail[-1]:
            trail = (*trail, map_node(node))
        while len(trail) > 1 and trail not in self.beginnings:
            trail = trail[1:]
        return trail


def nodes_of(restriction):
    """The nodes that a restriction names, from the last before its via to the first after it."""
    _, (from_nodes, _), via, (to_nodes, _) = restriction

    def starting_at(node, nodes):
        return nodes if nodes[0] == node else nodes[::-1]

    if isinstance(via, list):
        (first,) = set(from_nodes) & set(via[0][0])
        middle = [first]
        for nodes, _ in via:
            middle += starting_at(middle[-1], nodes)[1:]
    else:
        middle = [via]
    return starting_at(middle[0], from_nodes)[1], *middle, starting_at(middle[-1], to_nodes)[1]
