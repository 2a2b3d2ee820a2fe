"""The fastest journey: by vehicle or on foot, and by way of the places asked for."""

from collections.abc import Sequence
from dataclasses import replace

from planner.transit.kernel.network import NEVER
from planner.transit.legs import terminals
from planner.transit.passes import best_plan
from planner.transit.places import End
from planner.transit.plan import Plan, count_transfers
from planner.transit.query import Query
from planner.transit.stairs import Stair, Stairs
from planner.transit.walks import walk


def fastest(query: Query, stairs: Stairs, walk_from: int | None) -> list[Plan]:
    """A plan for each part between the places, in the order of time; none if there is no journey.

    A walk alone counts if `walk_from` says when it starts. With `via`, only the top stair counts.
    """
    if not query.via:
        plan = _direct(query, stairs, query.limit, walk_from)
        return [plan] if plan else []
    start, rides = stairs[-1].time, min(stairs[-1].transfers + 1, NEVER)
    found = _chain(query, start, query.limit, rides)
    if found:
        # Its first parts may be early for nothing, so search back from its end, as for any journey.
        back = _chain(query.turned(), -query.span(found)[1], -start, rides)
        found = min(filter(None, (found, back)), key=lambda plans: rank(query, plans))
    return found


def rank(query: Query, plans: Sequence[Plan]) -> tuple[int, int, int]:
    near, far = query.span(plans)
    return far, count_transfers(plans), -near


def _direct(query: Query, stairs: Stairs, limit: int, walk_from: int | None) -> Plan | None:
    alone = None
    if walk_from is not None and query.walk_alone is not None and walk_from + query.walk_alone <= limit:
        limit = walk_from + query.walk_alone
        departure, arrival = sorted(query.instant + query.ahead.sign * time for time in (walk_from, limit))
        alone = Plan(query.origin, query.destination, departure, arrival, [], [])
    if stairs[-1].transfers < 0:
        return alone
    if query.options.algorithm:
        from planner.transit.problem import core_plan

        plan = core_plan(query, stairs[-1], limit, query.options.algorithm)
    else:
        plan = best_plan(query, stairs, limit)
    return min(plan, alone, key=lambda each: rank(query, [each])) if plan and alone else plan or alone


def _chain(query: Query, start: int, limit: int, rides: int) -> list[Plan]:
    sign = query.ahead.sign
    ends = [query.origin, *query.via, query.destination][::sign]

    def part(near: End, far: End, time: int, rides: int) -> Plan | None:
        stair = Stair(time, rides - (rides < NEVER))
        return _direct(query.between(*(near, far)[::sign]), [stair], limit, time)

    def joined(before: Plan | None, index: int, time: int, rides: int) -> Plan | None:
        plan = part(ends[index], ends[index + 1], time, rides)
        if before and plan:
            # A place may be wide. Where there is no time to cross it, go on from the very stop.
            here, there = terminals(query, before)[::sign][1], terminals(query, plan)[::sign][0]
            if (
                query.span([before])[1] + walk(here, there, query.options).seconds(query.options)
                > query.span([plan])[0]
            ):
                platforms = [query.gazetteer.stop_index[str(here.stop_id)]]
                return part(replace(ends[index], platforms=platforms, spots=[here]), ends[index + 1], time, rides)
        return plan

    def onward(before: Plan | None, index: int, time: int, rides: int) -> list[Plan]:
        """Where rides are limited, a slower part with fewer may leave enough for the rest."""
        last, most, found = index + 2 == len(ends), rides, []
        while most >= 0 and (plan := joined(before, index, time, most)):
            if last:
                return [plan]
            left = rides if rides == NEVER else rides - plan.boardings
            if rest := onward(plan, index + 1, query.span([plan])[1] + query.options.via_stay, left):
                found.append([plan, *rest] if sign > 0 else [*rest, plan])
            most = -1 if rides == NEVER else plan.boardings - 1
        return min(found, key=lambda plans: rank(query, plans), default=[])

    return onward(None, 0, start, rides)
