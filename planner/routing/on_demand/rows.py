"""On-demand rides as rows of the access table: to or from a change, or *alone*, as a journey with no other vehicle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, concatenated, read_only, records, spread
from planner.kernels.transit.access import fill_change_rows
from planner.kernels.transit.cost import ON_DEMAND
from planner.kernels.transit.network import ACCESS_ROW, CHANGE_MOVE
from planner.routing.on_demand.meeting_points import location_of, walk_of
from planner.routing.on_demand.rides import RIDE, OnDemandRides
from planner.routing.segments import ChangeOfVehicle, Meeting, OnDemandRide, Segment
from planner.streets.walks import Location
from planner.timetable.tables import Direction


class RideRows(NamedTuple):
    """On-demand rides with the walks and changes round them. `rows` has an ACCESS_ROW record for each way."""

    finder: OnDemandRides
    direction: Direction  # forward if the rider goes from the near points to the far ones
    near: np.ndarray  # MEETING_POINT
    far: np.ndarray
    rides: np.ndarray  # RIDE, for each row
    rows: np.ndarray

    @property
    def near_owners(self) -> np.ndarray:
        return self.near["owner"][self.rides["near"]]

    @property
    def far_owners(self) -> np.ndarray:
        return self.far["owner"][self.rides["far"]]

    def ride(self, row: int) -> OnDemandRide:
        ride, epoch = self.rides[row], self.finder.span.epoch
        pickup, drop_off = (
            Meeting(
                location=location_of(point),
                member=int(point["member"]),
                share=float(point["share"]),
                call=int(call["call"]),
                earliest=epoch + int(call["earliest"]),
                latest=epoch + int(call["latest"]),
            )
            for point, call in zip(self._points(row), (ride["pickup"], ride["drop_off"]), strict=True)
        )
        trip, run, day = ride["dated"][["trip", "run", "day"]].item()
        return OnDemandRide(trip, run, day, pickup, drop_off, int(ride["seconds"]))

    def segments_alone(self, origins: Sequence[Location], destinations: Sequence[Location], row: int) -> list[Segment]:
        ride, (pickup, drop_off) = self.ride(row), self._points(row)
        before = self._walk(origins[pickup["owner"]], ride.origin, pickup)
        return [*before, ride, *self._walk(ride.destination, destinations[drop_off["owner"]], drop_off)]

    def segments_with_change(self, platforms: Sequence[Location], stop: Location, row: int) -> list[Segment]:
        """The segments between a place's platforms and the stop of a row. With `partial`, this is a `Path`."""
        ride, point = self.ride(row), self.near[self.rides["near"][row]]
        seconds = self.rows["seconds"].item(row) - ride.seconds - int(point["walking"])
        owner = platforms[point["owner"]]
        if self.direction.is_forward:
            return [*self._walk(owner, ride.origin, point), ride, ChangeOfVehicle(ride.destination, stop, seconds)]
        return [ChangeOfVehicle(stop, ride.origin, seconds), ride, *self._walk(ride.destination, owner, point)]

    def _points(self, row: int) -> list[np.void]:
        """The meeting points of the pickup and of the drop-off."""
        return self.direction.ordered([self.near[self.rides["near"][row]], self.far[self.rides["far"][row]]])

    def _walk(self, origin: Location, destination: Location, point: np.void) -> list[Segment]:
        walk = walk_of(self.finder.walker, origin, destination, point)
        return [walk] if walk else []


def rows_alone(finder: OnDemandRides, near: np.ndarray, far: np.ndarray, direction: Direction) -> RideRows:
    """The rides between two sets of places, from their meeting points. The rows have no boarding point."""
    rides = finder.between(near, far, direction)
    walking = far["walking"][rides["far"]]
    rows = _rows(rides, direction, near["walking"][rides["near"]], walking, walking)
    return RideRows(finder, direction, near, far, rides, rows)


