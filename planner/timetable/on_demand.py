"""The tables of on-demand service. feeds/gtfs/on_demand.py says what an on-demand trip is.

Each call of such a trip serves an *area*: a stop, a zone, a group of stops, or the hop from one stop to the next. A
ride goes from a call that picks up to a later call that sets down, and at least one of the two is not a timed call.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import Flag, Float, Int8, Int32, Lists, Texts, layout, layout_of


class OnDemandTrip(NamedTuple):
    line: Int32
    service: Int32
    trip: Int32  # the same trip in the timetable, or NONE
    first_call: Int32
    end_call: Int32
    wheelchair: Int8
    bikes_allowed: Int8
    takes_bicycles: Flag
    has_windows: Flag
    is_scheduled: Flag  # it has a timed call, so it runs at set times and not whenever a rider asks


class OnDemandCall(NamedTuple):
    """Its times are seconds of the service day."""

    trip: Int32  # an on-demand trip
    area: Int32
    earliest: Int32  # the window's start, a timed call's arrival, or the start of a hop
    latest: Int32  # the window's end, a timed call's departure, or the end of a hop
    position: Int32  # in the timetable's trip: of this call, or else of the timed call before it
    position_departure: Int32  # the departure there. A run that leaves there later has its windows later too
    pickup_rule: Int32  # a booking rule, or NONE
    drop_off_rule: Int32
    duration_factor: Float  # with no schedule, a ride from here takes this many times as long as a car,
    duration_offset: Float  # and this many seconds more
    kind: Int8  # TIMED_CALL, WINDOW_CALL or HOP_CALL
    pickup: Int8  # as pickup_type
    drop_off: Int8


class BookingRule(NamedTuple):
    """A number that the rule lacks is NONE."""

    least_notice: Int32  # seconds before the ride
    most_notice: Int32
    last_day: Int32  # days before the ride's service day
    last_time: Int32  # seconds of that day
    start_day: Int32
    start_time: Int32
    service: Int32  # only this service's days are counted


ON_DEMAND_TRIP, ON_DEMAND_CALL, BOOKING_RULE = map(layout_of, (OnDemandTrip, OnDemandCall, BookingRule))
_BOUNDS = {"west": "f8", "south": "f8", "east": "f8", "north": "f8"}
ZONE_RECORD = layout(**_BOUNDS, stop="i4")  # a zone is listed among the stops
HOP = layout(**_BOUNDS, start="f8", end="f8", shape="i4", area="i4")  # `start` and `end` are metres along the shape
# A stop at which a rider can change to or from a ride. `member` is that stop, or else the zone in which it lies.
CHANGE_STOP = layout(area="i4", member="i4", stop="i4")


class BookingRules(NamedTuple):
    notices: np.ndarray  # BOOKING_RULE
    message: Texts
    pickup_message: Texts
    drop_off_message: Texts
    phone_number: Texts
    info_url: Texts
    booking_url: Texts


class OnDemand(NamedTuple):
    trips: np.ndarray  # ON_DEMAND_TRIP
    trip_id: Texts
    headsign: Texts
    calls: np.ndarray  # ON_DEMAND_CALL, in the order of the trips
    calls_in: Lists  # per area: its calls
    areas_of: Lists  # per stop or zone: the areas of which it is a member
    change_stops: np.ndarray  # CHANGE_STOP, sorted by area
    zones: np.ndarray  # ZONE_RECORD, sorted by stop
    outlines: Lists  # per zone: its polygons, as the bytes of WKB
    hops: np.ndarray  # HOP, sorted by area
    booking_rules: BookingRules

    @property
    def exists(self) -> bool:
        return len(self.trips) > 0

    def trip(self, index: int) -> OnDemandTrip:
        return OnDemandTrip._make(self.trips.item(index))

    def call(self, index: int) -> OnDemandCall:
        return OnDemandCall._make(self.calls.item(index))

    def booking_rule(self, index: int) -> BookingRule:
        return BookingRule._make(self.booking_rules.notices.item(index))

    @property
    def members(self) -> np.ndarray:
        """The stops and zones that some call serves."""
        return np.flatnonzero(np.diff(self.areas_of.first))

    def lines_at(self, stops: list[int]) -> set[int]:
        """The lines whose on-demand trips name any of these stops, by itself or in a group."""
        areas = [area for stop in stops for area in self.areas_of[stop].tolist()] if self.exists else []
        return {line for area in areas for line in self.trips["line"][self.calls["trip"][self.calls_in[area]]].tolist()}


_NO_TEXTS, _NO_LISTS = Texts.of([]), Lists(np.empty(0, np.int32), np.zeros(1, np.int64))
NO_ON_DEMAND = OnDemand(
    trips=np.empty(0, ON_DEMAND_TRIP),
    trip_id=_NO_TEXTS,
    headsign=_NO_TEXTS,
    calls=np.empty(0, ON_DEMAND_CALL),
    calls_in=_NO_LISTS,
    areas_of=_NO_LISTS,
    change_stops=np.empty(0, CHANGE_STOP),
    zones=np.empty(0, ZONE_RECORD),
    outlines=_NO_LISTS,
    hops=np.empty(0, HOP),
    booking_rules=BookingRules(np.empty(0, BOOKING_RULE), *[_NO_TEXTS] * 6),
)
