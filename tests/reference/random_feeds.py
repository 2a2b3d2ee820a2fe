"""Small, dense and awkward feeds, and queries on them. One seed always gives the same result."""

from collections import namedtuple
from datetime import date, datetime, timedelta
from random import Random

from .calls import DAY, HOUR, seconds
from .stops import Stops
from .timetable import WEEKDAYS

# The middle of a feed's calendar: a plain day, and the days of both clock changes in Helsinki.
MIDDLE_DAYS = (date(2026, 3, 4), date(2026, 3, 29), date(2026, 10, 25))
ROUTE_TYPES = (3, 3, 3, 700, 0, 900, 1, 401, 2, 109, 4, 200, 1700)
MODE_NAMES = ("tram", "subway", "metro", "rail", "train", "ferry", "coach", "other")
METRE = 1 / 111_195  # In degrees of latitude; at 60 degrees north a metre east is twice that.

# Times are (arrival, departure) pairs, and the row is the one in trips.txt.
Trip = namedtuple("Trip", "id row stops times")


def random_feed(seed):
    return FeedMaker(Random(seed)).make()


def miswrite_times(tables, seed):
    """Add the mistakes of real feeds: times that go backwards, and times and windows that wrap at midnight."""
    rng, previous = Random(f"slips {seed}"), {}
    for row in sorted(tables["stop_times"], key=lambda row: int(row["stop_sequence"])):
        for key in ("arrival_time", "departure_time") if row["arrival_time"] else ():
            time, before = seconds(row[key]), previous.get(row["trip_id"])
            previous[row["trip_id"]] = time
            if before is not None and rng.random() < 0.04:
                row[key] = clock(max(before - rng.choice((1, 60, 60, 300, 300, 301)), 0))
            elif before is not None and rng.random() < 0.3:
                row[key] = clock(time % DAY)
    for row in tables["frequencies"]:
        start = rng.choice((11, 22, 23)) * HOUR + seconds(row["start_time"]) % HOUR
        row["start_time"], row["end_time"] = clock(start), clock(rng.choice((0, HOUR)))
    return tables


def clock(time):
    return f"{time // HOUR:02}:{time // 60 % 60:02}:{time % 60:02}"


