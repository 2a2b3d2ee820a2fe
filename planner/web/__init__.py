"""The HTTP API."""

from typing import Any

from flask import Flask, request
from werkzeug.exceptions import HTTPException

from planner import InputError, LimitError, Planner, PlannerError, UnknownPlace, search
from planner.toys.romania import Romania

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

    @app.get("/api/solve/romania")
    def romania() -> dict[str, Any]:
        problem = Romania(request.args.get("from", "Arad"), request.args.get("to", "Bucharest"))
        return search.solve(problem, request.args.get("algorithm", "astar")).to_dict()

    @app.errorhandler(PlannerError)
    def refuse(error: PlannerError) -> tuple[dict[str, Any], int]:
        return error.to_dict(), _STATUS.get(type(error), 400)

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[dict[str, Any], int]:
        return {
            "error": {"code": error.name.lower().replace(" ", "_"), "message": error.description}
        }, error.code or 500

    return app
