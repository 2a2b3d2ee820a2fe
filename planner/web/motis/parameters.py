"""Translates MOTIS's parameters into the planner's options. A parameter with no counterpart gets a warning."""

from collections.abc import Mapping
from datetime import date
from typing import Any

from flask import request

from planner import InputError, Planner
from planner.base.clock import is_spoken
from planner.base.parsing import Option
from planner.feeds.gtfs.codes import MODES
from planner.options import OPTIONS
from planner.results.selection import Area
from planner.streets import pedestrian as walking
from planner.streets.pedestrian import metres_within
from planner.web.motis.objects import coordinates
from planner.web.motis.street_modes import STREET_RIDES, street_ride_options

_RAIL = ("SUBURBAN", "METRO", "REGIONAL_RAIL", "REGIONAL_FAST_RAIL", "LONG_DISTANCE", "HIGHSPEED_RAIL", "NIGHT_RAIL")
_RAIL_KINDS = set(_RAIL) - {"METRO", "REGIONAL_FAST_RAIL"}  # these two are aliases of other kinds
_MODES = {
    **{mode.upper(): [mode] for mode in ("tram", "subway", "bus", "coach", "ferry", "funicular", "other")},
    **{name: ["rail"] for name in _RAIL},
    "TRANSIT": list(MODES),
    "RAIL": ["rail", "subway"],
    "AIRPLANE": ["air"],
    "CABLE_CAR": ["funicular"],
    "AERIAL_LIFT": ["lift"],
    "AREAL_LIFT": ["lift"],
    "ODM": [],
    "RIDE_SHARING": [],
    "FLEX": [],
    "WALK": [],
}
# For unsupported parameters, the value that asks for nothing and so needs no warning. If not listed, it is 0 or false.
_NEUTRAL = {
    "algorithm": "PONG",
    "elevationCosts": "NONE",
    "realtimeMode": "REALTIME",
    "searchWindow": "900",
    "timetableView": "true",
    "detailedTransfers": "true",
    "transferTimeFactor": "1",
    "placeBias": "1",
    "maxMatchingDistance": "250",
    "fastestDirectFactor": "10",
    "fastestSlowDirectFactor": "3",
    "fetchStops": "false",
    "withAlerts": "true",
}
_DAY_MINUTES = 24 * 60


def place(what: str, required: bool = True) -> Option:
    return Option(str, f"{what}: lat,lon or a stop's id.", required=required)


def point(what: str, required: bool = True) -> Option:
    return Option(str, f"{what}, as lat,lon.", required=required)


def moment(what: str) -> Option:
    return Option(date, f"{what}, in RFC 3339.", required=True)


CORNERS = {"min": point("A corner of the box"), "max": point("The opposite corner")}
MODE_LIST = Option(tuple, f"Use only these modes: any of {', '.join(_MODES)}.", most=50)
CURSOR = Option(str, "The cursor of an earlier answer.")
WHEN = {
    "time": Option(date, "When to leave or arrive, in RFC 3339. Default: now."),
    "arriveBy": Option(bool, "The time is that of an arrival, and not a departure.", False),
}
LEGS = {
    "joinInterlinedLegs": Option(bool, "Staying on board makes no new leg.", True),
    "detailedLegs": Option(bool, "Give geometry, and the steps of legs on the streets.", True),
}
RULES = {
    **WHEN,
    "maxTransfers": Option(int, "The most changes of vehicle. Default: no limit.", None, 0, 1000),
    "minTransferTime": Option(int, "The least minutes for a change. 0 means the usual minute.", 0, 0, _DAY_MINUTES),
    "additionalTransferTime": Option(int, "Minutes added to every change but a timed one.", 0, 0, _DAY_MINUTES),
    "transitModes": MODE_LIST,
    "maxPreTransitTime": Option(int, "The most seconds of walking from a point.", 900, 0, 86_400),
    "maxPostTransitTime": Option(int, "The most seconds of walking to a point.", 900, 0, 86_400),
    "pedestrianProfile": Option(str, "FOOT, or WHEELCHAIR to avoid steps and what is not accessible.", "FOOT"),
    "pedestrianSpeed": Option(
        float, "Walking speed in m/s.", walking.USUAL_SPEED, OPTIONS["walk_speed"].least, walking.TOP_SPEED
    ),
    **STREET_RIDES,
}


