"""Builds a walk's geometry and directions, for a leg of a journey or for a walk that is asked for by itself."""

import math
from itertools import accumulate, pairwise, zip_longest

from planner.base.arrays import NONE
from planner.base.effort import Effort
from planner.base.errors import InputError, LimitError
from planner.base.messages import Message, message, say
from planner.kernels.streets.graph import MILLIMETRES, STREETS
from planner.options import Options
from planner.places.gazetteer import End
from planner.results.leg import Search, WalkResult, WalkStep
from planner.search import Budget, solve
from planner.streets.directions import Directions, Instruction, find_directions, outdoors, street_joins
from planner.streets.facts import Access, Kind, Road, Setting, Structure
from planner.streets.paths import Path
from planner.streets.problem import StreetProblem
from planner.streets.terrain import Terrain
from planner.streets.turns import PLAIN_WAYS, StreetStep
from planner.streets.walker import Walk, Walker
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
    search, path = None, None
    if options.algorithm:
        walk, path, search = _walk_by_algorithm(walker, walk, options.algorithm, effort)
    geometry, steps = geometry_and_steps(directory, find_directions(walker.terrain, walk, directory.stop_name, path))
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


def _walk_by_algorithm(walker: Walker, shortest: Walk, algorithm: str, effort: Effort) -> tuple[Walk, Path, Search]:
    """Search for the walk again with the named algorithm. An algorithm that is not optimal may find a longer walk."""
    problem = street_problem(walker, shortest)
    result = solve(problem, algorithm, Budget(_MOST_NODES, min(effort.seconds, _MOST_SECONDS)))
    if result.cost is None:
        raise LimitError(f"{algorithm} was cut off after {result.expanded:,} states. The default search is not.")
    path = problem.path(result.actions)
    return walker.along_streets(shortest, path.length / MILLIMETRES), path, Search(algorithm, result.expanded)


def street_problem(walker: Walker, walk: Walk | None) -> StreetProblem:
    """The part of a walk that is along streets, as a problem for `planner.search`."""
    if walk is None:
        raise InputError("No way on foot joins these places.")
    ends = outdoors(walker.terrain, walk)
    if ends is None or walk.footpath.source != STREETS:
        raise InputError("This walk is not along the streets of a map, so there is nothing to search. See --streets.")
    return StreetProblem(walker.terrain.streets, walker.terrain.profile, *street_joins(walker.terrain, ends))


def entrances(directory: Directory, terrain: Terrain, walk: Walk) -> tuple[Stop | None, Stop | None]:
    """The entrance by which the walk leaves a station, and the entrance by which it enters one. Each may be None."""
    if walk.footpath.first_inside == walk.footpath.last_inside == NONE or not (ends := outdoors(terrain, walk)):
        return None, None
    leaves = None if walk.footpath.first_inside == NONE else directory.stop(ends.start.stop)
    enters = None if walk.footpath.last_inside == NONE else directory.stop(ends.end.stop)
    return leaves, enters


def geometry_and_steps(directory: Directory, directions: Directions) -> tuple[list[list[float]], list[WalkStep]]:
    """A walk's path and its steps. Running totals are rounded, so the steps' distances add up to the walk's."""
    totals = map(round, accumulate((step.metres for step in directions.steps), initial=0.0))
    named = [_in_riders_language(directory, step) for step in directions.steps]
    steps = []
    for step, following, (start, end) in zip_longest(named, named[1:], pairwise(totals)):
        if isinstance(step, StreetStep):
            kind, name, is_pushed = Kind(step.way.kind).name.lower(), step.way.street_name, step.way.is_pushed
            text = _street_message(step, following.way.street_name if isinstance(following, StreetStep) else "")
        else:
            kind, name, text, is_pushed = step.kind, step.name, _other_message(step), False
        lat, lon = _none_if_nan(step.lat), _none_if_nan(step.lon)
        steps.append(WalkStep(step.turn, kind, name or None, end - start, lat, lon, say(text), is_pushed))
    return [position.copy() for position in directions.line], steps  # several legs may have these directions


def _in_riders_language(directory: Directory, step: Instruction | StreetStep) -> Instruction | StreetStep:
    if not isinstance(step, StreetStep):
        return step
    translate = directory.names.of_street if step.way.street_name else directory.names.of_town
    name = translate(step.way.name, step.lat, step.lon)
    return step if name == step.way.name else step._replace(way=step.way._replace(name=name))


def _none_if_nan(degrees: float) -> float | None:
    return None if math.isnan(degrees) else degrees


def _other_message(step: Instruction) -> Message:
    if step.kind == "estimate":
        return message("estimated_step", metres=step.metres)
    way: Message | str = message(f"way_{step.kind}")
    if step.name:
        way = message("signposted", way=way, sign=step.name) if step.turn == "inside" else step.name
    if step.kind == "lift":
        return message("step_lift", way=way)
    return message(f"step_{step.turn}", way=way, metres=step.metres)


def _street_message(step: StreetStep, next_street: str) -> Message:
    kind, heading = step.way.kind, message(f"heading_{step.heading}")
    if kind == Kind.ESTIMATE:
        code = "step_past_wall" if step.is_past_wall else "step_gap"
    elif kind in (Kind.LIFT, Kind.GATE):
        code = "step_lift" if kind == Kind.LIFT else "step_gate"
    elif kind == Kind.SQUARE or (kind == Kind.CROSSING and step.turn == "start"):
        code = "step_head_across"
    elif kind == Kind.CROSSING:
        side = step.turn.removeprefix("sharp_")
        code = f"step_cross_{side}" if side in ("left", "right") else "step_cross"
    elif step.turn == "start":
        code = "step_head"
    else:
        code = f"step_stay_{step.turn}" if step.stays_on else f"step_{step.turn}"
    text = message(code, way=_way_in_words(step, next_street), heading=heading, metres=step.metres)
    return message("step_pushed", step=text) if step.way.is_pushed and kind != Kind.GATE else text


def _way_in_words(step: StreetStep, next_street: str) -> Message | str:
    """For example "Mill Road", or "a path through the park towards Mill Road"."""
    way = step.way
    words: Message | str = message(f"way_{Kind(way.kind).name.lower()}")
    if way.kind in (Kind.STEPS, Kind.ESCALATOR, Kind.PLATFORM) and way.name:
        words = message("named_way", way=words, name=way.name)
    elif way.street_name and way.kind != Kind.LIFT:
        words = way.name
    elif way.kind in PLAIN_WAYS and way.road in (Road.CYCLEWAY, Road.TRACK, Road.SERVICE):
        words = message(f"way_{Road(way.road).name.lower()}")
    if way.setting >= Setting.PARK:
        words = message(
            "way_through", way=words, place=way.name or message(f"setting_{Setting(way.setting).name.lower()}")
        )
    if way.structure != Structure.NONE and way.kind in PLAIN_WAYS:
        words = message(f"way_with_{Structure(way.structure).name.lower()}", way=words)
    if next_street and not way.street_name and way.kind in PLAIN_WAYS:
        words = message("signposted", way=words, sign=next_street)
    if way.access != Access.OPEN:
        words = message(f"way_that_is_{Access(way.access).name.lower()}", way=words)
    return words
