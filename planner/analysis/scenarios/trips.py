"""Reading, copying and removing a draft's trips, with the rows that refer to them. A trip is given by its id."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from planner.analysis.scenarios.draft import Draft, DraftDays
from planner.base import limits
from planner.base.arrays import NONE
from planner.base.clock import clock_text
from planner.feeds.gtfs import values
from planner.feeds.gtfs.calls import WINDOW_COLUMNS, read_calls
from planner.feeds.gtfs.on_demand import divide_stop_times
from planner.feeds.gtfs.services import read_frequencies, run_starts, window_end
from planner.feeds.gtfs.stops import read_stops
from planner.feeds.gtfs.table import Table

Ids: TypeAlias = Sequence[str] | np.ndarray | pd.Series
TIMES = {"arrival": "arrival_time", "departure": "departure_time"}
TRIP_COLUMNS = (("trips", "trip_id"), ("stop_times", "trip_id"), ("frequencies", "trip_id"))
TRIP_COLUMNS_OF_TRANSFERS = (("transfers", "from_trip_id"), ("transfers", "to_trip_id"))
_REFERENCES = (*TRIP_COLUMNS, *TRIP_COLUMNS_OF_TRANSFERS, ("attributions", "trip_id"))


def clocks(seconds: np.ndarray) -> np.ndarray:
    """The seconds as GTFS times. Each distinct value is formatted only once."""
    distinct, which = np.unique(seconds, return_inverse=True)
    return np.array(list(map(clock_text, distinct.tolist())), object)[which]


def new_trip_ids(draft: Draft, number: int) -> np.ndarray:
    return np.array(draft.new_ids("scenario", number, *_REFERENCES), object)


def calls_of(draft: Draft, trips: Ids) -> pd.DataFrame:
    """The trips' calls as the timetable will have them: trip_id, station, arrival, departure and `row`.

    `row` is the call's position in stop_times.txt.
    """
    table, stops = draft.read("stop_times"), read_stops(draft, "")
    table = divide_stop_times(table.only(table.lookup("trip_id", trips) >= 0)).timetabled
    table = table.only(table.given("stop_sequence")).distinct()
    # Ranks stand in for the sequence, so that each call tells which row it is from.
    frame = table.frame.iloc[np.argsort(table.parse("stop_sequence", values.whole, 0, np.uint32), kind="stable")]
    ranks = pd.Categorical.from_codes(np.arange(len(frame)), pd.RangeIndex(len(frame)).astype("str"))
    ids = pd.Series(np.asarray(trips), dtype="str")
    ranked = Table(table.label, frame.assign(stop_sequence=ranks), [])
    calls, positions, counts, *_ = read_calls(ranked, ranked.positions("trip_id", ids), stops)
    stations = stops["parent_id"].where(stops["parent_id"] != "", stops["id"]).to_numpy()
    return calls[["arrival", "departure"]].assign(
        trip_id=ids.to_numpy()[positions.repeat(counts)],
        station=stations[calls["stop"]],
        row=frame.index.to_numpy()[calls["sequence"]],
    )


def time_windows_of(draft: Draft, calls: pd.DataFrame) -> pd.DataFrame:
    """The on-demand rows of these calls' trips: trip_id, `row`, the WINDOW_COLUMNS, and when the trip has `left`."""
    table, left = draft.read("stop_times"), calls.groupby("trip_id")["departure"].first()
    table = table.only(table.given(WINDOW_COLUMNS[0]) & table.given(WINDOW_COLUMNS[1]))
    table = table.only(table.lookup("trip_id", left.index) >= 0)
    trip = table.lookup("trip_id", left.index)
    times = {name: table.parse(name, values.seconds, NONE) for name in WINDOW_COLUMNS}
    return pd.DataFrame({"trip_id": left.index[trip], "row": table.frame.index, "left": left.to_numpy()[trip], **times})


def runs_of(draft: Draft, calls: pd.DataFrame) -> pd.DataFrame:
    """The trip_id, service_id, direction_id and `start` of each run that these calls make, the earliest first."""
    trips = calls.groupby("trip_id", sort=False)["departure"].agg(start="first", calls="size").reset_index()
    windows = read_frequencies(draft, trips.rename(columns={"trip_id": "id"}))
    repeated, starts = run_starts(windows)
    runs = pd.concat([trips.drop(index=windows["trip"]), trips.iloc[repeated["trip"]].assign(start=starts)])
    table = draft.read("trips")
    rows = _rows_of(draft, runs["trip_id"])
    runs = runs.assign(service_id=table.text("service_id")[rows], direction_id=directions(table)[rows])
    return runs.sort_values(["start", "trip_id"], ignore_index=True)


def directions(trips: Table) -> np.ndarray:
    return trips.parse("direction_id", values.whole, NONE, bad=NONE)


def remove(draft: Draft, trips: Ids) -> None:
    for name, column in _REFERENCES:
        draft.drop(name, draft.read(name).lookup(column, trips) >= 0)
    draft.drop("translations", _translations_of(draft, trips))


