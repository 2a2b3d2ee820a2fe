"""Builds a walk's geometry and directions, for a leg of a journey or for a walk that is asked for by itself."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from planner.base.arrays import NONE
from planner.base.effort import Effort
from planner.base.errors import InputError, LimitError
from planner.base.messages import Message, message, say
from planner.options import Options
from planner.places.gazetteer import End
from planner.results.leg import Search, WalkResult, WalkStep
from planner.search import Budget, solve
from planner.streets.directions import Instruction, find_directions, outdoors, street_joins
from planner.streets.problem import StreetProblem
from planner.streets.search import EdgePart
from planner.streets.terrain import Terrain
from planner.streets.walker import Walk, Walker
from planner.streets.walks import STREETS
from planner.timetable.directory import Directory
from planner.timetable.entities import Stop

_MOST_NODES, _MOST_SECONDS = 3_000_000, 45  # the budget for an algorithm of `planner.search`


def find_walk(
    directory: Directory, origin: End, destination: End, options: Options, effort: Effort, notes: list[str]
) -> WalkResult | None:
    walker = directory.walker(options)
    walks = [
        walk
        for walk in walker.walks(origin.locations, destination.locations)
        if walk.metres is not None or walk.is_near
    ]
    walk = walker.quickest(walks)
    effort.check()
    if walk is None:
        return None
    search, path = None, list[EdgePart]()
    if options.algorithm:
        walk, path, search = _walk_by_algorithm(walker, walk, options.algorithm, effort)
    geometry, steps = geometry_and_steps(directory, walker.terrain, walk, path)
    leaves, enters = entrances(directory, walker.terrain, walk)
    return WalkResult(
        origin=origin.place if origin.is_point else directory.stop(walk.origin.stop),
        destination=destination.place if destination.is_point else directory.stop(walk.destination.stop),
        distance=None if walk.metres is None else round(walk.metres),
        duration=walk.seconds,
        estimated=walk.is_estimate,
        exit=leaves,
        entrance=enters,
        geometry=geometry,
        steps=steps,
        search=search,
        notes=notes,
    )


def _walk_by_algorithm(
    walker: Walker, shortest: Walk, algorithm: str, effort: Effort
) -> tuple[Walk, list[EdgePart], Search]:
    """Search for the walk again with the named algorithm. An algorithm that is not optimal may find a longer walk."""
    problem = street_problem(walker, shortest)
    result = solve(problem, algorithm, Budget(_MOST_NODES, min(effort.seconds, _MOST_SECONDS)))
    if result.cost is None:
        raise LimitError(f"{algorithm} was cut off after {result.expanded:,} states. The default search is not.")
    walk = walker.along_streets(shortest, result.cost)
    return walk, [action.part for action in result.actions], Search(algorithm, result.expanded)


def street_problem(walker: Walker, walk: Walk | None) -> StreetProblem:
    """The part of a walk that is along streets, as a problem for `planner.search`."""
    if walk is None:
        raise InputError("No way on foot joins these places.")
    ends = outdoors(walker.terrain, walk)
    if ends is None or walk.footpath.source != STREETS:
        raise InputError("This walk is not along the streets of a map, so there is nothing to search. See --streets.")
    return StreetProblem(walker.terrain.streets, *street_joins(walker.terrain, ends), walker.terrain.step_free)


def entrances(directory: Directory, terrain: Terrain, walk: Walk) -> tuple[Stop | None, Stop | None]:
    """The entrance by which the walk leaves a station, and the entrance by which it enters one. Each may be None."""
    if walk.footpath.first_inside == walk.footpath.last_inside == NONE or not (ends := outdoors(terrain, walk)):
        return None, None
    leaves = None if walk.footpath.first_inside == NONE else directory.stop(ends.start.stop)
    enters = None if walk.footpath.last_inside == NONE else directory.stop(ends.end.stop)
    return leaves, enters


def geometry_and_steps(
    directory: Directory, terrain: Terrain, walk: Walk, path: Sequence[EdgePart] = ()
) -> tuple[list[list[float]], list[WalkStep]]:
    """The walk's path and its directions. Running totals are rounded, so the steps' distances add up to the walk's."""
    directions = find_directions(terrain, walk, lambda stop: directory.stop(stop).name, path)
    turns = [_with_street_name(directory, step) for step in directions.steps]
    totals = map(round, accumulate((step.metres for step in directions.steps), initial=0.0))
    steps = [
        WalkStep(
            step.turn,
            step.kind,
            step.name or None,
            end - start,
            _none_if_nan(step.lat),
            _none_if_nan(step.lon),
            say(_step_message(step)),
        )
        for step, (start, end) in zip(turns, pairwise(totals), strict=True)
    ]
    return directions.line, steps


def _with_street_name(directory: Directory, step: Instruction) -> Instruction:
    if step.turn in ("inside", "enter", "exit"):
        return step
    return step._replace(name=directory.names.of_street(step.name, step.lat, step.lon))


def _none_if_nan(degrees: float) -> float | None:
    return None if math.isnan(degrees) else degrees


def _step_message(step: Instruction) -> Message:
    if step.kind == "estimate":
        return message("estimated_step", metres=step.metres)
    way: Message | str = message(f"way_{step.kind}")
    if step.name and step.turn == "inside":
        way = message("signposted", way=way, sign=step.name)
    elif step.name and step.kind != "lift":
        way = message("named_steps", name=step.name) if step.kind == "steps" else step.name
    if step.kind == "lift":
        return message("step_lift", way=way)
    if step.heading:
        return message("step_head", heading=message(f"heading_{step.heading}"), way=way, metres=step.metres)
    if step.stays_on:
        return message(f"step_stay_{step.turn}", way=way, metres=step.metres)
    return message(f"step_{step.turn}", way=way, metres=step.metres)
