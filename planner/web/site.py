"""The page, and the API's description for people and for programs."""

import re
from functools import cache
from typing import Any

from flask import Blueprint, Response, current_app, render_template

from planner.web import api, maps, monitoring, motis
from planner.web.endpoints import host, reply
from planner.web.openapi import describe

APIS = (api.api, motis.api, monitoring.api, maps.api)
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


@blueprint.get("/docs")
def docs() -> Any:
    return _secured(render_template("docs.html", spec=_description()))


@blueprint.get("/openapi.json")
def openapi() -> Response:
    return reply(_description())


@cache
def _description() -> dict[str, Any]:
    return describe(APIS)
