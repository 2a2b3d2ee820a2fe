"""The API's OpenAPI description, made from the endpoints' options and result types, and the page that shows it."""

from collections.abc import Sequence
from datetime import date
from importlib.metadata import version
from typing import Any
from urllib.parse import urlencode
from weakref import WeakKeyDictionary

import msgspec
from flask import Blueprint, Response, current_app

from planner import Planner
from planner.base.parsing import LONGEST_TEXT, Document, Option
from planner.web import api, classics, maps, monitoring, motis, timetables
from planner.web.endpoints import Api, Endpoint, city, reply, secured
from planner.web.errors import refusals
from planner.web.examples import Examples

Json = dict[str, Any]
_TYPES = {int: "integer", float: "number", bool: "boolean"}
_INTRODUCTION = """\
Every endpoint is a GET, and needs no key. Each form is filled in with a request that works on this server's feed.

Times in answers are ISO 8601, with the stop's own offset. Durations are seconds, distances metres, and positions
degrees of WGS 84, unless a field says otherwise. Having no journey or no solution is an answer, and not an error.
"""

APIS = (api.api, timetables.api, maps.api, classics.api, motis.api, monitoring.api)
blueprint = Blueprint("docs", __name__)
# The document by feed and day, since its examples depend on both. The keys are weak, so that a replaced feed is freed.
_documents = WeakKeyDictionary[Planner, dict[date, dict[str, Any]]]()


@blueprint.get("/docs")
def docs() -> Any:
    return secured(current_app.send_static_file("docs/index.html"))


@blueprint.get("/openapi.json")
def openapi() -> Response:
    served = city()
    today = served.timetable.calendar.today()
    if today not in _documents.get(served, {}):
        _documents[served] = {today: describe(APIS, Examples(served))}
    return reply(_documents[served][today])


def describe(apis: Sequence[Api], examples: Examples) -> Json:
    """The OpenAPI 3.1 document for these groups of endpoints."""
    types = [api.refusal for api in apis]
    types += [answer for api in apis for endpoint in api.endpoints for answer in endpoint.answers]
    references, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schemas = dict(zip(types, references, strict=True))
    return {
        "openapi": "3.1.0",
        "info": {"title": "planner API", "version": version("gtfs-planner"), "description": _INTRODUCTION},
        "servers": [{"url": "."}],  # beside this description, under whatever path a proxy gives it
        "tags": [{"name": api.title} for api in apis],
        "paths": {
            each.path: {"get": _operation(api, each, schemas, examples.of(each))}
            for api in apis
            for each in api.endpoints
        },
        "components": {"schemas": {name: _as_sent(schema) for name, schema in components.items()}},
    }


def _as_sent(schema: Json) -> Json:
    """Turn msgspec's schema for reading into one for replies, where a field with a default is always present."""
    for name, field in schema["properties"].items():
        if "default" in field:
            del field["default"]
            schema["required"].append(name)
        # msgspec puts an optional field's description on one of its alternatives. Move it to the field itself.
        for form in field.get("anyOf", ()):
            if "description" in form:
                field.setdefault("description", form.pop("description"))
    return schema


def _operation(api: Api, endpoint: Endpoint, schemas: dict[Any, Json], example: Json) -> Json:
    answers = [schemas[answer] for answer in endpoint.answers]
    if answers:
        responses = {"200": _response("The answer.", {"anyOf": answers} if len(answers) > 1 else answers[0])}
    else:
        responses = {"200": _response("The answer.", {"type": "string"}, "text/plain")}
    for form in endpoint.options["format"].choices if "format" in endpoint.options else ():
        if form in ("csv", "html"):
            responses["200"]["content"][f"text/{form}"] = {"schema": {"type": "string"}}
    for refusal in refusals(endpoint):
        meaning = f"{refusal.meaning} Try `{urlencode(refusal.cause)}`." if refusal.cause else refusal.meaning
        responses[str(refusal.status)] = _response(meaning, schemas[api.refusal])
    return {
        "tags": [api.title],
        "summary": endpoint.summary,
        "parameters": [_parameter(name, option, example.get(name)) for name, option in endpoint.options.items()],
        "responses": responses,
    }


def _response(meaning: str, schema: Json, media_type: str = "application/json") -> Json:
    return {"description": meaning, "content": {media_type: {"schema": schema}}}


def _parameter(name: str, option: Option, example: Any) -> Json:
    meaning = option.help
    schema = {"type": _TYPES.get(option.kind, "string"), "default": option.default}
    if option.kind in (int, float):
        schema |= {"minimum": option.least, "maximum": option.most}
        if option.choices:
            schema["enum"] = [option.kind(choice) for choice in option.choices]
        if option.least is not None and option.most is not None:
            meaning += f" From {option.least:,.12g} to {option.most:,.12g}."
    elif option.kind is tuple:
        schema["default"] = ",".join(option.default) if option.default else None
        meaning += " Separated by commas."
        if option.choices:
            meaning += f" Choices: {', '.join(option.choices)}."
    elif option.choices:
        schema["enum"] = list(option.choices)
    elif option.kind in (str, date):
        schema["maxLength"] = LONGEST_TEXT
    elif option.kind is Document:
        schema["format"] = "multiline"
    known = {key: value for key, value in schema.items() if value is not None}
    parameter = {"in": "query", "name": name, "description": meaning, "required": option.required, "schema": known}
    return parameter if example is None else parameter | {"example": example}
