"""Changing vehicles, as every search does it."""

from typing import NamedTuple

import numpy as np

from planner.base.arrays import NEVER, NONE, Record, layout
from planner.kernels.jit import kernel, step
from planner.kernels.transit import rules
from planner.kernels.transit.network import CUT_OFF, FORBIDDEN, REACHED, TIMED, USUAL, Changes, Changing, Network

MOVE = layout(berth="i4", seconds="i4")

is_near, walk_time = step(rules.is_near), step(rules.walk_time)


class Moves(NamedTuple):
    """A list of MOVE records for each berth or target: walks or changes, as one rider makes them."""

    items: np.ndarray
    first: np.ndarray


@step
def walking_time(changing: Changing, change: Record) -> int:
    return walk_time(changing.pace, change.foot, change.fixed)


@step
def change_time(changing: Changing, change: Record) -> int:
    if change.rule == TIMED:
        return least_time(changing, change)
    if change.rule >= 0:
        return max(change.rule, least_time(changing, change)) + changing.transfer_margin
    return max(changing.transfer_time, walking_time(changing, change)) + changing.transfer_margin


@step
def least_time(changing: Changing, change: Record) -> int:
    """Whatever the rule. It is NEVER where the walk must be made and has no way."""
    if not change.binding:
        return 0
    return NEVER if change.radius == CUT_OFF else walking_time(changing, change)


@step
def has_exception(changes: Changes, here: Record, berth: int) -> bool:
    low, high = here.first_exception, here.end_exception
    while low < high:
        middle = (low + high) >> 1
        if changes.items[middle].berth == berth:
            return True
        if changes.items[middle].berth < berth:
            low = middle + 1
        else:
            high = middle
    return False


@step
def list_changes(changes: Changes, changing: Changing, berth: int, reached: np.ndarray) -> int:
    """Fill `reached` with the berths to which one can change from this one, and count them."""
    here, count = changes.lists[berth], 0
    for index in range(here.first_exception, here.end_exception):
        change = changes.items[index]
        if change.rule != FORBIDDEN:
            entry = reached[count]
            entry.berth, entry.seconds, entry.change = change.berth, change_time(changing, change), index
            count += 1
    for index in range(here.first_change, here.end_change):
        change = changes.items[index]
        if change.rule == USUAL and not is_near(changing, change):
            break  # the rest are farther still
        if change.rule == FORBIDDEN:
            continue
        seconds = change_time(changing, change)
        for there in range(change.berth, change.berth + change.berths):
            if not has_exception(changes, here, there):
                entry = reached[count]
                entry.berth, entry.seconds, entry.change = there, seconds, index
                count += 1
    return count


@step
def find_change(changes: Changes, berth: int, to_berth: int) -> int:
    """The index of the change that holds the walk between two berths, whatever its rule."""
    for index in range(changes.lists[berth].first_change, changes.lists[berth].end_change):
        change = changes.items[index]
        if change.berth <= to_berth < change.berth + change.berths:
            return index
    return NONE


@step
def link_change(network: Network, changes: Changes, junction: Record) -> int:
    """The index of the change that a junction's timed links make."""
    return find_change(changes, network.calls[junction.call].berth, network.calls[junction.to_call].berth)


@step
def link_time(network: Network, changes: Changes, changing: Changing, junction: Record) -> int:
    """What a rider needs to get from one linked run to the other."""
    if junction.seated:
        return 0
    return least_time(changing, changes.items[link_change(network, changes, junction)])


@kernel
def fill_moves(changes: Changes, changing: Changing, reached: np.ndarray, moves: Moves) -> None:
    """`first` comes out right even where there is no room for the items."""
    count = 0
    for berth in range(len(changes.lists)):
        for position in range(list_changes(changes, changing, berth, reached)):
            if count < len(moves.items):
                moves.items[count].berth = reached[position].berth
                moves.items[count].seconds = reached[position].seconds
            count += 1
        moves.first[berth + 1] = count


@kernel
def sort_moves(moves: Moves) -> None:
    """Put the quickest of each list first. They are nearly in order, which suits an insertion sort."""
    items = moves.items
    for owner in range(len(moves.first) - 1):
        for index in range(moves.first[owner] + 1, moves.first[owner + 1]):
            berth, seconds, place = items[index].berth, items[index].seconds, index
            while place > moves.first[owner] and items[place - 1].seconds > seconds:
                items[place] = items[place - 1]
                place -= 1
            items[place].berth, items[place].seconds = berth, seconds


def all_changes(changes: Changes, changing: Changing) -> Moves:
    """Every berth's, as this rider makes them."""
    reached, first = np.empty(len(changes.lists), REACHED), np.zeros(len(changes.lists) + 1, np.int64)
    fill_moves(changes, changing, reached, Moves(np.empty(0, MOVE), first))
    moves = Moves(np.empty(first[-1], MOVE), first)
    fill_moves(changes, changing, reached, moves)
    return moves
