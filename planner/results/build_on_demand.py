"""Builds what a rider reads of on-demand service: a leg of a journey, and the services that a board mentions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import shapely

from planner.base.arrays import NONE
from planner.base.clock import local
from planner.base.geo import metres_along
from planner.base.messages import Message, message, say
from planner.feeds.gtfs.codes import HOP_CALL, PHONE_AGENCY, TELL_DRIVER, TIMED_CALL, WINDOW_CALL, ZONE
from planner.feeds.gtfs.translated import STOP_NAME
from planner.options import Options
from planner.places.ends import End
from planner.results.build_runs import BICYCLES, run_calls, run_fields, wheelchair_access
from planner.results.leg import Arrangement, Leg
from planner.results.on_demand import Booking, Hours, OnDemandService, ServiceKind, Zone, kind_of
from planner.routing.on_demand import booking
from planner.routing.on_demand.meeting_points import Areas
from planner.routing.on_demand.rides import OnDemandRides, Span
from planner.routing.plan import PlannedOnDemand
from planner.routing.router import Router
from planner.routing.segments import Meeting, OnDemandRide
from planner.streets.paths import polyline_of
from planner.streets.rides.drives import driving_path
from planner.streets.walker import Walker
from planner.streets.walks import Locations
from planner.timetable.directory import Directory
from planner.timetable.entities import Run, Stop
from planner.timetable.live.alerts import find_alerts
from planner.timetable.runs import describe_run, headsign, run_stops, run_times
from planner.timetable.tables import Timetable

_TOLERANCE = 5e-5  # degrees by which a drawn zone's outline may stray


class _RideEnd(NamedTuple):
    """What a call asks of a rider who gets on there, or of one who gets off."""

    is_pickup: bool
    kind: int  # the call's
    arrangement: int  # as pickup_type
    rule: int

    @classmethod
    def of(cls, timetable: Timetable, index: int, is_pickup: bool) -> "_RideEnd":
        call = timetable.on_demand.call(index)
        if is_pickup:
            return cls(is_pickup, call.kind, call.pickup, call.pickup_rule)
        return cls(is_pickup, call.kind, call.drop_off, call.drop_off_rule)

    @property
    def must_be_booked(self) -> bool:
        return self.rule != NONE or self.arrangement == PHONE_AGENCY

    @property
    def advice(self) -> Arrangement:
        if self.must_be_booked:
            return "phone_agency"
        if self.kind == HOP_CALL and self.is_pickup:
            return "hail"
        return "tell_driver" if self.kind == HOP_CALL or self.arrangement == TELL_DRIVER else None


def on_demand_leg(router: Router, step: PlannedOnDemand, here: Stop, there: Stop) -> Leg:
    timetable, directory, ride, details = router.timetable, router.gazetteer, step.ride, router.options.details
    trip, run = timetable.on_demand.trip(ride.trip), _run_of(timetable, directory, ride)
    pickup = _RideEnd.of(timetable, ride.pickup.call, is_pickup=True)
    drop_off = _RideEnd.of(timetable, ride.drop_off.call, is_pickup=False)
    kind, passed = kind_of(trip), _positions_passed(timetable, ride)
    stops = run_calls(timetable, directory, ride.run, ride.day, passed) if passed else []
    path = _path(router, ride, kind, stops)
    members = [each.member for each in (ride.pickup, ride.drop_off) if each.member != NONE]
    leg = Leg(
        **run_fields(run),
        direction=_direction(timetable, directory, ride),
        origin=here,
        destination=there,
        departure=local(step.departure, here.timezone),
        arrival=local(step.arrival, there.timezone),
        duration=ride.seconds,
        distance=round(metres_along(np.fliplr(path))[-1]) if len(path) > 1 else None,
        approximate=True,
        pickup=pickup.advice,
        drop_off=drop_off.advice,
        wheelchair=wheelchair_access({trip.wheelchair, *_wheelchair_marks(timetable, members)}),
        bicycles=BICYCLES[trip.bikes_allowed],
    )
    leg.mode, leg.submode, leg.trip_start = "on_demand", None, run.start or None
    first = last = step.departure
    if pickup.kind == WINDOW_CALL:
        first, last = ride.pickup.earliest, ride.pickup.latest
    hours = Hours(local(first, here.timezone), local(last, here.timezone))
    terms = _Terms(timetable, directory, trip.line, ride.day, router.request.booked_at, here.timezone)
    summary = message(f"ride_{kind}", line=run.line.name, mode=run.line.mode, seconds=ride.seconds)
    if leg.direction and kind != "flexible":
        summary = message("ride_towards", ride=summary, direction=leg.direction)
    zones = zones_of(directory, members, details)
    leg.on_demand = terms.service(kind, summary, [hours], terms.booking([pickup, drop_off], step.departure), zones)
    leg.advice = list(map(say, _advice(kind, pickup, drop_off, hours)))
    if timetable.live.alerts:
        leg.alerts = find_alerts(timetable.live.alerts, run, (here, there), leg.departure, leg.arrival)
    if details:
        leg.stops, leg.geometry = stops, path.round(6).tolist()
    return leg


def roadside(timetable: Timetable, directory: Directory, ride: OnDemandRide, meeting: Meeting) -> Stop:
    """The place on a hop at which a vehicle is hailed or left."""
    position, stops = timetable.on_demand.call(meeting.call).position, run_stops(timetable, ride.run)
    before, after = (directory.stop(stops.item(each)) for each in (position, position + 1))
    name = say(message("roadside_between", before=before.name, after=after.name))
    return Stop(None, name, meeting.location.lat, meeting.location.lon, before.timezone, kind="point")


def fare_stops(timetable: Timetable, ride: OnDemandRide) -> list[int]:
    """The stops and zones by which a ride is priced. A rider who uses a part of a hop pays for all of it."""
    passed = _positions_passed(timetable, ride)
    stops = run_stops(timetable, ride.run).tolist() if ride.run != NONE else []
    first = stops[passed.start - 1] if ride.pickup.member == NONE else ride.pickup.member
    last = stops[passed.stop] if ride.drop_off.member == NONE else ride.drop_off.member
    return [first, *stops[passed.start : passed.stop], last]


def _run_of(timetable: Timetable, directory: Directory, ride: OnDemandRide) -> Run:
    if ride.run != NONE:
        start = run_times(timetable, ride.run, ride.day).departures.item(0)
        return describe_run(timetable, directory, ride.run, ride.day, start)
    line = directory.line(timetable.on_demand.trip(ride.trip).line)
    return Run(line, timetable.on_demand.trip_id[ride.trip], date.fromordinal(ride.day))


def _direction(timetable: Timetable, directory: Directory, ride: OnDemandRide) -> str | None:
    service = timetable.on_demand
    if ride.run == NONE:
        return service.headsign[ride.trip] or None
    return headsign(directory, timetable, service.trip(ride.trip).trip, service.call(ride.pickup.call).position)


def _positions_passed(timetable: Timetable, ride: OnDemandRide) -> range:
    """The positions, in the run's trip, of the timed calls between the pickup and the drop-off."""
    if ride.run == NONE:
        return range(0)
    calls = timetable.on_demand.calls[ride.pickup.call : ride.drop_off.call]
    passed = calls["position"][1:][calls["kind"][1:] == TIMED_CALL]
    first = passed.item(0) if len(passed) else timetable.on_demand.call(ride.pickup.call).position + 1
    return range(first, first + len(passed))


