"""A matrix's *breakdown*, which splits each travel time into walking, waiting and riding, and counts the transfers.

The parts are those of the journey that `route` gives. kernels/matrices/breakdown.py finds most of them, for many cells
at once. The router finds the rest, one by one: all of them if on-demand rides are allowed, and else only the rare cell
in which transit ties with going all the way, or whose search is very large.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planner.analysis.sweeper import Sweeper, plain_moves
from planner.base.arrays import NEVER, read_only, records
from planner.feeds.gbfs.system import System
from planner.kernels.matrices.breakdown import ACCESS_MOVE, CELL, Searches, break_down, fill_reverse_bounds
from planner.kernels.matrices.sweep import START
from planner.kernels.transit.changes import Moves
from planner.kernels.transit.engine import Engine, first_pass
from planner.kernels.transit.journey import TIE_BREAK_PASS, Question
from planner.kernels.transit.labels import LABEL, SLOT, ReverseBounds, Sizes
from planner.kernels.transit.network import ACCESS_ROW, NOWHERE, StateSpace
from planner.places.gazetteer import End, Gazetteer
from planner.routing.access import EndWalks
from planner.routing.plan import OnFoot, preferred
from planner.routing.request import Request
from planner.routing.router import Router
from planner.routing.street_rides import StreetRides
from planner.timetable.rules import mirrored

BREAKDOWN_COLUMNS = ("walk_time", "wait_time", "ride_time", "transfers")
_LEVELS = 8  # how many numbers of transfers the sweep tells apart
_CELLS_AT_ONCE = 500  # between two checks of the time limit


class Journeys(NamedTuple):
    """What is known of a block's journeys before they are broken down. Each array is [source, target], in seconds."""

    delays: np.ndarray  # after which the rider sets out
    by_vehicle: np.ndarray  # the travel time with a ride on the timetable or on demand, or NEVER
    all_the_way: np.ndarray  # the travel time on foot or by a street ride, or NEVER
    walking: np.ndarray  # how much of `all_the_way` is on foot


