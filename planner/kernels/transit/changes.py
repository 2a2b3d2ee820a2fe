"""The changes between vehicles that every search shares: where a rider can change to, and how long it takes."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import inlined, kernel
from planner.kernels.transit import rules
from planner.kernels.transit.network import CHANGE_MOVE, CUT_OFF, FORBIDDEN, NO_RULE, TIMED, Changes, Changing, Network

MOVE = layout(boarding_point="i4", seconds="i4")

is_near, walk_time = inlined(rules.is_near), inlined(rules.walk_time)


class Moves(NamedTuple):
    """A list of MOVE records for each boarding point or target: walks or changes, as one rider makes them."""

    items: np.ndarray
    first: np.ndarray


@inlined
def walking_time(changing: Changing, change: Record) -> int:
    return walk_time(changing.pace, change.walk_seconds, change.lift_seconds)


@inlined
def change_time(changing: Changing, change: Record) -> int:
    """The seconds that this rider needs for a change. A rule of 0 or more is a time from transfers.txt."""
    if change.rule == TIMED:
        return least_time(changing, change)
    if change.rule >= 0:
        return max(change.rule, least_time(changing, change)) + changing.transfer_margin
    return max(changing.transfer_time, walking_time(changing, change)) + changing.transfer_margin


@inlined
def least_time(changing: Changing, change: Record) -> int:
    """The time that transfers.txt cannot shorten, such as a wheelchair's detour; NEVER if there is no path."""
    if not change.binding:
        return 0
    return NEVER if change.counted_metres == CUT_OFF else walking_time(changing, change)


@inlined
def has_exception(changes: Changes, here: Record, boarding_point: int) -> bool:
    """Whether a rule for one route or trip overrides the usual change to this boarding point. It is a binary search."""
    low, high = here.first_exception, here.end_exception
    while low < high:
        middle = (low + high) >> 1
        if changes.items[middle].boarding_point == boarding_point:
            return True
        if changes.items[middle].boarding_point < boarding_point:
            low = middle + 1
        else:
            high = middle
    return False


@inlined
def list_changes(changes: Changes, changing: Changing, boarding_point: int, found: np.ndarray) -> int:
    """Fill `found` with the boarding points to which one can change from this one, and count them."""
    here, count = changes.lists[boarding_point], 0
    for index in range(here.first_exception, here.end_exception):
        change = changes.items[index]
        if change.rule != FORBIDDEN:
            entry = found[count]
            entry.boarding_point = change.boarding_point
            entry.seconds = change_time(changing, change)
            entry.change = index
            count += 1
    for index in range(here.first_change, here.end_change):
        change = changes.items[index]
        if change.rule == NO_RULE and not is_near(changing, change):
            break  # the list is sorted by distance, so the rest are too far as well
        if change.rule == FORBIDDEN:
            continue
        seconds = change_time(changing, change)
        for there in range(change.boarding_point, change.boarding_point + change.boarding_points):
            if not has_exception(changes, here, there):
                entry = found[count]
                entry.boarding_point, entry.seconds, entry.change = there, seconds, index
                count += 1
    return count


@inlined
def find_change(changes: Changes, boarding_point: int, to_boarding_point: int) -> int:
    """The index of the change that holds the walk between two boarding points, whatever its rule."""
    for index in range(changes.lists[boarding_point].first_change, changes.lists[boarding_point].end_change):
        change = changes.items[index]
        if change.boarding_point <= to_boarding_point < change.boarding_point + change.boarding_points:
            return index
    return NONE


@inlined
def link_change(network: Network, changes: Changes, link_group: Record) -> int:
    """The index of the change that a link group's timed links make."""
    return find_change(
        changes, network.calls[link_group.call].boarding_point, network.calls[link_group.to_call].boarding_point
    )


@inlined
def link_time(network: Network, changes: Changes, changing: Changing, link_group: Record) -> int:
    """The seconds that a rider needs to get from one linked run to the other."""
    if link_group.seated:
        return 0
    return least_time(changing, changes.items[link_change(network, changes, link_group)])


@kernel
def fill_moves(changes: Changes, changing: Changing, found: np.ndarray, moves: Moves) -> None:
    """List every boarding point's changes. `moves.first` is filled even if `moves.items` is too short."""
    count = 0
    for boarding_point in range(len(changes.lists)):
        for position in range(list_changes(changes, changing, boarding_point, found)):
            if count < len(moves.items):
                moves.items[count].boarding_point = found[position].boarding_point
                moves.items[count].seconds = found[position].seconds
            count += 1
        moves.first[boarding_point + 1] = count


def all_changes(changes: Changes, changing: Changing) -> Moves:
    """The changes from every boarding point, with the times that this rider needs."""
    found, first = np.empty(len(changes.lists), CHANGE_MOVE), np.zeros(len(changes.lists) + 1, np.int64)
    fill_moves(changes, changing, found, Moves(np.empty(0, MOVE), first))
    moves = Moves(np.empty(first[-1], MOVE), first)
    fill_moves(changes, changing, found, moves)
    return moves
