"""What a query returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from planner.errors import InputError


def iso(moment: date | None) -> str | None:
    return moment.isoformat() if moment else None


@dataclass(frozen=True, slots=True)
class Stop:
    """A stop or station; or with no `stop_id`, a point."""

    stop_id: str | None
    name: str
    lat: float | None
    lon: float | None
    timezone: str
    code: str | None = None
    platform: str | None = None
    station: str | None = None  # its id

    def to_dict(self) -> dict[str, Any]:
        return {
            "stop_id": self.stop_id,
            "name": self.name,
            "lat": self.lat,
            "lon": self.lon,
            "code": self.code,
            "platform": self.platform,
        }


@dataclass(frozen=True, slots=True)
class Agency:
    id: str
    name: str
    url: str
    phone: str


@dataclass(frozen=True, slots=True)
class Line:
    id: str
    name: str  # the short name, or failing that the long one
    short_name: str
    long_name: str
    mode: str
    route_type: int
    colour: str | None
    text_colour: str | None
    agency: Agency


@dataclass(slots=True)
class Run:
    """One departure of a trip, on one service day."""

    line: Line
    trip_id: str
    service_date: date
    start: str  # HH:MM:SS of the service day: it tells the runs of a headway trip apart
    headway: int | None  # seconds between runs, where the times are only approximate
    short_name: str
    direction_id: int | None
    live: bool  # its times are
    cancelled: bool

    def to_dict(self) -> dict[str, Any]:
        line = self.line
        return {
            "mode": line.mode,
            "line": line.name,
            "line_id": line.id,
            "colour": line.colour,
            "text_colour": line.text_colour,
            "agency": line.agency.name,
            "trip_id": self.trip_id,
            "service_date": self.service_date.isoformat(),
            "trip_start": self.start,
            "headway": self.headway,
            "live": self.live,
        }


_ON_FOOT = {"mode": "walk", "live": False} | dict.fromkeys(
    ("line", "line_id", "colour", "text_colour", "agency", "trip_id", "service_date", "trip_start", "headway")
)


@dataclass(slots=True)
class Call:
    stop: Stop
    arrival: datetime
    departure: datetime
    scheduled_arrival: datetime | None = None  # beside live times
    scheduled_departure: datetime | None = None
    cancelled: bool = False

    def to_dict(self) -> dict[str, Any]:
        times = {"arrival": self.arrival.isoformat(), "departure": self.departure.isoformat()}
        return self.stop.to_dict() | times | schedule(self) | {"cancelled": self.cancelled}


def schedule(timed: "Call | Leg") -> dict[str, Any]:
    """The timetable's times, and by how many seconds the live ones are later."""
    departure, arrival = timed.scheduled_departure, timed.scheduled_arrival
    if not (departure or arrival):
        return _NOT_LIVE
    return {
        "scheduled_departure": iso(departure),
        "scheduled_arrival": iso(arrival),
        "delay": departure and int((timed.departure - departure).total_seconds()),
        "arrival_delay": arrival and int((timed.arrival - arrival).total_seconds()),
    }


_NOT_LIVE = dict.fromkeys(("scheduled_departure", "scheduled_arrival", "delay", "arrival_delay"))


class Alert(NamedTuple):
    header: str
    description: str
    url: str
    effect: str  # GTFS-Realtime's, in lower case


@dataclass(slots=True)
class Change:
    spare: int  # seconds beyond what the change needs
    timed: bool  # the onward vehicle waits
    missed_arrival: datetime | None = None  # with `details`: at the destination; None if there is no later way

    def to_dict(self) -> dict[str, Any]:
        return {"spare": self.spare, "timed": self.timed, "missed_arrival": iso(self.missed_arrival)}


