"""How a travel time is spent. It is that of the very journey which `route` gives."""

import numpy as np

from planner.base.arrays import NEVER
from planner.base.effort import Effort
from planner.kernels.transit.engine import first_pass, idle_engine
from planner.kernels.transit.journey import COMFORT_PASS
from planner.kernels.transit.labels import Guide
from planner.options import Options
from planner.places.gazetteer import End, Gazetteer
from planner.routing.access import EndWalks
from planner.routing.plan import OnFoot, Plan, preferred
from planner.routing.request import Request
from planner.routing.router import Router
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
    walks = EndWalks(gazetteer, options, effort)
    with idle_engine() as engine:
        for delay in np.unique(delays[seconds < NEVER]).tolist():
            chosen = np.flatnonzero((delays == delay) & (seconds < NEVER)).tolist()
            request = Request(source, source, direction.instant(delay, instant), direction, options)
            router = Router(gazetteer.timetable, gazetteer, request, effort, walks)
            # One first pass goes everywhere, and guides the later passes of each target.
            everywhere = router.ahead._replace(exits=router.ahead.exits[:0], has_goal=False)
            question = first_pass([(0, request.max_transfers)], int(seconds[chosen].max()))
            engine.search(everywhere, router.back, question, effort)
            for index in chosen:
                origin, destination = direction.ordered([source, targets[index]])
                to_target = router.asking(request._replace(origin=origin, destination=destination))
                rows[index] = _spent(_fastest(to_target, seconds.item(index), engine.as_guide()), seconds.item(index))
    return rows


def _fastest(router: Router, seconds: int, guide: Guide) -> Plan:
    question = first_pass([(0, router.request.max_transfers)], seconds)
    ride = router.search(question._replace(guide=guide, last_pass=COMFORT_PASS), start=0)
    return router.plan(preferred(filter(None, [ride, router.walk_all_the_way()])))


def _spent(plan: Plan, seconds: int) -> tuple[int, int, int, int]:
    walking = sum(leg.arrival - leg.departure for leg in plan.legs if isinstance(leg, OnFoot))
    riding = sum(ride.arrival - ride.departure for ride in plan.rides)
    return walking, seconds - walking - riding, riding, plan.candidate.transfers
