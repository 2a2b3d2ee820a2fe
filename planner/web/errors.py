"""The API's errors: how they are sent as replies, and which of them the OpenAPI description lists for an endpoint."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec
from flask import Response
from msgspec import UNSET, UnsetType
from werkzeug.exceptions import HTTPException

from planner import LimitError, PlannerError, UnknownLine, UnknownPlace
from planner.base.declared import Declared, about
from planner.base.errors import Overloaded
from planner.web.endpoints import Endpoint, reply

_STATUSES = {UnknownPlace: 404, UnknownLine: 404, LimitError: 422, Overloaded: 503}
# For each parameter that names a place, a line or a trip, a value that matches nothing.
_UNKNOWN_VALUES = dict.fromkeys(("from", "stop", "near", "fromPlace", "stopId", "one", "id"), "xyzzy") | {
    "tripId": "20000101_08:00_xyzzy"
}
_WITHOUT_PLACES = {"/api/solve/maze"}  # a maze's `from` is a cell, and not the name of a place
# msgspec cannot declare a union of two results that have no tag, so the schema of a list of choices is written out.
_KINDS_OF_CHOICE = [{"$ref": f"#/components/schemas/{name}"} for name in ("Match", "LineMatch")] + [{"type": "string"}]
_Choices = list[Annotated[Any, msgspec.Meta(extra_json_schema={"anyOf": _KINDS_OF_CHOICE})]]


class Fault(Declared):
    """What is wrong with a request."""

    code: Annotated[str, about("Such as bad_input, ambiguous_place, unknown_place or past_limit.")]
    message: Annotated[str, about("The fault in words. Programs should go by the code.")]
    option: Annotated[str, about("The option that is at fault, where that is known.")] | UnsetType = UNSET
    text: Annotated[str, about("The place or line, as it was asked.")] | UnsetType = UNSET
    candidates: Annotated[_Choices, about("The places or lines that an ambiguous name fits.")] | UnsetType = UNSET
    suggestions: Annotated[_Choices, about("Places, lines or a graph's nodes that come close.")] | UnsetType = UNSET


class Refusal(Declared):
    """The answer to a request that cannot be met."""

    error: Annotated[Fault, about("What is wrong.")]


def status_of(error: PlannerError) -> int:
    return _STATUSES.get(type(error), 400)


def refuse(error: PlannerError) -> Response:
    return reply(msgspec.convert(error.to_dict(), Refusal), status=status_of(error))


def fail(error: HTTPException) -> Response:
    """Reply to HTTP's own errors, such as an unknown path, in the same form as the planner's errors."""
    fault = Fault(code=error.name.lower().replace(" ", "_"), message=error.name)
    return reply(Refusal(fault), dict(error.get_headers()), error.code or 500)


class PossibleError(NamedTuple):
    """An error that an endpoint can give, for its description."""

    status: int
    meaning: str
    cause: dict[str, str]  # parameters that cause the error when they replace the example's; empty if there are none


def refusals(endpoint: Endpoint) -> Iterator[PossibleError]:
    options = endpoint.options
    yield PossibleError(503, "`overloaded`: the server has too many such requests to answer this one in time.", {})
    if not options:
        if endpoint.strict:
            yield PossibleError(400, "`bad_input`: it takes no parameters.", {"any": "1"})
        return
    named = [] if endpoint.path in _WITHOUT_PLACES else [name for name in options if name in _UNKNOWN_VALUES]
    numbers = {name: option for name, option in options.items() if option.kind in (int, float)}

    subject = "line" if endpoint.path == "/api/line" else "place"
    faults = "a parameter is missing, unknown or wrong" if endpoint.strict else "a parameter is missing or wrong"
    meaning = f"`bad_input`: {faults}."
    if named and endpoint.strict:
        meaning += f" `ambiguous_{subject}`: a name fits several `candidates`."
    checked = [name for name, option in options.items() if option.kind in (int, float, bool) or option.choices]
    yield PossibleError(400, meaning, dict.fromkeys(checked[:1], "xyzzy"))

    if named:
        meaning = f"`unknown_{subject}`: `{named[0]}` names nothing that is known."
        if "line" in options:
            meaning += " `unknown_line`: nor does `line`."
        yield PossibleError(404, meaning, {named[0]: _UNKNOWN_VALUES[named[0]]})

    excess = [(name, str(int(option.most) + 1)) for name, option in numbers.items() if option.most is not None]
    yield PossibleError(
        422, "`past_limit`: a value is too large or too long, or the answer takes too long.", dict(excess[:1])
    )
