"""The footpath between any two locations: along pathways, along streets, or else as an estimate."""

from functools import cache
from math import ceil, inf

from .pathways import DETOUR, Footpath, Pathways
from .stops import is_point
from .streets import Streets

STOP_JOIN, POINT_JOIN = 100, 500  # the most metres from a stop, and from a point, to the street that it joins


class Walks:
    """The footpaths of one kind of rider: with a wheelchair, or without."""

    def __init__(self, stops, pathways, street_map, wheelchair):
        self.stops = stops
        self.streets = Streets(street_map, wheelchair) if street_map else None
        self.own, self.unrestricted = Pathways(pathways, stops, wheelchair), Pathways(pathways, stops, False)
        self.between = cache(self.between)

    def between(self, a, b):
        """The footpath from a to b, or None if there is none."""
        if a == b:
            return Footpath()
        if self.unrestricted.between(a, b):
            return rounded(self.own.between(a, b))
        has_exit, has_entrance = self.unrestricted.to_exits(a), self.unrestricted.from_entrances(b)
        if self.stops.share_station(a, b) and not (has_exit and has_entrance):
            return self.estimate(a, b)
        exits = self.own.to_exits(a) if has_exit else {a: Footpath()}
        entrances = self.own.from_entrances(b) if has_entrance else {b: Footpath()}
        footpaths = [
            rounded(to_exit).then(outdoors).then(rounded(from_entrance))
            for left, to_exit in exits.items()
            for entered, from_entrance in entrances.items()
            if (outdoors := self.outdoors(left, entered))
        ]
        return min(footpaths, key=Footpath.usual_seconds, default=None)

    def has_pathways(self, a, b):
        """Whether pathways lead from a to b, from a to the street, or from the street to b."""
        return bool(
            self.unrestricted.between(a, b) or self.unrestricted.to_exits(a) or self.unrestricted.from_entrances(b)
        )

    def outdoors(self, a, b):
        start, end = self.join(a), self.join(b)
        if not start or not end:
            return self.estimate(a, b)
        if self.stops.position(a) == self.stops.position(b):
            return Footpath()
        metres = self.streets.between(start, end)
        return None if metres is None else Footpath(paced=metres, metres=metres)

    def join(self, location):
        within = POINT_JOIN if is_point(location) else STOP_JOIN
        return self.streets and self.streets.join(self.stops.position(location), within)

    def estimate(self, a, b):
        straight = self.stops.distance(a, b)
        if straight is None:
            return Footpath(metres=inf, estimated=True)
        return Footpath(paced=DETOUR * straight, metres=DETOUR * straight, estimated=True)

    def metres(self, a, b):
        """The metres that count against a walking limit. None if there is no footpath, or a position is unknown."""
        footpath, straight = self.between(a, b), self.stops.distance(a, b)
        if footpath is None or straight is None:
            return None
        return max(footpath.metres, straight) if self.streets else straight


def rounded(footpath):
    return footpath and footpath._replace(carried=ceil(footpath.carried))
