"""Runs the round-based kernel from one origin after another."""

import math
from collections.abc import Sequence

import numpy as np

from planner.base.arrays import offsets, ranges, read_only, records
from planner.base.effort import Effort
from planner.kernels.network import NEVER, REACHED, Network, Rules
from planner.kernels.rounds import WALK, Rounds, Sweep, Walks, list_all_changes, new_rounds, read_off, sweep
from planner.options import Options
from planner.places.gazetteer import End
from planner.routing.query import make_rules, mirrored, service_days
from planner.timetable.directory import Directory
from planner.timetable.tables import Timetable
from planner.walking.walker import end_walks

_FIRST_HORIZON = 20 * 3600  # within which most targets lie, so that the runs of other days can be ignored


class Sweeper:
    """Its times are `sign` x seconds from the first instant. Threads may share it, each with its own `rounds()`."""

    def __init__(
        self, timetable: Timetable, instants: Sequence[int], options: Options, counted: bool, effort: Effort
    ) -> None:
        """`instants` are all those at which it may be asked to start."""
        self.options, self.sign, self.epoch = options, 1 if options.arrive_by is None else -1, instants[0]
        self._effort = effort
        self.within, self._counted = math.floor(options.within * 3600), counted or options.max_transfers is not None
        first, last = sorted(self.time(instant) for instant in (min(instants), max(instants)))
        reach = [self.epoch + self.sign * time for time in (first, last + self.within)]
        rules = make_rules(timetable, options, service_days(timetable, min(reach), max(reach)), self.epoch)
        self._rules = rules if self.sign > 0 else mirrored(rules)
        network = timetable.forward if self.sign > 0 else timetable.backward
        self._changes = _all_changes(network, self._rules)
        limits = sorted({last + min(_FIRST_HORIZON, self.within), last + self.within})
        self._stages = [(limit, _narrowed(network, self._rules, first, limit)) for limit in limits]

    def time(self, instant: int) -> int:
        return self.sign * (instant - self.epoch)

    def rounds(self) -> Rounds:
        return new_rounds(self._stages[0][1], self._rules)

    def travel(
        self, work: Rounds, entries: np.ndarray, starts: list[int], exits: Walks
    ) -> tuple[np.ndarray, np.ndarray]:
        """Seconds by vehicle, or NEVER, as [start, target]; and the transfers from the last start. `starts` fall."""
        times = np.empty((len(starts), len(exits.first) - 1), np.int32)
        transfers, stage = np.empty(times.shape[1], np.int32), 0
        most = NEVER if self.options.max_transfers is None else self.options.max_transfers
        for row, start in enumerate(starts):
            if row == 0 or self._counted:  # a later start's times say nothing of this one's transfers
                work.forget(times=True)
            while True:
                self._effort.check()
                limit, network = self._stages[stage]
                sweep(network, self._rules, Sweep(entries, self._changes, start, limit, most, self._counted), work)
                read_off(work, exits, times[row], transfers)
                if stage + 1 == len(self._stages) or not ((times[row] > limit) & (np.diff(exits.first) > 0)).any():
                    break
                stage += 1
                work.forget(times=self._counted)
        seconds = times - np.array(starts, np.int32)[:, None]
        seconds[seconds > self.within] = NEVER
        return seconds, transfers


def _all_changes(network: Network, rules: Rules) -> Walks:
    reached, first = np.empty(len(network.berths), REACHED), np.zeros(len(network.berths) + 1, np.int64)
    for _ in ("count", "fill"):
        changes = Walks(np.empty(first[-1], WALK), first)
        list_all_changes(network, rules, reached, changes)
    return changes


def _narrowed(network: Network, rules: Rules, start: int, limit: int) -> Network:
    """With only the boardings that the rider may use between two times, since a sweep meets every one."""
    boardings, due = network.boardings, np.zeros(len(network.boardings), bool)
    timezone, service, earliest, latest = (
        np.array(boardings[name]) for name in ("timezone", "service", "earliest", "latest")
    )
    for today in rules.days.T:
        zero, running = today["start"], rules.service_weekdays[today["period"][0]] & today["weekday"][0] != 0
        if zero.max() + int(network.span[1]) >= start and zero.min() + int(network.span[0]) <= limit:
            due |= running[service] & (zero[timezone] + latest >= start) & (zero[timezone] + earliest <= limit)
    due &= rules.line_allowed[boardings["line"]] & (boardings["access"] >= rules.access)
    berths, kept, before = network.berths.copy(), boardings[due], offsets(due)
    berths["first_boarding"], berths["end_boarding"] = before[berths["first_boarding"]], before[berths["end_boarding"]]
    return network._replace(berths=read_only(berths), boardings=read_only(kept))


def berth_walks(changes: np.ndarray, first: np.ndarray, options: Options) -> Walks:
    """From lists of changes, which start at `first`, to a walk for each berth that is near."""
    near = np.flatnonzero(changes["radius"][: first[-1]] <= options.max_walk)
    berth = changes["berth"][near]
    berths = changes["berths"][near]
    seconds = np.ceil(changes["metres"][near] * options.pace)
    walks = records(WALK, berth=ranges(berth, berths), seconds=np.repeat(seconds, berths))
    return Walks(walks, offsets(berths)[near.searchsorted(first)])


def walks_of(directory: Directory, end: End, options: Options) -> np.ndarray:
    changes = end_walks(directory, end, options)
    return berth_walks(changes, np.array([0, len(changes)]), options).walks
