"""One rider's walks: the `Walker` applies the rider's speed and limits to the footpaths that `terrain.py` measures.

A walk *alone* is a journey that consists of only that walk. A stop is *near* if it is within the rider's limit.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.base.geo import DETOUR
from planner.kernels.transit.network import Changing
from planner.kernels.transit.rules import walk_time
from planner.streets.joins import are_on_ways
from planner.streets.pedestrian import BEYOND_NEAREST, LONGEST_ACCESS, LONGEST_ALONE, USUAL_SPEED, Pedestrian
from planner.streets.search import LONGEST, streets_within
from planner.streets.terrain import Terrain
from planner.streets.walks import ESTIMATE, FOOTPATH, NO_PATH, Footpath, Location, Locations, estimate

_FEW_PAIRS = 100  # with more pairs than this, it pays to drop duplicate positions first
_PAIRS_AT_ONCE = 300_000  # pairs measured in one batch. Each takes about 250 bytes meanwhile


class Walk(NamedTuple):
    """A footpath between two locations, as one rider walks it."""

    origin: Location
    destination: Location
    footpath: Footpath
    seconds: int
    is_near: bool  # within this rider's `max_walk` or `max_access`

    @property
    def metres(self) -> float | None:
        """The metres walked, or the straight line for an estimate. None if an end has no position."""
        return None if math.isnan(self.footpath.metres) else self.footpath.metres

    @property
    def is_estimate(self) -> bool:
        """Whether the length is estimated. A walk of no length counts as exact."""
        return self.footpath.source == ESTIMATE and self.footpath.metres != 0

    @property
    def limit_name(self) -> str:
        """The name of the option that limits this walk."""
        return "max_access" if self.origin.is_point != self.destination.is_point else "max_walk"

    @property
    def stays_put(self) -> bool:
        return self.origin.stop == self.destination.stop != NONE


class Pairs(NamedTuple):
    """Pairs of indices into two lists of locations, sorted by `centres`, with a FOOTPATH record for each pair."""

    centres: np.ndarray
    others: np.ndarray
    footpaths: np.ndarray


class _Around(NamedTuple):
    centre: Location
    stops: list[int]
    footpaths: np.ndarray


class LastWalks(NamedTuple):
    """Where the last walk of an isochrone's journeys may start, after how many seconds, and if it is a walk alone."""

    starts: Locations
    seconds: np.ndarray
    is_alone: np.ndarray
    inward: bool  # the search runs backward in time, so these are really the journeys' first walks


class WalkableArea(NamedTuple):
    """What the last walks reach: samples along streets, and a disc round each start that is off the map."""

    along_streets: np.ndarray  # rows of longitude and latitude
    spacing: float  # metres between those samples
    centres: Locations  # of the discs
    radii: np.ndarray  # metres


