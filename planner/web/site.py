"""The page that teaches search, and the API's description for people and for programs."""

from datetime import date
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, abort, current_app

from planner import Planner
from planner.web import api, maps, monitoring, motis
from planner.web.endpoints import city, reply, site
from planner.web.examples import Examples
from planner.web.openapi import describe
from planner.web.policy import secured

APIS = (api.api, maps.api, api.classics, motis.api, monitoring.api)
blueprint = Blueprint("site", __name__)


@blueprint.get("/learn")
def learn() -> Any:
    if "learn" not in site().views:
        abort(404)
    return secured(current_app.send_static_file("learn/index.html"))


@blueprint.get("/docs")
def docs() -> Any:
    return secured(current_app.send_static_file("docs/index.html"))


@blueprint.get("/openapi.json")
def openapi() -> Response:
    served = city()
    return reply(_description(served, served.timetable.calendar.today()))


@lru_cache(1)
def _description(served: Planner, today: date) -> dict[str, Any]:
    """Its examples are of one feed and one day."""
    return describe(APIS, Examples(served))
