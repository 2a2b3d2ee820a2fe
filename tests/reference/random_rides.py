"""A long, thin town with all kinds of road, fast lines, parking and shared vehicles. One seed always gives one town."""

from itertools import product
from random import Random

import shapely

from tests import gbfs
from tests.maps import at, map_text, stop_at
from tests.support import feed_tables

from .random_streets import CLOSED_PATH
from .roads import Driving, Restriction
from .street_rides import Dock, System, Vehicle
from .streets import Map, Streets

COLUMNS, ROWS = 8, 4
EIGHT_O_CLOCK = 1772604000  # on 2026-03-04 in Helsinki

ROADS = ("residential",) * 3 + ("service", "living_street", "unclassified", "tertiary", "secondary", "primary", "trunk")
ROAD_DETAILS = [
    *({"maxspeed": limit} for limit in ("20", "50", "80", "140", "30 mph")),
    *({"oneway": value} for value in ("yes", "true", "1", "-1")),
    {"junction": "roundabout"},
    {"oneway": "yes", "oneway:bicycle": "no"},
    {"oneway": "-1", "cycleway": "opposite_lane"},
    {"cycleway": "lane"},
    {"surface": "gravel"},
    {"surface": "sand"},
    {"access": "private"},
    {"access": "private", "foot": "yes"},
    {"access": "private", "bicycle": "yes"},
    {"access": "destination"},
    {"access": "no", "motorcar": "yes"},
    {"vehicle": "no", "bicycle": "yes"},
    {"vehicle": "private"},
    {"motor_vehicle": "no"},
    {"motor_vehicle": "no", "motorcar": "destination"},
    {"bicycle": "no"},
    {"foot": "no"},
]
OTHER_WAYS = [
    *({"highway": kind} for kind in ("footway", "steps", "cycleway", "path", "track", "motorway", "primary_link")),
    {"highway": "footway", "bicycle": "yes"},
    {"highway": "footway", "oneway:foot": "yes"},
    {"highway": "cycleway", "oneway": "yes", "foot": "no"},
    {"highway": "trunk", "motorroad": "yes"},
]
BARRIERS = [{"barrier": kind} for kind in ("bollard", "stile")]
BARRIERS += [{"barrier": "gate", "locked": "yes"}, {"barrier": "gate", "access": "private"}]


