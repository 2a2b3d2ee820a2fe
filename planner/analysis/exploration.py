"""How much of the network the compiled A* looks at under each of its heuristics."""

from datetime import datetime
from typing import Annotated

import numpy as np
from msgspec import field

from planner.base.arrays import NONE
from planner.base.declared import Declared, about
from planner.kernels.transit.engine import first_pass, idle_engine
from planner.kernels.transit.labels import ALIGHTED, READY
from planner.results.journey import Journey, Reason, Result
from planner.routing.router import Router, bounds_for_heuristic
from planner.timetable.entities import Stop


class Expansion(Declared):
    """One search for the earliest arrival by vehicle; or with arrive_by, for the latest departure."""

    expanded: Annotated[int, about("How many states it expanded.")]
    stops: Annotated[list[list[float]], about("Their stops' longitudes and latitudes, in the order of the search.")]
    estimate: Annotated[
        int | None, about("Seconds that its bound says are needed, before any ride. Null if no stop is in reach.")
    ]
    cost: Annotated[int | None, about("Seconds from the asked time to the goal. Null if it found no way.")]


class Exploration(Declared, kw_only=True):
    """The same search with the usual heuristic, with a weaker one and with none."""

    origin: Annotated[Stop, about("The origin, as it was understood.")] = field(name="from")
    destination: Annotated[Stop, about("The destination, as it was understood.")] = field(name="to")
    time: Annotated[datetime, about("The time that was asked.")]
    journey: Annotated[Journey | None, about("The fastest journey, with details. Null if there is none.")]
    reason: Annotated[Reason | None, about("Why there is no journey. Null if there is one.")]
    streets: Annotated[bool, about("Walks follow a map by OpenStreetMap's contributors, who must be credited.")]
    astar: Annotated[Expansion, about("A* with the larger of the landmarks' bound and the straight line's.")]
    line: Annotated[Expansion, about("A* with the straight line at the feed's top speed alone.")]
    ucs: Annotated[Expansion, about("Uniform-cost search, which has no bound.")]


def explore_stops(router: Router, result: Result) -> Exploration:
    """Repeat the router's search under each heuristic. `result` is the answer to its request."""
    return Exploration(
        origin=result.origin,
        destination=result.destination,
        time=result.time,
        journey=result.journeys[0] if result.journeys else None,
        reason=result.reason,
        streets=result.streets,
        astar=_expansion(router, "landmarks"),
        line=_expansion(router, "line"),
        ucs=_expansion(router, "none"),
    )


def _expansion(router: Router, heuristic: str) -> Expansion:
    space = router.ahead._replace(bounds=bounds_for_heuristic(router.ahead.bounds, heuristic))
    limit = router.request.limit
    question, effort = first_pass([(0, router.request.max_transfers)], limit), router.effort
    expanded_before = effort.expanded
    with idle_engine() as engine:
        found = engine.search(space, router.back, question, effort)
        labels = engine.labels().copy()
    cost, expanded = found.totals.end if found else None, effort.expanded - expanded_before
    labels = labels[np.isin(labels["kind"], (READY, ALIGHTED)) & (labels["parent"] != NONE)]
    # The kernel keeps no log, but A* expands in the order of f, so sorting the labels recovers that order.
    f = labels["time"] + labels["heuristic"]
    estimate = min(f[labels["parent"] == 0].tolist(), default=None)
    order = np.argsort(f, kind="stable")
    taken = labels[order][~labels["dominated"][order] & (f[order] <= (limit if cost is None else cost))]
    stops = dict.fromkeys(map(router.gazetteer.boarding_point_stop, taken["at"].tolist()))
    points = [[stop.lon, stop.lat] for stop in stops if stop.lat is not None and stop.lon is not None]
    return Expansion(expanded, points, estimate, cost)
