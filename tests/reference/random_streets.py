"""Awkward street maps and stations for the feeds of `random_feeds`. One seed always gives the same result."""

from itertools import pairwise, product
from random import Random
from xml.etree import ElementTree

from .random_feeds import METRE, FeedMaker
from .stops import Stops
from .streets import Map

PLAIN = [{"highway": kind} for kind in ("residential", "footway", "service", "primary_link", "cycleway")]
ODD = [
    {"highway": "steps"},
    {"highway": "steps", "foot": "yes"},
    {"highway": "footway", "wheelchair": "no"},
    {"highway": "motorway"},
    {"highway": "motorway", "foot": "yes"},
    {"highway": "trunk", "motorroad": "yes"},
    {"highway": "service", "access": "private"},
    {"highway": "service", "access": "no", "foot": "permissive"},
    {"highway": "secondary", "foot": "use_sidepath"},
    {"highway": "construction", "foot": "yes"},
    {"highway": "residential", "oneway": "yes"},
    {"highway": "footway", "oneway:foot": "yes"},
    {"highway": "footway", "opening_hours": "Mo-Fr 08:00-18:00"},
    {"highway": "primary", "sidewalk": "no"},
    {"highway": "primary", "sidewalk": "no"},
    {"highway": "steps", "ramp:wheelchair": "yes"},
    {"railway": "platform", "area": "no"},
    {"railway": "rail"},
    {"route": "ferry", "foot": "yes"},
]
CLOSED_PATH = {"highway": "path", "access": "no"}
GATES = [{"barrier": "gate", "locked": "yes"}, {"barrier": "gate", "access": "private"}, {"barrier": "stile"}]


def random_town(seed, has_map, has_pathways):
    """A feed's tables, and a map or None."""
    rng = Random(f"town {seed}")
    tables = FeedMaker(rng, sides=(900, 2000, 4000)).make()
    if has_pathways:
        StationMaker(rng, tables).make()
    return tables, MapMaker(rng, Stops(tables["stops"])).make() if has_map else None


def moved(position, rng, metres):
    lat, lon = position
    north, east = rng.uniform(-metres, metres), rng.uniform(-metres, metres)
    return round(lat + north * METRE, 6), round(lon + 2 * east * METRE, 6)


