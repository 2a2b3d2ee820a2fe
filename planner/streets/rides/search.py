"""Finds street rides from the stands near one place to those near many others, or the other way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER
from planner.kernels.streets.graph import MILLIMETRES, Join
from planner.streets.paths import Path
from planner.streets.profiles import measuring_length
from planner.streets.rides.fleets import Fleet
from planner.streets.rides.stands import Approaches, Stand
from planner.streets.search import find_path, street_durations
from planner.streets.walker import Walk
from planner.streets.walks import Location

_MOST_SLOWING = 2  # a search gives up at this many times the duration of the longest ride at top speed


class StreetRide(NamedTuple):
    fleet: Fleet
    origin: Stand
    destination: Stand
    duration: int  # as the street search measures it
    seconds: int  # with the taking and the leaving
    known_path: Path | None

    def path(self) -> Path:
        graph, metres = self.fleet.terrain.streets.graph, self.duration / MILLIMETRES + 1
        path = (
            self.known_path or find_path(graph, self.fleet.profile, self.origin.join, self.destination.join, metres)[1]
        )
        assert path
        return path


class Rides(NamedTuple):
    """Rides between one *near* stand and the *far* stands of other locations. The arrays go with the rows of `far`."""

    fleet: Fleet
    near: Approaches  # one row
    far: Approaches
    inward: bool  # the rides lead from the far stands to the near one
    durations: np.ndarray
    riding: np.ndarray  # seconds, with the taking and the leaving
    walking: np.ndarray  # seconds, before and after
    path: Path | None  # known only if the search had one target

    @property
    def seconds(self) -> np.ndarray:
        return self.riding + self.walking

    def only(self, rows: np.ndarray) -> "Rides":
        columns = self.durations[rows], self.riding[rows], self.walking[rows]
        return Rides(self.fleet, self.near, self.far.only(rows), self.inward, *columns, self.path)

    def segments(self, row: int, near_owner: Location, far_owner: Location) -> list[Walk | StreetRide]:
        """One ride and the walks round it, in the order of time."""
        ends = [(self.near, 0, near_owner), (self.far, row, far_owner)]
        (taken, walk_to), (left, walk_on) = (
            self._stand_and_walk(*end, taking)
            for end, taking in zip(ends[::-1] if self.inward else ends, (True, False), strict=True)
        )
        return [
            *walk_to,
            StreetRide(self.fleet, taken, left, self.durations.item(row), self.riding.item(row), self.path),
            *walk_on,
        ]

    def _stand_and_walk(self, side: Approaches, row: int, owner: Location, taking: bool) -> tuple[Stand, list[Walk]]:
        stand, footpath = side.stand_at(row), side.footpath_at(row)
        if not footpath.metres and stand.facility is None:  # the stand is the owner itself
            return stand._replace(location=owner), []
        origin, destination = (owner, stand.location) if taking else (stand.location, owner)
        return stand, [self.fleet.walker.walk_by(origin, destination, footpath)] if footpath.metres else []


def find_rides(
    fleet: Fleet, near: Sequence[Approaches], far: Sequence[Approaches], inward: bool, most_seconds: float
) -> Iterator[Rides]:
    """The rides that take at most `most_seconds` with their walks. The rows of `near` must belong to one place."""
    far = [each for each in far if len(each.owner)]
    far_walking = [fleet.walker.seconds(each.footpaths) for each in far]
    for side in near:
        walking = fleet.walker.seconds(side.footpaths)
        order = walking.argsort(kind="stable")
        for row in order[np.unique(side.stand[order], return_index=True)[1]].tolist():  # platforms may share a stand
            for others, other_walking in zip(far, far_walking, strict=True):
                one = side.only(slice(row, row + 1))
                rides = _rides(fleet, one, others, inward, walking.item(row) + other_walking, most_seconds)
                if rides and len(rides.riding):
                    yield rides


def _rides(
    fleet: Fleet, near: Approaches, far: Approaches, inward: bool, walking: np.ndarray, most_seconds: float
) -> Rides | None:
    start, stands, handling = near.stand.item(0), far.stands, near.seconds + far.seconds
    metres = min((most_seconds - handling - walking.min()) * fleet.speed, _MOST_SLOWING * fleet.longest)
    if metres <= 0:
        return None
    here, is_wanted = near.stands.locations[start], np.zeros(len(stands.joins), bool)
    is_wanted[far.stand] = True
    # A ride that ends where it began would only chain two walks.
    is_wanted &= (stands.locations.lat != here.lat) | (stands.locations.lon != here.lon)
    ranges = np.minimum(near.stands.ranges_of([start]), stands.ranges_of(far.stand)).clip(max=fleet.longest)
    close = stands.locations.within(here.lat, here.lon, min(metres, ranges.max()))
    if not len(close := close[is_wanted[close]]):
        return None
    durations, graph = np.full(len(stands.joins), NEVER), fleet.terrain.streets.graph
    starts, targets, path = near.stands.joins.take([start]), stands.joins.take(close), None
    if len(close) == 1 and not inward:  # the usual ride all the way, whose path would take a second search
        durations[close], path = find_path(graph, fleet.profile, Join(*starts.item(0)), Join(*targets.item(0)), metres)
    else:
        durations[close] = street_durations(graph, fleet.profile, starts, targets, metres, inward)
    durations = durations[far.stand]
    riding = np.ceil(durations / (MILLIMETRES * fleet.speed)).astype(int) + handling
    is_possible = (durations < NEVER) & (riding + walking <= most_seconds)
    # Pushing makes a ride's duration more than its length, so a ride whose duration is over the range is measured.
    if len(rows := np.flatnonzero(is_possible & (durations > ranges * MILLIMETRES))):
        profile, targets = measuring_length(fleet.profile), stands.joins.take(far.stand[rows])
        lengths = street_durations(graph, profile, starts, targets, ranges[rows].max(), inward)
        is_possible[rows] = lengths <= ranges[rows] * MILLIMETRES
    return Rides(fleet, near, far, inward, durations, riding, walking, path).only(is_possible)
