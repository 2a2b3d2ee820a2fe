"""Translates the planner's results into MOTIS's objects, and ids in both directions."""

import re
from datetime import datetime

from msgspec import UNSET, UnsetType
from msgspec.structs import asdict, replace

from planner import InputError, Planner, UnknownPlace
from planner.base.clock import local
from planner.base.geo import STREETS_CREDIT, distance
from planner.options import Options
from planner.places.ends import End
from planner.places.ids import id_prefix, parse_map_id, parse_point
from planner.places.match import Match
from planner.results.build_runs import run_fields
from planner.results.journey import Journey
from planner.results.leg import Leg, Trip, WalkResult, WalkStep
from planner.results.on_demand import OnDemandService, service_lines
from planner.results.on_vehicle import Call, OnVehicle, RunId
from planner.results.stop_events import StopEvent
from planner.timetable.entities import Line, Stop
from planner.timetable.rules import BIKES_UNKNOWN, takes_bicycles
from planner.web.motis.results import (
    Area,
    GeocodeMatch,
    Itinerary,
    MatchType,
    MotisAlert,
    MotisLeg,
    MotisRental,
    Place,
    Run,
    StepInstruction,
    StopTime,
    VertexType,
    polyline,
)

_TURNS = {
    "start": "DEPART",
    "sharp_left": "HARD_LEFT",
    "left": "LEFT",
    "slight_left": "SLIGHTLY_LEFT",
    "slight_right": "SLIGHTLY_RIGHT",
    "right": "RIGHT",
    "sharp_right": "HARD_RIGHT",
}
_CLIMBS = {"steps": "STAIRS", "stairs": "STAIRS", "escalator": "STAIRS", "lift": "ELEVATOR"}
_MODES = {"lift": "AERIAL_LIFT", "air": "AIRPLANE", "rail": "REGIONAL_RAIL"}
_STREET_MODES = {"walk": "WALK", "bicycle": "BIKE", "car": "CAR"}  # a scooter is always a RENTAL
_RAIL = {101: "HIGHSPEED_RAIL", 102: "LONG_DISTANCE", 105: "NIGHT_RAIL", 109: "SUBURBAN", 300: "SUBURBAN"}
NEWEST_VERSION = 6
_MODES_BEFORE_V5 = {"SUBURBAN": "METRO", "AERIAL_LIFT": "AREAL_LIFT"}

MATCH_TYPES: dict[str, MatchType] = {
    "stop": "STOP",
    "address": "ADDRESS",
    "street": "ADDRESS",
    "landmark": "PLACE",
    "area": "PLACE",
    "point": "PLACE",
}


def mode(line: Line, version: int = NEWEST_VERSION) -> str:
    name = _RAIL.get(line.route_type) or _MODES.get(line.mode) or line.mode.upper()
    return _MODES_BEFORE_V5.get(name, name) if version < 5 else name


def coordinates(text: str) -> tuple[float, float]:
    """Parse `lat,lon`. MOTIS allows a level as a third number, which is ignored."""
    if not (point := parse_point(",".join(text.split(",")[:2]))):
        raise InputError(f"{text!r} is not lat,lon.")
    return point


