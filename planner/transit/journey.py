"""What a query returns."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any


@dataclass(frozen=True, slots=True)
class Stop:
    stop_id: str | None
    name: str
    lat: float | None
    lon: float | None
    code: str | None
    platform: str | None
    zone: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "stop_id": self.stop_id,
            "name": self.name,
            "lat": self.lat,
            "lon": self.lon,
            "code": self.code,
            "platform": self.platform,
        }


@dataclass(slots=True)
class Leg:
    """A ride, or with `mode` "walk" a walk, whose time and distance are estimates."""

    mode: str
    origin: Stop
    destination: Stop
    departure: datetime
    arrival: datetime
    distance: int | None = None  # metres
    line: str | None = None
    direction: str | None = None
    trip_id: str | None = None
    service_date: date | None = None
    stay_seated: bool = False
    stop_count: int | None = None  # stops to ride, the last included
    headway: int | None = None  # seconds between runs, where the times are only approximate
    pickup: str | None = None  # "phone_agency" or "tell_driver", where the rider must
    drop_off: str | None = None
    wheelchair: str | None = None  # "yes", "no" or "unknown"

    @property
    def duration(self) -> int:
        return int((self.arrival - self.departure).total_seconds())

    def to_dict(self) -> dict[str, Any]:
        return {
            "mode": self.mode,
            "line": self.line,
            "direction": self.direction,
            "trip_id": self.trip_id,
            "service_date": self.service_date and self.service_date.isoformat(),
            "stay_seated": self.stay_seated,
            "from": self.origin.to_dict(),
            "to": self.destination.to_dict(),
            "departure": self.departure.isoformat(),
            "arrival": self.arrival.isoformat(),
            "duration": self.duration,
            "distance": self.distance,
            "stop_count": self.stop_count,
            "headway": self.headway,
            "pickup": self.pickup,
            "drop_off": self.drop_off,
            "wheelchair": self.wheelchair,
        }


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
    """Why there is no journey."""

    code: str
    message: str

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "message": self.message}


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
    algorithm: str
    expanded: int
    notes: list[str]  # on the data behind the answer

    def to_dict(self) -> dict[str, Any]:
        return {
            "from": self.origin.to_dict(),
            "to": self.destination.to_dict(),
            "time": self.time.isoformat(),
            "journeys": [journey.to_dict() for journey in self.journeys],
            "reason": self.reason and self.reason.to_dict(),
            "walk": self.walk and {"distance": self.walk.distance, "duration": self.walk.duration},
            "search": {"algorithm": self.algorithm, "expanded": self.expanded},
            "notes": self.notes,
        }

    def __str__(self) -> str:
        from planner.transit.text import result_text

        return result_text(self)