def _wheelchair_marks(timetable: Timetable, members: list[int]) -> list[int]:
    stops = timetable.stops
    return [stops.wheelchair.item(each) for each in members if stops.kind[each] != ZONE]


def _path(router: Router, ride: OnDemandRide, kind: ServiceKind, passed: Iterable[Stop]) -> np.ndarray:
    """Rows of longitude and latitude: along a hailed trip's shape, or a car's way, or else from stop to stop."""
    timetable = router.timetable
    if kind == "hail":
        stop_pattern = timetable.trips.stop_pattern.item(timetable.on_demand.trip(ride.trip).trip)
        metres = timetable.stop_patterns.metres_of(stop_pattern)
        positions = [timetable.on_demand.call(each.call).position + each.share for each in (ride.pickup, ride.drop_off)]
        start, end = np.interp(positions, np.arange(len(metres)), metres)
        return router.gazetteer.along(timetable.stop_patterns.shape.item(stop_pattern), start, end)
    between = np.array([(each.lon, each.lat) for each in passed], float).reshape(-1, 2)
    if not len(between) and (drive := driving_path(router.walks.walker, ride.origin, ride.destination)):
        between = polyline_of(timetable.streets.way_index, drive)[0]
    path = np.vstack([(ride.origin.lon, ride.origin.lat), between, (ride.destination.lon, ride.destination.lat)])
    return path[~np.isnan(path[:, 0])]


