"""A line's directions and branches, and which of its runs a new one is modelled on."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from planner.feeds.gtfs.table import NONE

Branch = tuple[str, ...]  # the stations called at, in order
_NEIGHBOURS = 6  # old runs round a new one, which tell what share each branch has at that hour


def with_branches(runs: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """Adds each run's `direction`, also where the feed gives none; its `branch`; and its `lead`.

    That is the seconds by which it leaves before the commonest branch would. Branches that start apart are then
    evenly spaced from where they join.
    """
    by_trip = calls.groupby("trip_id", sort=False)
    stations = by_trip["station"].agg(tuple)
    branch, branches = pd.factorize(runs["trip_id"].map(stations))
    runs = runs.assign(branch=branch)
    elapsed = calls.assign(seconds=calls["departure"] - by_trip["departure"].transform("first"))
    elapsed = elapsed.merge(runs[["trip_id", "branch"]].drop_duplicates()).drop_duplicates(["trip_id", "station"])
    seconds = elapsed.groupby(["branch", "station"])["seconds"].median()
    lead, direction = np.zeros(len(runs), int), np.zeros(len(runs), int)
    for number, rows in enumerate(_directions(runs, list(branches))):
        main = np.bincount(branch[rows]).argmax()
        direction[rows] = number
        for each in np.unique(branch[rows]):
            if junction := next((station for station in branches[each] if station in branches[main]), None):
                lead[rows & (branch == each)] = seconds[each, junction] - seconds[main, junction]
    return runs.assign(lead=lead, direction=direction)


def modelled_on(runs: pd.DataFrame, slots: np.ndarray) -> pd.DataFrame:
    """The trip_id and start of a new run for each slot. Branches take turns, by the shares that they have in `runs`."""
    times, branch = slot_times(runs), runs["branch"].to_numpy()
    owed, last_turn = np.zeros(branch.max() + 1), np.full(branch.max() + 1, NONE)
    chosen: list[int] = []
    for slot in slots.tolist():
        nearest = np.argsort(np.abs(times - slot), kind="stable")[:_NEIGHBOURS]
        np.add.at(owed, branch[nearest], 1 / len(nearest))
        run = nearest[np.lexsort((last_turn[branch[nearest]], -owed[branch[nearest]].round(6)))[0]]
        owed[branch[run]] -= 1
        last_turn[branch[run]] = len(chosen)
        chosen.append(run)
    models = runs.iloc[chosen]
    return pd.DataFrame({"trip_id": models["trip_id"].to_numpy(), "start": slots - models["lead"].to_numpy()})


def slot_times(runs: pd.DataFrame) -> np.ndarray:
    """When the commonest branch would leave, to be at the junction when each run is."""
    return (runs["start"] + runs["lead"]).to_numpy()


def _directions(runs: pd.DataFrame, branches: list[Branch]) -> Iterator[np.ndarray]:
    """A mask of the runs for each. Where the feed does not say, the order of the stations does."""
    direction = runs["direction_id"].to_numpy()
    if (direction == NONE).any():
        leaders: list[int] = []
        followed = {}
        for each in runs["branch"].value_counts().index:
            followed[each] = next((one for one in leaders if _go_one_way(branches[each], branches[one])), each)
            if followed[each] == each:
                leaders.append(each)
        direction = runs["branch"].map(followed).to_numpy()
    return (direction == each for each in np.unique(direction))


def _go_one_way(one: Branch, other: Branch) -> bool:
    positions = [other.index(station) for station in one if station in other]
    return sum(np.sign(later - earlier) for earlier, later in pairwise(positions)) > 0
