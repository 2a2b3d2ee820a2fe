"""What GTFS's numeric codes mean: kinds of stop, ways to get on and off, and modes of transport."""

PLATFORM, STATION, ENTRANCE, INNER_NODE, BOARDING_AREA = 0, 1, 2, 3, 4  # as location_type
ZONE = -1  # a zone of on-demand service is listed among the stops, since fares and stop_times.txt name it as one

NO_SERVICE, PHONE_AGENCY, TELL_DRIVER = 1, 2, 3  # as pickup_type or drop_off_type, and as their continuous forms

# The kinds of call on an on-demand trip: at a stop with a time; at a stop, zone or group within a time window; and on
# the hop from one stop to the next, along which the vehicle can be hailed or left.
TIMED_CALL, WINDOW_CALL, HOP_CALL = 0, 1, 2

# Each mode's basic route types, and the hundreds of its extended types: 9 stands for 900 to 999.
_ROUTE_TYPES = {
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
MODES = (*_ROUTE_TYPES, "other")
SYNONYMS = {"metro": "subway", "train": "rail"}


def submode_of(route_type: int) -> str | None:
    """Tells a trolleybus from a bus, since the two may share a line number and go to different places."""
    return "trolleybus" if route_type == 11 or route_type // 100 == 8 else None


def mode_of(route_type: int) -> str:
    for mode, (basic, hundreds) in _ROUTE_TYPES.items():
        if route_type in basic or route_type // 100 in hundreds:
            return mode
    return "other"


def route_type_of(mode: str) -> int:
    """A route_type for the mode: a basic type if the mode has any, else an extended type."""
    basic, hundreds = _ROUTE_TYPES.get(mode, ((), (17,)))  # 1700 is a miscellaneous service
    return basic[0] if basic else hundreds[0] * 100
