"""The on-demand rides of one request: at either end of its journeys, and alone.

A flexible ride alone can start at any moment of its window. A list has it once for each window: at the asked time, or
else when the window opens.
"""

from functools import partial
from typing import Any

import numpy as np

from planner.base.arrays import NEVER, NONE
from planner.kernels.transit.cost import Totals, Weights, cost_of, penalty_of
from planner.kernels.transit.engine import Found
from planner.kernels.transit.legs import FROM_STOP, RIDE, TO_STOP
from planner.routing.access import AccessTable, EndWalks, Rows, merged_rows
from planner.routing.on_demand.meeting_points import location_of, walk_of
from planner.routing.on_demand.rides import OnDemandRides
from planner.routing.on_demand.rows import RideRows, rows_alone, rows_to_stops, time_windows, times_after
from planner.routing.plan import JourneySummary, VehicleId
from planner.routing.request import Request
from planner.streets.walks import Location, Locations
from planner.timetable.tables import BACKWARD, FORWARD, Direction


class OnDemandJourneys:
    """Times are those of the request's searches, unless a comment says otherwise."""

    def __init__(
        self, finder: OnDemandRides, request: Request, walks: EndWalks, access: AccessTable, weights: Weights
    ) -> None:
        """`access` is the access table without the rides, and `weights` are the rider's own."""
        self.finder, self._request, self._access, self._weights = finder, request, access, weights
        pickups = self._meeting_points(walks, request.origin.locations, FORWARD)
        drop_offs = self._meeting_points(walks, request.destination.locations, BACKWARD)
        self.meeting_points = {FORWARD: pickups, BACKWARD: drop_offs}  # of the origin, and of the destination
        self._first = rows_to_stops(finder, pickups, finder.areas.change_stops, FORWARD, request.options.wheelchair)
        self._last = rows_to_stops(finder, drop_offs, finder.areas.change_stops, BACKWARD, request.options.wheelchair)
        self._last.rows["vias"] = len(request.via)
        self._alone = rows_alone(finder, pickups, drop_offs[:0] if request.via else drop_offs, FORWARD)
        opens, closes = time_windows(self._alone.rows, request.direction)
        is_over = closes < self._alone.rows["seconds"]  # before the asked time
        self._starts = np.where(is_over, opens, np.maximum(opens, 0))
        if request.day and request.day.wants_last:  # the rider wants the latest ride of each window, not the earliest
            latest = np.minimum(closes - self._alone.rows["seconds"], request.day.seconds - 1)
            self._starts = np.maximum(self._starts, latest)

    @property
    def exist(self) -> bool:
        return any(len(each.rows) for each in (self._first, self._last, self._alone))

    @property
    def least_walking_alone(self) -> int:
        return int(self._alone.rows["walking"].min(initial=NEVER))

    def access_table(self) -> AccessTable:
        """The table with a row for each ride from the origin to a change, and from a change to the destination."""

        def extended(rows: Rows, rides: RideRows, platforms: list[Location]) -> Rows:
            return merged_rows([rows, Rows(rides.rows, [partial(rides.segments_with_change, platforms)])])

        return self._access._replace(
            to_stops=extended(self._access.to_stops, self._first, self._request.origin.locations),
            from_stops=extended(self._access.from_stops, self._last, self._request.destination.locations),
        )

    def with_vehicles(self, summary: JourneySummary) -> JourneySummary:
        """A journey that the search has found, with its on-demand rides among its `vehicles`."""
        sides = {TO_STOP: (self._first, self._access.to_stops), FROM_STOP: (self._last, self._access.from_stops)}
        vehicles = []
        for leg in summary.found.legs:
            if leg.kind == RIDE:
                vehicles.append(VehicleId(leg.number, leg.day))
            elif leg.kind in sides:
                rides, other_rows = sides[leg.kind]
                if (row := leg.number - len(other_rows.records)) >= 0:
                    vehicles.append(self._vehicle(rides, row))
        return summary._replace(vehicles=vehicles)

    def best_alone(
        self, earliest: int, weights: Weights, max_cost: int, max_walking: int, is_turned: bool
    ) -> JourneySummary | None:
        """The ride alone that costs least, of those that start at `earliest` or later.

        With `is_turned`, the times are those of a search in the opposite direction, as for `JourneySummary.turned`.
        """
        rows: Any = self._alone.rows
        starts = -self._starts - rows["seconds"] if is_turned else self._starts
        ends = starts.astype(np.int64) + rows["seconds"]
        costs = cost_of(ends, penalty_of(weights, rows["walking"], rows["rides"], surcharge=rows["surcharge"]))
        is_allowed = (starts >= earliest) & (ends <= self._request.limit) & (rows["walking"] <= max_walking)
        if not len(allowed := np.flatnonzero(is_allowed & (costs <= max_cost))):
            return None
        order = np.lexsort([each[allowed] for each in (rows["walking"], -starts, ends, np.asarray(costs))])
        summary = self._summary_alone(allowed.item(order[0]))
        return summary.turned() if is_turned else summary

    def is_needless(self, journey: JourneySummary, leeway: int = 0, max_walking: int = NEVER) -> bool:
        """Whether the journey changes to or from an on-demand ride, where such a ride alone would do as well.

        That is a ride from the journey's start which ends at most `leeway` seconds later. A list must ask this, since
        it does not have a flexible ride at every moment.
        """
        on_timetable = sum(leg.kind == RIDE for leg in journey.found.legs)
        if on_timetable in (0, len(journey.vehicles)):
            return False
        rows = self._alone.rows[self._alone.rows["walking"] <= max_walking]
        return bool((times_after(rows, self._request.direction, journey.start) <= journey.end + leeway).any())

    def starts_with(self, vehicle: VehicleId, first: int, last: int) -> list[int]:
        """The earliest and the latest start, from `first` to `last`, of a journey that begins with this vehicle."""
        direction, starts = self._request.direction, list[int]()
        for rides in (self._alone, direction.ordered([self._first, self._last])[0]):
            dated = rides.rides["dated"]
            is_same = (dated["run"] == vehicle.run) & (dated["day"] == self.finder.span.days[vehicle.day])
            rows = rides.rows[is_same & ((dated["trip"] == vehicle.on_demand_trip) | (vehicle.run != NONE))]
            if len(rows):
                opens, closes = time_windows(rows, direction)
                starts += np.clip([opens.min(), (closes - rows["seconds"]).max()], first, last).tolist()
        return starts

    def _meeting_points(self, walks: EndWalks, platforms: list[Location], direction: Direction) -> np.ndarray:
        """The meeting points within a walk of the platforms. Backward, the walks lead to the platforms."""
        walker = self.finder.walker
        points = self.finder.areas.meeting_points(walker, Locations.of(platforms), inward=not direction.is_forward)

        def is_over_land(point: np.void) -> bool:
            origin, destination = direction.ordered([platforms[point["owner"]], location_of(point)])
            walk = walk_of(walker, origin, destination, point)
            return walk is None or not walks.may_cross_water(walk)

        return points.compress([is_over_land(point) for point in points]) if walks.quays else points

    def _summary_alone(self, row: int) -> JourneySummary:
        request, record, start = self._request, self._alone.rows[row], self._starts.item(row)
        totals = Totals(
            start=start,
            end=start + int(record["seconds"]),
            walking=int(record["walking"]),
            vehicles=1,
            surcharge=int(record["surcharge"]),
            aboard=self._alone.rides["seconds"].item(row),
        )
        return JourneySummary.of(Found(totals, legs=[], least_time=0), self._weights)._replace(
            vehicles=[self._vehicle(self._alone, row)],
            segments=self._alone.segments_alone(request.origin.locations, request.destination.locations, row),
        )

    def _vehicle(self, rides: RideRows, row: int) -> VehicleId:
        """A run is the same vehicle whether it is boarded at a stop or on demand."""
        trip, run, day = rides.rides["dated"][["trip", "run", "day"]].item(row)
        return VehicleId(run, self.finder.span.days.index(day), trip if run == NONE else NONE)
