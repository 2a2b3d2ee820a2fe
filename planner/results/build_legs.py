"""Builds the journeys, legs and trips that a rider reads, from the indices and instants of a plan."""

from collections.abc import Mapping
from datetime import date
from typing import Literal

import numpy as np
from msgspec.structs import asdict

from planner.base.arrays import NONE
from planner.base.clock import local, parse_clock, parse_date
from planner.base.effort import Effort
from planner.base.errors import AmbiguousPlace, InputError, UnknownPlace
from planner.base.messages import message, say
from planner.base.spelling import natural
from planner.results.build_runs import BICYCLES, Answer, moved_from, run_calls, run_fields, wheelchair_access
from planner.results.build_street_rides import stand_as_place, street_ride_leg
from planner.results.build_walks import entrances, geometry_and_steps
from planner.results.journey import Journey
from planner.results.leg import Change, Leg, Trip
from planner.routing.extras import other_lines
from planner.routing.plan import AnyRide, OnFoot, OnWheels, Plan, PlannedLeg, PlannedOnDemand, PlannedRide
from planner.routing.router import Router
from planner.streets.pedestrian import TOP_SPEED
from planner.streets.walks import Location
from planner.timetable.directory import Directory
from planner.timetable.entities import Stop
from planner.timetable.live.alerts import find_alerts
from planner.timetable.road_paths import road_path
from planner.timetable.runs import (
    describe_run,
    headsign,
    live_record,
    live_records,
    run_pattern,
    run_stops,
    run_times,
    scheduled_times,
)
from planner.timetable.tables import Timetable

# By GTFS's pickup_type or drop_off_type.
_ARRANGEMENTS: dict[int, Literal["phone_agency", "tell_driver"]] = {2: "phone_agency", 3: "tell_driver"}


def build_journey(router: Router, plan: Plan, missed_arrivals: Mapping[int, int]) -> Journey:
    """`missed_arrivals` maps a leg's index to the arrival of a rider who misses the change into that leg."""
    request, legs = router.request, list[Leg]()
    places = _Places(router, plan)
    rides = [None, *plan.all_rides, None]
    neighbours = zip(rides, rides[2:], strict=False)
    for index, step in enumerate(plan.legs):
        if isinstance(step, OnFoot):
            leg = walk_leg(router, step, places.at(step.walk.origin), places.at(step.walk.destination))
        elif isinstance(step, OnWheels):
            here, there = places.at(step.origin), places.at(step.destination)
            leg = street_ride_leg(router.gazetteer, step, here, there, router.options.details)
        else:
            before, after = next(neighbours)
            if isinstance(step, PlannedOnDemand):
                from planner.results.build_on_demand import on_demand_leg  # it needs shapely, which is slow to import

                leg = on_demand_leg(router, step, places.at(step.origin), places.at(step.destination))
            else:
                leg = _timetabled_leg(router, before, step, after)
            if before and step.change:
                leg.change = Change(
                    _spare_seconds(before, plan.legs[index - 1], step, step.change.seconds), step.change.timed
                )
                if index in missed_arrivals:
                    leg.change.missed_arrival = local(missed_arrivals[index], request.destination.place.timezone)
            if router.options.bicycle_on_board and leg.bicycles == "unknown":
                leg.advice = [*leg.advice, say(message("check_bicycles"))]
        if plan.via_after:
            leg.via = bool(leg.via_stops) or (index + 1 < len(plan.legs) and index + 1 in plan.via_after)
        legs.append(leg)
    first = legs[0].origin if legs else request.origin.place
    last = legs[-1].destination if legs else request.destination.place
    departure, arrival = local(plan.departure, first.timezone), local(plan.arrival, last.timezone)
    return Journey(departure, arrival, plan.arrival - plan.departure, plan.summary.transfers, legs)


def _timetabled_leg(router: Router, before: AnyRide | None, ride: PlannedRide, after: AnyRide | None) -> Leg:
    timetable, directory = router.timetable, router.gazetteer
    stays_on = isinstance(after, PlannedRide) and after.stay_seated
    leg = ride_leg(timetable, directory, ride, router.options.details, router.effort, stays_on)
    if router.options.prefers_best and (lines := other_lines(router, before, ride, after)):
        leg.other_lines = _line_names(directory, ride, lines)
    for position in ride.via_calls:
        leg.via_stops.append(directory.stop(run_stops(timetable, ride.run).item(position)))
    return leg


