"""Scenario changes applied directly to a feed's rows, one date at a time, and random changes to apply."""

import math
from collections import Counter
from copy import deepcopy
from datetime import datetime, timedelta
from itertools import count
from random import Random
from statistics import median

from .calls import HOUR, seconds
from .random_feeds import clock
from .timetable import WEEKDAYS

TIMES = ("arrival_time", "departure_time")


class ByHand:
    """A copy of a feed's tables, with a method for each kind of scenario change."""

    def __init__(self, tables):
        self.tables = deepcopy(tables)
        self.numbers = count()
        first = datetime.strptime(tables["calendar"][0]["start_date"], "%Y%m%d")
        self.dates = [first + timedelta(n) for n in range(9)]

    def calls(self, trip):
        rows = [row for row in self.tables["stop_times"] if row["trip_id"] == trip["trip_id"]]
        return sorted(rows, key=lambda row: int(row["stop_sequence"]))

    def trips(self, line, direction=None):
        rows = [row for row in self.tables["trips"] if row["route_id"] == line]
        return [row for row in rows if direction is None or row.get("direction_id") == str(direction)]

    def windows(self, trip):
        return [row for row in self.tables["frequencies"] if row["trip_id"] == trip["trip_id"]]

    def starts(self, trip):
        spans = [(seconds(w["start_time"]), seconds(w["end_time"]), int(w["headway_secs"])) for w in self.windows(trip)]
        return [time for span in spans for time in range(*span)] or [seconds(self.calls(trip)[0]["departure_time"])]

    def runs_on(self, trip, day):
        own = [row for row in self.tables["calendar_dates"] if row["service_id"] == trip["service_id"]]
        if exception := [row for row in own if row["date"] == f"{day:%Y%m%d}"]:
            return exception[0]["exception_type"] == "1"
        weeks = [row for row in self.tables["calendar"] if row["service_id"] == trip["service_id"]]
        return any(row[WEEKDAYS[day.weekday()]] == "1" for row in weeks)

    def day_runs(self, trips, day):
        runs = [(start, trip) for trip in trips if self.runs_on(trip, day) for start in self.starts(trip)]
        return sorted(runs, key=lambda run: (run[0], run[1]["trip_id"]))

    def all_runs(self):
        runs = ((day, run) for day in self.dates for run in self.day_runs(self.tables["trips"], day))
        return sorted((day, start, trip["route_id"]) for day, (start, trip) in runs)

    def service(self, days):
        name = f"H{len(self.tables['calendar_dates'])}"
        self.tables["calendar_dates"] += [
            {"service_id": name, "date": f"{day:%Y%m%d}", "exception_type": "1"} for day in days
        ]
        return name

    def drop(self, trip):
        for name in ("trips", "stop_times", "frequencies", "transfers"):
            self.tables[name] = [row for row in self.tables[name] if trip["trip_id"] not in row.values()]

    def copy_nearest(self, runs, start, day):
        trip = min(runs, key=lambda run: abs(run[0] - start))[1]
        calls, new_id = self.calls(trip), f"N{next(self.numbers)}"
        shift = start - seconds(calls[0]["departure_time"])
        self.tables["trips"].append(trip | {"trip_id": new_id, "block_id": "", "service_id": self.service([day])})
        for row in calls:
            times = {name: row[name] and clock(seconds(row[name]) + shift) for name in TIMES}
            self.tables["stop_times"].append(row | times | {"trip_id": new_id})

    def keep_runs(self, trip, is_kept):
        kept = list(filter(is_kept, self.starts(trip)))
        if not kept:
            self.drop(trip)
        elif windows := self.windows(trip):
            self.tables["frequencies"] = [row for row in self.tables["frequencies"] if row not in windows] + [
                windows[0] | {"start_time": clock(start), "end_time": clock(start + 1)} for start in kept
            ]

    def remove_line(self, line, days=WEEKDAYS):
        for trip in self.trips(line):
            if left := [day for day in self.dates if self.runs_on(trip, day) and WEEKDAYS[day.weekday()] not in days]:
                trip["service_id"] = self.service(left)
            else:
                self.drop(trip)

    def remove_stop(self, stop):
        platforms = [stop, *(row["stop_id"] for row in self.tables["stops"] if row.get("parent_station") == stop)]
        for row in self.tables["stop_times"]:
            if row["stop_id"] in platforms:
                row.update(pickup_type="1", drop_off_type="1")

    def set_speed(self, line, factor):
        in_time = list(filter(self.is_seat_in_time, self.tables["transfers"]))
        for calls in map(self.calls, self.trips(line)):
            start = seconds(calls[0]["departure_time"])
            for row, name in ((row, name) for row in calls for name in TIMES if row[name]):
                row[name] = clock(start + math.floor((seconds(row[name]) - start) / factor + 0.5))
        rows = self.tables["transfers"]
        self.tables["transfers"] = [row for row in rows if row not in in_time or self.is_seat_in_time(row)]

    def is_seat_in_time(self, row):
        if row["transfer_type"] != "4":
            return False
        first, second = (self.calls({"trip_id": row[f"{side}_trip_id"]}) for side in ("from", "to"))
        return seconds(first[-1]["arrival_time"]) <= seconds(second[0]["departure_time"])

    def set_headway(self, line, minutes, start, end, direction):
        trips, start, end = self.trips(line, direction), seconds(start), seconds(end)
        for day in self.dates:
            runs = self.day_runs(trips, day)
            if any(start <= time < end for time, _ in runs):
                for time in range(start, end, minutes * 60):
                    self.copy_nearest(runs, time, day)
        for trip in trips:
            self.keep_runs(trip, lambda time: not start <= time < end)

    def set_hours(self, line, start, end, direction):
        trips, start, end = self.trips(line, direction), seconds(start), seconds(end)
        for day in self.dates:
            runs = self.day_runs(trips, day)
            times = sorted({time for time, _ in runs})
            gaps = [later - time for time, later in zip(times, times[1:], strict=False)]
            if gaps and any(start <= time < end for time in times):
                early, late = round(median(gaps[:3])), round(median(gaps[-3:]))
                for time in (*range(times[0] - early, start - 1, -early), *range(times[-1] + late, end, late)):
                    self.copy_nearest(runs, time, day)
        for trip in trips:
            self.keep_runs(trip, lambda time: start <= time < end)

    def add_line(self, name, stops, headway_minutes, hop_minutes, start, end, days):
        self.tables["routes"].append({"route_id": name, "route_short_name": name, "route_type": "3", "agency_id": "A"})
        service, ids = self.service([day for day in self.dates if WEEKDAYS[day.weekday()] in days]), []
        for stop in stops:
            if not isinstance(stop, str):
                self.tables["stops"].append({"stop_id": f"{name}{stop}", "stop_lat": stop[0], "stop_lon": stop[1]})
            ids.append(stop if isinstance(stop, str) else f"{name}{stop}")
        for direction in (1, -1):
            trip_id, time = f"{name}{direction}", 0
            self.tables["trips"].append({"route_id": name, "service_id": service, "trip_id": trip_id})
            window = {"start_time": start, "end_time": end, "headway_secs": str(headway_minutes * 60)}
            self.tables["frequencies"].append({"trip_id": trip_id, **window})
            for sequence, (stop, hop) in enumerate(zip(ids[::direction], [0, *hop_minutes[::direction]], strict=True)):
                time += hop * 60
                call = {"trip_id": trip_id, "stop_id": stop, "stop_sequence": str(sequence)}
                self.tables["stop_times"].append(call | dict.fromkeys(TIMES, clock(time)))


