"""MOTIS's direct walk, and its turn-by-turn steps."""

from datetime import datetime

from planner import Planner
from planner.base.clock import local
from planner.base.geo import distance
from planner.options import Options
from planner.places.ends import End
from planner.results.leg import Leg, WalkResult, WalkStep
from planner.web.motis.polylines import polyline
from planner.web.motis.results import StepInstruction

_TURNS = {
    "start": "DEPART",
    "sharp_left": "HARD_LEFT",
    "left": "LEFT",
    "slight_left": "SLIGHTLY_LEFT",
    "slight_right": "SLIGHTLY_RIGHT",
    "right": "RIGHT",
    "sharp_right": "HARD_RIGHT",
}
_CLIMBS = {"steps": "STAIRS", "stairs": "STAIRS", "escalator": "STAIRS", "lift": "ELEVATOR"}


def direct_walk(city: Planner, origin: End, destination: End, options: Options, most_seconds: int) -> WalkResult | None:
    # A search that stops at the limit comes first, since most ends are far beyond it.
    walks = city.gazetteer.walker(options).walks(
        origin.locations, destination.locations, most_seconds * options.walk_speed
    )
    if not any(walk.seconds <= most_seconds for walk in walks):
        return None
    found = city.walk(origin.id, destination.id, walk_speed=options.walk_speed, wheelchair=options.wheelchair)
    return found if found and found.duration <= most_seconds else None


def as_leg(walk: WalkResult, time: datetime, arrive_by: bool) -> Leg:
    instant = int(time.timestamp())
    start = instant - walk.duration if arrive_by else instant
    return Leg(
        origin=walk.origin,
        destination=walk.destination,
        departure=local(start, walk.origin.timezone),
        arrival=local(start + walk.duration, walk.destination.timezone),
        duration=walk.duration,
        distance=walk.distance,
        estimated=walk.estimated,
        geometry=walk.geometry,
        steps=walk.steps,
    )


def instructions(steps: list[WalkStep], line: list[list[float]]) -> list[StepInstruction]:
    """Each with its own part of the walk's line."""
    if not steps:
        return []
    starts = [0]
    for step in steps[1:]:
        starts.append(_start_of(step, line, starts[-1]))
    ends = [*starts[1:], len(line) - 1]
    return [
        StepInstruction(
            relative_direction=_CLIMBS.get(step.kind) or _TURNS.get(step.turn, "CONTINUE"),
            distance=step.distance,
            polyline=polyline(line[start : end + 1]),
            street_name=step.name or "",
            text=step.text,
        )
        for step, start, end in zip(steps, starts, ends, strict=True)
    ]


def _start_of(step: WalkStep, line: list[list[float]], earliest: int) -> int:
    """The index of the line's nearest point."""
    if step.lat is None or step.lon is None or not line:
        return earliest
    metres = [distance(step.lat, step.lon, lat, lon) for lon, lat in line[earliest:]]
    return earliest + metres.index(min(metres))
