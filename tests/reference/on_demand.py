"""Journeys with on-demand rides, found by listing every such ride and trying it beside every run.

A feed is its tables, and under "locations" the features of locations.geojson. There is no street map.
"""

from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cache, cached_property
from itertools import count, pairwise, product
from math import ceil, cos, floor, inf, radians
from typing import NamedTuple

from shapely import LineString, Point
from shapely.geometry import shape

from .best import USUAL, EndsQuery
from .brute import instant, stay_on
from .calls import DAY, HOUR, is_flex, seconds, starts
from .check import check_runs, read_leg
from .query import ROUNDING_NOISE, Query
from .stops import haversine, is_point
from .timetable import Timetable, group

CAR_DETOUR, CAR_SPEED = 1.3, 9
USUAL_FACTOR, USUAL_OFFSET = 1.3, 300
TOO_CLOSE_TO_HAIL = 30  # metres along a hop from either of its stops
HAIL_SLACK = 2  # seconds. Ways to project a point differ by centimetres, which can tip a time that is rounded
ON_DEMAND_PENALTY = 6000  # in tenths of a second, like all burdens
SAFE_SPARE = 90
METRES_PER_DEGREE = 111_194.93


class Access(NamedTuple):
    """What a row says about getting on, or about getting off."""

    is_allowed: bool
    needs_booking: bool
    rule: dict | None


class Row(NamedTuple):
    """Where and when a trip serves riders: a row of stop_times.txt, or a hop on which it can be hailed."""

    kind: str  # call, stop, group, zone or hop
    order: int
    start: int  # the window's start, or the departure; in seconds of the service day
    end: int  # the window's end, or the arrival
    pickup: Access
    drop_off: Access
    stops: tuple = ()
    zone: object = None
    path: tuple = ()  # a hop's positions


class Meeting(NamedTuple):
    """A place at which a rider meets the vehicle of a row. On a hop, its times are those at that place."""

    row: Row
    location: object
    walk: int  # seconds from the origin, or to the destination
    order: float
    start: int
    end: int


class Ride(NamedTuple):
    """A ride on one run that may start at any instant from `first_start` to `last_start`."""

    trip: object
    pickup: Meeting
    drop_off: Meeting
    first_start: int
    last_start: int
    duration: int


class Label(NamedTuple):
    """A journey so far. Of two riders on one hop, the one with the lesser label is kept."""

    cost: int
    departure: int
    penalty: int


class Journey(NamedTuple):
    departure: int
    arrival: int
    transfers: int
    penalty: int  # its burden, less the part for time


