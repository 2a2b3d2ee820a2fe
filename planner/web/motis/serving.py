"""How a MOTIS endpoint is declared, and how it refuses."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from apiflask import APIBlueprint

from planner import PlannerError
from planner.base.parsing import Option, with_defaults
from planner.web.endpoints import STATUS, View, city, endpoint
from planner.web.motis import parameters
from planner.web.motis.objects import Json, Translator
from planner.web.shapes import shape

blueprint = APIBlueprint("motis", __name__, tag="MOTIS")


PLACE = {"name": str, "lat": float, "lon": float}
PAGE = {"previousPageCursor": str, "nextPageCursor": str, "warnings": [str]}


def serve(path: str, table: Mapping[str, Option], answer: Any) -> Callable[[View], View]:
    """The view gets a translator, every value of the table, and a list of warnings to add to."""

    def declare(view: View) -> View:
        def respond(given: Json) -> Any:
            warnings = parameters.ignored(table)
            body = view(Translator(city()), with_defaults(table, given), warnings)
            if isinstance(body, dict):
                return body | {"warnings": warnings}
            # A bare list has no room for them.
            return body, {
                "X-Warnings": re.sub(r"[^\w .,]", "?", " ".join(warnings), flags=re.ASCII)[:1000]
            } if warnings else {}

        respond.__doc__ = view.__doc__
        return endpoint(blueprint, path, table, shape(answer), shape({"error": str, "code": str}), strict=False)(
            respond
        )

    return declare


@blueprint.errorhandler(PlannerError)
def _refusal(error: PlannerError) -> tuple[Json, int]:
    return {"error": str(error), "code": error.code}, STATUS.get(type(error), 400)
