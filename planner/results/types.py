"""What a rider's questions return. These fields are the JSON, and the API's description is made from them."""

from datetime import date, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from msgspec import UNSET, UnsetType, field

from planner.base.errors import InputError
from planner.base.geojson import STREETS_CREDIT, FeatureCollection, feature, feature_collection
from planner.base.language import asked_language
from planner.base.printing import Declared, about
from planner.results.fares.results import Fare
from planner.timetable.entities import Stop, Vehicle
from planner.timetable.live.alerts import Alert

if TYPE_CHECKING:
    import folium
    import geopandas as gpd

    from planner.results.maps.background import FindBackground

Estimated = Annotated[bool, about("A walk, or its part outdoors, is a straight line, and may not be possible.")]
Geometry = Annotated[list[list[float]], about("Its path, as longitudes and latitudes in degrees.")]
Exit = Annotated[Stop | None, about("The entrance by which a walk leaves a station.")]
Entrance = Annotated[Stop | None, about("The entrance by which a walk enters a station.")]
Scheduled = Annotated[datetime | None, about("The timetable's time, beside a live one.")]
ScheduledStop = Annotated[Stop | None, about("The timetabled platform, where live data has changed it.")]
ExpectedDeparture = Annotated[
    datetime | None,
    about("When a vehicle that is late from its previous trip may leave. Another may stand in, so board by departure."),
]
Delay = Annotated[int | None, about("Seconds by which the live time is later than the timetable's.")]
Arrangement = Literal["phone_agency", "tell_driver"] | None
Notes = Annotated[list[str], about("Remarks on the data behind the answer.")]
Cautions = Annotated[
    list[str],
    about("Those of the notes that are for riders: the day lacks its usual service, or lies outside the timetable."),
]
Label = Literal["best", "fastest", "fewest_transfers", "least_walking"]
Language = Annotated[str, about("The language that was asked for, if any was.")] | UnsetType
UsedLive = Annotated[bool, about("Live data was used.")]


def language_or_unset() -> str | UnsetType:
    return asked_language() or UNSET


class RunId(NamedTuple):
    """What `Planner.trip` takes."""

    trip_id: str
    service_date: date
    start: str


class Call(Stop, frozen=True, kw_only=True):
    """A vehicle at a stop."""

    arrival: Annotated[datetime, about("When the vehicle arrives, by live data if there is any.")]
    departure: Annotated[datetime, about("When it leaves, by live data if there is any.")]
    scheduled_arrival: Scheduled = None
    scheduled_departure: Scheduled = None
    arrival_delay: Delay = None
    delay: Delay = None
    scheduled_stop: ScheduledStop = None
    cancelled: Annotated[bool, about("Live data says that the vehicle does not call here.")] = False


class OnVehicle(Declared, kw_only=True):
    """What legs and departures say of their run. On a walk it is all null."""

    mode: Annotated[str, about("walk, tram, subway, rail, bus, coach, ferry, air, lift, funicular or other.")] = "walk"
    submode: Annotated[Literal["trolleybus"] | None, about("What riders tell from the rest of its mode.")] = None
    line: Annotated[str | None, about("The name that riders see.")] = None
    line_id: Annotated[str | None, about("The feed's route_id.")] = None
    direction: Annotated[str | None, about("Where the vehicle says that it is going: its headsign.")] = None
    direction_id: Annotated[int | None, about("The feed's 0 or 1, which tells a line's two directions apart.")] = None
    colour: Annotated[str | None, about("The line's colour as #RRGGBB, where the feed gives one.")] = None
    text_colour: Annotated[str | None, about("The colour for text on that, as #RRGGBB.")] = None
    agency: Annotated[str | None, about("The operator's name.")] = None
    agency_phone: Annotated[str | None, about("The operator's telephone number, where the feed gives one.")] = None
    trip_id: Annotated[str | None, about("The feed's id of the trip, to give to /api/trip.")] = None
    trip_short_name: Annotated[str | None, about("The trip's public name, such as a train's number.")] = None
    service_date: Annotated[
        date | None, about("The day in whose timetable the run is. After midnight it may be the day before.")
    ] = None
    trip_start: Annotated[str | None, about("HH:MM:SS of the service day. It tells a headway trip's runs apart.")] = (
        None
    )
    headway: Annotated[int | None, about("Seconds between runs, where the times are only approximate.")] = None
    live: Annotated[bool, about("The run has live data.")] = False
    added: Annotated[bool, about("The run is an extra one, which the timetable does not have.")] = False
    vehicle: Annotated[Vehicle | None, about("That makes the run, where live data names it.")] = None
    alerts: Annotated[list[Alert], about("The notices of live data that concern it.")] = []

    @property
    def run(self) -> RunId | None:
        """None on a walk."""
        if self.trip_id is None or self.service_date is None or self.trip_start is None:
            return None
        return RunId(self.trip_id, self.service_date, self.trip_start)


