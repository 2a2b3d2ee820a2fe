"""All of a timetable that depends on how riders walk.

The changes from each berth: the walker's walks, under the rules of transfers.txt.

pathways.txt as walks inside stations, and a count of the platforms that it leaves cut off.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, group_offsets, read_only, records
from planner.feeds.gtfs.codes import ENTRANCE, PLATFORM
from planner.feeds.gtfs.problems import Problem
from planner.feeds.gtfs.schedule import Schedule
from planner.kernels.streets.graph import JOIN
from planner.kernels.transit.network import (
    ALLOWED,
    CHANGE,
    CHANGE_LIST,
    FORBIDDEN,
    USUAL,
    Bounds,
    Changes,
    Changing,
    Hops,
    Network,
)
from planner.streets.between_stops import StopWalks, walks_between
from planner.streets.search import LONGEST
from planner.streets.stations import StationStops, build_pathways
from planner.streets.tables import Streets
from planner.streets.terrain import Terrain
from planner.streets.walks import NO_WAY, Locations, Pathways
from planner.timetable.build.bounds import build_bounds, build_daytime, with_changes
from planner.timetable.calendar import Calendar
from planner.timetable.hops import no_hops
from planner.timetable.rules import NOT_ACCESSIBLE
from planner.timetable.tables import ANY_RIDER, BothWays, Footing, Spots, TransferRules, Walks, usual_rider


class Footings(NamedTuple):
    """The part that needs no times."""

    anyone: Footing
    step_free: Footing
    xyz: np.ndarray  # per spot
    has_map: bool


def build_footings(
    stops: Locations, spots: Spots, rules: TransferRules, pathways: Pathways, streets: Streets
) -> Footings:
    terrain = Terrain(stops, streets, pathways, step_free=False)
    anyone = step_free = _footing(terrain, terrain, spots, rules)
    if not terrain.is_flat:
        step_free = _footing(Terrain(stops, streets, pathways, step_free=True), terrain, spots, rules)
    return Footings(anyone, step_free, stops.xyz[spots.stop], streets.exist)


def build_walks(footings: Footings, spots: Spots, rides: Hops, network: Network, calendar: Calendar) -> Walks:
    anyone, step_free, usual = footings.anyone, footings.step_free, usual_rider(footings.has_map)

    def with_walks(rides: Hops, rider: Changing) -> Hops:
        """A wheelchair may join another way, and so have the shorter walk."""
        hops = with_changes(rides, anyone.changes.forward, rider, spots)
        return hops if step_free is anyone else with_changes(hops, step_free.changes.forward, rider, spots)

    def bounded(rider: Changing) -> tuple[Bounds, Hops]:
        hops = with_walks(rides, rider)
        return build_bounds(hops, spots, footings.xyz), hops

    with ThreadPoolExecutor(1) as aside:
        for_any_rider = aside.submit(bounded, ANY_RIDER)
        usual_bounds, usual_hops = bounded(usual)
        daytime = build_daytime(usual_bounds, usual_hops, with_walks(no_hops(rides), usual), network, calendar, spots)
        any_bounds, any_hops = for_any_rider.result()
    return Walks(anyone, step_free, usual_bounds, any_bounds, usual_hops, any_hops, daytime)


def _footing(terrain: Terrain, anyone: Terrain, spots: Spots, rules: TransferRules) -> Footing:
    joins = terrain.stops.joins
    return Footing(
        build_changes(terrain, anyone, spots, rules, spots.served), np.empty(0, JOIN) if joins is None else joins
    )


def build_changes(
    terrain: Terrain, anyone: Terrain, spots: Spots, rules: TransferRules, targets: np.ndarray
) -> BothWays:
    """Every spot has a list, which leads to the `targets` among those with service, and by their rules from them.

    `anyone` is the terrain with its steps.
    """
    spot = spots.of_berth()

    def in_force(rules: np.ndarray) -> np.ndarray:
        here, there = spot[rules["source"]], spot[rules["target"]]
        return rules[spots.served[here] & spots.served[there] & (targets[here] | targets[there])]

    rules = TransferRules(*map(in_force, rules))
    wanted = [
        np.c_[spot[each["source"]], spot[each["target"]]] for each in (rules.general, rules.exceptions, rules.linked)
    ]
    walks = walks_between(terrain, terrain.stops.take(spots.stop), targets, np.concatenate(wanted))
    listed = _listed(spots, walks, walks.outward, _binding(terrain, anyone, spots, walks, inward=False))
    forward = _one_way(spots, walks, listed, walks.outward, rules.general, rules.exceptions)
    if walks.inward is walks.outward and _are_mutual(rules.general) and _are_mutual(rules.exceptions):
        return BothWays(forward, forward)
    listed = _listed(spots, walks, walks.inward, _binding(terrain, anyone, spots, walks, inward=True))
    backward = _one_way(spots, walks, listed, walks.inward, _turned(rules.general), _turned(rules.exceptions))
    return BothWays(forward, backward)


def merged(old: Changes, new: Changes, spots: Spots) -> Changes:
    """Where both have a change between two spots, the new one holds. They have no exception in common."""
    (old_here, old_listed), (new_here, new_listed) = _by_spot(old, spots), _by_spot(new, spots)
    kept = ~np.isin(old_here << 32 | old_listed["berth"], new_here << 32 | new_listed["berth"], kind="sort")
    listed = np.concatenate([old_listed[kept], new_listed], dtype=CHANGE)
    excepted = np.concatenate([old.items[len(old_listed) :], new.items[len(new_listed) :]], dtype=CHANGE)
    counts = [each.lists["end_exception"] - each.lists["first_exception"] for each in (old, new)]
    source = np.concatenate([np.repeat(np.arange(len(count)), count) for count in counts])
    return _in_lists(spots, np.append(old_here[kept], new_here), listed, source, excepted)


def _by_spot(changes: Changes, spots: Spots) -> tuple[np.ndarray, np.ndarray]:
    """The spot from which each change leads, and those changes, without the exceptions."""
    lists = changes.lists[spots.first_berth[:-1]]
    here = np.repeat(np.arange(len(lists)), lists["end_change"] - lists["first_change"])
    return here, changes.items[: len(here)]


def _binding(terrain: Terrain, anyone: Terrain, spots: Spots, walks: StopWalks, inward: bool) -> np.ndarray | bool:
    """A feed's times for changes take no account of lifts and ramps, so a wheelchair needs at least its own walk."""
    if not terrain.step_free:
        return False
    here, there = spots.stop[walks.here], spots.stop[walks.there]
    binding = np.zeros(len(here), bool)
    if terrain.pathways.exist:
        binding = _uses_pathways(terrain.pathways, *((there, here) if inward else (here, there)))
    # On streets, that is so only where it must go round steps.
    pairs = np.flatnonzero(walks.wanted & ~binding)
    if terrain.has_map and len(pairs):
        own = (walks.inward if inward else walks.outward)[pairs]
        usual = anyone.ways(anyone.stops.take(here[pairs]), anyone.stops.take(there[pairs]), LONGEST, inward)
        binding[pairs] = (usual["source"] != NO_WAY) & ((own["source"] == NO_WAY) | (own["foot"] > usual["foot"]))
    return binding


