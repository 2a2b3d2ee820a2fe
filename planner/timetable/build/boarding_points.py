"""transfers.txt as boarding points, the rules between them, and timed links."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from planner.base import limits
from planner.base.arrays import NONE, Lists, group_offsets, offsets, records
from planner.feeds.gtfs.codes import PLATFORM, STATION
from planner.feeds.gtfs.schedule import Schedule
from planner.kernels.transit.network import ALLOWED, FORBIDDEN, TIMED
from planner.timetable.tables import SINGLED_BOARDING_POINT, TRANSFER_RULE, StopGroups, TransferRules

Who = tuple[int, int]  # a line and a trip, as one side of a row names them; either may be NONE
ANYONE = (NONE, NONE)


class TransferRow(NamedTuple):
    rank: int  # of the rows that match a change, the one with the highest rank applies
    rule: int


Rows = dict[tuple[Who, Who], TransferRow]  # for one pair of stops: the best row for each pair of sides
_PAIR, _SIDES = ["from_stop", "to_stop"], ["from_line", "from_trip", "to_line", "to_trip"]  # columns of transfers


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
    best = _best_rows(schedule, may_be_served, lambda trip: positions(trip_stop_pattern[trip]))
    is_timed = _are_timed(best, schedule.frequencies["trip"])
    timed_rows = best.loc[is_timed, ["from_stop", "from_trip", "to_stop", "to_trip"]].to_numpy().tolist()
    timed = [
        TimedChange(trip, position, onward, onward_position)
        for stop, trip, there, onward in timed_rows
        for position in positions(trip_stop_pattern[trip])[stop]
        for onward_position in positions(trip_stop_pattern[onward])[there]
    ]
    best = best[~is_timed]
    is_general = (best[_SIDES] == NONE).all(axis=1)
    rows = _by_pair(best[(~is_general).groupby(best["pair"]).transform("any")])  # the pairs with exceptions
    named = sorted(
        {side for pair, between in rows.items() for whos in between for side in zip(pair, whos, strict=True)}
    )
    stop_group = _stop_groups(schedule.stops, np.concatenate([best["from_stop"], best["to_stop"], on_pathways]))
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
    usual, general = first[stop_group], best[is_general]
    linked = sorted({(usual[stop], usual[there], TIMED) for stop, _, there, _ in timed_rows})
    rules = TransferRules(
        general=records(
            TRANSFER_RULE, source=usual[general["from_stop"]], target=usual[general["to_stop"]], rule=general["rule"]
        ),
        exceptions=np.array(list(_exceptions(rows, covered)), TRANSFER_RULE),
        linked=np.array(linked, TRANSFER_RULE),
    )
    busiest_first = np.argsort(-line_counts, kind="stable")
    busiest = busiest_first[np.unique(stop_group[busiest_first], return_index=True)[1]]
    listed = np.array(
        [(stop, *who, boarding_point) for (stop, who), boarding_point in singled.items()], SINGLED_BOARDING_POINT
    )
    return BoardingPoints(stop_group, StopGroups(first, busiest, served[busiest], listed), singled, rules, timed)


def _best_rows(schedule: Schedule, served: np.ndarray, stops_of: Callable[[int], Container[int]]) -> pd.DataFrame:
    """For each pair of stops, the highest-ranking row of transfers.txt for each pair of sides.

    A row that names a station covers its platforms, so it is repeated for each. The rows gain the columns `rule`,
    `rank` and `pair`, which numbers the pairs of stops. They are sorted by `pair`.
    """
    rows = _ranked(schedule.transfers[schedule.transfers["type"] < 4], schedule.stops["kind"].to_numpy() == STATION)
    (from_side, starts), (to_side, ends) = (
        _stops_covered(rows[f"{side}_stop"], rows[f"{side}_trip"], schedule.stops, served, stops_of)
        for side in ("from", "to")
    )
    start_counts, end_counts = np.diff(starts.first)[from_side], np.diff(ends.first)[to_side]
    limits.check((start_counts * end_counts).sum(), limits.TRANSFER_RULES, "Pairs of stops that transfers.txt names")
    usable = np.flatnonzero(end_counts)
    of_start, from_stop = starts.of_each(from_side[usable])
    of_end, to_stop = ends.of_each(to_side[usable[of_start]])
    rows = rows.iloc[usable[of_start[of_end]]].reset_index(drop=True)
    rows = rows.assign(from_stop=from_stop[of_end], to_stop=to_stop)
    rows["pair"] = rows.groupby(_PAIR, sort=False).ngroup()
    rows["sides"] = rows.groupby(["pair", *_SIDES], sort=False).ngroup()
    return rows.iloc[np.lexsort((-rows["rank"], rows["sides"], rows["pair"]))].drop_duplicates("sides")


def _ranked(rows: pd.DataFrame, is_station: np.ndarray) -> pd.DataFrame:
    """The rows, each with its `rule` and `rank`.

    More trips named rank higher, then more routes, then fewer stations, and then the stricter rule.
    """
    kind, seconds = rows["type"], rows["seconds"]
    rule = np.select([kind == 1, (kind == 2) & (seconds != NONE), kind == 3], [TIMED, seconds, FORBIDDEN], ALLOWED)
    merits = pd.DataFrame(
        {
            "trips": (rows[["from_trip", "to_trip"]].to_numpy() != NONE).sum(axis=1),
            "lines": (rows[["from_line", "to_line"]].to_numpy() != NONE).sum(axis=1),
            "stops": (~is_station[rows[_PAIR].to_numpy()]).sum(axis=1),
            "strictness": np.where(rule == FORBIDDEN, np.inf, rule),
        }
    )
    return rows.assign(rule=rule, rank=merits.groupby(list(merits), sort=True).ngroup().to_numpy())


def _stops_covered(
    stop: pd.Series, trip: pd.Series, stops: pd.DataFrame, served: np.ndarray, stops_of: Callable[[int], Container[int]]
) -> tuple[np.ndarray, Lists]:
    """For one side of the rows: lists of the served stops that a side covers, and the number of each row's list."""
    kind, parent = stops["kind"].to_numpy(), stops["parent"].to_numpy()
    selves = np.flatnonzero(served)
    children = np.flatnonzero(served & (kind == PLATFORM) & (parent != NONE) & (kind[parent] == STATION))
    of_stop = Lists.of(np.append(selves, parent[children]), np.append(selves, children), len(stops))

    # A side with a trip gets a list of its own, after those of the stops: just the stops at which the trip calls.
    has_trip, number = (trip != NONE).to_numpy(), stop.to_numpy(np.int64, copy=True)
    of_trip = [
        [each for each in of_stop[named].tolist() if each in stops_of(named_trip)]
        for named, named_trip in zip(stop[has_trip].tolist(), trip[has_trip].tolist(), strict=True)
    ]
    number[has_trip] = len(stops) + np.arange(len(of_trip))
    items = np.append(of_stop.items, np.fromiter(chain.from_iterable(of_trip), np.int64))
    return number, Lists(items, offsets([*np.diff(of_stop.first).tolist(), *map(len, of_trip)]))


def _are_timed(rows: pd.DataFrame, headway_trips: pd.Series) -> pd.Series:
    """Marks the timed changes between two single runs.

    Such a change only adds a connection and forbids none, so a link can hold it, and it needs no boarding points.
    """
    trips = rows[["from_trip", "to_trip"]]
    return (rows["rule"] == TIMED) & ~trips.isin([NONE, *headway_trips]).any(axis=1)


def _by_pair(rows: pd.DataFrame) -> dict[tuple[int, int], Rows]:
    found: dict[tuple[int, int], Rows] = defaultdict(dict)
    for row in rows.itertuples():
        whos = (row.from_line, row.from_trip), (row.to_line, row.to_trip)
        found[row.from_stop, row.to_stop][whos] = TransferRow(row.rank, row.rule)
    return found


def _stop_groups(stops: pd.DataFrame, named: np.ndarray) -> np.ndarray:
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
