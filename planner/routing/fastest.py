"""The fastest journey, by vehicle or on foot."""

from planner.routing.front import Front
from planner.routing.passes import fastest_plan
from planner.routing.plan import Plan, walking_plan
from planner.routing.problem import core_plan
from planner.routing.query import Query


def fastest(query: Query, front: Front, limit: int, walk_start: int | None) -> Plan | None:
    """A walk alone counts if `walk_start` says when it would start."""
    walking = None if walk_start is None else walk_all_the_way(query, walk_start, limit)
    if walking:
        limit = query.span(walking).end
    if query.options.algorithm:
        riding = core_plan(query, front.latest, limit, query.options.algorithm)
    else:
        riding = fastest_plan(query, front, limit)
    if riding and walking:
        return min(riding, walking, key=query.rank)
    return riding or walking


def walk_all_the_way(query: Query, start: int, limit: int) -> Plan | None:
    walk = query.walk_alone
    if walk is None or start + walk.seconds > limit:
        return None
    if query.direction.is_forward:
        return walking_plan(walk, query.instant + start)
    return walking_plan(walk, query.instant - start - walk.seconds)
