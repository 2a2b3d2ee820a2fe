"""Builds what a rider reads of a street ride: a leg of a journey, or a cycle or a drive that is asked for by itself."""

from collections.abc import Iterator, Sequence

from planner.base.clock import local
from planner.base.messages import Message, message, say
from planner.feeds.gbfs.system import Dock, LooseVehicle, System
from planner.kernels.streets.graph import MILLIMETRES
from planner.kernels.transit.cost import FASTEST
from planner.options import Options
from planner.places.gazetteer import End
from planner.results.build_walks import geometry_and_steps
from planner.results.leg import Leg, Rental, StreetRideResult
from planner.routing.all_the_way import AllTheWay, preferred_way
from planner.routing.plan import OnWheels
from planner.routing.street_rides import StreetRides
from planner.streets.directions import Directions, find_directions, joined_directions
from planner.streets.paths import Path
from planner.streets.rides.fleets import Fleet
from planner.streets.rides.search import StreetRide
from planner.streets.rides.stands import ParkingPlace, Stand
from planner.streets.search import LONGEST
from planner.streets.turns import pushed_length, street_steps
from planner.streets.walker import Walk
from planner.timetable.directory import Directory
from planner.timetable.entities import PlaceKind, Stop

_WORTH_MENTIONING = 20  # metres of pushing


def stand_as_place(directory: Directory, fleet: Fleet, stand: Stand, timezone: str) -> Stop:
    """A stand that is neither a stop nor one of the request's places."""
    facility, location = stand.facility, stand.location
    kind: PlaceKind = "point"
    if isinstance(facility, Dock):
        kind, name = "dock", facility.name
    elif isinstance(facility, ParkingPlace):
        kind, name = "parking", facility.name or say(message(f"parking_for_{fleet.mode}"))
    elif facility:
        name = say(message(f"shared_{fleet.mode}"))
    else:
        streets = directory.timetable.streets
        street = streets.names[streets.graph.edges["name"].item(stand.join.edge)]
        name = directory.names.of_street(street, location.lat, location.lon) if street else say(message("roadside"))
    return Stop(None, name, round(location.lat, 7), round(location.lon, 7), timezone, kind=kind)


def street_ride_leg(directory: Directory, step: OnWheels, here: Stop, there: Stop, details: bool) -> Leg:
    ride, path = step.ride, step.ride.path()
    leg = Leg(
        mode=ride.fleet.mode,
        origin=here,
        destination=there,
        departure=local(step.departure, here.timezone),
        arrival=local(step.arrival, there.timezone),
        duration=ride.seconds,
        distance=round(path.length / MILLIMETRES),
        approximate=ride.fleet.mode == "car",
        pushed=_pushed_metres(ride, path),
        rental=_rental(ride, path, step.departure, here.timezone),
    )
    advice = list(_rental_advice(leg, leg.rental) if leg.rental else _parking_advice(ride, leg))
    if leg.pushed and leg.pushed >= _WORTH_MENTIONING:
        advice.append(message("pushed_for", metres=leg.pushed))
    leg.advice = list(map(say, advice))
    if details:
        leg.stops = []
        leg.geometry, leg.steps = geometry_and_steps(directory, _directions(ride, path))
    return leg


def _pushed_metres(ride: StreetRide, path: Path) -> int | None:
    if ride.fleet.mode == "car":
        return None
    return round(pushed_length(ride.fleet.terrain.streets, ride.fleet.profile, path) / MILLIMETRES)


def _directions(ride: StreetRide, path: Path) -> Directions:
    start, end = (Directions([[each.location.lon, each.location.lat]], []) for each in (ride.origin, ride.destination))
    return joined_directions(
        [start, Directions(*street_steps(ride.fleet.terrain.streets, ride.fleet.profile, path)), end]
    )


def _parking_advice(ride: StreetRide, leg: Leg) -> Iterator[Message]:
    """Where the rider's own vehicle is taken or left at a stop, and how much of the leg's time that takes."""
    how = ride.fleet.mode if ride.fleet.is_parked else "drop_off"
    if ride.origin.seconds:
        yield message(f"take_{how}", place=leg.origin.name, seconds=ride.origin.seconds)
    if ride.destination.seconds:
        yield message(f"leave_{how}", place=leg.destination.name, seconds=ride.destination.seconds)


