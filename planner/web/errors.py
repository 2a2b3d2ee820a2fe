"""Errors as replies."""

from typing import Annotated

import msgspec
from flask import Response
from msgspec import UNSET, UnsetType
from werkzeug.exceptions import HTTPException

from planner import LimitError, PlannerError, UnknownPlace
from planner.base.errors import Overloaded
from planner.base.printing import Declared, about
from planner.places.match import Match
from planner.web.endpoints import reply

_STATUSES = {UnknownPlace: 404, LimitError: 422, Overloaded: 503}


class Fault(Declared):
    """What is wrong with a request."""

    code: Annotated[str, about("Such as bad_input, ambiguous_place, unknown_place or past_limit.")]
    message: Annotated[str, about("The fault in words. Programs should go by the code.")]
    option: Annotated[str, about("The one that is at fault, where that is known.")] | UnsetType = UNSET
    text: Annotated[str, about("The place or line, as it was asked.")] | UnsetType = UNSET
    candidates: Annotated[list[Match], about("The places that an ambiguous name fits.")] | UnsetType = UNSET
    suggestions: Annotated[list[Match | str], about("Places, or a graph's nodes, that come close.")] | UnsetType = UNSET


class Refusal(Declared):
    """The answer to a request that cannot be met."""

    error: Annotated[Fault, about("What is wrong.")]


def status_of(error: PlannerError) -> int:
    return _STATUSES.get(type(error), 400)


def refuse(error: PlannerError) -> Response:
    return reply(msgspec.convert(error.to_dict(), Refusal), status=status_of(error))


def fail(error: HTTPException) -> Response:
    """HTTP's own errors, such as an unknown path, in the same form."""
    fault = Fault(code=error.name.lower().replace(" ", "_"), message=error.name)
    return reply(Refusal(fault), dict(error.get_headers()), error.code or 500)
