"""Turn-by-turn directions for a walk, and the polyline that shows it on a map."""

import math
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import numpy as np

from planner.base.arrays import NONE, offsets
from planner.kernels.streets.graph import MILLIMETRES, Join
from planner.streets.search import EdgePart, ball_around, path_polyline, street_search
from planner.streets.tables import KINDS, Streets
from planner.streets.terrain import Terrain
from planner.streets.walker import Walk
from planner.streets.walks import MODES, PATHWAYS, STREETS, Location, Locations, estimate

_TURN_SPAN = 12 * MILLIMETRES  # a turn's angle is measured over this length before and after the junction
_SHORTEST_STEP = 12 * MILLIMETRES  # anything shorter, such as crossing a side street, gets no step of its own
# A turn gets the first name whose number of degrees it is under.
_TURNS = {25: "straight", 55: "slight_{side}", 135: "{side}", 181: "sharp_{side}"}
_NOTABLE_TURN = 55  # degrees from which a turn is mentioned even though the street stays the same
_HEADINGS = ("north", "north_east", "east", "south_east", "south", "south_west", "west", "north_west")
_HEADING_SPAN = 50 * MILLIMETRES  # the first step's heading is measured over at most this length
_CLIMBS = ("steps", "lift")  # each gets a step of its own, however short
_WALKWAYS = ("walkway", "moving_walkway", "fare_gate", "exit_gate")


class Instruction(NamedTuple):
    """One step of the directions."""

    turn: str  # start, straight, left, slight_left, sharp_left, the same to the right, inside, enter or exit
    kind: str  # the kind of way or pathway; "entrance"; or "estimate" where the route is not known
    name: str  # of the street or entrance, or the sign to follow; may be empty
    metres: float
    lat: float
    lon: float
    heading: str = ""  # of the first step along streets
    stays_on: bool = False  # this step turns, but stays on the previous step's street


class Directions(NamedTuple):
    line: list[list[float]]  # longitudes and latitudes
    steps: list[Instruction]


class Outdoors(NamedTuple):
    """The ends of the part of a walk that is outside stations."""

    start: Location
    end: Location


def outdoors(terrain: Terrain, walk: Walk) -> Outdoors | None:
    """Where the walk's outdoor part starts and ends, or None if the whole walk is along pathways."""
    footpath, pathways = walk.footpath, terrain.pathways
    if footpath.source == PATHWAYS:
        return None
    first, last = footpath.first_inside, footpath.last_inside
    start = walk.origin if first == NONE else terrain.stops[pathways.target.item(first)]
    end = walk.destination if last == NONE else terrain.stops[pathways.source.item(last)]
    return Outdoors(start, end)


def street_joins(terrain: Terrain, ends: Outdoors) -> tuple[Join, Join]:
    joins = terrain.joined(Locations.of(ends)).joins
    assert joins is not None
    start, end = map(Join._make, joins.tolist())
    return start, end


def find_directions(
    terrain: Terrain, walk: Walk, stop_name: Callable[[int], str], path: Sequence[EdgePart] = ()
) -> Directions:
    """The directions for a walk. `path` is its route along streets; without one, the shortest is used."""
    footpath, ends = walk.footpath, outdoors(terrain, walk)
    parts = [Directions(_polyline([walk.origin]), [])]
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
    parts.append(Directions(_polyline([walk.destination]), []))
    line = [position for part in parts for position in part.line]
    if len(line) > 2:
        line = [position for position, _ in groupby(line)]
    return Directions(line, [step for part in parts for step in part.steps])


def _polyline(locations: Sequence[Location]) -> list[list[float]]:
    return [[each.lon, each.lat] for each in locations if each.is_placed]


def _door(turn: str, entrance: Location, stop_name: Callable[[int], str]) -> Directions:
    return Directions(
        _polyline([entrance]), [Instruction(turn, "entrance", stop_name(entrance.stop), 0, entrance.lat, entrance.lon)]
    )


def _straight(ends: Outdoors) -> Directions:
    """One step for an outdoor part whose route is not known, or no step if it has no length."""
    metres = estimate(ends.start, ends.end).metres
    if metres == 0 or math.isnan(metres):
        return Directions([], [])
    return Directions([], [Instruction("start", "estimate", "", metres, ends.start.lat, ends.start.lon)])