def withdraw(draft: Draft, runs: pd.DataFrame, start: int, end: int) -> None:
    """Remove the runs that leave from `start` until before `end`. `runs` must hold every run of their trips."""
    is_inside = runs["start"].between(start, end, inclusive="left")
    kept, touched = set(runs.loc[~is_inside, "trip_id"]), runs.loc[is_inside, "trip_id"].unique()
    remove(draft, [trip for trip in touched if trip not in kept])

    # Cut each window of frequencies.txt into the part before `start` and the part from `end` on.
    table = draft.read("frequencies")
    mask = table.lookup("trip_id", touched) >= 0
    windows, rows = table.only(mask), draft.copy_of("frequencies", mask)
    opens, closes = (windows.parse(column, values.seconds, NONE) for column in ("start_time", "end_time"))
    closes = np.where(closes == NONE, NONE, np.array(list(map(window_end, closes, opens)), int))
    headway = windows.parse("headway_secs", values.whole, 0)
    runs_before_end = np.ceil((end - opens) / np.maximum(headway, 1)).astype(int).clip(0)
    resumes = opens + runs_before_end * headway
    has_runs = (headway > 0) & (opens != NONE)
    draft.drop("frequencies", mask)
    for first, last in ((opens, np.minimum(closes, start)), (resumes, closes)):
        part = has_runs & (first < last)
        draft.add("frequencies", rows[part].assign(start_time=clocks(first[part]), end_time=clocks(last[part])))


def add_runs(draft: Draft, calls: pd.DataFrame, runs: pd.DataFrame) -> None:
    """Add a trip for each row of `runs`: a copy of its trip_id that leaves at `start` and runs on service_id."""
    if runs.empty:
        return
    limits.check(runs["trip_id"].map(calls["trip_id"].value_counts()).sum(), limits.SCENARIO_CALLS, "Calls to add")
    runs = runs.assign(new_id=new_trip_ids(draft, len(runs)))
    trips = draft.copy_of("trips", _rows_of(draft, runs["trip_id"]))
    trips = trips.assign(trip_id=runs["new_id"].to_numpy(), service_id=runs["service_id"].to_numpy())
    trips[trips.columns.intersection(["block_id", "trip_short_name"])] = ""  # these belong to the original run only
    copies = runs.merge(calls.assign(left=calls.groupby("trip_id")["departure"].transform("first")), on="trip_id")
    rows = draft.copy_of("stop_times", copies["row"].to_numpy()).assign(trip_id=copies["new_id"])
    is_timed = (rows.reindex(columns=list(TIMES.values()), fill_value="") != "").any(axis=1)
    for name, column in TIMES.items():
        times = np.maximum(copies[name] - copies["left"] + copies["start"], 0)
        rows[column] = np.where(is_timed, clocks(times.to_numpy()), "")
    windows = runs.merge(time_windows_of(draft, calls), on="trip_id")
    window_rows = draft.copy_of("stop_times", windows["row"].to_numpy()).assign(trip_id=windows["new_id"])
    for name in WINDOW_COLUMNS:
        window_rows[name] = clocks(np.maximum(windows[name] - windows["left"] + windows["start"], 0).to_numpy())
    draft.add("trips", trips)
    draft.add("stop_times", rows)
    draft.add("stop_times", window_rows)
    _copy_translations(draft, runs["trip_id"], runs["new_id"])


def only_on(draft: Draft, days: DraftDays, trips: Ids, dates: np.ndarray) -> list[str]:
    """The ids of the trips that run on any of these dates.

    A trip that also runs on other dates is first split in two, so that changing the returned trips affects no other
    date.
    """
    services = draft.read("trips").text("service_id")[_rows_of(draft, trips)]
    ids, distinct = np.asarray(trips), pd.unique(services)
    running = [each for each in distinct if (days.of(each) & dates).any()]
    mixed = [each for each in running if (days.of(each) & ~dates).any()]
    which = pd.Index(mixed).get_indexer(services)
    whole, split = ids[pd.Index(services).isin(running) & (which < 0)], ids[which >= 0]
    if not mixed:
        return list(whole)
    copies = _duplicate(draft, split)
    for part, part_dates in ((split, ~dates), (copies, dates)):
        narrowed = np.array(days.services_for([days.of(each) & part_dates for each in mixed]), object)
        draft.write("trips", _rows_of(draft, part), "service_id", narrowed[which[which >= 0]])
    return [*whole, *copies]


def _duplicate(draft: Draft, trips: np.ndarray) -> np.ndarray:
    copies = new_trip_ids(draft, len(trips))
    for name, column in (*TRIP_COLUMNS, *TRIP_COLUMNS_OF_TRANSFERS):
        which = draft.read(name).lookup(column, trips)
        draft.add(name, draft.copy_of(name, which >= 0).assign(**{column: copies[which[which >= 0]]}))
    _copy_translations(draft, trips, copies)
    return copies


def _translations_of(draft: Draft, trips: Ids) -> np.ndarray:
    """Mark the rows of translations.txt that name one of the trips by its id."""
    table = draft.read("translations")
    return np.isin(table.text("table_name"), ("trips", "stop_times")) & (table.lookup("record_id", trips) >= 0)


def _copy_translations(draft: Draft, models: Ids, copies: Ids) -> None:
    """Give each of the `copies` the translations of its original, the trip at the same position in `models`."""
    copies_of = pd.Series(np.asarray(copies)).groupby(np.asarray(models)).agg(list)
    mask = _translations_of(draft, copies_of.index.to_numpy())
    model = draft.read("translations").lookup("record_id", copies_of.index)[mask]
    rows = draft.copy_of("translations", mask).assign(record_id=copies_of.to_numpy()[model])
    draft.add("translations", rows.explode("record_id"))


def _rows_of(draft: Draft, trips: Ids) -> np.ndarray:
    return pd.Index(draft.read("trips").text("trip_id")).get_indexer(np.asarray(trips))
