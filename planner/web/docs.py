"""The API's description, for people and for programs."""

from datetime import date
from functools import lru_cache
from typing import Any

from flask import Blueprint, Response, current_app

from planner import Planner
from planner.web import api, classics, maps, monitoring, motis
from planner.web.endpoints import city, reply
from planner.web.examples import Examples
from planner.web.openapi import describe
from planner.web.policy import secured

APIS = (api.api, maps.api, classics.api, motis.api, monitoring.api)
blueprint = Blueprint("docs", __name__)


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