@dataclass(slots=True)
class Leg:
    """A ride, or with no `run` a walk, whose time and distance are estimates."""

    origin: Stop
    destination: Stop
    departure: datetime
    arrival: datetime
    distance: int | None  # metres
    run: Run | None = None
    direction: str | None = None
    stay_seated: bool = False
    stop_count: int | None = None  # stops to ride, the last included
    pickup: str | None = None  # "phone_agency" or "tell_driver", where the rider must
    drop_off: str | None = None
    wheelchair: str | None = None  # "yes", "no" or "unknown"
    change: Change | None = None  # into this ride
    via: bool = False  # it ends at a place that the journey was asked to go by
    stops: list[Call] | None = None  # with `details`: those passed
    geometry: list[list[float]] | None = None  # with `details`: longitude and latitude, as in GeoJSON
    scheduled_departure: datetime | None = None  # beside live times
    scheduled_arrival: datetime | None = None
    alerts: Sequence[Alert] = ()

    @property
    def mode(self) -> str:
        return self.run.line.mode if self.run else "walk"

    @property
    def line(self) -> str | None:
        return self.run.line.name if self.run else None

    @property
    def trip_id(self) -> str | None:
        return self.run.trip_id if self.run else None

    @property
    def duration(self) -> int:
        return int((self.arrival - self.departure).total_seconds())

    def to_dict(self) -> dict[str, Any]:
        leg = {
            **(self.run.to_dict() if self.run else _ON_FOOT),
            "direction": self.direction,
            "stay_seated": self.stay_seated,
            "from": self.origin.to_dict(),
            "to": self.destination.to_dict(),
            "departure": self.departure.isoformat(),
            "arrival": self.arrival.isoformat(),
            "duration": self.duration,
            "distance": self.distance,
            "stop_count": self.stop_count,
            "pickup": self.pickup,
            "drop_off": self.drop_off,
            "wheelchair": self.wheelchair,
            "change": self.change and self.change.to_dict(),
            "via": self.via,
            **schedule(self),
            "alerts": [alert._asdict() for alert in self.alerts],
        }
        if self.geometry is not None:
            leg |= {"stops": [call.to_dict() for call in self.stops or ()], "geometry": self.geometry}
        return leg


@dataclass(slots=True)
class Journey:
    departure: datetime
    arrival: datetime
    transfers: int
    legs: list[Leg]

    @property
    def duration(self) -> int:
        return int((self.arrival - self.departure).total_seconds())

    def to_dict(self) -> dict[str, Any]:
        return {
            "departure": self.departure.isoformat(),
            "arrival": self.arrival.isoformat(),
            "duration": self.duration,
            "transfers": self.transfers,
            "legs": [leg.to_dict() for leg in self.legs],
        }


@dataclass(frozen=True, slots=True)
class Reason:
    """Why there is no journey. `fix` holds options with which there is one; None in it stands for the default."""

    code: str
    message: str
    fix: dict[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message, "fix": self.fix}


@dataclass(frozen=True, slots=True)
class DirectWalk:
    distance: int  # metres in a straight line
    duration: int


@dataclass(slots=True)
class Result:
    origin: Stop
    destination: Stop
    time: datetime  # that was asked
    arrive_by: bool
    wheelchair: bool
    journeys: list[Journey]
    reason: Reason | None
    walk: DirectWalk | None
    advice: list[str]  # what a rider could overlook
    earlier: str | None  # cursors, for the pages on either side
    later: str | None
    algorithm: str
    expanded: int
    live: bool  # live data was used
    notes: list[str]  # on the data behind the answer

    def to_dict(self) -> dict[str, Any]:
        return {
            "from": self.origin.to_dict(),
            "to": self.destination.to_dict(),
            "time": self.time.isoformat(),
            "journeys": [journey.to_dict() for journey in self.journeys],
            "reason": self.reason and self.reason.to_dict(),
            "walk": self.walk and {"distance": self.walk.distance, "duration": self.walk.duration},
            "advice": self.advice,
            "cursors": {"earlier": self.earlier, "later": self.later},
            "search": {"algorithm": self.algorithm, "expanded": self.expanded},
            "live": self.live,
            "notes": self.notes,
        }

    def to_geojson(self) -> dict[str, Any]:
        """A line for each leg, with the leg's fields and its journey's number as properties."""
        features = []
        for number, journey in enumerate(self.journeys):
            for leg in journey.legs:
                if leg.geometry is None:
                    raise InputError("GeoJSON needs the legs' geometry: ask with details=True.")
                properties = {"journey": number} | leg.to_dict()
                line = {"type": "LineString", "coordinates": properties.pop("geometry")}
                geometry = line if len(leg.geometry) > 1 else None
                features.append({"type": "Feature", "geometry": geometry, "properties": properties})
        return {"type": "FeatureCollection", "features": features}

    def __str__(self) -> str:
        from planner.text.journeys import result_text

        return result_text(self)
