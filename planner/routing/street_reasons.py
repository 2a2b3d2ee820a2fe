"""Why a street mode that the rider has asked for gives no ride: which limit, or which missing data, is the cause."""

from collections.abc import Iterator
from itertools import pairwise

from planner.base.arrays import NEVER
from planner.base.geo import haversine
from planner.base.messages import Message, message
from planner.kernels.transit.cost import USUAL
from planner.places.gazetteer import End
from planner.routing.all_the_way import rides_all_the_way
from planner.routing.router import Router
from planner.routing.street_rides import LONGEST_END, modes_all_the_way
from planner.streets.rides.fleets import LONGEST_CYCLE
from planner.timetable.tables import BACKWARD, FORWARD, Direction


def why_no_street_ride(router: Router) -> list[Message]:
    """The causes that rule out the asked street rides. There is none if such rides exist, and are only not the best."""
    if router.options.allows_transit:
        causes = [cause for _, cause in ends_without_rides(router)]
        if causes or not router.request.via:
            return causes
    if not modes_all_the_way(router.options) or any(rides_all_the_way(router.request, router.street_rides, USUAL)):
        return []
    return [why_not_all_the_way(router)]


def ends_without_rides(router: Router) -> Iterator[tuple[Direction, Message]]:
    """The cause for each end whose street mode leads to no stop. The origin's direction is forward."""
    for direction in (FORWARD, BACKWARD):
        mode, end = router.options.street_mode(direction.is_forward), direction.ordered(router.request.ends)[0]
        if mode == "walk" or router.street_rides.to_stops(mode, tuple(end.locations), direction, NEVER):
            continue
        if cause := _no_stand(router, mode, end, taking=direction.is_forward):
            yield direction, cause
        elif mode == "car" and not len(router.timetable.streets.park_and_ride.positions):
            yield direction, message("no_park_and_ride_on_map")
        else:
            yield direction, message(f"out_of_reach_{mode}", place=end.place.name, seconds=LONGEST_END)


def why_not_all_the_way(router: Router) -> Message:
    """The cause, for a rider who allows no transit and has no street ride all the way."""
    request, options = router.request, router.options
    mode = modes_all_the_way(options)[0]
    for start, end in pairwise(request.ends):
        if cause := _no_stand(router, mode, start, taking=True) or _no_stand(router, mode, end, taking=False):
            return cause
    here, there = request.origin.locations[0], request.destination.locations[0]
    if mode in ("car", "drop_off"):
        return message("no_drive_in_time", hours=options.within)
    if haversine(here.lat, here.lon, there.lat, there.lon) > LONGEST_CYCLE:
        return message("too_far_to_cycle", metres=LONGEST_CYCLE)
    return message("no_rental_all_the_way" if mode == "shared" else "no_cycle_within", metres=LONGEST_CYCLE)


def _no_stand(router: Router, mode: str, end: End, taking: bool) -> Message | None:
    """The cause, if no vehicle can be taken, or else left, near this place."""
    street_rides, fleets = router.street_rides, router.street_rides.fleets(mode)
    sides = (side for fleet in fleets for side in street_rides.at_end(fleet, tuple(end.locations), taking))
    if any(len(side.owner) for side in sides):
        return None
    if mode != "shared":
        return message("off_the_street_map", place=end.place.name)
    if not fleets:
        return message("no_shared_vehicles")
    metres = router.walks.walker.pedestrian.max_access
    return message("nothing_to_rent" if taking else "nowhere_to_return", place=end.place.name, metres=metres)
