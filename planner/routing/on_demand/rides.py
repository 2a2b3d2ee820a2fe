"""Finds the on-demand rides between two sets of meeting points, on each day of a question.

Times are seconds after the question's epoch, and always run forward. A ride has a time window, like a row of the
access table: it may start when that *opens*, and must end before it *closes*. A ride on a scheduled trip fills its
window, and so has only one time. Any other ride is *flexible*.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, concatenated, layout, records, spread
from planner.feeds.gtfs.codes import HOP_CALL, NO_SERVICE, PHONE_AGENCY, TIMED_CALL, WINDOW_CALL
from planner.kernels.transit.network import Rules
from planner.kernels.transit.rules import is_running, may_ride
from planner.routing.on_demand import booking
from planner.routing.on_demand.meeting_points import Areas
from planner.streets.rides.drives import driving_seconds
from planner.streets.walker import Walker
from planner.timetable.directory import Directory
from planner.timetable.live.closures import Closure, closed_stops
from planner.timetable.rules import accessibility_of
from planner.timetable.runs import call_times, listed_calls, live_records
from planner.timetable.tables import Direction, Timetable

# A trip on one service day. `run` is its run in the timetable, or NONE; `start` is the time at which the day starts.
DATED_TRIP = layout(trip="i4", run="i4", day="i4", start="i4")
# A call of a dated trip. `earliest` and `latest` are those of `OnDemandCall`, on that day and with any live data.
DATED_CALL = layout(call="i4", earliest="i4", latest="i4", boarding_point="i4", is_open="?")
RIDE = layout(
    dated=DATED_TRIP,
    near="i4",  # the meeting point that was searched from,
    far="i4",  # and the one at the ride's other end
    pickup=DATED_CALL,
    drop_off=DATED_CALL,
    seconds="i4",
    opens="i4",
    closes="i4",
)


class Span(NamedTuple):
    """The time that a question covers."""

    epoch: int  # an instant
    days: range  # the service days of its `Rules`
    first: int
    last: int


class OnDemandRides:
    """One rider's on-demand rides."""

    def __init__(
        self,
        timetable: Timetable,
        directory: Directory,
        walker: Walker,
        rules: Rules,
        span: Span,
        booked_at: int | None,
    ) -> None:
        """With None for `booked_at`, booking rules rule out no ride."""
        self.timetable, self.walker, self.rules, self.span = timetable, walker, rules, span
        self.areas: Areas = directory.remember(Areas, directory)
        self._service, self._booked_at = timetable.on_demand, booked_at
        self.has_missed_deadlines = False  # booking rules have ruled out some ride, or made it later

    def between(self, near: np.ndarray, far: np.ndarray, direction: Direction) -> np.ndarray:
        """RIDE records from the `near` meeting points to the `far` ones or, backward, from the far to the near.

        Records are picked with `take` and `compress`, which copy them several times as fast as indexing does.
        """
        rides = self._between_areas(np.unique(near["area"]), np.unique(far["area"]), direction)
        rides = self._between_points(rides, near, far, direction)
        is_scheduled = self._service.trips["is_scheduled"][rides["dated"]["trip"]]
        scheduled = self._scheduled(rides.compress(is_scheduled), near, far, direction)
        rides = concatenated([scheduled, self._flexible(rides.compress(~is_scheduled), near, far, direction)], RIDE)
        rides = self._in_span(rides)
        self._apply_booking_rules(rides)
        return self._outside_closures(self._in_span(rides), near, far)

    def calls_at(self, points: np.ndarray, picking_up: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each call that the rider can use at these points, on each day: its point, DATED_TRIP and DATED_CALL."""
        call = self._calls_in(np.unique(points["area"]), picking_up)
        row, dated = self._on_days(call)
        calls = self._dated_calls(call[row], dated)
        row, point = self._points_of(calls["call"], points)
        is_open = calls["is_open"][row]
        return point[is_open], dated.take(row[is_open]), calls.take(row[is_open])

    def have_rides(self, calls: np.ndarray, picking_up: bool) -> np.ndarray:
        """Whether an on-demand ride can begin at each of these calls or, if not `picking_up`, end there."""
        return np.isin(np.arange(len(calls)), self.other_ends(calls, picking_up)[0])

    def other_ends(self, own: np.ndarray, picking_up: bool) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of an index into the `own` calls, and a call that can be the other end of a ride from or to there."""
        calls = self._service.calls
        trips, is_hop = self._service.trips.take(calls["trip"][own]), calls["kind"][own] == HOP_CALL
        if picking_up:  # only a hop can have both ends of a ride
            row, other = spread(np.where(is_hop, own, own + 1), trips["end_call"])
        else:
            row, other = spread(trips["first_call"], np.where(is_hop, own + 1, own))
        is_served = calls["drop_off" if picking_up else "pickup"][other] != NO_SERVICE
        is_ordinary = (calls["kind"][own[row]] == TIMED_CALL) & (calls["kind"][other] == TIMED_CALL)
        return row[is_served & ~is_ordinary], other[is_served & ~is_ordinary]

    def _calls_in(self, areas: np.ndarray, picking_up: bool) -> np.ndarray:
        _, call = self._service.calls_in.of_each(areas)
        return call[self._service.calls["pickup" if picking_up else "drop_off"][call] != NO_SERVICE]

    def _points_of(self, calls: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of an index into `calls` and one of the `points` in that call's area."""
        area = self._service.calls["area"][calls]
        return spread(points["area"].searchsorted(area), points["area"].searchsorted(area, "right"))

    def _between_areas(self, near: np.ndarray, far: np.ndarray, direction: Direction) -> np.ndarray:
        """Rides that have their trips and calls, and no points or times of their own yet."""
        near_call = self._calls_in(near, picking_up=direction.is_forward)
        row, far_call = self.other_ends(near_call, picking_up=direction.is_forward)
        is_far = np.isin(self._service.calls["area"][far_call], far)
        near_call, far_call = near_call[row[is_far]], far_call[is_far]
        pair, dated = self._on_days(near_call)
        pickup, drop_off = direction.ordered(self._dated_calls(call[pair], dated) for call in (near_call, far_call))
        is_open = pickup["is_open"] & drop_off["is_open"]
        is_in_span = (pickup["latest"] >= self.span.first) & (drop_off["earliest"] <= self.span.last)
        return records(RIDE, dated=dated, pickup=pickup, drop_off=drop_off).compress(is_open & is_in_span)

    def _between_points(self, rides: np.ndarray, near: np.ndarray, far: np.ndarray, direction: Direction) -> np.ndarray:
        """Each ride once for each pair of points at which the rider can begin and end it."""
        near_call, far_call = direction.ordered([rides["pickup"]["call"], rides["drop_off"]["call"]])
        ride, near_point = self._points_of(near_call, near)
        row, far_point = self._points_of(far_call[ride], far)
        ride, near_point = ride[row], near_point[row]
        near_position = near_call[ride] + near["share"][near_point]
        first, second = direction.ordered([near_position, far_call[ride] + far["share"][far_point]])
        # A ride that ends where it began would only chain two walks.
        is_moving = near["lat"][near_point] != far["lat"][far_point]
        is_moving |= near["lon"][near_point] != far["lon"][far_point]
        is_accessible = self._is_accessible(near)[near_point] & self._is_accessible(far)[far_point]
        kept = (first < second) & is_moving & is_accessible
        rides = rides.take(ride[kept])
        rides["near"], rides["far"] = near_point[kept], far_point[kept]
        return rides

    def _on_days(self, calls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of an index into `calls` and a DATED_TRIP on which the rider can use that call."""
        trip = self._service.calls["trip"][calls]
        dated = self._dated_trips(np.unique(trip))
        row, which = spread(dated["trip"].searchsorted(trip), dated["trip"].searchsorted(trip, "right"))
        return row, dated.take(which)

    def _dated_trips(self, wanted: np.ndarray) -> np.ndarray:
        """The `wanted` trips that the rider may use, on each day on which they run, sorted by trip."""
        timetable, vehicles, days = self.timetable, self.rules.vehicles, self.rules.days
        trips = self._service.trips[wanted]
        as_patterns = {
            "line": trips["line"],
            "accessibility": accessibility_of(trips["wheelchair"]),
            "takes_bicycles": trips["takes_bicycles"],
        }
        trip, runs = self._runs(wanted[may_ride(vehicles, as_patterns)])
        trips = self._service.trips[trip]
        services = trips["service"].copy()
        services[runs != NONE] = timetable.forward.run_service[runs[runs != NONE]]  # live data may have changed it
        own_days = days.records[timetable.lines.timezone[trips["line"]]]
        row, day = np.nonzero(is_running(days.service_weekdays, own_days, services[:, None]))
        start = own_days["start"][row, day]
        return records(DATED_TRIP, trip=trip[row], run=runs[row], day=self.span.days.start + day, start=start)

    def _runs(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of an on-demand trip and one of its runs, sorted by trip. A trip with no timetable has the run NONE."""
        timetabled, run_trip = self._service.trips["trip"][wanted], self.timetable.runs["trip"]
        runs = np.flatnonzero(np.isin(run_trip, timetabled))
        runs = runs[~live_records(self.timetable, runs)["seated_only"]]
        order = timetabled.argsort()
        of_runs = wanted[order[timetabled.searchsorted(run_trip[runs], sorter=order)]]
        trip = np.concatenate([of_runs, wanted[timetabled == NONE]])
        runs = np.concatenate([runs, np.full(len(trip) - len(runs), NONE)])
        order = trip.argsort(kind="stable")
        return trip[order], runs[order]

    def _dated_calls(self, call: np.ndarray, dated: np.ndarray) -> np.ndarray:
        """A trip of the timetable takes its times from its run, which has any delay, and any shift by a headway."""
        timetable, network, calls = self.timetable, self.timetable.forward, self._service.calls.take(call)
        found = records(
            DATED_CALL, call=call, earliest=calls["earliest"], latest=calls["latest"], boarding_point=NONE, is_open=True
        )
        if len(rows := np.flatnonzero(dated["run"] != NONE)):
            run, calls = dated["run"][rows], calls.take(rows)
            position, kind = calls["position"], calls["kind"]
            departure = call_times(timetable, run, position)
            arrival = call_times(timetable, run, np.where(kind == HOP_CALL, position + 1, position), arriving=True)
            delay = departure - calls["position_departure"]
            kinds = [kind == WINDOW_CALL, kind == HOP_CALL]
            found["earliest"][rows] = np.select(kinds, [calls["earliest"] + delay, departure], arrival)
            found["latest"][rows] = np.select(kinds, [calls["latest"] + delay, arrival], departure)
            index = network.patterns["first_call"][timetable.runs["pattern"][run]] + position
            live, listed = network.calls.take(index), listed_calls(timetable, index)
            found["is_open"][rows] = (live["board"] == listed["board"]) & (live["alight"] == listed["alight"])
            found["boarding_point"][rows] = np.where(kind == TIMED_CALL, live["boarding_point"], NONE)
        found["earliest"] += dated["start"]
        found["latest"] += dated["start"]
        return found

    def _scheduled(self, rides: np.ndarray, near: np.ndarray, far: np.ndarray, direction: Direction) -> np.ndarray:
        """The rider must be ready when a window opens, and is set down by the time that one ends."""

        def time_at(calls: np.ndarray, share: np.ndarray, when_timed: str, in_window: str) -> np.ndarray:
            kind = self._service.calls["kind"][calls["call"]]
            on_hop = calls["earliest"] + share * (calls["latest"] - calls["earliest"])
            return np.select([kind == TIMED_CALL, kind == WINDOW_CALL], [calls[when_timed], calls[in_window]], on_hop)

        pickup_share, drop_off_share = direction.ordered([near["share"][rides["near"]], far["share"][rides["far"]]])
        rides["opens"] = np.floor(time_at(rides["pickup"], pickup_share, when_timed="latest", in_window="earliest"))
        rides["closes"] = np.ceil(time_at(rides["drop_off"], drop_off_share, when_timed="earliest", in_window="latest"))
        rides["seconds"] = np.maximum(rides["closes"] - rides["opens"], 0)
        return rides

    def _flexible(self, rides: np.ndarray, near: np.ndarray, far: np.ndarray, direction: Direction) -> np.ndarray:
        """The ride must start within its pickup's window, and end within its drop-off's."""
        pairs, pair = np.unique(rides["near"].astype(np.int64) * len(far) + rides["far"], return_inverse=True)
        origins, destinations = direction.ordered(map(self.areas.locations_by_car, (near, far)))
        origin, destination = direction.ordered([pairs // len(far), pairs % len(far)])
        by_car = driving_seconds(self.walker, origins, destinations, origin, destination)[pair]
        is_known = ~np.isnan(by_car)
        rides = rides.compress(is_known)
        pickup, drop_off = rides["pickup"], rides["drop_off"]
        calls = self._service.calls.take(pickup["call"])
        rides["seconds"] = np.ceil(calls["duration_factor"] * by_car[is_known] + calls["duration_offset"])
        rides["opens"] = np.maximum(pickup["earliest"], drop_off["earliest"] - rides["seconds"])
        rides["closes"] = np.minimum(pickup["latest"] + rides["seconds"], drop_off["latest"])
        return rides

    def _in_span(self, rides: np.ndarray) -> np.ndarray:
        opens, closes = np.maximum(rides["opens"], self.span.first), np.minimum(rides["closes"], self.span.last)
        return rides.compress(opens + rides["seconds"] <= closes)

    def _apply_booking_rules(self, rides: np.ndarray) -> None:
        """Moves each ride's opening on to the earliest start that can still be booked."""
        if self._booked_at is None:
            return
        timetable, earliest = self.timetable, np.full(len(rides), -NEVER)
        timezone = timetable.lines.timezone[self._service.trips["line"][rides["dated"]["trip"]]]
        for end in ("pickup", "drop_off"):
            calls = self._service.calls.take(rides[end]["call"])
            starts = np.where(calls[end] == PHONE_AGENCY, self._booked_at, -booking.TOO_LATE)
            rows = np.flatnonzero(calls[f"{end}_rule"] != NONE)
            cases = np.c_[calls[f"{end}_rule"], timezone, rides["dated"]["day"]][rows]
            cases, case = np.unique(cases, axis=0, return_inverse=True)
            starts[rows] = np.array([self._earliest_start(*each) for each in cases.tolist()], np.int64)[case]
            earliest = np.maximum(earliest, np.clip(starts - self.span.epoch, -NEVER, NEVER))
        self.has_missed_deadlines |= bool((earliest > np.maximum(rides["opens"], self.span.first)).any())
        rides["opens"] = np.maximum(rides["opens"], earliest)

    def _earliest_start(self, rule: int, timezone: int, day: int) -> int:
        assert self._booked_at is not None
        calendar = self.timetable.calendar
        return booking.earliest_start(
            self._service.booking_rule(rule), calendar, calendar.timezones[timezone], day, self._booked_at
        )

    def _is_accessible(self, points: np.ndarray) -> np.ndarray:
        wheelchair = np.where(points["member"] == NONE, 0, self.timetable.stops.wheelchair[points["member"]])
        return accessibility_of(wheelchair) >= self.rules.vehicles.accessibility

    def _outside_closures(self, rides: np.ndarray, near: np.ndarray, far: np.ndarray) -> np.ndarray:
        """Cuts out of the rides' windows the periods in which live data closes their line or one of their stops.

        This is only for trips with no timetable, since a run's own calls show its closures.
        """
        for closure in (Closure(*fields) for fields in self.timetable.live.closures):
            if closure.names_runs:
                continue
            for period in closure.periods:
                is_named = rides["dated"]["run"] == NONE
                if closure.lines is not None:
                    is_named &= np.isin(self._service.trips["line"][rides["dated"]["trip"]], closure.lines)
                if closure.stop is not None:
                    stops = closed_stops(self.timetable, closure)
                    is_named &= np.isin(near["stop"], stops)[rides["near"]] | np.isin(far["stop"], stops)[rides["far"]]
                start, end = (min(max(instant - self.span.epoch, -NEVER), NEVER) for instant in period)
                before, after = rides.compress(is_named), rides.compress(is_named)
                before["closes"], after["opens"] = np.minimum(before["closes"], start), np.maximum(after["opens"], end)
                rides = self._in_span(concatenated([rides.compress(~is_named), before, after], RIDE))
        return rides
