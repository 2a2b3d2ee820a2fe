"""Our results as MOTIS's objects, and its ids as ours."""

import re
from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec.structs import astuple, replace

from planner import InputError, Planner, UnknownPlace
from planner.journeys.boards import StopEvent
from planner.journeys.calls import run_fields
from planner.journeys.results import Call, Journey, Leg, OnVehicle, Trip
from planner.places.gazetteer import PLACE, End, Match, parse_point
from planner.timetable.entities import Line, Stop

Json = dict[str, Any]
_MODES = {"lift": "AERIAL_LIFT", "air": "AIRPLANE", "rail": "REGIONAL_RAIL"}
_RAIL = {101: "HIGHSPEED_RAIL", 102: "LONG_DISTANCE", 105: "NIGHT_RAIL", 109: "SUBURBAN", 300: "SUBURBAN"}


def mode(line: Line) -> str:
    return _RAIL.get(line.route_type) or _MODES.get(line.mode) or line.mode.upper()


def polyline(coordinates: list[list[float]]) -> Json:
    """Google's encoding, to six decimals."""
    scaled = [(0, 0), *((round(lat * 1e6), round(lon * 1e6)) for lon, lat in coordinates)]
    codes = []
    for step in (b[axis] - a[axis] for a, b in pairwise(scaled) for axis in (0, 1)):
        bits = ~(step << 1) if step < 0 else step << 1
        while bits >= 32:
            codes.append(95 + bits % 32)
            bits >>= 5
        codes.append(63 + bits)
    return {"points": bytes(codes).decode(), "precision": 6, "length": len(coordinates)}


def coordinates(text: str) -> tuple[float, float]:
    """Of `lat,lon`, with or without a level."""
    if not (point := parse_point(",".join(text.split(",")[:2]))):
        raise InputError(f"{text!r} is not lat,lon.")
    return point


