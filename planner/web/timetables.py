"""The endpoints for lines and timetables, which answer in JSON, as a CSV file, or with a sheet to print."""

from datetime import date
from typing import Any

from flask import Response, request
from werkzeug.utils import secure_filename

from planner.base.memory import gc_paused
from planner.base.parsing import Option
from planner.options import LINE_OPTIONS, LINES_OPTIONS, POSTER_OPTIONS, TABLE_STOPS, TIMETABLE_OPTIONS
from planner.results.lines import LineMatches
from planner.results.timetables.line import LineTimetable
from planner.results.timetables.sheets import CSV_ENCODING
from planner.results.timetables.stop import Poster, StopTimetable
from planner.web.api import CACHEABLE, STOP, caching
from planner.web.endpoints import Api, Given, city, reply, take
from planner.web.errors import Refusal

api = Api("Timetables", Refusal)
_SOUGHT = {"q": Option(str, "A line's number or name, or the start of one. Default: all lines.")}
_LINE = {"id": Option(str, "The line's id, or else its name.", required=True)}
_FORMAT = {
    "format": Option(str, "JSON, a CSV file, or an HTML sheet to print.", "json", choices=("json", "csv", "html"))
}
_SHEET_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'self'; frame-ancestors 'none'"
)
_POSTER_SCRIPT = '<script src="../static/poster.js"></script></head>'


@api.answers("/api/lines", _SOUGHT | LINES_OPTIONS, LineMatches)
def lines(given: Given) -> Response:
    """The lines, or those that fit a number or name."""
    own = take(given, _SOUGHT)
    return reply(LineMatches(city().lines(own["q"], **given)), CACHEABLE)


@api.answers("/api/line", _LINE | LINE_OPTIONS | _FORMAT | {"stops": TABLE_STOPS}, LineTimetable)
def line(given: Given) -> Response:
    """A line's directions, each with its stops, path and next departures, and the runs of one service day."""
    own = take(given, _LINE | _FORMAT | {"stops": TABLE_STOPS})
    found = city().line(own["id"], **given)
    layout = {"stops": own["stops"]} if own["stops"] else {}
    headers = caching(given) if "depart" in given else {}  # otherwise today's next departures depend on the time
    return _in_format(found, own["format"], found.name, found.date, headers, **layout)


@api.answers("/api/timetable", STOP | TIMETABLE_OPTIONS | _FORMAT, StopTimetable)
def timetable(given: Given) -> Response:
    """A whole service day's departures from a place."""
    own = take(given, STOP | _FORMAT)
    found = city().stop_timetable(own["stop"], **given if own["format"] == "json" else given | {"rows": "false"})
    return _in_format(found, own["format"], found.stop.name, found.date, caching(given))


@api.answers("/api/poster", STOP | POSTER_OPTIONS | _FORMAT, Poster)
def poster(given: Given) -> Response:
    """A place's timetable for the whole week, for its pole."""
    own = take(given, STOP | _FORMAT)
    found = city().poster(own["stop"], **{"page": request.url_root} | given)
    response = _in_format(found, own["format"], found.stop.name, found.valid_from, {})
    if own["format"] == "html":
        response.set_data(response.get_data(as_text=True).replace("</head>", _POSTER_SCRIPT, 1))
    return response


@gc_paused()
def _in_format(result: Any, form: str, name: str, day: date, headers: dict[str, str], **layout: str) -> Response:
    if form == "json":
        return reply(result, headers)
    if form == "html":
        headers = headers | {"Content-Security-Policy": _SHEET_POLICY}
        return Response(result.to_html(**layout), headers=headers, mimetype="text/html")
    headers = headers | {"Content-Disposition": f"attachment; filename={secure_filename(f'{name}-{day}.csv')}"}
    return Response(result.to_csv(**layout).encode(CSV_ENCODING), headers=headers, mimetype="text/csv")