class Translator:
    """Translates for one served feed. MOTIS writes an id as `feed_id`, and a trip's id as `date_start_feed_id`."""

    def __init__(self, city: Planner, version: int = NEWEST_VERSION) -> None:
        self.city, self.version = city, version
        self._tags = {feed["name"]: feed["name"].replace("_", "-") for feed in city.timetable.about["feeds"]}

    @property
    def attribution(self) -> str | UnsetType:
        return STREETS_CREDIT if self.city.timetable.streets.exist else UNSET

    def tagged(self, own: str) -> str:
        """The planner's id in MOTIS's form, which starts with the feed's name as a tag."""
        lead = "" if own in self.city.gazetteer.stop_index else id_prefix(own)
        bare = own.removeprefix(lead)
        if len(self._tags) > 1:  # only then do our own ids name their feed
            name, _, bare = bare.partition(":")
        else:
            (name,) = self._tags
        return f"{self._tags.get(name, name)}_{lead}{bare}"

    def untagged(self, text: str) -> str:
        """MOTIS's id in the planner's form. Text with no known tag is returned as it is."""
        tag, _, rest = text.partition("_")
        name = next((name for name, own in self._tags.items() if own == tag), None)
        if name is None:
            return text
        lead = id_prefix(rest)
        return f"{lead}{name}:{rest.removeprefix(lead)}" if len(self._tags) > 1 else rest

    def end(self, text: str) -> End:
        """Resolve an id or `lat,lon`. Names are not tried: an unknown id must not match a stop with a similar name."""
        gazetteer = self.city.gazetteer
        for own in (self.untagged(text), text):
            if (
                own in gazetteer.stop_index
                or own.removeprefix(id_prefix(own)) in gazetteer.stop_index
                or parse_map_id(own)
            ):
                return gazetteer.resolve(own)
        if re.fullmatch(r"[-+\d. ]+(,[-+\d. ]+){1,2}", text):
            return gazetteer.of_named_point(*coordinates(text))
        raise UnknownPlace(f"There is no stop {text!r}.")

    def trip_id(self, run: RunId) -> str:
        return f"{run.service_date:%Y%m%d}_{run.start.removesuffix(':00')}_{self.tagged(run.trip_id)}"

    def trip(self, text: str) -> Trip:
        if not (parts := re.fullmatch(r"(\d{8})_(\d+:\d\d(?::\d\d)?)_(.+)", text, re.DOTALL)):
            raise InputError(f"{text!r} is not a tripId.")
        day, start, trip_id = parts.groups()
        return self.city.trip(self.untagged(trip_id), day, start)

    def place(self, stop: Stop, scheduled_stop: Stop | None = None) -> Place:
        return Place(
            name=stop.name,
            lat=stop.lat or 0.0,
            lon=stop.lon or 0.0,
            tz=stop.timezone,
            vertex_type=_vertex_type(stop),
            level=0 if self.version < 6 else UNSET,
            stop_id=self.tagged(stop.stop_id) if stop.stop_id else UNSET,
            parent_id=self.tagged(stop.station) if stop.station else UNSET,
            stop_code=stop.code or UNSET,
            track=stop.platform or UNSET,
            scheduled_track=(scheduled_stop or stop).platform or UNSET,
        )

    def arrival(
        self, stop: Stop, time: datetime, scheduled: datetime | None = None, scheduled_stop: Stop | None = None
    ) -> Place:
        return replace(self.place(stop, scheduled_stop), arrival=time, scheduled_arrival=scheduled or time)

    def departure(
        self, stop: Stop, time: datetime, scheduled: datetime | None = None, scheduled_stop: Stop | None = None
    ) -> Place:
        return replace(self.place(stop, scheduled_stop), departure=time, scheduled_departure=scheduled or time)

    def call(self, call: Call) -> Place:
        return replace(
            self.place(call, call.scheduled_stop),
            arrival=call.arrival,
            departure=call.departure,
            scheduled_arrival=call.scheduled_arrival or call.arrival,
            scheduled_departure=call.scheduled_departure or call.departure,
            cancelled=call.cancelled,
        )

    def match(self, match: Match, rank: int) -> GeocodeMatch:
        lines = self.city.gazetteer.lines_at(self.city.gazetteer.resolve(match.id))
        return GeocodeMatch(
            type=MATCH_TYPES[match.kind],
            name=match.name,
            id=self.tagged(match.id) if match.kind == "stop" else match.id,
            lat=match.lat or 0.0,
            lon=match.lon or 0.0,
            areas=[Area(name=match.town)] if match.town else [],
            score=rank,
            modes=sorted({mode(line) for line in lines}),
            tz=match.timezone,
        )

    def run(self, vehicle: OnVehicle, cancelled: bool, bikes_allowed: bool = False) -> Run:
        assert vehicle.line_id
        line = self.city.gazetteer.line(self.city.gazetteer.line_index[vehicle.line_id])
        return Run(
            mode=mode(line),
            headsign=vehicle.direction or "",
            trip_id=self.trip_id(vehicle.run) if vehicle.run else "",
            route_id=self.tagged(line.id),
            route_type=line.route_type,
            display_name=line.name,
            route_short_name=line.short_name,
            route_long_name=line.long_name,
            trip_short_name=vehicle.trip_short_name or "",
            agency_id=line.agency.id,
            agency_name=line.agency.name,
            agency_url=line.agency.url,
            direction_id=str(vehicle.direction_id or 0),
            real_time=vehicle.live,
            cancelled=cancelled,
            bikes_allowed=bikes_allowed,
            alerts=[
                MotisAlert(each.header, each.description, each.url, each.effect.upper()) for each in vehicle.alerts
            ],
            route_color=line.colour.removeprefix("#") if line.colour else UNSET,
            route_text_color=line.text_colour.removeprefix("#") if line.text_colour else UNSET,
        )

    def stop_time(self, event: StopEvent) -> StopTime:
        vehicle = OnVehicle(**run_fields(event.run), direction=event.headsign, alerts=event.alerts)
        return StopTime(
            **asdict(self.run(vehicle, event.call.cancelled, event.takes_bicycles)),
            place=self.call(event.call),
            trip_from=self.place(event.origin),
            trip_to=self.place(event.terminus),
            trip_cancelled=event.run.cancelled,
            wheelchair_accessible="ACCESSIBLE" if event.wheelchair else "NOT_ACCESSIBLE",
        )

    def leg(self, leg: Leg, detailed: bool) -> MotisLeg:
        common = MotisLeg(
            origin=self.departure(leg.origin, leg.departure, leg.scheduled_departure, leg.scheduled_origin),
            destination=self.arrival(leg.destination, leg.arrival, leg.scheduled_arrival, leg.scheduled_destination),
            start_time=leg.departure,
            end_time=leg.arrival,
            scheduled_start_time=leg.scheduled_departure or leg.departure,
            scheduled_end_time=leg.scheduled_arrival or leg.arrival,
            duration=leg.duration,
            leg_geometry=polyline(leg.geometry if detailed and leg.geometry else []),
        )
        if leg.trip_id is None:
            return replace(
                common,
                mode="RENTAL" if leg.rental else _STREET_MODES[leg.mode],
                rental=_rental(leg),
                distance=leg.distance or 0,
                estimated=leg.estimated,
                steps=instructions(leg.steps or [], leg.geometry or []) if detailed else UNSET,
            )
        ride = replace(
            common,
            **asdict(self.run(leg, isinstance(leg, Trip) and leg.cancelled, _takes_bicycles(leg))),
            intermediate_stops=[self.call(call) for call in leg.stops or ()],
            interline_with_previous_leg=leg.stay_seated,
            scheduled=not leg.added,
        )
        return _as_flex(ride, leg.on_demand) if leg.on_demand else ride

    def itinerary(self, journey: Journey, joined: bool, detailed: bool) -> Itinerary:
        legs = [self.leg(leg, detailed) for leg in (_joined(journey.legs) if joined else journey.legs)]
        leg_ids = [leg.trip_id or leg.mode for leg in legs]
        return Itinerary(
            id="|".join([journey.departure.isoformat(), journey.arrival.isoformat(), *leg_ids]),
            duration=journey.duration,
            start_time=journey.departure,
            end_time=journey.arrival,
            transfers=journey.transfers,
            legs=legs,
        )