class FeedMaker:
    def __init__(self, rng, sides=(1500, 4000, 8000)):
        self.rng, self.pick, self.sides = rng, rng.choice, sides
        names = "agency stops routes calendar calendar_dates trips stop_times frequencies transfers"
        self.tables = {name: [] for name in names.split()}
        self.grid = self.pick((60, 60, 120, 300))
        self.rush = self.pick((0, 2, 8, 8, 15, 23)) * HOUR
        self.size = min(rng.randint(10, 55), 40)
        self.trips, self.parents, self.lines = [], {}, {}

    def chance(self, probability):
        return self.rng.random() < probability

    def add(self, table, **values):
        self.tables[table].append({key: str(value) for key, value in values.items()})
        return self.tables[table][-1]

    def make(self):
        agency = {"agency_name": "Random", "agency_url": "https://example.org"}
        self.add("agency", agency_id="A", agency_timezone="Europe/Helsinki", **agency)
        self.add_stops()
        self.add_services()
        self.add_lines()
        self.add_trips()
        for trip in self.rng.sample(self.trips, self.pick((0, 0, 1, 2))):
            self.add_frequencies(trip)
        for _ in range(self.pick((0, 4, 12, 30))):
            self.add_change()
        for _ in range(self.pick((0, 0, 10, 40))):
            self.add_timed_change()
        for _ in range(self.pick((0, 1, 3))):
            self.add_link(self.pick((4, 4, 5)), *self.rng.sample(self.trips, 2))
        for name in ("trips", "stop_times", "transfers"):
            self.rng.shuffle(self.tables[name])
        return self.tables

    def add_stop(self, stop, north, east, **values):
        position = (f"{60 + north * METRE:.6f}", f"{25 + 2 * east * METRE:.6f}")
        lat, lon = self.pick((("", ""), (0, 0))) if self.chance(0.07) else position
        values["wheelchair_boarding"] = self.pick(("", "", "", 0, 1, 1, 2))
        values["stop_timezone"] = "Europe/Stockholm" if self.chance(0.08) else ""
        self.add("stops", stop_id=stop, stop_name=f"Stop {stop}", stop_lat=lat, stop_lon=lon, **values)

    def add_stops(self):
        wanted, side = self.rng.randint(6, 14), self.pick(self.sides)
        self.stops = []
        while len(self.stops) < wanted:
            reach = 100_000 if self.chance(0.06) else side
            north, east = self.rng.uniform(0, reach), self.rng.uniform(0, reach)
            parent = self.pick(("", "", "", f"P{len(self.stops)}", f"P{len(self.stops)}", "MISSING"))
            if parent.startswith("P"):
                self.add_stop(parent, north, east, location_type=1)
            for _ in range(min(self.pick((1, 1, 1, 1, 2, 2, 3)), wanted - len(self.stops))):
                stop, spread = f"S{len(self.stops)}", self.pick((0, 0, 40, 200, 450))
                offsets = [value + self.rng.uniform(-spread, spread) for value in (north, east)]
                self.add_stop(stop, *offsets, location_type=self.pick(("", 0)), parent_station=parent)
                self.stops.append(stop)
                if parent.startswith("P"):
                    self.parents[stop] = parent

    def add_services(self):
        middle = self.pick(MIDDLE_DAYS)
        days = [f"{middle + timedelta(n):%Y%m%d}" for n in range(-4, 5)]
        for service, share in (("DAILY", 1), ("MOST", 0.7), ("SOME", 0.5)):
            weekdays = {name: int(self.chance(share)) for name in WEEKDAYS}
            self.add("calendar", service_id=service, **weekdays, start_date=days[0], end_date=days[-1])
            for day in self.rng.sample(days, self.pick((0, 0, 1) if share == 1 else (1, 2))):
                self.add("calendar_dates", service_id=service, date=day, exception_type=self.pick((1, 2)))
        for day in self.rng.sample(days, 4):
            self.add("calendar_dates", service_id="DATES", date=day, exception_type=1)

    def add_lines(self):
        # The first lines are pieces of one ring, so that most stops are joined but few directly.
        ring = self.rng.sample(self.stops, len(self.stops))
        paths, at = [], 0
        while at < len(ring):
            hops = self.pick((1, 2, 2, 3))
            paths.append((ring * 2)[at : at + hops + 1])
            at += hops
        for _ in range(self.rng.randint(1, 2)):
            path = self.rng.sample(self.stops, self.rng.randint(2, 5))
            paths.append([*path, self.pick(path[:-1])] if self.chance(0.4) else path)
        for n, path in enumerate(paths):
            names = {"route_id": f"R{n}", "route_short_name": f"L{n % 5}"}
            self.add("routes", **names, agency_id="A", route_type=self.pick(ROUTE_TYPES))
            self.lines[f"R{n}"] = path

    def add_trips(self):
        for route, path in self.lines.items():
            self.add_trip(route, path, self.start_time(), service="DAILY")
        if self.chance(0.4):
            route = self.pick(list(self.lines))
            for hour in range(self.pick((0, 1, 3)), 28, self.pick((4, 6))):
                self.add_trip(route, self.lines[route], hour * HOUR + self.steps(10))
        while len(self.trips) < self.size:
            if self.chance(0.3):
                self.add_successors(self.pick(self.trips))
            else:
                route = self.pick(list(self.lines))
                path = self.lines[route]
                self.add_trip(route, path[::-1] if self.chance(0.25) else path, self.start_time())

    def steps(self, most):
        return self.grid * self.rng.randint(0, most)

    def start_time(self):
        return self.rush + self.steps(30) + self.pick((0,) * 18 + (DAY, 2 * DAY))

    def add_trip(self, route, stops, start, service=None):
        if len(self.trips) >= self.size:
            return None
        row = self.add(
            "trips",
            route_id=route,
            service_id=service or self.pick(("DAILY", "DAILY", "DAILY", "MOST", "SOME", "DATES")),
            trip_id=f"T{len(self.trips)}",
            block_id="",
            wheelchair_accessible=self.pick(("", "", 0, 1, 1, 1, 1, 2)),
        )
        # Each trip has its own pace, so trips of a line overtake.
        pace, times, time = self.pick((1, 3, 3, 8)), [], start
        for _ in stops:
            dwell = self.steps(2) if times and self.chance(0.2) else 0
            times.append((time, time + dwell))
            time += dwell + self.steps(pace) + self.pick((0,) * 60 + (1, 59, 59, 13 * HOUR))
        self.trips.append(Trip(row["trip_id"], row, stops, times))
        self.add_stop_times(self.trips[-1])
        return self.trips[-1]

    def add_stop_times(self, trip):
        flags = ("", "", 0, 1, 2, 3) if self.chance(0.25) else ("",)
        for i, (stop, (arrival, departure)) in enumerate(zip(trip.stops, trip.times, strict=True)):
            untimed = 0 < i < len(trip.stops) - 1 and self.chance(0.03)
            self.add(
                "stop_times",
                trip_id=trip.id,
                arrival_time="" if untimed else clock(arrival),
                departure_time="" if untimed else clock(departure),
                stop_id=stop,
                stop_sequence=5 * i,
                pickup_type=self.pick(flags),
                drop_off_type=self.pick(flags),
            )

    def add_successors(self, first):
        """Add trips that the vehicle may continue as: by block, where the day decides which, or by type 4 rows."""
        by_block = self.chance(0.55)
        for service in self.pick(((None,), (first.row["service_id"],), ("SOME", "DAILY"))):
            stop = first.stops[-1] if self.chance(0.8) else self.pick(self.stops)
            route = self.pick([r for r, path in self.lines.items() if stop in path[:-1]] or list(self.lines))
            path = self.lines[route]
            stops = path[path.index(stop) :] if stop in path[:-1] else [stop, *path]
            start = first.times[-1][0] + self.pick((0, 0, self.grid, self.steps(5), 1800, 1801))
            if not by_block and start >= DAY and self.chance(0.7):
                start -= DAY
            second = self.add_trip(route, stops, start, service)
            if second and by_block:
                self.join_block(first, second)
            elif second:
                self.add_link(4, first, second)
                if self.chance(0.3):
                    self.add_link(4, self.pick(self.trips[:-1]), second)

    def join_block(self, first, second):
        block = first.row["block_id"] = first.row["block_id"] or f"B{first.id}"
        # Two trips that start together would leave the block's order open.
        if all(trip.times[0][1] != second.times[0][1] for trip in self.trips if trip.row["block_id"] == block):
            second.row["block_id"] = block
            if self.chance(0.2):
                self.add_link(5, first, second)

    def add_link(self, kind, first, second):
        stops = {"from_stop_id": first.stops[-1], "to_stop_id": second.stops[0]} if self.chance(0.5) else {}
        self.add("transfers", **stops, transfer_type=kind, from_trip_id=first.id, to_trip_id=second.id)

    def add_frequencies(self, trip):
        start = self.start_time()
        for _ in range(self.pick((1, 1, 2))):
            headway = self.pick((300, 450, 600, 1800, 5 * HOUR))
            end = start + headway * self.rng.randint(1, 4) + self.pick((0, 0, 1, 200))
            window = {"start_time": clock(start), "end_time": clock(end), "headway_secs": headway}
            self.add("frequencies", trip_id=trip.id, **window, exact_times=self.pick(("", 0, 1)))
            start = end + self.pick((0, HOUR))

    def add_change(self):
        """Add transfers.txt rows about one change that some rider could make. Several rows may compete for it."""
        first = self.pick(self.trips)
        a = self.pick(first.stops[1:])
        siblings = [stop for stop, parent in self.parents.items() if parent == self.parents.get(a)]
        b = self.pick((a, a, self.pick(siblings or [a]), self.pick(self.stops)))
        second = self.pick([trip for trip in self.trips if b in trip.stops[:-1]] or self.trips)
        for _ in range(self.pick((1, 1, 2, 3))):
            kind = self.pick(("", 0, 1, 1, 2, 2, 2, 3, 3))
            time = self.pick(("", 0, 30, 60, 120, 300, 900)) if kind == 2 or self.chance(0.1) else ""
            sides = self.side("from", first, a) | self.side("to", second, b)
            self.add("transfers", **sides, transfer_type=kind, min_transfer_time=time)

    def side(self, side, trip, stop):
        values = {f"{side}_stop_id": self.parents.get(stop, stop) if self.chance(0.4) else stop}
        for key in self.pick(((), (), (), ("route_id",), ("route_id",), ("trip_id",), ("route_id", "trip_id"))):
            values[f"{side}_{key}"] = trip.row[key]
        return values

    def add_timed_change(self):
        first = self.pick(self.trips)
        i = self.rng.randrange(1, len(first.stops))
        anywhere = self.chance(0.2)
        onward = [
            (trip, stop)
            for trip in self.trips
            for stop, (_, departure) in zip(trip.stops[:-1], trip.times, strict=False)
            if (anywhere or stop == first.stops[i]) and -60 <= departure - first.times[i][0] <= 900
        ]
        if onward:
            second, stop = self.pick(onward)
            trips = {"from_trip_id": first.id, "to_trip_id": second.id}
            self.add("transfers", from_stop_id=first.stops[i], to_stop_id=stop, transfer_type=1, **trips)