def _uses_pathways(pathways: Pathways, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    by_doors = (np.diff(pathways.exits.first)[source] > 0) | (np.diff(pathways.entrances.first)[target] > 0)
    return (pathways.rows(source, target) != NONE) | by_doors


def _listed(spots: Spots, walks: StopWalks, ways: np.ndarray, binding: np.ndarray | bool) -> np.ndarray:
    listed = spots.changes_to(walks.there, ways)
    listed["rule"][walks.together], listed["binding"] = ALLOWED, binding
    return listed


def _close_impossible(changes: np.ndarray, has_no_way: np.ndarray) -> None:
    """Only a rule with a time of its own holds where there is no way to walk, and then not if that is binding."""
    changes["rule"][has_no_way & ((changes["rule"] == ALLOWED) | changes["binding"])] = FORBIDDEN


def _turned(rules: np.ndarray) -> np.ndarray:
    return records(rules.dtype, source=rules["target"], target=rules["source"], rule=rules["rule"])


def _are_mutual(rules: np.ndarray) -> bool:
    return set(rules.tolist()) == set(_turned(rules).tolist())


def _one_way(
    spots: Spots, walks: StopWalks, listed: np.ndarray, ways: np.ndarray, general: np.ndarray, exceptions: np.ndarray
) -> Changes:
    spot, count = spots.of_berth().astype(np.int64), len(spots.stop)
    pairs = walks.here * count + walks.there

    def walk_of(rules: np.ndarray) -> np.ndarray:
        return pairs.searchsorted(spot[rules["source"]] * count + spot[rules["target"]])

    listed["rule"][walk_of(general)] = general["rule"]

    excepted = listed.take(walk_of(exceptions))
    excepted["berth"], excepted["berths"], excepted["rule"] = exceptions["target"], 1, exceptions["rule"]
    has_no_way = ways["source"] == NO_WAY
    _close_impossible(excepted, has_no_way[walk_of(exceptions)])
    _close_impossible(listed, has_no_way)
    return _in_lists(spots, walks.here, listed, exceptions["source"], excepted)


def _in_lists(spots: Spots, here: np.ndarray, listed: np.ndarray, source: np.ndarray, excepted: np.ndarray) -> Changes:
    """`here` is the spot from which each listed change leads, and `source` the berth of each exception."""
    spot, count = spots.of_berth(), len(spots.stop)
    excepted = excepted.take(np.lexsort((excepted["berth"], source)))
    # Those with a rule come first, and then the nearest.
    rank = np.where(listed["rule"] == USUAL, listed["radius"].astype(np.int32) + 1, 0)
    items = np.empty(len(listed) + len(excepted), CHANGE)
    listed.take(np.argsort(here << 32 | rank, kind="stable"), out=items[: len(listed)], mode="clip")  # else it copies
    items[len(listed) :] = excepted
    first_change = group_offsets(here, count)
    first_exception = len(listed) + group_offsets(source, len(spot))
    lists = records(
        CHANGE_LIST,
        first_change=first_change[spot],
        end_change=first_change[spot + 1],
        first_exception=first_exception[:-1],
        end_exception=first_exception[1:],
    )
    return Changes(read_only(lists), read_only(items))


def station_walks(schedule: Schedule) -> Pathways:
    stops = schedule.stops
    kind, lat = stops["kind"].to_numpy(), stops["lat"].to_numpy()
    on_street = stops["on_street"].to_numpy()
    columns = StationStops(
        lat=lat,
        lon=stops["lon"].to_numpy(),
        is_platform=(kind == PLATFORM) & ~on_street,
        on_street=on_street,
        is_entrance=(kind == ENTRANCE) & ~np.isnan(lat),
        bars_wheelchairs=stops["wheelchair"].to_numpy() == NOT_ACCESSIBLE,
    )
    return build_pathways(schedule.pathways, columns)


def cut_off_platforms(schedule: Schedule, pathways: Pathways, served: np.ndarray) -> list[Problem]:
    """In a station with pathways, every platform should have a way in and a way out, unless it is on the street."""
    rows, station = schedule.pathways, schedule.stops["parent"].to_numpy()
    first_line = rows.groupby(station[rows["from_stop"]])["file_line"].min().drop(NONE, errors="ignore")
    is_open = (np.diff(pathways.exits.first) > 0) & (np.diff(pathways.entrances.first) > 0)
    cut_off = np.flatnonzero(served & np.isin(station, first_line.index) & ~is_open & ~pathways.on_street)
    if not len(cut_off):
        return []
    kind = "platform that pathways do not join to an entrance both ways, walked to from its own position"
    example = f"stop_id {schedule.stops['id'].iloc[cut_off[0]]!r}"
    return [Problem(kind, len(cut_off), "pathways.txt", int(first_line[station[cut_off[0]]]), example)]
