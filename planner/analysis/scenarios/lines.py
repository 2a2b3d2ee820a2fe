"""Changes to the headway, hours and speed of an existing line.

A new run is a copy of an old run, moved in time. A line may have *branches*: different sequences of stations in one
direction. New runs are spaced on the *main* branch, the one with the most runs. A *slot* is a time at which a run of
the main branch would leave.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
import pandas as pd

from planner.analysis.scenarios import trips
from planner.analysis.scenarios.changes import OfHours, OfLine, SetHeadway, SetHours, SetSpeed
from planner.analysis.scenarios.draft import Draft, DraftDays
from planner.analysis.scenarios.keys import BadKey
from planner.base import limits
from planner.base.arrays import NONE
from planner.base.clock import clock_text
from planner.feeds.gtfs import values
from planner.feeds.gtfs.calls import WINDOW_COLUMNS, are_timed

Branch = tuple[str, ...]  # the stations called at, in order
_NEIGHBOURS = 6  # how many old runs near a slot decide each branch's share at that hour
_NO_END = limits.HOURS * 3600 + 1
_IN_SEAT = 4  # a transfer_type
_GAPS = 3  # added hours take the median headway of this many gaps between the first or last runs


class LineTrips:
    """The trips of a line that a change is about."""

    def __init__(self, draft: Draft, route_id: str, change: OfLine) -> None:
        self.draft, self.days = draft, DraftDays(draft)
        table = draft.read("trips")
        chosen = table.lookup("route_id", [route_id]) >= 0
        if change.direction is not None:
            chosen &= trips.directions(table) == change.direction
        self.ids = trips.only_on(draft, self.days, table.text("trip_id")[chosen], self.days.on(change.days))
        self.calls = trips.calls_of(draft, self.ids)
        self.runs = trips.runs_of(draft, self.calls)

    def add_runs(self, change: OfHours, slots_for: Callable[[pd.DataFrame], list[np.ndarray]]) -> int:
        """Add a run in each slot that `slots_for` returns, and return how many were added.

        `slots_for` gets one direction's runs on one day. Services overlap, so it is called for each combination of
        services that run on the same day.
        """
        dates: dict[tuple[str, int], np.ndarray] = defaultdict(lambda: self.days.on(()))
        for _, one_direction in with_branches(self.runs, self.calls).groupby("direction"):
            for services, kind_of_day in self.days.kinds(one_direction["service_id"].unique().tolist()):
                day = one_direction[one_direction["service_id"].isin(services)]
                for slots in slots_for(day):
                    runs = modelled_on(day, slots)
                    for run in runs[_is_within(runs, change)].itertuples(index=False, name=None):
                        dates[run] |= kind_of_day
        new = pd.DataFrame(list(dates), columns=["trip_id", "start"])
        trips.add_runs(self.draft, self.calls, new.assign(service_id=self.days.services_for(list(dates.values()))))
        return len(new)


def set_headway(line: LineTrips, change: SetHeadway) -> None:
    runs, (start, end) = line.runs, _hours(change)
    _check_some_within(runs, change)

    def slots_for(day: pd.DataFrame) -> list[np.ndarray]:
        times = slot_times(day[_is_within(day, change)])
        if not len(times):
            return []
        first = times.min() if change.start is None else start
        return [np.arange(first, times.max() + 1 if change.end is None else end, round(change.minutes * 60))]

    line.add_runs(change, slots_for)
    trips.withdraw(line.draft, runs, start, end)


def set_hours(line: LineTrips, change: SetHours) -> None:
    runs, (start, end) = line.runs, _hours(change)
    _check_some_within(runs, change)

    def slots_for(day: pd.DataFrame) -> list[np.ndarray]:
        times, slots = np.unique(slot_times(day)), []
        if len(times) < 2 or not _is_within(day, change).any():
            return []
        if change.start is not None and day["start"].min() > start:
            gap = round(np.median(np.diff(times)[:_GAPS]))
            slots.append(np.arange(times[0] - gap, start - 1, -gap))
        if change.end is not None and day["start"].max() < end:
            gap = round(np.median(np.diff(times)[-_GAPS:]))
            slots.append(np.arange(times[-1] + gap, end, gap))
        return slots

    if not line.add_runs(change, slots_for) and _is_within(runs, change).all():
        raise BadKey("line", f"The line keeps these hours already, so nothing would change. {_span(runs)}")
    trips.withdraw(line.draft, runs, 0, start)
    trips.withdraw(line.draft, runs[runs["start"] >= start], end, _NO_END)


def set_speed(line: LineTrips, change: SetSpeed) -> None:
    if change.factor == 1:
        raise BadKey("factor", "A factor of 1 changes nothing. 1.25 is a quarter faster.")
    draft, calls, table = line.draft, line.calls, line.draft.read("stop_times")
    seats_before = _is_seat_in_time(draft, line.ids)
    left = calls.groupby("trip_id")["departure"].transform("first").to_numpy()
    is_timed = are_timed(table)[calls["row"]]
    windows = trips.time_windows_of(draft, calls)

    def at_new_speed(old: pd.Series, start: np.ndarray) -> np.ndarray:
        times = np.maximum(start + np.floor((old.to_numpy() - start) / change.factor + 0.5).astype(int), 0)
        limits.check(times.max() / 3600, limits.HOURS, "Hours of a trip's times")
        return trips.clocks(times)

    for name, column in trips.TIMES.items():
        draft.write("stop_times", calls["row"].to_numpy()[is_timed], column, at_new_speed(calls[name], left)[is_timed])
    if len(windows):
        for column in WINDOW_COLUMNS:
            times = at_new_speed(windows[column], windows["left"].to_numpy())
            draft.write("stop_times", windows["row"].to_numpy(), column, times)
    # An in-seat transfer that now arrives too late would mean staying seated until the next day's run.
    draft.drop("transfers", seats_before & ~_is_seat_in_time(draft, line.ids))


def _is_seat_in_time(draft: Draft, ids: list[str]) -> np.ndarray:
    """Mark the in-seat transfers from these trips where the first trip arrives by the time the second leaves."""
    table = draft.read("transfers")
    marks = (table.lookup("from_trip_id", ids) >= 0) & (table.parse("transfer_type", values.whole, 0) == _IN_SEAT)
    ends = [pd.Series(table.text(f"{side}_trip_id")[marks]) for side in ("from", "to")]
    by_trip = trips.calls_of(draft, np.union1d(*ends)).groupby("trip_id")
    marks[marks.copy()] = ends[0].map(by_trip["arrival"].last()) <= ends[1].map(by_trip["departure"].first())
    return marks


def _hours(change: OfHours) -> tuple[int, int]:
    return change.start or 0, _NO_END if change.end is None else change.end


def _is_within(runs: pd.DataFrame, change: OfHours) -> pd.Series:
    return runs["start"].between(*_hours(change), inclusive="left")


def _check_some_within(runs: pd.DataFrame, change: OfHours) -> None:
    if not _is_within(runs, change).any():
        key = "end" if change.start is None else "start"
        raise BadKey(key, f"No run of the line leaves in these hours. {_span(runs)}")


def _span(runs: pd.DataFrame) -> str:
    return f"Its runs leave from {clock_text(runs['start'].min())} to {clock_text(runs['start'].max())}."


def with_branches(runs: pd.DataFrame, calls: pd.DataFrame) -> pd.DataFrame:
    """Add each run's `direction` (inferred if the feed gives none), `branch` and `lead`.

    The lead is how many seconds before its slot a run leaves. If a branch takes 10 minutes to reach the station where
    it joins the main branch, and the main branch takes 4, the lead is 6 minutes. Evenly spaced slots thus give evenly
    spaced vehicles from that station on.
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
            if shared := next((station for station in branches[each] if station in branches[main]), None):
                lead[rows & (branch == each)] = seconds[each, shared] - seconds[main, shared]
    return runs.assign(lead=lead, direction=direction)