def ignored(table: Mapping[str, Option]) -> list[str]:
    """A warning for each parameter of the request that is not in the table, unless its value asks for nothing."""

    def asks(name: str, value: str) -> bool:
        neutral = (_NEUTRAL[name].lower(),) if name in _NEUTRAL else ("0", "false")
        return value.removesuffix(".0").lower() not in ("", *neutral)

    names = [
        name for name, values in request.args.lists() if name not in table and any(asks(name, each) for each in values)
    ]
    return [f"{name} is not supported, and was ignored." for name in names]


def modes(name: str, values: Mapping[str, Any], warnings: list[str]) -> list[str] | None:
    """The planner's modes for the MOTIS modes in the parameter `name`. None, if it is absent, means all modes."""
    if name not in request.args:
        return None
    names = [each.upper() for each in values[name] or ()]
    if unknown := [each for each in names if each not in _MODES]:
        raise InputError(f"{name} has no {unknown[0]!r}.")
    kinds = _RAIL_KINDS.intersection("SUBURBAN" if each == "METRO" else each for each in names)
    if kinds and kinds != _RAIL_KINDS and "RAIL" not in names and "TRANSIT" not in names:
        warnings.append(f"{name} does not tell kinds of rail apart, so all were allowed.")
    return sorted({mode for each in names for mode in _MODES[each]})


def box(values: Mapping[str, Any]) -> Area:
    """The box of CORNERS. Clients disagree on which corners those are, so any two opposite ones will do."""
    lats, lons = zip(coordinates(values["min"]), coordinates(values["max"]), strict=True)
    return Area(min(lats), min(lons), max(lats), max(lons))


def asked_time(values: Mapping[str, Any], name: str = "time") -> str:
    """A parameter that is a time. MOTIS takes no times as people say them, so neither does this API."""
    time = values[name] or "now"
    if is_spoken(time):
        raise InputError(f"{name} is not a time in RFC 3339, such as 2026-03-04T08:05:00Z.")
    return time


def rules(
    city: Planner, values: Mapping[str, Any], warnings: list[str], *, from_point: bool, to_point: bool
) -> dict[str, Any]:
    """The planner's options for the values of RULES.

    A limit on the first or last walk applies only if that end is a point, and not a stop.
    """
    if (profile := values["pedestrianProfile"].upper()) not in ("FOOT", "WHEELCHAIR"):
        raise InputError("pedestrianProfile is FOOT or WHEELCHAIR.")
    limits = set()
    if from_point:
        limits.add(values["maxPreTransitTime"])
    if to_point:
        limits.add(values["maxPostTransitTime"])
    access = metres_within(min(limits, default=0), values["pedestrianSpeed"], city.timetable.streets.exist)
    most = OPTIONS["max_access"].most or 0
    if len(limits) > 1 or access > most:
        warnings.append(
            f"maxPreTransitTime and maxPostTransitTime were both taken as a walk of {min(access, most):g} metres."
        )
    return {
        "arrive_by" if values["arriveBy"] else "depart": asked_time(values),
        "max_transfers": values["maxTransfers"],
        "transfer_time": values["minTransferTime"] * 60 or None,
        "transfer_margin": values["additionalTransferTime"] * 60,
        "modes": modes("transitModes", values, warnings),
        "max_access": min(access, most) if limits else None,
        "wheelchair": profile == "WHEELCHAIR",
        "walk_speed": values["pedestrianSpeed"],
        **street_ride_options(city, values, warnings, from_point=from_point, to_point=to_point),
    }
