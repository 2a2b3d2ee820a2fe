"""A journey in numbers, read from a search's labels."""

from collections.abc import Sequence
from typing import NamedTuple

from planner.kernels.labels import ALIGHTED, AT_LINK, Label
from planner.places.gazetteer import End
from planner.routing.query import Query, Side
from planner.timetable.runs import time_blocks

# How a ride follows the one before, where that is not the seconds that the change needs.
SEATED, WAITED_FOR = -1, -2


class Ride(NamedTuple):
    run: int
    day: int  # the service day's ordinal
    board: int  # position in the trip
    alight: int


class Plan(NamedTuple):
    origin: End
    destination: End
    departure: int  # instant
    arrival: int
    rides: list[Ride]  # none for a walk alone
    changes: list[int]  # between the rides

    @property
    def boardings(self) -> int:
        return len(self.rides) - self.changes.count(SEATED)


def count_transfers(plans: Sequence[Plan]) -> int:
    return max(sum(plan.boardings for plan in plans) - 1, 0)


def read_plan(query: Query, side: Side, path: Sequence[Label]) -> Plan:
    """`path` runs from the origin's label to the goal's."""
    forward, changes = query.timetable.forward, []
    rides: list[Ride] = []
    last_call, last_day = len(forward.calls) - 1, side.rules.days.shape[1] - 1
    for index, label in enumerate(path):
        if label.kind not in (ALIGHTED, AT_LINK):
            continue
        before = path[index - 1]
        if before.kind == AT_LINK:
            junction = side.network.junctions[side.network.links["junction"][before.at]]
            changes.append(SEATED if junction["seated"] else WAITED_FOR)
        elif rides:
            changes.append(WAITED_FOR if before.since < before.time else before.time - path[index - 2].time)
        run, day, board, alight = label.run, label.day, label.board, label.alight
        if side.sign < 0:
            run, day = len(forward.run_service) - 1 - run, last_day - day
            board, alight = last_call - alight, last_call - board
        first_call = forward.patterns["first_call"].item(forward.calls["pattern"].item(board))
        rides.append(Ride(run, query.first_day + day, board - first_call, alight - first_call))
    # The first ride may leave later than the search did, so the journey starts when it has to.
    ready, first = path[1], next(label for label in path if label.kind in (ALIGHTED, AT_LINK))
    ends = (_leaves(side, first) - ready.time + path[0].time, path[-1].time)
    departure, arrival = (query.instant + side.sign * time for time in ends[:: side.sign])
    return Plan(query.origin, query.destination, departure, arrival, rides[:: side.sign], changes[:: side.sign])


def _leaves(side: Side, label: Label) -> int:
    first_time, first_call, _, first_run, runs, _, _, timezone, _ = side.network.patterns.item(
        side.network.calls["pattern"].item(label.board)
    )
    departures, _, first_time = time_blocks(side.network, first_time)
    time = departures.item(first_time + (label.board - first_call) * runs + label.run - first_run)
    return side.rules.days["start"].item(timezone, label.day) + time
