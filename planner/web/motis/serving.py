"""How a MOTIS endpoint is declared, and how it reports errors."""

import re
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from flask import Response

from planner import PlannerError
from planner.base.parsing import Option
from planner.web.endpoints import Api, Given, View, city, reply, take
from planner.web.errors import status_of
from planner.web.motis import parameters
from planner.web.motis.objects import NEWEST_VERSION, Translator
from planner.web.motis.results import MotisError

api = Api("MOTIS", MotisError, language_option="language")
Values = dict[str, Any]
MotisView = Callable[[Translator, Values, list[str]], Any]
_LONGEST_HEADER = 1000
_LANGUAGE = {"language": Option(tuple, "Of names and alerts, the most wanted first.", most=50)}


def serve(
    path: str, table: Mapping[str, Option], answer: Any, older_version: int | None = None
) -> Callable[[MotisView], View]:
    """A decorator that declares a MOTIS endpoint, whose parameters are in `table`.

    The view gets a translator, the parsed value of every parameter, and a list of warnings to add to. With
    `older_version`, the endpoint also answers at that version's path, which is the one that clients of v5 call.
    """
    table = {**table, **_LANGUAGE}

    def declare(view: MotisView) -> View:
        if older_version:
            declare_at(path.replace(f"/v{NEWEST_VERSION}/", f"/v{older_version}/"), older_version, view)
        return declare_at(path, NEWEST_VERSION, view)

    def declare_at(path: str, version: int, view: MotisView) -> View:
        @api.answers(path, table, answer, strict=False)
        @wraps(view)
        def respond(given: Given) -> Response:
            warnings = parameters.ignored(table)
            result = view(Translator(city(), version), take(given, table), warnings)
            if warnings and isinstance(result, list):  # a JSON list has no field for warnings
                header = re.sub(r"[^\w .,]", "?", " ".join(warnings), flags=re.ASCII)
                return reply(result, {"X-Warnings": header[:_LONGEST_HEADER]})
            return reply(result)

        return respond

    return declare


@api.errorhandler(PlannerError)
def _refuse(error: PlannerError) -> Response:
    return reply(MotisError(str(error), error.code), status=status_of(error))
