"""One system of shared bicycles or scooters at one moment, whichever version of GBFS it came in."""

import math
from decimal import Decimal
from typing import Literal

from msgspec import Struct

_COUNTS_HOLD = 3 * 3600  # seconds before and after the data's time


class VehicleType(Struct, frozen=True, kw_only=True):
    id: str  # empty for a system that lists no types
    listed_id: str  # in the feed and its zones. It differs from `id` only for the loose half of a type that is split
    mode: Literal["bicycle", "scooter"]
    ends_at_dock: bool  # it may be returned to a dock of its system
    ends_on_street: bool  # it may be left on any street that the zones allow
    most_metres: float | None  # its range when it is fully charged. None if it has no motor, or the feed does not say
    price_id: str | None  # a key of the system's `prices`


class Dock(Struct, frozen=True, kw_only=True):
    """An installed station."""

    id: str
    name: str
    lat: float
    lon: float
    vehicles: dict[str, int] | None  # those that can be taken, by the id of their type. None if the dock has no status
    spaces: int | None  # free ones. None if it is not known, or if the dock takes any number
    spaces_by_type: dict[str, int]  # by `listed_id`, where the feed counts a type's free spaces apart
    is_renting: bool
    is_returning: bool
    url: str | None  # to rent here

    @property
    def vehicles_for_rent(self) -> int:
        return sum(self.vehicles.values()) if self.vehicles and self.is_renting else 0

    def spaces_for(self, vehicle_type: VehicleType) -> int | None:
        return self.spaces_by_type.get(vehicle_type.listed_id, self.spaces)


class LooseVehicle(Struct, frozen=True, kw_only=True):
    """A vehicle that stands at no dock, and is neither disabled nor reserved."""

    type_id: str
    lat: float
    lon: float
    metres_left: float | None
    price_id: str | None  # a key of the system's `prices`: the vehicle's own plan, or else its type's
    url: str | None


class Rate(Struct, frozen=True, kw_only=True):
    """A charge for each `interval` that a ride begins between `start` and `end`, all in minutes or in kilometres."""

    amount: Decimal
    start: float
    interval: int  # 0 for a charge that is made once
    end: float | None

    def for_length(self, length: float) -> Decimal:
        charged_length = (length if self.end is None else min(length, self.end)) - self.start
        if charged_length <= 0:
            return Decimal(0)
        return self.amount * (math.ceil(charged_length / self.interval) if self.interval else 1)


class Price(Struct, frozen=True, kw_only=True):
    """A pricing plan."""

    currency: str  # an ISO 4217 code, such as EUR
    base: Decimal  # charged once for a ride
    per_minute: list[Rate] = []
    per_kilometre: list[Rate] = []

    def for_ride(self, seconds: float, metres: float) -> Decimal:
        for_time = sum(rate.for_length(seconds / 60) for rate in self.per_minute)
        for_distance = sum(rate.for_length(metres / 1000) for rate in self.per_kilometre)
        return max(self.base + for_time + for_distance, Decimal(0))  # a rate may be a discount


class Rule(Struct, frozen=True, kw_only=True):
    """What a ride may do. None leaves the matter to a later rule."""

    type_ids: tuple[str, ...] = ()  # the `listed_id` of each type that the rule is for. Empty for all types
    may_start: bool | None = None
    may_end: bool | None = None
    may_ride: bool | None = None
    may_park_on_street: bool | None = None  # the opposite of GBFS's station_parking


class Zone(Struct, frozen=True, kw_only=True):
    # The coordinates of a GeoJSON MultiPolygon, as JSON. Bytes are quick to hash, compare and hand to a worker.
    polygons: bytes
    rules: tuple[Rule, ...]
    start: int | None = None  # in Unix time, as is `end`
    end: int | None = None

    def holds_at(self, instant: float) -> bool:
        return (self.start is None or self.start <= instant) and (self.end is None or instant < self.end)


class System(Struct, frozen=True, kw_only=True):
    name: str
    url: str | None = None  # to rent, where a dock or a vehicle has no link of its own
    as_of: int | None = None  # Unix time of the counts and the vehicles. None if the feed has given none
    types: list[VehicleType] = []  # those that the docks count, and those of the loose vehicles
    docks: list[Dock] = []
    vehicles: list[LooseVehicle] = []
    zones: list[Zone] = []  # in the feed's order, which is their precedence
    global_rules: list[Rule] = []  # for what no zone settles
    prices: dict[str, Price] = {}
    takes_returns_when_full: bool = False
    skipped: dict[str, int] = {}  # broken or unusable entries, by what they are
    error: str | None = None  # why the latest poll failed. The other fields are then the last good poll's, or empty

    def counts_hold_at(self, instant: float) -> bool:
        """Whether the docks' counts and the loose vehicles tell anything about this Unix time."""
        return self.as_of is not None and abs(instant - self.as_of) <= _COUNTS_HOLD
