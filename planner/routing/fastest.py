"""The fastest journey, by vehicle or on foot."""

from collections.abc import Sequence

from planner.routing.front import Stairs
from planner.routing.passes import best_plan
from planner.routing.plan import Plan, count_transfers
from planner.routing.query import Query


def fastest(query: Query, stairs: Stairs, limit: int, walk_from: int | None) -> Plan | None:
    """A walk alone counts if `walk_from` says when it starts. Stairs of -1 transfers allow nothing else."""
    alone = None
    if walk_from is not None and query.walk_alone is not None and walk_from + query.walk_alone <= limit:
        limit = walk_from + query.walk_alone
        departure, arrival = sorted(query.instant + query.ahead.sign * time for time in (walk_from, limit))
        alone = Plan(query.origin, query.destination, departure, arrival, [], [])
    if stairs[-1].transfers < 0:
        return alone
    if query.options.algorithm:
        from planner.routing.problem import core_plan

        plan = core_plan(query, stairs[-1], limit, query.options.algorithm)
    else:
        plan = best_plan(query, stairs, limit)
    return min(plan, alone, key=lambda each: rank(query, [each])) if plan and alone else plan or alone


def rank(query: Query, plans: Sequence[Plan]) -> tuple[int, int, int]:
    near, far = query.span(plans)
    return far, count_transfers(plans), -near
