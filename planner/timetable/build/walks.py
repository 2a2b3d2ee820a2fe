"""Builds the parts of a timetable that depend on how riders walk.

These are the walks inside stations (pathways.txt), the changes from each boarding point (footpaths, under the rules of
transfers.txt), and the heuristic's bounds, which rest on those changes.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from planner.base.arrays import NONE, group_offsets, read_only, records, stable_order
from planner.base.memory import release_memory
from planner.feeds.gtfs.codes import ENTRANCE, PLATFORM
from planner.feeds.gtfs.problems import FeedProblem
from planner.feeds.gtfs.schedule import Schedule
from planner.kernels.streets.graph import JOIN
from planner.kernels.transit.network import (
    ALLOWED,
    CHANGE,
    CHANGE_LIST,
    FORBIDDEN,
    NO_RULE,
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
from planner.streets.walks import NO_PATH, Locations, Pathways
from planner.timetable.build.bounds import build_bounds, build_daytime, with_changes
from planner.timetable.build.cells import build_cells
from planner.timetable.calendar import NO_DAYTIME, Calendar
from planner.timetable.hops import no_hops
from planner.timetable.rules import NOT_ACCESSIBLE
from planner.timetable.tables import (
    ANY_RIDER,
    NO_CELLS,
    BothDirections,
    StopGroups,
    TransferRules,
    Walks,
    usual_rider,
)


class BothProfiles(NamedTuple):
    """The changes of both profiles. They need no times of runs, so they can be built while the patterns are."""

    anyone: BothDirections
    step_free: BothDirections
    joins: np.ndarray  # per stop
    xyz: np.ndarray  # per stop group
    has_map: bool


def build_profile_walks(
    stops: Locations, stop_groups: StopGroups, rules: TransferRules, pathways: Pathways, streets: Streets
) -> BothProfiles:
    """With a map, `stops` must have their joins."""
    terrain, served = Terrain(stops, streets, pathways, step_free=False), stop_groups.served
    anyone = step_free = build_changes(terrain, terrain, stop_groups, rules, served)
    if not terrain.is_all_estimated:
        step_free = build_changes(
            Terrain(stops, streets, pathways, step_free=True), terrain, stop_groups, rules, served
        )
    joins = np.empty(0, JOIN) if stops.joins is None else stops.joins
    return BothProfiles(anyone, step_free, joins, stops.xyz[stop_groups.stop], streets.exist)


def build_walks(
    profiles: BothProfiles, stop_groups: StopGroups, rides: Hops, network: Network, calendar: Calendar
) -> Walks:
    """Adds the heuristic's bounds to the changes."""
    anyone, step_free, usual = profiles.anyone, profiles.step_free, usual_rider(profiles.has_map)

    def with_walks(rides: Hops, rider: Changing) -> Hops:
        """Adds both profiles' changes, since a wheelchair may have the shorter walk, along a road that others avoid."""
        hops = with_changes(rides, anyone.forward, rider, stop_groups)
        return hops if step_free is anyone else with_changes(hops, step_free.forward, rider, stop_groups)

    def bounds_for(rider: Changing) -> tuple[Bounds, Hops]:
        hops = with_walks(rides, rider)
        return build_bounds(hops, stop_groups, profiles.xyz), hops

    with ThreadPoolExecutor(1) as pool:
        for_any_rider = pool.submit(bounds_for, ANY_RIDER)
        usual_bounds, usual_hops = bounds_for(usual)
        change_hops = with_walks(no_hops(rides), usual)
        release_memory()  # the peak comes next
        usual_cells = build_cells(rides, change_hops, stop_groups, profiles.xyz)
        any_cells, daytime = NO_CELLS, NO_DAYTIME
        if len(usual_cells):
            any_cells = build_cells(rides, with_walks(no_hops(rides), ANY_RIDER), stop_groups, profiles.xyz)
        else:  # for a country, daytime bounds would double the memory and serve only the short journeys
            daytime = build_daytime(usual_bounds, usual_hops, change_hops, network, calendar, stop_groups)
        any_bounds, any_hops = for_any_rider.result()
    return Walks(
        anyone,
        step_free,
        profiles.joins,
        usual_bounds,
        any_bounds,
        usual_hops,
        any_hops,
        daytime,
        usual_cells,
        any_cells,
    )


