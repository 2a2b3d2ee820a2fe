"""The timetable's simplest rules, written so that they work on one record or on a whole array of records.

runs.py and changes.py compile them for the search, and boards and graphs apply them with numpy. The rules have a
file of their own so that the calendar can use them without importing numba, which is slow to load.
"""

from typing import Any

import numpy as np

from planner.kernels.transit.network import Changing, Network, Vehicles


def is_running(service_weekdays: np.ndarray, day: Any, service: Any) -> Any:
    """Whether a service runs on a day, which is a DAY record."""
    return service_weekdays[day["period"], service] & day["weekday"] != 0


def is_day_in_window(network: Network, day: Any, start: int, end: int) -> Any:
    """Whether any run of this service day can leave between two times."""
    return (day["start"] + network.earliest <= end) & (day["start"] + network.latest >= start)


def may_ride(vehicles: Vehicles, pattern: Any) -> Any:
    """Whether the rider may use a pattern's vehicles. `pattern` is a PATTERN or a BOARDING record."""
    is_accessible = pattern["accessibility"] >= vehicles.accessibility
    suits_bicycle = pattern["takes_bicycles"] | (not vehicles.has_bicycle)
    return is_accessible & suits_bicycle & vehicles.line_allowed[pattern["line"]]


def may_board(vehicles: Vehicles, call: Any) -> Any:
    return call["board"] >= vehicles.accessibility


def may_alight(vehicles: Vehicles, call: Any) -> Any:
    return call["alight"] >= vehicles.accessibility


def is_near(changing: Changing, change: Any) -> Any:
    return change["counted_metres"] <= changing.max_walk


def walk_time(pace: float, walk_seconds: Any, lift_seconds: Any) -> Any:
    """A walk's time at this rider's pace, rounded up to a second. Time in lifts is the same at any pace."""
    # Subtracting 1e-9 keeps a floating-point error from rounding a whole number of seconds up.
    return np.int32(np.ceil(walk_seconds * pace - 1e-9) + lift_seconds)
