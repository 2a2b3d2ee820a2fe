"""A `Fleet` is the vehicles that a rider can use in one way. Here are the rider's own bicycle and car."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from planner.feeds.gbfs.system import System, VehicleType
from planner.kernels.streets.graph import BICYCLE, Profile
from planner.streets.profiles import TOP_CAR_SPEED, bicycle_rates, profile_of
from planner.streets.rides import stands
from planner.streets.rides.stands import Approaches
from planner.streets.search import LONGEST
from planner.streets.terrain import Terrain
from planner.streets.walker import Walker
from planner.streets.walks import Locations

LONGEST_CYCLE = 30_000  # metres, all the way
_LOCKING, _PARKING, _SETTING_DOWN = 60, 120, 60  # seconds. Unlocking, unparking and picking up take as long

Remember = Callable[..., Any]  # `remember(function, *arguments)` calls the function, unless it has kept the result


class Offer(NamedTuple):
    """What a shared fleet rents out."""

    system: System
    vehicle_type: VehicleType
    has_counts: bool  # the system's counts and loose vehicles hold at the asked time


class Fleet(ABC):
    mode: Literal["bicycle", "scooter", "car"]
    profile: Profile
    speed: float  # the profile's top speed, in m/s
    longest: float = LONGEST_CYCLE  # the most metres of a ride
    is_parked: bool = True  # the rider has to park the vehicle, or to rent it
    seconds_on_street: int = 0  # that leaving the vehicle takes, at the rider's own destination
    offer: Offer | None = None  # None for the rider's own vehicle

    def __init__(self, walker: Walker, remember: Remember) -> None:
        self.walker, self.terrain, self._remember = walker, walker.terrain, remember

    @abstractmethod
    def at_ends(self, ends: Locations, taking: bool) -> list[Approaches]:
        """Where the vehicle can be taken after setting out from each of the ends, or else left before reaching it."""

    @abstractmethod
    def at_stops(self, stops: Locations, taking: bool) -> list[Approaches]:
        """Where the vehicle can be taken after getting off at each of the stops, or else left before boarding."""

    def goes_anywhere(self, taking: bool) -> bool:
        """Whether the vehicle can be taken, or else left, on any street. If not, that happens only at `points`."""
        return True

    @property
    def points(self) -> list[tuple[float, float]]:
        """The latitudes and longitudes of its docks and loose vehicles."""
        return []


def bicycle_profile(terrain: Terrain, speed: float, walk_speed: float) -> Profile:
    streets, walking_pace = terrain.streets, max(speed / walk_speed, 1.0)
    rates = bicycle_rates(streets.facts, speed, walking_pace)
    return profile_of(BICYCLE, rates, streets.bicycle_component)._replace(walking_pace=walking_pace)


class OwnBicycle(Fleet):
    mode = "bicycle"

    def __init__(self, walker: Walker, remember: Remember, speed: float, is_on_board: bool) -> None:
        super().__init__(walker, remember)
        self.speed, self.is_parked = speed, not is_on_board
        self.profile = remember(bicycle_profile, self.terrain, speed, walker.pedestrian.speed)

    def at_ends(self, ends: Locations, taking: bool) -> list[Approaches]:
        return [stands.doors(self.terrain, ends, taking)]

    def at_stops(self, stops: Locations, taking: bool) -> list[Approaches]:
        if not self.is_parked:
            return [self._remember(stands.doors, self.terrain, stops, taking)]
        found = self._remember(stands.doors_or_bicycle_parking, self.terrain, stops, taking)
        return [found._replace(seconds=_LOCKING)]


def car_profile(walker: Walker) -> Profile:
    return walker.terrain.streets.car._replace(walking_pace=TOP_CAR_SPEED / walker.pedestrian.speed)


class OwnCar(Fleet):
    mode, speed, longest = "car", TOP_CAR_SPEED, LONGEST

    def __init__(self, walker: Walker, remember: Remember, is_parked: bool) -> None:
        """A car that is not parked only sets the rider down, or picks them up."""
        super().__init__(walker, remember)
        self.is_parked = is_parked
        self.profile = car_profile(walker)

    def at_ends(self, ends: Locations, taking: bool) -> list[Approaches]:
        return [stands.kerbs(self.terrain, ends, taking)]

    def at_stops(self, stops: Locations, taking: bool) -> list[Approaches]:
        if not self.is_parked:
            return [self._remember(stands.kerbs, self.terrain, stops, taking)._replace(seconds=_SETTING_DOWN)]
        found = self._remember(stands.park_and_rides, self.terrain, stops, self.walker.pedestrian.max_access, taking)
        return [found._replace(seconds=_PARKING)]