class MapMaker:
    """A crooked grid with gaps, which a river may cut in two. Lanes lead from it to most stops."""

    def __init__(self, rng, stops):
        self.rng, self.map = rng, Map({}, [], {})
        positions = filter(None, map(stops.position, stops.rows))
        self.positions = [(lat, lon) for lat, lon in positions if lat < 60.05 and lon < 25.1] or [(60, 25)]

    def make(self):
        if self.rng.random() < 0.3:  # the map covers part of the feed
            self.positions = sorted(self.positions)[: len(self.positions) * 2 // 3 + 1]
        self.add_grid()
        for position in self.positions:
            self.rng.choice((self.add_lane,) * 6 + (self.add_scrap, self.add_island, lambda _: None))(position)
        # A closed path through the nodes shows that the parts of the map are apart on purpose, so none is linked.
        self.map.ways.append(([node for node in self.map.nodes if node not in self.map.gates], CLOSED_PATH))
        return self.map

    def node(self, position):
        self.map.nodes[len(self.map.nodes) + 1] = position
        return len(self.map.nodes)

    def add_way(self, nodes, odd=0.0):
        self.map.ways.append((nodes, self.rng.choice(ODD if self.rng.random() < odd else PLAIN)))

    def bent(self, a, b):
        middle = [(x + y) / 2 for x, y in zip(self.map.nodes[a], self.map.nodes[b], strict=True)]
        if self.rng.random() < 0.15:  # a gate is on a straight piece, so that the nearest point has a side
            gate = self.node(tuple(round(degrees, 7) for degrees in middle))
            self.map.gates[gate] = self.rng.choice(GATES)
            return [a, gate, b]
        return [a, self.node(moved(middle, self.rng, 60)), b]

    def add_grid(self, size=6):
        lats, lons = zip(*self.positions, strict=True)
        height, width = max(max(lats) - min(lats), 600 * METRE), max(max(lons) - min(lons), 1200 * METRE)
        self.grid = {}
        for row, column in product(range(size), repeat=2):
            position = min(lats) + height * row / (size - 1), min(lons) + width * column / (size - 1)
            self.grid[row, column] = self.node(moved(position, self.rng, 50))
        river, bridges = self.rng.randrange(size), self.rng.sample(range(size), self.rng.choice((0, 1, 1, 2)))
        for (row, column), node in self.grid.items():
            if row + 1 < size and self.rng.random() < 0.9:
                self.add_way(self.bent(node, self.grid[row + 1, column]), odd=0.25)
            if column + 2 < size and column % 2 == 0 and river not in (column, column + 1):
                # This way has a junction in its middle.
                self.add_way([self.grid[row, column + step] for step in range(3)], odd=0.25)
            elif column + 1 < size and (column != river or row in bridges):
                self.add_way(self.bent(node, self.grid[row, column + 1]), odd=0.25)

    def add_lane(self, position):
        lat, lon = position
        by_nearness = sorted(
            self.grid.values(), key=lambda n: 2 * abs(self.map.nodes[n][0] - lat) + abs(self.map.nodes[n][1] - lon)
        )
        start = by_nearness[0]
        lane = [start, self.node(moved(position, self.rng, 70)), self.node(moved(position, self.rng, 70))]
        self.add_way(lane + self.rng.choice(([], [start], [by_nearness[1]])), odd=0.2)

    def add_scrap(self, position):
        """Add an isolated way that is short enough to be a scrap."""
        self.add_way([self.node(moved(position, self.rng, 30)) for _ in range(3)])

    def add_island(self, position):
        """Add a ring that joins no other way, and is usually too long to be a scrap."""
        ring = [self.node(moved(position, self.rng, metres)) for metres in (10, 400, 400, 400)]
        self.add_way([*ring, ring[0]])


def write_map(street_map, path):
    root = ElementTree.Element("osm", version="0.6")
    for node, (lat, lon) in street_map.nodes.items():
        element = ElementTree.SubElement(root, "node", id=str(node), lat=str(lat), lon=str(lon))
        for key, value in street_map.gates.get(node, {}).items():
            ElementTree.SubElement(element, "tag", k=key, v=value)
    for number, (nodes, tags) in enumerate(street_map.ways, 1):
        way = ElementTree.SubElement(root, "way", id=str(number))
        for node in nodes:
            ElementTree.SubElement(way, "nd", ref=str(node))
        for key, value in tags.items():
            ElementTree.SubElement(way, "tag", k=key, v=value)
    ElementTree.ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    return path


class StationMaker:
    """Gives most stations entrances, halls and pathways, which need not join them all."""

    def __init__(self, rng, tables):
        self.rng, self.tables, self.stops = rng, tables, Stops(tables["stops"])
        tables["pathways"], self.joined = [], set()

    def make(self):
        stations = [stop for stop in self.stops.rows if self.stops.kind(stop) == "1" and self.rng.random() < 0.85]
        interiors = [self.add_interior(station) for station in stations]
        for first, second in pairwise(interiors):
            if self.rng.random() < 0.15:  # a passage between two stations
                self.add_pathway(self.rng.choice(first), self.rng.choice(second))

    def add_interior(self, station):
        pick, nodes = self.rng.choice, []
        platforms = self.stops.locations(station)
        centre = self.stops.position(platforms[0]) or (60, 25)
        for platform in platforms:
            has_area = self.rng.random() < 0.25
            nodes.append(self.add_stop(f"{platform}b", 4, platform, centre) if has_area else platform)
        nodes += [self.add_stop(f"{station}h{n}", 3, station, centre) for n in range(pick((0, 1, 2)))]
        nodes += [self.add_stop(f"{station}e{n}", 2, station, centre) for n in range(pick((0, 1, 2, 2, 3)))]
        self.rng.shuffle(nodes)
        for n in range(1, len(nodes)):
            for _ in range(pick((0, 1, 1, 1, 2, 2, 2, 3))):
                self.add_pathway(*self.rng.sample([nodes[n], pick(nodes[:n])], 2))
        return nodes

    def add_stop(self, stop, kind, parent, centre):
        lat, lon = ("", "") if kind != 2 and self.rng.random() < 0.3 else moved(centre, self.rng, 120)
        row = {"stop_id": stop, "stop_name": f"Stop {stop}", "stop_lat": str(lat), "stop_lon": str(lon)}
        row["wheelchair_boarding"] = self.rng.choice(("", "1", "1", "2")) if kind == 2 else ""
        self.tables["stops"].append(row | {"location_type": str(kind), "parent_station": parent})
        return stop

    def add_pathway(self, a, b):
        pick = self.rng.choice
        row = {
            "pathway_id": len(self.tables["pathways"]),
            "from_stop_id": a,
            "to_stop_id": b,
            "pathway_mode": pick((1, 1, 1, 2, 2, 3, 4, 5, 5, 6)),
            "is_bidirectional": pick((0, 1, 1, 1)),
            "length": pick(("", round(self.rng.uniform(3, 200), 2))),
            "traversal_time": pick(("", self.rng.randint(5, 240))),
        }
        if frozenset((a, b)) in self.joined:  # two estimates would tie, and the rules do not say which is taken
            row["traversal_time"] = self.rng.randint(5, 240)
        self.joined.add(frozenset((a, b)))
        self.tables["pathways"].append({key: str(value) for key, value in row.items()})
