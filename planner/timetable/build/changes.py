"""The changes from each berth: the walker's walks, under the rules of transfers.txt."""

import numpy as np

from planner.base.arrays import group_offsets, read_only, records
from planner.kernels.network import ALLOWED, CHANGE, CHANGE_LIST, USUAL, Changes
from planner.timetable.tables import BothWays, Spots, TransferRules
from planner.walking.between_stops import StopWalks, walks_between
from planner.walking.locations import Locations


def build_changes(stops: Locations, spots: Spots, rules: TransferRules) -> BothWays:
    """Every spot has a list, which leads only to spots that have service."""
    spot = spots.of_berth()
    wanted = [
        np.c_[spot[each["source"]], spot[each["target"]]] for each in (rules.general, rules.exceptions, rules.linked)
    ]
    walks = walks_between(stops.take(spots.stop), spots.served, np.concatenate(wanted))
    return BothWays(
        forward=_one_way(spots, walks, walks.outward, rules.general, rules.exceptions),
        backward=_one_way(spots, walks, walks.inward, _turned(rules.general), _turned(rules.exceptions)),
    )


def _turned(rules: np.ndarray) -> np.ndarray:
    return records(rules.dtype, source=rules["target"], target=rules["source"], rule=rules["rule"])


def _one_way(spots: Spots, walks: StopWalks, ways: np.ndarray, general: np.ndarray, exceptions: np.ndarray) -> Changes:
    spot, count = spots.of_berth(), len(spots.stop)
    pairs = walks.here * count + walks.there

    def walk_of(rules: np.ndarray) -> np.ndarray:
        return pairs.searchsorted(spot[rules["source"]] * count + spot[rules["target"]])

    listed = spots.changes_to(walks.there, ways)
    listed["rule"][walks.together] = ALLOWED
    listed["rule"][walk_of(general)] = general["rule"]

    exceptions = exceptions[np.lexsort((exceptions["target"], exceptions["source"]))]
    excepted = listed.take(walk_of(exceptions))
    excepted["berth"], excepted["berths"], excepted["rule"] = exceptions["target"], 1, exceptions["rule"]

    rank = np.where(listed["rule"] == USUAL, listed["radius"] + 1, 0)  # those with a rule first, then the nearest
    listed = listed.take(np.argsort(walks.here << 32 | rank, kind="stable"))
    first_change = group_offsets(walks.here, count)
    first_exception = len(listed) + group_offsets(exceptions["source"], len(spot))
    lists = records(
        CHANGE_LIST,
        first_change=first_change[spot],
        end_change=first_change[spot + 1],
        first_exception=first_exception[:-1],
        end_exception=first_exception[1:],
    )
    return Changes(read_only(lists), read_only(np.concatenate([listed, excepted], dtype=CHANGE)))