class Breakdown:
    """Breaks down the journeys to some targets. Threads may share it."""

    def __init__(
        self,
        sweeper: Sweeper,
        gazetteer: Gazetteer,
        targets: Sequence[End],
        systems: Sequence[System],
        booked_at: int | None,
    ) -> None:
        self._sweeper, self._gazetteer, self._targets = sweeper, gazetteer, targets
        self._systems, self._booked_at = systems, booked_at
        self.last_moves = sweeper.last_walks(targets, ACCESS_MOVE)

    def columns(self, sources: Sequence[End], instants: Sequence[int], journeys: Journeys) -> np.ndarray:
        """BREAKDOWN_COLUMNS, as [source, target, column]. They are NEVER where there is no journey."""
        sweeper, seconds = self._sweeper, np.minimum(journeys.by_vehicle, journeys.all_the_way)
        parts = np.zeros(seconds.shape, CELL)
        parts["walking"], parts["riding"] = journeys.walking, journeys.all_the_way - journeys.walking
        parts["is_found"] = journeys.all_the_way < journeys.by_vehicle
        if not sweeper.has_on_demand_rides:
            starts = np.array([sweeper.time(instant) for instant in instants])[:, None] + journeys.delays
            parts["target"], parts["arrival"] = np.arange(len(self._targets)), starts + seconds
            self._fill_by_sweeps(sources, starts, journeys.by_vehicle < journeys.all_the_way, parts)
        for row, (source, instant) in enumerate(zip(sources, instants, strict=True)):
            if len(left := np.flatnonzero(~parts["is_found"][row] & (seconds[row] < NEVER))):
                self._fill_by_router(source, instant, left, journeys.delays[row], seconds[row], parts[row])
        waiting = seconds - parts["walking"] - parts["riding"]
        columns = np.stack([parts["walking"], waiting, parts["riding"], parts["transfers"]], axis=2)
        columns[seconds == NEVER] = NEVER
        return columns

    def _fill_by_sweeps(
        self, sources: Sequence[End], starts: np.ndarray, wanted: np.ndarray, parts: np.ndarray
    ) -> None:
        """Fill in the `wanted` parts. The sweep has a rider for each source and each of its start times."""
        sweeper = self._sweeper
        pairs = [(row, time) for row in range(len(sources)) for time in np.unique(starts[row, wanted[row]]).tolist()]
        if not pairs:
            return
        first_moves = sweeper.first_walks(sources, ACCESS_MOVE)
        riders = np.array(pairs, START)
        logs = sweeper.visits(plain_moves(first_moves), riders, int(parts["arrival"][wanted].max()), _LEVELS)
        engine = Engine()  # not one of the shared few, since a matrix may keep every core busy for long
        for (row, time), searches in zip(pairs, self._searches(first_moves, riders, logs), strict=True):
            work = engine.workspace(searches.ahead)
            targets = np.flatnonzero(wanted[row] & (starts[row] == time))
            for first in range(0, len(targets), _CELLS_AT_ONCE):
                sweeper.effort.check()
                some = targets[first : first + _CELLS_AT_ONCE]
                cells = parts[row].take(some)
                break_down(searches, work, cells)
                parts[row].put(some, cells)

    def _searches(self, first_moves: Moves, riders: np.ndarray, logs: Iterator[np.ndarray]) -> Iterator[Searches]:
        """The searches of each rider, given the log of the rider's visits. Each one reuses the last one's memory."""
        exits = _access_rows(np.zeros(np.diff(self.last_moves.first).max(), ACCESS_MOVE))
        labels, slots = np.empty(0, LABEL), np.empty(0, SLOT)
        for generation, ((source, time), visits) in enumerate(zip(riders.tolist(), logs, strict=True), start=1):
            entries = _access_rows(first_moves.items[first_moves.first[source] : first_moves.first[source + 1]])
            ahead, back = self._spaces(read_only(entries), read_only(exits.view()))
            if len(labels) < len(visits):
                labels, slots = np.empty(2 * len(visits), LABEL), np.zeros(Sizes.of(ahead, labels=0).slots, SLOT)
            reached = ReverseBounds(labels, slots, generation, NEVER)
            fill_reverse_bounds(ahead, visits, reached)
            question = self._question(time, limit=0)._replace(reverse_bounds=reached)
            yield Searches(ahead, back, question, _LEVELS - 1, self.last_moves, exits)

    def _spaces(self, entries: np.ndarray, exits: np.ndarray) -> tuple[StateSpace, StateSpace]:
        """The state spaces in the sweep's direction of time, and in the other."""
        sweeper, timetable = self._sweeper, self._sweeper.timetable
        changes, bounds = timetable.walks.changes(sweeper.step_free), timetable.walks.any_bounds
        to_stops, from_stops = sweeper.direction.ordered([entries, exits])
        rules = sweeper.rules
        forward = StateSpace(timetable.forward, changes.forward, rules, bounds, to_stops, from_stops, 1, NOWHERE)
        backward = StateSpace(
            timetable.backward, changes.backward, mirrored(rules), bounds, from_stops, to_stops, 1, NOWHERE, False
        )
        ahead, back = sweeper.direction.ordered([forward, backward])
        return ahead, back

    def _question(self, start: int, limit: int) -> Question:
        most = self._sweeper.options.max_transfers
        return first_pass([(start, NEVER if most is None else most)], limit)._replace(last_pass=TIE_BREAK_PASS)

    def _fill_by_router(
        self, source: End, instant: int, targets: np.ndarray, delays: np.ndarray, seconds: np.ndarray, parts: np.ndarray
    ) -> None:
        """Fill in the parts for these targets. The last three arrays are the source's rows of the block."""
        gazetteer, sweeper = self._gazetteer, self._sweeper
        options, direction, effort = sweeper.options, sweeper.direction, sweeper.effort
        walks, rides = EndWalks(gazetteer, options, effort), StreetRides(gazetteer, options, self._systems, instant)
        for target in targets.tolist():
            origin, destination = direction.ordered([source, self._targets[target]])
            sets_out = direction.instant(delays.item(target), instant)
            request = Request(origin, destination, sets_out, direction, options, booked_at=self._booked_at)
            router = Router(sweeper.timetable, gazetteer, request, effort, walks, rides)
            by_timetable = router.search(self._question(0, seconds.item(target)), start=0)
            found = [by_timetable, router.on_demand_alone(), router.all_the_way and router.all_the_way.summary]
            plan, cell = router.plan(preferred(filter(None, found))), parts[target]
            cell["walking"] = sum(leg.arrival - leg.departure for leg in plan.legs if isinstance(leg, OnFoot))
            cell["riding"] = sum(leg.arrival - leg.departure for leg in plan.legs if not isinstance(leg, OnFoot))
            cell["transfers"] = plan.summary.transfers


def _access_rows(moves: np.ndarray) -> np.ndarray:
    fields = {name: moves[name] for name in ("boarding_point", "seconds", "walking")}
    return records(ACCESS_ROW, **fields, opens=-NEVER, closes=NEVER)
