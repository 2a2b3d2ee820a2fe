"""Translates MOTIS's street modes into the planner's options: bicycles, shared vehicles, cars and on-demand rides."""

from collections.abc import Iterator, Mapping
from typing import Any

from flask import request

from planner import Planner
from planner.base.parsing import Option
from planner.options import OPTIONS
from planner.routing.street_rides import LONGEST_END
from planner.streets.profiles import USUAL_BICYCLE_SPEED

# MOTIS's CAR goes right to any stop or door and needs no car park, which is what drop_off does.
_ALL_THE_WAY = {"BIKE": "bicycle", "RENTAL": "shared", "CAR": "drop_off"}
_AT_AN_END = _ALL_THE_WAY | {"CAR_DROPOFF": "drop_off", "CAR_PARKING": "car"}
FLEX = "FLEX"  # to MOTIS an on-demand ride is a street mode, and not one of transit
# For the options `first` and `last`, the parameters with that end's modes and its most seconds.
_END_PARAMETERS = {
    "first": ("preTransitModes", "maxPreTransitTime"),
    "last": ("postTransitModes", "maxPostTransitTime"),
}


def _mode_list(what: str, known: Mapping[str, str]) -> Option:
    return Option(tuple, f"{what}: any of WALK, {', '.join(known)}, {FLEX}.", ("WALK",), most=50)


DIRECT_MODES = _mode_list("How to go all the way without transit", _ALL_THE_WAY)
STREET_RIDES = {
    "preTransitModes": _mode_list("How to get from a point to the first stop", _AT_AN_END),
    "postTransitModes": _mode_list("How to get from the last stop to a point", _AT_AN_END),
    "requireBikeTransport": OPTIONS["bicycle_on_board"],
    "cyclingSpeed": Option(float, OPTIONS["bicycle_speed"].help, USUAL_BICYCLE_SPEED),
}


def street_ride_options(
    city: Planner, values: Mapping[str, Any], warnings: list[str], *, from_point: bool, to_point: bool
) -> dict[str, Any]:
    """The planner's options for the values of STREET_RIDES. As in MOTIS, an end's modes apply only to a point."""
    points = [end for end, is_point in (("first", from_point), ("last", to_point)) if is_point]
    modes = {end: _mode_at_end(city, _END_PARAMETERS[end][0], values, warnings) for end in points}
    on_board = values["requireBikeTransport"]
    if on_board and (lack := city.lacks_for("bicycle")):
        warnings.append(f"requireBikeTransport needs {lack}, and was ignored.")
        on_board = False
    for end in points:
        modes_name, limit_name = _END_PARAMETERS[end]
        if on_board and modes[end] != "bicycle":
            warnings.append(f"{modes_name} was taken as BIKE, because of requireBikeTransport.")
            modes[end] = "bicycle"
        if modes[end] != "walk" and limit_name in request.args and values[limit_name] != LONGEST_END:
            warnings.append(f"{limit_name} limits only walks. For a vehicle it was taken as {LONGEST_END}.")
    on_demand = [asks_for_flex(city, _END_PARAMETERS[end][0], values, warnings) for end in points]
    speed = _bicycle_speed(values["cyclingSpeed"], warnings)
    return modes | {"bicycle_on_board": on_board, "bicycle_speed": speed, "on_demand": any(on_demand)}


def asks_for_flex(city: Planner, name: str, values: Mapping[str, Any], warnings: list[str]) -> bool:
    """Whether the parameter `name` asks for on-demand rides, and the feed has some."""
    if not _has_flex(name, values):
        return False
    if not city.timetable.on_demand.exists:
        warnings.append(f"{FLEX} in {name} needs a feed with on-demand service, and was ignored.")
    return city.timetable.on_demand.exists


def flex_warnings(values: Mapping[str, Any]) -> Iterator[str]:
    """What a plan with on-demand rides does not follow. The planner allows them at both ends, for any time."""
    for modes_name, limit_name in _END_PARAMETERS.values():
        if not _has_flex(modes_name, values):
            yield f"{FLEX} applies to both ends, so it was added to {modes_name}."
        elif limit_name in request.args:
            yield f"{limit_name} does not limit a ride by {FLEX}."


def _has_flex(name: str, values: Mapping[str, Any]) -> bool:
    return FLEX in map(str.upper, values[name])


def direct_modes(city: Planner, values: Mapping[str, Any], warnings: list[str]) -> list[str]:
    """The street modes for the vehicles in directModes."""
    modes = list(_usable(city, "directModes", values, _ALL_THE_WAY, warnings).values())
    if modes and values["via"]:
        warnings.append("directModes does not go with via, and was ignored.")
        return []
    return modes


def _mode_at_end(city: Planner, name: str, values: Mapping[str, Any], warnings: list[str]) -> str:
    """The planner takes one street mode at each end, so the first that is usable wins."""
    usable = _usable(city, name, values, _AT_AN_END, warnings)
    chosen = next(iter(usable.values()), "walk")
    warnings += [
        f"{name} takes one kind of vehicle, so {each} was ignored." for each, mode in usable.items() if mode != chosen
    ]
    return chosen


def _usable(
    city: Planner, name: str, values: Mapping[str, Any], known: Mapping[str, str], warnings: list[str]
) -> dict[str, str]:
    """Each vehicle in the parameter `name` that this server can offer, with its street mode. The rest get warnings."""
    usable = {}
    for each in dict.fromkeys(each.upper() for each in values[name] if each.upper() not in ("WALK", FLEX)):
        if each not in known:
            warnings.append(f"{each} in {name} is not supported, and was ignored.")
        elif lack := city.lacks_for(known[each]):
            warnings.append(f"{each} in {name} needs {lack}, and was ignored.")
        else:
            usable[each] = known[each]
    return usable


def _bicycle_speed(asked: float, warnings: list[str]) -> float:
    """The nearest speed that the planner allows. 0 asks for nothing, as in other parameters."""
    option = OPTIONS["bicycle_speed"]
    assert option.least and option.most
    speed = min(max(asked or option.default, option.least), option.most)
    if asked and speed != asked:
        warnings.append(f"cyclingSpeed was taken as {speed:g}.")
    return speed