def _rental(ride: StreetRide, path: Path, departure: int, timezone: str) -> Rental | None:
    offer, taken, left = ride.fleet.offer, ride.origin.facility, ride.destination.facility
    if offer is None:
        return None
    assert isinstance(taken, Dock | LooseVehicle)
    system, rental = offer.system, Rental(system=offer.system.name, url=taken.url or offer.system.url)
    price_id = taken.price_id if isinstance(taken, LooseVehicle) else offer.vehicle_type.price_id
    if price := system.prices.get(price_id or ""):
        rental.amount, rental.currency = price.for_ride(ride.seconds, path.length / MILLIMETRES), price.currency
    if offer.has_counts and system.counts_hold_at(departure):  # a journey may leave long after the asked time
        rental.as_of = local(system.as_of or 0, timezone)
        if isinstance(taken, Dock):
            rental.vehicles = (taken.vehicles or {}).get(offer.vehicle_type.id)
        elif taken.metres_left is not None:
            rental.range = round(taken.metres_left)
        if isinstance(left, Dock):
            rental.spaces = left.spaces_for(offer.vehicle_type)
    return rental


def _rental_advice(leg: Leg, rental: Rental) -> Iterator[Message]:
    place = leg.origin.name
    if rental.vehicles is not None:
        yield message("rent_counted", system=rental.system, place=place, count=rental.vehicles)
    elif leg.origin.kind == "dock":
        yield message("rent_uncounted", system=rental.system, place=place)
    elif rental.as_of is None:
        yield message("rent_if_still_there", system=rental.system)
    elif rental.range is not None:
        yield message("rent_with_range", system=rental.system, metres=rental.range)
    else:
        yield message("rent_loose", system=rental.system)
    if leg.destination.kind != "dock":
        yield message("return_on_street")
    elif rental.spaces:
        yield message("return_counted", place=leg.destination.name, count=rental.spaces)
    else:
        yield message("return_to_dock", place=leg.destination.name)
    if rental.amount is not None:
        yield message("rental_price", price=(rental.amount, rental.currency))


def shared_cautions(systems: Sequence[System], instant: int, timezone: str) -> Iterator[Message]:
    """What a rider must know of systems that fail, or whose data tells nothing of the asked time."""
    for system in systems:
        as_of = local(system.as_of, timezone) if system.as_of else None
        if system.error and as_of:
            yield message("system_old", system=system.name, time=as_of, error=system.error)
        elif system.error:
            yield message("system_down", system=system.name, error=system.error)
        elif as_of and not system.counts_hold_at(instant):
            yield message("system_uncounted", system=system.name, time=as_of)


def find_street_ride(
    directory: Directory, origin: End, destination: End, options: Options, notes: list[str]
) -> StreetRideResult | None:
    """The ride by `options.first`, at any distance, with any walks to and from the vehicle."""
    street_rides, walker = StreetRides(directory, options, (), instant=0), directory.walker(options)
    (fleet,) = street_rides.fleets(options.first)
    fleet.longest = LONGEST
    ways = street_rides.all_the_way(fleet, tuple(origin.locations), tuple(destination.locations))
    if not set(origin.locations).isdisjoint(destination.locations):  # the rider is already there
        ways = [[]]
    if not (way := preferred_way([AllTheWay.of(each, FASTEST) for each in ways])):
        return None
    parts, pushed = [], 0
    for segment in way.segments:
        if isinstance(segment, StreetRide):
            path = segment.path()
            parts.append(_directions(segment, path))
            pushed = _pushed_metres(segment, path) or 0
        elif isinstance(segment, Walk):
            parts.append(find_directions(walker.terrain, segment, directory.stop_name))
    geometry, steps = geometry_and_steps(directory, joined_directions(parts))
    return StreetRideResult(
        mode=fleet.mode,
        origin=origin.place,
        destination=destination.place,
        distance=sum(step.distance for step in steps),
        duration=way.summary.end,
        walking=way.summary.walking,
        pushed=pushed,
        estimated=False,
        exit=None,
        entrance=None,
        geometry=geometry,
        steps=steps,
        search=None,
        notes=notes,
    )