def _advice(kind: ServiceKind, pickup: _RideEnd, drop_off: _RideEnd, hours: Hours) -> Iterator[Message]:
    if kind == "flexible":
        yield message("picks_up_between", start=hours.start, end=hours.end)
    elif pickup.kind == WINDOW_CALL:
        yield message("be_ready_from", start=hours.start, end=hours.end)
    for action, end in (("board", pickup), ("get_off", drop_off)):
        if end.advice and not end.must_be_booked:
            yield message(f"arrange_{action}_{end.advice}")


def zones_of(directory: Directory, members: Iterable[int], with_geometry: bool) -> list[Zone]:
    """The zones among these stops and zones."""
    stops, zones = directory.timetable.stops, []
    for member in dict.fromkeys(each for each in members if stops.kind[each] == ZONE):
        zone = Zone(directory.names.of_record(STOP_NAME, stops.id[member], stops.name[member]) or None)
        if with_geometry:
            zone.geometry = drawn_outline(directory, [member])
        zones.append(zone)
    return zones


def drawn_outline(directory: Directory, zones: list[int]) -> dict[str, Any]:
    """The zones together as a GeoJSON geometry, simplified for a map."""
    outline = shapely.simplify(shapely.union_all(directory.remember(Areas, directory).outlines_of(zones)), _TOLERANCE)
    return shapely.geometry.mapping(shapely.orient_polygons(shapely.transform(outline, lambda xy: xy.round(6))))


class _Terms(NamedTuple):
    """Describes one line's service on one day."""

    timetable: Timetable
    directory: Directory
    line: int
    day: int
    booked_at: int | None
    timezone: str  # in which times are shown

    def service(
        self, kind: ServiceKind, summary: Message, hours: list[Hours], booked: Booking | None, zones: list[Zone]
    ) -> OnDemandService:
        line, lines = self.directory.line(self.line), self.timetable.lines
        return OnDemandService(
            line=line.name,
            line_id=line.id,
            agency=line.agency.name,
            kind=kind,
            summary=say(summary),
            hours=hours,
            booking=booked,
            description=lines.description[self.line] or None,
            restricted=bool(lines.is_restricted[self.line]),
            zones=zones,
        )

    def booking(self, ends: list[_RideEnd], start: int | None) -> Booking | None:
        """The booking of a ride that begins at the instant `start`. With None, of any ride of the day."""
        if not (ends := [end for end in ends if end.must_be_booked]):
            return None
        calendar, texts = self.timetable.calendar, self.timetable.on_demand.booking_rules
        numbers = list(dict.fromkeys(end.rule for end in ends if end.rule != NONE))
        rules = [self.timetable.on_demand.booking_rule(number) for number in numbers]
        when = calendar, calendar.timezones[self.timetable.lines.timezone[self.line]], self.day, start
        deadline = min(filter(None, (booking.deadline(rule, *when) for rule in rules)), default=None)
        opens = max(filter(None, (booking.opening(rule, *when) for rule in rules)), default=None)
        if opens and self.booked_at and opens <= self.booked_at:
            opens = None
        sentences = [self._by_when(deadline, max((rule.least_notice for rule in rules), default=0))]
        if opens:
            sentences.append(message("booking_opens", time=local(opens, self.timezone)))

        def first_of(column: Any) -> str | None:
            return next(filter(None, (column[number] for number in numbers)), None)

        return Booking(
            text=say(message("sentences", sentences=sentences)),
            deadline=local(deadline, self.timezone) if deadline else None,
            opens=local(opens, self.timezone) if opens else None,
            phone=first_of(texts.phone_number) or self.directory.line(self.line).agency.phone or None,
            url=first_of(texts.booking_url),
            info_url=first_of(texts.info_url),
            message=" ".join(dict.fromkeys(filter(None, self._messages(ends)))) or None,
        )

    def _by_when(self, deadline: int | None, notice: int) -> Message:
        if deadline:
            return message("book_by", time=local(deadline, self.timezone))
        return message("book_ahead", seconds=notice) if notice > 0 else message("must_be_booked")

    def _messages(self, ends: list[_RideEnd]) -> Iterator[str]:
        """A rule has a message for a ride that is booked at both ends, and may have others for one end alone."""
        texts = self.timetable.on_demand.booking_rules
        for end in (end for end in ends if end.rule != NONE):
            own = (texts.pickup_message if end.is_pickup else texts.drop_off_message)[end.rule]
            yield (own or texts.message[end.rule]) if len(ends) == 1 else (texts.message[end.rule] or own)


