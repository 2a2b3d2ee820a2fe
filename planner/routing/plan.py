"""A journey in numbers: its rides and walks, with their instants."""

from itertools import pairwise
from typing import NamedTuple

from planner.timetable.direction import Direction
from planner.walking.locations import Location
from planner.walking.walker import Walk


class Change(NamedTuple):
    seconds: int  # that it needs
    timed: bool  # the onward vehicle waits


class Ride(NamedTuple):
    run: int
    line: int
    day: int  # the service day's ordinal
    board: int  # position in the trip
    alight: int
    origin: Location
    destination: Location
    departure: int
    arrival: int
    stay_seated: bool = False  # from the ride before
    change: Change | None = None  # from the ride before
    via_calls: tuple[int, ...] = ()  # the positions at which it passes a via place with the rider on board
    lines: frozenset[int] = frozenset()  # in an option of the best: its own, and those that share the stretch


class OnFoot(NamedTuple):
    walk: Walk
    departure: int
    arrival: int


class Span(NamedTuple):
    """A plan's times as a search sees them. For a backward search it starts with the arrival."""

    start: int
    end: int


class Plan(NamedTuple):
    origin: Location  # the very stop or point
    destination: Location
    departure: int
    arrival: int
    legs: list[Ride | OnFoot]  # none for a rider who is already there
    via_after: tuple[int, ...] = ()  # for each via place, the number of legs that start before it
    also: tuple["Plan", ...] = ()  # later departures of the same way

    @property
    def rides(self) -> list[Ride]:
        return [leg for leg in self.legs if isinstance(leg, Ride)]

    @property
    def walks(self) -> list[Walk]:
        return [leg.walk for leg in self.legs if isinstance(leg, OnFoot)]

    @property
    def walking(self) -> int:
        """Seconds."""
        return sum(walk.seconds for walk in self.walks)

    @property
    def spares(self) -> list[int]:
        """Seconds to spare at each change that can be missed."""
        return [
            ride.departure - before.arrival - ride.change.seconds
            for before, ride in pairwise(self.rides)
            if ride.change and not ride.change.timed
        ]

    @property
    def boardings(self) -> int:
        return len([ride for ride in self.rides if not ride.stay_seated])

    @property
    def transfers(self) -> int:
        return max(self.boardings - 1, 0)

    def span(self, direction: Direction, asked: int) -> Span:
        if direction.is_forward:
            return Span(self.departure - asked, self.arrival - asked)
        return Span(asked - self.arrival, asked - self.departure)


def on_foot(walk: Walk, departure: int, arrival: int) -> list[Ride | OnFoot]:
    """The leg for a walk; or none, from a stop to itself."""
    return [] if walk.stays_put else [OnFoot(walk, departure, arrival)]


def walking_plan(walk: Walk, departure: int) -> Plan:
    arrival = departure + walk.seconds
    return Plan(walk.origin, walk.destination, departure, arrival, on_foot(walk, departure, arrival))