def build_changes(
    terrain: Terrain, anyone: Terrain, stop_groups: StopGroups, rules: TransferRules, targets: np.ndarray
) -> BothDirections:
    """The changes from every stop group to the `targets` near it, and those that transfers.txt names.

    `targets` is a mask of stop groups, all with service. A rule of transfers.txt is included if both its ends have
    service and either is a target. `anyone` is the terrain with steps, with which a step-free walk is compared.
    """
    stop_group = stop_groups.of_boarding_point()

    def in_force(rules: np.ndarray) -> np.ndarray:
        here, there = stop_group[rules["source"]], stop_group[rules["target"]]
        return rules[stop_groups.served[here] & stop_groups.served[there] & (targets[here] | targets[there])]

    rules = TransferRules(*map(in_force, rules))
    wanted = [
        np.c_[stop_group[each["source"]], stop_group[each["target"]]]
        for each in (rules.general, rules.exceptions, rules.linked)
    ]
    walks = walks_between(terrain, terrain.stops.take(stop_groups.stop), targets, np.concatenate(wanted))
    listed = _general_changes(
        stop_groups, walks, walks.outward, _binding(terrain, anyone, stop_groups, walks, inward=False)
    )
    forward = _one_direction(stop_groups, walks, listed, walks.outward, rules.general, rules.exceptions)
    if walks.inward is walks.outward and _are_symmetric(rules.general) and _are_symmetric(rules.exceptions):
        return BothDirections(forward, forward)
    listed = _general_changes(
        stop_groups, walks, walks.inward, _binding(terrain, anyone, stop_groups, walks, inward=True)
    )
    backward = _one_direction(
        stop_groups, walks, listed, walks.inward, _reversed_rules(rules.general), _reversed_rules(rules.exceptions)
    )
    return BothDirections(forward, backward)


def merged(old: Changes, new: Changes, stop_groups: StopGroups) -> Changes:
    """The union of two sets of changes, which must have no exception in common.

    Where both have a change between the same two stop groups, the new change is kept.
    """
    (old_here, old_listed), (new_here, new_listed) = _by_stop_group(old, stop_groups), _by_stop_group(new, stop_groups)
    kept = ~np.isin(
        old_here << 32 | old_listed["boarding_point"], new_here << 32 | new_listed["boarding_point"], kind="sort"
    )
    listed = np.concatenate([old_listed[kept], new_listed], dtype=CHANGE)
    excepted = np.concatenate([old.items[len(old_listed) :], new.items[len(new_listed) :]], dtype=CHANGE)
    counts = [each.lists["end_exception"] - each.lists["first_exception"] for each in (old, new)]
    source = np.concatenate([np.repeat(np.arange(len(count)), count) for count in counts])
    return _as_change_lists(stop_groups, np.append(old_here[kept], new_here), listed, source, excepted)


def _by_stop_group(changes: Changes, stop_groups: StopGroups) -> tuple[np.ndarray, np.ndarray]:
    """The stop group at which each change starts, and the changes themselves. Exceptions are left out."""
    lists = changes.lists[stop_groups.first_boarding_point[:-1]]
    here = np.repeat(np.arange(len(lists)), lists["end_change"] - lists["first_change"])
    return here, changes.items[: len(here)]


def _binding(
    terrain: Terrain, anyone: Terrain, stop_groups: StopGroups, walks: StopWalks, inward: bool
) -> np.ndarray | bool:
    """Per walk: whether it is *binding*, so that no rule of transfers.txt makes the change quicker than the walk.

    A feed's times for changes take no account of lifts and ramps, so a wheelchair needs at least its own walk's time.
    """
    if not terrain.step_free:
        return False
    here, there = stop_groups.stop[walks.here], stop_groups.stop[walks.there]
    binding = np.zeros(len(here), bool)
    if terrain.pathways.exist:
        binding = _uses_pathways(terrain.pathways, *((there, here) if inward else (here, there)))
    # A walk on streets is binding only where the wheelchair must go round steps.
    pairs = np.flatnonzero(walks.wanted & ~binding)
    if terrain.has_map and len(pairs):
        own = (walks.inward if inward else walks.outward)[pairs]
        usual = anyone.footpaths(anyone.stops.take(here[pairs]), anyone.stops.take(there[pairs]), LONGEST, inward)
        binding[pairs] = (usual["source"] != NO_PATH) & (
            (own["source"] == NO_PATH) | (own["walk_seconds"] > usual["walk_seconds"])
        )
    return binding


