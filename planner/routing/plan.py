"""A journey as indices and instants: a `JourneySummary` for lists to compare, and a `Plan` with its rides and walks."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from planner.base.arrays import NONE
from planner.kernels.transit.cost import COMFORTABLE, FASTEST, Weights, rank_of, total_cost
from planner.kernels.transit.engine import Found
from planner.kernels.transit.legs import CHANGE, FROM_STOP, RIDE, STAY_SEATED, TIMED_CHANGE, TO_STOP, LegRow
from planner.routing.access import AccessTable
from planner.routing.cursor import ListPosition
from planner.routing.request import Request
from planner.routing.segments import ChangeOfVehicle, OnDemandRide, Segment, Visit
from planner.streets.rides.search import StreetRide
from planner.streets.walker import Walk, Walker
from planner.streets.walks import Location
from planner.timetable.directory import Directory
from planner.timetable.runs import run_stops, trip_calls
from planner.timetable.tables import Timetable


class PlannedChange(NamedTuple):
    seconds: int  # the time that the change needs
    timed: bool  # the onward vehicle waits


class PlannedRide(NamedTuple):
    run: int
    line: int
    day: int  # the service day's ordinal
    board: int  # position in the trip
    alight: int
    origin: Location
    destination: Location
    departure: int
    arrival: int
    stay_seated: bool = False  # the rider stays on board from the previous ride
    change: PlannedChange | None = None  # the change from the previous ride
    via_calls: tuple[int, ...] = ()  # the positions at which it passes a via place with the rider on board


class OnFoot(NamedTuple):
    walk: Walk
    departure: int
    arrival: int

    @property
    def origin(self) -> Location:
        return self.walk.origin

    @property
    def destination(self) -> Location:
        return self.walk.destination


class OnWheels(NamedTuple):
    ride: StreetRide
    departure: int
    arrival: int

    @property
    def origin(self) -> Location:
        return self.ride.origin.location

    @property
    def destination(self) -> Location:
        return self.ride.destination.location


class PlannedOnDemand(NamedTuple):
    """An on-demand ride in a plan."""

    ride: OnDemandRide
    line: int
    departure: int
    arrival: int
    change: PlannedChange | None  # the change from the previous ride, if this ride can be missed

    @property
    def origin(self) -> Location:
        return self.ride.origin

    @property
    def destination(self) -> Location:
        return self.ride.destination


AnyRide = PlannedRide | PlannedOnDemand
PlannedLeg = AnyRide | OnFoot | OnWheels


class VehicleId(NamedTuple):
    """What identifies the vehicle of a ride."""

    run: int  # NONE for an on-demand trip with no timetable
    day: int  # an index into the question's service days
    on_demand_trip: int = NONE  # set only if there is no run


class JourneySummary(NamedTuple):
    """A journey with just what a list needs to judge it. It becomes a `Plan` only when its legs are needed."""

    start: int  # seconds from the asked instant, in the request's direction
    end: int
    cost: int  # under the rider's weights
    transfers: int
    walking: int  # seconds
    spare: int  # seconds to spare at the tightest change, capped at COMFORTABLE
    vehicles: list[VehicleId]  # of each ride
    rank: tuple[int, ...]  # a sort key: the cost, then the tie-breakers. The lowest is preferred
    found: Found
    segments: Sequence[Segment] = ()  # only for a journey that has no ride on the timetable

    @classmethod
    def of(cls, found: Found, weights: Weights) -> "JourneySummary":
        totals = found.totals
        cost, transfers = total_cost(totals, weights), max(totals.vehicles - 1, 0)
        rank = rank_of(cost, totals.end, transfers, totals.start, totals.walking, totals.spare, totals.aboard)
        vehicles = [VehicleId(leg.number, leg.day) for leg in found.legs if leg.kind == RIDE]
        spare = min(totals.spare, COMFORTABLE)
        return cls(totals.start, totals.end, cost, transfers, totals.walking, spare, vehicles, rank, found)

    @property
    def duration(self) -> int:
        return self.end - self.start

    def cost_under(self, weights: Weights) -> int:
        return total_cost(self.found.totals, weights)

    def turned(self) -> "JourneySummary":
        """This fastest journey in the opposite direction of time: its start and end are swapped and negated."""
        totals = self.found.totals._replace(start=-self.end, end=-self.start)
        turned = JourneySummary.of(self.found._replace(totals=totals), FASTEST)
        return turned._replace(vehicles=self.vehicles, segments=self.segments)


# An entry of a list: its journey (None if that is left out), and the position from which to go on (None at the end).
ListEntry = tuple[JourneySummary | None, ListPosition | None]


def preferred(summaries: Iterable[JourneySummary]) -> JourneySummary:
    return min(summaries, key=lambda summary: summary.rank)


class Plan(NamedTuple):
    summary: JourneySummary
    departure: int
    arrival: int
    legs: list[PlannedLeg]  # empty for a rider who is already there
    via_after: list[int]  # for each via place, the number of legs that start before it

    @property
    def rides(self) -> list[PlannedRide]:
        """The rides from stop to stop on the timetable."""
        return [leg for leg in self.legs if isinstance(leg, PlannedRide)]

    @property
    def on_demand_rides(self) -> list[PlannedOnDemand]:
        return [leg for leg in self.legs if isinstance(leg, PlannedOnDemand)]

    @property
    def all_rides(self) -> list[AnyRide]:
        """The rides on the timetable and on demand."""
        return [leg for leg in self.legs if isinstance(leg, AnyRide)]

    @property
    def walks(self) -> list[Walk]:
        return [leg.walk for leg in self.legs if isinstance(leg, OnFoot)]

    @property
    def street_rides(self) -> list[StreetRide]:
        return [leg.ride for leg in self.legs if isinstance(leg, OnWheels)]


class PlanBuilder:
    """Gathers the legs of one plan, in the order of time."""

    def __init__(self, request: Request, timetable: Timetable, directory: Directory, walker: Walker) -> None:
        self._request, self._timetable, self._directory, self._walker = request, timetable, directory, walker
        self._legs, self._via_after = list[PlannedLeg](), list[int]()
        self._here = request.origin.locations  # where the legs so far have brought the rider
        self._is_visiting = False  # the rider is at a via place, and no leg has left it yet
        self._change: PlannedChange | None = None  # a change to or from an on-demand ride, until its next ride is added

    def add_rows(self, rows: Sequence[LegRow], access: AccessTable, days: range) -> None:
        """Add the legs that the search found. A row that leads to a ride is added with it, since it needs its stop."""
        instant = self._request.instant
        for before, row in pairwise(rows):
            if row.kind == RIDE:
                ride = self._ride_of(row, before, days)
                if before.kind == TO_STOP:
                    self.add_segments(access.to_stops.segments(before.number, ride.origin), instant + before.departure)
                elif not ride.stay_seated:
                    self._add_walk_of_change(self._here[0], ride.origin, ride.departure)
                self._add_ride(ride, row.vias)
            elif row.kind == FROM_STOP:
                self.add_segments(access.from_stops.segments(row.number, self._here[0]), instant + row.departure)

    def add_segments(self, segments: Sequence[Segment], instant: int) -> None:
        for segment in segments:
            if isinstance(segment, Visit):
                self._via_after.append(len(self._legs))
                self._is_visiting = True
            elif isinstance(segment, StreetRide):
                self._end_visit([segment.origin.location], instant)
                self._legs.append(OnWheels(segment, instant, instant + segment.seconds))
                self._here = [segment.destination.location]
            elif isinstance(segment, OnDemandRide):
                self._add_on_demand_ride(segment, instant)
            elif isinstance(segment, ChangeOfVehicle):
                self._add_walk_of_change(segment.origin, segment.destination, instant + segment.seconds)
                self._change = PlannedChange(segment.seconds, timed=False)
            else:
                self._add_walk(segment, instant, instant + segment.seconds)
            instant += segment.seconds

    def plan(self, summary: JourneySummary) -> Plan:
        request = self._request
        departure, arrival = request.instants(summary.start, summary.end)
        self._end_visit(request.destination.locations, arrival)
        return Plan(summary, departure, arrival, self._legs, self._via_after)

    def _ride_of(self, row: LegRow, before: LegRow, days: range) -> PlannedRide:
        timetable, location, instant = self._timetable, self._directory.location, self._request.instant
        run, trip = row.number, timetable.runs["trip"].item(row.number)
        line, stops = timetable.trips.line.item(trip), trip_calls(timetable, trip)["stop"]
        origin, destination = location(stops.item(row.board)), location(stops.item(row.alight))
        departure, arrival = instant + row.departure, instant + row.arrival
        stay_seated, change = before.kind == STAY_SEATED, None
        if before.kind in (CHANGE, TIMED_CHANGE):
            change = PlannedChange(before.needs, before.kind == TIMED_CHANGE)
        day, board, alight = days[row.day], row.board, row.alight
        return PlannedRide(run, line, day, board, alight, origin, destination, departure, arrival, stay_seated, change)

    def _add_walk(self, walk: Walk, departure: int, arrival: int) -> None:
        if not walk.stays_put:
            self._end_visit([walk.origin], departure)
            self._legs.append(OnFoot(walk, departure, arrival))
            self._here = [walk.destination]

    def _add_walk_of_change(self, here: Location, there: Location, latest: int) -> None:
        """The walk starts when the last ride ends. transfers.txt may allow less time than it takes."""
        if here.stop == there.stop != NONE:
            return
        walk, departure = self._walker.known([here], [there]), self._legs[-1].arrival
        self._add_walk(walk, departure, min(departure + walk.seconds, latest))

    def _add_on_demand_ride(self, ride: OnDemandRide, departure: int) -> None:
        trip = self._timetable.on_demand.trip(ride.trip)
        change = self._change if trip.is_scheduled else None  # a flexible ride is booked to meet the rider
        self._legs.append(PlannedOnDemand(ride, trip.line, departure, departure + ride.seconds, change))
        self._here, self._change = [ride.destination], None

    def _add_ride(self, ride: PlannedRide, vias: int) -> None:
        if self._change:
            ride, self._change = ride._replace(change=self._change), None
        self._end_visit([ride.origin], ride.departure)
        self._legs.append(self._with_via_calls(ride, vias) if vias else ride)
        self._here = [ride.destination]

    def _end_visit(self, onward: list[Location], instant: int) -> None:
        """A rider who leaves a via place from another of its stops walks across it, just in time."""
        if self._is_visiting and self._here != onward:
            walk = self._walker.known(self._here, onward)
            if not walk.stays_put:
                self._legs.append(OnFoot(walk, instant - walk.seconds, instant))
        self._is_visiting = False

    def _with_via_calls(self, ride: PlannedRide, vias: int) -> PlannedRide:
        """The ride with its `via_calls`. It passes the next `vias` via places, each at its first call there."""
        stop_group, on_board, position = self._timetable.stops.stop_group, [], ride.board
        stop_groups = stop_group[run_stops(self._timetable, ride.run)].tolist()
        for place in self._request.via[len(self._via_after) :][:vias]:
            while stop_groups[position] not in stop_group[place.platforms]:
                position += 1
            has_ride_started = position > ride.board
            self._via_after.append(len(self._legs) + 1 if has_ride_started else len(self._legs))
            if ride.board < position < ride.alight:
                on_board.append(position)
        return ride._replace(via_calls=tuple(on_board))
