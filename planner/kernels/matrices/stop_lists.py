"""Each boarding point's changes and boardings as a sweep reads them: only those that its riders may use.

A list is made when a rider first needs it, so a sweep that stays in one town does no work for the rest of the country.
"""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, Record, layout
from planner.kernels.jit import inlined
from planner.kernels.transit.changes import MOVE, list_changes
from planner.kernels.transit.network import BOARDING, CHANGE_MOVE, Changes, Changing, Network, Rules
from planner.kernels.transit.runs import boardings_at, is_running, may_ride

# Where one boarding point's list lies. Item 0 is never used, so a `first` of 0 says that the list is not made yet.
_RANGE = layout(first="i4", end="i4")


class StopLists(NamedTuple):
    """A list for each boarding point, in the order in which the lists were made."""

    ranges: np.ndarray  # per boarding point
    items: np.ndarray
    last_used: np.ndarray  # one number: the index of the last item that is in use


def new_change_lists(network: Network, room: int) -> StopLists:
    return _new_lists(network, np.empty(room + 1, MOVE))


def new_boarding_lists(network: Network) -> StopLists:
    return _new_lists(network, np.empty(len(network.boardings) + 1, BOARDING))


def new_change_scratch(network: Network) -> np.ndarray:
    return np.empty(network.boarding_point_count, CHANGE_MOVE)


def _new_lists(network: Network, items: np.ndarray) -> StopLists:
    return StopLists(np.zeros(network.boarding_point_count, _RANGE), items, np.zeros(1, np.int64))


@inlined
def changes_from(
    lists: StopLists, changes: Changes, changing: Changing, boarding_point: int, scratch: np.ndarray
) -> tuple[int, int]:
    """The range of the items that are the changes from here, the quickest first; or NONEs if there is no room."""
    own = lists.ranges[boarding_point]
    if own.first == 0:
        count, first = list_changes(changes, changing, boarding_point, scratch), lists.last_used[0] + 1
        if first + count > len(lists.items):
            return NONE, NONE
        for index in range(count):  # the changes are nearly in order already, which suits an insertion sort
            change, place = scratch[index], first + index
            while place > first and lists.items[place - 1].seconds > change.seconds:
                lists.items[place] = lists.items[place - 1]
                place -= 1
            lists.items[place].boarding_point, lists.items[place].seconds = change.boarding_point, change.seconds
        own.first, own.end = first, first + count
        lists.last_used[0] += count
    return own.first, own.end


@inlined
def usable_boardings(lists: StopLists, network: Network, rules: Rules, horizon: int, boarding_point: int) -> slice:
    """The items that are the boardings here that the rider may use before the horizon.

    Most boardings belong to other days. Leaving them out saves the sweep from testing each of them again and again.
    """
    own = lists.ranges[boarding_point]
    if own.first == 0:
        own.first = own.end = lists.last_used[0] + 1
        for boarding in network.boardings[boardings_at(network, boarding_point)]:
            if is_in_service(rules, boarding, horizon) and may_ride(rules.vehicles, boarding):
                lists.items[own.end] = boarding
                own.end += 1
        lists.last_used[0] = own.end - 1
    return slice(own.first, own.end)


@inlined
def is_in_service(rules: Rules, boarding: Record, horizon: int) -> bool:
    for day in rules.days.records[boarding.timezone]:
        if day.start + boarding.earliest > horizon:
            break
        if day.start + boarding.latest >= 0 and is_running(rules.days.service_weekdays, day, boarding.service):
            return True
    return False
