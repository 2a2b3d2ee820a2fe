"""The facts of a feed that no query changes: dated runs, in-seat links and transfer rows."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise
from zoneinfo import ZoneInfo

from .calls import DAY, HOUR, Call, read_calls, starts
from .stops import Stops
from .walks import Walks

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")

# Mode -> (basic route types, hundreds of the extended ones).
MODES = {
    "tram": ((0, 5), (9,)),
    "subway": ((1, 12), (4, 5, 6)),
    "rail": ((2,), (1, 3)),
    "bus": ((3, 11), (7, 8)),
    "coach": ((), (2,)),
    "ferry": ((4,), (10, 12)),
    "air": ((), (11,)),
    "lift": ((6,), (13,)),
    "funicular": ((7,), (14,)),
}


@dataclass(eq=False)
class Run:
    """One vehicle making a trip on one service day. Its calls are timed in Unix seconds."""

    trip: str
    day: object
    calls: list


def group(rows, key):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


class Timetable:
    def __init__(self, tables, street_map=None):
        tables = defaultdict(list, tables)
        self.zone = ZoneInfo(tables["agency"][0]["agency_timezone"])
        self.stops = Stops(tables["stops"])
        self.has_map = street_map is not None
        self.walks = {
            wheelchair: Walks(self.stops, tables["pathways"], street_map, wheelchair) for wheelchair in (False, True)
        }
        self.routes = {row["route_id"]: row for row in tables["routes"]}
        self.calendar, self.exceptions = tables["calendar"], tables["calendar_dates"]
        self.frequencies = group(tables["frequencies"], lambda row: row["trip_id"])

        stop_times = group(tables["stop_times"], lambda row: row["trip_id"])
        self.trips, self.calls = {}, {}
        for row in tables["trips"]:
            calls = read_calls(stop_times.get(row["trip_id"], []), self.stops)
            if calls and row["route_id"] in self.routes:
                self.trips[row["trip_id"]], self.calls[row["trip_id"]] = row, calls
        self.served = {call.stop for calls in self.calls.values() for call in calls}
        self.modes_at = defaultdict(set)  # by position
        for trip, calls in self.calls.items():
            for call in calls:
                self.modes_at[self.stops.position(call.stop)].add(self.mode(trip))
        self.latest = max((self.calls[t][-1].arrival + s for t in self.trips for s in self.shifts(t)), default=0)

        rows = [{**row, "transfer_type": row.get("transfer_type") or "0"} for row in tables["transfers"]]
        self.linked, self.unlinked = trip_pairs(rows, "4"), trip_pairs(rows, "5")
        self.changes = group(
            [row for row in rows if row["transfer_type"] in ("0", "1", "2", "3")],
            lambda row: (row.get("from_stop_id", ""), row.get("to_stop_id", "")),
        )

        # Searches ask these over and over. A run is compared by identity, so it must be made only once.
        self.runs_on = cache(self.runs_on)
        self.seated_links = cache(self.seated_links)
        self.rows_between = cache(self.rows_between)
        self.rule = cache(self.rule)

    def zone_at(self, place):
        if place not in self.stops.rows:  # a point is in the zone of the nearest stop with service
            (point,) = self.stops.locations(place)
            placed = [stop for stop in self.stops.rows if stop in self.served and self.stops.position(stop)]
            place = min(placed, key=lambda stop: self.stops.distance(point, stop), default=None)
        name = self.stops.zone_name(place) if place in self.stops.rows else None
        return ZoneInfo(name) if name else self.zone

    def route(self, trip):
        return self.routes[self.trips[trip]["route_id"]]

    def mode(self, trip):
        kind = int(self.route(trip)["route_type"])
        for mode, (basic, hundreds) in MODES.items():
            if kind in basic or kind // 100 in hundreds:
                return mode
        return "other"

    def services(self, day):
        text, weekday = day.strftime("%Y%m%d"), WEEKDAYS[day.weekday()]
        usual = [r for r in self.calendar if r["start_date"] <= text <= r["end_date"] and r[weekday] == "1"]
        added = [r for r in self.exceptions if r["date"] == text and r["exception_type"] == "1"]
        removed = [r for r in self.exceptions if r["date"] == text and r["exception_type"] == "2"]
        return {row["service_id"] for row in usual + added} - {row["service_id"] for row in removed}

    def shifts(self, trip):
        """What each of a day's runs adds to the trip's written times."""
        if trip not in self.frequencies:
            return [0]
        return [start - self.calls[trip][0].departure for row in self.frequencies[trip] for start in starts(row)]

    def runs_on(self, day):
        zero = int(datetime(day.year, day.month, day.day, 12, tzinfo=self.zone).timestamp()) - 12 * HOUR
        services = self.services(day)
        return [
            Run(trip, day, [delayed(call, zero + shift) for call in self.calls[trip]])
            for trip, row in self.trips.items()
            if row["service_id"] in services
            for shift in self.shifts(trip)
        ]

    def runs_between(self, start, end):
        """Every run that is under way at some moment from start to end."""
        first = datetime.fromtimestamp(start - self.latest - DAY, self.zone).date()
        last = datetime.fromtimestamp(end + DAY, self.zone).date()
        return [
            run
            for n in range((last - first).days + 1)
            for run in self.runs_on(first + timedelta(n))
            if run.calls[0].departure <= end and run.calls[-1].arrival >= start
        ]

    def seated_links(self, day):
        """Run of that service day -> the runs that its riders may stay seated into."""
        today, tomorrow = self.single_runs(day), self.single_runs(day + timedelta(1))
        links = defaultdict(list)
        for first, second in self.linked:
            if first in today and second in self.trips:
                next_day = self.calls[second][0].departure < self.calls[first][-1].arrival
                onward = (tomorrow if next_day else today).get(second)
                # Even the next day's run may have left before a very late trip ends.
                if onward and onward.calls[0].departure >= today[first].calls[-1].arrival:
                    links[today[first]].append(onward)
        in_order = sorted(today.values(), key=lambda run: run.calls[0].departure)
        for block, runs in group(in_order, lambda run: self.trips[run.trip].get("block_id")).items():
            for a, b in pairwise(runs):
                end, start = a.calls[-1], b.calls[0]
                meet = end.stop == start.stop and 0 <= start.departure - end.arrival <= 30 * 60
                if block and meet and (a.trip, b.trip) not in self.unlinked:
                    links[a].append(b)
        return dict(links)

    def single_runs(self, day):
        return {run.trip: run for run in self.runs_on(day) if run.trip not in self.frequencies}

    def continuations(self, run):
        return self.seated_links(run.day).get(run, [])

    def rows_between(self, a, b):
        """The rows about changing from stop a to stop b, whichever trips they name."""
        return [
            row
            for source in (a, self.stops.station(a))
            for target in (b, self.stops.station(b))
            for row in self.changes.get((source, target), [])
        ]

    def rule(self, from_trip, a, to_trip, b):
        """(type, minimum time) of the best matching row, or None."""
        ranked = []
        for row in self.rows_between(a, b):
            if self.matches(row, "from", from_trip) and self.matches(row, "to", to_trip):
                trips = sum(bool(row.get(f"{side}_trip_id")) for side in ("from", "to"))
                routes = sum(
                    bool(row.get(f"{side}_route_id")) and not row.get(f"{side}_trip_id") for side in ("from", "to")
                )
                platforms = (row["from_stop_id"] == a) + (row["to_stop_id"] == b)
                kind, time = int(row["transfer_type"]), row.get("min_transfer_time")
                if kind == 2 and not time:
                    kind = 0
                strictness = (1, 0, 2, 3).index(kind)
                ranked.append((trips, routes, platforms, strictness, kind, int(time) if kind == 2 else 0))
        return max(ranked)[-2:] if ranked else None

    def matches(self, row, side, trip):
        if row.get(f"{side}_trip_id"):
            return row[f"{side}_trip_id"] == trip
        return row.get(f"{side}_route_id", "") in ("", self.trips[trip]["route_id"])


def trip_pairs(rows, kind):
    return {(row.get("from_trip_id"), row.get("to_trip_id")) for row in rows if row["transfer_type"] == kind}


def delayed(call, by):
    return Call(call.stop, call.arrival + by, call.departure + by, call.pickup, call.drop_off)