class Walker:
    """Answers every question about one rider's walks."""

    def __init__(self, terrain: Terrain, pedestrian: Pedestrian) -> None:
        self.terrain, self.pedestrian, self._pace = terrain, pedestrian, pedestrian.pace
        self.limits = Changing(pedestrian.max_walk, self._pace, transfer_time=0, transfer_margin=0)  # for the kernels
        # The latest result of `around`, by `inward`. A plan's first and last walks are among these footpaths.
        self._last_around: dict[bool, _Around] = {}
        self._joined: dict[Location, Locations] = {}  # a journey's ends are needed several times
        self._known: dict[tuple[tuple[Location, ...], ...], Walk] = {}  # a page's plans share most of their walks

    def far_from_stops(self) -> "Walker":
        """A walker for the same rider, whose `max_walk` is raised to `max_access`."""
        pedestrian = self.pedestrian
        if pedestrian.max_access <= pedestrian.max_walk:
            return self
        return Walker(self.terrain, pedestrian._replace(max_walk=pedestrian.max_access))

    def walks(
        self, origins: Sequence[Location], destinations: Sequence[Location], metres: float = LONGEST
    ) -> list[Walk]:
        """The walk from each origin to each destination, where one exists. Streets are searched up to `metres`."""
        if len(origins) * len(destinations) > _FEW_PAIRS and not self.terrain.pathways.exist:
            # Thousands of stops may share one position.
            shared = {each.stop for each in origins} & {each.stop for each in destinations}
            origins, destinations = _distinct(origins, shared), _distinct(destinations, shared)
        pairs = list(product(origins, destinations))
        if self.terrain.is_all_estimated:
            return [self.estimated(origin, destination) for origin, destination in pairs]
        here = self._as_locations([origin for origin, _ in pairs])
        there = self._as_locations([destination for _, destination in pairs])
        footpaths = map(Footpath._make, self.terrain.footpaths(here, there, metres).tolist())
        return [
            self.walk_by(*pair, footpath)
            for pair, footpath in zip(pairs, footpaths, strict=True)
            if footpath.source != NO_PATH
        ]

    def shortest(self, origins: Sequence[Location], destinations: Sequence[Location]) -> Walk | None:
        """The quickest walk at any distance. Walks within the limit come first, and staying at a stop wins a tie."""
        walks = self.walks(origins, destinations)
        return min(walks, key=lambda walk: (not walk.is_near, self._exact_time(walk), not walk.stays_put), default=None)

    def known(self, origins: Sequence[Location], destinations: Sequence[Location]) -> Walk:
        """A walk that a journey takes, cached. If transfers.txt allows it but no path exists, it is estimated."""
        origin, destination = origins[0], destinations[0]
        is_one_pair = len(origins) == len(destinations) == 1
        if is_one_pair and (self.terrain.is_all_estimated or origin.stop == destination.stop != NONE):
            return self.estimated(origin, destination)
        key = tuple(origins), tuple(destinations)
        if key not in self._known:
            walk = self._from_last_around(origin, destination) if is_one_pair else None
            self._known[key] = walk or self.shortest(origins, destinations) or self.estimated(origin, destination)
        return self._known[key]

    def estimated(self, origin: Location, destination: Location) -> Walk:
        return self.walk_by(origin, destination, estimate(origin, destination))

    def walk_by(self, origin: Location, destination: Location, footpath: Footpath) -> Walk:
        is_near = footpath.counted_metres <= self._limit(origin.stop == NONE, destination.stop == NONE)
        seconds = math.ceil(footpath.walk_seconds * self._pace - 1e-9) + footpath.lift_seconds  # as `walk_time` rounds
        return Walk(origin, destination, footpath, seconds, is_near)

    def around(self, location: Location, stops: Locations, inward: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The indices of the near stops, nearest first, and a FOOTPATH record to each, or from each if `inward`."""
        limit = self._limit(location.is_point, False)
        near, footpaths = self.within(location, stops, limit, inward)
        if len(near) == 0 and location.is_point and self.pedestrian.widens:
            near, footpaths = self.within(location, stops, LONGEST_ACCESS, inward)
            nearest = footpaths["counted_metres"].min(initial=LONGEST_ACCESS)
            kept = footpaths["counted_metres"] <= nearest + BEYOND_NEAREST
            near, footpaths = near[kept], footpaths[kept]
        self._last_around[inward] = _Around(location, stops.stop[near].tolist(), footpaths)
        return near, footpaths

    def within(
        self, location: Location, others: Locations, metres: int, inward: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Like `around`, but with the limit given in `metres`."""
        here = self._as_locations([location])
        close = _close_to(location, others, metres)
        footpaths = self.terrain.footpaths(here, others.take(close), metres, inward)
        near = (footpaths["counted_metres"] <= metres).nonzero()[0]
        near = near[footpaths["walk_seconds"][near].argsort(kind="stable")]
        return close[near], footpaths.take(near)

    def _as_locations(self, locations: Sequence[Location]) -> Locations:
        if len(locations) > 1:
            return Locations.of(locations)
        if (only := locations[0]) not in self._joined:
            self._joined[only] = self.terrain.locations_of(only)
        return self._joined[only]

    def around_each(self, points: Locations, stops: Locations, inward: bool = False) -> Pairs:
        """Like `around`, for many points at once."""
        found = [pairs_within(self.terrain, points, stops, self.pedestrian.max_access, inward)]
        if self.pedestrian.widens:
            for lone in np.setdiff1d(np.arange(len(points)), found[0].centres).tolist():
                near, footpaths = self.around(points[lone], stops, inward)
                found.append(Pairs(np.full(len(near), lone), near, footpaths))
        return _merged(found)

    def alone(self, walks: Sequence[Walk]) -> Walk | None:
        """The quickest of these walks that is short enough to be a whole journey."""
        journeys = [
            walk
            for walk in walks
            if walk.footpath.counted_metres
            <= self.alone_limit(walk.origin.is_point or walk.destination.is_point, walk.is_estimate)
        ]
        return self.quickest(journeys)

    def quickest(self, walks: Sequence[Walk]) -> Walk | None:
        if len(walks) <= 1:
            return walks[0] if walks else None
        return min(walks, key=lambda walk: (self._exact_time(walk), not walk.stays_put))

    def along_streets(self, walk: Walk, metres: float) -> Walk:
        """The same walk, with the length of its part along streets replaced by `metres`."""
        footpath = walk.footpath
        outdoors = footpath._replace(metres=metres, walk_seconds=metres / USUAL_SPEED, lift_seconds=0)
        footpaths = np.array([outdoors], FOOTPATH)
        for rows in (footpath.first_inside, footpath.last_inside):
            self.terrain.add_inside(footpaths, np.array([rows]))
        return self.walk_by(walk.origin, walk.destination, Footpath._make(footpaths.item(0)))

    @property
    def longest_alone(self) -> int:
        """The highest limit that any walk alone can have, in metres."""
        return max(self.alone_limit(True, True), self.alone_limit(False, True), self.alone_limit(False, False))

    def is_doubtful(self, walk: Walk) -> bool:
        """Whether the walk is a long estimate, which may be impossible: its straight line may cross water."""
        return walk.is_estimate and walk.footpath.counted_metres > self.pedestrian.max_walk

    def seconds_alone(
        self, origins: Locations, destinations: Locations, most_seconds: int | np.ndarray, inward: bool = False
    ) -> np.ndarray:
        """The seconds of each walk alone, as [origin, destination]; NEVER if it is too long or over `most_seconds`.

        `most_seconds` is one number, or an array with a number for each pair.
        """
        limits = np.array(
            [[self.alone_limit(point, estimated) for estimated in (False, True)] for point in (False, True)]
        )
        from_point, to_point = origins.stop == NONE, destinations.stop == NONE
        metres = int(limits.max() if from_point.any() or to_point.any() else limits[0].max())
        most = np.broadcast_to(most_seconds, (len(origins), len(destinations)))
        if not self.terrain.pathways.exist:  # a pathway may be quicker than walking, by a lift or its own time
            metres = min(metres, math.ceil(most.max(initial=0) * self.pedestrian.speed) + 1)
        seconds = np.full(most.shape, NEVER, np.int32)
        for origin, destination in _close_pairs(origins, destinations, metres):
            if not self.terrain.pathways.exist:
                straight = np.linalg.norm(origins.xyz[origin] - destinations.xyz[destination], axis=1)
                may_be_in_time = ~(straight > most[origin, destination] * self.pedestrian.speed + 1)
                origin, destination = origin[may_be_in_time], destination[may_be_in_time]
            origin, destination, footpaths = _footpaths_within(
                self.terrain, origins, destinations, origin, destination, metres, inward
            )
            has_point, is_estimate = from_point[origin] | to_point[destination], footpaths["source"] == ESTIMATE
            walked = self.seconds(footpaths)
            allowed = footpaths["counted_metres"] <= limits[has_point.astype(int), is_estimate.astype(int)]
            allowed &= walked <= most[origin, destination]
            seconds[origin[allowed], destination[allowed]] = walked[allowed]
        return seconds

    def seconds(self, footpaths: np.ndarray) -> np.ndarray:
        return walk_time(self._pace, footpaths["walk_seconds"], footpaths["lift_seconds"])

    def _from_last_around(self, origin: Location, destination: Location) -> Walk | None:
        """The walk between a point and a stop, if the latest call of `around` has already measured it."""
        point, stop = (destination, origin) if destination.is_point else (origin, destination)
        around = self._last_around.get(destination.is_point)
        if around is None or around.centre != point or stop.stop not in around.stops:
            return None
        return self.walk_by(origin, destination, Footpath._make(around.footpaths.item(around.stops.index(stop.stop))))

    def _exact_time(self, walk: Walk) -> float:
        return walk.footpath.walk_seconds * self._pace + walk.footpath.lift_seconds

    def _limit(self, from_point: bool, to_point: bool) -> int:
        return self.pedestrian.max_access if from_point != to_point else self.pedestrian.max_walk

    def alone_limit(self, has_point: bool, is_estimate: bool) -> int:
        """The most metres of a walk alone. `has_point` says that at least one of its ends is a point."""
        pedestrian = self.pedestrian
        if pedestrian.max_alone is not None:
            return pedestrian.max_alone
        if self.terrain.has_map and not is_estimate:
            return LONGEST_ALONE
        return 2 * pedestrian.max_access if has_point else pedestrian.max_walk


def reachable(walker: Walker, walks: LastWalks, most_seconds: float) -> WalkableArea:
    """Where the last walks can get to before `most_seconds` have passed, for isochrones."""
    terrain, pedestrian = walker.terrain, walker.pedestrian
    doors = terrain.doors(walks.starts, leaving=not walks.inward)
    start = np.repeat(np.arange(len(walks.starts)), np.diff(doors.first))
    inside = np.zeros(len(start), FOOTPATH)
    inside["source"] = ESTIMATE
    terrain.add_inside(inside, doors.rows)
    joins = doors.outside.joins
    on_map = np.zeros(len(start), bool) if joins is None else are_on_ways(joins)

    alone = np.where(on_map, walker.alone_limit(True, is_estimate=False), walker.alone_limit(True, is_estimate=True))
    limit = np.where(walks.is_alone[start], alone, pedestrian.max_access)
    limit = limit - inside["metres"] if terrain.has_map else limit * DETOUR
    metres = np.minimum((most_seconds - walks.seconds[start] - walker.seconds(inside)) * pedestrian.speed, limit)
    usable = (metres >= 1) & (inside["source"] != NO_PATH) & ~np.isnan(doors.outside.lat)
    along_streets, spacing = np.empty((0, 2)), 0.0
    if joins is not None and (streets := usable & on_map).any():
        along_streets, spacing = streets_within(
            terrain.streets, terrain.profile, joins[streets], metres[streets], walks.inward
        )
    discs = np.flatnonzero(usable & ~on_map)
    return WalkableArea(along_streets, spacing, doors.outside.take(discs), metres[discs] / DETOUR)


def pairs_within(terrain: Terrain, centres: Locations, others: Locations, metres: int, inward: bool) -> Pairs:
    """The walks of at most `metres` from each centre to the others or, if `inward`, from the others."""
    close = _close_pairs(centres, others, metres)
    return _merged([_footpaths_within(terrain, centres, others, *indices, metres, inward) for indices in close])


def pairs_from_fewer(
    terrain: Terrain, centres: Locations, others: Locations, metres: int, inward: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The columns of `pairs_within`, in any order. It searches from whichever side has fewer locations."""
    if len(centres) <= len(others):
        return pairs_within(terrain, centres, others, metres, inward)
    other, centre, footpaths = pairs_within(terrain, others, centres, metres, not inward)
    return centre, other, footpaths


def _footpaths_within(
    terrain: Terrain,
    centres: Locations,
    others: Locations,
    centre: np.ndarray,
    other: np.ndarray,
    metres: int,
    inward: bool,
) -> Pairs:
    """Measure the pairs of indices (`centre`, `other`), and keep the pairs that are within `metres`."""
    footpaths = terrain.footpaths(terrain.joined(centres).take(centre), others.take(other), metres, inward)
    near = np.flatnonzero(footpaths["counted_metres"] <= metres)
    return Pairs(centre[near], other[near], footpaths.take(near))


def _merged(parts: Sequence[Pairs]) -> Pairs:
    if len(parts) <= 1:
        return parts[0] if parts else Pairs(np.empty(0, int), np.empty(0, int), np.empty(0, FOOTPATH))
    centres, others, footpaths = (np.concatenate(column, dtype=column[0].dtype) for column in zip(*parts, strict=True))
    order = np.argsort(centres, kind="stable")
    return Pairs(centres[order], others[order], footpaths.take(order))


def _close_pairs(centres: Locations, others: Locations, metres: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The indices of the centres and others that may be within `metres` of each other, in batches of centres."""
    first, close, count = 0, [], 0
    for index in range(len(centres)):
        close.append(_close_to(centres[index], others, metres))
        count += len(close[-1])
        if count >= _PAIRS_AT_ONCE or index == len(centres) - 1:
            yield np.arange(first, index + 1).repeat([len(each) for each in close]), np.concatenate(close)
            first, close, count = index + 1, [], 0


def _close_to(centre: Location, others: Locations, metres: int) -> np.ndarray:
    close = others.within(centre.lat, centre.lon, metres)
    return close if centre.is_point else np.union1d(close, others.together_with(centre))


def _distinct(locations: Sequence[Location], preferred: set[int]) -> list[Location]:
    """One location for each position and station: a `preferred` stop if there is one."""
    ordered = sorted(locations, key=lambda each: each.stop in preferred)
    return list({(repr(each.lat), repr(each.lon), each.station): each for each in ordered}.values())