def services_at(
    timetable: Timetable, directory: Directory, end: End, options: Options, asked: int, arriving: bool, metres: int
) -> list[OnDemandService]:
    """Each line that serves a place on demand, once, with the hours of its first day from the `asked` instant on.

    A point is served from up to `metres` away, and a stop only if it is served itself.
    """
    service, last = timetable.on_demand, options.within_seconds
    days = timetable.calendar.service_days(asked, asked + last)
    walker = directory.walker(options)
    walker = Walker(walker.terrain, walker.pedestrian._replace(max_access=metres, max_walk=0, widens=False))
    rules = directory.rules(timetable.calendar, options, days, asked)
    finder = OnDemandRides(timetable, directory, walker, rules, Span(asked, days, 0, last), booked_at=None)
    points = finder.areas.meeting_points(walker, Locations.of(end.locations), inward=arriving)
    point, dated, calls = finder.calls_at(points, picking_up=not arriving)
    trips, kinds = service.trips[dated["trip"]], service.calls["kind"][calls["call"]]
    # A stop of a bus that can be hailed has ordinary departures, and needs no mention.
    is_on_demand = ((kinds != TIMED_CALL) | trips["has_windows"]) & finder.have_rides(calls["call"], not arriving)
    by_line = defaultdict(list)
    for row in np.flatnonzero(is_on_demand).tolist():
        by_line[trips["line"].item(row)].append(row)
    found = []
    for line, rows in sorted(by_line.items()):
        is_to_come = (calls["latest"][rows] >= 0) & (calls["earliest"][rows] <= last)
        if not is_to_come.any():
            continue
        day = int(dated["day"][rows][is_to_come].min())
        own = np.array(rows)[dated["day"][rows] == day]
        own = own[np.lexsort((calls["earliest"][own], kinds[own] == TIMED_CALL))]
        kind, timezone = kind_of(service.trip(dated["trip"].item(own[0]))), end.place.timezone
        spans = _joined(calls[own], across_gaps=kind != "flexible")
        hours = [Hours(local(asked + first, timezone), local(asked + final, timezone)) for first, final in spans]
        summary = message(
            f"service_{kind}",
            line=directory.line(line).name,
            mode=directory.line(line).mode,
            hours=[message("hours", start=each.start, end=each.end) for each in hours],
            day=hours[0].start,
        )
        terms = _Terms(timetable, directory, line, day, options.booking_instant(asked, timezone), timezone)
        here = calls["call"][own[:1]]
        ends = [_RideEnd.of(timetable, here.item(), not arriving)]
        if not ends[0].must_be_booked:  # as at a stop, from which only the way into a zone is booked
            ends = [
                _RideEnd.of(timetable, call, arriving) for call in finder.other_ends(here, not arriving)[1].tolist()
            ]
        booked = terms.booking([end for end in ends if end.must_be_booked][:1], start=None)
        members = [each for each in points["member"][point[own]].tolist() if each != NONE]
        found.append(terms.service(kind, summary, hours, booked, zones_of(directory, members, with_geometry=True)))
    return found


def _joined(calls: np.ndarray, across_gaps: bool) -> list[list[int]]:
    """The calls' times as spans, each a start and an end. Spans that touch are joined."""
    spans: list[list[int]] = []
    for start, end in sorted(calls[["earliest", "latest"]].tolist()):
        if spans and (across_gaps or start <= spans[-1][1]):
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    return spans
