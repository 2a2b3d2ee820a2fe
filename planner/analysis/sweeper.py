"""Travel times from many origins and start times to many targets, by the sweep of kernels/matrices/sweep.py."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, concatenated, offsets, ranges, records
from planner.base.effort import Effort
from planner.feeds.gbfs.system import System
from planner.kernels.matrices.arrivals import VISIT, Arrivals, read_arrivals
from planner.kernels.matrices.riders import LEVEL_BITS, Levels, capacity, levels_of
from planner.kernels.matrices.sweep import START, Room, Sweep, SweepProgress, for_new_horizon, new_progress, run_sweep
from planner.kernels.transit.changes import MOVE, Moves
from planner.kernels.transit.rules import is_near, walk_time
from planner.kernels.vectors import BITS
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.access import many_walk_rows
from planner.routing.street_rides import StreetRides
from planner.timetable.directory import Directory
from planner.timetable.rules import mirrored
from planner.timetable.tables import Direction, Timetable, asked_direction

_STRIDE = 1200  # the least seconds of timetable to sweep between checks of the time limit and the arrivals
# Most targets are reached within these seconds, so a sweep ignores later runs until it needs them.
_HORIZONS = (6 * 3600, 24 * 3600)
_TARGETS_AT_ONCE = 2000
_LEAST_ROOM = 1 << 16  # for events, and for changes
_VISITS_PER_POINT = 5  # a rider's log starts with this much room for each boarding point. A city needs under four
_MOST_LOG_BYTES = 256 << 20  # for the logs of one sweep's riders

_IsEnough = Callable[[SweepProgress, int], bool]  # takes the time up to which the sweep has run


class Travel(NamedTuple):
    """The results of journeys with at least one ride. Both arrays are [target, origin, delay]."""

    seconds: np.ndarray  # NEVER where the target is not reached in time
    transfers: np.ndarray  # meaningful only if the sweeper counts transfers


class Sweeper:
    """Prepares the sweep's input, runs it, and reads its results. Threads may share a sweeper.

    Its times are seconds from the first start, in the direction of the search: with `arrive_by` they run backward.
    """

    def __init__(
        self,
        timetable: Timetable,
        directory: Directory,
        instants: Sequence[int],
        options: Options,
        systems: Sequence[System],
        effort: Effort,
        *,
        counted: bool,
    ) -> None:
        """`instants` must span every start that will be asked for. `counted` asks for the number of transfers."""
        directory = directory.under(timetable)
        self.timetable, self.directory, self.effort = timetable, directory, effort
        self.direction, self.walker = asked_direction(options), directory.walker(options)
        self.epoch, last = self.direction.ordered([min(instants), max(instants)])
        self.options, self.street_rides = options, StreetRides(directory, options, systems, self.epoch)
        self.served, self.within = directory.served, options.within_seconds
        self._levels, self._is_counted, self.step_free = _levels(options, counted), counted, options.wheelchair
        window = sorted([self.epoch, self.direction.instant(self.within, last)])
        self.days = timetable.calendar.service_days(*window)
        self.rules = rules = directory.rules(
            timetable.calendar, options, self.days, self.epoch
        )  # always forward in time
        self._search_rules = rules if self.direction.is_forward else mirrored(rules)
        self._network = timetable.forward if self.direction.is_forward else timetable.backward
        self._change_tables = timetable.walks.changes(options.wheelchair)
        self.has_on_demand_rides = timetable.on_demand.exists and options.allows_on_demand
        last_start = self.time(last)
        self.horizons = sorted({last_start + min(each, self.within) for each in (*_HORIZONS, self.within)})

    def time(self, instant: int) -> int:
        return self.direction.time(instant, self.epoch)

    def first_walks(self, origins: Sequence[End], layout: np.dtype = MOVE) -> Moves:
        """The walks and street rides from each origin to its boarding points, the quickest first."""
        moves = self._moves(origins, self.direction, layout)
        owner = np.repeat(np.arange(len(origins)), np.diff(moves.first))
        return Moves(moves.items.take(np.argsort(owner << 32 | moves.items["seconds"], kind="stable")), moves.first)

    def last_walks(self, targets: Sequence[End], layout: np.dtype = MOVE) -> Moves:
        """The walks and street rides to each target. Finding takes 30 times their memory, so it is batched."""
        items, counts = bytearray(), []  # a bytearray grows without a second copy of what it holds
        for first in range(0, len(targets), _TARGETS_AT_ONCE):
            some = targets[first : first + _TARGETS_AT_ONCE]
            moves = self._moves(some, self.direction.opposite, layout)
            items += moves.items.tobytes()
            counts.append(np.diff(moves.first))
        return Moves(np.frombuffer(items, layout), offsets(np.concatenate(counts)))

    def last_walks_to_stop_groups(self, stop_groups: np.ndarray) -> Moves:
        """Last walks that make each of these stop groups a target twice.

        The first half of the targets may be reached by a walk from a nearby stop, and the second only by getting off
        there.
        """
        first_boarding_point = self.timetable.stop_groups.first_boarding_point
        first, counts = first_boarding_point[stop_groups], first_boarding_point[stop_groups + 1]
        counts -= first
        walks = self._near_walks(*self._listed_changes(first, self.direction.opposite))
        items = np.concatenate([walks.items, records(MOVE, boarding_point=ranges(first, counts))], dtype=MOVE)
        return Moves(items, np.concatenate([walks.first, len(walks.items) + offsets(counts)[1:]]))

    def before_one_more_vehicle(self) -> "Sweeper | None":
        """A sweeper for the part of a journey that one more vehicle follows. None if no transfer is allowed."""
        most = self.options.max_transfers
        if most is None:
            return self
        if most == 0:
            return None
        sweeper = copy(self)
        sweeper._levels = _levels(replace(self.options, max_transfers=most - 1), self._is_counted)
        return sweeper

    def travel(self, first_walks: Moves, times: np.ndarray, delays: np.ndarray, last_walks: Moves) -> Travel:
        """Sweep with a rider for each origin and delay, who sets out at the origin's time plus the delay."""
        start_times = np.add.outer(times, delays).astype(np.int32)
        no_rides = _no_moves(start_times.size)
        return self.as_travel(self.arrivals(first_walks, start_times, last_walks, no_rides), start_times)

    def travel_to_stop_groups(self, first_walks: Moves, delays: np.ndarray) -> tuple[np.ndarray, Travel]:
        """The stop groups that a rider from one origin may get to, and the travel to their `last_walks_to_stop_groups`.

        The targets are chosen after the sweep, so that the rest of a large network costs nothing.
        """
        start_times = delays[None].astype(np.int32)
        everywhere = np.ones(self._network.boarding_point_count, bool)
        sweeps = self._sweeps(first_walks, _no_moves(len(delays)), _starts(start_times), everywhere)
        parts = [self._run(sweep).arrivals for sweep in sweeps]
        stop_groups = self._stop_groups_around(np.flatnonzero(np.any([each.rows for each in parts], axis=0)))
        last_walks = self.last_walks_to_stop_groups(stop_groups)
        found = np.hstack([_at_targets(each, last_walks) for each in parts])
        return stop_groups, self.as_travel(found, start_times)

    def arrivals(
        self, first_walks: Moves, start_times: np.ndarray, last_walks: Moves, first_rides: Moves
    ) -> np.ndarray:
        """Packed arrivals, as [target, rider]. `start_times` are [origin, delay], and `first_rides` are by rider."""
        is_wanted = np.zeros(self._network.boarding_point_count, bool)
        is_wanted[last_walks.items["boarding_point"]] = True
        sweeps = self._sweeps(first_walks, first_rides, _starts(start_times), is_wanted)
        parts = [self._run_to_targets(sweep, last_walks) for sweep in sweeps]
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def visits(self, first_walks: Moves, starts: np.ndarray, limit: int, level_count: int) -> Iterator[np.ndarray]:
        """For each START record, the rider's VISIT records up to the time `limit`.

        Only `level_count` numbers of transfers are told apart, and a higher `max_transfers` is not applied.
        """
        sweeper, most = copy(self), self.options.max_transfers
        if most is None or most >= level_count:
            sweeper._levels = levels_of(level_count, is_limit=False)
        room = _VISITS_PER_POINT * self._network.boarding_point_count
        nowhere = np.zeros(self._network.boarding_point_count, bool)
        most_riders = max(_MOST_LOG_BYTES // (room * VISIT.itemsize), 1)
        for sweep in sweeper._sweeps(first_walks, _no_moves(len(starts)), starts, nowhere, most_riders):
            log = self._run(sweep._replace(limit=limit), visits=room).log
            for rider, count in enumerate(log.counts.tolist()):
                yield log.visits[rider, :count].view(np.uint8).copy().view(VISIT)  # bytes are far quicker to copy
            del log  # nothing else refers to it, so it is freed before the next sweep makes its own

    def as_travel(self, arrivals: np.ndarray, start_times: np.ndarray) -> Travel:
        arrivals = arrivals.reshape(-1, *start_times.shape)
        seconds = (arrivals >> LEVEL_BITS) - start_times
        seconds[seconds > self.within] = NEVER
        return Travel(seconds, arrivals & (BITS - 1))

    def _sweeps(
        self,
        first_walks: Moves,
        first_rides: Moves,
        starts: np.ndarray,
        is_wanted: np.ndarray,
        most_riders: int = NEVER,
    ) -> Iterator[Sweep]:
        """As few sweeps as can hold the riders."""
        size = min(capacity(self._levels), most_riders)
        for first in range(0, len(starts), size):
            own_starts = starts[first : first + size]
            yield Sweep(
                network=self._network,
                horizon=self.horizons[0],
                rules=self._search_rules,
                changes=self._change_tables.towards(self.direction),
                first_walks=first_walks,
                first_rides=first_rides._replace(first=first_rides.first[first : first + size + 1]),
                starts=own_starts,
                limit=int(own_starts["time"].max()) + self.within,
                levels=self._levels,
                is_wanted=is_wanted,
            )

    def _run_to_targets(self, sweep: Sweep, last_walks: Moves) -> np.ndarray:
        """Sweep until every arrival at a target is final, and return those arrivals."""
        found = np.empty((len(last_walks.first) - 1, len(sweep.starts)), np.int32)
        has_no_walk = np.diff(sweep.first_walks.first)[sweep.starts["origin"]] == 0
        is_stranded = has_no_walk & (np.diff(sweep.first_rides.first) == 0)

        def is_enough(progress: SweepProgress, until: int) -> bool:
            # An arrival up to `until` is final, since the rest of the sweep finds only later ones.
            final_until = np.where(is_stranded | (until >= sweep.limit), NEVER, until << LEVEL_BITS).astype(np.int32)
            return read_arrivals(progress.arrivals, last_walks, final_until, found)

        self._run(sweep, is_enough)
        return found

    def _run(self, sweep: Sweep, is_enough: _IsEnough | None = None, visits: int = 0) -> SweepProgress:
        """Sweep to the limit, or until that `is_enough`. The sweep restarts with more room whenever it runs out."""
        room = _first_room(sweep, visits)
        while True:
            progress = new_progress(sweep, room)
            self._run_in_steps(sweep, progress, is_enough)
            if progress.queue.clock["full"].item():
                room = room._replace(events=4 * room.events, changes=4 * room.changes)
            elif progress.log.has_overflowed:
                room = room._replace(visits=int(progress.log.counts.max()))
            else:
                return progress

    def _run_in_steps(self, sweep: Sweep, progress: SweepProgress, is_enough: _IsEnough | None) -> None:
        until, clock = 0, progress.queue.clock
        for horizon in self.horizons:
            sweep, has_new_horizon = sweep._replace(horizon=horizon), until > 0
            if has_new_horizon:
                progress = for_new_horizon(sweep, progress)
            while True:
                self.effort.check()
                until = min(until + max(_STRIDE, until // 4), horizon)
                run_sweep(sweep, progress, until, has_new_horizon)
                if clock["full"].item():
                    return
                if clock["queued"].item() == 0:
                    until = horizon
                if (is_enough and is_enough(progress, until)) or until >= sweep.limit:
                    return
                if until == horizon:
                    break
                has_new_horizon = False

    def _moves(self, ends: Sequence[End], direction: Direction, layout: np.dtype) -> Moves:
        """The ends' rows of the access table, with just the fields of the `layout`."""
        rows, first = many_walk_rows(self.directory, self.walker, ends, direction)
        walks, mode = _narrowed(rows, layout), self.options.street_mode(direction.is_forward)
        if not (self.street_rides.fleets(mode) and self.options.allows_transit):
            return Moves(walks, first)
        parts = []
        for end, own_walks in zip(ends, np.split(walks, first[1:-1]), strict=True):
            self.effort.check()
            rides = self.street_rides.find_to_stops(mode, tuple(end.locations), direction, self.within)
            parts.append(concatenated([own_walks, _narrowed(self.street_rides.rows(rides), layout)], layout))
        return Moves(concatenated(parts, layout), offsets([len(each) for each in parts]))

    def _stop_groups_around(self, boarding_points: np.ndarray) -> np.ndarray:
        """The stop groups that may be a walk from these points. No change leads to a group without service."""
        stop_groups, (changes, _) = self.timetable.stop_groups, self._listed_changes(boarding_points, self.direction)
        is_listed = np.zeros(self._network.boarding_point_count, bool)
        is_listed[boarding_points] = is_listed[changes["boarding_point"]] = True
        may_be_near = ~stop_groups.served
        may_be_near[stop_groups.first_boarding_point.searchsorted(np.flatnonzero(is_listed), "right") - 1] = True
        return np.flatnonzero(may_be_near)

    def _listed_changes(self, boarding_points: np.ndarray, direction: Direction) -> tuple[np.ndarray, np.ndarray]:
        """The CHANGE records from these boarding points, and the CSR offsets that divide them by point."""
        changes = self._change_tables.towards(direction)
        lists = changes.lists.take(boarding_points)
        counts = lists["end_change"] - lists["first_change"]
        return changes.items.take(ranges(lists["first_change"], counts)), offsets(counts)

    def _near_walks(self, changes: np.ndarray, first: np.ndarray) -> Moves:
        """A walk for each boarding point within walking range, from lists of changes with the CSR offsets `first`."""
        near = np.flatnonzero(is_near(self._search_rules.changing, changes))
        boarding_point, boarding_points = changes["boarding_point"][near], changes["boarding_points"][near]
        seconds = walk_time(
            self._search_rules.changing.pace, changes["walk_seconds"][near], changes["lift_seconds"][near]
        )
        moves = records(
            MOVE, boarding_point=ranges(boarding_point, boarding_points), seconds=np.repeat(seconds, boarding_points)
        )
        return Moves(moves, offsets(boarding_points)[near.searchsorted(first)])


def plain_moves(moves: Moves) -> Moves:
    """The moves with just the fields that the sweep reads."""
    return Moves(_narrowed(moves.items, MOVE), moves.first)


def _narrowed(rows: np.ndarray, layout: np.dtype) -> np.ndarray:
    return records(layout, **{name: rows[name] for name in layout.names or ()})


def _no_moves(owners: int) -> Moves:
    return Moves(np.empty(0, MOVE), np.zeros(owners + 1, np.int64))


def _starts(start_times: np.ndarray) -> np.ndarray:
    """A START record for each rider, from times that are [origin, delay]."""
    return records(START, time=start_times.ravel(), origin=np.arange(len(start_times)).repeat(start_times.shape[1]))


def _first_room(sweep: Sweep, visits: int) -> Room:
    """Room that is nearly always enough."""
    return Room(_LEAST_ROOM + len(sweep.network.boardings), _LEAST_ROOM + 2 * len(sweep.changes.items), visits)


def _at_targets(arrivals: Arrivals, last_walks: Moves) -> np.ndarray:
    """The packed arrivals of a sweep that has finished, as [target, rider]."""
    riders = arrivals.packed.shape[1]
    found = np.empty((len(last_walks.first) - 1, riders), np.int32)
    read_arrivals(arrivals, last_walks, np.full(riders, NEVER, np.int32), found)
    return found


def _levels(options: Options, counted: bool) -> Levels:
    """A rider's bits must fit in one word, so a limit of 64 transfers or more is treated as no limit."""
    if options.max_transfers is not None and options.max_transfers < BITS:
        return levels_of(options.max_transfers + 1, is_limit=True)
    return levels_of(BITS if counted else 1, is_limit=False)


def riders_at_once(options: Options) -> int:
    return capacity(_levels(options, counted=False))


def window_delays(minutes: int | None) -> np.ndarray:
    """The seconds after the asked time at which a rider sets out: once in each minute of the window."""
    return 60 * np.arange(minutes or 1)


def nearest_rank(percentile: int, count: int) -> int:
    """The index of a percentile among `count` sorted values, by the nearest-rank method."""
    return max(math.ceil(percentile * count / 100), 1) - 1
