"""Who may ride, board and alight, as the kernels read it: from a feed's flags, and from a question's options."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from planner.base.arrays import NONE, records
from planner.kernels.transit.network import (
    ALL_BUT_WHEELCHAIRS,
    CALL,
    EVERYBODY,
    NOBODY,
    Changing,
    Days,
    Rules,
    Vehicles,
)
from planner.options import Options
from planner.timetable.line_finder import LineFinder
from planner.timetable.names import Names, asked_tag
from planner.timetable.tables import Timetable

ACCESSIBLE, NOT_ACCESSIBLE = 1, 2  # as a feed marks a trip or a stop for wheelchairs
BIKES_UNKNOWN, BIKES_ALLOWED = 0, 1  # as bikes_allowed
_USUALLY_TAKE_BICYCLES = ("rail", "subway", "ferry")


def accessibility_of(wheelchair: Any) -> np.ndarray:
    """Who may use a trip or stop with this GTFS wheelchair value. An unknown value counts as accessible."""
    return np.where(wheelchair == NOT_ACCESSIBLE, ALL_BUT_WHEELCHAIRS, EVERYBODY)


def takes_bicycles(bikes_allowed: Any, mode: Any) -> np.ndarray:
    """Whether a trip with this bikes_allowed, on a line of this mode, takes a bicycle. Few feeds fill the field in."""
    return np.where(
        bikes_allowed == BIKES_UNKNOWN, np.isin(mode, _USUALLY_TAKE_BICYCLES), bikes_allowed == BIKES_ALLOWED
    )


def singled_boarding_points(
    stops: np.ndarray, usual: np.ndarray, line: int, trip: int, singled: Mapping[tuple[int, tuple[int, int]], int]
) -> np.ndarray:
    """The boarding point of each of a trip's calls.

    It is the trip's own if transfers.txt singles the trip out there, or else its line's, or else the `usual` one.
    """
    boarding_points = usual.copy()
    for position, stop in enumerate(stops.tolist()):
        for who in ((line, NONE), (NONE, trip)):
            boarding_points[position] = singled.get((stop, who), boarding_points[position])
    return boarding_points


def call_records(boarding_point: np.ndarray, wheelchair: np.ndarray, no_pickup: Any, no_drop_off: Any) -> bytes:
    """A trip's CALL records, from each call's boarding point and its stop's `wheelchair_boarding`."""
    accessibility = accessibility_of(wheelchair)
    board, alight = np.where(no_pickup, NOBODY, accessibility), np.where(no_drop_off, NOBODY, accessibility)
    board[-1] = alight[0] = NOBODY
    return records(CALL, boarding_point=boarding_point, board=board, alight=alight).tobytes()


def make_rules(timetable: Timetable, options: Options, days: range, epoch: int) -> Rules:
    """The rules of a search forward in time, whose times count from `epoch`."""
    pedestrian = options.pedestrian(timetable.streets.exist)
    changing = Changing(pedestrian.max_walk, pedestrian.pace, options.transfer_time, options.transfer_margin)
    return Rules(timetable.calendar.days(days, epoch), allowed_vehicles(timetable, options), changing)


def mirrored(rules: Rules) -> Rules:
    """The same rules for a search backward in time."""
    last_first = np.arange(rules.days.records.shape[1] - 1, -1, -1)
    days = rules.days.records.take(last_first, axis=1)  # far quicker than a copy of a reversed view
    days["start"] = -days["start"]
    return Rules(Days(days, rules.days.service_weekdays), rules.vehicles, rules.changing)


def allowed_vehicles(timetable: Timetable, options: Options) -> Vehicles:
    lines = timetable.lines
    allowed = _every_line(len(lines.route_type))
    if options.modes is not None:
        allowed = np.isin(lines.mode.all(), options.mode_names)
    if options.avoid_lines:
        allowed = allowed.copy()
        allowed[LineFinder(timetable, Names(timetable, asked_tag())).to_avoid(options.avoid_lines)] = False
    return Vehicles(allowed, EVERYBODY if options.wheelchair else ALL_BUT_WHEELCHAIRS, options.bicycle_on_board)


@lru_cache(8)
def _every_line(count: int) -> np.ndarray:
    return np.ones(count, bool)
