"""Journeys by way of other places: fastest journeys, end to end."""

from collections.abc import Iterator
from dataclasses import replace

from planner.journeys.legs import terminals
from planner.kernels.network import NEVER
from planner.places.gazetteer import End
from planner.routing.fastest import fastest, rank
from planner.routing.front import Stair
from planner.routing.plan import Plan
from planner.routing.query import Query
from planner.walking.walker import walk


def via_journeys(query: Query, start: int) -> Iterator[tuple[list[Plan], int]]:
    """One journey for each time of arrival, as its parts, with the latest start that still arrives then."""
    while found := _chain(query, start, query.limit):
        best, (latest, far) = found, query.span(found)
        while later := _later(query, latest, far):
            best, latest = min(best, later, key=lambda plans: rank(query, plans)), query.span(later)[0]
        yield best, latest
        if not any(plan.rides for plan in best):
            return  # the walk could start at any time
        start = latest + 1


def _later(query: Query, near: int, far: int) -> list[Plan]:
    """A journey that starts after `near` and still ends by `far`. A search back from there guesses the last one."""
    back = _chain(query.turned(), -far, -near - 1)
    return (back and _chain(query, query.span(back)[0], far)) or _chain(query, near + 1, far)


def _chain(query: Query, start: int, limit: int) -> list[Plan]:
    """In the order of time; none if there is no journey."""
    sign, options = query.ahead.sign, query.options
    ends = [query.origin, *query.via, query.destination][::sign]

    def part(near: End, far: End, time: int, rides: int) -> Plan | None:
        return fastest(query.between(*(near, far)[::sign]), [Stair(time, rides - (rides < NEVER))], limit, time)

    def joined(before: Plan | None, index: int, time: int, rides: int) -> Plan | None:
        plan = part(ends[index], ends[index + 1], time, rides)
        if before and plan and (before.rides or before.arrival > before.departure):
            # A place may be wide. Where there is no time to cross it, go on from the very stop.
            here, there = terminals(query, before)[::sign][1], terminals(query, plan)[::sign][0]
            if query.span([before])[1] + walk(here, there, options).seconds(options) > query.span([plan])[0]:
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
            if rest := onward(plan, index + 1, query.span([plan])[1] + options.via_stay, left):
                found.append([plan, *rest] if sign > 0 else [*rest, plan])
            most = -1 if rides == NEVER else plan.boardings - 1
        return min(found, key=lambda plans: rank(query, plans), default=[])

    return onward(None, 0, start, min(query.most_transfers + 1, NEVER))
