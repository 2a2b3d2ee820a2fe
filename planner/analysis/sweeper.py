"""Travel times from many origins and start times to many targets, by the sweep of kernels/matrices/sweep.py."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, concatenated, offsets, ranges, read_only, records
from planner.base.effort import Effort
from planner.feeds.gbfs.system import System
from planner.kernels.matrices.riders import LEVEL_BITS, Levels, capacity, levels_of
from planner.kernels.matrices.sweep import START, Sweep, mark_usable, new_progress, read_arrivals, run_sweep
from planner.kernels.transit.changes import MOVE, Moves, all_changes, sort_moves
from planner.kernels.transit.network import Network, Rules
from planner.kernels.transit.rules import is_near, walk_time
from planner.kernels.vectors import BITS
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.access import many_walk_rows
from planner.routing.street_rides import StreetRides
from planner.timetable.directory import Directory
from planner.timetable.rules import make_rules, mirrored
from planner.timetable.tables import Direction, Timetable, asked_direction

_STRIDE = 1200  # the least seconds of timetable to sweep between checks of the time limit and the arrivals
# Most targets are reached within these seconds, so a sweep ignores later runs until it needs them.
_HORIZONS = (6 * 3600, 24 * 3600)
_TARGETS_AT_ONCE = 2000
FEWEST_EVENTS = 1 << 16  # the least size of a sweep's pool of events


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
        self._options, self.street_rides = options, StreetRides(directory, options, systems, self.epoch)
        self.served, self.within = directory.served, math.floor(options.within * 3600)
        self._levels, self._is_counted, self.step_free = _levels(options, counted), counted, options.wheelchair
        window = sorted([self.epoch, self.direction.instant(self.within, last)])
        self.days = timetable.calendar.service_days(*window)
        self.rules = rules = make_rules(timetable, options, self.days, self.epoch)  # always forward in time
        self._search_rules = rules if self.direction.is_forward else mirrored(rules)
        self._network = timetable.forward if self.direction.is_forward else timetable.backward
        self._change_tables = timetable.walks.changes(options.wheelchair)
        self._changes = all_changes(self._change_tables.towards(self.direction), rules.changing)
        sort_moves(self._changes)
        last_start = self.time(last)
        self.horizons = sorted({last_start + min(each, self.within) for each in (*_HORIZONS, self.within)})
        self._narrowed = cache(partial(_narrowed, self._network, self._search_rules))

    def time(self, instant: int) -> int:
        return self.direction.time(instant, self.epoch)

    def first_walks(self, origins: Sequence[End]) -> Moves:
        """The walks and street rides from each origin to its boarding points, the quickest first."""
        moves = self._moves(origins, self.direction)
        owner = np.repeat(np.arange(len(origins)), np.diff(moves.first))
        return Moves(moves.items.take(np.argsort(owner << 32 | moves.items["seconds"], kind="stable")), moves.first)

    def last_walks(self, targets: Sequence[End]) -> Moves:
        """The walks and street rides to each target. Finding takes 30 times their memory, so it is batched."""
        items, counts = bytearray(), []  # a bytearray grows without a second copy of what it holds
        for first in range(0, len(targets), _TARGETS_AT_ONCE):
            some = targets[first : first + _TARGETS_AT_ONCE]
            moves = self._moves(some, self.direction.opposite)
            items += moves.items.tobytes()
            counts.append(np.diff(moves.first))
        return Moves(np.frombuffer(items, MOVE), offsets(np.concatenate(counts)))

    def last_walks_to_stop_groups(self) -> Moves:
        """Last walks that make each stop group a target twice.

        The first half of the targets may be reached by a walk from a nearby stop, and the second only by getting off
        there.
        """
        first_boarding_point = self.timetable.stop_groups.first_boarding_point
        changes = self._change_tables.towards(self.direction.opposite)
        lists = changes.lists[first_boarding_point[:-1]]
        walks = self._near_walks(changes.items, np.append(lists["first_change"], lists["end_change"][-1]))
        items = np.concatenate(
            [walks.items, records(MOVE, boarding_point=np.arange(first_boarding_point[-1]))], dtype=MOVE
        )
        return Moves(items, np.concatenate([walks.first, len(walks.items) + first_boarding_point[1:]]))

    def before_one_more_vehicle(self) -> "Sweeper | None":
        """A sweeper for the part of a journey that one more vehicle follows. None if no transfer is allowed."""
        most = self._options.max_transfers
        if most is None:
            return self
        if most == 0:
            return None
        sweeper = copy(self)
        sweeper._levels = _levels(replace(self._options, max_transfers=most - 1), self._is_counted)
        return sweeper

    def travel(self, first_walks: Moves, times: np.ndarray, delays: np.ndarray, last_walks: Moves) -> Travel:
        """Sweep with a rider for each origin and delay, who sets out at the origin's time plus the delay."""
        start_times = np.add.outer(times, delays).astype(np.int32)
        no_rides = Moves(np.empty(0, MOVE), np.zeros(start_times.size + 1, np.int64))
        return self.as_travel(self.arrivals(first_walks, start_times, last_walks, no_rides), start_times)

    def arrivals(
        self, first_walks: Moves, start_times: np.ndarray, last_walks: Moves, first_rides: Moves
    ) -> np.ndarray:
        """Packed arrivals, as [target, rider]. `start_times` are [origin, delay], and `first_rides` are by rider."""
        origins = np.repeat(np.arange(len(start_times)), start_times.shape[1])
        starts = records(START, time=start_times.ravel(), origin=origins)
        is_wanted = np.zeros(self._network.boarding_point_count, bool)
        is_wanted[last_walks.items["boarding_point"]] = True
        rows = np.where(is_wanted, is_wanted.cumsum() - 1, NONE).astype(np.int32)
        size, parts = capacity(self._levels), []
        for first in range(0, len(starts), size):
            own_rides = first_rides._replace(first=first_rides.first[first : first + size + 1])
            parts.append(self._sweep(first_walks, own_rides, starts[first : first + size], rows, last_walks))
        return parts[0] if len(parts) == 1 else np.hstack(parts)

    def as_travel(self, arrivals: np.ndarray, start_times: np.ndarray) -> Travel:
        arrivals = arrivals.reshape(-1, *start_times.shape)
        seconds = (arrivals >> LEVEL_BITS) - start_times
        seconds[seconds > self.within] = NEVER
        return Travel(seconds, arrivals & (BITS - 1))

    def _sweep(
        self, first_walks: Moves, first_rides: Moves, starts: np.ndarray, rows: np.ndarray, last_walks: Moves
    ) -> np.ndarray:
        """The sweep restarts with a larger pool whenever it runs out of events."""
        events = FEWEST_EVENTS + len(self._narrowed(self.horizons[0]).boardings)
        while (found := self._try_sweep(first_walks, first_rides, starts, rows, last_walks, events)) is None:
            events *= 4
        return found

    def _try_sweep(
        self,
        first_walks: Moves,
        first_rides: Moves,
        starts: np.ndarray,
        rows: np.ndarray,
        last_walks: Moves,
        events: int,
    ) -> np.ndarray | None:
        """Sweep in steps until every arrival is final. Return None if a pool of this many `events` is too small."""
        limit, listed = int(starts["time"].max()) + self.within, self._change_tables.towards(self.direction)
        sweep = Sweep(
            network=self._network,
            horizon=0,
            rules=self._search_rules,
            changes=self._changes,
            listed_changes=listed,
            first_walks=first_walks,
            first_rides=first_rides,
            starts=starts,
            limit=limit,
            levels=self._levels,
            rows=rows,
        )
        progress, until = new_progress(sweep, events), 0
        found = np.empty((len(last_walks.first) - 1, len(starts)), np.int32)
        is_stranded = (np.diff(first_walks.first)[starts["origin"]] == 0) & (np.diff(first_rides.first) == 0)
        for horizon in self.horizons:
            sweep, has_new_horizon = sweep._replace(network=self._narrowed(horizon), horizon=horizon), until > 0
            progress.awaited[progress.awaited == NEVER] = NONE
            while True:
                self.effort.check()
                until = min(until + max(_STRIDE, until // 4), horizon)
                run_sweep(sweep, progress, until, has_new_horizon)
                if progress.queue.clock["full"].item():
                    return None
                if progress.queue.clock["queued"].item() == 0:
                    until = horizon
                # An arrival up to `until` is final, since the rest of the sweep finds only later ones.
                final_until = np.where(is_stranded | (until >= limit), NEVER, until << LEVEL_BITS).astype(np.int32)
                if read_arrivals(progress.arrivals, rows, last_walks, final_until, found):
                    return found
                if until == horizon:
                    break
                has_new_horizon = False
        raise AssertionError("The last horizon lies beyond the limit.")

    def _moves(self, ends: Sequence[End], direction: Direction) -> Moves:
        """The ends' rows of the access table, with just the fields that the sweep reads."""
        rows, first = many_walk_rows(self.directory, self.walker, ends, direction)
        walks, mode = _as_moves(rows), self._options.street_mode(direction.is_forward)
        if not (self.street_rides.fleets(mode) and self._options.allows_transit):
            return Moves(walks, first)
        parts = []
        for end, own_walks in zip(ends, np.split(walks, first[1:-1]), strict=True):
            self.effort.check()
            rides = self.street_rides.find_to_stops(mode, tuple(end.locations), direction, self.within)
            parts.append(concatenated([own_walks, _as_moves(self.street_rides.rows(rides))], MOVE))
        return Moves(concatenated(parts, MOVE), offsets([len(each) for each in parts]))

    def _near_walks(self, changes: np.ndarray, first: np.ndarray) -> Moves:
        """A walk for each boarding point within walking range, from lists of changes with the CSR offsets `first`."""
        near = np.flatnonzero(is_near(self._search_rules.changing, changes[: first[-1]]))
        boarding_point, boarding_points = changes["boarding_point"][near], changes["boarding_points"][near]
        seconds = walk_time(
            self._search_rules.changing.pace, changes["walk_seconds"][near], changes["lift_seconds"][near]
        )
        moves = records(
            MOVE, boarding_point=ranges(boarding_point, boarding_points), seconds=np.repeat(seconds, boarding_points)
        )
        return Moves(moves, offsets(boarding_points)[near.searchsorted(first)])


def _as_moves(rows: np.ndarray) -> np.ndarray:
    return records(MOVE, boarding_point=rows["boarding_point"], seconds=rows["seconds"])


def _narrowed(network: Network, rules: Rules, horizon: int) -> Network:
    """The network with only the boardings that the rider may use before the horizon."""
    is_usable = np.empty(len(network.boardings), bool)
    mark_usable(network, rules, horizon, is_usable)
    usable = np.flatnonzero(is_usable)
    first_boarding = usable.searchsorted(network.first_boarding).astype(np.int32)
    return network._replace(
        first_boarding=read_only(first_boarding), boardings=read_only(network.boardings.take(usable))
    )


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