def _vertex_type(stop: Stop) -> VertexType:
    if stop.kind == "dock":
        return "BIKESHARE"
    return "TRANSIT" if stop.stop_id else "NORMAL"


def _as_flex(ride: MotisLeg, service: OnDemandService) -> MotisLeg:
    window = service.hours[0]
    return replace(
        ride,
        mode="FLEX",
        trip_id=ride.trip_id or UNSET,  # a trip with no timetable has no run for /api/v6/trip to show
        origin=replace(
            ride.origin, flex_start_pickup_drop_off_window=window.start, flex_end_pickup_drop_off_window=window.end
        ),
        reservation="COMPULSORY" if service.booking else "NONE",
        booking="\n".join(service_lines(service)) or UNSET,
    )


def _takes_bicycles(leg: Leg) -> bool:
    return bool(takes_bicycles(BIKES_UNKNOWN, leg.mode)) if leg.bicycles == "unknown" else leg.bicycles == "yes"


def _rental(leg: Leg) -> MotisRental | UnsetType:
    if not leg.rental:
        return UNSET
    name = leg.rental.system  # the planner knows a system only by its name, so that stands for each of MOTIS's ids
    return MotisRental(
        provider_id=name,
        provider_group_id=name,
        system_id=name,
        system_name=name,
        from_station_name=leg.origin.name if leg.origin.kind == "dock" else "",
        to_station_name=leg.destination.name if leg.destination.kind == "dock" else "",
        form_factor="SCOOTER_STANDING" if leg.mode == "scooter" else "BICYCLE",
        rental_uri_web=leg.rental.url or UNSET,
    )


