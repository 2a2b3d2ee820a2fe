"""The timetable's simplest rules. Kernels compile them for one record, and Python applies them to whole arrays."""

from typing import Any

import numpy as np

from planner.kernels.transit.network import Changing, Network, Vehicles


def is_running(service_weekdays: np.ndarray, day: Any, service: Any) -> Any:
    """`day` is a DAY record."""
    return service_weekdays[day["period"], service] & day["weekday"] != 0


def is_day_in_window(network: Network, day: Any, start: int, end: int) -> Any:
    """Whether any run of this service day can leave between two times."""
    return (day["start"] + network.earliest <= end) & (day["start"] + network.latest >= start)


def may_ride(vehicles: Vehicles, pattern: Any) -> Any:
    """For a pattern, or a boarding of one."""
    return (pattern["access"] >= vehicles.access) & vehicles.line_allowed[pattern["line"]]


def may_board(vehicles: Vehicles, call: Any) -> Any:
    return call["board"] >= vehicles.access


def may_alight(vehicles: Vehicles, call: Any) -> Any:
    return call["alight"] >= vehicles.access


def is_near(changing: Changing, change: Any) -> Any:
    return change["counted_metres"] <= changing.max_walk


def walk_time(pace: float, walk_seconds: Any, lift_seconds: Any) -> Any:
    """Whole seconds, for a walk that takes `walk_seconds` seconds at the usual speed, and `lift_seconds` seconds in lifts."""
    return np.int32(
        np.ceil(walk_seconds * pace - 1e-9) + lift_seconds
    )  # the hair keeps a whole second from being rounded up
