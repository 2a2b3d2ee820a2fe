"""The HTTP API."""

from typing import Any

from flask import Flask, request
from werkzeug.exceptions import HTTPException

from planner import InputError, LimitError, Planner, PlannerError, UnknownPlace, search
from planner.parsing import with_defaults
from planner.toys.catalogue import TOYS
from planner.toys.report import report

_BUDGET = search.Budget(nodes=300_000, seconds=3)
_STATUS = {UnknownPlace: 404, LimitError: 422}


def create_app(city: Planner) -> Flask:
    app = Flask(__name__)
    city.warm_up()

    @app.get("/api/route")
    def route() -> dict[str, Any]:
        options = request.args.to_dict()
        if not {"from", "to"} <= options.keys():
            raise InputError("Give both from and to.")
        return city.route(options.pop("from"), options.pop("to"), **options).to_dict()

    @app.get(f"/api/solve/<any({','.join(TOYS)}):name>")
    def solve(name: str) -> dict[str, Any]:
        given = with_defaults(TOYS[name].options, request.args)
        return report(TOYS[name].make(given), given, _BUDGET)[0].to_dict()

    @app.errorhandler(PlannerError)
    def refuse(error: PlannerError) -> tuple[dict[str, Any], int]:
        return error.to_dict(), _STATUS.get(type(error), 400)

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {
            "error": {"code": error.name.lower().replace(" ", "_"), "message": error.description}
        }, error.code or 500

    return app
