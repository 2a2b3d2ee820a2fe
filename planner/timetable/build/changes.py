"""The changes from each berth: the walker's walks, under the rules of transfers.txt."""

import numpy as np

from planner.base.arrays import NONE, group_offsets, read_only, records
from planner.kernels.transit.network import ALLOWED, CHANGE, CHANGE_LIST, FORBIDDEN, USUAL, Changes
from planner.streets.between_stops import StopWalks, walks_between
from planner.streets.pathways import Pathways
from planner.streets.search import LONGEST
from planner.streets.terrain import Terrain
from planner.streets.ways import NO_WAY
from planner.timetable.tables import BothWays, Spots, TransferRules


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