class Trip:
    """A trip with a window, or with a hop on which it can be hailed."""

    def __init__(self, reference, row, stop_times):
        self.reference, self.row, self.id = reference, row, row["trip_id"]
        self.stop_times = sorted(stop_times, key=lambda each: int(each["stop_sequence"]))
        self.rows = [self.read_row(order, each) for order, each in enumerate(self.stop_times)]
        self.calls = [each for each in self.rows if each.kind == "call"]
        if len(self.calls) == len(self.rows) and row.get("shape_id"):
            self.rows += self.hops()

    def read_row(self, order, row):
        reference = self.reference
        name = row.get("location_id") or row.get("location_group_id") or row["stop_id"]
        access = [self.read_access(row, side) for side in ("pickup", "drop_off")]
        if not is_flex(row):
            return Row("call", order, seconds(row["departure_time"]), seconds(row["arrival_time"]), *access, (name,))
        window = seconds(row["start_pickup_drop_off_window"]), seconds(row["end_pickup_drop_off_window"])
        if name in reference.zones:
            return Row("zone", order, *window, *access, zone=reference.zones[name])
        if name in reference.groups:
            return Row("group", order, *window, *access, tuple(each["stop_id"] for each in reference.groups[name]))
        return Row("stop", order, *window, *access, (name,))

    def read_access(self, row, side):
        kind = row.get(f"{side}_type") or "0"
        if kind == "0" and is_flex(row):
            kind = "2"
        rule = self.reference.booking_rules.get(row.get(f"{side}_booking_rule_id"))
        return Access(is_allowed=kind != "1", needs_booking=kind == "2" or rule is not None, rule=rule)

    def hops(self):
        """The hops between calls. Each stop must be a point of the shape, which then needs no matching."""
        timetable = self.reference.timetable
        points = sorted(self.reference.shapes[self.row["shape_id"]], key=lambda each: int(each["shape_pt_sequence"]))
        path = [(float(each["shape_pt_lat"]), float(each["shape_pt_lon"])) for each in points]
        found = []
        for call, following in pairwise(self.calls):
            path = path[path.index(timetable.stops.position(call.stops[0])) :]
            hop = tuple(path[: path.index(timetable.stops.position(following.stops[0])) + 1])
            access = []
            for column in ("continuous_pickup", "continuous_drop_off"):
                kind = self.stop_times[call.order].get(column) or timetable.route(self.id).get(column) or "1"
                access.append(Access(is_allowed=kind != "1", needs_booking=kind == "2", rule=None))
            found.append(Row("hop", call.order, call.start, following.end, *access, path=hop))
        return found

    def shifts(self):
        """What each of a day's runs adds to the written times."""
        headways = self.reference.timetable.frequencies.get(self.id)
        if not headways:
            return [0]
        return [start - self.calls[0].start for row in headways for start in starts(row)]

    @cached_property
    def factor_and_offset(self):
        for row, unit in ((self.row, 1), (self.stop_times[0], 60)):
            factor, offset = row.get("safe_duration_factor"), row.get("safe_duration_offset")
            if factor or offset:
                return float(factor or 1), float(offset or 0) * unit
        return USUAL_FACTOR, USUAL_OFFSET

    def driving_time(self, metres):
        factor, offset = self.factor_and_offset
        return ceil(factor * CAR_DETOUR * metres / CAR_SPEED + offset - ROUNDING_NOISE)


class WholeTimetable(Timetable):
    """A timetable in which filters and transfers.txt find the on-demand trips too. They add no runs."""

    def __init__(self, tables):
        super().__init__(tables)
        self.trips = {row["trip_id"]: row for row in tables["trips"]}
        self.timetabled = Timetable(tables)
        self.services = cache(self.services)

    def runs_on(self, day):
        return self.timetabled.runs_on(day)

    def seated_links(self, day):
        return self.timetabled.seated_links(day)


class OnDemandReference:
    def __init__(self, tables):
        tables = defaultdict(list, tables)
        self.timetable = WholeTimetable(tables)
        self.zones = {feature["id"]: shape(feature["geometry"]) for feature in tables["locations"]}
        self.groups = group(tables["location_group_stops"], lambda row: row["location_group_id"])
        self.shapes = group(tables["shapes"], lambda row: row["shape_id"])
        self.booking_rules = {row["booking_rule_id"]: row for row in tables["booking_rules"]}
        stop_times = group(tables["stop_times"], lambda row: row["trip_id"])
        trips = [
            Trip(self, row, stop_times[row["trip_id"]]) for row in tables["trips"] if is_on_demand(row, stop_times)
        ]
        self.trips = {trip.id: trip for trip in trips}

    def query(self, origin, destination, **options):
        return OnDemandQuery(self, origin, destination, **options)

    def served_stops_in(self, zone):
        return [stop for stop in sorted(self.timetable.served) if self.is_inside(stop, zone)]

    def is_inside(self, location, zone):
        lat, lon = self.timetable.stops.position(location)
        return zone.contains(Point(lon, lat))

    def day_zero(self, day):
        noon = datetime(day.year, day.month, day.day, 12, tzinfo=self.timetable.zone)
        return instant(noon) - 12 * HOUR

    def earliest_start(self, access, day, booked_at):
        """The first instant at which a ride of this service day can start. Infinity if it is too late to book."""
        if not access.needs_booking:
            return -inf
        rule = access.rule or {}
        if rule.get("prior_notice_last_day") and booked_at > self.deadline(rule, day):
            return inf
        return booked_at + 60 * int(rule.get("prior_notice_duration_min") or 0)

    def deadline(self, rule, day):
        service, days_left = rule.get("prior_notice_service_id"), int(rule["prior_notice_last_day"])
        while days_left:
            day -= timedelta(1)
            if not service or service in self.timetable.services(day):
                days_left -= 1
        return self.day_zero(day) + seconds(rule["prior_notice_last_time"])