def rows_to_stops(
    finder: OnDemandRides, near: np.ndarray, far: np.ndarray, direction: Direction, step_free: bool
) -> RideRows:
    """The rides from some places to a change for a trip of the timetable or, backward, from such a change.

    `far` has all the `change_stops`, or some of them.
    """
    timetable = finder.timetable
    if not len(timetable.runs):
        far = far[:0]
    rides = _without_dominated(finder, finder.between(near, far, direction), near, direction)
    of_run = rides["drop_off" if direction.is_forward else "pickup"]["boarding_point"]
    of_stop = timetable.stops.boarding_point[far["stop"][rides["far"]]]
    boarding_points, which = np.unique(np.where(of_run == NONE, of_stop, of_run), return_inverse=True)
    changes = changes_from(finder, boarding_points, direction, step_free)
    first = changes["choice"].searchsorted(np.arange(len(boarding_points) + 1))
    ride, change = spread(first[which], first[which + 1])
    rides, changes = rides.take(ride), changes.take(change)
    rows = _rows(rides, direction, near["walking"][rides["near"]], changes["seconds"], changes["walking"])
    rows["boarding_point"] = changes["boarding_point"]
    return RideRows(finder, direction, near, far, rides, rows)


def _without_dominated(finder: OnDemandRides, rides: np.ndarray, near: np.ndarray, direction: Direction) -> np.ndarray:
    """Drops each scheduled ride for which the same call can be reached with no more walking and no earlier start.

    A trip may pass a rider at dozens of points, and every ride that is kept gets a row for each of its changes.
    """
    is_scheduled = finder.timetable.on_demand.trips["is_scheduled"][rides["dated"]["trip"]]
    scheduled = rides.compress(is_scheduled)
    walking, (opens, closes) = near["walking"][scheduled["near"]], time_windows(scheduled, direction)
    far_call = scheduled["drop_off" if direction.is_forward else "pickup"]["call"]
    alike = [near["owner"][scheduled["near"]], scheduled["far"], far_call, closes]
    start = opens.astype(np.int64) - walking
    order = np.lexsort([-start, walking, *alike])
    group = np.any([np.diff(each[order], prepend=0) != 0 for each in alike], axis=0).cumsum()
    # With the group in the high bits, one running maximum gives the latest start so far in every group.
    latest = np.maximum.accumulate((group << 33) + start[order])
    is_later = np.diff(latest, prepend=-2 * NEVER) > 0
    return concatenated([scheduled.take(np.sort(order[is_later])), rides.compress(~is_scheduled)], RIDE)


def changes_from(
    finder: OnDemandRides, boarding_points: np.ndarray, direction: Direction, step_free: bool
) -> np.ndarray:
    """An access row for each change from these boarding points. Its `choice` says from which."""
    changes = finder.timetable.walks.changes(step_free).towards(direction)
    scratch = np.empty(len(changes.lists), CHANGE_MOVE)
    arguments = changes, finder.rules.changing, read_only(boarding_points.astype(np.int32)), scratch
    rows = np.zeros(fill_change_rows(*arguments, np.empty(0, ACCESS_ROW)), ACCESS_ROW)
    fill_change_rows(*arguments, rows)
    return rows[rows["seconds"] < NEVER]


def _rows(
    rides: np.ndarray, direction: Direction, near_walking: np.ndarray, far_seconds: np.ndarray, far_walking: np.ndarray
) -> np.ndarray:
    before, after = direction.ordered([near_walking, far_seconds])
    return records(
        ACCESS_ROW,
        seconds=before + rides["seconds"] + after,
        walking=near_walking + far_walking,
        surcharge=ON_DEMAND,
        rides=1,
        opens=rides["opens"] - before,
        closes=rides["closes"] + after,
        choice=np.arange(len(rides)),
    )


def time_windows(rows: np.ndarray, direction: Direction) -> tuple[np.ndarray, np.ndarray]:
    """The earliest start and the latest end of each row, in the time of a search in this direction."""
    return (rows["opens"], rows["closes"]) if direction.is_forward else (-rows["closes"], -rows["opens"])


def times_after(rows: np.ndarray, direction: Direction, ready: np.ndarray | int) -> np.ndarray:
    """When a rider who is `ready` then gets to each row's far end, in the search's time; or NEVER."""
    opens, closes = time_windows(rows, direction)
    ends = np.maximum(ready, opens).astype(np.int64) + rows["seconds"]
    return np.where(ends <= closes, ends, NEVER)
