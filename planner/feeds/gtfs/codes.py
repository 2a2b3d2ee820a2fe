"""Kinds of stop, by `location_type`.

Modes of transport, by `route_type`.
"""

PLATFORM, STATION, ENTRANCE, INNER_NODE, BOARDING_AREA = 0, 1, 2, 3, 4


_TYPES = {  # basic types, and the hundreds of extended ones
    "tram": ((0, 5), (9,)),
    "subway": ((1, 12), (4, 5, 6)),
    "rail": ((2,), (1, 3)),
    "bus": ((3, 11), (7, 8)),
    "coach": ((), (2,)),
    "ferry": ((4,), (10, 12)),
    "air": ((), (11,)),
    "lift": ((6,), (13,)),
    "funicular": ((7,), (14,)),
}
MODES = (*_TYPES, "other")
SYNONYMS = {"metro": "subway", "train": "rail"}


def submode_of(route_type: int) -> str | None:
    """A trolleybus may have the number of a bus that goes elsewhere."""
    return "trolleybus" if route_type == 11 or route_type // 100 == 8 else None


def mode_of(route_type: int) -> str:
    for mode, (basic, hundreds) in _TYPES.items():
        if route_type in basic or route_type // 100 in hundreds:
            return mode
    return "other"


def route_type_of(mode: str) -> int:
    """A basic type, where the mode has one."""
    basic, hundreds = _TYPES.get(mode, ((), (17,)))  # 1700 is a miscellaneous service
    return basic[0] if basic else hundreds[0] * 100
