"""The `Router`, which prepares the state space of one request and runs the compiled search on it."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from planner.base.arrays import NEVER, read_only
from planner.base.effort import Effort
from planner.kernels.transit.cost import (
    FASTEST,
    USUAL,
    Weights,
    cost_of,
    latest_end,
    with_fewer_changes,
    with_less_walking,
)
from planner.kernels.transit.engine import CostBoundsCache, first_pass, idle_engine
from planner.kernels.transit.journey import COST_PASS, TIE_BREAK_PASS, Question
from planner.kernels.transit.layer import NO_LAYER_BOUNDS, LayerBounds
from planner.kernels.transit.network import Bounds, StateSpace
from planner.options import Options
from planner.places.gazetteer import Gazetteer
from planner.routing.access import EndWalks, access_table, walk_all_the_way, with_street_rides
from planner.routing.all_the_way import AllTheWay, preferred_way, rides_all_the_way
from planner.routing.cursor import ParetoFront
from planner.routing.long_distance import LongDistance, Scan, Spaces
from planner.routing.plan import JourneySummary, Plan, PlanBuilder
from planner.routing.request import Request
from planner.routing.street_rides import StreetRides
from planner.streets.walker import Walk
from planner.timetable.calendar import FIRST_HORIZON, NO_DAYTIME, daytime_potentials
from planner.timetable.rules import mirrored
from planner.timetable.tables import Timetable, usual_rider

if TYPE_CHECKING:
    from planner.routing.on_demand.journeys import OnDemandJourneys

_HOURS_FOR_A_VIA = 1.5  # each via place adds this many hours to the first horizon
_FEWEST_TRANSFERS_FOR_LAYER = 3  # a rider who allows fewer can reach so little that the plain search is quicker


class Router:
    """Runs the searches of one request on one timetable.

    `ahead` is the state space in the request's direction of time, and `back` is the state space the other way. With
    `arrive_by`, ahead is backward in time.
    """

    def __init__(
        self,
        timetable: Timetable,
        gazetteer: Gazetteer,
        request: Request,
        effort: Effort,
        walks: EndWalks | None = None,
        street_rides: StreetRides | None = None,
    ) -> None:
        """Pass another router's `walks` and `street_rides` if the rider is the same, to spare their searches."""
        self.timetable, self.gazetteer = timetable, gazetteer.under(timetable)
        self.request, self.options, self.effort = request, request.options, effort
        self.weights = weights_of(self.options)
        self.walks = walks or EndWalks(self.gazetteer, self.options, effort)
        self.street_rides = street_rides or StreetRides(self.gazetteer, self.options, request.systems, request.instant)
        self.access = access_table(request, timetable, self.walks)
        # Both are None if they are not possible, or take too long to count as a journey.
        self.on_foot = self.all_the_way = self._walk_all_the_way()
        if self.options.has_street_rides:
            self._add_street_rides()
        if request.needs_transit:
            self.all_the_way = None
        # Pages lie on both sides of the asked time, and so do the rivals of a day's journeys.
        earliest = -request.limit if request.cursor or request.day else 0
        self.days = timetable.calendar.service_days(*request.instants(earliest, request.limit))
        self.rules = self.gazetteer.rules(timetable.calendar, self.options, self.days, request.instant)
        self.on_demand: OnDemandJourneys | None = None
        self._is_turned = False  # this router lists the journeys of a request in the opposite direction of time
        if timetable.on_demand.exists and self.options.allows_on_demand:
            self._add_on_demand_rides(earliest)
        is_usual, heuristic = self._is_usual_rider(), self.options.heuristic
        self._daytime = timetable.walks.daytime if is_usual and heuristic == "landmarks" else NO_DAYTIME
        bounds = bounds_for_heuristic(
            timetable.walks.usual_bounds if is_usual else timetable.walks.any_bounds, heuristic
        )
        self.ahead, self.back = request.direction.ordered(self._spaces(bounds))
        self._scans: list[Scan] = []
        self._cost_bounds = CostBoundsCache(self.back)
        self._first_horizon = round((FIRST_HORIZON + _HOURS_FOR_A_VIA * len(request.via)) * 3600)

    def for_request(self, request: Request) -> "Router":
        """A router for another request on the same timetable, which shares this router's time limit."""
        has_map, options = self.timetable.streets.exist, request.options
        is_same_walker = options.pedestrian(has_map) == self.walks.walker.pedestrian
        if is_same_walker and options.prefers_best == self.options.prefers_best:
            street_rides = self.street_rides if options.bicycle_on_board == self.options.bicycle_on_board else None
            router = Router(self.timetable, self.gazetteer, request, self.effort, self.walks, street_rides)
        else:
            router = Router(self.timetable, self.gazetteer, request, self.effort)
        router._scans = self._scans
        # A journey to the same destination probably takes about as long, so the same first horizon suits it.
        if request.destination is self.request.destination and not self.request.via:
            router._first_horizon = self._first_horizon
        return router

    def opposite(self) -> "Router":
        """A router that finds this request's journeys by searching the opposite way in time."""
        router = self.for_request(self.request._replace(direction=self.request.direction.opposite))
        # A flexible ride alone must keep its time. Both routers have the same access rows, so either set can be read.
        router.on_demand, router._is_turned = self.on_demand, True
        return router

    def find(
        self,
        front: ParetoFront,
        weights: Weights = FASTEST,
        max_cost: int = NEVER,
        max_walking: int = NEVER,
        last_pass: int = TIE_BREAK_PASS,
    ) -> JourneySummary | None:
        """The journey that costs least under these weights. It has at least one ride.

        `front` says how early the journey may start, and how many transfers it may have.
        """
        if self.on_demand is None:
            return self._find_on_timetable(front, weights, max_cost, max_walking, last_pass)
        alone = self.on_demand.best_alone(front.earliest.time, weights, max_cost, max_walking, self._is_turned)
        max_cost = alone.cost_under(weights) if alone else max_cost
        found = filter(None, [self._find_on_timetable(front, weights, max_cost, max_walking, last_pass), alone])
        return min(found, key=lambda each: (each.cost_under(weights), each.rank[1:]), default=None)

    def on_demand_alone(self) -> JourneySummary | None:
        """The fastest journey that is only an on-demand ride."""
        return self.on_demand.best_alone(0, FASTEST, NEVER, NEVER, self._is_turned) if self.on_demand else None

    def _find_on_timetable(
        self, front: ParetoFront, weights: Weights, max_cost: int, max_walking: int, last_pass: int
    ) -> JourneySummary | None:
        """`find`, among the journeys with a ride from stop to stop.

        The first search looks only a few hours ahead, to the *first horizon*. Most journeys end by then, and a short
        search can skip other days' runs and use the tighter daytime heuristic. If it finds nothing, a last search
        covers all of the request's time. A network with the long-distance layer tries the layer's windows before that,
        and a long journey begins with them.
        """
        start, least_penalty = front.earliest.time, weights.boarding
        limit = min(self.request.limit, latest_end(max_cost, least_penalty))
        question = first_pass(front.points, limit)._replace(
            weights=weights, max_cost=max_cost, max_walking=max_walking, last_pass=last_pass
        )
        long_distance = self._long_distance
        if not (long_distance and long_distance.is_worthwhile(start)):
            horizon = front.latest.time + self._first_horizon
            found = self.search(_ending_by(question, horizon), start)
            if found or horizon >= limit:
                return found
        if long_distance:
            for horizon, bounds in long_distance.windows(start, weights):
                found = self.search(_with_layer(_ending_by(question, horizon), bounds), start)
                if found or horizon >= limit:
                    return found
        if weights != FASTEST:
            # The fastest journey is quick to find, and its cost is a limit that prunes most of the next search.
            if not (fastest := self._find_on_timetable(front, FASTEST, max_cost, NEVER, COST_PASS)):
                return None
            max_cost = min(max_cost, fastest.cost_under(weights))
            question = question._replace(limit=min(limit, latest_end(max_cost, least_penalty)), max_cost=max_cost)
        if found := self.search(question, start):
            # The later journeys of a list probably cost about as much as this one, so their horizon is widened to fit.
            self._first_horizon = max(self._first_horizon, 3 * (latest_end(found.cost, 0) - found.start) // 2)
        return found

    def search(self, question: Question, start: int) -> JourneySummary | None:
        """Call the compiled search once. `start` is the earliest time at which the question lets a journey start."""
        ahead, expanded_before = self.ahead, self.effort.expanded
        with idle_engine() as engine:
            # The layer's bounds hold only with the heuristic that they were made with, and need no cost bounds.
            if question.layer_bounds is NO_LAYER_BOUNDS:
                ahead = self.ahead_between(start, question.limit)
                cost_bounds = self._cost_bounds.for_search(engine, question.weights, start, question.limit)
                question = question._replace(cost_bounds=cost_bounds)
            found = engine.search(ahead, self.back, question, self.effort)
        self._cost_bounds.expanded[question.weights] += self.effort.expanded - expanded_before
        summary = found and JourneySummary.of(found, self.weights)
        return self.on_demand.with_vehicles(summary) if summary and self.on_demand else summary

    @cached_property
    def _long_distance(self) -> LongDistance | None:
        """None if the timetable has no long-distance layer, or the layer does not suit this request."""
        request, walks = self.request, self.timetable.walks
        walks_as_usual = self.rules.changing.max_walk <= usual_rider(self.timetable.streets.exist).max_walk
        cells = walks.usual_cells if walks_as_usual else walks.any_cells
        has_few_transfers = request.max_transfers < _FEWEST_TRANSFERS_FOR_LAYER
        if not len(cells) or has_few_transfers or self.options.heuristic != "landmarks":
            return None
        first_day = self.days[0] if request.direction.is_forward else -self.days[-1]
        spaces = Spaces(self.ahead, self.back, request.direction.time(request.instant, 0), first_day, request.limit)
        return LongDistance(cells, spaces, request, self._scans)

    def _walk_all_the_way(self) -> AllTheWay | None:
        segments = walk_all_the_way(self.request, self.timetable, self.walks)
        way = None if segments is None else AllTheWay.of(segments, self.weights)
        return way if way and way.summary.end <= self.request.limit else None

    def _add_street_rides(self) -> None:
        """Let a ride all the way compete with the walk, and add the rides at the ends to the access table."""
        request, most_seconds = self.request, NEVER
        is_already_there = self.on_foot and self.on_foot.summary.end == 0
        rides = [] if is_already_there else list(rides_all_the_way(request, self.street_rides, self.weights))
        if ride := preferred_way([each for each in rides if each.summary.end <= request.limit]):
            self.all_the_way = preferred_way([self.on_foot, ride] if self.on_foot else [ride])
            most_seconds = ride.summary.end  # a way to a stop that takes longer than the whole way is of no use
        self.effort.check()
        if self.options.allows_transit:
            self.access = with_street_rides(self.access, request, self.street_rides, most_seconds)

    def _add_on_demand_rides(self, earliest: int) -> None:
        # These need shapely, which is slow to import.
        from planner.routing.on_demand.journeys import OnDemandJourneys
        from planner.routing.on_demand.rides import OnDemandRides, Span

        request = self.request
        first, last = sorted(request.direction.instant(time, 0) for time in (earliest, request.limit))
        span = Span(request.instant, self.days, first, last)
        finder = OnDemandRides(
            self.timetable, self.gazetteer, self.walks.end_walker, self.rules, span, request.booked_at
        )
        self.on_demand = OnDemandJourneys(finder, request, self.walks, self.access, self.weights)
        self.access = self.on_demand.access_table()
        self.effort.check()

    @property
    def least_walking(self) -> int:
        """The seconds that every journey with a ride must walk, at least."""
        ends = self.access.to_stops, self.access.from_stops
        least = sum(int(rows.records["walking"].min(initial=NEVER)) for rows in ends)
        return min(least, self.on_demand.least_walking_alone) if self.on_demand else least

    @property
    def max_walking(self) -> int:
        """A ride that walks as far as the walk all the way is pointless, unless that walk may not be possible."""
        if self.on_foot is None or any(walk.is_estimate and walk.seconds > 0 for walk in self.on_foot.walks):
            return NEVER
        return self.on_foot.summary.walking - 1

    @property
    def direct_walks(self) -> list[Walk]:
        """The walks from each platform of the origin to each of the destination, even those that are too long."""
        return self.walks.direct(tuple(self.request.origin.locations), tuple(self.request.destination.locations))

    def plan(self, summary: JourneySummary) -> Plan:
        request = self.request
        builder = PlanBuilder(request, self.timetable, self.gazetteer, self.walks.walker)
        if summary.found.legs:
            builder.add_rows(summary.found.legs, self.access, self.days)
        else:
            departure, _ = request.instants(summary.start, summary.end)
            builder.add_segments(summary.segments, departure)
        return builder.plan(summary)

    def ahead_between(self, start: int, limit: int) -> StateSpace:
        """The state space for a search between two times, with the tighter daytime heuristic if that holds then."""
        first, last = sorted(self.request.instants(start, limit))
        potentials = daytime_potentials(self._daytime, self.timetable.calendar, first, last)
        if potentials is None:
            return self.ahead
        return self.ahead._replace(bounds=Bounds(potentials, self.ahead.bounds.positions))

    def _spaces(self, bounds: Bounds) -> tuple[StateSpace, StateSpace]:
        """The state spaces forward in time and backward. Each one's entries are the other's exits."""
        timetable, access = self.timetable, self.access
        changes = timetable.walks.changes(self.options.wheelchair)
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
        """Whether the rider changes no faster than by default, so that the tighter landmark times are admissible."""
        own, usual = self.rules.changing, usual_rider(self.timetable.streets.exist)
        return own.max_walk <= usual.max_walk and own.pace >= usual.pace and own.transfer_time >= usual.transfer_time


def _ending_by(question: Question, horizon: int) -> Question:
    """The question, for only the journeys that cost less than any that ends after the horizon."""
    if horizon >= question.limit:
        return question
    max_cost = min(question.max_cost, cost_of(horizon, question.weights.boarding))
    return question._replace(limit=horizon, max_cost=max_cost)


def _with_layer(question: Question, bounds: LayerBounds) -> Question:
    """The question with the layer's bounds.

    Where ties are kept, the layer passes over a town only for a rider who is worse off than another. With no penalties,
    only the transfers can show that, so they are counted.
    """
    starts = question.starts
    if question.weights == FASTEST and question.last_pass != COST_PASS and question.max_transfers == NEVER:
        starts = starts.copy()
        starts["transfers"] = 0
    return question._replace(starts=starts, layer_bounds=bounds)


def weights_of(options: Options) -> Weights:
    weights = USUAL if options.prefers_best else FASTEST
    if options.less_walking:
        weights = with_less_walking(weights)
    if options.fewer_changes:
        weights = with_fewer_changes(weights)
    return weights


def bounds_for_heuristic(bounds: Bounds, heuristic: str) -> Bounds:
    """The bounds for the `heuristic` option: "line" drops the landmarks, and "none" the straight line as well."""
    if heuristic == "landmarks":
        return bounds
    positions = bounds.positions if heuristic == "line" else np.zeros_like(bounds.positions)
    return Bounds(read_only(np.empty((len(positions), 0), np.int32)), read_only(positions))