class Change(Declared):
    """A change of vehicle."""

    spare: Annotated[int, about("Seconds beyond what the change needs.")]
    timed: Annotated[bool, about("The onward vehicle waits.")]
    missed_arrival: Annotated[
        datetime | None, about("With details: the arrival of a rider who misses it. Null if there is no later way.")
    ] = None


class WalkStep(Declared):
    """One direction of a walk."""

    turn: Annotated[
        str,
        about("start, straight, left, right, each also after slight_ or sharp_; or at a station inside, enter, exit."),
    ]
    kind: Annotated[
        str, about("street, path, crossing, steps, platform, lift, walkway, stairs, escalator, entrance or estimate.")
    ]
    name: Annotated[str | None, about("Of the street or the entrance, or the sign to follow.")]
    distance: Annotated[int, about("Metres from here to the next step.")]
    lat: Annotated[float | None, about("Latitude of its start, in degrees.")]
    lon: Annotated[float | None, about("Longitude of its start, in degrees.")]
    text: Annotated[str, about("The step in words.")]


class Leg(OnVehicle, kw_only=True):
    """A ride, or a walk."""

    origin: Annotated[Stop, about("Where it starts.")] = field(name="from")
    destination: Annotated[Stop, about("Where it ends.")] = field(name="to")
    departure: Annotated[datetime, about("When it starts, by live data if there is any.")]
    arrival: Annotated[datetime, about("When it ends, by live data if there is any.")]
    duration: Annotated[int, about("Seconds from its departure to its arrival.")]
    distance: Annotated[
        int | None, about("Metres: along the way, or of an estimate the straight line. Null if the time rules it out.")
    ]
    estimated: Estimated = False
    exit: Exit = None
    entrance: Entrance = None
    stay_seated: Annotated[bool, about("It is entered by staying on board.")] = False
    stop_count: Annotated[int | None, about("Stops to ride, the last included.")] = None
    pickup: Annotated[Arrangement, about("What the rider must do to board. Null if nothing.")] = None
    drop_off: Annotated[Arrangement, about("What the rider must do to get off. Null if nothing.")] = None
    wheelchair: Annotated[
        Literal["yes", "no", "unknown"] | None,
        about("Whether the feed says that a wheelchair can make this ride. Null on a walk."),
    ] = None
    change: Annotated[Change | None, about("The change into this ride. Null for the first ride, or on a walk.")] = None
    via: Annotated[bool, about("It ends at or goes through a place that the journey was asked to go by.")] = False
    via_stops: Annotated[list[Stop], about("Where it goes through such a place, with the rider on board.")] = []
    other_lines: Annotated[
        list[str],
        about("With prefer=best: other lines between the same two stops, with which the journey is the same."),
    ] = []
    expected_departure: ExpectedDeparture = None
    scheduled_departure: Scheduled = None
    scheduled_arrival: Scheduled = None
    delay: Delay = None
    arrival_delay: Delay = None
    scheduled_origin: ScheduledStop = field(name="scheduled_from", default=None)
    scheduled_destination: ScheduledStop = field(name="scheduled_to", default=None)
    stops: Annotated[list[Call], about("With details: the calls passed.")] | UnsetType = UNSET
    geometry: (
        Annotated[list[list[float]], about("With details: its path, as longitudes and latitudes.")] | UnsetType
    ) = UNSET
    steps: Annotated[list[WalkStep], about("With details, on a walk: directions.")] | UnsetType = UNSET

    @property
    def ends_at_via(self) -> bool:
        return self.via and not self.via_stops


