"""The links of the runs that stand in for others on some days."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE
from planner.timetable.live.runs import LiveRun
from planner.timetable.networks import SOURCE_LINK
from planner.timetable.runs import run_pattern
from planner.timetable.tables import Timetable


class StandIn(NamedTuple):
    run: int
    last: int  # the position from which riders may stay seated, or NONE
    takes_seated: bool
    positions: Mapping[int, int] | None = None  # of the other's calls that it makes at their stops; None for all

    def position(self, original: int) -> int:
        return original if self.positions is None else self.positions.get(original, NONE)


def with_stand_ins(links: np.ndarray, stand_ins: Mapping[int, list[StandIn]]) -> np.ndarray:
    """SOURCE_LINK records: these, and copies of them for whatever stands in for either end."""
    touched = np.isin(links["run"], list(stand_ins)) | np.isin(links["to_run"], list(stand_ins))
    copies = []
    for run, position, to_run, to_position, service, next_day, seated in links[touched].tolist():
        before, after = stand_ins.get(run, ()), stand_ins.get(to_run, ())
        if seated:
            starts = [(each.run, each.last) for each in before]
            ends = [(each.run, 0) for each in after if each.takes_seated]
        else:
            starts = [(each.run, each.position(position)) for each in before]
            ends = [(each.run, each.position(to_position)) for each in after]
        _, *pairs = product([(run, position), *starts], [(to_run, to_position), *ends])  # the first is the link itself
        copies += [(*start, *end, service, next_day, seated) for start, end in pairs if NONE not in (start[1], end[1])]
    return np.concatenate([links, np.array(copies, SOURCE_LINK)])


def live_links(base: Timetable, links: np.ndarray, runs: list[LiveRun]) -> np.ndarray:
    """`links` are the timetable's, and `runs` are numbered on from its own."""
    stand_ins = defaultdict(list)
    for number, run in enumerate(runs, len(base.runs)):
        if run.replaces == NONE or run.cancelled:
            continue
        last = len(run.calls) - 1 if keeps_last_call(base, run) else NONE
        takes_seated = keeps_first_call(run) and run.expected is None  # or else its run for seated riders does
        stand_ins[run.replaces].append(StandIn(number, last, takes_seated, _positions(run)))
    return with_stand_ins(links, stand_ins)


def keeps_first_call(run: LiveRun) -> bool:
    return run.origins is None or run.origins[0] == 0


def keeps_last_call(base: Timetable, run: LiveRun) -> bool:
    return run.origins is None or run.origins[-1] == run_pattern(base, run.replaces).calls - 1


def _positions(run: LiveRun) -> dict[int, int] | None:
    if run.origins is None and not run.edits:
        return None
    origins = range(len(run.calls)) if run.origins is None else run.origins
    return {origin: position for position, origin in enumerate(origins) if ("stop", position) not in run.edits}
