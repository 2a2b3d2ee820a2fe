"""One request on one timetable: it puts the request's questions to the compiled search."""

import numpy as np

from planner.base.arrays import NEVER, read_only
from planner.base.effort import Effort
from planner.kernels.transit.cost import (
    FASTEST,
    USUAL,
    Totals,
    Weights,
    cost_of,
    latest_end,
    with_fewer_changes,
    with_less_walking,
)
from planner.kernels.transit.engine import CostBoundsCache, Found, first_pass, idle_engine
from planner.kernels.transit.journey import COMFORT_PASS, COST_PASS, Question
from planner.kernels.transit.network import Bounds, StateSpace
from planner.options import Options
from planner.places.gazetteer import Gazetteer
from planner.routing.access import EndWalks, access_table, segments_all_the_way
from planner.routing.cursor import ParetoFront
from planner.routing.plan import Candidate, Plan, PlanBuilder
from planner.routing.request import Request
from planner.streets.walker import Walk
from planner.streets.walks import Location
from planner.timetable.calendar import FIRST_HORIZON, NO_DAYTIME, daytime_potentials
from planner.timetable.entities import Stop
from planner.timetable.rules import make_rules, mirrored
from planner.timetable.tables import Timetable, usual_rider

_HOURS_FOR_A_VIA = 1.5  # that each via place adds to the first horizon


