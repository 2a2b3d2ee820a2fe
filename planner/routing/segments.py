"""The parts of a journey that the search of the timetable does not see. A row of the access table stands for some."""

from typing import NamedTuple

from planner.streets.rides.search import StreetRide
from planner.streets.walker import Walk
from planner.streets.walks import Location


class Visit(NamedTuple):
    """Time at a via place. It covers the walk between the place's stops, if one is needed."""

    seconds: int


class Meeting(NamedTuple):
    """An on-demand ride's pickup or drop-off."""

    location: Location
    member: int  # the stop or zone that the call serves there; NONE on a hop
    share: float  # of a hop: how much of it lies before the location
    call: int  # one of the on-demand calls
    earliest: int  # the call's times, as instants
    latest: int


class OnDemandRide(NamedTuple):
    trip: int  # an on-demand trip
    run: int  # its run in the timetable, or NONE
    day: int  # the service day's ordinal
    pickup: Meeting
    drop_off: Meeting
    seconds: int

    @property
    def origin(self) -> Location:
        return self.pickup.location

    @property
    def destination(self) -> Location:
        return self.drop_off.location


class ChangeOfVehicle(NamedTuple):
    """The change between an on-demand ride and a trip of the timetable. It covers any walk between their stops."""

    origin: Location
    destination: Location
    seconds: int


Segment = Walk | StreetRide | Visit | OnDemandRide | ChangeOfVehicle