class Journey(Declared):
    """One way from the origin to the destination."""

    departure: Annotated[datetime, about("When to leave the origin.")]
    arrival: Annotated[datetime, about("When the destination is reached.")]
    duration: Annotated[int, about("Seconds from its departure to its arrival.")]
    transfers: Annotated[int, about("How many changes of vehicle it has. Staying on board is not one.")]
    legs: Annotated[list[Leg], about("Its rides and walks, in order.")]
    fare: Annotated[Fare | None, about("With details or fares. Null where it is not known.")] | UnsetType = UNSET
    fare_note: Annotated[str | None, about("Beside fare: why it is null, if the feed has fares.")] | UnsetType = UNSET
    labels: Annotated[list[Label], about("What sets it apart from the others of the first page.")] = []
    remark: Annotated[str | None, about("What the fastest gains and risks beside the best.")] = None

    @property
    def has_rides(self) -> bool:
        return any(leg.trip_id is not None for leg in self.legs)


class Reason(Declared):
    """Why there is no journey."""

    code: Annotated[str, about("outside_service_period, no_stops_nearby, too_restrictive or no_connection.")]
    message: Annotated[str, about("The cause in words, for a rider.")]
    fix: Annotated[dict[str, Any], about("Options with which there is one. Null stands for the default.")]


class DirectWalk(Declared):
    """Walking all the way."""

    distance: Annotated[int, about("Metres: walked, or of an estimate the straight line.")]
    duration: Annotated[int, about("Seconds at the rider's walking speed.")]
    estimated: Estimated


class Cursors(Declared):
    """For the pages on either side. Null where there is no more."""

    earlier: Annotated[str | None, about("To give as cursor, for the page before. Null if there is none.")]
    later: Annotated[str | None, about("To give as cursor, for the page after. Null if there is none.")]


class Search(Declared):
    """The work behind an answer."""

    algorithm: Annotated[str, about("The strategy that was run, such as astar.")]
    expanded: Annotated[int, about("How many states it expanded.")]


class _Paged:
    __slots__ = ()
    cursors: Cursors

    @property
    def earlier(self) -> str | None:
        return self.cursors.earlier

    @property
    def later(self) -> str | None:
        return self.cursors.later


class Result(_Paged, Declared, kw_only=True, dict=True):
    """The journeys between two places."""

    origin: Annotated[Stop, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Stop, about("The destination, as it was understood.")] = field(name="to")
    time: Annotated[datetime, about("The time that was asked.")]
    arrive_by: Annotated[bool, about("The time is that of the arrival.")]
    wheelchair: Annotated[bool, about("The journeys were planned for one.")]
    journeys: Annotated[list[Journey], about("The preferred journey first. Empty if there is none.")]
    reason: Annotated[Reason | None, about("Why there is no journey. Null if there is one.")]
    walk: Annotated[DirectWalk | None, about("Walking all the way, where the ends are close.")]
    advice: Annotated[list[str], about("What a rider could overlook.")]
    cursors: Annotated[Cursors, about("The way to earlier and later journeys.")]
    search: Annotated[Search, about("The work that the search took.")]
    streets: Annotated[bool, about("Walks follow a map by OpenStreetMap's contributors, who must be credited.")]
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)

    def to_geojson(self) -> FeatureCollection:
        """A line for each leg, with the leg's fields and its journey's number as properties."""
        features = []
        for number, journey in enumerate(self.journeys):
            for leg in journey.legs:
                if leg.geometry is UNSET:
                    raise InputError("GeoJSON needs the legs' geometry: ask with details=True.")
                properties = {"journey": number} | leg.to_dict()
                line = {"type": "LineString", "coordinates": properties.pop("geometry")}
                features.append(feature(line if len(leg.geometry) > 1 else None, properties))
        collection = feature_collection(features)
        if self.streets:
            collection["attribution"] = STREETS_CREDIT
        return collection

    def to_geodataframe(self) -> "gpd.GeoDataFrame":
        """A row for each leg, with times in the origin's zone. Without `details`, its line is straight."""
        from planner.results.maps.journeys import legs_frame

        return legs_frame(self)

    def to_map(self, **settings: Any) -> "folium.Map":
        """`settings` are those of `folium.Map`."""
        from planner.results.maps.journeys import journeys_map

        return journeys_map(self, vars(self).get("find_background"), **settings)

    def set_background(self, find_background: "FindBackground") -> None:
        """For its map. That is no field, since the fields are the JSON."""
        vars(self)["find_background"] = find_background

    def _repr_html_(self) -> str:
        from planner.results.maps.drawing import with_text

        return with_text(self.to_map(), str(self))


