"""One rider's walks. Every question about a walk is put to the `Walker`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.kernels.network import NEVER, NONE
from planner.kernels.rules import walk_time
from planner.walking.estimates import SECONDS_PER_METRE, are_together, estimate, estimates
from planner.walking.locations import Location, Locations
from planner.walking.pedestrian import Pedestrian

_FEW_PAIRS = 100


class Walk(NamedTuple):
    origin: Location
    destination: Location
    metres: float | None  # None without a position
    seconds: int
    radius: int  # the least limit in metres that allows it
    is_near: bool  # this rider's limit does

    @property
    def limit_name(self) -> str:
        """The option that limits it."""
        return _limit_name(self.origin.is_point, self.destination.is_point)

    @property
    def stays_put(self) -> bool:
        return self.origin.stop == self.destination.stop and not self.origin.is_point


class Walker:
    def __init__(self, pedestrian: Pedestrian) -> None:
        self.pedestrian, self._pace = pedestrian, pedestrian.pace

    def walk(self, origin: Location, destination: Location) -> Walk:
        """However far it is."""
        way = estimate(origin, destination)
        metres = None if math.isnan(way.metres) else way.metres
        is_near = way.radius <= self._limit(origin.is_point, destination.is_point)
        return Walk(origin, destination, metres, int(walk_time(self._pace, way.foot)), way.radius, is_near)

    def walks(self, origins: Sequence[Location], destinations: Sequence[Location]) -> list[Walk]:
        if len(origins) * len(destinations) > _FEW_PAIRS:  # thousands of stops may share one position
            shared = {each.stop for each in origins} & {each.stop for each in destinations}
            origins, destinations = _distinct(origins, shared), _distinct(destinations, shared)
        return [self.walk(origin, destination) for origin in origins for destination in destinations]

    def shortest(self, origins: Sequence[Location], destinations: Sequence[Location]) -> Walk:
        return best_walk(self.walks(origins, destinations))

    def around(self, location: Location, stops: Locations) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the near stops, the nearest first, and a WAY record for each."""
        limit = self._limit(location.is_point, False)
        close = self._close(location, stops, limit)
        ways = estimates(location, stops.take(close))
        near = np.flatnonzero(ways["radius"] <= limit)
        near = near[np.argsort(ways["foot"][near], kind="stable")]
        return close[near], ways[near]

    def seconds_alone(self, origins: Sequence[Location], destinations: Locations) -> np.ndarray:
        """To each destination from the best origin, where walking all the way is a journey; else NEVER."""
        seconds = np.full(len(destinations), NEVER, np.int32)
        for origin in origins:
            to_point, to_stop = self._limit(origin.is_point, True), self._limit(origin.is_point, False)
            close = self._close(origin, destinations, max(to_point, to_stop))
            ways = estimates(origin, destinations.take(close))
            near = ways["radius"] <= np.where(destinations.stop[close] == NONE, to_point, to_stop)
            seconds[close[near]] = np.minimum(seconds[close[near]], walk_time(self._pace, ways["foot"][near]))
        return seconds

    def range(self, seconds: np.ndarray) -> np.ndarray:
        """How far in a straight line a last walk to a point can go in these times."""
        return np.minimum(seconds / (self._pace * SECONDS_PER_METRE), self.pedestrian.max_access)

    def path(self, walk: Walk) -> list[list[float]]:
        """Longitudes and latitudes."""
        return [[end.lon, end.lat] for end in (walk.origin, walk.destination) if end.is_placed]

    def _limit(self, from_point: bool, to_point: bool) -> int:
        return getattr(self.pedestrian, _limit_name(from_point, to_point))

    @staticmethod
    def _close(origin: Location, others: Locations, metres: int) -> np.ndarray:
        return np.flatnonzero(others.within(origin.lat, origin.lon, metres) | are_together(origin, others))


def best_walk(walks: Sequence[Walk]) -> Walk:
    """The shortest, between near ends if there are any, and best of all from a stop to itself."""
    return min(walks, key=lambda walk: (not walk.is_near, walk.metres or 0, not walk.stays_put))


def _limit_name(from_point: bool, to_point: bool) -> str:
    return "max_access" if from_point != to_point else "max_walk"


def _distinct(locations: Sequence[Location], preferred: set[int]) -> list[Location]:
    """One for each position and station."""
    ordered = sorted(locations, key=lambda each: each.stop in preferred)
    return list({(repr(each.lat), repr(each.lon), each.station): each for each in ordered}.values())
