"""The objects of MOTIS's replies, with the fields that we fill. Its JSON has names in camel case, and no nulls."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import UNSET, UnsetType, field

from planner.base.declared import about
from planner.results.leg import Estimated

Warnings = Annotated[list[str], about("What was asked for and not done.")]
Attribution = Annotated[str, about("The credit to show for the streets, where legs follow a map.")]
VertexType = Literal["TRANSIT", "BIKESHARE", "NORMAL"]
_SHIFTS = np.arange(0, 35, 5)  # seven characters of a polyline hold any difference


class _Object(msgspec.Struct, rename="camel"):
    pass


class MotisError(_Object):
    """The answer to a request that cannot be met."""

    error: Annotated[str, about("The fault in words.")]
    code: Annotated[str, about("Such as bad_input, unknown_place or past_limit.")]


class Place(_Object, kw_only=True):
    """A stop or a point, with the times of a vehicle or a rider there."""

    name: Annotated[str, about("The name that riders see.")]
    lat: Annotated[float, about("Latitude in degrees.")]
    lon: Annotated[float, about("Longitude in degrees.")]
    tz: Annotated[str, about("Its IANA time zone, such as Europe/Helsinki.")]
    vertex_type: Annotated[VertexType, about("TRANSIT for a stop, BIKESHARE for a dock, and NORMAL for the rest.")]
    level: Annotated[int, about("Its floor: always 0, and sent only before v6.")] | UnsetType = UNSET
    stop_id: Annotated[str, about("A stop's id, as feed_id, which can be given as a place.")] | UnsetType = UNSET
    parent_id: Annotated[str, about("The id of the station that it belongs to.")] | UnsetType = UNSET
    stop_code: Annotated[str, about("The short code that riders see.")] | UnsetType = UNSET
    track: Annotated[str, about("The platform, by live data if there is any.")] | UnsetType = UNSET
    scheduled_track: Annotated[str, about("The timetable's platform.")] | UnsetType = UNSET
    arrival: Annotated[datetime, about("The time of arrival, by live data if there is any.")] | UnsetType = UNSET
    departure: Annotated[datetime, about("The time of departure, by live data if there is any.")] | UnsetType = UNSET
    scheduled_arrival: Annotated[datetime, about("The timetable's time of arrival.")] | UnsetType = UNSET
    scheduled_departure: Annotated[datetime, about("The timetable's time of departure.")] | UnsetType = UNSET
    cancelled: Annotated[bool, about("The vehicle skips it.")] | UnsetType = UNSET
    flex_start_pickup_drop_off_window: Annotated[datetime, about("The earliest pickup by FLEX.")] | UnsetType = UNSET
    flex_end_pickup_drop_off_window: Annotated[datetime, about("The latest pickup by FLEX.")] | UnsetType = UNSET


class MapStop(Place, kw_only=True):
    """A stop, for a map."""

    modes: Annotated[list[str], about("MOTIS's names of the modes that serve it, such as BUS.")]


MatchType = Literal["STOP", "ADDRESS", "PLACE"]


class Area(_Object, kw_only=True):
    """The town that a place is in."""

    name: Annotated[str, about("The town's name.")]
    admin_level: Annotated[int, about("OpenStreetMap's level of a municipality: always 8.")] = 8
    matched: Annotated[bool, about("Whether the text named it: always false.")] = False
    unique: Annotated[bool, about("Whether it tells namesakes apart: always true.")] = True
    default: Annotated[bool, about("Whether it is the area to show: always true.")] = True


class GeocodeMatch(_Object, kw_only=True):
    """A place that fits."""

    type: Annotated[MatchType, about("STOP; ADDRESS for an address or a street; or PLACE for anything else.")]
    name: Annotated[str, about("The name that riders see.")]
    id: Annotated[str, about("To give as a place.")]
    lat: Annotated[float, about("Latitude in degrees.")]
    lon: Annotated[float, about("Longitude in degrees.")]
    tokens: Annotated[list[list[int]], about("The parts of the text that fit: always empty.")] = []
    areas: Annotated[list[Area], about("The town that it is in, where that is known.")]
    score: Annotated[int, about("Its rank, from 0.")]
    modes: Annotated[list[str], about("MOTIS's names of the modes that serve it, such as BUS.")]
    tz: Annotated[str, about("Its IANA time zone, such as Europe/Helsinki.")]


class MotisAlert(_Object):
    """A notice from live data."""

    header_text: Annotated[str, about("A short summary. It may be empty.")]
    description_text: Annotated[str, about("The whole text. It may be empty.")]
    url: Annotated[str, about("A page with more. It may be empty.")]
    effect: Annotated[str, about("GTFS-Realtime's, such as NO_SERVICE.")]


class Run(_Object, kw_only=True):
    """What rides and stop times say of their vehicle."""

    mode: Annotated[str, about("MOTIS's name of its mode, such as BUS, TRAM or REGIONAL_RAIL.")]
    headsign: Annotated[str, about("Where the vehicle says that it is going.")]
    trip_id: Annotated[str, about("To give to /api/v6/trip.")]
    route_id: Annotated[str, about("The line's id, as feed_id, which bannedRoutes takes.")]
    route_type: Annotated[int, about("The line's route_type in GTFS.")]
    display_name: Annotated[str, about("The line's name that riders see.")]
    route_short_name: Annotated[str, about("The line's short name. It may be empty.")]
    route_long_name: Annotated[str, about("The line's long name. It may be empty.")]
    trip_short_name: Annotated[str, about("The trip's public name, such as a train's number. It may be empty.")]
    agency_id: Annotated[str, about("The feed's id of the operator.")]
    agency_name: Annotated[str, about("The operator's name.")]
    agency_url: Annotated[str, about("The operator's web address.")]
    direction_id: Annotated[str, about("0 or 1, which tells a line's two directions apart.")]
    real_time: Annotated[bool, about("The run has live data.")]
    cancelled: Annotated[bool, about("Live data says that it is cancelled.")]
    bikes_allowed: Annotated[bool, about("It takes bicycles, by the feed or else by what is usual for its mode.")]
    alerts: Annotated[list[MotisAlert], about("The notices of live data that concern it.")]
    route_color: Annotated[str, about("The line's colour, as RRGGBB.")] | UnsetType = UNSET
    route_text_color: Annotated[str, about("The colour for text on that, as RRGGBB.")] | UnsetType = UNSET


class StopTime(Run, kw_only=True):
    """A vehicle at a stop."""

    place: Annotated[Place, about("The stop, with the vehicle's times there.")]
    trip_from: Annotated[Place, about("Where the trip begins.")]
    trip_to: Annotated[Place, about("Where the trip ends.")]
    trip_cancelled: Annotated[bool, about("The whole run is cancelled, and not only this call.")]
    wheelchair_accessible: Annotated[Literal["ACCESSIBLE", "NOT_ACCESSIBLE"], about("Whether a wheelchair can ride.")]
    pickup_dropoff_type: Annotated[Literal["NORMAL"], about("How riders board and get off: always NORMAL.")] = "NORMAL"
    reservation: Annotated[Literal["NONE"], about("Whether a seat must be booked: always NONE.")] = "NONE"
    source: Annotated[Literal[""], about("Where in the feed it comes from: always empty.")] = ""


class Polyline(_Object):
    """A path on the map."""

    points: Annotated[str, about("Its latitudes and longitudes, as Google's encoded polyline.")]
    precision: Annotated[int, about("How many decimals of a degree the encoding keeps.")]
    length: Annotated[int, about("How many points it has.")]


class StepInstruction(_Object, kw_only=True):
    """One direction of a walk, a cycle or a drive."""

    relative_direction: Annotated[str, about("DEPART, CONTINUE, a turn such as SLIGHTLY_LEFT, STAIRS or ELEVATOR.")]
    distance: Annotated[int, about("Metres from here to the next step.")]
    polyline: Annotated[Polyline, about("The path of this step.")]
    street_name: Annotated[str, about("At a station, the entrance's name or the sign to follow.")]
    text: Annotated[str, about("The step in words.")]
    from_level: Annotated[int, about("The floor at its start: always 0.")] = 0
    to_level: Annotated[int, about("The floor at its end: always 0.")] = 0
    exit: Annotated[Literal[""], about("The number of a roundabout's exit: always empty.")] = ""
    stay_on: Annotated[bool, about("Whether the street's name goes on past a turn: always false.")] = False
    area: Annotated[bool, about("Whether it crosses an open square: always false.")] = False


class MotisRental(_Object, kw_only=True):
    """The use of a shared bicycle or scooter."""

    provider_id: Annotated[str, about("The same as systemName.")]
    provider_group_id: Annotated[str, about("The same as systemName.")]
    system_id: Annotated[str, about("The same as systemName.")]
    system_name: Annotated[str, about("The name of the system that rents it out.")]
    from_station_name: Annotated[str, about("The dock that it is taken from. Empty for a loose vehicle.")]
    to_station_name: Annotated[str, about("The dock that it is returned to. Empty if it is left on the street.")]
    form_factor: Annotated[Literal["BICYCLE", "SCOOTER_STANDING"], about("The kind of vehicle.")]
    rental_uri_web: Annotated[str, about("A link to rent it, where the system gives one.")] | UnsetType = UNSET


# A run's fields, each of them optional, since a leg on the streets has none.
_MaybeRun: Any = msgspec.defstruct(
    "MaybeRun",
    [(each.name, each.type | UnsetType, UNSET) for each in msgspec.structs.fields(Run)],
    bases=(_Object,),
    kw_only=True,
)


class MotisLeg(_MaybeRun, kw_only=True):  # type: ignore[call-arg]
    """A ride on transit or on demand, a walk, or a ride by bicycle, scooter or car."""

    mode: Annotated[str, about("WALK, BIKE, RENTAL, CAR or FLEX; or a mode of transit, such as BUS.")] = "WALK"
    real_time: Annotated[bool, about("The run has live data.")] = False
    origin: Annotated[Place, about("Where it starts.")] = field(name="from")
    destination: Annotated[Place, about("Where it ends.")] = field(name="to")
    start_time: Annotated[datetime, about("When it starts, by live data if there is any.")]
    end_time: Annotated[datetime, about("When it ends, by live data if there is any.")]
    scheduled_start_time: Annotated[datetime, about("When it starts by the timetable.")]
    scheduled_end_time: Annotated[datetime, about("When it ends by the timetable.")]
    duration: Annotated[int, about("Seconds from its start to its end.")]
    leg_geometry: Annotated[Polyline, about("Its path. Empty without detailedLegs.")]
    scheduled: Annotated[bool, about("It is in the timetable, and not added by live data.")] = True
    distance: Annotated[int, about("Metres on the streets, or of an estimate the straight line.")] | UnsetType = UNSET
    estimated: Estimated | UnsetType = UNSET
    steps: Annotated[list[StepInstruction], about("Street directions, with detailedLegs.")] | UnsetType = UNSET
    rental: Annotated[MotisRental, about("The shared vehicle that it is made on.")] | UnsetType = UNSET
    intermediate_stops: Annotated[list[Place], about("The stops that a ride passes.")] | UnsetType = UNSET
    interline_with_previous_leg: Annotated[bool, about("It is entered by staying on board.")] | UnsetType = UNSET
    reservation: Annotated[Literal["NONE", "COMPULSORY"], about("Whether FLEX must be booked.")] | UnsetType = UNSET
    booking: Annotated[str, about("Who may ride by FLEX, and how to book, as lines of text.")] | UnsetType = UNSET


class Itinerary(_Object):
    """One way from the origin to the destination."""

    id: Annotated[str, about("A text that tells it from the others.")]
    duration: Annotated[int, about("Seconds from its start to its end.")]
    start_time: Annotated[datetime, about("When to leave the origin.")]
    end_time: Annotated[datetime, about("When the destination is reached.")]
    transfers: Annotated[int, about("How many changes of vehicle it has.")]
    legs: Annotated[list[MotisLeg], about("Its rides and walks, in order.")]


class TripItinerary(Itinerary):
    """One run from end to end, as a single leg."""

    warnings: Warnings


class Diagnosis(_Object):
    """Why there is no journey."""

    code: Annotated[str, about("The cause, such as OUTSIDE_SERVICE_PERIOD or NO_TRANSIT_CONNECTION.")]
    message: Annotated[str, about("The cause in words.")]


class Plan(_Object, kw_only=True):
    """The journeys between two places."""

    request_parameters: Annotated[dict[str, str], about("MOTIS's echo of the request: always empty.")] = {}
    debug_output: Annotated[dict[str, int], about("MOTIS's figures of its search: always empty.")] = {}
    origin: Annotated[Place, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Place, about("The destination, as it was understood.")] = field(name="to")
    direct: Annotated[list[Itinerary], about("All the way by each of directModes that is within maxDirectTime.")]
    itineraries: Annotated[list[Itinerary], about("The journeys by transit, in the order of time.")]
    previous_page_cursor: Annotated[str, about("To give as pageCursor, for the page before.")]
    next_page_cursor: Annotated[str, about("To give as pageCursor, for the page after.")]
    diagnosis: Annotated[list[Diagnosis], about("Why there is no journey.")]
    warnings: Warnings
    attribution: Attribution | UnsetType = UNSET


class ReachablePlace(_Object):
    """A stop that is within the time."""

    place: Annotated[Place, about("The stop, with the rider's time there.")]
    duration: Annotated[int, about("Minutes of travel from the asked time, rounded up.")]
    k: Annotated[int, about("How many vehicles of transit the way there takes.")]


class Reachable(_Object):
    """The stops within some minutes of a place."""

    one: Annotated[Place, about("The place that was asked.")]
    all: Annotated[list[ReachablePlace], about("The stops that are within the time.")]
    warnings: Warnings
    attribution: Attribution | UnsetType = UNSET


class StopTimes(_Object):
    """What leaves a stop, or arrives there."""

    stop_times: Annotated[list[StopTime], about("The vehicles, in the order of time.")]
    place: Annotated[Place, about("The stop or point that was asked.")]
    previous_page_cursor: Annotated[str, about("To give as pageCursor, for the page before.")]
    next_page_cursor: Annotated[str, about("To give as pageCursor, for the page after.")]
    warnings: Warnings


class TripInfo(_Object):
    """The run that a segment is a part of."""

    trip_id: Annotated[str, about("To give to /api/v6/trip.")]
    display_name: Annotated[str, about("The line's name that riders see.")]


class TripSegment(_Object, kw_only=True):
    """A vehicle's way from one stop to the next."""

    trips: Annotated[list[TripInfo], about("Its run: always one.")]
    mode: Annotated[str, about("MOTIS's name of its mode, such as BUS, TRAM or REGIONAL_RAIL.")]
    distance: Annotated[int, about("Metres along its path.")]
    origin: Annotated[Place, about("The stop that it leaves.")] = field(name="from")
    destination: Annotated[Place, about("The stop that it reaches.")] = field(name="to")
    departure: Annotated[datetime, about("When it leaves, by live data if there is any.")]
    arrival: Annotated[datetime, about("When it arrives, by live data if there is any.")]
    scheduled_departure: Annotated[datetime, about("When it leaves by the timetable.")]
    scheduled_arrival: Annotated[datetime, about("When it arrives by the timetable.")]
    real_time: Annotated[bool, about("The run has live data.")]
    polyline: Annotated[str, about("Its path, as Google's encoded polyline with the asked precision.")]
    route_color: Annotated[str, about("The line's colour, as RRGGBB.")] | UnsetType = UNSET


def polyline(coordinates: list[list[float]] | np.ndarray, precision: int = 6) -> Polyline:
    """Longitude and latitude pairs as Google's encoded polyline, to `precision` decimals.

    Each difference from the point before is written five bits to a character, the lowest first. A sixth bit says that
    more follow.
    """
    scaled = np.rint(np.reshape(coordinates, (-1, 2))[:, ::-1] * 10**precision).astype(np.int64)
    steps = scaled.copy()
    steps[1:] -= scaled[:-1]
    unsigned = np.where(steps < 0, ~(steps << 1), steps << 1)
    remaining = unsigned.reshape(-1, 1) >> _SHIFTS  # [difference, character]
    characters = 63 + (remaining & 31) + 32 * (remaining >= 32)
    text = characters[(remaining > 0) | (_SHIFTS == 0)].astype(np.uint8).tobytes().decode()
    return Polyline(text, precision, length=len(coordinates))
