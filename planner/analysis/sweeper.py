"""Runs the round-based kernel from one origin after another."""

import math
from collections.abc import Sequence

import numpy as np

from planner.base.arrays import offsets, ranges, read_only, records
from planner.base.effort import Effort
from planner.kernels.changes import MOVE, Moves, all_changes
from planner.kernels.network import NEVER, Network, Rules
from planner.kernels.rounds import Rounds, Sweep, new_rounds, read_off, sweep
from planner.kernels.rules import is_day_in_window, is_near, is_running, may_ride, walk_time
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.ends import end_walks
from planner.timetable.direction import Direction
from planner.timetable.directory import Directory
from planner.timetable.rules import make_rules, mirrored
from planner.timetable.tables import Timetable

_FIRST_HORIZON = 20 * 3600  # within which most targets lie, so that the runs of other days can be ignored


class Sweeper:
    """Its times count from the first instant, in its direction. Threads may share it, each with its own `rounds()`."""

    def __init__(
        self,
        timetable: Timetable,
        directory: Directory,
        instants: Sequence[int],
        options: Options,
        counted: bool,
        effort: Effort,
    ) -> None:
        """`instants` are all those at which it may be asked to start."""
        self._timetable, self._directory, self._effort, self._epoch = timetable, directory, effort, instants[0]
        self.direction, self.walker = Direction(options.arrive_by is None), directory.walker(options)
        self.within = math.floor(options.within * 3600)
        self._max_transfers = NEVER if options.max_transfers is None else options.max_transfers
        self._counted = counted or options.max_transfers is not None
        first, last = sorted(self.time(instant) for instant in (min(instants), max(instants)))
        window = sorted(self.direction.instant(time, self._epoch) for time in (first, last + self.within))
        rules = make_rules(timetable, options, timetable.calendar.service_days(*window), self._epoch)
        self._rules = rules if self.direction.is_forward else mirrored(rules)
        network = timetable.forward if self.direction.is_forward else timetable.backward
        self._both_ways = timetable.walks.footing(options.wheelchair).changes
        self._changes = all_changes(self._both_ways.towards(self.direction), rules.changing)
        self._limits = sorted({last + min(_FIRST_HORIZON, self.within), last + self.within})
        self._networks = [_narrowed(network, self._rules, first, limit) for limit in self._limits]

    def time(self, instant: int) -> int:
        return self.direction.time(instant, self._epoch)

    def rounds(self) -> Rounds:
        return new_rounds(self._networks[0], self._rules)

    def first_walks(self, origin: End) -> np.ndarray:
        return self._moves([end_walks(self._directory, self.walker, origin, self.direction)]).items

    def last_walks(self, targets: Sequence[End]) -> Moves:
        return self._moves([end_walks(self._directory, self.walker, end, self.direction.opposite) for end in targets])

    def last_walks_to_spots(self) -> Moves:
        changes = self._both_ways.towards(self.direction.opposite)
        lists = changes.lists[self._timetable.spots.first_berth[:-1]]
        return self._near(changes.items, np.append(lists["first_change"], lists["end_change"][-1]))

    def travel(
        self, work: Rounds, first_walks: np.ndarray, starts: list[int], last_walks: Moves
    ) -> tuple[np.ndarray, np.ndarray]:
        """Seconds by vehicle, or NEVER, as [start, target]; and the transfers from the last start. `starts` fall."""
        times = np.empty((len(starts), len(last_walks.first) - 1), np.int32)
        transfers, stage = np.empty(times.shape[1], np.int32), 0
        is_served = np.diff(last_walks.first) > 0
        for row, start in enumerate(starts):
            if row == 0 or self._counted:  # a later start's times say nothing of this one's transfers
                work.forget(times=True)
            while True:
                self._effort.check()
                limit = self._limits[stage]
                listed = self._both_ways.towards(self.direction)
                request = Sweep(first_walks, self._changes, listed, start, limit, self._max_transfers, self._counted)
                sweep(self._networks[stage], self._rules, request, work)
                read_off(work, last_walks, times[row], transfers)
                if limit == self._limits[-1] or not (times[row][is_served] > limit).any():
                    break
                stage += 1
                work.forget(times=self._counted)
        seconds = times - np.array(starts, np.int32)[:, None]
        seconds[seconds > self.within] = NEVER
        return seconds, transfers

    def _moves(self, walks: list[np.ndarray]) -> Moves:
        return self._near(np.concatenate(walks, dtype=walks[0].dtype), offsets([len(each) for each in walks]))

    def _near(self, changes: np.ndarray, first: np.ndarray) -> Moves:
        """From lists of changes, which start at `first`, to a walk for each berth that is near."""
        near = np.flatnonzero(is_near(self._rules.changing, changes[: first[-1]]))
        berth, berths = changes["berth"][near], changes["berths"][near]
        seconds = walk_time(self._rules.changing.pace, changes["foot"][near], changes["fixed"][near])
        moves = records(MOVE, berth=ranges(berth, berths), seconds=np.repeat(seconds, berths))
        return Moves(moves, offsets(berths)[near.searchsorted(first)])


def _narrowed(network: Network, rules: Rules, start: int, limit: int) -> Network:
    """With only the boardings that the rider may use between two times, since a sweep meets every one."""
    boardings, due = network.boardings, np.zeros(len(network.boardings), bool)
    timezone, service = np.array(boardings["timezone"]), np.array(boardings["service"])
    earliest, latest = np.array(boardings["earliest"]), np.array(boardings["latest"])
    for today in rules.days.records.T:  # a record for each time zone
        if is_day_in_window(network, today, start, limit).any():
            day_start = today["start"][timezone]
            in_window = (day_start + latest >= start) & (day_start + earliest <= limit)
            due |= in_window & is_running(rules.days.service_weekdays, today[0], service)
    due &= may_ride(rules.vehicles, boardings)
    first_boarding = offsets(due)[network.first_boarding].astype(np.int32)
    return network._replace(first_boarding=read_only(first_boarding), boardings=read_only(boardings[due]))