class Router:
    """`ahead` is the state space in the request's direction of time, and `back` the other way."""

    def __init__(
        self,
        timetable: Timetable,
        gazetteer: Gazetteer,
        request: Request,
        effort: Effort,
        walks: EndWalks | None = None,
    ) -> None:
        """`walks` are those of another router for the same rider, which need not be found again."""
        self.timetable, self.gazetteer = timetable, gazetteer.under(timetable)
        self.request, self.options, self.effort = request, request.options, effort
        self.weights = weights_of(self.options)
        self.walks = walks or EndWalks(self.gazetteer, self.options, effort)
        self.access = access_table(request, timetable, self.walks)
        self._segments_all_the_way = segments_all_the_way(request, timetable, self.walks)
        earliest = -request.limit if request.cursor else 0  # pages lie on both sides of the asked time
        window = (request.direction.instant(time, request.instant) for time in (earliest, request.limit))
        self.days = timetable.calendar.service_days(*request.direction.ordered(window))
        self.rules = make_rules(timetable, self.options, self.days, request.instant)
        is_usual, heuristic = self._is_usual_rider(), self.options.heuristic
        self._daytime = timetable.walks.daytime if is_usual and heuristic == "landmarks" else NO_DAYTIME
        bounds = weakened(timetable.walks.usual_bounds if is_usual else timetable.walks.any_bounds, heuristic)
        self.ahead, self.back = request.direction.ordered(self._spaces(bounds))
        self._cost_bounds = CostBoundsCache(self.back)
        self._first_horizon = round((FIRST_HORIZON + _HOURS_FOR_A_VIA * len(request.via)) * 3600)

    def asking(self, request: Request) -> "Router":
        """For another request on the same timetable, within the same limit on effort."""
        has_map, options = self.timetable.streets.exist, request.options
        is_same_walker = options.pedestrian(has_map) == self.walks.walker.pedestrian
        walks = self.walks if is_same_walker and options.prefers_best == self.options.prefers_best else None
        router = Router(self.timetable, self.gazetteer, request, self.effort, walks)
        if request.destination is self.request.destination and not self.request.via:  # then it is likely as far
            router._first_horizon = self._first_horizon
        return router

    def find(
        self,
        front: ParetoFront,
        weights: Weights = FASTEST,
        max_cost: int = NEVER,
        max_walking: int = NEVER,
        last_pass: int = COMFORT_PASS,
    ) -> Candidate | None:
        """The journey with a ride that ranks lowest under these weights, of those that the front allows.

        Most journeys end within the first horizon. A search that ends there ignores the runs of other days, and may
        have tighter bounds, so that is tried first.
        """
        start, least_penalty = front.earliest.time, weights.boarding
        limit = min(self.request.limit, latest_end(max_cost, least_penalty))
        question = first_pass(front.points, limit)._replace(
            weights=weights, max_cost=max_cost, max_walking=max_walking, last_pass=last_pass
        )
        horizon = front.latest.time + self._first_horizon
        if horizon >= limit:
            return self.search(question, start)
        found = self.search(question._replace(limit=horizon, max_cost=cost_of(horizon, least_penalty)), start)
        if found is None and weights != FASTEST:  # without a tight limit on the cost, the next search would be long
            if not (fastest := self.find(front, max_cost=max_cost, last_pass=COST_PASS)):
                return None
            max_cost = min(max_cost, fastest.cost_under(weights))
            question = question._replace(limit=min(limit, latest_end(max_cost, least_penalty)), max_cost=max_cost)
        if found is None and (found := self.search(question, start)):
            # The next journeys of a list take about as long as this one, with its penalties.
            self._first_horizon = max(self._first_horizon, 3 * (latest_end(found.cost, 0) - found.start) // 2)
        return found

    def search(self, question: Question, start: int) -> Candidate | None:
        """`start` is the earliest of the question's."""
        ahead, expanded_before = self.ahead_between(start, question.limit), self.effort.expanded
        with idle_engine() as engine:
            cost_bounds = self._cost_bounds.for_search(engine, question.weights, start, question.limit)
            found = engine.search(ahead, self.back, question._replace(cost_bounds=cost_bounds), self.effort)
        self._cost_bounds.expanded[question.weights] += self.effort.expanded - expanded_before
        return found and Candidate.of(found, self.weights)

    def walk_all_the_way(self) -> Candidate | None:
        """From the asked time, where that is a journey."""
        segments = self._segments_all_the_way
        if segments is None or (seconds := sum(segment.seconds for segment in segments)) > self.request.limit:
            return None
        totals = Totals(start=0, end=seconds, walking=sum(walk.seconds for walk in self.walks_all_the_way))
        return Candidate.of(Found(totals, legs=[], least_time=0), self.weights)

    @property
    def walks_all_the_way(self) -> list[Walk]:
        """More than one only by way of via places."""
        return [segment for segment in self._segments_all_the_way or () if isinstance(segment, Walk)]

    @property
    def direct_walks(self) -> list[Walk]:
        """From each platform of the origin to each of the destination, whether or not they are journeys."""
        return self.walks.direct(tuple(self.request.origin.locations), tuple(self.request.destination.locations))

    def plan(self, candidate: Candidate) -> Plan:
        request = self.request
        layout = PlanBuilder(request, self.timetable, self.gazetteer, self.walks.walker)
        if candidate.vehicles:
            layout.add_rows(candidate.found.legs, self.access, self.days)
        else:
            departure = min(request.instant, request.direction.instant(candidate.end, request.instant))
            layout.add_segments(self._segments_all_the_way or (), departure)
        return layout.plan(candidate)

    def place_at(self, location: Location) -> Stop:
        if not location.is_point:
            return self.gazetteer.stop(location.stop)
        return next(end.place for end in self.request.ends if location in end.locations)

    def ahead_between(self, start: int, limit: int) -> StateSpace:
        """For a search that keeps between these times, and so may have tighter bounds."""
        request = self.request
        first, last = sorted(request.direction.instant(time, request.instant) for time in (start, limit))
        potentials = daytime_potentials(self._daytime, self.timetable.calendar, first, last)
        if potentials is None:
            return self.ahead
        return self.ahead._replace(bounds=Bounds(potentials, self.ahead.bounds.positions))

    def _spaces(self, bounds: Bounds) -> tuple[StateSpace, StateSpace]:
        """Forward and backward."""
        timetable, access = self.timetable, self.access
        changes = timetable.walks.for_profile(self.options.wheelchair).changes
        to_stops, from_stops = access.to_stops.records, access.from_stops.records
        forward = StateSpace(
            timetable.forward, changes.forward, self.rules, bounds, to_stops, from_stops, access.places, access.through
        )
        through = access.through if len(access.through) < 2 else read_only(access.through[::-1].copy())
        network, rules = timetable.backward, mirrored(self.rules)
        backward = StateSpace(
            network, changes.backward, rules, bounds, from_stops, to_stops, access.places, through, is_forward=False
        )
        return forward, backward

    def _is_usual_rider(self) -> bool:
        own, usual = self.rules.changing, usual_rider(self.timetable.streets.exist)
        return own.max_walk <= usual.max_walk and own.pace >= usual.pace and own.transfer_time >= usual.transfer_time


def weights_of(options: Options) -> Weights:
    weights = USUAL if options.prefers_best else FASTEST
    if options.less_walking:
        weights = with_less_walking(weights)
    if options.fewer_changes:
        weights = with_fewer_changes(weights)
    return weights


def weakened(bounds: Bounds, heuristic: str) -> Bounds:
    if heuristic == "landmarks":
        return bounds
    positions = bounds.positions if heuristic == "line" else np.zeros_like(bounds.positions)
    return Bounds(read_only(np.empty((len(positions), 0), np.int32)), read_only(positions))
