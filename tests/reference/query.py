"""What one rider may do: the window, walks, filters and changes under a set of options."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache
from math import ceil

from .calls import HOUR
from .stops import is_point

AMPLE = 600  # Spare seconds beyond which a change is no safer.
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
    max_walk: float = 400
    max_access: float = 1000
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
        self.stops = self.timetable.stops
        self.sources, self.targets = self.stops.spots(self.origin), self.stops.spots(self.destination)
        time = datetime.fromisoformat(self.depart or self.arrive_by)
        zone = self.timetable.zone_at(self.origin if self.depart else self.destination)
        self.asked = int(time.replace(tzinfo=time.tzinfo or zone).timestamp())
        for name in ("near", "walk", "shortest_walk", "allows", "changes_from"):
            setattr(self, name, cache(getattr(self, name)))

    def window(self, hours):
        span = round(hours * HOUR)
        return (self.asked, self.asked + span) if self.depart else (self.asked - span, self.asked)

    def near(self, a, b):
        metres = self.stops.distance(a, b)
        limit = self.max_access if is_point(a) or is_point(b) else self.max_walk
        if a == b or (metres is not None and metres <= limit):
            return True
        return not is_point(a) and not is_point(b) and self.stops.parent(a) == self.stops.parent(b) != ""

    def may_walk_alone(self, a, b):
        if not is_point(a) and not is_point(b):
            return self.near(a, b)
        metres = self.stops.distance(a, b)
        return metres is not None and metres <= 2 * self.max_access

    def walk(self, a, b):
        return ceil((self.stops.distance(a, b) or 0) * (1.3 / self.walk_speed))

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

    def whole_walk_is_doubtful(self):
        """An estimate beyond `max_walk` may cross water."""
        a, b = min(self.walkable_ends(), key=lambda ends: self.walk(*ends))
        return (is_point(a) or is_point(b)) and self.stops.distance(a, b) > self.max_walk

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
        return [b for b in self.stops.rows if self.near(stop, b) or self.timetable.rows_between(stop, b)]

    def spare(self, from_trip, a, to_trip, b, gap):
        """Seconds left over by a change made in `gap` seconds, or None if it cannot be made."""
        rule = self.timetable.rule(from_trip, a, to_trip, b)
        kind, minimum = rule or (0, 0)
        if kind == 3 or (rule is None and not self.near(a, b)):
            return None
        if kind == 1:
            return AMPLE if gap >= 0 else None
        needed = (minimum if kind == 2 else max(self.transfer_time, self.walk(a, b))) + self.transfer_margin
        return min(gap - needed, AMPLE) if gap >= needed else None
