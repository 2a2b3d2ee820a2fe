"""A walk's path, and its turns."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, offsets
from planner.kernels.streets.graph import MILLIMETRES, Join
from planner.streets.search import EdgePart, ball_around, path_line, street_search
from planner.streets.tables import KINDS, Streets
from planner.streets.terrain import Terrain
from planner.streets.walker import Walk
from planner.streets.walks import MODES, PATHWAYS, STREETS, Location, Locations, estimate

_SIGHT = 12 * MILLIMETRES  # before and after a junction, over which a turn is judged
_SHORTEST = 12 * MILLIMETRES  # of a step: less is a wiggle, such as crossing a side street
_TURNS = {25: "straight", 55: "slight_{side}", 135: "{side}", 181: "sharp_{side}"}  # by the degrees that they are under
_WORTH_SAYING = 55  # degrees, for a turn that stays on the same street
_HEADINGS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
_SETTING_OUT = 50 * MILLIMETRES  # over which the first heading is judged
_CLIMBS = ("steps", "lift")  # each gets a step of its own, however short
_WALKWAYS = ("walkway", "moving_walkway", "fare_gate", "exit_gate")


class Instruction(NamedTuple):
    turn: str  # start, straight, left, slight_left, sharp_left, the same to the right, inside, enter or exit
    kind: str  # of way or pathway; "entrance"; or "estimate" where the way is not known
    name: str  # of the street or entrance, or the sign to follow; may be empty
    metres: float
    lat: float
    lon: float
    heading: str = ""  # of the first step along streets
    stays_on: bool = False  # it turns, and is still on the street of the step before


class Directions(NamedTuple):
    line: list[list[float]]  # longitudes and latitudes
    steps: list[Instruction]


class Outdoors(NamedTuple):
    """The ends of the part of a walk that is outside stations."""

    start: Location
    end: Location


def outdoors(terrain: Terrain, walk: Walk) -> Outdoors | None:
    footpath, pathways = walk.footpath, terrain.pathways
    if footpath.source == PATHWAYS:
        return None
    start = walk.origin if footpath.first_inside == NONE else terrain.stops[pathways.target.item(footpath.first_inside)]
    end = (
        walk.destination if footpath.last_inside == NONE else terrain.stops[pathways.source.item(footpath.last_inside)]
    )
    return Outdoors(start, end)


def street_joins(terrain: Terrain, ends: Outdoors) -> tuple[Join, Join]:
    joins = terrain.joined(Locations.of(ends)).joins
    assert joins is not None
    start, end = map(Join._make, joins.tolist())
    return start, end


def find_directions(
    terrain: Terrain, walk: Walk, stop_name: Callable[[int], str], path: Sequence[EdgePart] = ()
) -> Directions:
    """`path` is the way along the streets, if that is not the shortest."""
    footpath, ends = walk.footpath, outdoors(terrain, walk)
    parts = [Directions(_line([walk.origin]), [])]
    if footpath.first_inside != NONE:
        parts.append(_inside(terrain, footpath.first_inside))
    if ends:
        if footpath.first_inside != NONE:
            parts.append(_door("exit", ends.start, stop_name))
        if footpath.source == STREETS:
            parts.append(_along_streets(terrain, ends, path))
        elif footpath.first_inside != NONE or footpath.last_inside != NONE:
            parts.append(_straight(ends))
        if footpath.last_inside != NONE:
            parts += [_door("enter", ends.end, stop_name), _inside(terrain, footpath.last_inside)]
    parts.append(Directions(_line([walk.destination]), []))
    line = [position for part in parts for position in part.line]
    if len(line) > 2:
        line = [position for position, _ in groupby(line)]
    return Directions(line, [step for part in parts for step in part.steps])


def _line(locations: Sequence[Location]) -> list[list[float]]:
    return [[each.lon, each.lat] for each in locations if each.is_placed]


def _door(turn: str, entrance: Location, stop_name: Callable[[int], str]) -> Directions:
    return Directions(
        _line([entrance]), [Instruction(turn, "entrance", stop_name(entrance.stop), 0, entrance.lat, entrance.lon)]
    )


def _straight(ends: Outdoors) -> Directions:
    metres = estimate(ends.start, ends.end).metres
    if metres == 0 or math.isnan(metres):
        return Directions([], [])
    return Directions([], [Instruction("start", "estimate", "", metres, ends.start.lat, ends.start.lon)])


def _inside(terrain: Terrain, row: int) -> Directions:
    """A step for each stair, escalator and lift, and one for the walkways between them."""
    pathways, nodes = terrain.pathways, []
    steps: list[Instruction] = []
    for index in pathways.inside(terrain.step_free).passages[row].tolist():
        passage, sign = pathways.passages[index], pathways.signs[index]
        kind, here = MODES.get(int(passage["mode"]), "walkway"), terrain.stops[int(passage["source"])]
        step = Instruction(
            "inside", "walkway" if kind in _WALKWAYS else kind, sign, float(passage["metres"]), here.lat, here.lon
        )
        if steps and steps[-1].kind == step.kind == "walkway":
            before = steps.pop()
            step = before._replace(name=before.name or sign, metres=before.metres + step.metres)
        steps.append(step)
        nodes.append(terrain.stops[int(passage["target"])])
    return Directions(_line(nodes), steps)


def _along_streets(terrain: Terrain, ends: Outdoors, path: Sequence[EdgePart]) -> Directions:
    start, goal = street_joins(terrain, ends)
    if not path:
        with street_search(terrain.streets, terrain.step_free) as search:
            path = search.path(start, goal, ball_around(Locations.of([ends.end]).xyz))
    line, walked = path_line(terrain.streets, path)
    steps = _street_steps(terrain.streets, path, line, walked)
    steps[0] = steps[0]._replace(metres=steps[0].metres + start.off / MILLIMETRES)
    steps[-1] = steps[-1]._replace(metres=steps[-1].metres + goal.off / MILLIMETRES)
    return Directions(line.round(6).tolist(), steps)


def _street_steps(
    streets: Streets, path: Sequence[EdgePart], line: np.ndarray, walked: np.ndarray
) -> list[Instruction]:
    """A step starts where the street changes, or at a junction where it turns sharply."""
    edges = streets.graph.edges[[part.edge for part in path]]
    at = offsets([abs(part.end - part.start) for part in path])
    (lon, lat), angles = _positions(line, walked, at), _angles(line, walked, at)
    footpaths = [
        (streets.names[name], KINDS[kind])
        for name, kind in zip(edges["name"].tolist(), edges["kind"].tolist(), strict=True)
    ]

    def is_same_street(a: int, b: int) -> bool:
        (name, kind), (other_name, other_kind) = footpaths[a], footpaths[b]
        return name == other_name and (kind == other_kind or not (kind in _CLIMBS or other_kind in _CLIMBS))

    corners = [i for i in range(1, len(path)) if not is_same_street(i - 1, i) or abs(angles[i]) >= _WORTH_SAYING]
    starts: list[int] = []
    for first, end in pairwise([0, *corners, len(path)]):
        if at[end] - at[first] < _SHORTEST and footpaths[first][1] not in _CLIMBS:
            continue
        if not starts or not is_same_street(starts[-1], first) or abs(angles[first]) >= _WORTH_SAYING:
            starts.append(first)
    starts = starts or [0]
    bounds = [0, *(at[first] for first in starts[1:]), at[-1]]
    steps = []
    for number, first in enumerate(starts):
        (name, kind), where = footpaths[first], first if number else 0
        turn = _turn(angles[first]) if number else "start"
        metres = float(bounds[number + 1] - bounds[number]) / MILLIMETRES
        position = round(float(lat[where]), 6), round(float(lon[where]), 6)
        stays_on = number > 0 and name != "" and is_same_street(starts[number - 1], first)
        steps.append(Instruction(turn, kind, name, metres, *position, stays_on=stays_on))
    if bounds[1] > 0:
        bearing = _bearings(line, walked, 0, min(bounds[1], _SETTING_OUT))
        steps[0] = steps[0]._replace(heading=_HEADINGS[round(bearing / 45) % len(_HEADINGS)])
    return steps


def _positions(line: np.ndarray, walked: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lon, lat = line.T
    return np.interp(at, walked, lon), np.interp(at, walked, lat)


def _bearings(line: np.ndarray, walked: np.ndarray, start: Any, end: Any) -> Any:
    """Degrees clockwise from north, between places given by their distance along the path."""
    (lon, lat), (next_lon, next_lat) = _positions(line, walked, start), _positions(line, walked, end)
    return np.degrees(np.arctan2((next_lon - lon) * np.cos(np.radians(lat)), next_lat - lat))


def _angles(line: np.ndarray, walked: np.ndarray, at: np.ndarray) -> list[float]:
    """Degrees by which the path turns to the right at these distances along it."""
    before, after = _bearings(line, walked, at - _SIGHT, at), _bearings(line, walked, at, at + _SIGHT)
    return ((after - before + 180) % 360 - 180).tolist()


def _turn(angle: float) -> str:
    turn = next(turn for most, turn in _TURNS.items() if abs(angle) < most)
    return turn.format(side="right" if angle > 0 else "left")
