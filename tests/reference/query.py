"""What one rider may do: the window, walks, filters and changes under a set of options."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from math import ceil

from .calls import HOUR
from .stops import is_point

AMPLE = 600  # Spare seconds beyond which a change is no safer.
LONGEST_WALK = 5000
ROUNDING_NOISE = 1e-9  # Without it, 100 s at the usual speed could be rounded up to 101.
ALIASES = {"metro": "subway", "train": "rail"}


@dataclass
class Query:
    timetable: object
    origin: str
    destination: str
    depart: str | None = None
    arrive_by: str | None = None
    within: float = 168
    max_transfers: int | None = None
    transfer_time: int = 60
    transfer_margin: int = 0
    max_walk: float | None = None
    max_access: float | None = None
    max_walk_alone: float | None = None
    walk_speed: float = 1.3
    modes: list | None = None
    wheelchair: bool = False
    avoid_lines: list | None = None
    # These change no rule. They are accepted so that one dict of options serves the planner too.
    count: int = 1
    details: bool = False
    algorithm: str | None = None

    def __post_init__(self):
        assert bool(self.depart) != bool(self.arrive_by), "give either depart or arrive_by"
        self.stops, self.walks = self.timetable.stops, self.timetable.walks[self.wheelchair]
        self.widens = self.timetable.has_map and self.max_access is None
        if self.max_walk is None:
            self.max_walk = 600 if self.timetable.has_map else 400
        if self.max_access is None:
            self.max_access = 1500 if self.timetable.has_map else 1000
        self.sources, self.targets = self.stops.locations(self.origin), self.stops.locations(self.destination)
        time = datetime.fromisoformat(self.depart or self.arrive_by)
        zone = self.timetable.zone_at(self.origin if self.depart else self.destination)
        self.asked = int(time.replace(tzinfo=time.tzinfo or zone).timestamp())
        for name in ("near", "access_limit", "walk", "shortest_walk", "allows", "changes_from"):
            setattr(self, name, cache(getattr(self, name)))

    def window(self, hours):
        span = round(hours * HOUR)
        return (self.asked, self.asked + span) if self.depart else (self.asked - span, self.asked)

    def is_within(self, a, b, limit):
        metres = self.walks.metres(a, b)
        return metres is not None and metres <= limit

    def near(self, a, b):
        if is_point(a) or is_point(b):
            return self.is_within(a, b, self.access_limit(a if is_point(a) else b, is_origin=is_point(a)))
        if a == b or self.stops.share_station(a, b):
            return self.walks.between(a, b) is not None
        return self.is_within(a, b, self.max_walk)

    def access_limit(self, point, is_origin):
        if not self.widens:
            return self.max_access
        ends = [(point, stop) if is_origin else (stop, point) for stop in self.timetable.served]
        nearest = min((metres for a, b in ends if (metres := self.walks.metres(a, b)) is not None), default=0)
        return self.max_access if nearest <= self.max_access else min(nearest + 500, LONGEST_WALK)

    def may_walk_alone(self, a, b):
        footpath = self.walks.between(a, b)
        if footpath is None:
            return False
        if a == b and not is_point(a) or self.stops.share_station(a, b):
            return True
        if self.max_walk_alone is not None:
            return self.is_within(a, b, self.max_walk_alone)
        if self.timetable.has_map and not footpath.estimated:
            return self.is_within(a, b, LONGEST_WALK)
        return self.is_within(a, b, 2 * self.max_access if is_point(a) or is_point(b) else self.max_walk)

    def walk(self, a, b):
        """The seconds of a walk. Where `transfers.txt` allows a change that has no footpath, the walk is estimated."""
        footpath = self.walks.between(a, b) or self.walks.estimate(a, b)
        return ceil(footpath.paced / self.walk_speed - ROUNDING_NOISE) + footpath.carried

    def shortest_walk(self, sources, targets):
        return min((self.walk(a, b) for a in sources for b in targets if self.near(a, b)), default=None)

    def first_walk(self, stop):
        return self.shortest_walk(tuple(self.sources), (stop,))

    def last_walk(self, stop):
        return self.shortest_walk((stop,), tuple(self.targets))

    def whole_walk(self):
        return min((self.walk(a, b) for a, b in self.walkable_ends()), default=None)

    def walkable_ends(self):
        return [(a, b) for a in self.sources for b in self.targets if self.may_walk_alone(a, b)]

    def whole_walk_is_estimate(self):
        """Whether the walk from origin to destination is an estimate. A walk of no length counts as exact."""
        a, b = min(self.walkable_ends(), key=lambda ends: self.walk(*ends))
        return self.walks.between(a, b).estimated and self.walk(a, b) > 0

    def whole_walk_is_doubtful(self):
        """Whether the walk from origin to destination is an estimate beyond `max_walk`, which may cross water."""
        a, b = min(self.walkable_ends(), key=lambda ends: self.walk(*ends))
        if a == b or self.stops.share_station(a, b):
            return False
        return self.walks.between(a, b).estimated and not self.is_within(a, b, self.max_walk)

    def allows(self, trip):
        route = self.timetable.route(trip)
        if self.wheelchair and self.timetable.trips[trip].get("wheelchair_accessible") == "2":
            return False
        if self.modes and self.timetable.mode(trip) not in [ALIASES.get(mode, mode) for mode in self.modes]:
            return False
        return not {route["route_id"], route.get("route_short_name")} & set(self.avoid_lines or ())

    def may_board(self, call):
        return call.pickup and not (self.wheelchair and self.stops.bars_wheelchairs(call.stop))

    def may_alight(self, call):
        return call.drop_off and not (self.wheelchair and self.stops.bars_wheelchairs(call.stop))

    def changes_from(self, stop):
        """The stops to which some change may be allowed."""
        return [b for b in self.timetable.served if self.near(stop, b) or self.timetable.rows_between(stop, b)]

    def spare(self, from_trip, a, to_trip, b, gap):
        """Seconds left over by a change made in `gap` seconds, or None if it cannot be made."""
        rule = self.timetable.rule(from_trip, a, to_trip, b)
        kind, minimum = rule or (0, 0)
        if kind == 3 or (rule is None and not self.near(a, b)):
            return None
        if kind == 0 or self.must_walk_in_full(a, b):
            if self.walks.between(a, b) is None:
                return None
            minimum = max(minimum, self.walk(a, b))
        if kind == 1:
            return AMPLE if gap >= minimum else None
        needed = (minimum if kind == 2 else max(self.transfer_time, minimum)) + self.transfer_margin
        return min(gap - needed, AMPLE) if gap >= needed else None

    def must_walk_in_full(self, a, b):
        """Whether a wheelchair user needs the full walking time, whatever transfers.txt says.

        A row's time does not allow for taking lifts or going round steps.
        """
        if not self.wheelchair:
            return False
        own, usual = self.walks.between(a, b), self.timetable.walks[False].between(a, b)
        goes_round = usual is not None and (own is None or own.paced > usual.paced)
        return goes_round or self.walks.has_pathways(a, b)
