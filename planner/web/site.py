"""The page, and the API's description for people."""

from typing import Any

from apiflask import APIBlueprint
from flask import current_app, render_template

blueprint = APIBlueprint("site", __name__, enable_openapi=False)
_POLICY = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'"


@blueprint.get("/docs")
def docs() -> Any:
    return render_template("docs.html", spec=current_app.spec), {"Content-Security-Policy": _POLICY}  # type: ignore[attr-defined]
