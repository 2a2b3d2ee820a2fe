"""Small towns with every kind of on-demand service, and queries on them. One seed always gives the same result."""

import json
from collections import defaultdict
from datetime import datetime, time, timedelta
from itertools import pairwise
from math import cos, radians, sin, tau
from random import Random
from zoneinfo import ZoneInfo

from .calls import DAY, HOUR
from .random_feeds import METRE, MIDDLE_DAYS, FeedMaker, clock
from .tables import write
from .timetable import WEEKDAYS

# What a town's feeds hold: "mixed" has fixed lines too, "stops" has none, and "zones" has not even stops.txt.
LAYOUTS = (
    ["mixed"],
    ["mixed"],
    ["mixed", "zones"],
    ["mixed"],
    ["stops"],
    ["mixed"],
    ["stops", "mixed"],
    ["zones"],
    ["mixed"],
    ["mixed", "mixed"],
)
EQUATOR = 0.01  # degrees; a town just north of it has no stop at 0,0
SERVICES = ("DAILY", "DAILY", "DAILY", "DAILY", "MOST", "SOME", "DATES")


class Town:
    """One or two feeds on the same ground. `tables` holds them as one, with ids as the planner gives them."""

    def __init__(self, seed):
        self.seed, rng = seed, Random(f"town {seed}")
        self.day = rng.choice(MIDDLE_DAYS)
        self.rush = rng.choice((1, 8, 8, 15, 23, 23)) * HOUR
        self.latitude = rng.choice((EQUATOR, 60, -35))
        self.side = rng.choice((3000, 6000, 9000))
        self.layouts = LAYOUTS[seed % len(LAYOUTS)]
        self.feeds = {
            name: OnDemandFeedMaker(rng, self, layout).make() for name, layout in zip("ab", self.layouts, strict=False)
        }
        self.tables = self.feeds["a"] if len(self.feeds) == 1 else merged(self.feeds)

    def position(self, north, east):
        """(lat, lon) of a place given in metres from the town's corner."""
        lat, lon = self.latitude + north * METRE, 25 + east * METRE / cos(radians(self.latitude))
        return round(lat, 6), round(lon, 6)

    def write(self, folder):
        """Write each feed into a folder of its own, and return those."""
        for name, tables in self.feeds.items():
            write({table: rows for table, rows in tables.items() if table != "locations"}, folder / name)
            zones = {"type": "FeatureCollection", "features": tables["locations"]}
            (folder / name / "locations.geojson").write_text(json.dumps(zones))
        return [folder / name for name in self.feeds]

    def queries(self, n):
        """A list of n random (origin, destination, options)."""
        rng, found = Random(f"queries {self.seed}"), []
        while len(found) < n:
            origin, destination = self.random_place(rng), self.random_place(rng)
            if origin != destination:
                found.append((origin, destination, self.random_times(rng) | self.random_options(rng)))
        return found

    def random_place(self, rng):
        stops, shapes, draw = self.tables["stops"], self.tables["shapes"], rng.random()
        if stops and draw < 0.35:
            return rng.choice(stops)["stop_id"]
        if shapes and draw < 0.55:
            point = rng.choice(shapes)
            centre, spread = (point["shape_pt_lat"], point["shape_pt_lon"]), 300
        elif stops and draw < 0.7:
            stop = rng.choice(stops)
            centre, spread = (stop["stop_lat"], stop["stop_lon"]), 300
        else:
            centre, spread = self.position(self.side / 2, self.side / 2), self.side / 2
        return ",".join(f"{float(degrees) + rng.uniform(-spread, spread) * METRE:.6f}" for degrees in centre)

    def random_times(self, rng):
        when, hours_into_rush = rng.choice((("depart", rng.uniform(-0.7, 1)), ("arrive_by", rng.uniform(0.5, 3))))
        midnight = datetime.combine(self.day + timedelta(rng.randint(-1, 1)), time(), ZoneInfo("Europe/Helsinki"))
        asked = midnight + timedelta(seconds=self.rush + round(hours_into_rush * HOUR))
        notice = rng.choice((-600, 0, 1800, 2 * HOUR, 5 * HOUR, rng.randrange(3 * DAY), 9 * DAY, 9 * DAY, 9 * DAY))
        booked_at = asked - timedelta(seconds=notice)
        return {when: asked.isoformat(), "booked_at": booked_at.isoformat(), "within": rng.choice((1, 3, 4, 6, 30))}

    def random_options(self, rng):
        route = rng.choice(self.tables["routes"])
        choices = {
            "walk_speed": (0.2, rng.choice((0.9, 2))),
            "max_walk": (0.3, rng.choice((0, 100, 700, 1000))),
            "max_access": (0.4, rng.choice((100, 400, 400, 2000))),
            "transfer_time": (0.3, rng.choice((0, 30, 300))),
            "transfer_margin": (0.15, rng.choice((1, 120))),
            "max_transfers": (0.2, rng.choice((0, 1, 1, 2))),
            "modes": (0.12, rng.choice((["bus"], ["bus", "tram", "rail"], ["other", "coach", "tram", "subway"]))),
            "wheelchair": (0.15, True),
            "avoid_lines": (0.12, [route[rng.choice(("route_id", "route_short_name"))]]),
        }
        return {name: value for name, (share, value) in choices.items() if rng.random() < share}


