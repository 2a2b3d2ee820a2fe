"""A tiny town with a map: two banks of a river, joined by steps nearby and by a bridge far to the north."""

from xml.sax.saxutils import quoteattr

from tests.support import write_feed

EAST_STREET = "<img src=x onerror=alert(1)> Street"
WEST, EAST = "60.0005,25", "60.0005,25.006"  # each 56 m north of a stop
NEARER = "60.0013,25.006"  # 578 m from WEST, which is within max_walk
ISLAND, OFF_THE_MAP = "60.0005,25.03", "60.101,25"
BY_STEPS, BY_BRIDGE = 667, 2446  # metres from WEST to EAST
_WAYS = [
    ("West Street", "residential", [(60, 25), (60.002, 25), (60.01, 25)]),
    (EAST_STREET, "residential", [(60, 25.006), (60.002, 25.006), (60.01, 25.006)]),
    ("Ford Steps", "steps", [(60.002, 25), (60.002, 25.006)]),
    ("Bridge Road", "residential", [(60.01, 25), (60.01, 25.006)]),
    ("Island Lane", "residential", [(60, 25.03), (60.01, 25.03)]),
]


def write_town(folder):
    """The feed and the map. Line 1 crosses the river slower than a walk, line 2 quicker, and line 3 leaves the map."""
    stops = {"A": (60, 25), "B": (60, 25.006), "C": (60.1, 25)}
    feed = write_feed(
        folder / "town",
        "1: A 8:00, B 8:30",
        "2: A 9:00, B 9:02",
        "3: B 9:10, C 9:30",
        stops={stop: {"stop_lat": str(lat), "stop_lon": str(lon)} for stop, (lat, lon) in stops.items()},
    )
    nodes = {node: number for number, node in enumerate(sorted({node for *_, line in _WAYS for node in line}), 1)}
    elements = [f'<node id="{number}" lat="{lat}" lon="{lon}"/>' for (lat, lon), number in nodes.items()]
    for number, (name, highway, line) in enumerate(_WAYS, 1):
        references = "".join(f'<nd ref="{nodes[node]}"/>' for node in line)
        tags = f'<tag k="highway" v="{highway}"/><tag k="name" v={quoteattr(name)}/>'
        elements.append(f'<way id="{number}">{references}{tags}</way>')
    streets = folder / "town.osm"
    streets.write_text(f'<osm version="0.6">{"".join(elements)}</osm>', encoding="utf-8")
    return feed, streets