def random_queries(tables, seed, n, points=False):
    """A list of n random (origin, destination, options), for a feed made by `random_feed`."""
    rng, stops = Random(f"queries {seed}"), Stops(tables["stops"])
    served = {place: trips_around(tables, stops, place) for place in stops.rows}
    queries = []
    for _ in range(n):
        # Left to chance, most pairs would be a walk or one ride apart.
        pairs = [rng.sample(list(stops.rows), 2) for _ in range(rng.choice((1, 4, 12, 12)))]
        ends = min(pairs, key=lambda pair: len(served[pair[0]] & served[pair[1]]))
        if rng.random() < 0.02:
            ends[1] = ends[0]
        options = random_time(tables, rng) | random_options(tables, rng)
        if points:
            ends = [point_near(stops, end, rng) if rng.random() < 0.4 else end for end in ends]
            if rng.random() < 0.5:
                options["max_access"] = rng.choice((100, 400, 2000, 5000))
        queries.append((*ends, options))
    return queries


def trips_around(tables, stops, place):
    """The trips that call at the place or close to it."""
    close = {
        stop
        for stop in stops.rows
        for location in stops.locations(place)
        if stop == location
        or stops.parent(stop) == stops.parent(location) != ""
        or ((metres := stops.distance(stop, location)) is not None and metres <= 400)
    }
    return {row["trip_id"] for row in tables["stop_times"] if row["stop_id"] in close}


