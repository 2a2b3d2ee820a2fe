"""Links from one run straight into another: blocks, type 4 rows and timed changes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from planner.base.arrays import NONE, records
from planner.base.columns import Lists
from planner.feeds.gtfs.schedule import Schedule
from planner.kernels.transit.network import Times
from planner.timetable.build.berths import TimedChange
from planner.timetable.build.calendar import Services
from planner.timetable.networks import SOURCE_LINK, Patterns

LONGEST_LAYOVER = 30 * 60  # through which a rider stays seated in a block


def block_numbers(schedule: Schedule) -> np.ndarray:
    """Per trip, or NONE. Trips in frequencies.txt form no blocks."""
    trips = schedule.trips
    has_block = (trips["block"] != "") & ~trips.index.isin(schedule.frequencies["trip"])
    return np.where(has_block, pd.factorize(trips["block"])[0], NONE).astype(np.int32)


def build_links(
    schedule: Schedule,
    stop_patterns: Lists,
    services: Services,
    timed: list[TimedChange],
    patterns: Patterns,
    times: Times,
) -> np.ndarray:
    trips, rows = schedule.trips, schedule.transfers
    first_call = stop_patterns.first[trips["stop_pattern"]]
    ends = trips[["block_number", "service"]].assign(
        leaves=times.departures[trips["first"]],
        arrives=times.arrivals[trips["first"] + trips["calls"] - 1],
        origin=stop_patterns.items["stop"][first_call],
        terminus=stop_patterns.items["stop"][first_call + trips["calls"] - 1],
    )
    stated, denied = (
        {(a, b) for a, b in rows.loc[rows["type"] == kind, ["from_trip", "to_trip"]].to_numpy().tolist()}
        for kind in (4, 5)
    )
    seats = [(a, b, services.any_day) for a, b in sorted(stated)]
    seats += _block_seats(ends[ends["block_number"] != NONE], services, stated | denied)
    trip, onward, service = np.array(seats, np.int64).reshape(-1, 3).T
    next_day = ends["leaves"].to_numpy()[onward] < ends["arrives"].to_numpy()[trip]

    timed_trip, position, timed_onward, to_position = np.array(timed, np.int64).reshape(-1, 4).T

    run = np.full(len(trips), NONE)
    run[patterns.runs["trip"]] = np.arange(len(patterns.runs))
    last = trips["calls"].to_numpy()[trip] - 1
    seated = records(
        SOURCE_LINK, run=run[trip], position=last, to_run=run[onward], service=service, next_day=next_day, seated=True
    )
    changed = records(
        SOURCE_LINK,
        run=run[timed_trip],
        position=position,
        to_run=run[timed_onward],
        to_position=to_position,
        service=services.any_day,
    )
    return np.concatenate([seated, changed])


def _block_seats(ends: pd.DataFrame, services: Services, ruled: set[tuple[int, int]]) -> Iterator[tuple[int, int, int]]:
    """Each trip, a next one of its block, and the days on which that one is the next."""
    ends = ends.sort_values(["block_number", "leaves", "arrives"], kind="stable")
    trip = ends.index.tolist()
    block, service, leaves, arrives, origin, terminus = (ends[column].tolist() for column in ends)
    for a in range(len(trip)):
        days, b = services.days[service[a]], a + 1
        while days and b < len(trip) and block[b] == block[a] and leaves[b] - arrives[a] <= LONGEST_LAYOVER:
            if common := days & services.days[service[b]]:
                days ^= common
                if leaves[b] >= arrives[a] and origin[b] == terminus[a] and (trip[a], trip[b]) not in ruled:
                    yield trip[a], trip[b], services.number(common)
            b += 1