def is_on_demand(trip, stop_times):
    return bool(trip.get("shape_id")) or any(map(is_flex, stop_times[trip["trip_id"]]))


def nearest_on_path(path, position):
    """The path's point that is nearest to a position, the metres along the path to it, and the path's length."""
    east_scale = METRES_PER_DEGREE * cos(radians(position[0]))
    line = LineString([(lon * east_scale, lat * METRES_PER_DEGREE) for lat, lon in path])
    along = line.project(Point(position[1] * east_scale, position[0] * METRES_PER_DEGREE))
    point = line.interpolate(along)
    return (point.y / METRES_PER_DEGREE, point.x / east_scale), along, line.length


class OnDemandQuery:
    """One question. With `prefer="best"` the answer is the journey of least burden, and else the fastest."""

    def __init__(self, reference, origin, destination, booked_at, prefer="fastest", on_demand=True, **options):
        assert on_demand, "without on-demand rides, ask the ordinary reference"
        self.reference, self.timetable, self.stops = reference, reference.timetable, reference.timetable.stops
        self.booked_at, self.is_best = instant(booked_at), prefer == "best"
        self.rules = self.ends = Query(self.timetable, origin, destination, **options)
        if self.is_best:
            far = options | {"max_walk": max(self.rules.max_walk, self.rules.max_access)}
            self.ends = EndsQuery(self.rules, self.timetable, origin, destination, **far)
        self.start, self.end = self.rules.window(self.rules.within)

    # Where riders meet vehicles

    def is_usable(self, stop):
        return not (self.rules.wheelchair and self.stops.bars_wheelchairs(stop))

    def meetings_for_change(self, row):
        stops = self.reference.served_stops_in(row.zone) if row.kind == "zone" else filter(self.is_usable, row.stops)
        return [Meeting(row, stop, 0, row.order, row.start, row.end) for stop in stops]

    def meetings_near(self, places, row):
        """Where a rider meets the row's vehicle, if the journey starts or ends at one of these places."""
        if row.kind == "hop":
            return [meeting for place in places if (meeting := self.meeting_on_hop(place, row))]
        found = []
        for place in places:
            if row.kind != "zone":
                stops = filter(self.is_usable, row.stops)
            elif self.reference.is_inside(place, row.zone):
                found.append(Meeting(row, place, 0, row.order, row.start, row.end))
                continue
            else:
                inside = [stop for stop in self.reference.served_stops_in(row.zone) if self.ends.near(place, stop)]
                stops = sorted(inside, key=lambda stop: self.stops.distance(place, stop))[:1]
            for stop in stops:
                if self.ends.near(place, stop):
                    found.append(Meeting(row, stop, self.ends.walk(place, stop), row.order, row.start, row.end))
        return found

    def meeting_on_hop(self, place, row):
        point, along, length = nearest_on_path(row.path, self.stops.position(place))
        limit = self.ends.max_access if is_point(place) else self.ends.max_walk
        if min(along, length - along) < TOO_CLOSE_TO_HAIL or self.stops.distance(place, point) > limit:
            return None
        time = row.start + (row.end - row.start) * along / length
        return Meeting(row, point, self.ends.walk(place, point), row.order + along / length, floor(time), ceil(time))

    # On-demand rides

    @cached_property
    def days(self):
        """The service days whose rides may lie in the window."""
        first, last = date.fromtimestamp(self.start - 3 * DAY), date.fromtimestamp(self.end + DAY)
        return [first + timedelta(n) for n in range((last - first).days + 1)]

    def rides(self, from_origin, to_destination):
        """Every ride in the window. An end that is not the journey's is at a stop, for a change."""
        found = []
        for trip in self.reference.trips.values():
            if not self.rules.allows(trip.id):
                continue
            pickups, drop_offs = [], []
            for row in trip.rows:
                if row.pickup.is_allowed:
                    pickups += self.meetings(row, self.rules.sources if from_origin else None)
                if row.drop_off.is_allowed:
                    drop_offs += self.meetings(row, self.rules.targets if to_destination else None)
            pairs = [pair for pair in product(pickups, drop_offs) if self.is_on_demand_ride(*pair)]
            for day in self.days:
                if trip.row["service_id"] in self.timetable.services(day):
                    rides = [self.ride(trip, *pair, day, shift) for pair in pairs for shift in trip.shifts()]
                    found += [ride for ride in rides if ride.first_start <= ride.last_start and ride.duration >= 0]
        return found

    def meetings(self, row, places):
        return self.meetings_near(places, row) if places else self.meetings_for_change(row)

    def is_on_demand_ride(self, pickup, drop_off):
        is_ordinary = pickup.row.kind == drop_off.row.kind == "call"
        goes_nowhere = self.stops.position(pickup.location) == self.stops.position(drop_off.location)
        return pickup.order < drop_off.order and not is_ordinary and not goes_nowhere

    def ride(self, trip, pickup, drop_off, day, shift):
        if trip.calls:
            duration = drop_off.end - pickup.start
            first = last = pickup.start
        else:
            duration = trip.driving_time(self.stops.distance(pickup.location, drop_off.location))
            first, last = max(pickup.start, drop_off.start - duration), min(pickup.end, drop_off.end - duration)
        zero = self.reference.day_zero(day) + shift
        first_start = max(
            zero + first,
            self.start + pickup.walk,
            self.reference.earliest_start(pickup.row.pickup, day, self.booked_at),
            self.reference.earliest_start(drop_off.row.drop_off, day, self.booked_at),
        )
        last_start = min(zero + last, self.end - drop_off.walk - duration)
        return Ride(trip, pickup, drop_off, first_start, last_start, duration)

    def change_time(self, from_trip, a, to_trip, b):
        """The least seconds for a change of vehicle, or None if it cannot be made."""
        rules = self.rules
        rule = self.timetable.rule(from_trip, a, to_trip, b) if {a, b} <= self.timetable.served else None
        kind, minimum = rule or (0, 0)
        if kind == 3 or (rule is None and not rules.near(a, b)):
            return None
        if kind == 1:
            return 0
        return (minimum if kind == 2 else max(rules.transfer_time, rules.walk(a, b))) + rules.transfer_margin

    # Journeys

    def answer(self):
        return min(self.journeys(), key=self.burden if self.is_best else self.speed, default=None)

    def speed(self, journey):
        if self.rules.depart:
            return journey.arrival, journey.transfers, -journey.departure
        return -journey.departure, journey.transfers, journey.arrival

    def burden(self, journey):
        elapsed = journey.arrival - self.start if self.rules.depart else self.end - journey.departure
        return 10 * elapsed + journey.penalty

    def label(self, departure, penalty):
        if not self.is_best:
            return Label(-departure, departure, penalty)
        return Label(penalty if self.rules.depart else penalty - 10 * departure, departure, penalty)

    def journeys(self):
        walk = self.ends.whole_walk()
        if walk is not None and walk <= self.end - self.start:
            departure = self.start if self.rules.depart else self.end - walk
            yield Journey(departure, departure + walk, 0, USUAL.walking * walk)
        for ride in self.rides(from_origin=True, to_destination=True):
            start = ride.first_start if self.rules.depart else ride.last_start
            yield Journey(start - ride.pickup.walk, start + ride.duration + ride.drop_off.walk, 0, penalty_of(ride))
        yield from self.journeys_with_ordinary_rides()

    @cached_property
    def boardable(self):
        """Stop -> (time, run, number of the call) for each departure in the window."""
        found = defaultdict(list)
        for run in self.timetable.runs_between(self.start, self.end):
            for i, call in enumerate(run.calls[:-1]):
                is_in_window = self.start <= call.departure <= self.end
                if is_in_window and self.rules.allows(run.trip) and self.rules.may_board(call):
                    found[call.stop].append((call.departure, run, i))
        return dict(found)

    def journeys_with_ordinary_rides(self):
        """Each round boards one more vehicle. Riders who came by an on-demand ride join in the second round."""
        most = inf if self.rules.max_transfers is None else self.rules.max_transfers
        last_rides = group(self.rides(from_origin=False, to_destination=True), lambda ride: ride.pickup.location)
        boarded, least = list(self.boardings_on_foot()), {}
        for transfers in count():
            alighted = stay_on(self.rules, boarded, least, self.end)
            for trip, call, label in alighted:
                walk = self.ends.last_walk(call.stop)
                if walk is not None and call.arrival + walk <= self.end:
                    yield Journey(label.departure, call.arrival + walk, transfers, label.penalty + USUAL.walking * walk)
                if transfers < most:
                    for arrival, penalty in self.endings_on_demand(trip, call, last_rides):
                        yield Journey(label.departure, arrival, transfers + 1, label.penalty + penalty)
            boarded = list(self.boardings_after_change(alighted))
            if transfers == 0:
                boarded += self.boardings_after_on_demand()
            if transfers == most or not boarded:
                return

    def boardings_on_foot(self):
        for stop, departures in self.boardable.items():
            walk = self.ends.first_walk(stop)
            for time, run, i in departures:
                if walk is not None and time - walk >= self.start:
                    yield (run, i), self.label(time - walk, USUAL.boarding + USUAL.walking * walk)

    def boardings_after_change(self, alighted):
        for trip, call, label in alighted:
            for stop in self.rules.changes_from(call.stop):
                for time, run, i in self.boardable.get(stop, ()):
                    spare = self.rules.spare(trip, call.stop, run.trip, stop, time - call.arrival)
                    if spare is not None:
                        penalty = USUAL.boarding + USUAL.walking * self.rules.walk(call.stop, stop)
                        penalty += USUAL.shortfall * max(0, SAFE_SPARE - spare)
                        yield (run, i), self.label(label.departure, label.penalty + penalty)

    def boardings_after_on_demand(self):
        for ride in self.rides(from_origin=True, to_destination=False):
            for stop in self.rules.changes_from(ride.drop_off.location):
                penalty = penalty_of(ride) + USUAL.boarding
                penalty += USUAL.walking * self.rules.walk(ride.drop_off.location, stop)
                for time, run, i in self.boardable.get(stop, ()):
                    needed = self.change_time(ride.trip.id, ride.drop_off.location, run.trip, stop)
                    if needed is None:
                        continue
                    start = min(ride.last_start, time - needed - ride.duration)
                    if start >= ride.first_start:
                        yield (run, i), self.label(start - ride.pickup.walk, penalty)

    def endings_on_demand(self, trip, call, last_rides):
        """Yield (arrival, added penalty) for each on-demand ride that a rider who alights at this call can take."""
        for stop, rides in last_rides.items():
            for ride in rides:
                needed = self.change_time(trip, call.stop, ride.trip.id, stop)
                if needed is None:
                    continue
                start = max(ride.first_start, call.arrival + needed)
                if start <= ride.last_start:
                    penalty = penalty_of(ride) + USUAL.walking * self.rules.walk(call.stop, stop)
                    yield start + ride.duration + ride.drop_off.walk, penalty

    # Checking the planner's journeys

    def check(self, journey):
        """Assert that a journey of the planner's can be made. Return the `Ride` of each of its on-demand legs."""
        legs, vehicles = journey.legs, [leg for leg in journey.legs if leg.trip_id]
        assert self.start <= instant(journey.departure) <= instant(journey.arrival) <= self.end, "outside the window"
        assert journey.transfers == sum(not leg.stay_seated for leg in vehicles[1:]), "wrong transfers"
        assert self.rules.max_transfers is None or journey.transfers <= self.rules.max_transfers, "too many transfers"
        if not legs:
            return []
        self.check_chain(journey)
        ordinary = [read_leg(self.rules, leg.to_dict()) for leg in vehicles if not leg.on_demand]
        check_runs(self.rules, ordinary, self.timetable.runs_between(self.start, self.end))
        for leg, onward in pairwise(vehicles):
            assert not (leg.on_demand and onward.on_demand), "two on-demand rides in a row"
            if not onward.stay_seated:
                needed = self.change_time(leg.trip_id, leg.destination.stop_id, onward.trip_id, onward.origin.stop_id)
                assert needed is not None, "a change is forbidden"
                assert instant(onward.departure) - instant(leg.arrival) >= needed, "a change is too tight"
        assert not any(leg.on_demand for leg in vehicles[1:-1]), "an on-demand ride between ordinary ones"
        return [
            self.ride_of(leg, journey, leg is vehicles[0], leg is vehicles[-1]) for leg in vehicles if leg.on_demand
        ]

    def check_chain(self, journey):
        first, last = journey.legs[0], journey.legs[-1]
        assert (first.departure, last.arrival) == (journey.departure, journey.arrival), "not the legs' times"
        assert any(self.is_at(first.origin, each) for each in self.rules.sources), "it starts elsewhere"
        assert any(self.is_at(last.destination, each) for each in self.rules.targets), "it ends elsewhere"
        for leg in journey.legs:
            assert instant(leg.arrival) - instant(leg.departure) == leg.duration, "wrong duration"
            assert (leg.mode == "on_demand") == bool(leg.on_demand), "wrong mode"
        for leg, following in pairwise(journey.legs):
            assert leg.trip_id or following.trip_id, "walks chain"
            assert instant(leg.arrival) <= instant(following.departure), "legs overlap"
            meets = self.is_at(leg.destination, (following.origin.lat, following.origin.lon))
            assert meets or following.stay_seated, "legs do not meet"

    def ride_of(self, leg, journey, is_first, is_last):
        start, end = instant(leg.departure), instant(leg.arrival)
        for ride in self.rides(from_origin=is_first, to_destination=is_last):
            slack = HAIL_SLACK if is_hailed(ride) else 0
            if (
                ride.trip.id == leg.trip_id
                and self.is_at(leg.origin, ride.pickup.location)
                and self.is_at(leg.destination, ride.drop_off.location)
                and ride.first_start - slack <= start <= ride.last_start + slack
                and abs(end - start - ride.duration) <= slack
                and (not is_first or abs(start - instant(journey.departure) - ride.pickup.walk) <= slack)
                and (not is_last or abs(instant(journey.arrival) - end - ride.drop_off.walk) <= slack)
            ):
                return ride
        raise AssertionError(f"the rows of trip {leg.trip_id} allow no such ride")

    def is_at(self, printed, location):
        return haversine((printed.lat, printed.lon), self.stops.position(location)) < 1


def is_hailed(ride):
    return "hop" in (ride.pickup.row.kind, ride.drop_off.row.kind)


def penalty_of(ride):
    return USUAL.boarding + ON_DEMAND_PENALTY + USUAL.walking * (ride.pickup.walk + ride.drop_off.walk)