def _uses_pathways(pathways: Pathways, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    by_doors = (np.diff(pathways.exits.first)[source] > 0) | (np.diff(pathways.entrances.first)[target] > 0)
    return (pathways.rows(source, target) != NONE) | by_doors


def _general_changes(
    stop_groups: StopGroups, walks: StopWalks, footpaths: np.ndarray, binding: np.ndarray | bool
) -> np.ndarray:
    """A CHANGE record for each walk, before transfers.txt is applied."""
    listed = stop_groups.changes_to(walks.there, footpaths)
    listed["rule"][walks.together], listed["binding"] = ALLOWED, binding
    return listed


def _forbid_impossible(changes: np.ndarray, has_no_footpath: np.ndarray) -> None:
    """Where there is no footpath, forbids the changes that need one: those that are ALLOWED or binding."""
    changes["rule"][has_no_footpath & ((changes["rule"] == ALLOWED) | changes["binding"])] = FORBIDDEN


def _reversed_rules(rules: np.ndarray) -> np.ndarray:
    return records(rules.dtype, source=rules["target"], target=rules["source"], rule=rules["rule"])


def _are_symmetric(rules: np.ndarray) -> bool:
    """Whether each rule holds the other way round too. A pair of boarding points has one rule at most."""
    onward, back = (
        each[np.argsort(each["source"].astype(np.int64) << 32 | each["target"])]
        for each in (rules, _reversed_rules(rules))
    )
    return np.array_equal(onward, back)


def _one_direction(
    stop_groups: StopGroups,
    walks: StopWalks,
    listed: np.ndarray,
    footpaths: np.ndarray,
    general: np.ndarray,
    exceptions: np.ndarray,
) -> Changes:
    """The changes for one direction of time: `listed`, under the general rules and with their exceptions."""
    stop_group, count = stop_groups.of_boarding_point().astype(np.int64), len(stop_groups.stop)
    pairs = walks.here * count + walks.there

    def walk_of(rules: np.ndarray) -> np.ndarray:
        return pairs.searchsorted(stop_group[rules["source"]] * count + stop_group[rules["target"]])

    listed["rule"][walk_of(general)] = general["rule"]

    excepted = listed.take(walk_of(exceptions))
    excepted["boarding_point"] = exceptions["target"]
    excepted["boarding_points"] = 1
    excepted["rule"] = exceptions["rule"]
    has_no_footpath = footpaths["source"] == NO_PATH
    _forbid_impossible(excepted, has_no_footpath[walk_of(exceptions)])
    _forbid_impossible(listed, has_no_footpath)
    return _as_change_lists(stop_groups, walks.here, listed, exceptions["source"], excepted)


def _as_change_lists(
    stop_groups: StopGroups, here: np.ndarray, listed: np.ndarray, source: np.ndarray, excepted: np.ndarray
) -> Changes:
    """Sorts changes and exceptions into a list per boarding point.

    `here` is the stop group at which each listed change starts, and `source` the boarding point of each exception.
    """
    stop_group, count = stop_groups.of_boarding_point(), len(stop_groups.stop)
    excepted = excepted.take(np.lexsort((excepted["boarding_point"], source)))
    # Changes with a rule come first, and then the others from the nearest on.
    rank = np.where(listed["rule"] == NO_RULE, listed["counted_metres"].astype(np.int32) + 1, 0)
    items = np.empty(len(listed) + len(excepted), CHANGE)
    # In its default mode, `take` would write to a buffer first.
    listed.take(stable_order(here * (int(rank.max(initial=0)) + 1) + rank), out=items[: len(listed)], mode="clip")
    items[len(listed) :] = excepted
    first_change = group_offsets(here, count)
    first_exception = len(listed) + group_offsets(source, len(stop_group))
    lists = records(
        CHANGE_LIST,
        first_change=first_change[stop_group],
        end_change=first_change[stop_group + 1],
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


def cut_off_platforms(schedule: Schedule, pathways: Pathways, served: np.ndarray) -> list[FeedProblem]:
    """Reports the served platforms that lack a path in or out, in stations that have pathways.

    A platform on the street needs no such path.
    """
    rows, station = schedule.pathways, schedule.stops["parent"].to_numpy()
    first_line = rows.groupby(station[rows["from_stop"]])["file_line"].min().drop(NONE, errors="ignore")
    is_open = (np.diff(pathways.exits.first) > 0) & (np.diff(pathways.entrances.first) > 0)
    cut_off = np.flatnonzero(served & np.isin(station, first_line.index) & ~is_open & ~pathways.on_street)
    if not len(cut_off):
        return []
    kind = "platform that pathways do not join to an entrance both ways, walked to from its own position"
    example = f"stop_id {schedule.stops['id'].iloc[cut_off[0]]!r}"
    return [FeedProblem(kind, len(cut_off), "pathways.txt", int(first_line[station[cut_off[0]]]), example)]