def modelled_on(runs: pd.DataFrame, slots: np.ndarray) -> pd.DataFrame:
    """For each slot, the trip_id to copy and the new run's start.

    Branches take turns by smooth weighted round-robin, weighted by their shares of the old runs nearest to the slot.
    """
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
    """Each run's slot: when a run of the main branch would leave, to reach their first shared station with it."""
    return (runs["start"] + runs["lead"]).to_numpy()


def _directions(runs: pd.DataFrame, branches: list[Branch]) -> Iterator[np.ndarray]:
    """A mask of the runs for each direction. If any direction_id is missing, the order of the stations decides."""
    direction = runs["direction_id"].to_numpy()
    if (direction == NONE).any():
        leaders: list[int] = []
        followed = {}
        for each in runs["branch"].value_counts().index:
            followed[each] = next((one for one in leaders if _same_direction(branches[each], branches[one])), each)
            if followed[each] == each:
                leaders.append(each)
        direction = runs["branch"].map(followed).to_numpy()
    return (direction == each for each in np.unique(direction))


def _same_direction(one: Branch, other: Branch) -> bool:
    """Whether two branches call at their shared stations mostly in the same order."""
    positions = [other.index(station) for station in one if station in other]
    return sum(np.sign(later - earlier) for earlier, later in pairwise(positions)) > 0
