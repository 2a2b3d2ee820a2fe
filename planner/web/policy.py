"""What a page may load, and who may frame it."""

import re
from typing import Any

from planner.web.endpoints import host

_OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; manifest-src 'self'; "
    "base-uri 'none'; form-action 'self'"
)


def secured(page: Any, has_tiles: bool = False, may_be_framed: bool = False) -> Any:
    images = "img-src 'self' data:"  # Swagger UI's icons are data: images, and so is a tile that Leaflet drops
    if has_tiles and (tiles := re.match(r"https?://[\w.:{}-]+", host().settings["tiles"])):
        images += " " + re.sub(r"[^/]*{s}[^.]*", "*", tiles[0])
    framing = [] if may_be_framed else ["frame-ancestors 'none'"]
    return page, {"Content-Security-Policy": "; ".join([_OWN_FILES_ONLY, *framing, images])}