class RideTown:
    """A *corner* is in metres east and north, and a *position* is a latitude and a longitude."""

    def __init__(self, seed):
        self.rng = rng = Random(f"rides {seed}")
        self.block = rng.choice((250, 500, 700, 1000))
        self.map, self.corners, self.amenities = Map({}, [], {}), {}, {}
        self.add_streets()
        self.restrictions = list(filter(None, (self.restriction() for _ in range(30))))
        # As in `random_streets`, this keeps gaps from being linked. It also makes each segment an edge of its own.
        self.map.ways.append(([node for node in self.map.nodes if node not in self.map.gates], CLOSED_PATH))
        self.driving = Driving(self.map, Streets(self.map, False), [], 1.3)  # with no turn restrictions

        self.stops = {f"S{n}": self.by_a_street() for n in range(11)}
        self.stops["S11"] = self.near(self.stops["S10"], 60)
        self.points = [self.near(self.by_a_street(), rng.choice((10, 150))) for _ in range(6)]
        self.bicycle_parking = [self.amenity(120, amenity="bicycle_parking") for _ in range(10)]
        self.car_parks = [self.amenity(300, amenity="parking", park_ride="yes") for _ in range(4)]
        self.amenity(50, amenity="parking")  # which is no park-and-ride
        self.systems = [self.system("any_station"), self.system(rng.choice(("free_floating", "hybrid")))]
        self.tables = self.feed()

    def node(self, corner):
        node = len(self.corners) + 1
        self.corners[node], self.map.nodes[node] = corner, at(*corner)
        return node

    def moved(self, corner, metres):
        return tuple(value + self.rng.uniform(-metres, metres) for value in corner)

    def add_streets(self):
        cells = list(product(range(COLUMNS), range(ROWS)))
        grid = {(x, y): self.node(self.moved((x * self.block, y * 200), 40)) for x, y in cells}
        for (x, y), node in grid.items():
            for neighbour in ((x + 1, y), (x, y + 1)):
                if neighbour in grid and self.rng.random() < 0.92:
                    self.add_way(node, grid[neighbour])
            if self.rng.random() < 0.2:  # a dead end
                self.add_way(node, self.node(self.moved(self.corners[node], 120)))

    def add_way(self, a, b):
        rng, nodes = self.rng, [a, b]
        if rng.random() < 0.3:
            middle = [(x + y) / 2 for x, y in zip(self.corners[a], self.corners[b], strict=True)]
            has_gate = rng.random() < 0.3  # it is on a straight piece, so that the nearest point has a side
            nodes.insert(1, self.node(self.moved(middle, 0 if has_gate else 30)))
            if has_gate:
                self.map.gates[nodes[1]] = rng.choice(BARRIERS)
        tags = {"highway": rng.choice(ROADS)} | (rng.choice(ROAD_DETAILS) if rng.random() < 0.45 else {})
        self.map.ways.append((nodes, rng.choice(OTHER_WAYS) if rng.random() < 0.15 else tags))

    def restriction(self):
        """It follows a random stroll along two to four ways. None if that meets a dead end."""
        rng, ways = self.rng, []
        junctions = [rng.choice(self.map.ways)[0][0]]
        for _ in range(rng.choice((2, 2, 2, 3, 3, 4))):
            onward = [
                (each, end)
                for each in self.map.ways
                for start, end in ((each[0][0], each[0][-1]), (each[0][-1], each[0][0]))
                if start == junctions[-1] and end not in junctions
            ]
            if not onward:
                return None
            way, end = rng.choice(onward)
            ways.append(way)
            junctions.append(end)
        tags = {"restriction": rng.choice(("no_left_turn", "no_straight_on", "no_u_turn", "only_right_turn"))}
        tags |= rng.choice(({}, {}, {}, {"except": "bicycle"}, {"except": "psv;motorcar"}))
        return Restriction(tags, ways[0], ways[1:-1] or junctions[1], ways[-1])

    def by_a_street(self):
        a, b = (self.corners[node] for node in self.rng.choice(self.map.ways[:-1])[0][:2])
        share = self.rng.random()
        return self.near([x + share * (y - x) for x, y in zip(a, b, strict=True)], self.rng.choice((15, 60)))

    def near(self, corner, metres):
        """A corner from which a car joins over a metre from any node, so that it is plain which road it is on."""
        while True:
            moved = self.moved(corner, metres)
            join = self.driving.join(at(*moved))
            if join is None or 1000 < join.along < join.segment.length - 1000:
                return moved
            metres += 10

    def amenity(self, metres, **tags):
        corner = self.near(self.rng.choice(list(self.stops.values())), metres)
        self.amenities[corner] = tags
        return at(*corner)

    def near_a_place(self, metres):
        return self.moved(self.rng.choice([*self.stops.values(), *self.points]), metres)

    def system(self, return_constraint):
        rng, docks, vehicles, bans = self.rng, [], [], {}
        for _ in range({"any_station": 20, "hybrid": 5, "free_floating": 0}[return_constraint]):
            counts = rng.choice((0, 1, 5, 5)), rng.choice((0, 1, 5, 5))
            docks.append(Dock(at(*self.near_a_place(150)), *counts, rng.random() < 0.9, rng.random() < 0.9))
        for _ in range(0 if return_constraint == "any_station" else 20):
            metres = rng.randrange(200, rng.choice((2000, 10_000)))
            vehicles.append(Vehicle(at(*self.near_a_place(150)), metres, rng.random() < 0.85))
        for ban in ("start", "end", "through"):
            east, north = self.near_a_place(100)
            bans[ban] = shapely.box(*at(east - 150, north - 150), *at(east + 150, north + 150))
        return System(return_constraint, docks, vehicles, return_constraint, bans, is_fresh=rng.random() < 0.85)

    def feed(self):
        rng, trips = self.rng, []
        for line in range(6):
            calls = sorted(rng.sample(list(self.stops), rng.randint(3, 7)), key=self.stops.get, reverse=line % 2 == 1)
            first, headway, hop = rng.randrange(400), rng.choice((240, 330, 600)), rng.choice((20, 40, 90))
            for run in range(6):
                times = [8 * 3600 + first + run * headway + n * hop for n in range(len(calls))]
                clocks = [f"{time // 3600}:{time // 60 % 60:02}:{time % 60:02}" for time in times]
                trips.append(f"{line}: " + ", ".join(map("{} {}".format, calls, clocks)))
        stops = {stop: stop_at(*corner) for stop, corner in self.stops.items()}
        stops["Station"] = stops["S10"] | {"location_type": "1"}
        stops["S10"]["parent_station"] = stops["S11"]["parent_station"] = "Station"
        tables = feed_tables(*trips, stops=stops)
        for route in tables["routes"]:
            route["route_type"] = rng.choice("0123334")
        for trip in tables["trips"]:
            trip["bikes_allowed"] = rng.choice(("", "0", "1", "1", "2"))
        return tables

    def map_text(self):
        def drawn(way):
            return [self.corners[node] for node in way[0]], way[1]

        restrictions = [
            (tags, drawn(start), list(map(drawn, via)) if isinstance(via, list) else self.corners[via], drawn(end))
            for tags, start, via, end in self.restrictions
        ]
        nodes = {self.corners[node]: tags for node, tags in self.map.gates.items()} | self.amenities
        return map_text(*map(drawn, self.map.ways), nodes=nodes, restrictions=restrictions)


def write_system(system, folder):
    kind = {"form_factor": "scooter", "propulsion_type": "electric"} if system.vehicles else {"form_factor": "bicycle"}
    parts = [gbfs.vehicle_type("only", return_constraint=system.return_constraint, **kind)]
    for number, (position, vehicles, spaces, renting, returning) in enumerate(system.docks):
        parts.append(gbfs.dock(str(number), *position, vehicles, spaces, is_renting=renting, is_returning=returning))
    for position, metres, is_usable in system.vehicles:
        parts.append(gbfs.vehicle(*position, "only", current_range_meters=metres, is_reserved=not is_usable))
    for ban, shape in system.bans.items():
        parts.append(gbfs.zone(gbfs.box(*shape.bounds), **{f"ride_{ban}_allowed": False}))
    as_of = EIGHT_O_CLOCK - (0 if system.is_fresh else 24 * 3600)
    return gbfs.write_system(folder / system.name, *parts, name=system.name, as_of=as_of)
