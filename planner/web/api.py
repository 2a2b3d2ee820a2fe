"""Our own API. Each view is a call of the library."""

from flask import Response

from planner import InputError, search
from planner.analysis.results import ReachedStops
from planner.base.geojson import FeatureCollection
from planner.base.parsing import Option
from planner.journeys.results import Board, Result, Trip, WalkResult
from planner.options import (
    BANDS,
    BOARD_OPTIONS,
    OPTIONS,
    REACH_OPTIONS,
    STOP_OPTIONS,
    TRIP_OPTIONS,
    WALK_OPTIONS,
    Options,
)
from planner.places.ends import Matches
from planner.search.check import Verdict
from planner.search.compare import Comparison
from planner.toys.catalogue import TOYS, Toy
from planner.toys.report import Outcome, Solution, report
from planner.web.endpoints import Api, Given, city, reply, take
from planner.web.errors import Refusal

api = Api("Planner", Refusal)
_MOST_NODES = 300_000  # of a classic problem
# What a rider asked is private, and a new feed may change the answer.
_SETTLED = {"Cache-Control": "private, max-age=60"}


def _place(what: str) -> Option:
    return Option(str, f"{what}: a name, a stop's id or code, or lat,lon.", required=True)


_ORIGIN = {"from": _place("The origin")}
ENDS = _ORIGIN | {"to": _place("The destination")}
_SOUGHT = {"q": _place("What to look for")}
_STOP = {"stop": _place("The place")}
_TRIP_ID = {"id": Option(str, "The trip's id.", required=True)}
_FORMAT = {"format": Option(str, "The form of the answer.", "json", choices=("json", "geojson"))}


def _caching(time: str | None) -> dict[str, str]:
    """Only an answer from the timetable alone, and for a stated date, holds a minute later."""
    served = city()
    return _SETTLED if time and "-" in time and not (served.poller or served.overlay.live.about) else {}


@api.answers("/api/route", ENDS | OPTIONS | _FORMAT, Result, FeatureCollection)
def route(given: Given) -> Response:
    """The fastest journeys between two places."""
    own = take(given, ENDS | _FORMAT)
    options, geojson = Options.parse(given), own["format"] == "geojson"
    if geojson:
        options.details = True
    result = city().plan(own["from"], own["to"], options)
    return reply(result.to_geojson() if geojson else result, _caching(given.get("depart") or given.get("arrive_by")))


@api.answers("/api/walk", ENDS | WALK_OPTIONS, WalkResult, None)
def walk(given: Given) -> Response:
    """The quickest walk between two places, with its path and directions; or null if there is no way."""
    own = take(given, ENDS)
    return reply(city().walk(own["from"], own["to"], **given), _SETTLED)


@api.answers("/api/stops", _SOUGHT | STOP_OPTIONS, Matches)
def stops(given: Given) -> Response:
    """The places that fit a name, or that are nearest to a point."""
    own = take(given, _SOUGHT)
    return reply(Matches(city().stops(own["q"], **given)), _SETTLED)


@api.answers("/api/departures", _STOP | BOARD_OPTIONS, Board)
def departures(given: Given) -> Response:
    """The next departures from a place, or its arrivals."""
    own = take(given, _STOP)
    return reply(city().departures(own["stop"], **given), _caching(given.get("depart")))


@api.answers("/api/trip", _TRIP_ID | TRIP_OPTIONS, Trip)
def trip(given: Given) -> Response:
    """One run of a trip, from end to end."""
    own = take(given, _TRIP_ID)
    return reply(city().trip(own["id"], **given), _caching(given.get("date")))


@api.answers("/api/reach", _ORIGIN | REACH_OPTIONS | _FORMAT | BANDS, ReachedStops, FeatureCollection)
def reach(given: Given) -> Response:
    """The stops within some minutes of a place, or as GeoJSON its isochrones."""
    has_bands = "bands" in given
    own = take(given, _ORIGIN | _FORMAT | BANDS)
    geojson = own["format"] == "geojson"
    if has_bands and not geojson:
        raise InputError("bands are those of isochrones: give format=geojson too.")
    found = city().reach(own["from"], **given)
    result = found.to_geojson(own["bands"]) if geojson else found.listed()
    return reply(result, _caching(given.get("depart") or given.get("arrive_by")))


def _add_toy(name: str, toy: Toy) -> None:
    def solve(given: Given) -> Response:
        values = take(given, toy.options)
        said, _ = report(toy.make(values), values, search.Budget(_MOST_NODES, city().time_limit))
        return reply(said.outcome() if isinstance(said, Solution) else said)

    solve.__doc__ = toy.help
    api.answers(f"/api/solve/{name}", toy.options, Outcome, Comparison, Verdict)(solve)


for name, toy in TOYS.items():
    _add_toy(name, toy)
