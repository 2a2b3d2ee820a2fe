"""Street rides in a journey: as rows of the access table, and as a way to go all the way.

The options `first` and `last` each name a *street mode*. A mode has one fleet, or for shared vehicles several.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, cast

import numpy as np

from planner.base.arrays import NEVER, concatenated, ranges, records
from planner.base.errors import InputError
from planner.base.messages import message
from planner.feeds.gbfs.system import System
from planner.kernels.streets.graph import MILLIMETRES
from planner.kernels.transit.cost import (
    CYCLING,
    DRIVING,
    FASTEST,
    PARKING,
    USUAL,
    cost_of,
    penalty_of,
    with_less_walking,
)
from planner.kernels.transit.network import ACCESS_ROW
from planner.options import Options
from planner.streets.rides.fleets import Fleet, OwnBicycle, OwnCar
from planner.streets.rides.search import Rides, StreetRide, find_rides
from planner.streets.rides.stands import Approaches
from planner.streets.walker import Walk
from planner.streets.walks import Location, Locations
from planner.timetable.directory import Directory
from planner.timetable.tables import Direction

LONGEST_END = 30 * 60  # seconds from the origin to the first stop, or from the last stop to the destination
_MOST_ENDS = 32  # how many places have their stands cached. A matrix has too many places to cache them all

Platforms = tuple[Location, ...]  # the platforms of one place, or just its point


class _Saving(NamedTuple):
    """How much of the street ride all the way a best journey must leave to transit. Either amount is enough."""

    share: float
    seconds: int


_LEAST_SAVING = {
    "bicycle": _Saving(share=0.25, seconds=300),
    "car": _Saving(share=0.25, seconds=300),
    "drop_off": _Saving(share=0.5, seconds=600),
}


def modes_all_the_way(options: Options) -> list[str]:
    """The rider's own vehicle is at the origin only if it is `first`. A car is offered only in place of transit."""
    if not options.allows_ride_all_the_way:
        return []
    is_car = options.first in ("car", "drop_off")
    modes = [] if options.first == "walk" or (is_car and options.allows_transit) else [options.first]
    if options.last == "shared" and options.first != "shared":
        modes.append("shared")
    return modes


class _Found(NamedTuple):
    most_seconds: int
    rides: list[Rides]


