"""Footpaths inside stations, along pathways.txt."""

from collections import defaultdict, namedtuple
from functools import cache
from statistics import fmean

from .stops import haversine

USUAL_SPEED, DETOUR = 1.3, 1.3
STAIRS, ESCALATOR, LIFT = "2", "4", "5"


class Footpath(namedtuple("Footpath", "paced carried metres estimated", defaults=(0, 0, 0, False))):
    """A walk's length, whoever walks it. `paced` is metres on foot; `carried` is seconds in lifts and on escalators.

    `metres` is the distance that counts against a walking limit.
    """

    def then(self, other):
        amounts = (self.paced + other.paced, self.carried + other.carried, self.metres + other.metres)
        return Footpath(*amounts, self.estimated or other.estimated)

    def usual_seconds(self):
        return self.paced / USUAL_SPEED + self.carried


def placed(stops, pairs):
    """Stop -> position.

    A stop without a position is moved to the mean of its neighbours, repeatedly, until it settles.
    """
    neighbours = defaultdict(set)
    for a, b in pairs:
        neighbours[a].add(b)
        neighbours[b].add(a)
    positions = {stop: stops.position(stop) for stop in neighbours if stops.position(stop)}
    for stop in [stop for stop in neighbours if stop not in positions] * 300:
        if known := [positions[each] for each in neighbours[stop] - {stop} if each in positions]:
            positions[stop] = tuple(map(fmean, zip(*known, strict=True)))
    return positions


class Pathways:
    """The pathways that one kind of rider can use: with a wheelchair, or without."""

    def __init__(self, rows, stops, wheelchair):
        self.stops, self.steps = stops, []
        self.entrances = [stop for stop in stops.rows if stops.kind(stop) == "2"]
        self.positions = placed(stops, [(self.node(row["from_stop_id"]), self.node(row["to_stop_id"])) for row in rows])
        barred = set(filter(stops.bars_wheelchairs, self.entrances))
        for row in rows:
            a, b = self.node(row["from_stop_id"]), self.node(row["to_stop_id"])
            if wheelchair and (row["pathway_mode"] in (STAIRS, ESCALATOR) or barred & {a, b}):
                continue
            self.steps.append((a, b, self.footpath(row, a, b)))
            if row["is_bidirectional"] == "1":
                self.steps.append((b, a, self.footpath(row, a, b)))
        self.footpaths_from = cache(self.footpaths_from)

    def node(self, stop):
        """A stop's node in the graph. A boarding area counts as its platform."""
        return self.stops.parent(stop) if self.stops.kind(stop) == "4" else stop

    def footpath(self, row, a, b):
        straight = haversine(self.positions[a], self.positions[b]) if a in self.positions else 0
        metres = float(row.get("length") or straight)
        seconds = float(row.get("traversal_time") or float(row.get("length") or DETOUR * straight) / USUAL_SPEED)
        if row["pathway_mode"] in (ESCALATOR, LIFT):
            return Footpath(carried=seconds, metres=metres)
        return Footpath(paced=seconds * USUAL_SPEED, metres=metres)

    def footpaths_from(self, start):
        """Stop -> the quickest footpath to it from `start` at the usual speed, found by Bellman-Ford."""
        best, improved = {start: Footpath()}, True
        while improved:
            improved = False
            for a, b, step in self.steps:
                if a in best and (b not in best or best[a].then(step).usual_seconds() < best[b].usual_seconds()):
                    best[b], improved = best[a].then(step), True
        return best

    def between(self, a, b):
        return self.footpaths_from(a).get(b)

    def to_exits(self, platform):
        return {door: footpath for door in self.entrances if (footpath := self.between(platform, door))}

    def from_entrances(self, platform):
        return {door: footpath for door in self.entrances if (footpath := self.between(door, platform))}
