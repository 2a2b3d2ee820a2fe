"""The pages, and the API's description for people and for programs."""

import re
from datetime import date
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, current_app

from planner import Planner
from planner.web import api, maps, monitoring, motis
from planner.web.endpoints import city, host, reply
from planner.web.examples import Examples
from planner.web.openapi import describe

APIS = (api.api, maps.api, api.classics, motis.api, monitoring.api)
blueprint = Blueprint("site", __name__)
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'"
)


def _secured(page: Any) -> Any:
    # Leaflet points a tile that it drops at a data: image.
    tiles = re.match(r"https?://[\w.:{}-]+", host().settings["tiles"])
    images = f"img-src 'self' {re.sub(r'[^/]*{s}[^.]*', '*', tiles[0]) + ' data:' if tiles else ''}"
    return page, {"Content-Security-Policy": f"{_POLICY}; {images}".strip()}


@blueprint.get("/")
def page() -> Any:
    return _secured(current_app.send_static_file("index.html"))


@blueprint.get("/learn")
def learn() -> Any:
    return _self_contained("learn/index.html")


@blueprint.get("/docs")
def docs() -> Any:
    return _self_contained("docs/index.html")


def _self_contained(page: str) -> Any:
    """For a page that has no tiles. Swagger UI's icons are data: images."""
    return current_app.send_static_file(page), {"Content-Security-Policy": f"{_POLICY}; img-src 'self' data:"}


@blueprint.get("/openapi.json")
def openapi() -> Response:
    served = city()
    return reply(_description(served, served.timetable.calendar.today()))


@lru_cache(1)
def _description(served: Planner, today: date) -> dict[str, Any]:
    """Its examples are of one feed and one day."""
    return describe(APIS, Examples(served))
