"""The ways inside stations."""

from collections import defaultdict, namedtuple
from functools import cache
from statistics import fmean

from .stops import haversine

USUAL_SPEED, DETOUR = 1.3, 1.3
STAIRS, ESCALATOR, LIFT = "2", "4", "5"


class Way(namedtuple("Way", "paced carried metres estimated", defaults=(0, 0, 0, False))):
    """A walk at any speed. `paced` metres take time on foot, and `carried` seconds pass in lifts and on escalators.

    `metres` are what counts against limits.
    """

    def then(self, other):
        amounts = (self.paced + other.paced, self.carried + other.carried, self.metres + other.metres)
        return Way(*amounts, self.estimated or other.estimated)

    def usual_seconds(self):
        return self.paced / USUAL_SPEED + self.carried


def placed(stops, pairs):
    """Stop -> position. One that has none is moved to the mean of its neighbours, over and over."""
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
    """Those that one kind of rider can use."""

    def __init__(self, rows, stops, wheelchair):
        self.stops, self.steps = stops, []
        self.entrances = [stop for stop in stops.rows if stops.kind(stop) == "2"]
        self.positions = placed(stops, [(self.node(row["from_stop_id"]), self.node(row["to_stop_id"])) for row in rows])
        barred = set(filter(stops.bars_wheelchairs, self.entrances))
        for row in rows:
            a, b = self.node(row["from_stop_id"]), self.node(row["to_stop_id"])
            if wheelchair and (row["pathway_mode"] in (STAIRS, ESCALATOR) or barred & {a, b}):
                continue
            self.steps.append((a, b, self.way(row, a, b)))
            if row["is_bidirectional"] == "1":
                self.steps.append((b, a, self.way(row, a, b)))
        self.ways_from = cache(self.ways_from)

    def node(self, stop):
        """A boarding area is its platform."""
        return self.stops.parent(stop) if self.stops.kind(stop) == "4" else stop

    def way(self, row, a, b):
        straight = haversine(self.positions[a], self.positions[b]) if a in self.positions else 0
        metres = float(row.get("length") or straight)
        seconds = float(row.get("traversal_time") or float(row.get("length") or DETOUR * straight) / USUAL_SPEED)
        if row["pathway_mode"] in (ESCALATOR, LIFT):
            return Way(carried=seconds, metres=metres)
        return Way(paced=seconds * USUAL_SPEED, metres=metres)

    def ways_from(self, start):
        """Stop -> the quickest way to it at the usual speed."""
        best, improved = {start: Way()}, True
        while improved:
            improved = False
            for a, b, step in self.steps:
                if a in best and (b not in best or best[a].then(step).usual_seconds() < best[b].usual_seconds()):
                    best[b], improved = best[a].then(step), True
        return best

    def between(self, a, b):
        return self.ways_from(a).get(b)

    def ways_out(self, platform):
        return {door: way for door in self.entrances if (way := self.between(platform, door))}

    def ways_in(self, platform):
        return {door: way for door in self.entrances if (way := self.between(door, platform))}