def merged(feeds):
    tables = defaultdict(list)
    for name, feed in feeds.items():
        for table, rows in feed.items():
            for row in rows:
                ids = {key: f"{name}:{value}" for key, value in row.items() if value and is_id(key)}
                tables[table].append(row | ids)
    return tables


def is_id(column):
    return column.endswith("_id") or column in ("id", "parent_station")


class OnDemandFeedMaker(FeedMaker):
    """Adds on-demand service to the fixed lines, blocks and transfers of a random feed."""

    def __init__(self, rng, town, layout):
        super().__init__(rng, sides=(town.side,))
        self.town, self.layout, self.rush, self.size = town, layout, town.rush, rng.randint(12, 24)
        self.tables, self.stops = defaultdict(list, self.tables), []
        self.is_draft = self.chance(0.3)

    def make(self):
        if self.layout == "mixed":
            super().make()
        else:
            agency = {"agency_name": "Dial", "agency_url": "https://example.org"}
            self.add("agency", agency_id="A", agency_timezone="Europe/Helsinki", **agency)
            self.add_services()
        if self.layout == "stops":
            self.add_stops()
        self.add_booking_rules()
        self.zones = [self.add_zone(f"Z{n}") for n in range(self.rng.randint(2, 4))]
        self.groups = [self.add_group(f"G{n}") for n in range(2)] if self.stops else []
        for _ in range(self.rng.randint(3, 6)):
            self.add_flexible_trip()
        if self.stops:
            self.add_deviating_trip(calls=1)
        if self.layout == "mixed":
            self.add_deviating_trip(calls=self.pick((2, 3)))
            self.add_hailed_line()
        self.rng.shuffle(self.tables["stop_times"])
        return self.tables

    def add_stop(self, stop, north, east, **values):
        """Unlike those of a plain random feed, every stop has a position in the town, and the town's time zone."""
        if max(north, east) > 2 * self.town.side:
            north, east = north % self.town.side, east % self.town.side
        lat, lon = self.town.position(north, east)
        values["wheelchair_boarding"] = self.pick(("", "", 0, 1, 1, 2))
        self.add("stops", stop_id=stop, stop_name=f"Stop {stop}", stop_lat=lat, stop_lon=lon, **values)

    def add_services(self):
        # The calendar starts early, since notice may be counted in the days of a service.
        days = [f"{self.town.day + timedelta(n):%Y%m%d}" for n in range(-30, 6)]
        for service, days_a_week in (("DAILY", 7), ("MOST", 5), ("SOME", 3)):
            running = self.rng.sample(WEEKDAYS, days_a_week)
            weekdays = {name: int(name in running) for name in WEEKDAYS}
            self.add("calendar", service_id=service, **weekdays, start_date=days[0], end_date=days[-1])
        for service, kind in (("MOST", 2), ("SOME", 1), ("DATES", 1)):
            for day in self.rng.sample(days[-9:], 4 if service == "DATES" else 1):
                self.add("calendar_dates", service_id=service, date=day, exception_type=kind)

    def add_booking_rules(self):
        self.add("booking_rules", booking_rule_id="NOW", booking_type=0, phone_number="555 0100")
        same_day = {"prior_notice_duration_min": self.pick((10, 45, 120))}
        if self.chance(0.5):
            same_day["prior_notice_duration_max"] = 180
        self.add("booking_rules", booking_rule_id="SAME_DAY", booking_type=1, **same_day)
        for rule, service in (("DAYS", ""), ("WORKING_DAYS", self.pick(("MOST", "SOME")))):
            self.add(
                "booking_rules",
                booking_rule_id=rule,
                booking_type=2,
                prior_notice_last_day=self.pick((1, 1, 2)),
                prior_notice_last_time=self.pick(("12:00:00", "17:00:00", "24:00:00")),
                prior_notice_start_day=7,
                prior_notice_start_time="08:00:00",
                prior_notice_service_id=service,
            )

    # Zones and groups

    def add_zone(self, zone):
        side = self.town.side
        north, east = self.rng.uniform(0.1, 0.9) * side, self.rng.uniform(0.1, 0.9) * side
        radius = self.pick((0.3, 0.5, 0.7)) * side
        rings = [self.star(north, east, radius)]
        if self.chance(0.4):
            rings.append(self.star(north, east, 0.4 * radius))
        geometry = {"type": "Polygon", "coordinates": rings}
        if self.chance(0.3):
            # The second part lies towards the far side of the town, and clear of the first.
            other_east = east + 1.6 * radius * (1 if east < side / 2 else -1)
            geometry = {"type": "MultiPolygon", "coordinates": [rings, [self.star(north, other_east, radius / 2)]]}
        self.tables["locations"].append({"type": "Feature", "id": zone, "properties": {}, "geometry": geometry})
        return zone

    def star(self, north, east, radius):
        """A concave ring, in either direction. Its corners are from half the radius to all of it from the centre."""
        ring = []
        for corner in range(10):
            angle, reach = tau * corner / 10, radius * self.rng.uniform(0.5, 1)
            lat, lon = self.town.position(north + reach * sin(angle), east + reach * cos(angle))
            ring.append([lon, lat])
        ring.append(ring[0])
        return ring[::-1] if self.chance(0.5) else ring

    def add_group(self, name):
        """A group of stops, one of which has no timetabled service."""
        own_stop = f"{name}S"
        self.add_stop(own_stop, self.rng.uniform(0, self.town.side), self.rng.uniform(0, self.town.side))
        self.add("location_groups", location_group_id=name, location_group_name=f"Group {name}")
        for stop in [own_stop, *self.rng.sample(self.stops, self.rng.randint(1, 3))]:
            self.add("location_group_stops", location_group_id=name, stop_id=stop)
        return name

    # Trips

    def add_route(self, **values):
        route = f"D{len(self.tables['routes'])}"
        kind = self.pick((3, 3, 3, 715, 200, 1500))
        self.add("routes", route_id=route, route_short_name=f"Dial {route}", agency_id="A", route_type=kind, **values)
        return route

    def add_trip_row(self, route, **values):
        trip = f"F{len(self.tables['trips'])}"
        values["wheelchair_accessible"] = self.pick(("", 0, 1, 1, 2))
        self.add("trips", route_id=route, service_id=self.pick(SERVICES), trip_id=trip, **values)
        return trip

    def somewhere(self):
        """The column and id of a zone, a group or a stop."""
        if not self.stops or self.chance(0.55):
            return {"stop_id" if self.is_draft else "location_id": self.pick(self.zones)}
        if self.chance(0.5):
            return {"location_group_id": self.pick(self.groups)}
        return {"stop_id": self.pick([*self.stops, "G0S", "G1S"])}

    def booking_rules(self):
        rules = ("", "", "", "", "", "NOW", "SAME_DAY", "SAME_DAY", "DAYS", "WORKING_DAYS")
        return {"pickup_booking_rule_id": self.pick(rules), "drop_off_booking_rule_id": self.pick(("",) * 10 + rules)}

    def add_window(self, trip, place, start, end, **values):
        kinds = ("", 0, 2, 2, 2, 3, 3, 1)
        values = {"pickup_type": self.pick(kinds), "drop_off_type": self.pick(kinds)} | self.booking_rules() | values
        window = {"start_pickup_drop_off_window": clock(start), "end_pickup_drop_off_window": clock(end)}
        self.add_row(trip, **place, **window, **values)

    def add_call(self, trip, stop, arrival, departure, **values):
        kinds = ("",) * 7 + (1, 2, 3)
        values |= {"pickup_type": self.pick(kinds), "drop_off_type": self.pick(kinds)}
        self.add_row(trip, stop_id=stop, arrival_time=clock(arrival), departure_time=clock(departure), **values)

    def add_row(self, trip, **values):
        self.add("stop_times", trip_id=trip, stop_sequence=len(self.tables["stop_times"]), **values)

    def durations(self, offsets):
        factor, offset = self.pick(("", 1, 1.5, 2.25)), self.pick(("", *offsets))
        return {"safe_duration_factor": factor, "safe_duration_offset": offset}

    def add_flexible_trip(self):
        """A trip with no timed call. In the draft's form it may give its durations twice, and trips.txt wins."""
        in_seconds = self.durations((0, 90, 600)) if self.chance(0.3 if self.is_draft else 0.7) else {}
        in_minutes = self.durations((0, 2.5, 10)) if self.is_draft else {}
        trip = self.add_trip_row(self.add_route(), **in_seconds)
        place = self.somewhere()
        for _ in range(self.pick((2, 2, 3, 4))):
            start = self.rush + 60 * self.rng.randint(-50, 50)
            end = start + self.pick((600, 1800, HOUR, 2 * HOUR, 3 * HOUR, 9 * HOUR))
            self.add_window(trip, place, start, end, **in_minutes)
            if self.chance(0.5):
                place = self.somewhere()

    def add_deviating_trip(self, calls):
        """A trip with timed calls, and windows before, between or after them."""
        trip = self.add_trip_row(self.add_route())
        stops = self.rng.sample(self.stops, calls)
        rows = stops + [None] * self.rng.randint(1, 3)
        self.rng.shuffle(rows)
        now = self.rush + self.steps(10)
        for stop in rows:
            if stop:
                dwell = self.pick((0, 0, 60))
                self.add_call(trip, stop, now, now + dwell, **(self.booking_rules() if self.chance(0.2) else {}))
                now += dwell + self.pick((0, 120))
            else:
                length = self.pick((180, 300, 900))
                self.add_window(trip, self.somewhere(), now, now + length)
                now += length
        if self.chance(0.5):
            self.add_headway(trip)

    def add_headway(self, trip):
        start, headway = self.rush + self.steps(6), self.pick((900, 1800))
        times = {"start_time": clock(start), "end_time": clock(start + 3 * headway)}
        self.add("frequencies", trip_id=trip, **times, headway_secs=headway, exact_times=self.pick((0, 1)))

    def add_hailed_line(self):
        """A line that runs north or south through the town, on stops of its own."""
        side, east = self.town.side, self.rng.uniform(0, self.town.side)
        norths = sorted((self.rng.uniform(0.3 * n, 0.3 * n + 0.2) * side for n in range(4)), reverse=self.chance(0.5))
        stops = [f"H{n}" for n in range(len(norths))]
        for stop, north in zip(stops, norths, strict=True):
            self.add_stop(stop, north, east)
        self.add_shape(norths, east)
        kinds = ("", 0, 0, 1, 2, 3)
        route = self.add_route(continuous_pickup=self.pick(kinds), continuous_drop_off=self.pick(kinds))
        for _ in range(3):
            trip = self.add_trip_row(route, shape_id="HAIL" if self.chance(0.85) else "")
            now = self.rush + self.steps(20)
            for stop in stops:
                dwell = self.pick((0, 0, 60))
                own = {"continuous_pickup": self.pick(("", *kinds)), "continuous_drop_off": self.pick(("", *kinds))}
                self.add_call(trip, stop, now, now + dwell, **own)
                now += dwell + self.rng.randint(60, 400)
            if self.chance(0.2):
                self.add_headway(trip)

    def add_shape(self, norths, east):
        """It bends only at the equator. There, as on a meridian, all ways to project a point agree."""
        points = [(norths[0], east)]
        for start, end in pairwise(norths):
            bend = self.rng.uniform(-500, 500) if self.town.latitude == EQUATOR else 0
            points += [(start + (end - start) * self.rng.uniform(0.3, 0.7), east + bend), (end, east)]
        for number, point in enumerate(points):
            lat, lon = self.town.position(*point)
            self.add("shapes", shape_id="HAIL", shape_pt_lat=lat, shape_pt_lon=lon, shape_pt_sequence=number)
