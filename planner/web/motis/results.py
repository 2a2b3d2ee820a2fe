"""MOTIS's objects, with the fields that we fill. Its JSON has their names in camel case, and no nulls."""

from datetime import datetime
from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, UnsetType, field

from planner.base.printing import about
from planner.journeys.results import Estimated, Metres, Seconds

Warnings = Annotated[list[str], about("What was asked for and not done.")]
Cursor = Annotated[str, about("To give as pageCursor.")]
Attribution = Annotated[str, about("The credit to show for the streets, where walks follow a map.")]
Colour = Annotated[str, about("RRGGBB.")]


class _Object(msgspec.Struct, rename="camel"):
    pass


class MotisError(_Object):
    error: Annotated[str, about("The message.")]
    code: str


class Place(_Object, kw_only=True):
    """A stop or a point, with the times of a vehicle or a rider there."""

    name: str
    lat: float
    lon: float
    tz: str
    vertex_type: Literal["TRANSIT", "NORMAL"]
    stop_id: str | UnsetType = UNSET
    parent_id: Annotated[str, about("Its station's.")] | UnsetType = UNSET
    stop_code: str | UnsetType = UNSET
    track: str | UnsetType = UNSET
    scheduled_track: str | UnsetType = UNSET
    arrival: datetime | UnsetType = UNSET
    departure: datetime | UnsetType = UNSET
    scheduled_arrival: datetime | UnsetType = UNSET
    scheduled_departure: datetime | UnsetType = UNSET
    cancelled: Annotated[bool, about("The vehicle skips it.")] | UnsetType = UNSET


class MapStop(Place, kw_only=True):
    modes: list[str]


MatchType = Literal["STOP", "ADDRESS", "PLACE"]


class Area(_Object, kw_only=True):
    """The town that a place is in."""

    name: str
    admin_level: int = 8
    matched: bool = False
    unique: bool = True
    default: bool = True


class GeocodeMatch(_Object, kw_only=True):
    type: MatchType
    name: str
    id: str
    lat: float
    lon: float
    tokens: Annotated[list[list[int]], about("Always empty.")] = []
    areas: list[Area]
    score: Annotated[int, about("Its rank, from 0.")]
    modes: list[str]
    tz: str


class MotisAlert(_Object):
    header_text: str
    description_text: str
    url: str
    effect: Annotated[str, about("GTFS-Realtime's, such as NO_SERVICE.")]


class Run(_Object, kw_only=True):
    """What rides and stop times say of their vehicle."""

    mode: str
    headsign: str
    trip_id: Annotated[str, about("To give to /api/v6/trip.")]
    route_id: str
    route_type: Annotated[int, about("GTFS's.")]
    display_name: str
    route_short_name: str
    route_long_name: str
    trip_short_name: str
    agency_id: str
    agency_name: str
    agency_url: str
    direction_id: str
    real_time: Annotated[bool, about("The run has live data.")]
    cancelled: bool
    alerts: list[MotisAlert]
    route_color: Colour | UnsetType = UNSET
    route_text_color: Colour | UnsetType = UNSET


class StopTime(Run, kw_only=True):
    place: Place
    trip_from: Place
    trip_to: Place
    trip_cancelled: Annotated[bool, about("The whole run is, and not only this call.")]
    wheelchair_accessible: Literal["ACCESSIBLE", "NOT_ACCESSIBLE"]
    pickup_dropoff_type: Literal["NORMAL"] = "NORMAL"
    bikes_allowed: bool = False
    reservation: Literal["NONE"] = "NONE"
    source: Literal[""] = ""


class Polyline(_Object):
    points: Annotated[str, about("In Google's encoding.")]
    precision: Annotated[int, about("Decimals.")]
    length: Annotated[int, about("How many points.")]


class StepInstruction(_Object, kw_only=True):
    relative_direction: Annotated[str, about("DEPART, CONTINUE, a turn such as SLIGHTLY_LEFT, STAIRS or ELEVATOR.")]
    distance: Metres
    polyline: Polyline
    street_name: Annotated[str, about("At a station, the entrance's name or the sign to follow.")]
    text: Annotated[str, about("The step in words.")]
    from_level: Annotated[int, about("Always 0.")] = 0
    to_level: Annotated[int, about("Always 0.")] = 0
    exit: Literal[""] = ""
    stay_on: Annotated[bool, about("Always false.")] = False
    area: Annotated[bool, about("Always false.")] = False


# A run's fields, each of them optional, since a walk has none.
_MaybeRun: Any = msgspec.defstruct(
    "MaybeRun",
    [(each.name, each.type | UnsetType, UNSET) for each in msgspec.structs.fields(Run)],
    bases=(_Object,),
    kw_only=True,
)


class MotisLeg(_MaybeRun, kw_only=True):  # type: ignore[call-arg]
    """A ride, or a walk."""

    mode: str = "WALK"
    real_time: Annotated[bool, about("The run has live data.")] = False
    origin: Place = field(name="from")
    destination: Place = field(name="to")
    start_time: datetime
    end_time: datetime
    scheduled_start_time: datetime
    scheduled_end_time: datetime
    duration: Seconds
    leg_geometry: Polyline
    scheduled: Annotated[bool, about("It is in the timetable, and not added by live data.")] = True
    distance: Annotated[int, about("Metres of a walk, or of an estimate the straight line.")] | UnsetType = UNSET
    estimated: Estimated | UnsetType = UNSET
    steps: Annotated[list[StepInstruction], about("A walk's directions, with detailedLegs.")] | UnsetType = UNSET
    intermediate_stops: list[Place] | UnsetType = UNSET
    interline_with_previous_leg: Annotated[bool, about("It is entered by staying on board.")] | UnsetType = UNSET


class Itinerary(_Object):
    id: str
    duration: Seconds
    start_time: datetime
    end_time: datetime
    transfers: int
    legs: list[MotisLeg]


class TripItinerary(Itinerary):
    warnings: Warnings


class Diagnosis(_Object):
    code: str
    message: str


class Plan(_Object, kw_only=True):
    request_parameters: Annotated[dict[str, str], about("Always empty.")] = {}
    debug_output: Annotated[dict[str, int], about("Always empty.")] = {}
    origin: Place = field(name="from")
    destination: Place = field(name="to")
    direct: Annotated[list[Itinerary], about("On foot.")]
    itineraries: list[Itinerary]
    previous_page_cursor: Cursor
    next_page_cursor: Cursor
    diagnosis: Annotated[list[Diagnosis], about("Why there is no journey.")]
    warnings: Warnings
    attribution: Attribution | UnsetType = UNSET


class ReachablePlace(_Object):
    place: Place
    duration: Annotated[int, about("Minutes, rounded up.")]
    k: Annotated[int, about("How many vehicles.")]


class Reachable(_Object):
    one: Place
    all: list[ReachablePlace]
    warnings: Warnings
    attribution: Attribution | UnsetType = UNSET


class StopTimes(_Object):
    stop_times: list[StopTime]
    place: Place
    previous_page_cursor: Cursor
    next_page_cursor: Cursor
    warnings: Warnings
