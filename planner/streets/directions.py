"""Turn-by-turn directions for a walk, and the polyline that shows it on a map."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

from planner.base.arrays import NONE
from planner.kernels.streets.graph import PATHWAYS, STREETS, Join
from planner.streets.paths import Path
from planner.streets.search import find_path
from planner.streets.terrain import Terrain
from planner.streets.turns import StreetStep, street_steps
from planner.streets.walker import Walk
from planner.streets.walks import MODES, Location, Locations, estimate

_WALKWAYS = ("walkway", "moving_walkway", "fare_gate", "exit_gate")


class Instruction(NamedTuple):
    """A step of the directions that is not along streets."""

    turn: str  # inside, enter or exit; or start, for an estimate
    kind: str  # the kind of pathway; "entrance"; or "estimate" where the route is not known
    name: str  # of the entrance, or the sign to follow; may be empty
    metres: float
    lat: float
    lon: float


class Directions(NamedTuple):
    line: list[list[float]]  # longitudes and latitudes
    steps: Sequence[Instruction | StreetStep]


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
    terrain: Terrain, walk: Walk, stop_name: Callable[[int], str], path: Path | None = None
) -> Directions:
    """The directions for a walk. `path` is its route along streets; without one, the usual route is found."""
    footpath, ends = walk.footpath, outdoors(terrain, walk)
    parts = [Directions(_polyline([walk.origin]), [])]
    if footpath.first_inside != NONE:
        parts.append(_inside(terrain, footpath.first_inside))
    if ends:
        if footpath.first_inside != NONE:
            parts.append(_door("exit", ends.start, stop_name))
        if footpath.source == STREETS:
            graph, most_metres = terrain.streets.graph, footpath.metres + 1
            path = path or find_path(graph, terrain.profile, *street_joins(terrain, ends), most_metres)[1]
            assert path
            parts.append(Directions(*street_steps(terrain.streets, terrain.profile, path)))
        elif footpath.first_inside != NONE or footpath.last_inside != NONE:
            parts.append(_straight(ends))
        if footpath.last_inside != NONE:
            parts += [_door("enter", ends.end, stop_name), _inside(terrain, footpath.last_inside)]
    return joined_directions([*parts, Directions(_polyline([walk.destination]), [])])


def joined_directions(parts: Sequence[Directions]) -> Directions:
    line = list(chain.from_iterable(part.line for part in parts))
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
