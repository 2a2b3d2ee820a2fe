"""How an endpoint is declared: its options give both its validation and its description."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any

from apiflask import APIBlueprint, Schema
from flask import current_app
from marshmallow import RAISE, fields, pre_load

from planner import LimitError, Planner, UnknownPlace
from planner.base.parsing import LONGEST_TEXT, Option, check_names
from planner.server.host import Host
from planner.web.shapes import ERROR

View = Callable[..., Any]
STATUS = {UnknownPlace: 404, LimitError: 422}
_ERRORS = {400: "Bad input, or an ambiguous name", 404: "An unknown place or trip", 422: "Past a limit"}
_TYPES = {int: "integer", float: "number", bool: "boolean"}


def host() -> Host:
    return current_app.extensions["planner"]


def city() -> Planner:
    """Ask once in a request: a new feed may take its place at any moment."""
    return host().city


class _Field(fields.Field[Any]):
    def __init__(self, name: str, option: Option) -> None:
        about: dict[str, Any] = {"description": option.help, "type": _TYPES.get(option.kind, "string")}
        if option.kind in (int, float):
            about |= {"minimum": option.least, "maximum": option.most}
        elif option.kind is tuple:
            about["description"] += " Separated by commas." + f" Choices: {', '.join(option.choices)}." * bool(
                option.choices
            )
        elif option.kind in (str, date):
            about |= {"enum": list(option.choices)} if option.choices else {"maxLength": LONGEST_TEXT}
        about["default"] = ",".join(option.default) or None if isinstance(option.default, tuple) else option.default
        super().__init__(
            required=option.required, metadata={key: value for key, value in about.items() if value is not None}
        )
        self._option = name, option

    def _deserialize(self, value: Any, attr: Any, data: Any, **kwargs: Any) -> Any:
        name, option = self._option
        option.parse(name, value)
        return value


def endpoint(
    blueprint: APIBlueprint,
    path: str,
    options: Mapping[str, Option],
    shape: Mapping[str, Any],
    error: Mapping[str, Any] = ERROR,
    strict: bool = True,
) -> Callable[[View], View]:
    """The view gets the parameters that are given, as checked text. Unless `strict`, unknown ones are let through."""

    class Query(Schema):
        @pre_load
        def gather(self, data: Any, **context: Any) -> dict[str, str]:
            given = {}
            for name, values in data.data.lists():
                value = ",".join(values) if name in options and options[name].kind is tuple else values[-1]
                if value and (strict or name in options):  # a form sends its blank fields too
                    given[name] = value
            check_names(options, given)
            return given

    def reply(description: str, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"description": description, "content": {"application/json": {"schema": schema}}}

    def declare(view: View) -> View:
        name = path.strip("/").replace("/", "_").replace("-", "_")
        schema: Any = Query.from_dict({key: _Field(key, option) for key, option in options.items()}, name=name)
        replies: Any = {200: reply("The answer", shape)} | {
            status: reply(text, error) for status, text in _ERRORS.items()
        }
        checked = blueprint.input(schema, location="query", arg_name="given", unknown=RAISE)(view)
        return blueprint.get(path, endpoint=name)(blueprint.doc(responses=replies)(checked))

    return declare
