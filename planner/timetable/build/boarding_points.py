"""transfers.txt as boarding points, the rules between them, and timed links."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, Lists, group_offsets
from planner.feeds.gtfs.codes import PLATFORM, STATION
from planner.feeds.gtfs.schedule import Schedule
from planner.kernels.transit.network import ALLOWED, FORBIDDEN, TIMED
from planner.timetable.tables import SINGLED_BOARDING_POINT, TRANSFER_RULE, StopGroups, TransferRules

Who = tuple[int, int]  # a line and a trip, as one side of a row names them; either may be NONE
ANYONE = (NONE, NONE)


class TransferRow(NamedTuple):
    rank: tuple[float, ...]  # of the rows that match a change, the one with the highest rank applies
    rule: int


Rows = dict[tuple[Who, Who], TransferRow]  # for one pair of stops: the best row for each pair of sides


class TimedChange(NamedTuple):
    trip: int
    position: int
    onward_trip: int
    onward_position: int


@dataclass
class BoardingPoints:
    stop_group: np.ndarray  # per stop
    stop_groups: StopGroups
    singled: dict[tuple[int, Who], int]  # the boarding point of a line or trip that is singled out at a stop
    rules: TransferRules
    timed: list[TimedChange]  # between two single runs

    @property
    def of_stop(self) -> np.ndarray:
        return self.stop_groups.first_boarding_point[self.stop_group].astype(np.int32)


def settle_boarding_points(
    schedule: Schedule, stop_patterns: Lists, line_counts: np.ndarray, on_pathways: np.ndarray
) -> BoardingPoints:
    """Groups the stops, gives each group its boarding points, and finds the rules between those.

    `line_counts` is per stop. Each stop in `on_pathways` is a group by itself, since stops at one position may lie on
    different levels.
    """
    served = line_counts > 0
    trip_stop_pattern = schedule.trips["stop_pattern"].to_numpy()

    @cache
    def positions(stop_pattern: int) -> dict[int, list[int]]:
        found = defaultdict(list)
        for position, stop in enumerate(stop_patterns[stop_pattern]["stop"].tolist()):
            found[stop].append(position)
        return dict(found)

    # Live data may call at any platform.
    may_be_served = served | (schedule.stops["kind"] == PLATFORM).to_numpy()
    rows = _best_rows(schedule, may_be_served, lambda trip: positions(trip_stop_pattern[trip]))
    timed_rows = list(_take_timed(rows, set(schedule.frequencies["trip"])))
    timed = [
        TimedChange(trip, position, onward, onward_position)
        for stop, trip, there, onward in timed_rows
        for position in positions(trip_stop_pattern[trip])[stop]
        for onward_position in positions(trip_stop_pattern[onward])[there]
    ]
    rows = {pair: between for pair, between in rows.items() if between}
    named = sorted(
        {side for pair, between in rows.items() for whos in between for side in zip(pair, whos, strict=True)}
    )
    stop_group = _stop_groups(schedule.stops, [*(stop for stop, _ in named), *on_pathways.tolist()])
    singled_sides = [(stop, who) for stop, who in named if who != ANYONE]
    stop_groups = stop_group.max() + 1
    first = group_offsets(
        np.concatenate([np.arange(stop_groups), stop_group[[stop for stop, _ in singled_sides]]]), stop_groups
    )
    limits.check(
        np.diff(first).max(), limits.BOARDING_POINTS, "Routes and trips that transfers.txt singles out at one stop"
    )

    # For each stop, the boarding points that a row's side covers, each with the sides that cover it.
    covered: dict[tuple[int, Who], list[tuple[int, set[Who]]]] = defaultdict(list)
    for stop in {stop for stop, _ in named}:
        covered[stop, ANYONE].append((int(first[stop_group[stop]]), {ANYONE}))
    singled, trip_line = {}, schedule.trips["line"].tolist()
    for stop, (line, trip) in singled_sides:
        boarding_point = singled[stop, (line, trip)] = int(first[stop_group[stop]]) + len(covered[stop, ANYONE])
        sides = {ANYONE, (line, trip), (line if trip == NONE else trip_line[trip], NONE)}
        for side in sides:
            covered[stop, side].append((boarding_point, sides))
    usual = first[stop_group].tolist()
    general = [
        (usual[a], usual[b], between[ANYONE, ANYONE].rule)
        for (a, b), between in rows.items()
        if (ANYONE, ANYONE) in between
    ]
    linked = sorted({(usual[stop], usual[there], TIMED) for stop, _, there, _ in timed_rows})
    rules = TransferRules(
        *(np.array(each, TRANSFER_RULE) for each in (general, list(_exceptions(rows, covered)), linked))
    )
    busiest_first = np.argsort(-line_counts, kind="stable")
    busiest = busiest_first[np.unique(stop_group[busiest_first], return_index=True)[1]]
    listed = np.array(
        [(stop, *who, boarding_point) for (stop, who), boarding_point in singled.items()], SINGLED_BOARDING_POINT
    )
    return BoardingPoints(stop_group, StopGroups(first, busiest, served[busiest], listed), singled, rules, timed)


def _best_rows(
    schedule: Schedule, served: np.ndarray, stops_of: Callable[[int], Container[int]]
) -> dict[tuple[int, int], Rows]:
    """For each pair of stops, the highest-ranking row of transfers.txt for each pair of sides.

    A row that names a station covers its platforms. More trips named rank higher, then more routes, then fewer
    stations, and then the stricter rule.
    """
    stops = schedule.stops
    is_station = (stops["kind"] == STATION).tolist()
    platforms = stops[(stops["kind"] == PLATFORM) & served].groupby("parent").groups

    def covers(stop: int, trip: int) -> list[int]:
        named = [stop] if served[stop] else []
        if is_station[stop]:
            named += list(platforms.get(stop, ()))
        return named if trip == NONE else [stop for stop in named if stop in stops_of(trip)]

    rows: dict[tuple[int, int], Rows] = defaultdict(dict)
    count = 0
    for row in schedule.transfers[schedule.transfers["type"] < 4].itertuples():
        rule = {0: ALLOWED, 1: TIMED, 2: ALLOWED if row.seconds == NONE else row.seconds, 3: FORBIDDEN}[row.type]
        whos = (row.from_line, row.from_trip), (row.to_line, row.to_trip)
        rank = (
            sum(trip != NONE for _, trip in whos),
            sum(line != NONE for line, _ in whos),
            -is_station[row.from_stop] - is_station[row.to_stop],
            np.inf if rule == FORBIDDEN else rule,  # the strictest
        )
        starts, ends = covers(row.from_stop, row.from_trip), covers(row.to_stop, row.to_trip)
        count += len(starts) * len(ends)
        limits.check(count, limits.TRANSFER_RULES, "Pairs of stops that transfers.txt names")
        for pair in product(starts, ends):
            rows[pair][whos] = max(TransferRow(rank, rule), rows[pair].get(whos, TransferRow(rank, rule)))
    return rows


def _take_timed(rows: dict[tuple[int, int], Rows], headway_trips: set[int]) -> Iterator[tuple[int, int, int, int]]:
    """Removes from `rows` the timed changes between two single runs, and yields them.

    Such a change only adds a connection and forbids none, so a link can hold it, and it needs no boarding points.
    """
    for (stop, there), between in rows.items():
        for whos, (_, rule) in list(between.items()):
            trip, onward = (trip for _, trip in whos)
            if rule == TIMED and NONE not in (trip, onward) and headway_trips.isdisjoint((trip, onward)):
                del between[whos]
                yield stop, trip, there, onward


def _stop_groups(stops: pd.DataFrame, named: list[int]) -> np.ndarray:
    """The stop group of each stop. Stops at one position share a group, so thousands of them cost as little as one.

    Each of the `named` stops is a group by itself.
    """
    keys = stops[["lat", "lon"]].assign(own=NONE)
    spread = stops.groupby("parent")[["lat", "lon"]].transform("nunique", dropna=False).max(axis=1) > 1
    keys["parent"] = stops["parent"].where(spread | stops["lat"].isna(), NONE)
    alone = stops.index.isin(named) | (stops["lat"].isna() & (stops["parent"] == NONE))
    keys.loc[alone, "own"] = stops.index[alone]
    return keys.groupby(list(keys), dropna=False, sort=False).ngroup().to_numpy()


def _exceptions(
    rows: dict[tuple[int, int], Rows], covered: dict[tuple[int, Who], list[tuple[int, set[Who]]]]
) -> Iterator[tuple[int, int, int]]:
    """The pairs of boarding points for which a row that names a route or trip overrides the stops' rule."""
    specific = [(pair, whos) for pair, between in rows.items() for whos in between if whos != (ANYONE, ANYONE)]
    count = sum(len(covered[a, who]) * len(covered[b, onward]) for (a, b), (who, onward) in specific)
    limits.check(count, limits.TRANSFER_RULES, "Pairs of routes and trips that transfers.txt covers")
    done = set()
    for (a, b), (who, onward) in specific:
        for (boarding_point, sides), (other, other_sides) in product(covered[a, who], covered[b, onward]):
            if (boarding_point, other) not in done:
                done.add((boarding_point, other))
                yield (
                    boarding_point,
                    other,
                    max(rows[a, b][w] for w in product(sides, other_sides) if w in rows[a, b]).rule,
                )