def _joined(legs: list[Leg]) -> list[Leg]:
    """The legs, with rides merged into one wherever the rider stays seated between them."""
    joined: list[Leg] = []
    for leg in legs:
        if leg.stay_seated:
            joined[-1] = _continued(joined[-1], leg)
        else:
            joined.append(leg)
    return joined


def _continued(before: Leg, after: Leg) -> Leg:
    seam = Call(
        **asdict(after.origin),
        arrival=before.arrival,
        departure=after.departure,
        scheduled_arrival=before.scheduled_arrival,
        scheduled_departure=after.scheduled_departure,
    )
    return replace(
        before,
        destination=after.destination,
        arrival=after.arrival,
        scheduled_arrival=after.scheduled_arrival,
        scheduled_destination=after.scheduled_destination,
        duration=int((after.arrival - before.departure).total_seconds()),
        bicycles=before.bicycles if _takes_bicycles(after) else "no",
        stops=[*(before.stops or ()), seam, *(after.stops or ())],
        geometry=[*(before.geometry or ()), *(after.geometry or ())],
        alerts=list(dict.fromkeys([*before.alerts, *after.alerts])),
    )


def direct_walk(city: Planner, origin: End, destination: End, options: Options, most_seconds: int) -> WalkResult | None:
    """The walk all the way, or None if there is none within `most_seconds`."""
    # Try a search that stops at the limit first, since most places are much too far apart to walk.
    walks = city.gazetteer.walker(options).walks(
        origin.locations, destination.locations, most_seconds * options.walk_speed
    )
    if not any(walk.seconds <= most_seconds for walk in walks):
        return None
    found = city.walk(origin.id, destination.id, walk_speed=options.walk_speed, wheelchair=options.wheelchair)
    return found if found and found.duration <= most_seconds else None


def as_leg(walk: WalkResult, time: datetime, arrive_by: bool) -> Leg:
    instant = int(time.timestamp())
    start = instant - walk.duration if arrive_by else instant
    return Leg(
        origin=walk.origin,
        destination=walk.destination,
        departure=local(start, walk.origin.timezone),
        arrival=local(start + walk.duration, walk.destination.timezone),
        duration=walk.duration,
        distance=walk.distance,
        estimated=walk.estimated,
        geometry=walk.geometry,
        steps=walk.steps,
    )


def instructions(steps: list[WalkStep], path: list[list[float]]) -> list[StepInstruction]:
    """The steps of a leg as MOTIS's instructions, each with its own part of the leg's path."""
    if not steps:
        return []
    starts = [0]
    for step in steps[1:]:
        starts.append(_start_of(step, path, starts[-1]))
    ends = [*starts[1:], len(path) - 1]
    return [
        StepInstruction(
            relative_direction=_CLIMBS.get(step.kind) or _TURNS.get(step.turn, "CONTINUE"),
            distance=step.distance,
            polyline=polyline(path[start : end + 1]),
            street_name=step.name or "",
            text=step.text,
        )
        for step, start, end in zip(steps, starts, ends, strict=True)
    ]


def _start_of(step: WalkStep, path: list[list[float]], earliest: int) -> int:
    """The index of the path's point that is nearest to the step, from `earliest` on."""
    if step.lat is None or step.lon is None or not path:
        return earliest
    metres = [distance(step.lat, step.lon, lat, lon) for lon, lat in path[earliest:]]
    return earliest + metres.index(min(metres))
