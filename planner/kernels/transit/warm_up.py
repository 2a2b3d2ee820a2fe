"""Compiles the search's kernels ahead of time, or loads them from numba's cache.

numba compiles a kernel when it is first called, for the types of that call's arguments. So each function here calls
its kernels on an empty network, whose arrays have the same types as a real timetable's.
"""

import numpy as np

from planner.base.arrays import NEVER, read_only
from planner.base.effort import Effort
from planner.kernels.jit import compile_in_background
from planner.kernels.transit.access import fill_change_rows
from planner.kernels.transit.cost import USUAL
from planner.kernels.transit.cost_bounds import NO_HOPS, BoundsSearch, fill_cost_bounds, fill_hops
from planner.kernels.transit.engine import first_pass, idle_engine
from planner.kernels.transit.journey import find_journey
from planner.kernels.transit.labels import ORIGIN, Label, Sizes, new_memory
from planner.kernels.transit.network import (
    ACCESS_ROW,
    ALL_BUT_WHEELCHAIRS,
    BOARDING,
    CALL,
    CHANGE,
    CHANGE_LIST,
    CHANGE_MOVE,
    DAY,
    LINK,
    LINK_GROUP,
    NOWHERE,
    PATTERN,
    Bounds,
    Changes,
    Changing,
    Days,
    Network,
    Rules,
    StateSpace,
    Vehicles,
)
from planner.kernels.transit.runs import OTHER_RUN, RideWindow, fill_other_runs


def start_compiling() -> None:
    """Compile the search in a second process, so that building a large timetable need not wait for it."""
    compile_in_background(find_journey, module=__name__)


def warm_up_search() -> None:
    space = empty_space()
    with idle_engine() as engine:
        engine.search(space, space, first_pass([(0, NEVER)], limit=0), Effort())


def warm_up_best() -> None:
    """The kernels that a list of best journeys needs beside the search."""
    space = empty_space()
    sizes = Sizes.of(space, labels=2)
    search = BoundsSearch(USUAL, start=0, limit=0, budget=0, hops=NO_HOPS, costs=np.zeros(sizes.slots, np.int32))
    fill_cost_bounds(space, search, new_memory(sizes))
    fill_hops(space, np.arange(0), 0, 0, NO_HOPS)
    window = RideWindow(origin=0, destination=0, earliest_departure=0, latest_arrival=0)
    fill_other_runs(space.network, space.rules, window, np.empty(0, OTHER_RUN))


def warm_up_on_demand() -> None:
    space, no_points = empty_space(), read_only(np.empty(0, np.int32))
    fill_change_rows(space.changes, space.rules.changing, no_points, np.empty(0, CHANGE_MOVE), np.empty(0, ACCESS_ROW))


def warm_up_core() -> None:
    """The kernel that turns a path of the general search core into legs."""
    with idle_engine() as engine:
        engine.read(empty_space(), [Label(ORIGIN, time=0, transfers=0)])


def empty_space() -> StateSpace:
    """One stop, at which nothing calls."""

    def zeros(dtype: np.dtype | type, *shape: int) -> np.ndarray:
        return read_only(np.zeros(shape, dtype))

    no_numbers, no_rows = zeros(np.int32, 0), zeros(ACCESS_ROW, 0)
    network = Network(
        first_boarding=zeros(np.int32, 2),
        boardings=zeros(BOARDING, 0),
        patterns=zeros(PATTERN, 0),
        calls=zeros(CALL, 0),
        link_groups=zeros(LINK_GROUP, 0),
        links=zeros(LINK, 0),
        run_service=no_numbers,
        earliest=0,
        latest=0,
        departures=no_numbers,
        arrivals=no_numbers,
        live_departures=no_numbers,
        live_arrivals=no_numbers,
    )
    rules = Rules(
        Days(records=np.zeros((0, 0), DAY), service_weekdays=zeros(np.uint8, 0, 0)),
        Vehicles(line_allowed=read_only(np.zeros(0, bool)), accessibility=ALL_BUT_WHEELCHAIRS),
        Changing(max_walk=0, pace=1.0, transfer_time=0, transfer_margin=0),
    )
    changes = Changes(lists=zeros(CHANGE_LIST, 1), items=zeros(CHANGE, 0))
    bounds = Bounds(potentials=zeros(np.int32, 1, 0), positions=zeros(np.float64, 1, 3))
    return StateSpace(network, changes, rules, bounds, entries=no_rows, exits=no_rows, places=1, through=NOWHERE)


if __name__ == "__main__":
    warm_up_search()
