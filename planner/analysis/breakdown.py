"""How a travel time is spent. It is that of the very journey which `route` gives."""

import numpy as np

from planner.base.effort import Effort
from planner.kernels.network import NEVER
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.routing.engine import Engine, engines
from planner.routing.fastest import walk_all_the_way
from planner.routing.passes import plan_ending_at, search_everywhere
from planner.routing.plan import OnFoot, Plan
from planner.routing.query import Query
from planner.timetable.direction import asked_direction

COLUMNS = ("walk_time", "wait_time", "ride_time", "transfers")


def broken_down(
    gazetteer: Gazetteer,
    options: Options,
    effort: Effort,
    targets: list[End],
    source: End,
    instant: int,
    delays: np.ndarray,
    seconds: np.ndarray,
) -> np.ndarray:
    """A row of COLUMNS for each target, to which the travel takes these `seconds` after that delay."""
    rows, direction = np.full((len(targets), len(COLUMNS)), NEVER, np.int32), asked_direction(options)
    with engines() as (guide, _):
        for delay in np.unique(delays[seconds < NEVER]).tolist():
            chosen = np.flatnonzero((delays == delay) & (seconds < NEVER)).tolist()
            start = direction.instant(delay, instant)
            everywhere = Query(gazetteer.timetable, gazetteer, [source, source], start, direction, options, effort)
            search_everywhere(guide, everywhere, int(seconds[chosen].max()))
            for index in chosen:
                origin, destination = direction.ordered([source, targets[index]])
                query = everywhere.between(origin, destination)
                rows[index] = _spent(_fastest(query, seconds.item(index), guide), seconds.item(index))
    return rows


def _fastest(query: Query, seconds: int, guide: Engine) -> Plan:
    plans = filter(None, [plan_ending_at(query, seconds, guide), walk_all_the_way(query, 0, seconds)])
    return min(plans, key=query.rank)


def _spent(plan: Plan, seconds: int) -> tuple[int, int, int, int]:
    walking = sum(leg.arrival - leg.departure for leg in plan.legs if isinstance(leg, OnFoot))
    riding = sum(ride.arrival - ride.departure for ride in plan.rides)
    return walking, seconds - walking - riding, riding, plan.transfers