class StreetRides:
    """One rider's street rides. They are cached, since each takes a long search."""

    def __init__(self, directory: Directory, options: Options, systems: Sequence[System], instant: int) -> None:
        self._directory, self._options, self._systems, self._instant = directory, options, systems, instant
        self._fleets: dict[str, list[Fleet]] = {"walk": []}
        self._found: dict[tuple[str, Platforms, Direction], _Found] = {}

    @cached_property
    def at_end(self) -> Callable[[Fleet, Platforms, bool], list[Approaches]]:
        return lru_cache(_MOST_ENDS)(_at_end)

    def fleets(self, mode: str) -> list[Fleet]:
        if mode not in self._fleets:
            self._fleets[mode] = self._new_fleets(mode)
        return self._fleets[mode]

    def _new_fleets(self, mode: str) -> list[Fleet]:
        options, remember = self._options, self._directory.remember
        walker = self._directory.walker(options)
        if not walker.terrain.has_map:
            raise InputError(message("needs_a_map"))
        if mode == "bicycle":
            return [OwnBicycle(walker, remember, options.bicycle_speed, options.bicycle_on_board)]
        if mode != "shared":
            return [OwnCar(walker, remember, is_parked=mode == "car")]
        if not self._systems:
            raise InputError(message("needs_a_system"))
        from planner.streets.rides.shared import shared_fleets  # it needs shapely, which is slow to import

        return shared_fleets(walker, remember, self._systems, self._instant)

    def fleets_all_the_way(self, options: Options) -> list[Fleet]:
        return [fleet for mode in modes_all_the_way(options) for fleet in self.fleets(mode)]

    def all_the_way(self, fleet: Fleet, origin: Platforms, destination: Platforms) -> list[list[Walk | StreetRide]]:
        """Each way to ride from the origin to the destination, as its segments."""
        near, far = self.at_end(fleet, origin, True), self.at_end(fleet, destination, False)
        return [
            rides.segments(row, origin[rides.near.owner.item(0)], destination[owner])
            for rides in map(self._worth_renting, find_rides(fleet, near, far, False, math.inf))
            for row, owner in enumerate(rides.far.owner.tolist())
        ]

    def to_stops(self, mode: str, platforms: Platforms, direction: Direction, most_seconds: int) -> list[Rides]:
        """`find_to_stops`, cached. The result may also hold rides that take more than `most_seconds`."""
        key, most_seconds = (mode, platforms, direction), min(most_seconds, LONGEST_END)
        if key not in self._found or self._found[key].most_seconds < most_seconds:
            self._found[key] = _Found(most_seconds, self.find_to_stops(mode, platforms, direction, most_seconds))
        return self._found[key].rides

    def find_to_stops(self, mode: str, platforms: Platforms, direction: Direction, most_seconds: int) -> list[Rides]:
        """The rides from the place to the stops or, backward, from the stops to the place."""
        found, inward = list[Rides](), not direction.is_forward
        for fleet in self.fleets(mode):
            near, far = self.at_end(fleet, platforms, not inward), fleet.at_stops(self._directory.served, inward)
            found += map(self._worth_renting, find_rides(fleet, near, far, inward, min(most_seconds, LONGEST_END)))
        return found

    def _worth_renting(self, rides: Rides) -> Rides:
        """In the best journeys, a rental must cover more ground than the walks to it and from it."""
        if not (rides.fleet.offer and self._options.prefers_best):
            return rides
        return rides.only(rides.durations / MILLIMETRES >= rides.walking * self._options.walk_speed)

    def longest_ride(self, mode: str, options: Options, origin: Platforms, destination: Platforms) -> float:
        """The most seconds of riding at one end of a best journey, which must leave a part of the way to transit."""
        if mode not in _LEAST_SAVING or not options.prefers_best:
            return math.inf
        if mode == "bicycle" and options.first != "bicycle":  # the rider has no bicycle to go all the way on instead
            return math.inf
        (fleet,) = self.fleets(mode)
        saving = _LEAST_SAVING[mode]
        near, far = self.at_end(fleet, origin, True), self.at_end(fleet, destination, False)
        rides = find_rides(fleet, near, far, False, LONGEST_END + saving.seconds)
        all_the_way = min((each.seconds.min() for each in rides), default=math.inf)
        return all_the_way - min(saving.share * all_the_way, saving.seconds)

    def rows(self, rides: Sequence[Rides]) -> np.ndarray:
        """The access rows for rides to or from stops. A row's `path` is an index into `rides`."""
        timetable, served = self._directory.timetable, self._directory.served
        parts = []
        first_boarding_point = timetable.stop_groups.first_boarding_point
        for path, each in enumerate(rides):
            stop_group = timetable.stops.stop_group[served.stop[each.far.owner]]
            first = first_boarding_point[stop_group]
            counts = first_boarding_point[stop_group + 1] - first
            choice = np.repeat(np.arange(len(counts)), counts)
            parts.append(
                records(
                    ACCESS_ROW,
                    boarding_point=ranges(first, counts),
                    seconds=each.seconds[choice],
                    walking=each.walking[choice],
                    surcharge=surcharge_of(each.fleet, each.riding)[choice],
                    opens=-NEVER,
                    closes=NEVER,
                    path=path,
                    choice=choice,
                )
            )
        if len(rides) == 1 and (np.diff(rides[0].far.owner) > 0).all():  # no boarding point has a second row
            return parts[0]
        return self._useful(concatenated(parts, ACCESS_ROW))

    def _useful(self, rows: np.ndarray) -> np.ndarray:
        """Of each boarding point's rows, those that cost least under some weights that the search may use."""
        kept, columns = np.zeros(len(rows), bool), cast(Any, rows)
        seconds, walking, surcharge = columns["seconds"], columns["walking"], columns["surcharge"]
        for weights in (FASTEST, USUAL, with_less_walking(USUAL)) if self._options.prefers_best else (FASTEST,):
            cost = cost_of(seconds, penalty_of(weights, walking, surcharge=surcharge))
            order = np.lexsort((walking, np.asarray(cost)))
            kept[order[np.unique(rows["boarding_point"][order], return_index=True)[1]]] = True
        return rows[kept]


def _at_end(fleet: Fleet, platforms: Platforms, taking: bool) -> list[Approaches]:
    return fleet.at_ends(Locations.of(platforms), taking)


def surcharge_of(fleet: Fleet, seconds: Any) -> Any:
    """What street rides of these seconds add to the burden."""
    return (DRIVING if fleet.mode == "car" else CYCLING) * seconds + (PARKING if fleet.is_parked else 0)