class Departure(OnVehicle, kw_only=True):
    """A row of a board."""

    stop: Annotated[Stop, about("The stop or platform at which it calls.")]
    origin: Annotated[Stop, about("Where the trip begins.")]
    terminus: Annotated[Stop, about("Where the trip ends.")]
    arrival: Annotated[datetime, about("When it arrives here, by live data if there is any.")]
    scheduled_arrival: Scheduled
    arrival_delay: Delay
    departure: Annotated[datetime, about("When it leaves here, by live data if there is any.")]
    expected_departure: ExpectedDeparture
    scheduled_departure: Scheduled
    delay: Delay
    scheduled_stop: ScheduledStop


class ClosureNotice(Declared):
    """A closed stop, line, mode or agency."""

    message: Annotated[str, about("What is closed and until when, in words for a rider.")]
    start: Annotated[datetime | None, about("When the closure begins. Null if it is in force at the page's start.")]
    end: Annotated[datetime | None, about("When it ends. Null if that is not known.")]
    alerts: Annotated[list[Alert], about("The notices of live data that state it.")]


class Board(_Paged, Declared, kw_only=True):
    """What leaves a place, or arrives there."""

    stop: Annotated[Stop, about("The place, as it was understood.")]
    time: Annotated[datetime, about("The time that was asked.")]
    arrivals: Annotated[bool, about("The rows are arrivals, in the order of those.")]
    departures: Annotated[list[Departure], about("The rows, in the order of time.")]
    cancelled: Annotated[
        list[Departure],
        about("The cancelled rows of the same span of time: at most count of them, or 20 if that is more."),
    ]
    more_cancelled: Annotated[int, about("How many cancelled rows that limit leaves out.")]
    closures: Annotated[list[ClosureNotice], about("The closures in that span of time. Their calls have no rows.")]
    message: Annotated[str | None, about("Why there are no departures.")]
    cursors: Annotated[Cursors, about("The way to earlier and later rows.")]
    live: UsedLive
    cautions: Cautions
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)


class Trip(Leg, kw_only=True):
    """One run from end to end. Its `stops` include both ends."""

    cancelled: Annotated[bool, about("Live data says that the whole run is cancelled.")]
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)


class WalkResult(Declared, kw_only=True):
    """One walk between two places."""

    origin: Annotated[Stop, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Stop, about("The destination, as it was understood.")] = field(name="to")
    distance: Annotated[int | None, about("Metres: walked, or of an estimate the straight line.")]
    duration: Annotated[int, about("Seconds at the rider's walking speed.")]
    estimated: Estimated
    exit: Exit
    entrance: Entrance
    geometry: Geometry
    steps: Annotated[list[WalkStep], about("Its directions, in order.")]
    search: Annotated[Search | None, about("Where a strategy of the general core was asked for.")]
    notes: Notes
    lang: Language = field(default_factory=language_or_unset)