def _inside(terrain: Terrain, row: int) -> Directions:
    """The steps of a walk along pathways: one for each stair, escalator and lift, and one for the walkways between."""
    pathways, nodes = terrain.pathways, []
    steps: list[Instruction] = []
    for index in pathways.inside(terrain.step_free).paths[row].tolist():
        pathway, sign = pathways.table[index], pathways.signs[index]
        kind, here = MODES.get(int(pathway["mode"]), "walkway"), terrain.stops[int(pathway["source"])]
        step = Instruction(
            "inside", "walkway" if kind in _WALKWAYS else kind, sign, float(pathway["metres"]), here.lat, here.lon
        )
        if steps and steps[-1].kind == step.kind == "walkway":
            before = steps.pop()
            step = before._replace(name=before.name or sign, metres=before.metres + step.metres)
        steps.append(step)
        nodes.append(terrain.stops[int(pathway["target"])])
    return Directions(_polyline(nodes), steps)


def _along_streets(terrain: Terrain, ends: Outdoors, path: Sequence[EdgePart]) -> Directions:
    start, goal = street_joins(terrain, ends)
    if not path:
        with street_search(terrain.streets, terrain.step_free) as search:
            path = search.path(start, goal, ball_around(Locations.of([ends.end]).xyz))
    polyline, walked = path_polyline(terrain.streets, path)
    steps = _street_steps(terrain.streets, path, polyline, walked)
    steps[0] = steps[0]._replace(metres=steps[0].metres + start.off / MILLIMETRES)
    steps[-1] = steps[-1]._replace(metres=steps[-1].metres + goal.off / MILLIMETRES)
    return Directions(polyline.round(6).tolist(), steps)


def _street_steps(
    streets: Streets, path: Sequence[EdgePart], polyline: np.ndarray, walked: np.ndarray
) -> list[Instruction]:
    """The steps along a path. A step starts where the street changes, or where the path turns at a junction."""
    edges = streets.graph.edges[[part.edge for part in path]]
    at = offsets([abs(part.end - part.start) for part in path])
    (lon, lat), angles = _positions(polyline, walked, at), _angles(polyline, walked, at)
    ways = [
        (streets.names[name], KINDS[kind])
        for name, kind in zip(edges["name"].tolist(), edges["kind"].tolist(), strict=True)
    ]

    def is_same_street(a: int, b: int) -> bool:
        (name, kind), (other_name, other_kind) = ways[a], ways[b]
        return name == other_name and (kind == other_kind or not (kind in _CLIMBS or other_kind in _CLIMBS))

    breaks = [i for i in range(1, len(path)) if not is_same_street(i - 1, i) or abs(angles[i]) >= _NOTABLE_TURN]
    starts: list[int] = []
    for first, end in pairwise([0, *breaks, len(path)]):
        if at[end] - at[first] < _SHORTEST_STEP and ways[first][1] not in _CLIMBS:
            continue
        if not starts or not is_same_street(starts[-1], first) or abs(angles[first]) >= _NOTABLE_TURN:
            starts.append(first)
    starts = starts or [0]
    bounds = [0, *(at[first] for first in starts[1:]), at[-1]]
    steps = []
    for number, first in enumerate(starts):
        (name, kind), where = ways[first], first if number else 0
        turn = _turn(angles[first]) if number else "start"
        metres = float(bounds[number + 1] - bounds[number]) / MILLIMETRES
        position = round(float(lat[where]), 6), round(float(lon[where]), 6)
        stays_on = number > 0 and name != "" and is_same_street(starts[number - 1], first)
        steps.append(Instruction(turn, kind, name, metres, *position, stays_on=stays_on))
    if bounds[1] > 0:
        bearing = _bearings(polyline, walked, 0, min(bounds[1], _HEADING_SPAN))
        steps[0] = steps[0]._replace(heading=_HEADINGS[round(bearing / 45) % len(_HEADINGS)])
    return steps


def _positions(polyline: np.ndarray, walked: np.ndarray, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lon, lat = polyline.T
    return np.interp(at, walked, lon), np.interp(at, walked, lat)


def _bearings(polyline: np.ndarray, walked: np.ndarray, start: Any, end: Any) -> Any:
    """The bearing, in degrees clockwise from north, between two points given by their distance along the path."""
    (lon, lat), (next_lon, next_lat) = _positions(polyline, walked, start), _positions(polyline, walked, end)
    return np.degrees(np.arctan2((next_lon - lon) * np.cos(np.radians(lat)), next_lat - lat))


def _angles(polyline: np.ndarray, walked: np.ndarray, at: np.ndarray) -> list[float]:
    """Degrees by which the path turns to the right at these distances along it."""
    before, after = _bearings(polyline, walked, at - _TURN_SPAN, at), _bearings(polyline, walked, at, at + _TURN_SPAN)
    return ((after - before + 180) % 360 - 180).tolist()


def _turn(angle: float) -> str:
    turn = next(turn for most, turn in _TURNS.items() if abs(angle) < most)
    return turn.format(side="right" if angle > 0 else "left")
