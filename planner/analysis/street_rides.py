"""Street rides to many targets at once, for reach and matrices. The rides are those that `route` would take."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.base.effort import Effort
from planner.places.gazetteer import End
from planner.routing.street_rides import LONGEST_END
from planner.streets.rides.fleets import Fleet
from planner.streets.rides.search import find_rides
from planner.streets.rides.stands import Approaches
from planner.streets.search import streets_within
from planner.streets.walker import WalkableArea
from planner.streets.walks import Location, Locations

RANK_OF_SECOND = 1 << 31


def way_rank(seconds: np.ndarray, walking: np.ndarray) -> np.ndarray:
    """One number for each way with no transit, which is lowest for the quickest way and then for the least walking."""
    return seconds.astype(np.int64) * RANK_OF_SECOND + walking


class RidesToTargets:
    """One fleet's rides to some targets or, if `inward`, from them."""

    def __init__(self, fleet: Fleet, targets: Locations, inward: bool) -> None:
        self.fleet, self.inward, self._count = fleet, inward, len(targets)
        self._far = fleet.at_ends(targets, taking=inward)

    def near(self, source: End) -> list[Approaches]:
        return self.fleet.at_ends(Locations.of(source.locations), taking=not self.inward)

    def seconds(self, near: Sequence[Approaches], most_seconds: float) -> np.ndarray:
        """The seconds between one place, whose stands are `near`, and each target; NEVER if over `most_seconds`."""
        return self.ranks(near, most_seconds) // RANK_OF_SECOND

    def ranks(self, near: Sequence[Approaches], most_seconds: float) -> np.ndarray:
        """Like `seconds`, but the `way_rank` of each ride, which also tells how much of it is on foot."""
        ranks = np.full(self._count, NEVER * RANK_OF_SECOND)
        for rides in find_rides(self.fleet, near, self._far, self.inward, most_seconds):
            np.minimum.at(ranks, rides.far.owner, way_rank(rides.seconds, rides.walking))
        return ranks


class LastRides(NamedTuple):
    """Where the last street ride of an isochrone's journeys may start, on a fleet that can then go anywhere."""

    fleet: Fleet
    joins: np.ndarray
    seconds: np.ndarray  # from the asked time until the riding starts, plus the time to leave the vehicle
    metres: np.ndarray  # the most that the rules let each ride cover, at the fleet's top speed
    inward: bool

    def area(self, most_seconds: float) -> tuple[np.ndarray, float]:
        """Samples of the streets that the rides reach in time, and the metres between the samples."""
        metres = np.minimum((most_seconds - self.seconds) * self.fleet.speed, self.metres)
        if not (usable := metres >= 1).any():
            return np.empty((0, 2)), 0.0
        streets = self.fleet.terrain.streets
        return streets_within(streets, self.fleet.profile, self.joins[usable], metres[usable], self.inward)


def with_last_rides(area: WalkableArea, rides: Sequence[LastRides], most_seconds: float) -> WalkableArea:
    samples, spacings = zip(
        (area.along_streets, area.spacing), *(each.area(most_seconds) for each in rides), strict=True
    )
    return area._replace(along_streets=np.concatenate(samples), spacing=max(spacings))


class ReachByRides:
    """What street rides add to a reach: earlier arrivals at stops, and more starts for its isochrones."""

    def __init__(self, stops: Locations, within: int, inward: bool, effort: Effort) -> None:
        self._stops, self._within, self._inward, self._effort = stops, within, inward, effort
        self.last_rides: list[LastRides] = []
        # A dock or a loose vehicle is a target too, since an isochrone's last walk may start there.
        self.points: list[Location] = []
        self.to_points: list[np.ndarray] = []  # the seconds to those, fleet by fleet

    def from_origin(self, fleet: Fleet, origin: End) -> np.ndarray:
        """The seconds to each of the stops, all the way by this fleet."""
        rides = self._rides_of(fleet)
        near = rides.near(origin)
        seconds = rides.seconds(near, self._within)
        self.to_points.append(seconds[len(self._stops) :])
        self.last_rides += self._last_rides(fleet, near, np.zeros(len(origin.locations), int), NEVER)
        return seconds[: len(self._stops)]

    def from_stops(
        self, fleet: Fleet, served: Locations, earliest: np.ndarray, median: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each served stop at which the rider gets off in time, and the seconds from it to each of the stops.

        `earliest` and `median` have the seconds after which the rider gets off at each served stop, over the window.
        """
        rides, near = self._rides_of(fleet), fleet.at_stops(served, taking=not self._inward)
        to_points = np.full(len(fleet.points), NEVER)
        for stop in np.flatnonzero(earliest < self._within).tolist():
            self._effort.check()
            most_seconds = min(self._within - earliest.item(stop), LONGEST_END)
            seconds = rides.seconds([each.of_owner(stop) for each in near], most_seconds)
            to_points = np.minimum(to_points, median.item(stop) + seconds[len(self._stops) :])
            yield stop, seconds[: len(self._stops)]
        self.to_points.append(to_points)
        self.last_rides += self._last_rides(fleet, near, median, LONGEST_END)

    def _rides_of(self, fleet: Fleet) -> RidesToTargets:
        self.points += [Location(NONE, lat, lon) for lat, lon in fleet.points]
        lat, lon = np.reshape(fleet.points, (-1, 2)).T
        none = np.full(len(lat), NONE)
        return RidesToTargets(fleet, self._stops.followed_by(Locations(none, lat, lon, none)), self._inward)

    def _last_rides(
        self, fleet: Fleet, near: Sequence[Approaches], ready: np.ndarray, most_seconds: int
    ) -> Iterator[LastRides]:
        """`ready` has the seconds after which the rider is at each owner of `near`."""
        for side in near if fleet.goes_anywhere(taking=self._inward) else ():
            not_riding = fleet.walker.seconds(side.footpaths) + side.seconds + fleet.seconds_on_street
            metres = np.minimum((most_seconds - not_riding) * fleet.speed, fleet.longest)
            if side.stands.ranges is not None:
                metres = np.minimum(metres, side.stands.ranges[side.stand])
            yield LastRides(fleet, side.stands.joins[side.stand], ready[side.owner] + not_riding, metres, self._inward)