def mark_directions(tables):
    """The trips of each line's commonest branch get direction 0, and the others 1."""
    hand = ByHand(tables)
    paths = {row["trip_id"]: tuple(call["stop_id"] for call in hand.calls(row)) for row in tables["trips"]}
    for row in tables["trips"]:
        commonest = Counter(paths[each["trip_id"]] for each in hand.trips(row["route_id"])).most_common(1)[0][0]
        row["direction_id"] = str(int(paths[row["trip_id"]] != commonest))


def random_changes(tables, seed):
    """A change of each kind, as its name and keys, in a random order. Some may be about the same line."""
    rng, hand = Random(f"changes {seed}"), ByHand(tables)
    removed, *lines = rng.sample([row["route_id"] for row in tables["routes"]], 3)
    days = rng.choice((WEEKDAYS, rng.sample(WEEKDAYS, 4)))
    call = rng.choice(
        [row for row in tables["stop_times"] if row["pickup_type"] != "1" and row["stop_sequence"] != "0"]
    )
    stop = next(row for row in tables["stops"] if row["stop_id"] == call["stop_id"])

    def hours(line):
        time = rng.choice([start for trip in hand.trips(line, 0) for start in hand.starts(trip)])
        start, end = max(time - rng.choice((0, 600, 1500)), 0), time + rng.choice((1, 900, 1800))
        return {"line": line, "start": clock(start), "end": clock(end), "direction": 0}

    served = sorted({row["stop_id"] for row in tables["stop_times"]})
    stops = [*rng.sample(served, 3), (round(60 + rng.random() / 50, 5), round(25 + rng.random() / 25, 5))]
    rng.shuffle(stops)
    rush = seconds(call["arrival_time"] or "08:00:00") // HOUR % 24 * HOUR
    new = {"hop_minutes": [rng.randint(1, 6) for _ in stops[1:]], "start": clock(rush), "end": clock(rush + 2 * HOUR)}
    changes = [
        ("remove_line", {"line": removed, "days": days}),
        ("set_speed", {"line": rng.choice(lines), "factor": rng.choice((0.5, 0.8, 1.3, 2))}),
        ("set_headway", {**hours(lines[0]), "minutes": rng.choice((4, 7, 20))}),
        ("set_hours", hours(lines[1])),
        ("add_line", {"name": "X", "stops": stops, "headway_minutes": 25, "days": rng.sample(WEEKDAYS, 5), **new}),
    ]
    rng.shuffle(changes)
    return [
        ("remove_stop", {"stop": rng.choice((stop["parent_station"] or stop["stop_id"], stop["stop_id"]))}),
        *changes,
    ]