def point_near(stops, stop, rng):
    lat, lon = stops.position(stop) or (60, 25)
    spread = rng.choice((0, 100, 700)) * METRE
    return f"{lat + rng.uniform(-spread, spread):.6f},{lon + 2 * rng.uniform(-spread, spread):.6f}"


def random_time(tables, rng):
    """A time close to some call, on a day close to the middle of the calendar."""
    first_day = datetime.strptime(tables["calendar"][0]["start_date"], "%Y%m%d")
    day = first_day + timedelta(rng.choice((0, 2, 3, 3, 3, 4, 4, 4, 4, 5, 6, 8)))
    time = seconds(rng.choice([row["arrival_time"] for row in tables["stop_times"] if row["arrival_time"]]))
    slack = rng.choice((0, 0, -1, 1, 600, 1800, HOUR, HOUR, 2 * HOUR, rng.randrange(DAY)))
    key, sign = rng.choice((("depart", -1), ("arrive_by", 1)))
    offset = rng.choice(("",) * 8 + ("+02:00", "+00:00"))
    return {key: (day + timedelta(seconds=time % DAY + sign * slack)).isoformat() + offset}


def random_options(tables, rng):
    route = rng.choice(tables["routes"])
    choices = {
        "walk_speed": (0.3, rng.choice((0.5, 0.9, 2, 3))),
        "max_walk": (0.4, rng.choice((0, 0, 100, 250, 700, 1000))),
        "transfer_time": (0.45, rng.choice((0, 0, 0, 30, 120, 300))),
        "transfer_margin": (0.2, rng.choice((1, 60, 120, 600))),
        "max_transfers": (0.2, rng.choice((0, 1, 1, 2, 3))),
        "modes": (0.1, ["bus", *rng.sample(MODE_NAMES, 4)]),
        "wheelchair": (0.12, True),
        "avoid_lines": (0.1, [route[rng.choice(("route_id", "route_short_name"))]]),
    }
    options = {name: value for name, (share, value) in choices.items() if rng.random() < share}
    return {"within": rng.choice((2, 4, 8, 24, 30, 30, 48, 48, 72, 72)), **options}
