"""The way between any two spots: along pathways, along streets, or else as an estimate."""

from functools import cache
from math import ceil, inf

from .pathways import DETOUR, Pathways, Way
from .stops import is_point
from .streets import Streets

STOP_JOIN, POINT_JOIN = 100, 500


class Walks:
    """Those of one kind of rider."""

    def __init__(self, stops, pathways, street_map, wheelchair):
        self.stops = stops
        self.streets = Streets(street_map, wheelchair) if street_map else None
        self.own, self.anyones = Pathways(pathways, stops, wheelchair), Pathways(pathways, stops, False)
        self.between = cache(self.between)

    def between(self, a, b):
        """None if there is no way."""
        if a == b:
            return Way()
        if self.anyones.between(a, b):
            return rounded(self.own.between(a, b))
        has_exit, has_entrance = self.anyones.ways_out(a), self.anyones.ways_in(b)
        if self.stops.share_station(a, b) and not (has_exit and has_entrance):
            return self.estimate(a, b)
        exits = self.own.ways_out(a) if has_exit else {a: Way()}
        entrances = self.own.ways_in(b) if has_entrance else {b: Way()}
        ways = [
            rounded(way_out).then(outdoors).then(rounded(way_in))
            for left, way_out in exits.items()
            for entered, way_in in entrances.items()
            if (outdoors := self.outdoors(left, entered))
        ]
        return min(ways, key=Way.usual_seconds, default=None)

    def has_pathways(self, a, b):
        """Whether they lead from one to the other, or from either to the street."""
        return bool(self.anyones.between(a, b) or self.anyones.ways_out(a) or self.anyones.ways_in(b))

    def outdoors(self, a, b):
        start, end = self.join(a), self.join(b)
        if not start or not end:
            return self.estimate(a, b)
        if self.stops.position(a) == self.stops.position(b):
            return Way()
        metres = self.streets.between(start, end)
        return None if metres is None else Way(paced=metres, metres=metres)

    def join(self, spot):
        within = POINT_JOIN if is_point(spot) else STOP_JOIN
        return self.streets and self.streets.join(self.stops.position(spot), within)

    def estimate(self, a, b):
        straight = self.stops.distance(a, b)
        if straight is None:
            return Way(metres=inf, estimated=True)
        return Way(paced=DETOUR * straight, metres=DETOUR * straight, estimated=True)

    def metres(self, a, b):
        """What counts against a limit. None where there is no way, or no distance."""
        way, straight = self.between(a, b), self.stops.distance(a, b)
        if way is None or straight is None:
            return None
        return max(way.metres, straight) if self.streets else straight


def rounded(way):
    return way and way._replace(carried=ceil(way.carried))
