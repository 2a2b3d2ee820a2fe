"""The page, what only it needs of the API, and the API's description for people."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from apiflask import APIBlueprint
from flask import current_app, render_template, request

from planner import Planner
from planner.analysis.outline import expanded_stops, network_outline
from planner.base.clock import parse_date
from planner.options import OPTIONS, Options
from planner.web import shapes
from planner.web.api import ENDS, Given
from planner.web.endpoints import city, endpoint, host

blueprint = APIBlueprint("site", __name__, tag="Maps")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'"
)


def _tiles() -> dict[str, str] | None:
    settings = host().settings
    return None if settings["tiles"] == "none" else {"url": settings["tiles"], "attribution": settings["attribution"]}


def _secured(page: Any) -> Any:
    # Leaflet points a tile that it drops at a data: image.
    tiles = re.match(r"https?://[\w.:{}-]+", host().settings["tiles"])
    images = f"img-src 'self' {re.sub(r'[^/]*{s}[^.]*', '*', tiles[0]) + ' data:' if tiles else ''}"
    return page, {"Content-Security-Policy": f"{_POLICY}; {images}".strip()}


@blueprint.get("/")
@blueprint.doc(hide=True)
def page() -> Any:
    return _secured(current_app.send_static_file("index.html"))


@blueprint.get("/docs")
@blueprint.doc(hide=True)
def docs() -> Any:
    return _secured(render_template("docs.html", spec=current_app.spec))  # type: ignore[attr-defined]


@endpoint(blueprint, "/api/info", {}, shapes.INFO)
def info(given: Given) -> Any:
    """What the feed holds, where and when it applies, and the map's tiles."""
    served = city()
    calendar, stops = served.timetable.calendar, served.timetable.stops
    placed = np.c_[stops.lat, stops.lon][(served.gazetteer.line_counts > 0) & ~np.isnan(stops.lat)]
    about = {name: value for name, value in served.info().to_dict().items() if name != "problems"}
    nearest = calendar.nearest_service(parse_date(None, calendar.timezones[0]))
    return about | {
        "nearest_date": str(nearest),
        "sample": any(note.code == "sample" for note in served.messages),
        "bounds": np.percentile(placed, [2, 98], axis=0).tolist() if len(placed) else None,
        "tiles": _tiles(),
    }


@endpoint(blueprint, "/api/network", {}, shapes.NETWORK)
def network(given: Given) -> Any:
    """The lines' paths and the places, the most important first."""
    served = city()
    response = current_app.response_class(
        _outline(served), mimetype="application/json", headers={"Cache-Control": "no-cache"}
    )
    response.add_etag()
    return response.make_conditional(request)


@lru_cache(1)
def _outline(served: Planner) -> str:
    return current_app.json.dumps(network_outline(served.gazetteer))


@endpoint(blueprint, "/api/explore", ENDS | {name: OPTIONS[name] for name in ("depart", "arrive_by")}, shapes.EXPLORED)
def explore(given: Given) -> Any:
    """The stops that A* expands to find the earliest arrival, and those that uniform-cost search does."""
    query = city().query(given.pop("from"), given.pop("to"), Options.parse(given))
    searches = {"astar": expanded_stops(query, "landmarks"), "ucs": expanded_stops(query, "none")}
    return {"from": query.origin.place.to_dict(), "to": query.destination.place.to_dict(), **searches}