class Translator:
    """MOTIS writes an id as `feed_id`, and a trip's as `date_start_feed_id`."""

    def __init__(self, city: Planner) -> None:
        self.city = city
        self._tags = {feed["name"]: feed["name"].replace("_", "-") for feed in city.timetable.about["feeds"]}

    def tagged(self, own: str) -> str:
        lead = PLACE * (own.startswith(PLACE) and own not in self.city.gazetteer.stop_index)
        name, _, bare = (
            own.removeprefix(lead).partition(":") if len(self._tags) > 1 else (*self._tags, "", own.removeprefix(lead))
        )
        return f"{self._tags.get(name, name)}_{lead}{bare}"

    def untagged(self, text: str) -> str:
        tag, _, rest = text.partition("_")
        name = next((name for name, own in self._tags.items() if own == tag), None)
        if name is None:
            return text
        lead = PLACE * rest.startswith(PLACE)
        return f"{lead}{name}:{rest.removeprefix(lead)}" if len(self._tags) > 1 else rest

    def end(self, text: str) -> End:
        """Never a name: an id that we lack must not find a stop that sounds like it."""
        gazetteer = self.city.gazetteer
        for own in (self.untagged(text), text):
            if own in gazetteer.stop_index or own.removeprefix(PLACE) in gazetteer.stop_index:
                return gazetteer.resolve(own)
        if re.fullmatch(r"[-+\d. ]+(,[-+\d. ]+){1,2}", text):
            return gazetteer.of_point(*coordinates(text))
        raise UnknownPlace(f"There is no stop {text!r}.")

    def trip(self, text: str) -> Trip:
        if not (parts := re.fullmatch(r"(\d{8})_(\d+:\d\d(?::\d\d)?)_(.+)", text, re.DOTALL)):
            raise InputError(f"{text!r} is not a tripId.")
        return self.city.trip(self.untagged(parts[3]), parts[1], parts[2])

    def place(self, stop: Stop, **times: tuple[datetime, datetime | None]) -> Json:
        """`times` are an arrival, a departure or both, each with its scheduled time if that differs."""
        place = {"name": stop.name, "lat": stop.lat or 0.0, "lon": stop.lon or 0.0, "tz": stop.timezone}
        known = {
            "vertexType": "TRANSIT" if stop.stop_id else "NORMAL",
            "stopId": stop.stop_id and self.tagged(stop.stop_id),
            "parentId": stop.station and self.tagged(stop.station),
            **{"stopCode": stop.code, "track": stop.platform, "scheduledTrack": stop.platform},
            **{name: time.isoformat() for name, (time, _) in times.items()},
            **{
                f"scheduled{name.title()}": (scheduled or time).isoformat() for name, (time, scheduled) in times.items()
            },
        }
        return place | {name: value for name, value in known.items() if value}

    def call(self, call: Call) -> Json:
        arrival, departure = (call.arrival, call.scheduled_arrival), (call.departure, call.scheduled_departure)
        return self.place(call, arrival=arrival, departure=departure) | {"cancelled": call.cancelled}

    def match(self, match: Match, rank: int) -> Json:
        stop, modes = match, sorted(set(map(mode, self.city.gazetteer.lines_at(self.city.gazetteer.resolve(match.id)))))
        found = {
            "type": "STOP",
            "name": stop.name,
            "id": self.tagged(match.id),
            "lat": stop.lat or 0.0,
            "lon": stop.lon or 0.0,
        }
        return found | {"tokens": [], "areas": [], "score": rank, "modes": modes, "tz": stop.timezone}

    def run(self, run: OnVehicle, cancelled: bool) -> Json:
        assert run.run and run.line_id
        line = self.city.gazetteer.line(self.city.gazetteer.line_index[run.line_id])
        agency = line.agency
        colours = {"routeColor": line.colour, "routeTextColor": line.text_colour}
        return {
            "mode": mode(line),
            "headsign": run.direction or "",
            "tripId": f"{run.service_date:%Y%m%d}_{run.run.start.removesuffix(':00')}_{self.tagged(run.run.trip_id)}",
            **{"routeId": self.tagged(line.id), "routeType": line.route_type, "displayName": line.name},
            **{
                "routeShortName": line.short_name,
                "routeLongName": line.long_name,
                "tripShortName": run.trip_short_name or "",
            },
            **{"agencyId": agency.id, "agencyName": agency.name, "agencyUrl": agency.url},
            **{"directionId": str(run.direction_id or 0), "realTime": run.live, "cancelled": cancelled},
            "alerts": [
                {"headerText": each.header, "descriptionText": each.description, "url": each.url} for each in run.alerts
            ],
            **{name: colour[1:] for name, colour in colours.items() if colour},
        }

    def stop_time(self, each: StopEvent) -> Json:
        return self.run(
            OnVehicle(**run_fields(each.run), direction=each.headsign, alerts=each.alerts), each.run.cancelled
        ) | {
            **{"cancelled": each.call.cancelled, "tripCancelled": each.run.cancelled},
            **{"place": self.call(each.call), "tripFrom": self.place(each.origin), "tripTo": self.place(each.terminus)},
            **{"pickupDropoffType": "NORMAL", "bikesAllowed": False, "reservation": "NONE"},
            **{"wheelchairAccessible": "ACCESSIBLE" if each.wheelchair else "NOT_ACCESSIBLE", "source": ""},
        }

    def leg(self, leg: Leg, detailed: bool) -> Json:
        start = self.place(leg.origin, departure=(leg.departure, leg.scheduled_departure))
        end = self.place(leg.destination, arrival=(leg.arrival, leg.scheduled_arrival))
        times = {"startTime": start["departure"], "endTime": end["arrival"], "duration": leg.duration}
        times |= {"scheduledStartTime": start["scheduledDeparture"], "scheduledEndTime": end["scheduledArrival"]}
        common = {"from": start, "to": end, **times, "legGeometry": polyline((detailed and leg.geometry) or [])}
        if not leg.run:
            return common | {"mode": "WALK", "realTime": False, "scheduled": True, "distance": leg.distance or 0}
        stops = [self.call(call) for call in leg.stops or ()]
        ride = {"scheduled": True, "intermediateStops": stops, "interlineWithPreviousLeg": leg.stay_seated}
        return common | self.run(leg, isinstance(leg, Trip) and leg.cancelled) | ride

    def itinerary(self, journey: Journey, joined: bool, detailed: bool) -> Json:
        legs = [self.leg(leg, detailed) for leg in (_joined(journey.legs) if joined else journey.legs)]
        times = {"startTime": journey.departure.isoformat(), "endTime": journey.arrival.isoformat()}
        name = "|".join([*times.values(), *(leg["tripId"] for leg in legs if "tripId" in leg)])
        return {"id": name, "duration": journey.duration, **times, "transfers": journey.transfers, "legs": legs}


def _joined(legs: list[Leg]) -> list[Leg]:
    joined: list[Leg] = []
    for leg in legs:
        if leg.stay_seated:
            before = joined.pop()
            seam = Call(
                *astuple(leg.origin),
                arrival=before.arrival,
                departure=leg.departure,
                scheduled_arrival=before.scheduled_arrival,
                scheduled_departure=leg.scheduled_departure,
            )
            stops = [*(before.stops or ()), seam, *(leg.stops or ())]
            alerts = list(dict.fromkeys([*before.alerts, *leg.alerts]))
            geometry = [*(before.geometry or ()), *(leg.geometry or ())]
            end: Any = {"arrival": leg.arrival, "scheduled_arrival": leg.scheduled_arrival}
            end["duration"] = int((leg.arrival - before.departure).total_seconds())
            leg = replace(before, destination=leg.destination, stops=stops, geometry=geometry, alerts=alerts, **end)
        joined.append(leg)
    return joined
