"""The planner's own HTTP API. Each view calls the library and returns its result as JSON."""

from dataclasses import replace
from datetime import date

from flask import Response

from planner import InputError
from planner.analysis.reach import ReachedStops
from planner.base.clock import is_iso
from planner.base.geo import FeatureCollection
from planner.base.parsing import Option
from planner.options import (
    ALERT_OPTIONS,
    BANDS,
    BOARD_OPTIONS,
    CYCLE_OPTIONS,
    DRIVE_OPTIONS,
    OPTIONS,
    REACH_OPTIONS,
    RULE_OPTIONS,
    STOP_OPTIONS,
    TRIP_OPTIONS,
    VEHICLE_OPTIONS,
    WALK_OPTIONS,
    Options,
)
from planner.places.match import Matches
from planner.results.board import Board
from planner.results.disruptions import Disruptions
from planner.results.journey import Result
from planner.results.leg import StreetRideResult, Trip, WalkResult
from planner.results.vehicles import Vehicles
from planner.web.endpoints import Api, Given, city, reply, take
from planner.web.errors import Refusal

api = Api("Planner", Refusal)
# Caching is private since a rider's question is, and short since a new feed may change the answer.
CACHEABLE = {"Cache-Control": "private, max-age=60"}
_TIME_OPTIONS = [name for name, option in (OPTIONS | TRIP_OPTIONS).items() if option.kind is date]
_REACHES_AT_ONCE = 2  # in a worker: a large isochrone takes seconds, and hundreds of megabytes


def _place(what: str) -> Option:
    return Option(str, f"{what}: a name, a stop's id or code, or lat,lon.", required=True)


_ORIGIN = {"from": _place("The origin")}
ENDS = _ORIGIN | {"to": _place("The destination")}
# The options that affect the search for a single earliest arrival.
SEARCHED_OPTIONS = {
    name: OPTIONS[name] for name in ("depart", "arrive_by", "within", "max_transfers", "max_access", *RULE_OPTIONS)
}
_SOUGHT = {"q": _place("What to look for")}
STOP = {"stop": _place("The place")}
_TRIP_ID = {"id": Option(str, "The trip_id of a leg or a departure.", required=True)}
_FORMAT = {
    "format": Option(
        str, "The form of the answer: our own JSON, or GeoJSON for a map.", "json", choices=("json", "geojson")
    )
}
# The schema gives `bands` no default: a client may send every default, and `bands` is refused without GeoJSON.
_BANDS = {"bands": replace(BANDS["bands"], default=None, help=f"{BANDS['bands'].help} Default: 1.")}


def caching(given: Given) -> dict[str, str]:
    """Headers that let a browser keep the answer for a minute, if it is for a stated date and uses no live data."""
    times = {name: given[name] for name in _TIME_OPTIONS if name in given}
    has_date = bool(times.keys() - {"booked_at"}) and all(map(is_iso, times.values()))
    served = city()
    return CACHEABLE if has_date and not (served.has_live_sources or served.has_shared_sources) else {}


@api.answers("/api/route", ENDS | OPTIONS | _FORMAT, Result, FeatureCollection)
def route(given: Given) -> Response:
    """The fastest journeys between two places."""
    own = take(given, ENDS | _FORMAT)
    options, geojson = Options.parse(given), own["format"] == "geojson"
    if geojson:
        options = replace(options, details=True)
    result = city().plan(own["from"], own["to"], options)
    return reply(result.to_geojson() if geojson else result, caching(given))


@api.answers("/api/walk", ENDS | WALK_OPTIONS, WalkResult, None)
def walk(given: Given) -> Response:
    """The quickest walk between two places, with its path and directions; or null if there is no way."""
    own = take(given, ENDS)
    return reply(city().walk(own["from"], own["to"], **given), CACHEABLE)


@api.answers("/api/cycle", ENDS | CYCLE_OPTIONS, StreetRideResult, None)
def cycle(given: Given) -> Response:
    """A quick and comfortable way by bicycle, with its path and directions; or null if there is no way."""
    own = take(given, ENDS)
    return reply(city().cycle(own["from"], own["to"], **given), CACHEABLE)


@api.answers("/api/drive", ENDS | DRIVE_OPTIONS, StreetRideResult, None)
def drive(given: Given) -> Response:
    """The quickest drive with no traffic, with its path and directions; or null if there is no way."""
    own = take(given, ENDS)
    return reply(city().drive(own["from"], own["to"], **given), CACHEABLE)


@api.answers("/api/stops", _SOUGHT | STOP_OPTIONS, Matches)
def stops(given: Given) -> Response:
    """The places that fit a name, or that are nearest to a point."""
    own = take(given, _SOUGHT)
    return reply(Matches(city().stops(own["q"], **given)), CACHEABLE)


@api.answers("/api/departures", STOP | BOARD_OPTIONS, Board)
def departures(given: Given) -> Response:
    """The next departures from a place, or its arrivals."""
    own = take(given, STOP)
    return reply(city().departures(own["stop"], **given), caching(given))


@api.answers("/api/trip", _TRIP_ID | TRIP_OPTIONS, Trip)
def trip(given: Given) -> Response:
    """One run of a trip, from end to end."""
    own = take(given, _TRIP_ID)
    return reply(city().trip(own["id"], **given), caching(given))


@api.answers("/api/alerts", ALERT_OPTIONS, Disruptions)
def alerts(given: Given) -> Response:
    """The disruptions that are in force or coming: all, or those of a line, a stop or an area."""
    return reply(city().alerts(**given))


@api.answers("/api/vehicles", VEHICLE_OPTIONS, Vehicles)
def vehicles(given: Given) -> Response:
    """The vehicles on the move: all, or those of a line, on their way to a stop, or in an area."""
    return reply(city().vehicles(**given))


@api.answers(
    "/api/reach", _ORIGIN | REACH_OPTIONS | _FORMAT | _BANDS, ReachedStops, FeatureCollection, at_once=_REACHES_AT_ONCE
)
def reach(given: Given) -> Response:
    """The stops within some minutes of a place, or as GeoJSON its isochrones."""
    has_bands = "bands" in given
    own = take(given, _ORIGIN | _FORMAT | BANDS)
    geojson = own["format"] == "geojson"
    if has_bands and not geojson:
        raise InputError("bands are those of isochrones: give format=geojson too.")
    found = city().reach(own["from"], **given)
    result = found.to_geojson(own["bands"]) if geojson else found.listed()
    return reply(result, caching(given))
