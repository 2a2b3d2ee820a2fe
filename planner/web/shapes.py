"""The JSON of our own API, as JSON Schema."""

from datetime import datetime
from typing import Any

_PLAIN: dict[Any, dict[str, Any]] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    bool: {"type": "boolean"},
    datetime: {"type": "string", "description": "ISO 8601, with the stop's own offset"},
    object: {"type": "object"},
}


def shape(kind: Any) -> dict[str, Any]:
    """A type; `[kind]` for a list; `(kind, None)` where it may be null; a dict, whose keys ending in ? are optional."""
    if isinstance(kind, list):
        return {"type": "array", "items": shape(kind[0])}
    if isinstance(kind, tuple):
        return {"anyOf": [{"type": "null"} if each is None else shape(each) for each in kind]}
    if isinstance(kind, dict):
        properties = {name.removesuffix("?"): shape(each) for name, each in kind.items()}
        return {"type": "object", "properties": properties, "required": [name for name in kind if name in properties]}
    return _PLAIN[kind]


_TEXT, _WHOLE, _NUMBER, _TIME = (str, None), (int, None), (float, None), (datetime, None)
_STOP = {"stop_id": _TEXT, "name": str, "lat": _NUMBER, "lon": _NUMBER, "code": _TEXT, "platform": _TEXT}
_MATCH = {"id": str, **_STOP, "modes": [str], "lines": [str], "near": _TEXT, "distance": _WHOLE}
_RUN = {
    "mode": str,
    **dict.fromkeys(("line", "line_id", "colour", "text_colour", "agency", "direction"), _TEXT),
    **dict.fromkeys(("trip_id", "service_date", "trip_start"), _TEXT),
    "headway": _WHOLE,
    "live": bool,
    "alerts": [dict.fromkeys(("header", "description", "url", "effect"), str)],
}
_TIMES = {"departure": datetime, "arrival": datetime}
_SCHEDULE = {"scheduled_departure": _TIME, "scheduled_arrival": _TIME, "delay": _WHOLE, "arrival_delay": _WHOLE}
_DEPARTURE = {**_RUN, "stop": _STOP, "departure": datetime, "scheduled_departure": _TIME, "delay": _WHOLE}
_LEG = {
    **_RUN,
    **{"from": _STOP, "to": _STOP, **_TIMES, "duration": int, "distance": _WHOLE, "stop_count": _WHOLE},
    **{"stay_seated": bool, "via": bool, "pickup": _TEXT, "drop_off": _TEXT, "wheelchair": _TEXT},
    "change": ({"spare": int, "timed": bool, "missed_arrival": _TIME}, None),
    **_SCHEDULE,
    "stops?": [{**_STOP, **_TIMES, **_SCHEDULE, "cancelled": bool}],
    "geometry?": [[float]],
}
_RESULT = {
    **{"from": _STOP, "to": _STOP, "time": datetime},
    "journeys": [{**_TIMES, "duration": int, "transfers": int, "legs": [_LEG]}],
    "reason": ({"code": str, "message": str, "fix": object}, None),
    "walk": ({"distance": int, "duration": int}, None),
    "advice": [str],
    "cursors": {"earlier": _TEXT, "later": _TEXT},
    "search": {"algorithm": str, "expanded": int},
    "live": bool,
    "notes": [str],
}
_GEOJSON = {"type": str, "features": [{"type": str, "geometry": (object, None), "properties": object}]}
_COUNTS = {
    "status": str,
    "cost": _NUMBER,
    **dict.fromkeys(("expanded", "generated", "largest_frontier", "memory"), int),
}
_STEP = {
    "open": [{"state": str, "g": float, "h": float, "f": float}],
    "closed": [str],
    "open_size": int,
    "closed_size": int,
}

ERROR = shape({"error": {"code": str, "message": str, "candidates?": [_MATCH], "suggestions?": [(_MATCH, str)]}})
ROUTE = shape((_RESULT, _GEOJSON))
STOPS = shape({"stops": [_MATCH]})
BOARD = shape(
    {
        **{"stop": _STOP, "time": datetime, "message": _TEXT, "notes": [str]},
        **{"departures": [_DEPARTURE], "cancelled": [_DEPARTURE], "live": bool},
    }
)
TRIP = shape(_LEG | {"cancelled": bool, "notes": [str]})
_REACHED = {"stop_id": str, "name": str, "lat": _NUMBER, "lon": _NUMBER, "arrival?": datetime, "departure?": datetime}
REACH = shape(
    (
        {"from": _STOP, "time": datetime, "stops": [_REACHED | {"travel_time": int, "transfers": int}], "notes": [str]},
        _GEOJSON,
    )
)
SOLUTION = shape(
    (
        {**_COUNTS, "path": [str], "actions": [str], "trace?": [_STEP], "picture?": (object, None)},
        {"comparison": [{**_COUNTS, "algorithm": str, "optimal": (bool, None), "seconds": float}]},
        {"admissible": bool, "consistent": bool, "inadmissible": _TEXT, "inconsistent": _TEXT, "complete": bool},
    )
)
INFO = shape(
    {
        **{
            "feeds": [object],
            "agencies": [str],
            "time_zones": [str],
            "modes": object,
            "counts": object,
            "notes": [str],
        },
        **{"first_date": str, "last_date": str, "nearest_date": str, "days_left": int, "sample": bool},
        **{"bounds": ([[float]], None), "tiles": ({"url": str, "attribution": str}, None)},
    }
)
NETWORK = shape(
    {
        "lines": [{"line": str, "mode": str, "colour": _TEXT, "paths": [[[float]]]}],
        "places": [{"id": str, "name": str, "lat": float, "lon": float}],
    }
)
EXPLORED = shape({"from": _STOP, "to": _STOP, **dict.fromkeys(("astar", "ucs"), {"expanded": int, "stops": [[float]]})})
HEALTH = shape(
    {
        "status": str,
        "feed": {"version": str, "first_date": str, "last_date": str, "days_left": int, "notes": [str]},
        "refresh": {"loaded": datetime, "checked": _TIME, "error": _TEXT},
        "live": ({"age": _WHOLE, "match_rate": _NUMBER, "matched": int, "unmatched": object, "errors": [str]}, None),
    }
)