class _Places:
    """The places at the ends of a plan's legs on the streets, and of its on-demand rides."""

    def __init__(self, router: Router, plan: Plan) -> None:
        self._names = router.gazetteer.names
        self._off_stops = {end.locations[0]: end.place for end in reversed(router.request.ends) if end.is_point}
        if router.options.has_street_rides or router.on_demand:
            self._add_stands_and_roadsides(router, plan)

    def at(self, location: Location) -> Stop:
        return self._off_stops.get(location) or self._names.stop(location.stop)

    def _add_stands_and_roadsides(self, router: Router, plan: Plan) -> None:
        directory, places = router.gazetteer, self._off_stops
        timezone = router.request.origin.place.timezone
        for step in plan.legs:
            if isinstance(step, PlannedRide):
                timezone = directory.stop(step.destination.stop).timezone
            elif isinstance(step, OnWheels):
                for stand in (step.ride.origin, step.ride.destination):
                    if stand.facility or (stand.location.is_point and stand.location not in places):
                        places[stand.location] = stand_as_place(directory, step.ride.fleet, stand, timezone)
            elif isinstance(step, PlannedOnDemand):
                from planner.results.build_on_demand import roadside

                for meeting in (step.ride.pickup, step.ride.drop_off):
                    if meeting.location.is_point and meeting.location not in places:
                        places[meeting.location] = roadside(router.timetable, directory, step.ride, meeting)


def _spare_seconds(before: AnyRide, last_leg: PlannedLeg, ride: AnyRide, needs: int) -> int:
    """The time to spare at the change from the ride `before` to `ride`, which `needs` so many seconds.

    transfers.txt may ask for less time than the walk takes, so the result is never more than the wait after `last_leg`.
    """
    return ride.departure - max(before.arrival + needs, last_leg.arrival)


def _line_names(directory: Directory, ride: PlannedRide, lines: set[int]) -> list[str]:
    """The names of a ride's other lines. A tram may have a bus's number, so a different mode is named too."""
    own, names = directory.line(ride.line), set()
    for line in map(directory.line, lines):
        if (line.mode, line.submode) == (own.mode, own.submode):
            names.add(line.name)
        else:
            names.add(say(message("line_of_mode", mode=line.submode or line.mode, line=line.name)))
    return sorted(names - {own.name}, key=natural)


def walk_leg(router: Router, step: OnFoot, here: Stop, there: Stop) -> Leg:
    walk = step.walk
    seconds = step.arrival - step.departure
    distance = None if (metres := walk.metres) is None else round(metres)
    if distance and distance > seconds * TOP_SPEED:  # transfers.txt allows too little time to walk this far
        distance = None
    leg = Leg(
        origin=here,
        destination=there,
        departure=local(step.departure, here.timezone),
        arrival=local(step.arrival, there.timezone),
        duration=seconds,
        distance=distance,
        estimated=walk.is_estimate,
    )
    leg.exit, leg.entrance = entrances(router.gazetteer, router.walks.walker.terrain, walk)
    if router.options.details:
        leg.stops = []
        leg.geometry, leg.steps = geometry_and_steps(router.gazetteer, router.walks.directions(walk))
    return leg


def ride_leg(
    timetable: Timetable, directory: Directory, ride: PlannedRide, details: bool, effort: Effort, stays_on: bool = False
) -> Leg:
    """`stays_on` says that the rider stays seated for the next ride, and so does not get off."""
    trip, names = timetable.runs["trip"].item(ride.run), directory.names
    stop_pattern = timetable.trips.stop_pattern.item(trip)
    calls, times = timetable.stop_patterns.calls[stop_pattern], run_times(timetable, ride.run, ride.day)
    run = describe_run(timetable, directory, ride.run, ride.day, times.departures.item(0))
    here, there = names.stop(ride.origin.stop), names.stop(ride.destination.stop)
    along = timetable.stop_patterns.metres_of(stop_pattern)
    start, end = along.item(ride.board), along.item(ride.alight)
    leg = Leg(
        **run_fields(run),
        direction=headsign(directory, timetable, trip, ride.board),
        origin=here,
        destination=there,
        departure=local(ride.departure, here.timezone),
        arrival=local(ride.arrival, there.timezone),
        duration=ride.arrival - ride.departure,
        distance=None if here.lat is None or there.lat is None else round(end - start),
        stay_seated=ride.stay_seated,
        stop_count=ride.alight - ride.board,
        pickup=None if ride.stay_seated else _ARRANGEMENTS.get(calls["pickup"].item(ride.board)),
        drop_off=None if stays_on else _ARRANGEMENTS.get(calls["drop_off"].item(ride.alight)),
        wheelchair=_wheelchair(timetable, trip, ride, stays_on),
        bicycles=BICYCLES[timetable.trips.bikes_allowed.item(trip)],
    )
    if run.live and (scheduled := scheduled_times(timetable, ride.run)) is not None:
        leg.scheduled_origin = moved_from(directory, scheduled, ride.board)
        leg.scheduled_destination = moved_from(directory, scheduled, ride.alight)
        expected = times.day_start + scheduled["expected_departure"].item(ride.board)
        if expected > ride.departure:
            leg.expected_departure = local(expected, here.timezone)
        elif scheduled["predicted"].item(ride.board):
            planned = times.day_start + scheduled["departure"].item(ride.board)
            leg.scheduled_departure, leg.delay = local(planned, here.timezone), ride.departure - planned
        if scheduled["predicted"].item(ride.alight):
            planned = times.day_start + scheduled["arrival"].item(ride.alight)
            leg.scheduled_arrival, leg.arrival_delay = local(planned, there.timezone), ride.arrival - planned
    if timetable.live.alerts:
        leg.alerts = find_alerts(timetable.live.alerts, run, (here, there), leg.departure, leg.arrival)
    if details:
        leg.stops = run_calls(timetable, directory, ride.run, ride.day, range(ride.board + 1, ride.alight))
        shape = timetable.stop_patterns.shape.item(stop_pattern)
        if shape != NONE:
            leg.geometry = directory.along(shape, start, end).round(6).tolist()
        else:
            stops = [here, *leg.stops, there]
            leg.geometry = [[stop.lon, stop.lat] for stop in stops if stop.lat is not None and stop.lon is not None]
            if (path := road_path(timetable, directory, ride.run, ride.board, ride.alight, effort)) is not None:
                leg.geometry[1:-1] = path.tolist()  # the ends stay at the stops, where the walks meet them
    return leg


