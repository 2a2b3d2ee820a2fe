"""Turns one trip's stop_times.txt rows into its calls."""

from collections import namedtuple
from itertools import accumulate, pairwise
from math import floor

HOUR = 3600
DAY = 24 * HOUR

Call = namedtuple("Call", "stop arrival departure pickup drop_off")


def seconds(text):
    hours, minutes, rest = map(int, text.split(":"))
    return hours * HOUR + minutes * 60 + rest


def read_calls(rows, stops):
    """The trip's calls in order, or none if the trip is to be skipped."""
    rows = [row for row in rows if row.get("stop_id") in stops.rows and not is_flex(row)]
    rows.sort(key=lambda row: int(row["stop_sequence"]))
    times = given_times(rows)
    for first, last in pairwise(sorted(times)):
        if last > first + 1:
            marks = progress(rows[first : last + 1], stops)
            start, span = times[first][1], times[last][0] - times[first][1]
            for step in range(1, last - first):
                time = start + floor(span * marks[step] / marks[-1] + 0.5)
                times[first + step] = (time, time)
    calls = [
        Call(row["stop_id"], *times[i], row.get("pickup_type") != "1", row.get("drop_off_type") != "1")
        for i, row in enumerate(rows)
        if i in times
    ]
    clock = [time for call in calls for time in (call.arrival, call.departure)]
    if len(calls) < 2 or clock != sorted(clock) or (len(calls) >= 5 and clock[0] == clock[-1]):
        return []
    return calls


def is_flex(row):
    return bool(row.get("start_pickup_drop_off_window") or row.get("end_pickup_drop_off_window"))


def given_times(rows):
    """Row index -> (arrival, departure) for the rows that have a time, with midnight wraps and small slips undone."""
    times, previous = {}, 0
    for i, row in enumerate(rows):
        texts = [row[key] for key in ("arrival_time", "departure_time") if row.get(key)]
        if texts:
            arrival = mend(seconds(texts[0]), previous)
            previous = mend(seconds(texts[-1]), arrival)
            times[i] = (arrival, previous)
    return times


def mend(time, previous):
    """Undo a wrap at midnight, and raise a time that is up to five minutes before `previous` to `previous`."""
    time = unwrap(time, previous)
    return previous if 0 < previous - time <= 5 * 60 else time


def unwrap(time, previous):
    while previous - time > 12 * HOUR:
        time += DAY
    return time


def starts(window):
    """When the runs of a row of frequencies.txt leave."""
    start, end = seconds(window["start_time"]), seconds(window["end_time"])
    if end < start and end < 5 * HOUR:
        end += DAY
    return range(start, unwrap(end, start), int(window["headway_secs"]))


def progress(rows, stops):
    """How far along each row is from the first, by the best measure that all of them have."""
    if all(row.get("shape_dist_traveled") for row in rows):
        marks = [float(row["shape_dist_traveled"]) for row in rows]
        if marks == sorted(marks) and marks[-1] > marks[0]:
            return [mark - marks[0] for mark in marks]
    hops = [stops.distance(a["stop_id"], b["stop_id"]) for a, b in pairwise(rows)]
    if None not in hops and sum(hops) > 0:
        return list(accumulate(hops, initial=0))
    return range(len(rows))
