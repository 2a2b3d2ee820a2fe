"""Changes to the trips of one line."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd

from planner.analysis.scenarios import trips
from planner.analysis.scenarios.branches import modelled_on, slot_times, with_branches
from planner.analysis.scenarios.changes import OfHours, OfLine, SetHeadway, SetHours, SetSpeed
from planner.analysis.scenarios.days import Days
from planner.analysis.scenarios.draft import Draft
from planner.analysis.scenarios.keys import BadKey
from planner.base import limits
from planner.base.clock import clock_text
from planner.feeds.gtfs import values

_NO_END = limits.HOURS * 3600 + 1
_IN_SEAT = 4  # a transfer_type
_GAPS = 3  # between the first or last runs, whose median is the headway of added hours


class LineTrips:
    """The trips of a line that a change is about."""

    def __init__(self, draft: Draft, route_id: str, change: OfLine) -> None:
        self.draft, self.days = draft, Days(draft)
        table = draft.read("trips")
        chosen = table.lookup("route_id", [route_id]) >= 0
        if change.direction is not None:
            chosen &= trips.directions(table) == change.direction
        self.ids = trips.only_on(draft, self.days, table.text("trip_id")[chosen], self.days.on(change.days))
        self.calls = trips.calls_of(draft, self.ids)
        self.runs = trips.runs_of(draft, self.calls)

    def add_runs(self, change: OfHours, slots_for: Callable[[pd.DataFrame], list[np.ndarray]]) -> int:
        """`slots_for` is given one direction's runs on one day. Services overlap, so each kind of day is asked."""
        dates: dict[tuple[str, int], np.ndarray] = defaultdict(lambda: self.days.on(()))
        for _, one_way in with_branches(self.runs, self.calls).groupby("direction"):
            for services, kind_of_day in self.days.kinds(one_way["service_id"].unique().tolist()):
                day = one_way[one_way["service_id"].isin(services)]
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
    is_timed = (table.given("arrival_time") | table.given("departure_time"))[calls["row"]]
    for name, column in trips.TIMES.items():
        times = np.maximum(left + np.floor((calls[name].to_numpy() - left) / change.factor + 0.5).astype(int), 0)
        limits.check(times.max() / 3600, limits.HOURS, "Hours of a trip's times")
        draft.write("stop_times", calls["row"].to_numpy()[is_timed], column, trips.clocks(times[is_timed]))
    # Left in, it would mean staying seated until the next day's run.
    draft.drop("transfers", seats_before & ~_is_seat_in_time(draft, line.ids))


def _is_seat_in_time(draft: Draft, ids: list[str]) -> np.ndarray:
    """Marks the in-seat transfers from these trips to one that leaves after they arrive."""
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