def _wheelchair(timetable: Timetable, trip: int, ride: PlannedRide, stays_on: bool) -> Answer:
    marks = {timetable.trips.wheelchair.item(trip)}
    if not ride.stay_seated:
        marks.add(timetable.stops.wheelchair.item(ride.origin.stop))
    if not stays_on:
        marks.add(timetable.stops.wheelchair.item(ride.destination.stop))
    return wheelchair_access(marks)


def find_trip(
    timetable: Timetable,
    directory: Directory,
    trip_id: str,
    day: str | date | None,
    start: str | None,
    effort: Effort,
    notes: list[str],
) -> Trip:
    """One run of a trip, from its first stop to its last.

    `day` is the service day: by default today, or the nearest day on which the trip runs. `start` picks one run of a
    trip in frequencies.txt.
    """
    calendar, trips = timetable.calendar, _trips_named(timetable, directory, trip_id)
    runs = np.flatnonzero(np.isin(timetable.runs["trip"], trips))
    runs = runs[~live_records(timetable, runs)["seated_only"]]
    services = timetable.forward.run_service[runs]
    asked = parse_date(day, calendar.timezones[timetable.lines.timezone[timetable.trips.line[trips[0]]]])
    nearest = calendar.nearest_service(asked, np.unique(services))
    if nearest is None:
        raise InputError(message("trip_never_runs", trip=trip_id, day=asked))
    if day is not None and nearest != asked:
        raise InputError(message("trip_runs_another_day", trip=trip_id, day=asked, nearest=nearest))
    service_day = nearest.toordinal()
    run = _run_starting_nearest(
        timetable, runs[calendar.running(service_day, services)], parse_clock(start) if start else 0
    )
    ride, live = _whole_ride(timetable, directory, run, service_day), live_record(timetable, run)
    leg = ride_leg(timetable, directory, ride, details=True, effort=effort)
    leg.stops = run_calls(timetable, directory, run, service_day, range(ride.alight + 1))
    return Trip(**asdict(leg), cancelled=live is not None and live.cancelled, notes=notes)


def _whole_ride(timetable: Timetable, directory: Directory, run: int, day: int) -> PlannedRide:
    stops, times = run_stops(timetable, run), run_times(timetable, run, day)
    return PlannedRide(
        run,
        run_pattern(timetable, run).line,
        day,
        board=0,
        alight=len(stops) - 1,
        origin=directory.location(stops.item(0)),
        destination=directory.location(stops.item(-1)),
        departure=times.day_start + times.departures.item(0),
        arrival=times.day_start + times.arrivals.item(-1),
    )


def _trips_named(timetable: Timetable, directory: Directory, trip_id: str) -> list[int]:
    find = timetable.trips.id.find
    trips = find(trip_id) or [trip for full in directory.full_ids(trip_id) for trip in find(full)]
    if not trips and timetable.on_demand.trip_id.find(trip_id):
        raise InputError(message("trip_without_timetable", trip=trip_id))
    if not trips:
        raise UnknownPlace(message("unknown_trip", trip=trip_id), suggestions=[])
    if len(ids := {timetable.trips.id[trip] for trip in trips}) > 1:
        raise AmbiguousPlace(message("ambiguous_trip", ids=sorted(ids)), candidates=[])
    return trips


def _run_starting_nearest(timetable: Timetable, runs: np.ndarray, start: int) -> int:
    """The run whose timetabled start is nearest to `start`. Delays are ignored."""
    starts = live_records(timetable, runs)["start"]
    return runs.item(np.abs(starts - start).argmin())
