"""Our own API. Each view is a call of the library."""

from typing import Any

from apiflask import APIBlueprint

from planner import InputError, search
from planner.base.parsing import Option, with_defaults
from planner.options import BANDS, BOARD_OPTIONS, OPTIONS, REACH_OPTIONS, STOP_OPTIONS, TRIP_OPTIONS
from planner.toys.catalogue import TOYS, Toy
from planner.toys.report import report
from planner.web import shapes
from planner.web.endpoints import city, endpoint

blueprint = APIBlueprint("api", __name__, tag="Planner")
_MOST_NODES = 300_000  # of a classic problem
# What a rider asked is private, and a new feed may change the answer.
_SETTLED = {"Cache-Control": "private, max-age=60"}
_FORMAT = {"format": Option(str, "The form of the answer.", "json", choices=("json", "geojson"))}
Given = dict[str, Any]


def _place(what: str) -> Option:
    return Option(str, f"{what}: a name, a stop's id or code, or lat,lon.", required=True)


ENDS = {"from": _place("The origin"), "to": _place("The destination")}


def _caching(time: str | None) -> dict[str, str]:
    """Only an answer from the timetable alone, and for a stated date, holds a minute later."""
    served = city()
    return _SETTLED if time and "-" in time and not (served.poller or served.overlay.live.about) else {}


@endpoint(
    blueprint,
    "/api/route",
    ENDS | OPTIONS | _FORMAT,
    shapes.ROUTE,
)
def route(given: Given) -> Any:
    """The fastest journeys between two places."""
    geojson = given.pop("format", "").lower() == "geojson"
    result = city().route(given.pop("from"), given.pop("to"), **given | ({"details": True} if geojson else {}))
    return result.to_geojson() if geojson else result.to_dict(), _caching(given.get("depart") or given.get("arrive_by"))


@endpoint(blueprint, "/api/stops", {"q": _place("What to look for")} | STOP_OPTIONS, shapes.STOPS)
def stops(given: Given) -> Any:
    """The places that fit a name, or that are nearest to a point."""
    return {"stops": [match.to_dict() for match in city().stops(given.pop("q"), **given)]}, _SETTLED


@endpoint(blueprint, "/api/departures", {"stop": _place("The place")} | BOARD_OPTIONS, shapes.BOARD)
def departures(given: Given) -> Any:
    """The next departures from a place."""
    return city().departures(given.pop("stop"), **given).to_dict(), _caching(given.get("depart"))


@endpoint(blueprint, "/api/trip", {"id": Option(str, "The trip's id.", required=True)} | TRIP_OPTIONS, shapes.TRIP)
def trip(given: Given) -> Any:
    """One run of a trip, from end to end."""
    return city().trip(given.pop("id"), **given).to_dict(), _caching(given.get("date"))


@endpoint(blueprint, "/api/reach", {"from": _place("The origin")} | REACH_OPTIONS | _FORMAT | BANDS, shapes.REACH)
def reach(given: Given) -> Any:
    """The stops within some minutes of a place, or as GeoJSON its isochrones."""
    geojson = given.pop("format", "").lower() == "geojson"
    if "bands" in given and not geojson:
        raise InputError("bands are those of isochrones: give format=geojson too.")
    bands = with_defaults(BANDS, {"bands": given.pop("bands", None)})
    found = city().reach(given.pop("from"), **given)
    return found.to_geojson(**bands) if geojson else found.to_dict(), _caching(
        given.get("depart") or given.get("arrive_by")
    )


def _add_toy(name: str, toy: Toy) -> None:
    def solve(given: Given) -> Any:
        values = with_defaults(toy.options, given)
        return report(toy.make(values), values, search.Budget(_MOST_NODES, city().time_limit))[0].to_dict()

    solve.__doc__ = toy.help
    endpoint(blueprint, f"/api/solve/{name}", toy.options, shapes.SOLUTION)(solve)


for name, toy in TOYS.items():
    _add_toy(name, toy)
